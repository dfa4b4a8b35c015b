"""Normals for the corners that have none: shared within a smoothing group, and flat outside any."""

import numpy as np

from cook_rules.drafts.rows import distinct_corners
from cook_rules.drafts.vectors import normalized
from cook_rules.importers.obj.bulk import Bulk
from cook_rules.importers.obj.parse import Run
from cook_rules.importers.polygons import polygon_normals
from cook_rules.native import mesh as kernel
from cook_rules.native.models import FACE, NO_INDEX
from pakformat.arrays import Array


def with_normals(bulk: Bulk, runs: list[Run]) -> Bulk:
    """Those that are made follow the file's own."""
    if bulk.corner_normals.min(initial=0) != NO_INDEX:
        return bulk
    lengths = np.diff([*(run.first_element for run in runs), len(bulk.sizes)])
    is_face = np.repeat([run.keyword == FACE for run in runs], lengths) & (bulk.sizes >= 3)
    if not is_face.any():
        return bulk
    of_faces = slice(None) if is_face.all() else np.repeat(is_face, bulk.sizes)
    smoothing = np.repeat(np.array([run.smoothing for run in runs], np.uint32), lengths)[is_face]
    made, numbers = _make(bulk.positions, bulk.sizes[is_face], bulk.corner_positions[of_faces], smoothing)
    numbers += len(bulk.normals)
    given = bulk.corner_normals[of_faces]
    bulk.corner_normals[of_faces] = np.where(given == NO_INDEX, numbers.view(np.int32), given)
    return bulk._replace(normals=np.concatenate([bulk.normals, normalized(made)], dtype=np.float32))


def _make(positions: Array, sizes: Array, corners: Array, smoothing: Array) -> tuple[Array, Array]:
    """Normals of any length, and each corner's number among them."""
    flat = polygon_normals(positions, sizes, corners)
    if not smoothing.any():
        return flat, np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)
    first, numbers = distinct_corners(corners, np.repeat(smoothing, sizes))
    sums = np.zeros((len(first), 3))
    kernel.sum_polygon_normals(flat, sizes, len(sizes), numbers, sums)
    is_flat = smoothing == 0
    numbers[np.repeat(is_flat, sizes)] = np.repeat(len(sums) + np.arange(is_flat.sum()), sizes[is_flat])
    return np.concatenate([sums, flat[is_flat]]), numbers
