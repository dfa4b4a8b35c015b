"""A cage is how far some points reach in 26 directions: to a cube's faces, edges and corners (a 26-DOP).

Unlike a box, it stays close to its points when it is turned. It lies along the last axis of an array, with
the direction x, y, z at `13 + 9x + 3y + z`. So reversing that axis mirrors it.
"""

from itertools import product

import numpy as np

from pakformat.arrays import Array

DIRECTIONS = np.array(list(product((-1, 0, 1), repeat=3)), float)
_CENTER = 13  # no direction: it is 0
_STEPS = (9, 3, 1)
FORWARDS = DIRECTIONS[_CENTER + 1 :]  # one of each pair of opposites
AXES = [_CENTER + step for step in _STEPS]
_LARGEST = float(np.finfo(np.float32).max)


def project(vectors: Array) -> Array:
    """From x, y and z along the first axis, to the dot products with `FORWARDS` along it."""
    x, y, z = vectors
    out = np.empty((len(FORWARDS), *x.shape))
    out[0], out[2], out[8] = z, y, x
    np.subtract(out[2], out[0], out=out[1])
    np.add(out[2], out[0], out=out[3])
    np.subtract(out[8], out[3::-1], out=out[4:8])
    np.add(out[8], out[:4], out=out[9:])
    return out


def from_ranges(least: Array, most: Array) -> Array:
    """Both have `FORWARDS` along their first axis."""
    return np.moveaxis(np.concatenate([-least[::-1], np.zeros_like(most[:1]), most]), 0, -1)


def widened(cages: Array, margin: float) -> Array:
    """For points that may be off by so much along each axis."""
    return cages + margin * np.abs(DIRECTIONS).sum(1)


def ranges(cages: Array, rows: Array) -> tuple[Array, Array]:
    """The least and most that rows of affine matrices make of any point in a cage.

    `rows` has the axes row, column, cage, and then any of time. Each row is a sum of three neighbouring
    directions, with no negative factor, and so reaches no further than they do together.
    """
    sizes = np.abs(rows[:, :3]).swapaxes(0, 1)
    x, y, z = sizes
    larger, smaller = np.maximum(x, y), np.minimum(x, y)
    first, second, third = np.maximum(larger, z), np.clip(z, smaller, larger), np.minimum(smaller, z)
    steps = [np.where(rows[:, axis] < 0, np.int8(-step), np.int8(step)) for axis, step in enumerate(_STEPS)]
    centers = (_CENTER + len(DIRECTIONS) * np.arange(len(cages))).reshape(-1, *[1] * (rows.ndim - 3))
    flat, least, most = cages.ravel(), rows[:, 3].copy(), rows[:, 3].copy()
    for threshold, factor in ((first, first - second), (second, second - third), (third, third)):
        along_x, along_y, along_z = (
            step * (size >= threshold) for step, size in zip(steps, sizes, strict=True)
        )
        direction = along_x + along_y + along_z
        most += factor * flat.take(centers + direction)
        least -= factor * flat.take(centers - direction)
    return least, most


def moved(cages: Array, matrices: Array) -> Array:
    """Each cage after its matrix. Those have the axes row, column and cage."""
    return from_ranges(*ranges(cages, project(matrices)))


def corners_of(cage: Array) -> tuple[Array, Array]:
    return -cage[..., ::-1][..., AXES], cage[..., AXES]


def box(least: Array, most: Array) -> tuple[float, ...] | None:
    """Minimum then maximum, rounded outwards to 32 bits. None if those cannot hold it."""
    exact = np.concatenate([least, most]) + 0.0  # with no negative zero
    if not (np.abs(exact) < _LARGEST).all():
        return None
    outwards, rounded = np.array([-1] * 3 + [1] * 3, np.float32), exact.astype(np.float32)
    is_inside = (exact - rounded) * outwards > 0
    return tuple(np.where(is_inside, np.nextafter(rounded, outwards * np.inf), rounded).tolist())
