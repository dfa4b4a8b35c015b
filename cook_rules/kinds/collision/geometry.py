"""Measures of triangles. The arithmetic is only what IEEE 754 rounds exactly, so the bytes are the same everywhere."""

import math
from collections.abc import Iterator

import numpy as np

from cook_rules.drafts.islands import islands
from cook_rules.drafts.vectors import cross, dot, length
from pakformat.arrays import Array

_SLIVER = 1e-6  # a triangle that is no higher than this share of its length has no normal to speak of
_LEAST_AREA = 1e-28  # `normalized` takes a shorter normal for none
_SEAM = 1e-5  # of the longest side: vertices that are so near join their pieces


def total(rows: Array) -> Array:
    """The sum of each column, which no order of adding can change."""
    return np.array([math.fsum(column) for column in rows.T.tolist()])


def longest_side(points: Array) -> float:
    return float((points.max(0).astype(float) - points.min(0)).max())


def area_normals(corners: Array) -> Array:
    """Each is twice as long as its triangle is large."""
    return cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def volume(vertices: Array, triangles: Array) -> float:
    """Of a closed surface."""
    corners = (vertices.astype(float) - vertices[0])[triangles]
    return math.fsum(dot(corners[:, 0], area_normals(corners)).tolist()) / 6


def compact(vertices: Array, triangles: Array) -> tuple[Array, Array]:
    """Without the vertices that no triangle uses."""
    used, renumbered = np.unique(triangles, return_inverse=True)
    return vertices[used], renumbered.reshape(-1, 3).astype(np.uint32)


def without_slivers(vertices: Array, triangles: Array) -> tuple[Array, Array]:
    corners = vertices.astype(float)[triangles]
    normals, edges = area_normals(corners), corners - corners[:, [1, 2, 0]]
    has_area = length(normals) > np.maximum(_SLIVER * dot(edges, edges).max(1), _LEAST_AREA)
    return compact(vertices, triangles[has_area])


def connected_pieces(vertices: Array, triangles: Array) -> Iterator[tuple[Array, Array]]:
    cells = np.rint(vertices.astype(float) / (_SEAM * longest_side(vertices))) + 0.0
    numbers = islands(cells[triangles])
    order = np.argsort(numbers, kind="stable")
    for piece in np.split(triangles[order], np.flatnonzero(np.diff(numbers[order])) + 1):
        yield compact(vertices, piece)
