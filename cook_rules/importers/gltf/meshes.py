"""glTF meshes."""

from itertools import chain

import numpy as np

from cook_rules.drafts.mesh import MeshDraft, PrimitiveDraft
from cook_rules.drafts.source import Linker, Note
from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.document import Document
from cook_rules.importers.gltf.draco import decode_draco
from cook_rules.importers.gltf.materials import normal_map_uv, sampled_uv_sets
from cook_rules.importers.gltf.schema import broken, item
from cook_rules.importers.gltf.skinning import read_influences, skin_attributes
from cook_rules.importers.gltf.variants import materials_by_variant
from cook_rules.importers.gltf.vertices import Streams, clear_broken_directions, read_attributes, read_targets
from cook_rules.importers.influences import weighted_joints
from cook_rules.importers.polygons import require_finite
from cook_rules.parsing.text import encode_json
from pakformat.arrays import Array

_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = range(7)
_CONNECTED = (_LINE_LOOP, _LINE_STRIP, _TRIANGLE_STRIP, _TRIANGLE_FAN)
_TOPOLOGIES = {_POINTS: "points", _LINES: "lines", _LINE_STRIP: "line_strip", _TRIANGLES: "triangles"}
_LIST_CORNERS = {_LINES: 2, _TRIANGLES: 3}


def build_mesh(document: Document, mesh: schema.Mesh, label: str, link: Linker) -> MeshDraft:
    slots: dict[int, int] = {}
    primitives, has_variants = [], False
    if len(drawn := drawn_primitives(document, mesh)) < len(mesh.primitives):
        document.source.warn(Note(f"the mesh {label!r} has an empty primitive, which is left out"))
    for given in drawn:
        primitive, worn = _primitive(document, given), [*materials_by_variant(document, given).values()]
        has_variants |= bool(worn)
        if given.material is not None:
            link(item(document.materials, given.material, "material"), "material")
            primitive.material_slot = slots.setdefault(given.material, len(slots))
            worn.insert(0, given.material)
        for number in worn:
            material = document.root.materials[number]
            labels = (label, material.name or str(number))
            primitive.check_uvs(sampled_uv_sets(document, material), *labels, document.source.warn)
        uv_sets = [uv for n in worn if (uv := normal_map_uv(document.root.materials[n])) is not None]
        primitive.normal_map_uv = next(iter(uv_sets), None)
        if len(set(uv_sets)) > 1 and "tangent" not in primitive.attributes:
            document.source.warn(
                f"the variants of the mesh {label!r} put normal maps on different UV sets, and its "
                f"tangents follow set {uv_sets[0]}; use one set for all"
            )
        primitives.append(primitive)
    count = max((len(primitive.targets) for primitive in primitives), default=0)
    extras, names = mesh.extras, []
    if isinstance(extras, dict) and isinstance(extras.get("targetNames"), list):
        names = [str(name) for name in extras["targetNames"]]
        extras = {key: value for key, value in extras.items() if key != "targetNames"}
    targets = list(zip([*names, *[""] * count][:count], [*mesh.weights, *[0.0] * count], strict=False))
    return MeshDraft(primitives, targets, encode_json(extras), primitives_are_named=has_variants)


def drawn_primitives(document: Document, mesh: schema.Mesh) -> list[schema.Primitive]:
    """Those that are not empty, which are the cooked mesh's."""

    def is_drawn(given: schema.Primitive) -> bool:
        vertices = document.count(given.attributes.get("POSITION"))
        corners = vertices if given.indices is None else document.count(given.indices)
        least = 3 if given.mode >= _TRIANGLES else 1 if given.mode == _POINTS else 2
        return bool(vertices) and corners >= least

    return [given for given in mesh.primitives if is_drawn(given)]


def target_count(document: Document, node: schema.Node) -> int:
    if node.mesh is None:
        return 0
    primitives = drawn_primitives(document, item(document.root.meshes, node.mesh, "mesh"))
    return max((len(primitive.targets) for primitive in primitives), default=0)


def joints_in_use(document: Document, mesh: schema.Mesh) -> set[int]:
    used: set[int] = set()
    for given in drawn_primitives(document, mesh):
        if influences := read_influences(document, given, _unpack(document, given)[0]):
            used |= weighted_joints(skin_attributes(influences)[0])
    return used


def _unpack(document: Document, given: schema.Primitive) -> tuple[Streams, Array | None]:
    draco = given.extension(schema.Draco, "KHR_draco_mesh_compression")
    return decode_draco(document, given, draco) if draco else ({}, None)


