"""Follows a joint's travel over the ground and its turn, as the keys of a root motion track."""

import numpy as np

from cook_rules.kinds.animation.fit import fit
from cook_rules.kinds.animation.tracks import Tracks
from pakformat.arrays import Array
from pakformat.posing.keyframes import dot, length, normalized, slerp
from pakformat.schema.animation import Channel, RootKey

# Of the joint's upright axis. Leaning past 120 degrees, as in a somersault, it faces no way in particular.
_LEAST_UPRIGHT = -0.5


def follow(times: Array, worlds: Array, rest: Array, tolerance: float) -> list[RootKey]:
    """`worlds` has the joint's matrix at each time, and `rest` its matrix at rest, both in the model's space.

    Taking the track away leaves the joint over its place at rest, and facing as it does at the start.
    """
    sines, cosines = _turns(times, worlds, rest)
    (x, z), (rest_x, rest_z) = worlds[::2, 3], rest[::2, 3]
    full_sines, full_cosines = 2 * sines * cosines, cosines * cosines - sines * sines
    x = x - (full_cosines * rest_x + full_sines * rest_z)
    z = z - (full_cosines * rest_z - full_sines * rest_x)
    rows = np.array([times, x, z, sines, cosines], np.float32).T + np.float32(0)  # with no negative zero
    return [RootKey(*row) for row in rows[_keys_to_keep(rows, tolerance)].tolist()]


def _turns(times: Array, worlds: Array, rest: Array) -> tuple[Array, Array]:
    """The sine and cosine of half the turn since the start. It is the twist about Y of the joint's rotation."""
    axes, rest_axes = normalized(worlds[:, :3]), normalized(rest[:, :3])

    def since_rest(row: int, column: int) -> Array:
        return dot(axes[row], rest_axes[column, :, None])

    sine, cosine = since_rest(0, 2) - since_rest(2, 0), since_rest(0, 0) + since_rest(2, 2)
    size = length(np.array([sine, cosine]))
    known = np.flatnonzero((since_rest(1, 1) > _LEAST_UPRIGHT) & (size > 0))
    if not len(known):
        return np.zeros(len(times)), np.ones(len(times))
    # Either pair points along half the angle. The one that is taken is far from zero.
    halves = normalized(np.where(cosine > 0, [sine, size + cosine], [size - cosine, sine]))
    # Where the joint faces no way, the track turns evenly from the last way that it faced to the next.
    passed = np.searchsorted(known, np.arange(len(times)), "right")
    before, after = known[np.maximum(passed - 1, 0)], known[np.minimum(passed, len(known) - 1)]
    seconds = np.where(before < after, times[after] - times[before], np.inf)
    sines, cosines = slerp(halves[:, before], halves[:, after], (times - times[before]) / seconds)
    return sines * cosines[0] - cosines * sines[0], cosines * cosines[0] + sines * sines[0]


def _keys_to_keep(rows: Array, tolerance: float) -> Array:
    """What a dropped key would have moved stays in the clip, so the two together lose nothing."""
    times, x, z, sines, cosines = rows.T
    zeros, kept = np.zeros_like(times), [times[[0, -1]]]
    # A quaternion moves by half the angle, so the turn is kept as well as for a point that is a metre away.
    tracks = {
        "translation": (np.column_stack([x, zeros, z]), tolerance),
        "rotation": (np.column_stack([zeros, sines, zeros, cosines]), tolerance / 2),
    }
    for path, (values, allowance) in tracks.items():
        channel = Channel("", 0, path, "linear", times, values)
        kept.append(fit(Tracks({0: channel}), np.array([allowance]))[0].times)
    return np.isin(times, np.concatenate(kept))
