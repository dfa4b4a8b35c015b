"""`.zemesh`: one mesh of submeshes, and the node hierarchy that places them."""

import struct
from collections.abc import Iterator
from uuid import UUID

import numpy as np

from cook_rules.drafts.mesh import MeshDraft, PrimitiveDraft
from cook_rules.drafts.source import DecodeBudget, Linker, Part, Sibling, Source
from cook_rules.errors import CookError
from cook_rules.importers.polygons import require_finite
from cook_rules.importers.scenes import attach, parents_first, place_node
from cook_rules.importers.settings import ImportSettings
from pakformat.arrays import Array
from pakformat.schema.scene import Entity, Scene

_MAGIC_AND_VERSION = (0x5A4D5348, 65536)
_SUBMESH = np.dtype([("material", "V16"), ("fields", "<u4", 9)])


def _broken(cause: str) -> CookError:
    return CookError(f"{cause}; import the model in the editor again")


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self._data, self._position = data, 0

    @property
    def left(self) -> int:
        return len(self._data) - self._position

    def take(self, size: int) -> bytes:
        if size > self.left:
            raise _broken("it is cut short")
        self._position += size
        return self._data[self._position - size : self._position]

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def uuid(self) -> UUID:
        return UUID(bytes=self.take(16))

    def array(self, dtype: str | np.dtype, width: int = 1) -> Array:
        data = self.take(self.number(8) * np.dtype(dtype).itemsize * width)
        return np.frombuffer(data, dtype).reshape(-1, width)

    def strings(self) -> list[str]:
        sizes = (self.number(8) for _ in range(self.number(4)))
        return [self.take(size + bool(size))[:size].decode(errors="replace") for size in sizes]


def read(source: Source, settings: ImportSettings) -> Iterator[Part]:
    cursor = _Cursor(source.data)
    if struct.unpack("<II", cursor.take(8)) != _MAGIC_AND_VERSION:
        raise _broken("it is not a .zemesh of version 1.0")
    uuid, floats, indices = cursor.uuid(), cursor.array("<f4"), cursor.array("<u4")[:, 0]
    submeshes = cursor.array(_SUBMESH)[:, 0]
    hierarchy_uuid, _, nodes = cursor.uuid(), cursor.uuid(), cursor.array("<i4", 5)
    matrices, _ = (require_finite(cursor.array("<f4", 16), "a node's matrix") for _ in range(2))
    names, _ = cursor.strings(), cursor.strings()
    node_names, node_meshes, _ = (dict(cursor.array("<u4", 2).tolist()) for _ in range(3))
    if cursor.left or len(floats) % 8 or len(matrices) != len(nodes):
        raise _broken("it has trailing bytes, or arrays of the wrong sizes")
    vertices = require_finite(floats.reshape(-1, 8), "a vertex")
    if settings.for_parts(source.path, (), is_skinned=lambda: False).collision != "none":
        source.warn(
            "a .zemesh gets no collision; cook the model that it was imported from, "
            'or set collision = "none" for it'
        )

    def build_mesh(link: Linker) -> MeshDraft:
        budget, draft = DecodeBudget(len(source.data)), MeshDraft([], primitives_are_named=True)
        slots: dict[UUID, int] = {}
        for number, submesh in enumerate(submeshes):
            draft.primitives.append(_primitive(vertices, indices, submesh["fields"].tolist(), number, budget))
            if (material := UUID(bytes=submesh["material"].tobytes())).int:
                link(str(material), "material")
                draft.primitives[-1].material_slot = slots.setdefault(material, len(slots))
        return draft

    def build_scene(link: Linker) -> Scene:
        parents = _parents(nodes[:, 0].tolist())
        places = {node: number for number, node in enumerate(parents)}
        scene = Scene()
        for node, parent in parents.items():
            if node_names.get(node, -1) >= len(names) or node_meshes.get(node, -1) >= len(submeshes):
                raise _broken(f"node {node} refers to a name or a submesh that is not there")
            name = names[node_names[node]] if node in node_names else ""
            entity = Entity(name, "", places.get(parent, -1), node)
            place_node(entity, matrices[node].tolist(), source.warn)
            if node in node_meshes:
                attach(entity, link(Sibling(""), "mesh"))
                entity.primitive = node_meshes[node]
            scene.entities.append(entity)
        if scene.entities and not node_meshes:
            attach(scene.entities[0], link(Sibling(""), "mesh"))
        return scene

    yield Part("mesh", "", build_mesh, str(uuid) if uuid.int else "")
    own_uuid = str(hierarchy_uuid) if hierarchy_uuid.int and hierarchy_uuid != uuid else ""
    yield Part("scene", "scene/hierarchy", build_scene, own_uuid)


def _primitive(
    vertices: Array, indices: Array, fields: list[int], number: int, budget: DecodeBudget
) -> PrimitiveDraft:
    vertex_count, index_count, first_vertex, first_index = fields[:4]
    own = vertices[first_vertex : first_vertex + vertex_count]
    used = indices[first_index : first_index + index_count]
    is_all_there = (len(own), len(used)) == (vertex_count, index_count)
    if not is_all_there or not len(used) or len(used) % 3 or used.max() >= len(own):
        raise _broken(f"submesh {number} has vertices or indices that are out of range")
    budget.spend(own.nbytes + used.nbytes, f"submesh {number}")
    attributes = {"position": own[:, :3], "normal": own[:, 3:6], "uv0": own[:, 6:]}
    return PrimitiveDraft("triangles", attributes, used)


def _parents(listed: list[int]) -> dict[int, int]:
    children: list[list[int]] = [[] for _ in listed]
    for node, parent in enumerate(listed):
        if 0 <= parent < len(listed):
            children[parent].append(node)
    parents = parents_first([node for node, parent in enumerate(listed) if parent == -1], children)
    if len(parents) < len(listed):
        raise _broken("its hierarchy has a loop, or a parent that is not there")
    return parents
