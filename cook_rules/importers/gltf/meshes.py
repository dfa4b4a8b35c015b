"""glTF meshes."""

import re
from itertools import chain

import numpy as np

from cook_rules.drafts.mesh import KEEPS_FOUR_JOINTS, MeshDraft, PrimitiveDraft
from cook_rules.drafts.source import Linker, Note
from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.document import Document
from cook_rules.importers.gltf.draco import decode_draco
from cook_rules.importers.gltf.materials import normal_map_uv, sampled_uv_sets
from cook_rules.importers.gltf.schema import broken, item
from cook_rules.importers.gltf.variants import materials_by_variant
from cook_rules.importers.polygons import require_finite, zero_where_not_finite
from cook_rules.parsing.text import encode_json
from pakformat.arrays import Array
from pakformat.schema.vertices import SEMANTICS, join_semantic, split_semantic

_WIDTHS = {"position": [3], "normal": [3], "tangent": [4], "uv": [2], "color": [3, 4]}
_SET = re.compile(r"(TEXCOORD|COLOR)_(0|[1-9][0-9]{0,2})")
_SET_MEANINGS = {"TEXCOORD": "uv", "COLOR": "color"}
_MORPHED = ("POSITION", "NORMAL", "TANGENT")
_SKINNING = re.compile(r"(JOINTS|WEIGHTS)_\d+")
_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP = range(6)
_TOPOLOGIES = {_POINTS: "points", _LINES: "lines", _LINE_STRIP: "line_strip", _TRIANGLES: "triangles"}


def build_mesh(document: Document, mesh: schema.Mesh, label: str, link: Linker) -> MeshDraft:
    slots: dict[int, int] = {}
    primitives, has_variants = [], False
    if len(drawn := drawn_primitives(document, mesh)) < len(mesh.primitives):
        document.source.warn(f"the mesh {label!r} has an empty primitive, which is left out")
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
            primitive.check_uvs(sampled_uv_sets(material), *labels, document.source.warn)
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
        counted = given.attributes["POSITION"] if given.indices is None else given.indices
        least = 3 if given.mode >= _TRIANGLE_STRIP else 1
        return item(document.root.accessors, counted, "accessor").count >= least

    return [given for given in mesh.primitives if "POSITION" in given.attributes and is_drawn(given)]


def _primitive(document: Document, given: schema.Primitive) -> PrimitiveDraft:
    draco = given.extension(schema.Draco, "KHR_draco_mesh_compression")
    unpacked, indices = decode_draco(document, given, draco) if draco else ({}, None)

    semantics = _semantics(document, given)

    def read(name: str, *widths: int) -> Array:
        if name in unpacked and unpacked[name].shape[1] not in widths:
            raise broken(f"the Draco attribute {name} has the wrong width")
        index = given.attributes[name]
        if name.startswith("JOINTS"):
            return unpacked[name] if name in unpacked else document.integers(index, *widths)
        values = unpacked[name] if name in unpacked else document.unchecked_floats(index, *widths)
        if name in semantics and semantics[name] not in SEMANTICS:
            return zero_where_not_finite(values, f"the vertex attribute {name}", document.source.warn)
        return values if name == "TANGENT" else require_finite(values, f"accessor {index}")

    attributes = {
        semantic: read(name, *_WIDTHS[split_semantic(semantic)[0]]) for name, semantic in semantics.items()
    }
    influences = [
        (read(name, 4), read(weights, 4))
        for name in sorted(given.attributes)
        if name.startswith("JOINTS_") and (weights := name.replace("JOINTS", "WEIGHTS")) in given.attributes
    ]
    targets = [_displacements(document, target) for target in given.targets]
    _warn_of_unread(document, given, semantics)
    count = len(attributes["position"])
    arrays = chain(attributes.values(), *influences, *(target.values() for target in targets))
    if any(len(array) != count for array in arrays):
        raise broken("its attributes have different counts")
    for semantic, values in attributes.items():
        if semantic.startswith("color") and values.shape[1] == 3:
            attributes[semantic] = np.column_stack([values, np.ones(count, np.float32)])
    if "normal" not in attributes:
        attributes.pop("tangent", None)  # glTF says to ignore tangents that have no normals
    # Normals and tangents that are made here get displacements to match, in place of the file's.
    targets = [{name: moves for name, moves in target.items() if name in attributes} for target in targets]
    if "tangent" in attributes:
        _clear_broken_tangents(attributes, targets)
    if len(influences) > 1 and np.count_nonzero(np.hstack([w for _, w in influences]), axis=1).max() > 4:
        document.source.warn(Note(KEEPS_FOUR_JOINTS))
    if influences:
        attributes["joints"], attributes["weights"] = _heaviest_four(influences)
    if indices is None:
        document.budget.spend(4 * count, "its indices")
        listed = None if given.indices is None else document.integers(given.indices, 1)
        indices = np.arange(count, dtype=np.uint32) if listed is None else listed[:, 0]
    if len(indices) and indices.max() >= count:
        raise broken(f"it has the index {indices.max()}, and only {count} vertices")
    topology, indices = _assemble(_TRIANGLES if draco else given.mode, indices)
    if not len(indices):
        raise broken("its Draco data has no triangles")
    if "normal" not in attributes:
        moving = sum("position" in target for target in targets)
        document.budget.spend(12 * moving * len(indices), "making normals for its morph targets")
    return PrimitiveDraft(topology, attributes, indices, targets=targets, extras=encode_json(given.extras))


