"""The box round a clip's own scenes, at every moment of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from cook_rules.drafts.source import Envelope
from cook_rules.kinds.animation.pieces import control_points, cut_into_pieces, pose_at
from cook_rules.kinds.animation.skeleton import Skeleton
from cook_rules.kinds.animation.tracks import by_form
from cook_rules.kinds.bounds.cages import box, corners_of, moved, ranges
from cook_rules.kinds.bounds.scenes import Load, Stage, cages_of, inverse_binds_of, matrices_of, stages_of
from pakformat.arrays import Array
from pakformat.posing.keyframes import length
from pakformat.schema.animation import Channel

Corners = tuple[Array, Array]

# Of the moving parts' longest side, for what the parabolas miss. A piece turns by at most a quarter of a radian,
# where that is under 0.16% of the way that a point goes in it.
_MARGIN = 0.002


@np.errstate(all="ignore")  # what overflows gives no box
def clip_bounds(channels: list[Channel], envelopes: Sequence[Envelope]) -> tuple[float, ...] | None:
    """The envelopes are of its scenes and their meshes."""
    boxes = [corners for stage in stages_of(envelopes) for corners in _boxes(stage, channels)]
    return box(*_around(boxes)) if boxes else None


def _around(boxes: list[Corners]) -> Corners:
    return np.min([least for least, _ in boxes], 0), np.max([most for _, most in boxes], 0)


def _boxes(stage: Stage, channels: list[Channel]) -> Iterator[Corners]:
    entities = {node: entity for entity, node in reversed(list(enumerate(stage.nodes)))}
    own = [replace(channel, node=entities[channel.node]) for channel in channels if channel.node in entities]
    loads = list(stage.loads({c.node: _enclosing_values(c) for c in own if c.path == "weights"}))
    moves = [channel for channel in own if channel.path != "weights"]
    moving = {channel.node for channel in moves}
    for entity, parent in enumerate(stage.parents):
        if parent in moving:
            moving.add(entity)
    if (still := stage.cage_at_rest([load for load in loads if load.entity not in moving])) is not None:
        yield corners_of(still)
    if carried := [load for load in loads if load.entity in moving]:
        yield _swept(carried, stage.skeleton(), moves)


def _enclosing_values(channel: Channel) -> Array:
    """Rows of which each value is a blend: the keys, and a spline's Bezier control points."""
    values = channel.values.astype(float)
    if channel.interpolation != "cubicspline":
        return values
    arriving, keys, leaving = values[0::3], values[1::3], values[2::3]
    thirds = np.diff(channel.times.astype(float))[:, None] / 3
    return np.concatenate([keys, keys[:-1] + leaving[:-1] * thirds, keys[1:] - arriving[1:] * thirds])


def _swept(loads: list[Load], skeleton: Skeleton, channels: list[Channel]) -> Corners:
    groups, cages, boxes = by_form(dict(enumerate(channels))), cages_of(loads), []
    if not (batches := cut_into_pieces(groups, skeleton)):
        return _under_any_rotation(loads, skeleton, channels)
    for pieces in batches:
        worlds = control_points(skeleton.matrices(pose_at(groups, skeleton, pieces)[0]))
        least, most = ranges(cages, matrices_of(loads, skeleton, worlds))
        boxes.append((least.min((1, 2, 3)), most.max((1, 2, 3))))
    least, most = _around(boxes)
    margin = _MARGIN * (most - least).max()
    return least - margin, most + margin


def _under_any_rotation(loads: list[Load], skeleton: Skeleton, channels: list[Channel]) -> Corners:
    """For a turn that is too sudden to follow: a ball round each root, as wide as its bones are long."""
    offsets, scales = length(skeleton.rest["translation"]), np.abs(skeleton.rest["scale"]).max(0)
    lows, highs = skeleton.rest["translation"].copy(), skeleton.rest["translation"].copy()
    for channel, joint in zip(channels, skeleton.joints_of(channels), strict=True):
        values = _enclosing_values(channel)
        if channel.path == "translation":
            offsets[joint], lows[:, joint], highs[:, joint] = (
                length(values.T).max(),
                values.min(0),
                values.max(0),
            )
        elif channel.path == "scale":
            scales[joint] = np.abs(values).max()
    sizes, is_root = skeleton.downwards(np.multiply, scales), skeleton.parents < 0
    distances = skeleton.downwards(np.add, np.where(is_root, 0, sizes[skeleton.parents] * offsets))
    least, most = corners_of(moved(cages_of(loads), inverse_binds_of(loads)))
    joints = skeleton.joints_at([load.entity for load in loads])
    radii = distances[joints] + sizes[joints] * length(np.maximum(-least, most).T)
    roots = skeleton.downwards(np.minimum, np.arange(len(sizes)))[joints]
    return (lows[:, roots] - radii).min(1), (highs[:, roots] + radii).max(1)
