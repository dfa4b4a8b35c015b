"""A packed `.anim`: keys as whole numbers on a grid. docs/payload-formats.md has the layout."""

from typing import NamedTuple

import numpy as np

from pakformat.arrays import Array
from pakformat.errors import require
from pakformat.payloads.varints import decode_varints, encode_varints, from_changes, to_changes
from pakformat.posing.keyframes import dot
from pakformat.schema.animation import (
    INTERPOLATIONS,
    PACKED_CLIP,
    PATHS,
    Animation,
    Channel,
    PackedClip,
    common_sections,
    read_common_sections,
)
from pakformat.schema.frame import Reader, Writer

_NEW_NODE = 16
# How many steps each grid has to a unit. They are whole, so that 0 and 1 stay exact.
GRIDS = np.array([(4 + grid % 4) << grid // 4 for grid in range(128)], float)


class PackedChannel(NamedTuple):
    node_name: str
    node: int
    path: str
    interpolation: str
    times: Array
    grids: tuple[int, ...]  # one; for a cubic spline three: of in-tangents, values and out-tangents
    integers: Array  # a row a component, and a column a key

    def unpack(self) -> Channel:
        keys = from_integers(self.integers, GRIDS[list(self.grids), None], self.path, self.interpolation)
        values = keys.T.reshape(len(self.times) * len(self.grids), -1)
        return Channel(
            self.node_name,
            self.node,
            self.path,
            self.interpolation,
            self.times,
            values,
            width=values.shape[1],
        )


def is_projected(path: str, interpolation: str) -> bool:
    """Such a rotation is stored as x, y and z over 1 + w. Any three numbers give a unit quaternion back."""
    return path == "rotation" and interpolation != "cubicspline"


def from_integers(integers: Array, steps: Array, path: str, interpolation: str) -> Array:
    """`steps` has a row for each of a channel's grids."""
    keys = (integers / steps.repeat(len(integers) // len(steps), 0)).astype(np.float32)
    if not is_projected(path, interpolation):
        return keys
    square = dot(points := keys.astype(float), points)
    return (np.concatenate([2 * points, [1 - square]]) / (1 + square)).astype(np.float32)


def is_packed(payload: bytes) -> bool:
    return int.from_bytes(payload[4:6], "little") in (PACKED_CLIP.first_version, PACKED_CLIP.version)


def encode_packed(clip: Animation, channels: list[PackedChannel]) -> bytes:
    """`channels` stand in place of the clip's own."""
    out = Writer(PACKED_CLIP)
    times = np.unique(np.concatenate([c.times for c in channels]).astype(np.float32) + np.float32(0))
    heads: list[int] = []
    keys: list[Array] = []
    target, float_count = None, 0
    for c in channels:
        is_new, target = target != (c.node_name, c.node), (c.node_name, c.node)
        heads.append(PATHS.index(c.path) | INTERPOLATIONS.index(c.interpolation) << 2 | _NEW_NODE * is_new)
        if is_new:
            heads += c.node, out.new_text(c.node_name)[1]
        if c.path == "weights":
            heads.append(len(c.integers) // len(c.grids))
        heads += len(c.times), *c.grids
        places = np.append(np.searchsorted(times, c.times), len(times) - 1)
        keys += (places[1:] - places[:-1])[::-1], to_changes(c.integers).ravel()
        float_count += len(c.times) * (1 + is_projected(c.path, c.interpolation)) + c.integers.size
    # Evenly spaced floats have evenly spaced bits, but for where the exponent changes.
    spacings = np.diff(times.view(np.int32), prepend=np.int32(0))
    info = PackedClip(clip.name, clip.extras, times[-1], len(channels), len(times), float_count)
    numbers = encode_varints(np.concatenate([to_changes(spacings), *keys]))
    return out.finish(info, heads=encode_varints(np.array(heads)), keys=numbers, **common_sections(clip))


def load_packed(payload: bytes) -> Animation:
    source = Reader(PACKED_CLIP, payload)
    clip: PackedClip = source.root()
    numbers = _Numbers(source.section("keys"))
    times = from_changes(numbers.take(clip.time_count)).cumsum(dtype=np.int32).view(np.float32)
    channels = []
    for target, grids, components, keys in _read_heads(source, clip.channel_count):
        places = clip.time_count - 1 - numbers.take(keys).cumsum(dtype=np.int64)[::-1]
        require(places[0] >= 0, "a key has no time")
        integers = from_changes(numbers.take(components * keys).reshape(components, keys))
        channels.append(PackedChannel(*target, times[places], grids, integers).unpack())
    require(sum(c.times.size + c.values.size for c in channels) == clip.float_count, "its size is wrong")
    unpacked = Animation(clip.name, clip.extras, channels, duration=clip.duration)
    read_common_sections(source, unpacked)
    return unpacked


class _Numbers:
    def __init__(self, data: Array) -> None:
        self._left = decode_varints(data)

    def take(self, count: int) -> Array:
        require(count <= len(self._left), "it is cut short")
        taken, self._left = self._left[:count], self._left[count:]
        return taken

    def next(self) -> int:
        return int(self.take(1)[0])


class _Head(NamedTuple):
    target: tuple[str, int, str, str]  # the first fields of a channel
    grids: tuple[int, ...]
    components: int
    keys: int


def _read_heads(source: Reader, count: int) -> list[_Head]:
    numbers = _Numbers(source.section("heads"))
    heads, name, node, next_name = [], "", 0, 1
    for _ in range(count):
        form = numbers.next()
        require((code := (form & ~_NEW_NODE) >> 2) < len(INTERPOLATIONS), "a channel has no interpolation")
        path, interpolation = PATHS[form & 3], INTERPOLATIONS[code]
        if form & _NEW_NODE:
            node, size = numbers.next(), numbers.next()
            name, next_name = source.text(next_name, size), next_name + size + 1
        is_cubic = interpolation == "cubicspline"
        width = numbers.next() if path == "weights" else 4 if path == "rotation" and is_cubic else 3
        keys, *grids = numbers.take(4 if is_cubic else 2).tolist()
        require(width and keys and max(grids) < len(GRIDS), "a channel has no keys, or no grid")
        heads.append(_Head((name, node, path, interpolation), tuple(grids), width * len(grids), keys))
    return heads