def _semantics(document: Document, given: schema.Primitive) -> dict[str, str]:
    """By glTF's name. It leaves out skinning, which is read apart, and what a payload has no place for."""
    semantics = {name: name.lower() for name in _MORPHED if name in given.attributes}
    for name, index in sorted(given.attributes.items()):
        if numbered := _SET.fullmatch(name):
            meaning = _SET_MEANINGS[numbered[1]]
            semantic = join_semantic(meaning, int(numbered[2]))
            types = [f"VEC{width}" for width in _WIDTHS[meaning]]
            if semantic in SEMANTICS or item(document.root.accessors, index, "accessor").type in types:
                semantics[name] = semantic
    return semantics


def _displacements(document: Document, target: dict[str, int]) -> dict[str, Array]:
    return {
        name.lower(): (document.unchecked_floats if name == "TANGENT" else document.floats)(index, 3)
        for name, index in target.items()
        if name in _MORPHED
    }


def _clear_broken_tangents(attributes: dict[str, Array], targets: list[dict[str, Array]]) -> None:
    """Exporters write NaN where UVs have no area. The cooker makes a tangent again where it finds zeros."""
    groups = [group for group in (attributes, *targets) if "tangent" in group]
    if not all(np.isfinite(group["tangent"]).all() for group in groups):
        is_sound = np.logical_and.reduce([np.isfinite(group["tangent"]).all(1) for group in groups])
        for group in groups:
            group["tangent"] = np.where(is_sound[:, None], group["tangent"], np.float32(0))


def _warn_of_unread(document: Document, given: schema.Primitive, semantics: dict[str, str]) -> None:
    unread = [name for name in given.attributes if name not in semantics and not _SKINNING.fullmatch(name)]
    unread += [f"morphed {name}" for target in given.targets for name in target if name not in _MORPHED]
    for name in unread:
        document.source.warn(
            f"the vertex attribute {name} is not cooked; export without it, or move it to a UV set"
        )


def _heaviest_four(influences: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    joints, weights = (np.concatenate(arrays, axis=1) for arrays in zip(*influences, strict=True))
    if joints.max(initial=0) > 65535:
        raise broken("a joint index is past 65535")
    order = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    joints = np.take_along_axis(joints, order, 1)
    weights = np.maximum(np.take_along_axis(weights, order, 1), 0)
    weights[weights[:, 0] == 0, 0] = 1  # a vertex without weights would collapse to the origin
    weights = (weights / weights.sum(1, keepdims=True, dtype=np.float64)).astype(np.float32)
    return np.where(weights > 0, joints, 0).astype(np.uint16), weights


def _assemble(mode: int, indices: Array) -> tuple[str, Array]:
    """Vulkan has no line loops, and lists of triangles suit the vertex cache best."""
    if mode in (_LINES, _TRIANGLES) and len(indices) % (2 if mode == _LINES else 3):
        raise broken(f"its {len(indices)} indices do not make whole {_TOPOLOGIES[mode]}")
    if mode == _LINE_LOOP:
        return "line_strip", np.concatenate([indices, indices[:1]])
    if mode in _TOPOLOGIES:
        return _TOPOLOGIES[mode], indices
    n = np.arange(max(len(indices) - 2, 0))
    # Every other triangle of a strip is wound backwards.
    corners = (n, n + 1 + n % 2, n + 2 - n % 2) if mode == _TRIANGLE_STRIP else (n + 1, n + 2, 0 * n)
    return "triangles", indices[np.column_stack(corners).ravel()]
