"""Arithmetic on arrays of three-component vectors."""

import numpy as np

from pakformat.arrays import Array


def dot(a: Array, b: Array) -> Array:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]


def cross(a: Array, b: Array) -> Array:
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def length(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def normalized(vectors: Array, fallback: Array | tuple[float, ...] = (0, 0, 0)) -> Array:
    lengths = length(vectors)[..., None]
    return np.where(lengths > 1e-30, vectors / np.maximum(lengths, 1e-30), fallback)
