"""Where a scene's entities are."""

from collections.abc import Sequence

import numpy as np

from pakformat.arrays import Array


def compose(translation: Sequence[float], rotation: Sequence[float], scale: Sequence[float]) -> Array:
    """The 4x4 matrix that scales, then rotates, then translates a column vector."""
    x, y, z, w = rotation
    matrix = np.eye(4)
    matrix[:3, :3] = (
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    )
    matrix[:3, :3] *= scale
    matrix[:3, 3] = translation
    return matrix
