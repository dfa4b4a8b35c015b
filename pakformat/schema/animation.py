"""`.anim`: a clip. Its keys are floats to use in place, or are packed as whole numbers."""

from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

import numpy as np

from pakformat.arrays import Array
from pakformat.errors import WrongSkeleton
from pakformat.posing.binding import Target, bind_targets
from pakformat.posing.ground import Footing
from pakformat.posing.keyframes import interpolate, normalized
from pakformat.posing.transforms import compose
from pakformat.schema.fields import F32, U32, Choice, Count, InC, Json, Number, Span, Text
from pakformat.schema.frame import Reader
from pakformat.schema.records import Layout, Section, record_of
from pakformat.schema.scene import Scene, as_boxes, bounds_in, bounds_section

PATHS = ("translation", "rotation", "scale", "weights")
INTERPOLATIONS = ("step", "linear", "cubicspline")

Floats = Annotated[Array, Span("floats", least=1, shared=True)]


@dataclass
class Channel:
    """The keyframes of one property of one node, with glTF's meaning."""

    node_name: Text
    node: U32
    path: Annotated[str, Choice("zpkg_channel_path", PATHS, "ZPKG_PATH_")]
    interpolation: Annotated[str, Choice("zpkg_interpolation", INTERPOLATIONS)]
    width: Count = field(default=1, kw_only=True)  # floats a value
    times: Floats  # in seconds
    values: Floats  # one a keyframe; for a cubic spline: in-tangent, value, out-tangent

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


class Event(NamedTuple):
    """A moment that the game acts on, such as a footstep. They are in order of time."""

    time: F32  # in seconds
    name: Text


class RootKey(NamedTuple):
    """Where root motion has the model: turned about Y, and then moved. Keys are joined by lerp and slerp."""

    time: F32  # in seconds
    x: F32
    z: F32
    sine: F32  # with the next, of half the turn: a quaternion's y and w
    cosine: F32


@dataclass
class Animation:
    """A clip."""

    name: Text
    extras: Json
    duration: F32 = field(default=0.0, kw_only=True)  # in seconds
    channels: list[Channel] = field(default_factory=list)
    # None if its scene draws nothing, or an earlier release cooked it.
    bounds: tuple[float, ...] | None = None
    loop: bool = False
    events: list[Event] = field(default_factory=list)
    root_motion: list[RootKey] = field(default_factory=list)

    def time_at(self, clock: float) -> float:
        """The time to sample, `clock` seconds after the clip began. A loop wraps, and any other holds its end."""
        return min(max(clock - self._laps(clock) * self.duration, 0), self.duration)

    def root_at(self, clock: float) -> Array:
        """The 4x4 matrix by which root motion has moved the model by then, over all laps."""
        footing = Footing()
        if self.root_motion:
            times = np.array([0, self.duration, self.time_at(clock)])
            (x, _, z), (_, sine, _, cosine) = (c.sample(times).T for c in self.root_channels())
            start, end, now = map(Footing, x, z, *normalized(np.array([sine, cosine])))
            footing = end.then(start.undone()).repeated(self._laps(clock)).then(now)
        return compose((footing.x, 0, footing.z), (0, footing.sine, 0, footing.cosine), (1, 1, 1))

    def root_channels(self) -> list[Channel]:
        """Its root motion, if it has any, as the translation and rotation of a node above the whole model."""
        times, x, z, sine, cosine = np.array(self.root_motion, np.float32).reshape(-1, 5).T
        zeros = np.zeros_like(times)
        tracks = {"translation": (x, zeros, z), "rotation": (zeros, sine, zeros, cosine)}
        return [
            Channel("", 0, path, "linear", times, np.column_stack(columns), width=len(columns))
            for path, columns in tracks.items()
            if self.root_motion
        ]

    def _laps(self, clock: float) -> int:
        return int(clock / self.duration) if self.loop and 0 < self.duration <= clock else 0

    def bind(self, scene: Scene, *, strict: bool = False) -> list[int]:
        """For each channel, the index of the entity that it drives, or -1. The scene may be another file's.

        With `strict`, a channel that finds no entity raises WrongSkeleton.
        """
        targets = [Target(c.node_name, c.node, c.path == "weights") for c in self.channels]
        entities = bind_targets(targets, scene.entities)
        if strict and -1 in entities:
            raise WrongSkeleton(
                f"the clip {self.name!r} drives {targets[entities.index(-1)].name!r}, which matches no one entity "
                f"of the scene {scene.name!r}; use a clip that was made for its skeleton"
            )
        return entities


@dataclass
class PackedClip:
    """A clip that was cooked with a tolerance."""

    name: Annotated[Text, InC("clip.name", "zpkg_animation_info")]
    extras: Annotated[Json, InC("clip.extras", "zpkg_animation_info")]
    duration: Annotated[F32, InC("clip.duration", "zpkg_animation_info")]
    channel_count: Count
    time_count: U32
    float_count: U32  # in all channels' times and values, once they are unpacked


# Both forms of a clip end in these.
_COMMON = (
    bounds_section("its own scene, at every moment"),
    Section("loop", Number("B"), "loop_count", one_for="info", meaning="non-zero if it is meant to repeat"),
    Section("events", record_of(Event), "event_count"),
    Section("root_motion", record_of(RootKey), "root_key_count"),
)


def common_sections(clip: Animation) -> dict[str, Any]:
    loop = [1] if clip.loop else []
    return {
        "bounds": as_boxes(clip.bounds),
        "loop": loop,
        "events": clip.events,
        "root_motion": clip.root_motion,
    }


def read_common_sections(source: Reader, clip: Animation) -> None:
    clip.bounds, clip.loop = bounds_in(source.section("bounds")), any(source.section("loop"))
    clip.events, clip.root_motion = source.section("events"), source.section("root_motion")


ANIMATION = Layout(
    "animation",
    b"ZANM",
    Animation,
    Section("channels", record_of(Channel), "channel_count"),
    Section("floats", Number("f"), dtype="<f4", meaning="times and values, which channels may share"),
    *_COMMON,
)
PACKED_CLIP = Layout(
    "packed_clip",
    b"ZANM",
    PackedClip,
    Section("heads", Number("B"), "head_size", dtype="u1", meaning="numbers: each channel's head"),
    Section(
        "keys", Number("B"), "key_size", dtype="u1", meaning="numbers: the times, then each channel's keys"
    ),
    *_COMMON,
    first_version=2,
)
