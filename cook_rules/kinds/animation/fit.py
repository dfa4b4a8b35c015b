"""Quantises channels and drops their keys, while each stays near to what it was."""

import numpy as np

from cook_rules.kinds.animation.tracks import Tracks
from pakformat.arrays import Array
from pakformat.payloads.packed_clip import GRIDS, PackedChannel, from_integers, is_projected
from pakformat.posing.keyframes import dot, normalized

_STEP = 1.15  # a grid's, in allowances: the most at which rounding three components stays within one
_TANGENT_PULL = 0.5  # tangents move a spline by less than this times their size and its seconds
_LARGEST_INTEGER = 2**31 - 1


def fit(tracks: Tracks, allowances: Array) -> dict[int, PackedChannel]:
    """By channel number. An allowance is in the units of the channel's values."""
    form, keys, steps = (tracks.path, tracks.interpolation), tracks.keys, _STEP * allowances[None]
    if is_projected(*form):
        keys, steps = _project(tracks), steps / 2  # which halves small distances
    elif tracks.is_cubic:
        longest = tracks.largest(tracks.times[tracks.following] - tracks.times)
        tangent_steps = steps / np.maximum(_TANGENT_PULL * longest, 1e-3)
        steps = np.concatenate([tangent_steps, steps, tangent_steps])
    grids = np.minimum(np.searchsorted(GRIDS, 1 / steps), len(GRIDS) - 1)
    divisions = GRIDS[grids][:, tracks.owners]
    integers = np.rint(keys * divisions.repeat(len(keys) // len(grids), 0))
    integers = np.clip(integers, -_LARGEST_INTEGER, _LARGEST_INTEGER).astype(np.int32)
    kept = _keys_to_keep(tracks, from_integers(integers, divisions, *form).astype(float), allowances)
    fitted = {}
    by_channel = zip(tracks.numbers, tracks.channels, tracks.firsts, grids.T.tolist(), strict=True)
    for number, c, first, own_grids in by_channel:
        own = kept[first : first + len(c.times)].nonzero()[0]
        fitted[number] = PackedChannel(
            c.node_name, c.node, *form, c.times[own], tuple(own_grids), integers[:, first + own]
        )
    return fitted


def _project(tracks: Tracks) -> Array:
    """Of q and -q, it takes the one beside the last key's, unless that is too near the pole at w = -1."""
    keys = normalized(tracks.keys)
    is_opposite = dot(keys, keys[:, tracks.following]) < 0
    keys = keys * np.where((np.cumsum(is_opposite) - is_opposite) % 2, -1, 1)
    keys = keys * np.where(tracks.largest(keys[3]) < tracks.largest(-keys[3]), -1, 1)[tracks.owners]
    keys = keys * np.where(keys[3] < -0.5, -1, 1)
    return keys[:3] / (1 + keys[3])


def _keys_to_keep(tracks: Tracks, rounded: Array, allowances: Array) -> Array:
    """Each pass tries to do without every second key that is left, until neither half has one to spare."""
    kept = np.ones(len(tracks.times), bool)
    if tracks.are_constant:
        return kept
    probes, times, wanted = _probes(tracks)
    allowed = allowances[tracks.owners[probes]]
    is_inner = kept.copy()
    is_inner[tracks.firsts] = is_inner[tracks.lasts] = False
    is_untried, half = is_inner.copy(), 0
    while is_untried.any():
        left, half = kept.nonzero()[0], 1 - half
        ranks = np.arange(half, len(left), 2)
        ranks = ranks[is_untried[left[ranks]]]
        if not len(ranks):
            continue
        before, tried, after = left[ranks - 1], left[ranks], left[ranks + 1]
        starts = np.searchsorted(probes, before)
        counts = np.searchsorted(probes, after) - starts
        offsets = np.cumsum(counts) - counts
        at = np.arange(counts.sum()) + (starts - offsets).repeat(counts)
        found = tracks.between(rounded, before.repeat(counts), after.repeat(counts), times[at])
        is_spare = np.logical_and.reduceat(tracks.distance(found, wanted[:, at]) <= allowed[at], offsets)
        kept[tried[is_spare]] = is_untried[tried] = False
        for neighbours in (before[is_spare], after[is_spare]):
            is_untried[neighbours] = is_inner[neighbours]
    if not tracks.is_cubic:  # glTF has no spline of one key
        from_last = tracks.distance(tracks.keys, rounded[:, tracks.lasts[tracks.owners]])
        is_constant = tracks.largest(from_last) <= allowances
        kept[is_constant[tracks.owners]] = False
        kept[tracks.lasts] = True
    return kept


def _probes(tracks: Tracks) -> tuple[Array, Array, Array]:
    """Where a channel is compared with its fit: the key before, the time, and the value there."""
    fractions = np.arange(4) / 4 if tracks.is_cubic else np.zeros(1)
    before = np.arange(len(tracks.times)).repeat(len(fractions))
    after, start = tracks.following[before], tracks.times[before]
    times = start + (tracks.times[after] - start) * np.tile(fractions, len(tracks.times))
    return before, times, tracks.between(tracks.keys, before, after, times)
