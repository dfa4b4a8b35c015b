"""glTF's interpolation between keys.

It uses only arithmetic that IEEE 754 rounds exactly, as the cooker's choices rest on it and must be the same
on every machine. A value's components lie along the first axis of an array.
"""

from functools import reduce

import numpy as np

from pakformat.arrays import Array

_MOST_TERMS, _NEGLIGIBLE = 40, 1e-11


def dot(a: Array, b: Array) -> Array:
    """Adds in a fixed order, which `np.sum` does not promise."""
    return reduce(np.add, a * b)


def length(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def normalized(vectors: Array) -> Array:
    lengths = length(vectors)
    return vectors / np.where(lengths > 0, lengths, 1)


def slerp(start: Array, end: Array, fraction: Array) -> Array:
    """Turns the short way. Each weight, sin(fa) / sin(a), is summed as a power series in cos(a) - 1."""
    cosine = dot(start, end)
    below_one = np.minimum(np.abs(cosine), 1) - 1
    weights = term = np.stack([1 - fraction, fraction])
    squares, widest, largest_term = term * term, -float(below_one.min(initial=0)), 1.0
    for n in range(1, _MOST_TERMS):
        if (largest_term := largest_term * widest / 2) < _NEGLIGIBLE:
            break
        term = term * (squares - n * n) * (below_one / (n * (2 * n + 1)))
        weights = weights + term
    return start * weights[0] + end * np.where(cosine < 0, -weights[1], weights[1])


def interpolate(
    interpolation: str, is_rotation: bool, start: Array, end: Array, fraction: Array, seconds: Array
) -> Array:
    """Between keys that are `seconds` apart. A cubic key's components are in-tangent, value, out-tangent."""
    if interpolation == "step":
        return start
    if interpolation == "linear":
        return slerp(start, end, fraction) if is_rotation else start + (end - start) * fraction
    (_, first, leaving), (arriving, last, _) = np.split(start, 3), np.split(end, 3)
    rest = 1 - fraction
    value = first + (last - first) * (fraction * fraction * (3 - 2 * fraction))
    value = value + (leaving * rest - arriving * fraction) * (seconds * fraction * rest)
    return normalized(value) if is_rotation else value
