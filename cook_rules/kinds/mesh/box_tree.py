"""A binary tree of boxes round triangles, in two or three dimensions, which numpy searches a depth at a time."""

from functools import cache

import numpy as np

from pakformat.arrays import Array


class BoxTree:
    """Box `n` of one depth holds `2n` and `2n + 1` of the next. The deepest are the triangles', in `order`.

    Each array has the axes first, as numpy is slow along short rows. A box that is not needed is inside out.
    """

    def __init__(self, corners: Array, roots: int = 1) -> None:
        """`corners` has the shape (3, axes, triangles). The first depth has at most so many `roots`."""
        low, high = corners.min(0).astype(np.float64), corners.max(0).astype(np.float64)
        self.order = np.argsort(_curve_places(low + high), kind="stable")
        self.lows, self.highs = [low.take(self.order, 1)], [high.take(self.order, 1)]
        while self.lows[0].shape[1] > roots:
            for boxes, join, nowhere in ((self.lows, np.minimum, np.inf), (self.highs, np.maximum, -np.inf)):
                if boxes[0].shape[1] % 2:
                    boxes[0] = np.hstack([boxes[0], np.full((len(low), 1), nowhere)])
                boxes.insert(0, join(boxes[0][:, 0::2], boxes[0][:, 1::2]))

    @property
    def deepest(self) -> int:
        return len(self.lows) - 1


def _curve_places(points: Array) -> Array:
    """Along Morton's curve, on which points that are close together mostly stay so."""
    axes, low = len(points), points.min(1, keepdims=True)

    cells = ((points - low) * (((1 << 20) - 1) / (float((points - low).max()) or 1))).astype(np.int64)
    spread = _spread_bits(axes)
    spread_cells = spread[cells & 1023] | spread[cells >> 10] << (10 * axes)
    return np.bitwise_or.reduce(spread_cells << np.arange(axes)[:, None])


@cache
def _spread_bits(step: int) -> Array:
    """Each number of ten bits, with those bits so far apart."""
    bits = np.arange(10)
    return (((np.arange(1 << 10)[:, None] >> bits) & 1) << (step * bits)).sum(1)
