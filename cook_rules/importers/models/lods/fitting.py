"""Lays a coarser level over the finest. Artists often set levels side by side, to compare them."""

from collections.abc import Sequence
from itertools import product as combinations

import numpy as np

from cook_rules.drafts.matrices import IDENTITY, moved, product
from cook_rules.drafts.mesh import MeshDraft
from cook_rules.drafts.rows import column_bounds, take_rows
from cook_rules.importers.models.lods.tree import Unmergeable
from pakformat.arrays import Array

_NEAR = 0.1  # of the finest level's longest side
_CLEARLY_BETTER = 4
_ROUNDING = 1e-5


def corners_of(draft: MeshDraft) -> Array:
    """Of the box round what it draws."""
    drawn = (take_rows(p.attributes["position"], p.indices) for p in draft.primitives)
    box = column_bounds(np.vstack([column_bounds(positions) for positions in drawn]))
    return np.array(list(combinations(*box.T.tolist())))


def box_round(corners: Sequence[Array], matrices: Sequence[Array]) -> Array:
    points = np.vstack([moved(*pair) for pair in zip(corners, matrices, strict=True)])
    return np.array([points.min(0), points.max(0)])


def longest_side(box: Array) -> float:
    return float((box[1] - box[0]).max()) or 1


def fitted(
    finest: Array, corners: list[Array], matrices: list[Array], corrections: list[Array]
) -> list[Array]:
    """The matrices of a level's meshes: as they are, or after a correction that clearly suits the finest's box."""
    choices = [matrices, *([product(correction, m) for m in matrices] for correction in corrections)]
    boxes = [box_round(corners, choice) for choice in choices]
    misfits = [float(np.abs(box - finest).max()) for box in boxes]
    drifts = [float(np.abs(box.sum(0) - finest.sum(0)).max()) / 2 for box in boxes]
    near, best = _NEAR * longest_side(finest), min(range(len(choices)), key=misfits.__getitem__)
    # A billboard's box fits badly anywhere, but its centre still tells.
    if not any(each[0] > max(near, _CLEARLY_BETTER * each[best]) for each in (misfits, drifts)):
        best = 0
    (low, high), box = finest, boxes[best]
    if (np.abs(box.sum(0) - finest.sum(0)) > np.maximum(high - low, box[1] - box[0]) + 2 * near).any():
        raise Unmergeable("it lies apart from the finest level")
    return choices[best]


def tidied(matrix: Array, size: float) -> tuple[Array, bytes]:
    """The identity, if only rounding parts the matrix from that. And a key which matrices so close nearly always share."""
    steps = np.rint((matrix - IDENTITY) / (_ROUNDING * np.array([1, 1, 1, size]))) + 0.0
    return matrix if steps.any() else IDENTITY, steps.tobytes()
