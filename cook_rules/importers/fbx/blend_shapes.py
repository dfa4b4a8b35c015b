"""What a blend shape does to a mesh's positions and normals."""

from typing import Any

import numpy as np

from cook_rules.drafts.source import Source
from cook_rules.drafts.vectors import cross, dot, normalized
from cook_rules.importers.polygons import require_finite
from pakformat.arrays import Array
from pakformat.posing.transforms import compose

_ROUNDING = 1e-5  # a shape that turns no normal further than this needs no stream


class Morpher:
    def __init__(self, mesh: Any, points: Array, positions: Array, normals: Array, triangles: Array) -> None:
        """The first three arrays have a row for each vertex to be cooked. `points` says which of FBX's it is."""
        self._count, self._points, self._triangles = mesh.num_vertices, points, triangles
        self._positions, self._normals = positions.astype(float), normalized(normals.astype(float))
        # ufbx bakes a geometric transform into the mesh, and not into its shapes.
        self._axes = compose(*mesh.baked_transform)[:3, :3] if mesh.baked_transform else np.eye(3)
        # Vertices that differ only in UVs, colour or material are shaded as one.
        rows = np.column_stack([points, self._normals + 0.0])
        self._groups = np.unique(rows.view("V32").ravel(), return_inverse=True)[1]
        self._faces = _areas(self._positions[triangles])
        self._sums = self._summed(triangles, self._faces)

    def displacements(self, source: Source, shape: Any, name: str) -> dict[str, Array]:
        vertices = np.array(shape.offset_vertices, np.int64)
        if not (is_used := vertices < self._count).all():
            source.warn(f"the blend shape {name!r} moves vertices that its mesh lacks; make it again")
        strengths = np.array(shape.offset_weights or [1.0])[:, None]  # Blender's vertex group

        def spread(offsets: Any) -> Array:
            rows = require_finite(np.reshape(offsets, (-1, 3)) * strengths, "a blend shape")[is_used]
            return _sum_into(vertices[is_used], rows, self._count)[self._points]

        moves = spread(shape.position_offsets)
        if is_transformed := (self._axes != np.eye(3)).any():
            moves = dot(moves[:, None], self._axes)
        # Many writers leave the normals out, or write zeros.
        has_normals = np.any(shape.normal_offsets) and not is_transformed
        turns = spread(shape.normal_offsets) if has_normals else self._turns(moves)
        found = {"position": require_finite(moves, "a blend shape")}
        return found | ({"normal": turns.astype(np.float32)} if np.abs(turns).max() > _ROUNDING else {})

    def _turns(self, moves: Array) -> Array:
        """Each normal turns as the surface round it does."""
        touched = np.flatnonzero(np.logical_or.reduce((dot(moves, moves) > 0)[self._triangles.T]))
        corners = self._triangles[touched]
        moved_faces = _areas(self._positions[corners] + moves[corners])
        change = self._summed(corners, moved_faces - self._faces[touched])
        near = np.flatnonzero((dot(change, change) > 0)[self._groups])
        groups, normals, turns = self._groups[near], self._normals[near], np.zeros_like(moves)
        before = normalized(self._sums[groups])
        turn = normalized(self._sums[groups] + change[groups], before) - before
        turns[near] = normalized(normals + turn, normals) - normals
        return turns

    def _summed(self, triangles: Array, areas: Array) -> Array:
        return _sum_into(self._groups[triangles].ravel(), np.repeat(areas, 3, 0), len(self._groups))


def _areas(corners: Array) -> Array:
    return cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _sum_into(places: Array, vectors: Array, count: int) -> Array:
    return np.stack([np.bincount(places, column, count) for column in vectors.T], 1, dtype=float)
