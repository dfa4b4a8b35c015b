"""Takes a joint's travel and turn out of a clip, so that the track and the clip together give the old pose."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from cook_rules.drafts.animation import RestNode
from cook_rules.errors import CookError, Misconfigured, nearest
from cook_rules.kinds.animation.levers import extents_of, levers_of
from cook_rules.kinds.animation.pieces import cut_into_pieces
from cook_rules.kinds.animation.root_track import follow
from cook_rules.kinds.animation.skeleton import Skeleton, compose, multiply
from cook_rules.kinds.animation.tracks import by_form
from pakformat.arrays import Array
from pakformat.posing.binding import bare_name
from pakformat.posing.keyframes import dot, length, normalized
from pakformat.schema.animation import Animation, Channel

Nodes = Mapping[int, RestNode]

_PATHS = ("translation", "rotation", "scale")
_PROBES = np.array([[0.25], [0.5], [0.75]])
_MOST_HALVINGS = 12
_FLOAT_ERROR = 2**-21  # of a coordinate, after the few roundings to 32 bits on its way


@np.errstate(all="ignore")  # what overflows is over the limit
def in_place(
    clip: Animation, nodes: Nodes, joint_name: str, track_error: float, pose_error: float
) -> Animation:
    """The track strays from the joint by about `track_error`, and the pose by at most `pose_error`, in metres."""
    moves = [channel for channel in clip.channels if channel.path != "weights"]
    if not moves:
        return clip
    joint = _Chain(_named(joint_name, nodes, moves), nodes, moves)
    duration = max(channel.times[-1] for channel in clip.channels)
    times = np.union1d(joint.smooth_times(), np.array([0, duration], np.float32))
    clip = replace(clip, root_motion=follow(times, joint.worlds(times), joint.rest(), track_error))
    if not any(key.x or key.z or key.sine for key in clip.root_motion):
        return clip
    skeleton = Skeleton(nodes)
    levers = levers_of(skeleton, extents_of(by_form(dict(enumerate(moves))), skeleton))["rotation"]
    track, carried = clip.root_channels(), list(_carried(joint, nodes, {channel.node for channel in moves}))
    channels = [
        c for c in clip.channels if c.node not in carried or c.path not in ("translation", "rotation")
    ]
    for node, lever in zip(carried, levers[skeleton.joints_at(carried)], strict=True):
        channels += _held_back(_Chain(node, nodes, moves), track, lever / 2, pose_error)
    order = {
        node: place for place, node in enumerate(dict.fromkeys(c.node for c in clip.channels + channels))
    }
    return replace(clip, channels=sorted(channels, key=lambda channel: order[channel.node]))


def _named(name: str, nodes: Nodes, moves: list[Channel]) -> int:
    """A bone and its mesh often share a name, and then the one that the clip drives is meant."""
    found = [number for number, node in nodes.items() if node.name == name] or [
        number
        for number, node in nodes.items()
        if bare_name(node.name).casefold() == bare_name(name).casefold()
    ]
    driven = {channel.node for channel in moves}
    if len(found := [number for number in found if number in driven] or found) == 1:
        return found[0]
    if found:
        raise Misconfigured(
            f"root_motion names {name!r}, as {len(found)} joints are called; rename the others"
        )
    names = {node.name.lower(): node.name for node in nodes.values() if node.name}
    hint = f"name one such as {names[nearest(name, names)]!r}, or " if names else ""
    raise Misconfigured(
        f"root_motion names {name!r}, which is no joint of what it moves; "
        f'{hint}set root_motion = "" for this clip'
    )


class _Chain:
    """A node and all above it, with the channels that drive them."""

    def __init__(self, node: int, nodes: Nodes, moves: list[Channel]) -> None:
        self.node, self.name, self.nodes = node, nodes[node].name, {}
        while node >= 0:
            self.nodes[node], node = nodes[node], nodes[node].parent
        self._channels = {(c.node, c.path): c for c in moves if c.node in self.nodes}

    def smooth_times(self) -> Array:
        """From one to the next, the node turns only a little. A step has one on each side."""
        channels, times = list(self._channels.values()), [np.zeros(0)]
        if channels:
            if not (batches := cut_into_pieces(by_form(dict(enumerate(channels))), Skeleton(self.nodes))):
                raise CookError(f"{self.name!r} turns too suddenly for root_motion to follow; bake the take")
            times += [pieces.times[0] for pieces in batches]
        for c in channels:
            jumps = c.times[1:] if c.interpolation == "step" else c.times[1:][c.times[1:] == c.times[:-1]]
            times.append(np.nextafter(jumps, np.float32(0)))
        return np.unique(np.concatenate(times).astype(np.float32))

    def pose(self, node: int, times: Array) -> dict[str, Array]:
        def values(path: str) -> Array:
            if channel := self._channels.get((node, path)):
                return channel.sample(times).T
            rest = np.array(getattr(self.nodes[node], path), np.float32)
            return np.repeat(rest[:, None], len(times), 1).astype(float)

        return {path: values(path) for path in _PATHS}

    def parents(self, times: Array) -> Array:
        """From its parent's space to the model's."""
        matrices = np.repeat(np.eye(3, 4)[..., None], len(times), 2)
        for node in list(self.nodes)[1:]:
            matrices = multiply(compose(self.pose(node, times)), matrices)
        return matrices

    def worlds(self, times: Array) -> Array:
        return multiply(self.parents(times), compose(self.pose(self.node, times)))

    def rest(self) -> Array:
        return _Chain(self.node, self.nodes, []).worlds(np.zeros(1))[..., 0]


def _carried(joint: _Chain, nodes: Nodes, driven: set[int]) -> Iterator[int]:
    """The joint, and the top of each other branch that the clip drives, such as an IK target or a prop.

    A game moves the whole model by the track, so these would travel twice unless they were held back too.
    """
    yield joint.node
    for node in sorted(driven - joint.nodes.keys()):
        above = nodes[node].parent
        while above >= 0 and above not in joint.nodes and above not in driven:
            above = nodes[above].parent
        if above != joint.node and (above < 0 or above in joint.nodes):
            yield node


def _held_back(chain: _Chain, track: list[Channel], reach: float, limit: float) -> list[Channel]:
    """The node's new channels. Keyframes are added until nothing within `reach` of it strays between them."""
    times = np.union1d(chain.smooth_times(), track[0].times)
    for _ in range(_MOST_HALVINGS):
        channels = _without_track(chain, track, times)
        probes = (times[:-1] + np.diff(times) * _PROBES).astype(np.float32)
        is_off = _strays(chain, track, channels, probes.ravel(), reach, limit).reshape(probes.shape).any(0)
        if _strays(chain, track, channels, times, reach, limit).any():
            break
        if not is_off.any():
            return channels
        times = np.union1d(times, probes[1, is_off])
    raise CookError(
        f"root_motion cannot hold {chain.name!r} in place, as a node above it is scaled unevenly or to zero; "
        "apply that scale, or name the top joint"
    )


