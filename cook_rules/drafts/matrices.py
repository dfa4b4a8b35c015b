"""Affine 4x4 matrices. Nothing here uses `@`, whose last bits depend on the processor."""

from functools import reduce

import numpy as np

from cook_rules.drafts.vectors import cross, dot
from pakformat.arrays import Array

IDENTITY = np.eye(4)


def product(*matrices: Array) -> Array:
    return reduce(_times, matrices) if matrices else IDENTITY


def _times(a: Array, b: Array) -> Array:
    return reduce(np.add, (a[:, [n]] * b[n] for n in range(4)))


def determinant(matrices: Array) -> Array:
    return dot(cross(matrices[..., 0, :3], matrices[..., 1, :3]), matrices[..., 2, :3])


def cofactors(matrix: Array) -> Array:
    """The inverse transpose of its first three rows and columns, times the determinant."""
    rows = matrix[:3, :3]
    return cross(rows[[1, 2, 0]], rows[[2, 0, 1]])


def inverse(matrix: Array) -> Array | None:
    """None if it scales to nothing."""
    if not (volume := determinant(matrix)):
        return None
    inverted = np.eye(4)
    inverted[:3, :3] = cofactors(matrix).T / volume
    inverted[:3, 3] = -dot(inverted[:3, :3], matrix[:3, 3])
    return inverted


def turned(vectors: Array, matrices: Array) -> Array:
    """By one matrix, or each by its own."""
    return dot(matrices[..., :3, :3], vectors[:, None].astype(np.float64))


def moved(points: Array, matrices: Array) -> Array:
    return turned(points, matrices) + matrices[..., :3, 3]
