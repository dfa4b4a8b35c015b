"""Runs of 32-bit numbers in few bytes: seven bits a byte, lowest first, with the top bit set on all but the last."""

import numpy as np

from pakformat.arrays import Array
from pakformat.errors import require

_SHIFTS = np.arange(0, 35, 7, dtype=np.uint32)


def encode_varints(numbers: Array) -> Array:
    rests = numbers.astype(np.uint32)[:, None] >> _SHIFTS
    groups = (rests & 127 | np.where(rests > 127, 128, 0)).astype(np.uint8)
    return groups[(rests > 0) | (_SHIFTS == 0)]


def decode_varints(groups: Array) -> Array:
    if not len(groups):
        return np.zeros(0, np.uint32)
    ends = np.flatnonzero(groups < 128) + 1
    sizes = np.diff(ends, prepend=0)
    require(groups[-1] < 128 and sizes.max() <= len(_SHIFTS), "a number does not end")
    shifts = _SHIFTS[np.arange(len(groups)) - np.repeat(ends - sizes, sizes)]
    return np.bitwise_or.reduceat((groups & 127).astype(np.uint32) << shifts, ends - sizes)


def to_changes(integers: Array) -> Array:
    """Each less the one before it in its row, modulo 2³². Changes of 0, -1, 1, -2 become 0, 1, 2, 3."""
    changes = integers.astype(np.int32)
    changes[..., 1:] -= integers[..., :-1]
    return (changes << 1 ^ changes >> 31).view(np.uint32)


def from_changes(numbers: Array) -> Array:
    return (numbers >> 1 ^ -(numbers & 1)).view(np.int32).cumsum(-1, np.int32)
