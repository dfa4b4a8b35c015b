"""Gives each chart a box of whole texels in a square, at the largest scale at which all fit with their padding."""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from cook_rules.errors import CookError
from cook_rules.kinds.mesh import MAX_LIGHTMAP_SIZE
from pakformat.arrays import Array

_STEP = 0.01  # of the scale, after the first packing that fails. Each further one takes a longer step


class Boxes(NamedTuple):
    """A row for each chart, in texels."""

    scale: float  # texels for each unit of a chart
    sizes: Array  # before it is turned
    places: Array
    is_turned: Array


class Square(NamedTuple):
    size: int
    padding: int  # between any two boxes. Half of it lies along the square's edge

    @property
    def margin(self) -> int:
        return (self.padding + 1) // 2

    @property
    def room(self) -> int:
        """For boxes that have all of their padding on two of their sides."""
        return max(self.size - 2 * self.margin + self.padding, 0)

    @property
    def capacity(self) -> int:
        return (self.room // (1 + self.padding)) ** 2

    def require_room(self, charts: int) -> None:
        if charts > self.capacity:
            sizes = (1 << bits for bits in range(MAX_LIGHTMAP_SIZE.bit_length()))
            enough = next((size for size in sizes if Square(size, self.padding).capacity >= 2 * charts), 0)
            cure = f"raise lightmap_size to {enough} or more" if enough else "split the mesh"
            raise CookError(
                f"its lightmap needs at least {charts} charts, and {self.size} by {self.size} texels with a padding "
                f"of {self.padding} hold {self.capacity}; {cure}, or set lightmap_uv = false for it"
            )


def fit_boxes(extents: Array, square: Square, most: float) -> Boxes:
    """`extents` has each chart's width and height. The scale is at `most` that."""
    square.require_room(len(extents))
    scale, step = min(most, _scale_that_fills(extents, square)), _STEP
    while True:  # at worst, each box shrinks to one texel
        sizes = _sizes(extents, scale)
        if placed := _pack(sizes + square.padding, square.room):
            rows = np.array(placed)
            return Boxes(scale, sizes, rows[:, :2] + square.margin, rows[:, 2] > 0)
        scale, step = scale / (1 + step), step + _STEP


def _sizes(extents: Array, scale: float) -> Array:
    return np.maximum(np.ceil(extents * scale), 1).astype(np.int64)


def _scale_that_fills(extents: Array, square: Square) -> float:
    """About the largest at which the boxes' area is no more than the square's, and the longest fits."""
    (widths, heights), extra = extents.T, square.padding + 0.5  # rounding up adds half a texel, on average
    a, b = math.fsum(widths * heights), extra * math.fsum(widths + heights)
    left = square.room**2 - extra * extra * len(extents)
    if not b:
        return 0
    filling = 2 * left / (b + math.sqrt(b * b + 4 * a * left))  # the root of a quadratic
    return min(filling, (square.room - square.padding - 0.001) / float(extents.max()))


def _pack(sizes: Array, room: int) -> list[tuple[int, int, bool]] | None:
    """Fills a free rectangle's corner with the thickest box that fits, and then the two rectangles that are left."""
    pairs = sizes.tolist()
    stock = sorted((min(pair), max(pair), number) for number, pair in enumerate(pairs))
    placed, free = [(0, 0, False)] * len(pairs), [(0, 0, room, room)]
    while stock and free:
        x, y, width, height = free.pop()
        if (found := _thickest(stock, min(width, height), max(width, height))) < 0:
            continue
        short, long, number = stock.pop(found)
        across, down = (
            (long, short) if long <= width and (width >= height or long < height) else (short, long)
        )
        placed[number] = x, y, across != pairs[number][0]
        # The cut runs so that the larger of the two is as large as it can be. The smaller is filled first.
        if (height - down) * width >= (width - across) * height:
            free += (x, y + down, width, height - down), (x + across, y, width - across, down)
        else:
            free += (x + across, y, width - across, height), (x, y + down, across, height - down)
    return None if stock else placed


def _thickest(stock: list[tuple[int, int, int]], short: int, long: int) -> int:
    """The place of the last that is within both limits, or -1."""
    while (place := bisect_left(stock, (short, long + 1)) - 1) >= 0 and stock[place][1] > long:
        short = stock[place][0]
    return place
