"""Any collision shape as triangles, to look at."""

from itertools import product

import numpy as np

from pakformat.arrays import Array
from pakformat.posing.transforms import compose
from pakformat.schema.collision import Shape

_BOX_CORNERS = np.array(list(product((-1, 1), repeat=3)))
_BOX_QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
_SEGMENTS, _CAP_RINGS = 24, 6


def surface_of(shape: Shape) -> tuple[Array, Array]:
    """Vertices in its entity's space, and triangles."""
    if shape.type in ("hull", "mesh"):
        return shape.vertices, shape.triangles
    if shape.type == "box":
        vertices, triangles = _BOX_CORNERS * shape.half_extents, _halved(_BOX_QUADS)
    else:
        vertices, triangles = _capsule(shape.radius, shape.half_height)
    matrix = compose(shape.center, shape.rotation, (1, 1, 1))
    return (vertices @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32), triangles.astype(np.uint32)


def _capsule(radius: float, half_height: float) -> tuple[Array, Array]:
    """With no height it is a sphere."""
    angles = np.linspace(0, np.pi / 2, _CAP_RINGS + 1)
    cap = np.stack([radius * np.sin(angles), half_height + radius * np.cos(angles)], 1)
    profile = np.concatenate([cap, (cap[::-1] * (1, -1))[0 if half_height else 1 :]])
    turns = np.linspace(0, 2 * np.pi, _SEGMENTS, endpoint=False)
    vertices = np.array([(r * np.cos(turn), y, r * np.sin(turn)) for r, y in profile for turn in turns])
    rings = np.arange(len(vertices)).reshape(-1, _SEGMENTS)
    rings[[0, -1]] = rings[[0, -1], :1]  # a pole is one vertex
    beside = np.roll(rings, -1, 1)
    triangles = _halved(np.stack([rings[:-1], beside[:-1], beside[1:], rings[1:]], -1).reshape(-1, 4))
    return vertices, triangles[(triangles != np.roll(triangles, 1, 1)).all(1)]


def _halved(quads: Array) -> Array:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
