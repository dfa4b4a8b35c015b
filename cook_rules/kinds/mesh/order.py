"""Puts triangles in the order that a GPU's vertex cache likes."""

from functools import reduce

import meshopt
import numpy as np

from cook_rules.drafts.rows import column_bounds, distinct_corners, take_rows
from pakformat.arrays import Array
from pakformat.payloads.mesh import Mapper

# A large mesh is ordered in slabs, side by side. Their number is fixed, so that no result depends on the threads.
_SLABS = 4
_LARGE_TRIANGLES = 500_000  # from here, the cuts add under 1% to the misses
_SAMPLED_TRIANGLES = 4096


def cache_order(indices: Array, positions: Array, for_size: bool, mapper: Mapper) -> Array:
    """`for_size` asks for a strip-like order, which halves the codec's indices, for more misses."""
    triangles = indices.reshape(-1, 3)
    if len(triangles) < _LARGE_TRIANGLES:
        return _ordered(indices, for_size)
    slabs = _slab_of_triangles(triangles, positions)

    def order_slab(slab: int) -> Array:
        corners = take_rows(triangles, np.flatnonzero(slabs == slab)).ravel()
        first, renumbered = distinct_corners(corners)
        return take_rows(corners[first], _ordered(renumbered, for_size))

    return np.concatenate(list(mapper(order_slab, np.flatnonzero(np.bincount(slabs)))))


def _slab_of_triangles(triangles: Array, positions: Array) -> Array:
    """The cuts cross the longest axis, with about as many triangles between each two."""
    sample = positions[triangles[:: len(triangles) // _SAMPLED_TRIANGLES, 0], :3]
    low, high = column_bounds(sample).astype(np.float64)
    axis = (high - low).argmax()
    cuts = np.sort(sample[:, axis])[np.arange(1, _SLABS) * len(sample) // _SLABS]
    along = positions[triangles[:, 0], axis]
    return reduce(np.add, ((along >= cut).view(np.uint8) for cut in cuts))


def _ordered(indices: Array, for_size: bool) -> Array:
    renumbered, places, count = meshopt.reorder_mesh(indices, True, for_size)
    old = np.empty(count, np.uint32)
    used = np.flatnonzero(places < count)
    old[places[used]] = used
    return take_rows(old, renumbered)
