"""Makes each surface of a draft into its shapes, and writes the payload."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from cook_rules.drafts.collision import CollisionDraft, Surface
from cook_rules.drafts.vectors import dot
from cook_rules.errors import CookError
from cook_rules.kinds.bounds.cages import box
from cook_rules.kinds.collision import CollisionSettings
from cook_rules.kinds.collision.decompose import convex_pieces
from cook_rules.kinds.collision.geometry import connected_pieces, volume, without_slivers
from cook_rules.kinds.collision.hull import Hull, convex_hull, hollow_depth, with_thickness
from cook_rules.kinds.collision.primitives import fit_box, fit_capsule, fit_sphere, upright_box
from cook_rules.kinds.kind import Workbench
from pakformat.arrays import Array
from pakformat.payloads.collision import encode_collision
from pakformat.posing.transforms import compose
from pakformat.schema.collision import Collision, Shape

_HOLLOW = 0.05  # of its longest side: a proxy with a deeper hollow was not meant to be filled
_NEARLY_CONVEX = 0.02  # of its longest side and of its volume
_FINEST_HULL = 255


def cook_collision(draft: CollisionDraft, settings: CollisionSettings, bench: Workbench) -> bytes:
    shaper = _Shaper(settings, bench)
    shapes = [shape for surface in draft for shape in shaper.shapes(surface)]
    corners = np.concatenate([_corners(shape) for shape in shapes])
    if not (bounds := box(corners.min(0), corners.max(0))):
        raise CookError("its shapes are too large for 32-bit numbers; scale the model down")
    if shaper.gap:
        bench.decide("hull_gap", f"{shaper.gap:.2%}")
    return encode_collision(Collision(bounds, shapes))


class _Shaper:
    def __init__(self, settings: CollisionSettings, bench: Workbench) -> None:
        self._settings, self._bench = settings, bench
        self.gap = 0.0  # the widest of its hulls'

    def shapes(self, surface: Surface) -> list[Shape]:
        vertices, triangles = without_slivers(surface.vertices, surface.triangles)
        if len(triangles) and (shapes := list(self._shapes(surface, vertices, triangles))):
            return shapes
        if surface.proxy:
            raise CookError(f"{surface.proxy!r} is only lines or points; give it an area, or delete it")
        cure = 'give it an area, or leave it with no collision, as with collision = "none"'
        raise CookError(f"its mesh is only lines or points, so nothing can rest on it; {cure}")

    def _shapes(self, surface: Surface, vertices: Array, triangles: Array) -> Iterator[Shape]:
        if surface.proxy:
            yield from self._of_proxy(surface, vertices, triangles)
        elif surface.shape == "mesh":
            yield Shape("mesh", vertices=vertices, triangles=triangles)
        elif surface.shape == "box":
            yield upright_box(with_thickness(vertices, triangles))
        elif whole := self._hull(vertices, triangles):
            hulls = self._split(whole, vertices, triangles) if surface.shape == "hulls" else [whole]
            yield from map(self._as_shape, hulls)

    def _hull(self, vertices: Array, triangles: Array) -> Hull | None:
        return convex_hull(with_thickness(vertices, triangles), self._settings.hull_vertices)

    def _as_shape(self, hull: Hull) -> Shape:
        self.gap = max(self.gap, hull.gap)
        return Shape("hull", vertices=hull.vertices, triangles=hull.triangles)

    def _split(self, whole: Hull, vertices: Array, triangles: Array) -> list[Hull]:
        """V-HACD would blur what is convex already, and cut it up."""
        count, limit = self._settings.max_hulls, self._settings.hull_vertices
        if count == 1 or _fills(whole, vertices, triangles):
            return [whole]
        if 1 < len(pieces := list(islice(connected_pieces(vertices, triangles), count + 1))) <= count:
            hulls = [hull for piece in pieces if (hull := self._hull(*piece)) and _fills(hull, *piece)]
            if len(hulls) == len(pieces):
                return hulls
        pieces = convex_pieces(vertices, triangles, count, limit)
        return [hull for piece in pieces if (hull := self._hull(*piece))] or [whole]

    def _of_proxy(self, surface: Surface, vertices: Array, triangles: Array) -> Iterator[Shape]:
        name, is_unlike, is_hollow, is_cut = repr(surface.proxy), False, False, False
        for piece in connected_pieces(vertices, triangles):
            if primitive := _primitive(surface.shape, *piece):
                yield primitive
            elif hull := self._hull(*piece):
                is_unlike |= surface.shape != "hull"
                is_hollow |= hollow_depth(hull, *piece) > _HOLLOW
                is_cut |= hull.gap > 0
                yield self._as_shape(hull)
        if is_hollow:
            self._bench.warn(f"{name} is not convex, so its hollows are filled; split it into convex pieces")
        if is_unlike:
            self._bench.note(f"{name} is no true {surface.shape} in its mesh's space, so it is a hull")
        if is_cut:
            limit = self._settings.hull_vertices
            self._bench.note(f"{name} keeps {limit} of its vertices; raise hull_vertices to keep more")


def _fills(hull: Hull, vertices: Array, triangles: Array) -> bool:
    is_solid = volume(vertices, triangles) > (1 - _NEARLY_CONVEX) * volume(hull.vertices, hull.triangles)
    return is_solid and hollow_depth(hull, vertices, triangles) < _NEARLY_CONVEX


def _primitive(shape: str, vertices: Array, triangles: Array) -> Shape | None:
    if shape == "box":
        points = with_thickness(vertices, triangles)
        return fit_box(hull, points) if (hull := convex_hull(points, _FINEST_HULL)) else None
    fit = {"sphere": fit_sphere, "capsule": fit_capsule}.get(shape)
    return fit(vertices, triangles) if fit else None


def _corners(shape: Shape) -> Array:
    """Points whose box is the shape's."""
    if len(shape.vertices):
        return np.array([shape.vertices.min(0), shape.vertices.max(0)], float)
    turned = np.abs(compose((0, 0, 0), shape.rotation, (1, 1, 1))[:3, :3])
    reach = dot(turned, np.add(shape.half_extents, (0, shape.half_height, 0))) + shape.radius
    return np.array([shape.center - reach, shape.center + reach])
