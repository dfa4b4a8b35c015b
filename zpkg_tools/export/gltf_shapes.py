"""A collision as one glTF mesh: a primitive for each shape, in colours that tell neighbours apart."""

import colorsys
from uuid import UUID

from pakformat import Mount
from pakformat.payloads import load_collision
from zpkg_tools.export.gltf_builder import INDICES, VERTICES, GltfBuilder, Json
from zpkg_tools.shape_surfaces import surface_of

_HUES = 12


class ShapeExporter:
    def __init__(self, mount: Mount, out: GltfBuilder) -> None:
        self._mount, self._out = mount, out
        self._nodes: dict[UUID, Json] = {}
        self._materials: dict[int, int] = {}

    def node(self, uuid: UUID) -> Json:
        """A new one that shows the collision."""
        if uuid not in self._nodes:
            name, primitives = self._mount.entry(uuid).path, list[Json]()
            for shape in load_collision(self._mount.read(uuid)).shapes:
                vertices, triangles = surface_of(shape)
                if len(triangles):
                    primitive = {
                        "attributes": {"POSITION": self._out.accessor(vertices, VERTICES, bounded=True)},
                        "indices": self._out.accessor(triangles.ravel(), INDICES),
                        "material": self._material(len(primitives) % _HUES),
                        "extras": {"shape": shape.type},
                    }
                    primitives.append(primitive)
            self._nodes[uuid] = {"name": name}
            if primitives:
                self._nodes[uuid]["mesh"] = self._out.add("meshes", {"name": name, "primitives": primitives})
        return dict(self._nodes[uuid])

    def _material(self, number: int) -> int:
        if number not in self._materials:
            color = colorsys.hsv_to_rgb((4 + 5 * number) % _HUES / _HUES, 0.8, 0.9)
            factors = {"baseColorFactor": [*color, 0.6], "metallicFactor": 0}
            material = {"name": f"Shape {number}", "pbrMetallicRoughness": factors, "alphaMode": "BLEND"}
            self._materials[number] = self._out.add("materials", material)
        return self._materials[number]
