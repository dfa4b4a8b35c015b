"""`.zcol`: the shapes of one rigid body, in the space of the entity that has it."""

from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import numpy as np

from pakformat.arrays import Array
from pakformat.schema.fields import F32, Bounds, Choice, Span, Vec3, Vec4, Vector
from pakformat.schema.records import Layout, Section, record_of

SHAPE_TYPES = ("box", "sphere", "capsule", "hull", "mesh")


class Point(NamedTuple):
    """No two of a shape's are alike."""

    position: Vec3


class Triangle(NamedTuple):
    """It has an area, and is counter-clockwise from outside."""

    corners: Annotated[tuple[int, ...], Vector("3I")]  # counted from its shape's first vertex


@dataclass
class Shape:
    """A hull is convex and has volume. What a type has no use for is zero, empty, or no rotation."""

    type: Annotated[str, Choice("zpkg_shape_type", SHAPE_TYPES, "ZPKG_SHAPE_")]
    center: Vec3 = (0, 0, 0)  # of a box, sphere or capsule
    rotation: Vec4 = (0, 0, 0, 1)  # x, y, z, w; of a box or capsule, about its centre
    half_extents: Vec3 = (0, 0, 0)  # of a box
    radius: F32 = 0  # of a sphere or capsule
    half_height: F32 = 0  # of a capsule without its caps, along its own Y
    # of a hull or mesh
    vertices: Annotated[Array, Span("vertices")] = field(default_factory=lambda: np.empty((0, 3), "f4"))
    # of a mesh, or a hull's faces
    triangles: Annotated[Array, Span("triangles")] = field(default_factory=lambda: np.empty((0, 3), "u4"))


@dataclass
class Collision:
    """Shapes that move as one."""

    bounds: Bounds  # of all its shapes
    shapes: list[Shape] = field(default_factory=list)


COLLISION = Layout(
    "collision",
    b"ZCOL",
    Collision,
    Section("shapes", record_of(Shape), "shape_count"),
    Section("vertices", record_of(Point), dtype="<3f4"),
    Section("triangles", record_of(Triangle), dtype="<3u4"),
)
