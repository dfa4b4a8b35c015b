"""Values that change over a take."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pakformat.arrays import Array

_LONGEST_STEP = 0.00101  # ufbx bakes a step as two keys a millisecond apart


class Track(NamedTuple):
    """Linear between its keys."""

    times: Array  # rising, in seconds from the take's start
    values: Array  # a row a key

    def at(self, times: Array) -> Array:
        # Not `np.interp`, whose multiply and add some compilers fuse.
        after = np.minimum(np.searchsorted(self.times, times, "right"), len(self.times) - 1)
        before = np.maximum(after - 1, 0)
        span = self.times[after] - self.times[before]
        fraction = np.clip((times - self.times[before]) / np.where(span > 0, span, 1), 0, 1)[:, None]
        start, end = self.values[before], self.values[after]
        return np.where(fraction == 1, end, start + (end - start) * fraction)

    @property
    def is_step(self) -> Array:
        """For each interval between keys, whether it stands for a jump."""
        return np.diff(self.times) <= _LONGEST_STEP


@dataclass
class Take:
    name: str
    ends: Array  # its first and last time; one time, if it is a single pose
    transforms: dict[tuple[int, str], Track] = field(default_factory=dict)  # by node and path
    weights: dict[int, Track] = field(default_factory=dict)  # by blend channel

    def holding(self, value: Sequence[float]) -> Track:
        return Track(self.ends, np.tile(np.array(value, float), (len(self.ends), 1)))
