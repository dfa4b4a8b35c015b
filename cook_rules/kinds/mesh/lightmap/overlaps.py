"""Finds the triangles that overlap in the plane. Their corners are whole numbers, so the answer is exact."""

import numpy as np

from cook_rules.kinds.mesh.box_tree import BoxTree
from cook_rules.kinds.mesh.lightmap.charts import signed_areas
from pakformat.arrays import Array

_MOST_PAIRS = 1 << 16
_ROOTS = 128  # so few boxes are quickest compared each with each


def overlapping(flat: Array, worths: Array) -> Array:
    """Marks the one of less worth in each two that share any area, so that no two unmarked ones do."""
    areas, is_marked = signed_areas(flat), np.zeros(len(flat), bool)
    if not len(drawn := np.flatnonzero(areas)):
        return is_marked
    corners = np.where((areas < 0)[:, None, None], flat[:, ::-1], flat)[drawn].transpose(1, 2, 0).copy()
    tree = BoxTree(corners, _ROOTS)
    corners, numbers = corners.take(tree.order, 2), drawn[tree.order]
    # Any two triangles are under different roots, or else part at some depth, into boxes 2n and 2n + 1.
    ones, others = np.nonzero(np.tri(tree.lows[0].shape[1], k=-1, dtype=bool).T)
    pending, reached = [(0, ones, others)], 0
    while pending:
        depth, ones, others = pending.pop()
        if depth > reached:
            reached, evens = depth, np.arange(0, tree.lows[depth].shape[1], 2)
            ones, others = np.append(ones, evens), np.append(others, evens + 1)
        for low, high in zip(tree.lows[depth], tree.highs[depth], strict=True):
            meet = (low[ones] < high[others]) & (low[others] < high[ones])
            ones, others = ones[meet], others[meet]
        if depth < tree.deepest:
            ones, others = (
                (2 * ones[:, None] + (0, 0, 1, 1)).ravel(),
                (2 * others[:, None] + (0, 1, 0, 1)).ravel(),
            )
            runs = (slice(start, start + _MOST_PAIRS) for start in range(0, len(ones) or 1, _MOST_PAIRS))
            pending += [(depth + 1, ones[run], others[run]) for run in runs]
            continue
        for _ in range(2):
            meet = ~_an_edge_parts(corners.take(ones, 2), corners.take(others, 2))
            ones, others = others[meet], ones[meet]
        ones, others = numbers[ones], numbers[others]
        is_marked[np.where(worths[ones] < worths[others], ones, others)] = True
    return is_marked


def _an_edge_parts(ones: Array, others: Array) -> Array:
    """Whether all of the other triangle is outside one of the first's edges, or on it. They run anticlockwise."""
    parts = np.zeros(ones.shape[2], bool)
    for start, end in zip(ones, ones[[1, 2, 0]], strict=True):
        (x, y), offsets = end - start, others - start
        parts |= (x * offsets[:, 1] <= y * offsets[:, 0]).all(0)
    return parts