def _without_track(chain: _Chain, track: list[Channel], times: Array) -> list[Channel]:
    parents, pose = chain.parents(times), chain.pose(chain.node, times)
    travel, turn = (channel.sample(times).T for channel in track)
    undo = compose({"translation": 0 * travel, "rotation": turn * [[1], [-1], [1], [1]], "scale": np.ones(1)})
    place = _applied(undo, _applied(parents, pose["translation"]) + parents[:, 3] - travel)
    # The rows of the inverse of the parent's matrix, times its determinant.
    rows = np.array([np.cross(parents[:, (n + 1) % 3], parents[:, (n + 2) % 3], axis=0) for n in range(3)])
    translation = _applied(rows, place - parents[:, 3]) / dot(rows[0], parents[:, 0])
    # The model's Y, as the parent has it. With the determinant left in, it also flips under a mirror, as it must.
    axis, (*vector, scalar) = -turn[1] * normalized(rows[:, 1]), pose["rotation"]
    turned = turn[3] * np.array(vector) + scalar * axis + np.cross(axis, vector, axis=0)
    rotation = normalized(np.array([*turned, turn[3] * scalar - dot(axis, np.array(vector))]))
    return [
        Channel(chain.name, chain.node, path, "linear", times, np.ascontiguousarray(values.T, np.float32))
        for path, values in (("translation", translation), ("rotation", rotation))
    ]


def _applied(matrices: Array, vectors: Array) -> Array:
    """Without any translation."""
    return np.array([dot(row[:3], vectors) for row in matrices])


def _strays(
    chain: _Chain, track: list[Channel], channels: list[Channel], times: Array, reach: float, limit: float
) -> Array:
    """For each time, whether the track and the new channels together are too far from the old pose."""

    def sampled(pair: list[Channel]) -> dict[str, Array]:
        return {channel.path: channel.sample(times).T for channel in pair}

    root = compose(sampled(track) | {"scale": np.ones(1)})
    parents, pose = chain.parents(times), chain.pose(chain.node, times) | {"scale": np.ones(1)}
    wanted = multiply(parents, compose(pose))
    stray = multiply(multiply(root, parents), compose(pose | sampled(channels))) - wanted
    error = length(stray[:, 3]) + reach * length(length(stray[:, :3])) / length(wanted[:, :3]).max(0)
    return ~(error <= limit + _FLOAT_ERROR * (length(wanted[:, 3]) + reach))
