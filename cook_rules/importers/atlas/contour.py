"""One loop along the edges of texels that goes round all the solid ones, and never touches itself."""

import numpy as np

from cook_rules.importers.atlas.layout import Point
from pakformat.arrays import Array

# A busier or larger mask is traced in coarser squares, as simplifying takes the square of the corners.
_MAX_SIDE, _MAX_CORNERS, _MAX_BLOBS = 256, 1024, 32
_RIGHT, _DOWN, _LEFT, _UP = (1, 0), (0, 1), (-1, 0), (0, -1)


def contour_of(solid: Array) -> list[Point]:
    """Its corners, clockwise with Y down. Some texel must be solid."""
    height, width = solid.shape
    scale = -(-max(width, height) // _MAX_SIDE)
    while not (corners := _one_loop(_coarsened(solid, scale))):
        scale += (scale + 1) // 2
    return [(min(x * scale, width), min(y * scale, height)) for x, y in corners]


def _coarsened(solid: Array, scale: int) -> Array:
    for axis in (0, 1):
        solid = np.logical_or.reduceat(solid, np.arange(0, solid.shape[axis], scale), axis)
    return solid


def _one_loop(solid: Array) -> list[Point] | None:
    """Makes more texels solid until they are one blob. None if that would be too busy."""
    while True:
        _fill_pinches(solid)
        loops = _outer_loops(solid)
        if len(loops) > _MAX_BLOBS or sum(map(len, loops)) > _MAX_CORNERS:
            return None
        if len(loops) == 1:
            return loops[0]
        _bridge(solid, loops)


def _fill_pinches(solid: Array) -> None:
    """Where two texels touch only at a corner, a loop would touch itself."""
    a, b, c, d = solid[:-1, :-1], solid[:-1, 1:], solid[1:, :-1], solid[1:, 1:]
    while (pinched := (a == d) & (b == c) & (a != b)).any():
        a |= pinched
        b |= pinched


def _outer_loops(solid: Array) -> list[list[Point]]:
    """With no pinches, each corner has one way on that keeps the solid side on the right."""
    padded = np.pad(solid, 1)
    a, b, c, d = padded[:-1, :-1], padded[:-1, 1:], padded[1:, :-1], padded[1:, 1:]  # round each corner
    ways: dict[Point, Point] = {}
    for way, leaves in ((_RIGHT, d & ~b), (_DOWN, c & ~d), (_LEFT, a & ~c), (_UP, b & ~a)):
        ways |= {(x, y): way for y, x in np.argwhere(leaves).tolist()}
    loops = []
    for start in sorted(ways):
        # A loop starts at its leftmost corner, from which a blob's goes right and a hole's down.
        is_outer, corners, point, last_way = ways.get(start) == _RIGHT, [], start, (0, 0)
        while point in ways:
            if (way := ways.pop(point)) != last_way:
                corners.append(point)
            point, last_way = (point[0] + way[0], point[1] + way[1]), way
        if is_outer:
            loops.append(corners)
    return loops


def _bridge(solid: Array, loops: list[list[Point]]) -> None:
    """Joins all blobs by thin lines, each time the nearest one to those that are joined."""
    corners = np.array([corner for loop in loops for corner in loop])
    blobs = np.repeat(np.arange(len(loops)), [len(loop) for loop in loops])
    distances = ((corners[:, None] - corners) ** 2).sum(2)
    is_joined = blobs == 0
    while not is_joined.all():
        joined, apart = np.flatnonzero(is_joined), np.flatnonzero(~is_joined)
        start, end = divmod(distances[np.ix_(joined, apart)].argmin(), len(apart))
        _draw_line(solid, corners[joined[start]], corners[apart[end]])
        is_joined |= blobs == blobs[apart[end]]


def _draw_line(solid: Array, start: Array, end: Array) -> None:
    """Each end is a corner of a solid texel, so the line's texels at least touch those."""
    steps = np.abs(end - start).max()
    points = start + (end - start) * np.arange(steps + 1)[:, None] // steps
    x, y = np.minimum(points, np.array(solid.shape[::-1]) - 1).T
    solid[y, x] = True
