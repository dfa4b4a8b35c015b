"""A polygon of few vertices that holds every solid texel, for hit tests.

It starts as the texels' own contour. Each step drops one vertex in the way that adds the least area. Steps only add
area, and none may touch another edge. All is in whole numbers, so it is exact and the same on every machine.
"""

from itertools import pairwise, product
from typing import NamedTuple

from cook_rules.drafts.texture import Box
from cook_rules.importers.atlas.contour import contour_of
from cook_rules.importers.atlas.layout import Point
from pakformat.arrays import Array

# On a staircase both sorts of step add as much, but filling dents gives a slope, and new tips only larger stairs.
_TIP_WEIGHT = 4


class _Step(NamedTuple):
    """For the vertices a, b, c and d: b is dropped, or b and c give way to `tip`."""

    cost: int  # by the area that it adds
    tip: Point | None


def outline_of(solid: Array, bounds: Box, most: int) -> tuple[Point, ...]:
    """Clockwise with Y down, and within `bounds`, which is the solid texels' box. One point if there are none."""
    if not solid.any():
        return ((0, 0),)
    points, (_, _, width, height) = contour_of(solid[bounds.slices]), bounds
    while (count := len(points)) > most:
        # In rounds, as a step that was blocked may not be any more.
        _simplify(points, max(most, count * 3 // 4), width, height)
        if len(points) == count:
            points = [(0, 0), (width, 0), (width, height), (0, height)]
    corners = (point for n, point in enumerate(points) if _turn(*_around(points, n)[:3]))
    return tuple((bounds.x + x, bounds.y + y) for x, y in corners)


def _simplify(points: list[Point], wanted: int, width: int, height: int) -> None:
    steps = [_step(*_around(points, n), width, height) for n in range(len(points))]
    while len(points) > wanted and any(steps):
        _, n, tip = min((step.cost, n, step.tip) for n, step in enumerate(steps) if step)
        a, _, c, d = _around(points, n)
        # The vertices that stay as they are, from the last of those that the step joins round to the first.
        rest = (points[n:] + points[:n])[2 if tip else 1 :]
        new_edges = [(a, tip), (tip, d)] if tip else [(a, c)]
        if any(_touches(rest, *edge) for edge in new_edges):
            steps[n] = None
            continue
        if tip:
            points[(n + 1) % len(points)] = tip
        del points[n], steps[n]
        for near in range(n - 3, n + 2):
            steps[near % len(points)] = _step(*_around(points, near), width, height)


def _around(points: list[Point], n: int) -> tuple[Point, Point, Point, Point]:
    count = len(points)
    return points[(n - 1) % count], points[n % count], points[(n + 1) % count], points[(n + 2) % count]


def _turn(a: Point, b: Point, c: Point) -> int:
    """Twice the triangle's area. It is positive if b sticks out, on a clockwise way from a to c."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _step(a: Point, b: Point, c: Point, d: Point, width: int, height: int) -> _Step | None:
    """A dent is filled. An edge between two corners is dropped by making its neighbours longer until they meet."""
    if (turn := _turn(a, b, c)) <= 0:
        return _Step(-turn, None)
    closing = _turn(a, b, (a[0] + d[0] - c[0], a[1] + d[1] - c[1]))
    if (reach := _turn(b, c, d)) <= 0 or closing <= 0:
        return None
    x, y = (b[axis] + (b[axis] - a[axis]) * reach // closing for axis in (0, 1))
    steps = []
    for tip in product(
        range(max(x - 1, 0), min(x + 2, width) + 1), range(max(y - 1, 0), min(y + 2, height) + 1)
    ):
        areas = _turn(a, tip, b), _turn(b, tip, c), _turn(c, tip, d)
        if min(areas) >= 0 and areas[1]:
            steps.append(_Step(_TIP_WEIGHT * sum(areas), tip))
    return min(steps, default=None)


def _touches(chain: list[Point], p: Point, q: Point) -> bool:
    """Whether the edge from p to q meets the chain anywhere but in an end that they share."""
    (left, right), (top, bottom) = sorted((p[0], q[0])), sorted((p[1], q[1]))
    for r, s in pairwise(chain):
        is_beside = (r[0] < left and s[0] < left) or (r[0] > right and s[0] > right)
        if is_beside or (r[1] < top and s[1] < top) or (r[1] > bottom and s[1] > bottom):
            continue
        if s == p == chain[-1]:
            meets = _doubles_back(r, p, q)
        elif r == q == chain[0]:
            meets = _doubles_back(p, q, s)
        else:
            meets = _turn(p, q, r) * _turn(p, q, s) <= 0 and _turn(r, s, p) * _turn(r, s, q) <= 0
        if meets:
            return True
    return False


def _doubles_back(a: Point, b: Point, c: Point) -> bool:
    return not _turn(a, b, c) and (a[0] - b[0]) * (c[0] - b[0]) + (a[1] - b[1]) * (c[1] - b[1]) > 0