def _primitive(document: Document, given: schema.Primitive) -> PrimitiveDraft:
    unpacked, indices = _unpack(document, given)
    mode = given.mode if indices is None else _TRIANGLES
    attributes = read_attributes(document, given, unpacked)
    targets = read_targets(document, given, attributes)
    influences = read_influences(document, given, unpacked)
    skin, most_joints = skin_attributes(influences) if influences else ({}, 0)
    attributes |= skin
    count = len(attributes["position"])
    if indices is None:
        document.budget.spend(4 * count, "its indices")
        indices = (
            np.arange(count, dtype=np.uint32) if given.indices is None else document.indices(given.indices)
        )
    if mode in _CONNECTED and indices.max() == np.iinfo(indices.dtype).max >= count:
        mode, indices = _list_between_restarts(mode, indices)
    if spare := len(indices) % _LIST_CORNERS.get(mode, 1):
        document.source.warn(
            Note(f"indices that make no whole {_TOPOLOGIES[mode]} are left out, as a GPU would")
        )
        indices = indices[:-spare]
    if not len(indices):
        raise broken("its indices make no triangles or lines")
    if indices.max() >= count:
        raise broken(f"it has the index {indices.max()}, and only {count} vertices")
    _cut_to_one_count(document, [attributes, *targets], indices)
    clear_broken_directions(attributes, targets)
    for group, names in zip([attributes, *targets], [given.attributes, *given.targets], strict=True):
        if "position" in group:
            group["position"] = _finite_where_drawn(
                group["position"], indices, f"accessor {names['POSITION']}"
            )
    topology, indices = _assemble(mode, indices)
    if "normal" not in attributes:
        moving = sum("position" in target for target in targets)
        document.budget.spend(12 * moving * len(indices), "making normals for its morph targets")
    extras = encode_json(given.extras)
    return PrimitiveDraft(
        topology, attributes, indices, targets=targets, extras=extras, most_joints=most_joints
    )


def _cut_to_one_count(document: Document, groups: list[Streams], indices: Array) -> None:
    """Counts may differ, as long as each vertex that is drawn has all of its attributes."""
    counts = {len(values) for values in chain.from_iterable(group.values() for group in groups)}
    if len(counts) > 1:
        if indices.max() >= min(counts):
            raise broken("its attributes have different counts")
        document.source.warn(Note("its attributes have different counts, and what no index uses is left out"))
        for group in groups:
            group.update({semantic: values[: min(counts)] for semantic, values in group.items()})


def _finite_where_drawn(positions: Array, indices: Array, what: str) -> Array:
    if (is_finite := np.isfinite(positions)).all():
        return positions
    require_finite(positions[indices], what)
    return np.where(is_finite, positions, np.float32(0))


def _list_between_restarts(mode: int, indices: Array) -> tuple[int, Array]:
    """glTF forbids it, but to a GPU the largest index of its type ends one strip, fan or loop and starts another."""
    is_restart, n = indices == indices.max(), np.arange(len(indices))
    first = np.maximum.accumulate(np.where(is_restart, n + 1, 0))  # of the run that each is in
    if mode in (_LINE_LOOP, _LINE_STRIP):
        n, first = n[n > first], first[n > first]
        lines = np.column_stack((n - 1, n))
        if mode == _LINE_LOOP:
            is_last = np.append(is_restart, True)[n + 1]
            lines = np.concatenate([lines, np.column_stack((n, first))[is_last]])
        return _LINES, indices[lines.ravel()]
    n, first = n[n > first + 1], first[n > first + 1]
    odd = (n - first) % 2
    corners = (n - 2, n - 1 + odd, n - odd) if mode == _TRIANGLE_STRIP else (n - 1, n, first)
    return _TRIANGLES, indices[np.column_stack(corners).ravel()]


def _assemble(mode: int, indices: Array) -> tuple[str, Array]:
    """Vulkan has no line loops, and lists of triangles suit the vertex cache best."""
    if mode == _LINE_LOOP:
        return "line_strip", np.concatenate([indices, indices[:1]])
    if mode in _TOPOLOGIES:
        return _TOPOLOGIES[mode], indices
    n = np.arange(max(len(indices) - 2, 0))
    # Every other triangle of a strip is wound backwards.
    corners = (n, n + 1 + n % 2, n + 2 - n % 2) if mode == _TRIANGLE_STRIP else (n + 1, n + 2, 0 * n)
    return "triangles", indices[np.column_stack(corners).ravel()]
