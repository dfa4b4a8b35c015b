"""How far two surfaces stray from each other: the furthest that a point of either is from the other.

Points are sampled, and each one's distance is exact. The arithmetic is only what IEEE 754 rounds exactly.
"""

import numpy as np

from cook_rules.kinds.mesh.box_tree import BoxTree
from pakformat.arrays import Array
from pakformat.posing.keyframes import dot, length

_CELLS = 128  # along the longest side. At first, one point stands for all in its cell
_SPREAD_POINTS, _SPREAD_POINTS_A_TRIANGLE = 8192, 512  # the most that are spread by area
_EVEN_STEPS = np.array([[0.7548776662466927], [0.5698402909980532]])  # their multiples fill a square evenly
_FIRST_BATCH, _BATCH, _MOST_PAIRS = 64, 4096, 1 << 18


class Surface:
    """Its arrays have x, y and z along an early axis. A line or a point is a triangle with corners in common."""

    def __init__(self, triangles: Array) -> None:
        """`triangles` has the shape (count, 3, 3)."""
        corners = np.ascontiguousarray(triangles.transpose(1, 2, 0))
        self._tree = BoxTree(corners)
        self._corners = corners.take(self._tree.order, 2)
        a, b, c = self._corners.astype(np.float64)
        self._points = np.hstack([a, b, c, (a + b + c) / 3, _spread(a, b, c)])
        low, high = self._tree.lows[0], self._tree.highs[0]
        self._cell = float((high - low).max()) / _CELLS or 1
        x, y, z = ((self._points - low) / self._cell).astype(np.int32)
        firsts = np.full((_CELLS + 1) ** 3, len(x), np.int32)
        np.minimum.at(firsts, (x * (_CELLS + 1) + y) * (_CELLS + 1) + z, np.arange(len(x), dtype=np.int32))
        self._samples = self._points[:, firsts[firsts < len(x)]]

    def distance_to(self, other: "Surface") -> float:
        return max(self._furthest_from(other), other._furthest_from(self))

    def _furthest_from(self, other: "Surface") -> float:
        square, point = other._furthest_of(self._samples, 0)
        near = self._points[:, (np.abs(self._points - point[:, None]) < 2 * self._cell).all(0)]
        return float(np.sqrt(other._furthest_of(near[:, :: 1 + near.shape[1] // _BATCH], square)[0]))

    def _furthest_of(self, points: Array, square: float) -> tuple[float, Array]:
        """The square of the greatest distance, if it passes the one given, and its point.

        A few from all over go first, as each later point is then dropped once it is known to be nearer.
        """
        furthest, stride = points[:, 0], 1 + points.shape[1] // _BATCH
        first = points[:, :: 1 + points.shape[1] // _FIRST_BATCH]
        for batch in (first, *(points[:, start::stride] for start in range(stride))):
            squares = self._squares(np.ascontiguousarray(batch), square)
            if squares.max() > square:
                square, furthest = float(squares.max()), batch[:, squares.argmax()]
        return square, furthest

    def _squares(self, points: Array, enough: float) -> Array:
        """Each point's squared distance, or else a bound on it that is no more than `enough`."""
        tree, everyone = self._tree, np.arange(points.shape[1])
        boxes = np.zeros_like(everyone)
        for depth in range(1, tree.deepest + 1):  # the nearer box each time leads to a good first bound
            boxes = 2 * boxes + (
                self._to_boxes(points, depth, 2 * boxes + 1) < self._to_boxes(points, depth, 2 * boxes)
            )
        best = _to_triangles(points, self._corners.take(boxes, 2))
        pending = [(0, everyone, np.zeros_like(everyone))]
        while pending:
            depth, owners, boxes = pending.pop()
            bounds = best[owners]
            is_open = (bounds > enough) & (self._to_boxes(points.take(owners, 1), depth, boxes) < bounds)
            owners, boxes = owners[is_open], boxes[is_open]
            own = points.take(owners, 1)
            if depth == tree.deepest:
                np.minimum.at(best, owners, _to_triangles(own, self._corners.take(boxes, 2)))
            elif len(owners):
                offsets = own - self._corners[0].take(boxes << (tree.deepest - depth), 1)
                np.minimum.at(best, owners, dot(offsets, offsets))
                owners, boxes = np.repeat(owners, 2), (2 * boxes[:, None] + (0, 1)).ravel()
                runs = (slice(start, start + _MOST_PAIRS) for start in range(0, len(owners), _MOST_PAIRS))
                pending += [(depth + 1, owners[run], boxes[run]) for run in runs]
        return best

    def _to_boxes(self, points: Array, depth: int, boxes: Array) -> Array:
        low, high = self._tree.lows[depth].take(boxes, 1), self._tree.highs[depth].take(boxes, 1)
        gaps = np.maximum(np.maximum(low - points, points - high), 0)
        return dot(gaps, gaps)


def _spread(a: Array, b: Array, c: Array) -> Array:
    """Points within the triangles, evenly by area. A large face may stray far where none of its corners do."""
    normals = np.cross(b - a, c - a, axis=0)
    totals = length(normals).cumsum()
    count = min(_SPREAD_POINTS, _SPREAD_POINTS_A_TRIANGLE * len(totals))
    steps = np.arange(count) + 0.5
    chosen, shares = np.searchsorted(totals, steps / count * totals[-1]), steps * _EVEN_STEPS % 1
    u, v = np.where(shares.sum(0) > 1, 1 - shares, shares)
    a, b, c = a[:, chosen], b[:, chosen], c[:, chosen]
    return a + u * (b - a) + v * (c - a)


def _to_triangles(points: Array, corners: Array) -> Array:
    """Squared: to the plane if the point is over the triangle, and else to the nearest edge."""
    a, b, c = corners.astype(np.float64)
    normals = np.cross(b - a, c - a, axis=0)
    sizes = dot(normals, normals)
    is_over, best = sizes > 0, np.full(points.shape[1], np.inf)
    for start, end in ((a, b), (b, c), (c, a)):
        edges, offsets = end - start, points - start
        is_over &= dot(np.cross(edges, offsets, axis=0), normals) >= 0
        lengths = dot(edges, edges)
        offsets -= edges * np.clip(dot(offsets, edges) / np.where(lengths > 0, lengths, 1), 0, 1)
        best = np.minimum(best, dot(offsets, offsets))
    heights = dot(points - a, normals)
    return np.where(is_over, np.minimum(best, heights * heights / np.where(is_over, sizes, 1)), best)
