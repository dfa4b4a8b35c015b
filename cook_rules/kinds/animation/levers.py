"""Guesses what an error in each channel does in the model's space. The gauge has the last word."""

from typing import NamedTuple

import numpy as np

from cook_rules.kinds.animation.skeleton import Skeleton
from cook_rules.kinds.animation.tracks import Tracks
from pakformat.arrays import Array
from pakformat.posing.keyframes import length

REACH = 0.1  # metres from a joint to the points that stand for its skin
_LEAST_SCALE = 0.01  # of a joint's largest, as at a scale of 0 none of its points is 10 cm away


class Extents(NamedTuple):
    """Of each joint, in its parent's space, at rest and at every key."""

    offsets: Array
    largest_scales: Array
    smallest_scales: Array

    @property
    def least_scales(self) -> Array:
        """What any smaller scale counts as."""
        return _LEAST_SCALE * self.largest_scales


def extents_of(groups: list[Tracks], skeleton: Skeleton) -> Extents:
    offsets, scales = length(skeleton.rest["translation"]), np.abs(skeleton.rest["scale"])
    largest, smallest = scales.max(0), scales.min(0)
    for tracks in groups:
        joints = skeleton.joints_of(tracks.channels)
        if tracks.path == "translation":
            np.maximum.at(offsets, joints, tracks.largest(length(tracks.values)))
        elif tracks.path == "scale":
            np.maximum.at(largest, joints, tracks.largest(np.abs(tracks.values).max(0)))
            np.minimum.at(smallest, joints, -tracks.largest(-np.abs(tracks.values).min(0)))
    return Extents(offsets, np.where(largest > 0, largest, 1), smallest)


def levers_of(skeleton: Skeleton, extents: Extents) -> dict[str, Array]:
    """By path and joint: the metres that the furthest point moves for each unit of error."""
    sizes = skeleton.downwards(np.multiply, extents.largest_scales)
    above = np.where(skeleton.parents < 0, 1, sizes[skeleton.parents])
    arms = skeleton.upwards(np.full(len(sizes), REACH), above * extents.offsets)
    shrunk = REACH / np.maximum(extents.smallest_scales, extents.least_scales)
    return {
        "translation": above,
        "rotation": 2 * arms,  # a quaternion moves by half the angle
        "scale": np.maximum(arms / extents.largest_scales, shrunk),
        "weights": np.ones(len(sizes)),
    }
