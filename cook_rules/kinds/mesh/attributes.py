"""Gives a primitive the attributes that it will be stored with: makes some, fills some and drops some."""

from collections.abc import Collection, Iterator

import numpy as np

from cook_rules.drafts.mesh import MeshDraft, PrimitiveDraft
from cook_rules.kinds.mesh import MeshSettings
from cook_rules.kinds.mesh.directions import complete_normals, complete_tangents, unit
from cook_rules.kinds.mesh.layout import weights_kept
from cook_rules.kinds.mesh.vertices import Geometry
from cook_rules.kinds.mesh.weights import keep_weights
from pakformat.arrays import Array
from pakformat.schema.vertices import split_semantic

# What a layout's attribute holds where the primitive has none, and none can be made.
_FILLERS: dict[str, Array] = {
    "normal": np.array([0, 0, 1], np.float32),
    "uv": np.array([0, 0], np.float32),
    "color": np.array([1, 1, 1, 1], np.float32),
    "joints": np.array([0, 0, 0, 0], np.uint16),
    "weights": np.array([1, 0, 0, 0], np.float32),
    "weights1": np.array([0, 0, 0, 0], np.float32),
}


def complete(draft: PrimitiveDraft, settings: MeshSettings, declared: Collection[str]) -> Geometry:
    """`declared` has the layout's semantics, if there is one."""
    groups = enumerate([draft.attributes, *draft.targets], -1)
    streams = {(semantic, target): values for target, group in groups for semantic, values in group.items()}
    geometry = Geometry(streams, np.ascontiguousarray(draft.indices, np.uint32))
    keep_weights(geometry, weights_kept(declared, settings.weights))
    is_surface = draft.topology == "triangles"
    uv_set = settings.override_uv if draft.normal_map_uv is None else draft.normal_map_uv
    tangent_uvs = (f"uv{uv_set or 0}", -1)
    if declared:
        needs_tangents = "tangent" in declared
        needs_normals = needs_tangents or "normal" in declared
    elif is_surface:
        is_wanted = uv_set is not None or (bool(settings.tangents) and tangent_uvs in streams)
        needs_tangents = settings.tangents is not False and (("tangent", -1) in streams or is_wanted)
        needs_normals = True
    else:
        needs_tangents, needs_normals = ("tangent", -1) in streams, ("normal", -1) in streams

    if needs_normals and is_surface:
        complete_normals(geometry)
    elif needs_normals:
        fill(geometry, "normal")
        geometry.streams["normal", -1] = unit(geometry.streams["normal", -1])
    if needs_tangents:
        complete_tangents(geometry, geometry.streams.get(tangent_uvs) if is_surface else None)
        tangents = geometry.streams["tangent", -1]
        handedness = np.where(tangents[:, 3] < 0, -1, 1)
        tangents = np.column_stack([unit(tangents[:, :3]), handedness])
        geometry.streams["tangent", -1] = tangents.astype(np.float32)

    for semantic in declared:
        fill(geometry, semantic)
    kept = declared or {
        semantic for semantic, _ in geometry.streams if semantic != "tangent" or needs_tangents
    }
    geometry.streams = {name: values for name, values in geometry.streams.items() if name[0] in kept}
    geometry.drop_unused()  # they may lie anywhere
    return geometry


def fill(geometry: Geometry, semantic: str) -> None:
    if (semantic, -1) not in geometry.streams:
        filler = _FILLERS[semantic if semantic in _FILLERS else split_semantic(semantic)[0]]
        geometry.streams[semantic, -1] = np.tile(filler, (len(geometry.positions), 1))


def losses(draft: MeshDraft, settings: MeshSettings, declared: Collection[str]) -> Iterator[str]:
    """A warning for each attribute that the layout drops, though a material or a skin needs it."""
    sampled = {number for primitive in draft.all_primitives() for number in primitive.sampled_uvs}
    if settings.dropped_uv is not None:
        sampled.add(settings.dropped_uv)
    for number in sorted(sampled):
        if f"uv{number}" not in declared:
            yield (
                f"vertex_layout drops its UV set {number}, which the textures of a material that it wears "
                f'need; add "uv{number}" to the layout, or take those textures off'
            )
    if draft.is_skinned() and "joints" not in declared:
        yield (
            'vertex_layout drops its skin, so no joint will move it; add "joints" and "weights" to the '
            "layout, or give it another in a rule with when = { skinned = true }"
        )
