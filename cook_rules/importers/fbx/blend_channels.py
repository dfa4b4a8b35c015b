"""FBX blend channels as morph targets. A channel passes through its shapes as its weight rises, and each is a target."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from cook_rules.importers.fbx.tracks import Take, Track
from cook_rules.importers.polygons import require_finite
from pakformat.arrays import Array


class Target(NamedTuple):
    name: str
    weight: float
    shape: Any


def read_targets(scene: Any, mesh: Any) -> list[Target]:
    """An in-between is named for its channel and the percentage at which it is whole."""
    channels = _channels(scene, mesh)
    # Maya starts a channel's name with its deformer's.
    short = [channel.name.removeprefix(f"{deformer}.") for _, deformer, channel in channels]
    counts, targets = Counter(short), []
    for (_, _, channel), name in zip(channels, short, strict=True):
        name = name if counts[name] == 1 else channel.name
        weights = _shape_weights(channel, require_finite(np.array([channel.weight]), "a blend weight"))[0]
        for key, weight in zip(channel.keyframes, weights.tolist(), strict=True):
            label = name if key is channel.keyframes[-1] else f"{name} {100 * key.target_weight:g}%"
            targets.append(Target(label, weight, scene.blend_shapes[key.shape]))
    return targets


def target_weights(scene: Any, mesh: Any, take: Take) -> Track | None:
    """A column for each of the mesh's targets, or None if the take moves none."""
    channels = _channels(scene, mesh)
    if not any(number in take.weights for number, _, _ in channels):
        return None
    tracks = [(take.weights.get(number) or take.holding([own.weight]), own) for number, _, own in channels]
    times = np.unique(np.concatenate([_turning_times(track, channel) for track, channel in tracks]))
    columns = [_shape_weights(channel, track.at(times)[:, 0]) for track, channel in tracks]
    return Track(times, np.hstack(columns))


def _channels(scene: Any, mesh: Any) -> list[tuple[int, str, Any]]:
    """The number, the deformer's name and the channel, of each that has a shape."""
    return [
        (number, deformer.name, scene.blend_channels[number])
        for deformer in mesh.blend_deformers
        for number in deformer.channels
        if scene.blend_channels[number].keyframes
    ]


def _stops(channel: Any) -> Array:
    """The channel's weight at which the mesh is at rest, and then those at which each shape is whole."""
    require_finite(stops := np.array([0, *(key.target_weight for key in channel.keyframes)]), "a blend shape")
    return stops


def _shape_weights(channel: Any, weights: Array) -> Array:
    """Each weight is shared between the stops on either side, or the last two if it is beyond them."""
    stops = _stops(channel)
    order = np.argsort(stops, kind="stable")
    place = np.clip(np.searchsorted(stops[order], weights, "right"), 1, len(stops) - 1)
    below, above, rows = order[place - 1], order[place], np.arange(len(weights))
    span = stops[above] - stops[below]
    fraction = np.where(span > 0, weights - stops[below], 0) / np.where(span > 0, span, 1)
    shares = np.zeros((len(weights), len(stops)))
    shares[rows, below], shares[rows, above] = 1 - fraction, fraction
    return shares[:, 1:]


def _turning_times(track: Track, channel: Any) -> Array:
    """The track's own times, and those at which it passes from one pair of shapes to the next."""
    times, start, end = [track.times], track.values[:-1, 0], track.values[1:, 0]
    for stop in np.sort(_stops(channel))[1:-1]:
        passing = np.flatnonzero(((start - stop) * (end - stop) < 0) & ~track.is_step)
        fraction = (stop - start[passing]) / (end[passing] - start[passing])
        times.append(track.times[passing] + np.diff(track.times)[passing] * fraction)
    return np.concatenate(times)
