"""Writes a clip whose keys are floats, and reads that or a packed one."""

from pakformat.errors import require
from pakformat.payloads.packed_clip import is_packed, load_packed
from pakformat.schema.animation import ANIMATION, Animation, common_sections, read_common_sections
from pakformat.schema.fields import UNKNOWN
from pakformat.schema.frame import Reader, Writer

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}


def encode_animation(clip: Animation) -> bytes:
    for channel in clip.channels:
        channel.width = channel.values.shape[1]
    clip.duration = max((float(channel.times[-1]) for channel in clip.channels), default=0)
    return Writer(ANIMATION).finish(clip, **common_sections(clip))


def load_animation(payload: bytes) -> Animation:
    if is_packed(payload):
        return load_packed(payload)
    source = Reader(ANIMATION, payload)
    clip: Animation = source.root()
    read_common_sections(source, clip)
    clip.channels = [c for c in clip.channels if UNKNOWN not in (c.path, c.interpolation)]
    for c in clip.channels:
        rows = len(c.times) * (3 if c.interpolation == "cubicspline" else 1)
        require(c.width == _WIDTHS.get(c.path, c.width), "a channel has the wrong width")
        require(len(c.values) == rows * c.width, "a channel's keys and values disagree")
        c.values = c.values.reshape(rows, c.width)
    return clip
