"""Tangents by MikkTSpace's rules, which `native/mesh/tangents.c` follows."""

import numpy as np

from cook_rules.drafts.rows import distinct_rows
from cook_rules.native import mesh as kernel
from pakformat.arrays import Array


def corner_tangents(positions: Array, normals: Array, uvs: Array, indices: Array) -> Array:
    indices = np.ascontiguousarray(indices, np.uint32)
    first, welded = distinct_rows(positions, normals, uvs)
    starts, corners = np.zeros(len(first) + 1, np.uint32), np.empty_like(indices)
    kernel.list_corners(indices, len(indices), welded, len(first), starts, corners)
    positions, normals, uvs = (np.ascontiguousarray(own, np.float64) for own in (positions, normals, uvs))
    ring, queues = np.empty(np.diff(starts).max(), kernel.Corner), np.empty(len(first), np.uint32)
    tangents = np.empty((len(indices), 4), np.float32)
    kernel.make_tangents(
        positions, normals, uvs, indices, welded, corners, starts, len(first), ring, queues, tangents
    )
    return tangents
