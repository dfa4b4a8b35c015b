"""Cooked meshes as glTF's. Quantised attributes come out as the floats that a shader would see."""

import re
from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

import numpy as np

from pakformat.container.mount import Mount
from pakformat.payloads import load_mesh
from pakformat.schema.mesh import Attribute, Mesh, Primitive
from pakformat.schema.scene import Entity
from pakformat.schema.vertices import join_semantic, split_semantic
from zpkg_tools.export.gltf_builder import INDICES, VERTICES, GltfBuilder, Json, labels
from zpkg_tools.export.gltf_materials import MaterialExporter

_NAMES_OF_SETS = {"uv": "TEXCOORD", "color": "COLOR", "joints": "JOINTS", "weights": "WEIGHTS"}
_FILLERS = {"TEXCOORD_": (0.0, 0.0), "COLOR_": (1.0, 1.0, 1.0, 1.0)}
_MODES = {"points": 0, "lines": 1, "line_strip": 3, "triangles": 4}
_INSTANCING = "EXT_mesh_gpu_instancing"
_SHARED_BY_LEVELS = ("translation", "rotation", "scale", "skin", "weights")

VariantSwap = tuple[int, int, UUID]  # the exported variant, a primitive and its material there


class MeshExporter:
    def __init__(self, mount: Mount, out: GltfBuilder) -> None:
        self._mount, self._out = mount, out
        self._materials = MaterialExporter(mount, out)
        self._geometry: dict[UUID, tuple[Mesh, list[Json]]] = {}
        self._dressed: dict[object, int] = {}
        self._indices: dict[object, int] = {}
        self._coarser: dict[int, list[int]] = {}  # by the finest level's mesh

    def add(self, entity: Entity, override: UUID | None, swaps: Sequence[VariantSwap]) -> int | None:
        """In glTF a mesh names its materials, so each outfit of one geometry is a mesh of its own."""
        assert entity.mesh
        if entity.mesh not in self._geometry:
            mesh = load_mesh(self._mount.read(entity.mesh))
            self._geometry[entity.mesh] = (
                mesh,
                [self._primitive(p, len(mesh.targets)) for p in mesh.primitives],
            )
        mesh, described = self._geometry[entity.mesh]
        outfit = (entity.mesh, entity.primitive, entity.skin >= 0, override, *entity.materials, *swaps)
        if described and outfit not in self._dressed:
            mappings: dict[int, dict[UUID, list[int]]] = {}
            for variant, number, material in () if override else swaps:
                mappings.setdefault(number, {}).setdefault(material, []).append(variant)
            by_slot, levels = dict(enumerate(entity.materials)), list[list[Json]]()
            levels += ([] for _ in range(max(len(primitive.lods) for primitive in mesh.primitives)))
            for n, primitive in enumerate(mesh.primitives):
                if entity.primitive in (-1, n) and primitive.topology in _MODES:
                    worn = override or by_slot.get(primitive.material_slot)
                    dressed = self._dress(described[n], primitive, worn, mappings.get(n, {}))
                    if entity.skin < 0 and not primitive.looks_skinned:
                        dressed = _without_skin(dressed)
                    for level, drawn in enumerate(levels):
                        if (indices := self._indices_of(entity.mesh, n, level)) is not None:
                            drawn.append(dressed | {"indices": indices})
            name = re.sub(r"^.*#mesh/|~\d+$", "", self._mount.entry(entity.mesh).path)
            if added := [self._add_level(mesh, name, *level) for level in enumerate(levels) if level[1]]:
                self._dressed[outfit], self._coarser[added[0]] = added[0], added[1:]
        return self._dressed.get(outfit)

    def add_coarser_nodes(self) -> None:
        """Once all other nodes are there. MSFT_lod gives each coarser level a node, which is in no scene."""
        for node in list(self._out.root.get("nodes", ())):
            if meshes := self._coarser.get(node.get("mesh")):
                alike = {key: node[key] for key in _SHARED_BY_LEVELS if key in node}
                if instancing := node.get("extensions", {}).get(_INSTANCING):
                    alike["extensions"] = {_INSTANCING: instancing}
                ids = [self._out.add("nodes", alike | {"mesh": mesh}) for mesh in meshes]
                self._out.extend(node, "MSFT_lod", {"ids": ids})

    def _add_level(self, mesh: Mesh, name: str, level: int, primitives: list[Json]) -> int:
        item = labels(f"{name} level {level}" if level else name, mesh.extras)
        item["primitives"] = primitives
        if mesh.targets:
            item["weights"] = [weight for _, weight in mesh.targets]
            if any(name for name, _ in mesh.targets) and isinstance(item.setdefault("extras", {}), dict):
                item["extras"]["targetNames"] = [name for name, _ in mesh.targets]
        return self._out.add("meshes", item)

    def _indices_of(self, mesh: UUID, primitive: int, level: int) -> int | None:
        """None if that level does not draw the primitive."""
        lods = self._geometry[mesh][0].primitives[primitive].lods
        key = (mesh, primitive, level := min(level, len(lods) - 1))
        if key not in self._indices and len(lods[level].indices):
            self._indices[key] = self._out.accessor(lods[level].indices, INDICES)
        return self._indices.get(key)

    def has_joints(self, mesh: UUID) -> bool:
        """Of a mesh that was added. A `vertex_layout` may have dropped them, and glTF then allows no skin."""
        return any(primitive.attribute("joints") for primitive in self._geometry[mesh][0].primitives)

    def _dress(
        self, described: Json, primitive: Primitive, material: UUID | None, variants: dict[UUID, list[int]]
    ) -> Json:
        dressed = described | ({"material": self._wear(described, primitive, material)} if material else {})
        if variants:
            mappings = [
                {"material": self._wear(described, primitive, worn), "variants": numbers}
                for worn, numbers in variants.items()
            ]
            self._out.extend(dressed, "KHR_materials_variants", {"mappings": mappings})
        return dressed

    def _wear(self, described: Json, primitive: Primitive, material: UUID) -> int:
        index, uv_sets = self._materials.add(material)
        for number in range(uv_sets):  # glTF insists on the UVs that a material samples
            if f"TEXCOORD_{number}" not in described["attributes"]:
                zeros = np.zeros((primitive.vertex_count, 2))
                described["attributes"][f"TEXCOORD_{number}"] = self._out.accessor(zeros, VERTICES)
        return index

    def _primitive(self, primitive: Primitive, target_count: int) -> Json:
        groups: list[Json] = [{} for _ in range(target_count + 1)]
        for attribute in primitive.attributes:
            meaning, number = split_semantic(attribute.semantic)
            name = f"{_NAMES_OF_SETS[meaning]}_{number}" if meaning in _NAMES_OF_SETS else meaning.upper()
            # glTF wants joint 0 wherever a weight is 0, which rounding may have made it.
            if meaning == "joints" and (weights := primitive.attribute(join_semantic("weights", number))):
                attribute = replace(attribute, data=attribute.data * (weights.data > 0))
            groups[attribute.target + 1][name] = self._attribute(attribute)
        for prefix, filler in _FILLERS.items():  # glTF allows no gap among the sets
            last = max(
                (int(name.removeprefix(prefix)) for name in groups[0] if name.startswith(prefix)), default=0
            )
            for name in (f"{prefix}{number}" for number in range(last)):
                if name not in groups[0]:
                    groups[0][name] = self._out.accessor(
                        np.tile(filler, (primitive.vertex_count, 1)), VERTICES
                    )
        still = Attribute("position", 106, np.zeros((primitive.vertex_count, 3), np.float32))
        targets = [group or {"POSITION": self._attribute(still)} for group in groups[1:]]
        return labels("", primitive.extras) | {
            "attributes": groups[0],
            "mode": _MODES.get(primitive.topology),
            **({"targets": targets} if targets else {}),
        }

    def _attribute(self, attribute: Attribute) -> int:
        values = attribute.values()
        if attribute.semantic in ("normal", "tangent") and attribute.data.dtype != np.float32:
            values[:, :3] /= np.maximum(np.linalg.norm(values[:, :3], axis=1, keepdims=True), 1e-6)
        if attribute.semantic == "color":  # glTF allows any range only in the later sets
            values = values.clip(0, 1)
        return self._out.accessor(values, VERTICES, bounded=attribute.semantic == "position")


def _without_skin(described: Json) -> Json:
    kept = {
        name: at for name, at in described["attributes"].items() if not name.startswith(("JOINTS", "WEIGHTS"))
    }
    return described | {"attributes": kept}
