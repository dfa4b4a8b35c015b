"""Tangents by MikkTSpace's rules, which `native/mesh/tangents.c` follows."""

import numpy as np

from cook_rules.drafts.rows import distinct_rows
from cook_rules.native.library import call
from pakformat.arrays import Array

_CORNER_DOUBLES = 9  # the size of a Corner


def corner_tangents(positions: Array, normals: Array, uvs: Array, indices: Array) -> Array:
    indices = np.ascontiguousarray(indices, np.uint32)
    first, welded = distinct_rows(positions, normals, uvs)
    starts, corners = np.zeros(len(first) + 1, np.uint32), np.empty_like(indices)
    call("list_corners", indices, len(indices), welded, len(first), starts, corners)
    mesh = [np.ascontiguousarray(values, np.float64) for values in (positions, normals, uvs)]
    ring, queues = np.empty((np.diff(starts).max(), _CORNER_DOUBLES)), np.full(len(first), -1, np.int32)
    tangents = np.empty((len(indices), 4), np.float32)
    call("make_tangents", *mesh, indices, welded, corners, starts, len(first), ring, queues, tangents)
    return tangents
