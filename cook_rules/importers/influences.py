"""Keeps the joints that move each vertex most."""

import numpy as np

from cook_rules.drafts.mesh import JOINT_SETS
from pakformat.arrays import Array

MOST_KEPT = 4 * len(JOINT_SETS)


def heaviest(joints: Array, weights: Array) -> dict[str, Array]:
    """A draft's attributes, from a row for each vertex. No weight is negative, and each row has one above 0.

    A joint with no weight becomes 0. The second set is there only if a vertex needs it.
    """
    if lacking := -weights.shape[1] % 4:
        joints, weights = (np.pad(rows, ((0, 0), (0, lacking))) for rows in (joints, weights))
    order = np.argsort(-weights, axis=1, kind="stable")[:, :MOST_KEPT]
    joints, weights = np.take_along_axis(joints, order, 1), np.take_along_axis(weights, order, 1)
    shares = (weights / weights[:, :4].sum(1, keepdims=True, dtype=np.float64)).astype(np.float32)
    numbers = np.where(shares > 0, joints, 0).astype(np.uint16)
    attributes: dict[str, Array] = {}
    for start, names in zip(range(0, shares.shape[1], 4), JOINT_SETS, strict=False):
        if not start or shares[:, start].any():
            columns = (np.ascontiguousarray(rows[:, start : start + 4]) for rows in (numbers, shares))
            attributes.update(zip(names, columns, strict=True))
    return attributes


def weighted_joints(attributes: dict[str, Array]) -> set[int]:
    used = (
        attributes[joints][attributes[weights] > 0] for joints, weights in JOINT_SETS if joints in attributes
    )
    return {joint for numbers in used for joint in np.flatnonzero(np.bincount(numbers)).tolist()}
