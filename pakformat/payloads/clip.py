"""A clip as a game plays it, whichever way it was stored: keyframe channels, with glTF's meaning."""

from dataclasses import dataclass

import numpy as np

from pakformat.arrays import Array
from pakformat.payloads.binding import Target, bind_targets
from pakformat.payloads.keyframes import interpolate
from pakformat.payloads.scene import Scene

MAGIC = b"ZANM"
PATHS = ("translation", "rotation", "scale", "weights")
INTERPOLATIONS = ("step", "linear", "cubicspline")


@dataclass
class Channel:
    node_name: str
    node: int
    path: str
    interpolation: str
    times: Array
    values: Array  # a row a key; three for a cubic spline: in-tangent, value, out-tangent

    def sample(self, time: float | Array) -> Array:
        """The value at a time in seconds, or a row for each of many times. The end keys hold beyond them."""
        # Rounded as the keys' times were, so that 1 / 30 falls on its key and not just before it.
        at, times = np.asarray(time, np.float32).astype(float), self.times.astype(float)
        passed = np.searchsorted(times, at, "right")
        before, after = np.maximum(passed - 1, 0), np.minimum(passed, len(times) - 1)
        seconds = times[after] - times[before]
        fraction = np.where(seconds > 0, at - times[before], 0) / np.where(seconds > 0, seconds, 1)
        keys = self.values.reshape(len(times), -1).T
        start, end = keys[:, before].astype(float), keys[:, after].astype(float)
        value = interpolate(self.interpolation, self.path == "rotation", start, end, fraction, seconds)
        return np.moveaxis(value, 0, -1)


@dataclass
class Animation:
    name: str
    extras: str
    channels: list[Channel]

    @property
    def duration(self) -> float:
        return max((float(channel.times[-1]) for channel in self.channels), default=0)

    def bind(self, scene: Scene) -> list[int]:
        """For each channel, the index of the entity that it drives, or -1. The scene may be another file's."""
        targets = [Target(c.node_name, c.node, c.path == "weights") for c in self.channels]
        return bind_targets(targets, scene.entities)
