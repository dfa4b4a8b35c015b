"""Has xatlas cut a surface into charts and flatten them. Its own packing is not kept, as that has no set size."""

import math
import os
from collections.abc import Iterator

import numpy as np

from cook_rules.drafts.islands import islands
from cook_rules.drafts.rows import distinct_rows
from cook_rules.drafts.vectors import cross, length
from cook_rules.errors import CookError
from pakformat.arrays import Array

NO_CHART = -1
_BATCH = 4000  # triangles. xatlas's time grows with the square of a smooth surface's
# Its tolerances are absolute, so it is given every mesh at about this size, and no triangle below this area.
_SIDE_BITS, _LEAST_AREA = 10, 1e-5
_TEXELS = 128  # across its own packing, which is quick at this size


def unwrap(corners: Array, normals: Array | None) -> tuple[Array, Array]:
    """Each triangle's three points in the plane, at their true size, and its chart. One with no area has none.

    Both arrays have the shape (triangles, 3, 3). Normals draw the cuts to hard edges.
    """
    if os.cpu_count() == 1:  # it starts a second thread, and has scratch memory for one
        raise CookError("lightmap_uv needs a machine with two processors or more, as xatlas crashes on one")
    import xatlas

    atlas, added, side = xatlas.Atlas(), [], float(1 << _SIDE_BITS)
    for batch in _batches(corners):
        scaled, areas = _at_xatlas_size(corners[batch])
        if (is_used := areas > _LEAST_AREA).any():
            added.append(used := batch[is_used])
            streams = [scaled[is_used]] if normals is None else [scaled[is_used], normals[used]]
            firsts, indices = distinct_rows(*(own.reshape(-1, 3) for own in streams))
            positions, *directions = (own.reshape(-1, 3)[firsts].astype(np.float32) for own in streams)
            atlas.add_mesh(positions, indices.reshape(-1, 3), *directions)
            side = max(side, math.sqrt(areas.cumsum()[-1]))
    if added:
        packing = xatlas.PackOptions()
        packing.texels_per_unit, packing.max_chart_size = _TEXELS / side, 8 * _TEXELS
        packing.bilinear = packing.rotate_charts = False
        atlas.generate(xatlas.ChartOptions(), packing)
    flat, charts = np.zeros((len(corners), 3, 2)), np.full(len(corners), NO_CHART)
    for number, used in enumerate(added):
        _, triangles, uvs = atlas.get_mesh(number)
        own = atlas.get_mesh_vertex_assignment(number)[1].astype(np.int32)[triangles]  # which is -1 for none
        is_sound = (own == own[:, :1]).all(1) & np.isfinite(uvs[triangles]).all((1, 2))
        flat[used[is_sound]], charts[used[is_sound]] = uvs[triangles[is_sound]], own[is_sound, 0]
    return _at_true_size(corners.astype(np.float64), flat, charts)


def signed_areas(flat: Array) -> Array:
    """Twice each triangle's."""
    first, second = flat[:, 1] - flat[:, 0], flat[:, 2] - flat[:, 0]
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]


def _batches(corners: Array) -> Iterator[Array]:
    """Halves the triangles along their longest side, until there are few enough. A small island stays whole."""
    pending, places = [np.arange(len(corners))], corners[:, 0].astype(np.float64)
    if len(corners) > _BATCH:
        numbers = islands(corners)
        counts, firsts = np.bincount(numbers), distinct_rows(numbers)[0]
        places = np.where(
            (counts <= _BATCH)[numbers, None], places[firsts[numbers]], corners.sum(1, np.float64) / 3
        )
    while pending:
        if len(batch := pending.pop()) <= _BATCH:
            yield batch
            continue
        along = places[batch, np.ptp(places[batch], axis=0).argmax()]
        middle = np.sort(along)[len(along) // 2]
        halves = (along < middle, along <= middle, np.arange(len(batch)) < len(batch) // 2)
        is_first = next(half for half in halves if 0 < half.sum() < len(batch))
        pending += batch[~is_first], batch[is_first]


def _at_xatlas_size(corners: Array) -> tuple[Array, Array]:
    """The corners, and the triangles' areas."""
    moved = corners.astype(np.float64) - corners.min((0, 1))
    scaled = np.ldexp(moved, _SIDE_BITS - math.frexp(moved.max())[1]).astype(np.float32)
    a, b, c = scaled.astype(np.float64).swapaxes(0, 1)
    return scaled, length(cross(b - a, c - a)) / 2


def _at_true_size(corners: Array, flat: Array, charts: Array) -> tuple[Array, Array]:
    """xatlas stretches each chart along both axes, to fill whole texels, and may mirror it."""
    bins, areas = charts - NO_CHART, signed_areas(flat)
    totals = np.bincount(bins, np.abs(areas))
    edges, steps = corners[:, 1:] - corners[:, :1], flat[:, 1:] - flat[:, :1]
    # How fast a point crosses the surface as U or V grows, times the triangle's area in the plane.
    speeds = (
        length(edges[:, 0] * steps[:, 1, [other]] - edges[:, 1] * steps[:, 0, [other]]) for other in (1, 0)
    )
    scales = (
        np.column_stack([np.bincount(bins, own) for own in speeds]) / np.where(totals, totals, 1)[:, None]
    )
    scales[np.bincount(bins, areas) < 0, 0] *= -1
    return flat * scales[bins, None], np.where(totals[bins] > 0, charts, NO_CHART)
