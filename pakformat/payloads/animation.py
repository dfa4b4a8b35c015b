"""Writes a clip whose keys are floats, and reads that or a packed one."""

from copy import copy
from dataclasses import replace
from typing import Any

from pakformat.arrays import Array
from pakformat.errors import require
from pakformat.payloads.packed_clip import is_packed, load_packed
from pakformat.schema.animation import ANIMATION, Animation
from pakformat.schema.fields import UNKNOWN
from pakformat.schema.frame import Reader, Writer

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}


def encode_animation(clip: Animation) -> bytes:
    """Channels share what they can: most have the same times, and many the same constant."""
    seen: dict[bytes, bytes] = {}

    def shared(floats: Array) -> Any:
        return seen.setdefault(data := floats.astype("<f4", copy=False).tobytes(), data)

    duration = max((float(channel.times[-1]) for channel in clip.channels), default=0)
    channels = list(map(copy, clip.channels))
    for c in channels:
        c.width, c.times, c.values = c.values.shape[1], shared(c.times), shared(c.values)
    return Writer(ANIMATION).finish(replace(clip, duration=duration, channels=channels))


def load_animation(payload: bytes) -> Animation:
    if is_packed(payload):
        return load_packed(payload)
    clip: Animation = Reader(ANIMATION, payload).root()
    clip.channels = [c for c in clip.channels if UNKNOWN not in (c.path, c.interpolation)]
    for c in clip.channels:
        rows = len(c.times) * (3 if c.interpolation == "cubicspline" else 1)
        require(c.width == _WIDTHS.get(c.path, c.width), "a channel has the wrong width")
        require(len(c.values) == rows * c.width, "a channel's keys and values disagree")
        c.values = c.values.reshape(rows, c.width)
    return clip
