"""Channels of one form, laid end to end, so that one numpy call serves them all."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from pakformat.arrays import Array
from pakformat.posing.keyframes import dot, interpolate, length
from pakformat.schema.animation import Channel


class Tracks:
    def __init__(self, by_number: Mapping[int, Channel]) -> None:
        self.numbers, self.channels = list(by_number), list(by_number.values())
        self.path, self.interpolation = self.channels[0].path, self.channels[0].interpolation
        self.is_cubic = self.interpolation == "cubicspline"
        self.times = np.concatenate([c.times for c in self.channels], dtype=float)
        rows = np.concatenate([c.values for c in self.channels]).reshape(len(self.times), -1)
        self.keys = np.ascontiguousarray(rows.T, float)  # a row a component, and a column a key
        counts = np.array([len(c.times) for c in self.channels])
        self.are_constant = len(self.times) == len(counts)
        self.owners = np.repeat(np.arange(len(counts)), counts)  # each key's channel
        self.lasts = np.cumsum(counts) - 1
        self.firsts = self.lasts - counts + 1
        self.following = np.minimum(np.arange(1, len(self.times) + 1), self.lasts[self.owners])

    @property
    def values(self) -> Array:
        """The keys without their tangents."""
        return np.split(self.keys, 3)[1] if self.is_cubic else self.keys

    def largest(self, by_key: Array) -> Array:
        """For each channel."""
        return np.maximum.reduceat(by_key, self.firsts)

    def distance(self, a: Array, b: Array) -> Array:
        """Between values of these channels."""
        if self.path == "weights":
            return np.abs(a - b).max(0)
        return length(a - b * np.where(dot(a, b) < 0, -1, 1) if self.path == "rotation" else a - b)

    def around(self, starts: Array) -> tuple[Array, Array]:
        """For each channel, and each of some times, the last key by then and the next."""
        spans = zip(self.firsts.tolist(), self.lasts.tolist(), strict=True)
        passed = np.array(
            [first + self.times[first : last + 1].searchsorted(starts, "right") for first, last in spans]
        )
        return np.maximum(passed - 1, self.firsts[:, None]), np.minimum(passed, self.lasts[:, None])

    def between(self, keys: Array, before: Array, after: Array, times: Array) -> Array:
        """The values at some times, were `keys` these channels' keys, with none between those two."""
        start = self.times[before]
        seconds = self.times[after] - start
        fraction = (times - start) / np.where(seconds > 0, seconds, np.inf)
        ends = keys.take(before, 1), keys.take(after, 1)
        return interpolate(self.interpolation, self.path == "rotation", *ends, fraction, seconds)


def by_form(channels: Mapping[int, Channel]) -> list[Tracks]:
    """Constants are apart, as they need little work."""
    groups: dict[object, dict[int, Channel]] = defaultdict(dict)
    for number, c in channels.items():
        groups[c.path, c.interpolation, c.values.shape[1], len(c.times) == 1][number] = c
    return [Tracks(group) for group in groups.values()]
