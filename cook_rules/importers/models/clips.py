"""Cuts the clips that the setting `clips` asks for from a model's takes."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import cast

import numpy as np

from cook_rules.drafts.animation import AnimationDraft
from cook_rules.drafts.clip_cuts import Cut
from cook_rules.drafts.source import Linker, Part
from cook_rules.errors import Misconfigured, nearest
from cook_rules.importers.models.model import Build, Model
from cook_rules.parsing.paths import UniqueNames
from pakformat.arrays import Array
from pakformat.schema.animation import Animation, Channel, Event

_SLACK_SECONDS = 0.01  # for a time that was rounded up, such as 1.07 for the 32nd frame of 30 a second


def cut_clips(model: Model, cuts: tuple[Cut, ...]) -> None:
    """A clip takes the place of a take with its name. It is in each scene that its own take was in."""
    takes = {name.casefold(): name for name in model.names_of("animation")}
    drafts = {name: cache(partial(_build_take, model.parts[name].build)) for name in takes.values()}
    new_name, replaced, cut_from = UniqueNames(), set(), dict[str, list[str]]()
    for cut in cuts:
        name = new_name("animation", cut.name)
        if cut.is_dropped or name.casefold() in takes:
            name = _take_called(cut.name, takes, cut)
            replaced.add(name)
            del model.parts[name]
        if not cut.is_dropped:
            take = _take_of(cut, name, takes)
            model.parts[name] = Part("animation", name, partial(_build_clip, drafts[take], cut))
            cut_from.setdefault(take, []).append(name)
    for opened in model.scenes.values():
        listed = [opened.part_name(clip) for clip in opened.scene.animations]
        names = [name for take in listed for name in [take] * (take not in replaced) + cut_from.get(take, [])]
        opened.scene.animations = [opened.placeholder(name, "animation") for name in names]


def _take_of(cut: Cut, part_name: str, takes: dict[str, str]) -> str:
    if cut.take:
        return _take_called(cut.take, takes, cut)
    if part_name.casefold() not in takes and len(takes) == 1:
        return next(iter(takes.values()))
    return _take_called(cut.name, takes, cut)


def _take_called(name: str, takes: dict[str, str], cut: Cut) -> str:
    wanted = UniqueNames()("animation", name).casefold()
    if wanted in takes:
        return takes[wanted]
    cure = "it has none, so narrow the rule that sets clips"
    if takes:
        meant = takes[nearest(wanted, takes)].removeprefix("animation/")
        cure = (
            f"did you mean {meant!r}?" if cut.take or cut.is_dropped else f'add from = "{meant}" or the like'
        )
    raise Misconfigured(f"it has no take {name!r} for the clip {cut.name!r} of the setting clips; {cure}")


def _build_take(build: Build) -> AnimationDraft:
    return cast(AnimationDraft, build(Linker(iter(()))))


def _build_clip(take: Callable[[], AnimationDraft], cut: Cut, _: Linker) -> AnimationDraft:
    whole = take().animation
    length = max((float(channel.times[-1]) for channel in whole.channels), default=0)
    start = np.float32(_within(cut.start, length, "its start", f"the take {whole.name!r}"))
    end = np.float32(
        _within(length if cut.end is None else cut.end, length, "its end", f"the take {whole.name!r}")
    )
    events = [
        Event(
            _within(
                time, float(end - start), f"its event {name!r}", "the clip, from whose start events count,"
            ),
            name,
        )
        for time, name in cut.events
    ]
    channels = [_between(channel, start, end) for channel in whole.channels]
    return replace(
        take(), animation=Animation(cut.name, whole.extras, channels, loop=cut.loop, events=events)
    )


def _within(time: float, length: float, what: str, of_what: str) -> float:
    if time > length + _SLACK_SECONDS:
        raise Misconfigured(
            f"{what} is at {time:g}, but {of_what} lasts {length:.3f} seconds; "
            "give an earlier time, in seconds and not in frames"
        )
    return min(time, length)


def _between(channel: Channel, start: np.float32, end: np.float32) -> Channel:
    """It plays exactly as the channel does from `start`."""
    first, last = np.clip([start, end], channel.times[0], channel.times[-1])
    if first == last:  # it holds still throughout
        value = channel.sample(first[None]).astype(np.float32)
        return replace(channel, interpolation="linear", times=np.array([end - start]), values=value)
    is_kept = (first <= channel.times) & (channel.times <= last)
    times, keys = channel.times[is_kept], channel.values.reshape(len(is_kept), -1)[is_kept]
    if first not in times:
        times, keys = np.append(first, times), np.vstack([_key_at(channel, first), keys])
    if last not in times:
        times, keys = np.append(times, last), np.vstack([keys, _key_at(channel, last)])
    values = keys.reshape(-1, channel.values.shape[1]).astype(np.float32)
    return replace(channel, times=times - start, values=values)


def _key_at(channel: Channel, time: float) -> Array:
    """A new keyframe between two others, which leaves the curve as it is."""
    if channel.interpolation != "cubicspline":
        return channel.sample(time)
    after = int(np.searchsorted(channel.times, time))
    start, end = channel.times[after - 1 : after + 1].astype(float)
    first, leaving, arriving, last = channel.values[3 * after - 2 : 3 * after + 2].astype(float)
    fraction = (time - start) / (end - start)
    rest = 1 - fraction
    slope = (last - first) * (6 * fraction * rest / (end - start))
    slope += leaving * rest * (1 - 3 * fraction) + arriving * fraction * (3 * fraction - 2)
    # A rotation is normalised only after it is sampled, so its keyframe must not be.
    value = replace(channel, path="weights").sample(time)
    return np.concatenate([slope, value, slope])
