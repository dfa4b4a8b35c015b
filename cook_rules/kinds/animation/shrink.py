"""Shares a tolerance among a clip's channels: generously at first, and then less wherever the gauge objects."""

from collections.abc import Mapping

import numpy as np

from cook_rules.drafts.animation import RestNode
from cook_rules.kinds.animation.fit import fit
from cook_rules.kinds.animation.gauge import Gauge
from cook_rules.kinds.animation.levers import extents_of, levers_of
from cook_rules.kinds.animation.pieces import cut_into_pieces
from cook_rules.kinds.animation.skeleton import Skeleton
from cook_rules.kinds.animation.tracks import Tracks, by_form
from pakformat.arrays import Array
from pakformat.payloads.packed_clip import PackedChannel
from pakformat.schema.animation import Channel

_USABLE = 0.98  # of the tolerance. The rest is for what the gauge's parabolas miss.
_STILL_SHARE = 1 / 16  # for a channel that hardly moves. It has one key, so precision is cheap.
_MOVING_SHARE = 0.85
_TIGHTENING = 0.85  # beyond what the excess calls for, as errors do not shrink evenly
_MOST_ROUNDS = 12


@np.errstate(all="ignore")  # what overflows is over the limit
def shrink(
    channels: list[Channel], nodes: Mapping[int, RestNode], tolerance: float
) -> list[PackedChannel] | None:
    """None if no grid is fine enough, or the error cannot be measured."""
    skeleton, groups, limit = Skeleton(nodes), by_form(dict(enumerate(channels))), _USABLE * tolerance
    if not (batches := cut_into_pieces(groups, skeleton)):
        return None
    extents = extents_of(groups, skeleton)
    gauge, joints = Gauge(groups, skeleton, extents, batches), skeleton.joints_of(channels)
    by_path = levers_of(skeleton, extents)
    units = np.array([limit / by_path[c.path][joint] for c, joint in zip(channels, joints, strict=True)])
    allowances = units * _shares(groups, skeleton, units)
    packed: dict[int, PackedChannel] = {}
    unpacked: dict[int, Channel] = {}
    due = groups
    for _ in range(_MOST_ROUNDS):
        for tracks in due:
            packed |= (fitted := fit(tracks, allowances[tracks.numbers]))
            unpacked |= {number: channel.unpack() for number, channel in fitted.items()}
        errors = gauge.measure(by_form(unpacked))
        excess = skeleton.upwards(errors.by_joint)[joints] / limit
        excess[list(errors.by_morph_channel)] = [error / limit for error in errors.by_morph_channel.values()]
        if (excess <= 1).all():
            return [packed[number] for number in range(len(channels))]
        if not np.isfinite(excess).all():
            break
        allowances = np.where(excess > 1, allowances * _TIGHTENING / excess, allowances)
        due = by_form({number: c for number, c in enumerate(channels) if excess[number] > 1})
    return None


def _shares(groups: list[Tracks], skeleton: Skeleton, units: Array) -> Array:
    """Errors along a chain seldom point one way, so they add up as the root of their number."""
    shares, moving = np.full(len(units), _STILL_SHARE), np.zeros(len(skeleton.parents))
    movers, joints = [], []
    for tracks in groups:
        numbers = np.array(tracks.numbers)
        spread = tracks.largest(tracks.distance(tracks.keys, tracks.keys[:, tracks.lasts[tracks.owners]]))
        moves = spread > _STILL_SHARE / 4 * units[numbers]
        if tracks.path == "weights":
            shares[numbers] = 1
        else:
            movers += numbers[moves].tolist()
            joints += skeleton.joints_of(tracks.channels)[moves].tolist()
    np.add.at(moving, joints, 1)
    longest_chains = skeleton.upwards(skeleton.downwards(np.add, moving))
    shares[movers] = _MOVING_SHARE / np.sqrt(longest_chains[joints])
    return shares
