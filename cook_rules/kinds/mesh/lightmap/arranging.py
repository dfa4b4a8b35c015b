"""Lays charts out on the grid that their format can store, and mends those that overlap themselves there."""

import math
from itertools import count
from typing import NamedTuple

import numpy as np

from cook_rules.drafts.islands import islands, walking_order
from cook_rules.kinds.mesh.lightmap.boxes import Boxes, Square, fit_boxes
from cook_rules.kinds.mesh.lightmap.charts import signed_areas
from cook_rules.kinds.mesh.lightmap.overlaps import overlapping
from pakformat.arrays import Array

_SPECK = 1 / 16  # of a texel. An overlapping triangle with less area is not worth a chart
_ROUNDS_IN_ISLANDS = 4  # after these, each triangle that is cut out gets a chart to itself


class Arrangement(NamedTuple):
    points: Array  # three for each triangle, in steps
    charts: int
    texels_per_unit: float


def arrange(flat: Array, charts: Array, square: Square, steps: int) -> Arrangement:
    """The square is so many `steps` across. xatlas folds some charts, and rounding turns some slivers over."""
    scale, rounds = math.inf, count()
    while True:
        # A cut may leave a chart in pieces. This also numbers them by their triangles, whatever xatlas's order was.
        charts = islands(np.dstack([flat, np.repeat(charts[:, None], 3, 1)]))
        lows, extents = _bounds(flat, charts)
        boxes = fit_boxes(extents, square, scale)
        shares = (flat - lows[charts, None]) / np.where(extents, extents, 1)[charts, None]
        points = _in_boxes(
            np.where(extents[charts, None] > 0, shares, 0.5), charts, boxes, square.size, steps
        )
        areas = np.abs(signed_areas(points))
        is_over, is_speck = overlapping(points, areas), areas < 2 * _SPECK * (steps / square.size) ** 2
        if is_speck[is_over].all():
            points[is_over] = _flattened(points[is_over])
            return Arrangement(points, len(extents), boxes.scale)
        # Where a chart comes round onto itself, what is further along it is cut off, and so stays in one piece.
        is_cut = np.isin(charts, charts[is_over & ~is_speck])
        worths = np.where(is_speck[is_cut], -np.inf, -walking_order(points[is_cut]))
        is_cut[is_cut] = overlapping(points[is_cut], worths) & ~is_speck[is_cut]
        stay_joined = next(rounds) < _ROUNDS_IN_ISLANDS
        charts[is_cut] = len(extents) + (charts[is_cut] if stay_joined else np.arange(is_cut.sum()))
        scale = boxes.scale  # if it can stay, the other charts are rounded as before


def _bounds(flat: Array, charts: Array) -> tuple[Array, Array]:
    order = np.argsort(charts, kind="stable")
    starts, points = (
        3 * np.searchsorted(charts[order], np.arange(charts.max() + 1)),
        flat[order].reshape(-1, 2),
    )
    lows = np.minimum.reduceat(points, starts)
    return lows, np.maximum.reduceat(points, starts) - lows


def _in_boxes(shares: Array, charts: Array, boxes: Boxes, size: int, steps: int) -> Array:
    """Each chart is stretched to fill its box, and no rounding takes it outside."""
    starts = -(-boxes.places * steps // size)
    spans = (boxes.sizes * steps // size - bool(steps % size))[charts, None]
    points = np.rint(shares * spans).astype(np.int64)
    turned = np.stack([spans[..., 1] - points[..., 1], points[..., 0]], -1)
    return np.where(boxes.is_turned[charts, None, None], turned, points) + starts[charts, None]


def _flattened(points: Array) -> Array:
    """Each triangle without its area: its shortest edge shrinks to a point."""
    following = np.roll(points, -1, 1)
    shortest, rows = np.abs(following - points).sum(2).argmin(1), np.arange(len(points))
    points[rows, shortest] = following[rows, shortest]
    return points
