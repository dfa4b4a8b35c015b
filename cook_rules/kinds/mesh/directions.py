"""Makes the normals and tangents that a mesh lacks, and their displacements in each morph target."""

import numpy as np

from cook_rules.drafts.rows import distinct_rows
from cook_rules.drafts.vectors import cross, dot, normalized
from cook_rules.kinds.mesh.tangents import corner_tangents
from cook_rules.kinds.mesh.vertices import Geometry
from pakformat.arrays import Array

_ROUNDING = 1e-5  # a target that turns no direction further than this needs no stream
_LEAST_SINE = 0.02  # of a tangent's angle to its normal; rounding to 8 bits parts equal directions by less


def complete_normals(geometry: Geometry) -> None:
    """Corners without a normal get their triangle's, in each morph target too, as glTF asks."""
    given, indices = geometry.streams.get(("normal", -1)), geometry.indices
    if given is not None and np.logical_or.reduce([column != 0 for column in given.T]).all():
        geometry.streams["normal", -1] = unit(given)
        return
    flat = _flat_normals(geometry.positions[indices], (0, 0, 1))
    normals = flat if given is None else normalized(given[indices].astype(np.float64), flat)
    made = {("normal", -1): normals.astype(np.float32)}
    for target in geometry.targets_of("position"):
        turn = _flat_normals(geometry.morphed("position", target)[indices], flat) - flat
        if given is not None:
            own = geometry.morphed("normal", target) - given
            turn = np.where(given[indices].any(1, keepdims=True), own[indices], turn)
        if np.abs(turn).max() > _ROUNDING:
            made["normal", target] = turn.astype(np.float32)
    geometry.set_by_corner(made)


def complete_tangents(geometry: Geometry, uvs: Array | None) -> None:
    """Makes those that are missing, zero or along the normal. Without UVs, any that is across the normal will do."""
    given, normals = geometry.streams.get(("tangent", -1)), geometry.streams["normal", -1]
    is_sound = np.zeros(len(normals), bool) if given is None else _is_across(given, normals)
    if is_sound.all():
        return
    made = _any_tangents(geometry) if uvs is None else _tangents_from_uvs(geometry, uvs)
    if given is not None:
        is_kept = is_sound[geometry.indices, None]
        for name in sorted({*made, *(("tangent", target) for target in geometry.targets_of("tangent"))}):
            own = geometry.streams[name][geometry.indices] if name in geometry.streams else np.float32(0)
            made[name] = np.where(is_kept, own, made.get(name, np.float32(0)))
    geometry.set_by_corner(made)


def _is_across(tangents: Array, normals: Array) -> Array:
    directions = tangents[:, :3].astype(np.float64)
    return dot(directions, normals) ** 2 < (1 - _LEAST_SINE**2) * dot(directions, directions)


def _any_tangents(geometry: Geometry) -> dict[tuple[str, int], Array]:
    normals = geometry.streams["normal", -1][geometry.indices]
    furthest_axes = np.eye(3)[np.abs(normals).argmin(1)]
    across = normalized(furthest_axes - normals * dot(furthest_axes, normals)[:, None])
    return {("tangent", -1): np.column_stack([across, np.ones(len(normals))]).astype(np.float32)}


def _tangents_from_uvs(geometry: Geometry, uvs: Array) -> dict[tuple[str, int], Array]:
    """For each corner, at rest and as each morph target displaces it."""
    base = corner_tangents(geometry.positions, geometry.streams["normal", -1], uvs, geometry.indices)
    made = {("tangent", -1): base}
    if targets := sorted({*geometry.targets_of("position"), *geometry.targets_of("normal")}):
        places = distinct_rows(geometry.positions)[1][geometry.indices]
    for target in targets:
        turn = _tangent_turn(geometry, uvs, target, base, places)
        if np.abs(turn).max() > _ROUNDING:
            made["tangent", target] = turn
    return made


def _tangent_turn(geometry: Geometry, uvs: Array, target: int, base: Array, places: Array) -> Array:
    """Most targets move a small part of a mesh, so only the triangles round that part are worked out."""

    def whole_triangles(corners: Array) -> Array:
        return np.repeat(corners.reshape(-1, 3).any(1), 3)

    positions, normals = (geometry.morphed(semantic, target) for semantic in ("position", "normal"))
    is_moved = ((positions != geometry.positions) | (normals != geometry.streams["normal", -1])).any(-1)
    may_turn = np.isin(places, places[whole_triangles(is_moved[geometry.indices])])
    near, turn = whole_triangles(may_turn), np.zeros((len(base), 3), np.float32)
    if near.any():
        used, indices = np.unique(geometry.indices[near], return_inverse=True)
        tangents = corner_tangents(positions[used], normalized(normals[used]), uvs[used], indices)
        turn[may_turn] = (tangents[may_turn[near]] - base[may_turn])[:, :3]
    return turn


def unit(vectors: Array) -> Array:
    """Leaves alone the bits of vectors that are unit length already."""
    squares = sum(np.square(column, dtype=np.float64) for column in vectors.T)
    if len(off := np.flatnonzero(np.abs(squares - 1) > 1e-4)):
        vectors = vectors.astype(np.float32)
        vectors[off] = normalized(vectors[off].astype(np.float64), (0, 0, 1))
    return vectors


def _flat_normals(corners: Array, fallback: Array | tuple[float, ...]) -> Array:
    first, second, third = corners.astype(np.float64).reshape(-1, 3, 3).swapaxes(0, 1)
    return normalized(np.repeat(cross(second - first, third - first), 3, 0), fallback)
