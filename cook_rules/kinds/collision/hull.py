"""Convex hulls with a limit on their vertices.

A hull grows by the point that is furthest outside it, so it is as good as it can be made quickly wherever it stops.
Points are put on a grid of whole numbers, where every test is exact: no input can fold a face or make a loop endless.
"""

import math
from typing import NamedTuple

import numpy as np

from cook_rules.drafts.vectors import cross, dot, normalized
from cook_rules.kinds.collision.geometry import area_normals, compact, longest_side, total
from pakformat.arrays import Array

_BITS = 20  # of a coordinate, so that a product of three fits in 64
_NOISE = 8  # cells: a point that is no further outside is on the hull
_FLAT = 64  # cells
_THICKNESS = 1 / 1000  # that a flat surface is given, as a share of its longest side

Corners = tuple[int, int, int]


class Hull(NamedTuple):
    vertices: Array
    triangles: Array
    gap: float  # how far points lie outside a face because of the limit, as a share of the longest side


class _Face(NamedTuple):
    reach: float  # of the furthest point, in cells
    furthest: int
    x: int  # with the next two, its normal
    y: int
    z: int
    offset: int


class _Grid:
    """Its step is a power of two, so a 32-bit point is still one when it has moved to its cell."""

    def __init__(self, points: Array) -> None:
        self._step = math.ldexp(1, math.frexp(longest_side(points))[1] - _BITS)
        rounded = np.rint(points.astype(float) / self._step)
        self._origin = rounded.min(0)
        shifts = np.array([2, 1, 0]) * (_BITS + 1)
        packed = np.unique(((rounded - self._origin).astype(np.int64) << shifts).sum(1))
        # In order, the first of several that are equally far is a corner, and not the middle of an edge.
        self.cells = packed[:, None] >> shifts & (2 << _BITS) - 1

    def points(self, cells: Array) -> Array:
        return ((cells + self._origin) * self._step).astype(np.float32)

    def tetrahedron(self) -> tuple[list[int], Array, float]:
        """Four cells that are far apart, the unit normal of the first three, and how far the last is along it."""
        offsets = (self.cells - self.cells[0]).astype(float)
        second = int(dot(offsets, offsets).argmax())
        normals = cross(offsets[second], offsets)
        third = int(dot(normals, normals).argmax())
        normal = normalized(normals[third])
        heights = dot(offsets, normal)
        fourth = int(np.abs(heights).argmax())
        return [0, second, third, fourth], normal, float(heights[fourth])


def with_thickness(vertices: Array, triangles: Array) -> Array:
    """The vertices, and if they are flat a copy just behind them. So a floor's top stays where it is drawn."""
    _, normal, height = _Grid(vertices).tetrahedron()
    if abs(height) >= _FLAT:
        return vertices
    facing = dot(area_normals(vertices.astype(float)[triangles]), normal)
    front, both_sides = total(np.stack([facing, np.abs(facing)], 1))
    is_reversed = front < 0 if abs(front) > both_sides / 2 else normal[1] < 0  # with no one front, up is it
    least = 4 * float(np.spacing(np.abs(vertices).max()))
    behind = normal * max(_THICKNESS * longest_side(vertices), least) * (1 if is_reversed else -1)
    return np.concatenate([vertices, (vertices + behind).astype(np.float32)])


def convex_hull(points: Array, limit: int) -> Hull | None:
    """Of 32-bit points. None if they have no volume."""
    grid = _Grid(points)
    (a, b, c, d), _, height = grid.tetrahedron()
    if abs(height) < _NOISE:
        return None
    if height > 0:
        b, c = c, b
    cells = grid.cells
    faces = _faces(cells, [(a, b, c), (b, a, d), (c, b, d), (a, c, d)])
    for _ in range(limit - 4):
        if (worst := max(faces.values())).reach <= _NOISE:
            break
        x, y, z = cells[worst.furthest].tolist()
        seen = [corners for corners, f in faces.items() if f.x * x + f.y * y + f.z * z > f.offset]
        edges = {edge for a, b, c in seen for edge in ((a, b), (b, c), (c, a))}
        for corners in seen:
            del faces[corners]
        faces |= _faces(cells, [(a, b, worst.furthest) for a, b in edges if (b, a) not in edges])
    used, triangles = compact(cells, np.array(sorted(faces)))
    reach = max(faces.values()).reach
    return Hull(grid.points(used), triangles, reach / int(cells.max()) if reach > _NOISE else 0)


def _faces(cells: Array, triangles: list[Corners]) -> dict[Corners, _Face]:
    normals, offsets = [], []
    for (ax, ay, az), (bx, by, bz), (cx, cy, cz) in cells[triangles].tolist():  # numpy is slower for so few
        ux, uy, uz, vx, vy, vz = bx - ax, by - ay, bz - az, cx - ax, cy - ay, cz - az
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        normals.append((x, y, z))
        offsets.append(x * ax + y * ay + z * az)
    heights = np.array(normals, np.int64) @ cells.T  # of whole numbers, so it is exact
    rows = zip(triangles, normals, offsets, heights.argmax(1).tolist(), heights.max(1).tolist(), strict=True)
    return {
        corners: _Face((height - offset) / math.sqrt(x * x + y * y + z * z), furthest, x, y, z, offset)
        for corners, (x, y, z), offset, furthest, height in rows
    }


def hollow_depth(hull: Hull, vertices: Array, triangles: Array) -> float:
    """How far inside the hull the surface goes, as a share of the longest side."""
    corners, faces = vertices.astype(float)[triangles], hull.vertices.astype(float)[hull.triangles]
    middles = (corners[:, 0] + corners[:, 1] + corners[:, 2]) / 3
    depths = np.full(len(middles), np.inf)
    for normal, corner in zip(normalized(area_normals(faces)), faces[:, 0], strict=True):
        np.minimum(depths, dot(corner - middles, normal), out=depths)
    return float(depths.max()) / longest_side(vertices)
