"""Writes and reads a collision."""

from pakformat.errors import require
from pakformat.schema.collision import COLLISION, Collision
from pakformat.schema.fields import UNKNOWN
from pakformat.schema.frame import Reader, Writer


def encode_collision(collision: Collision) -> bytes:
    return Writer(COLLISION).finish(collision)


def load_collision(payload: bytes) -> Collision:
    collision: Collision = Reader(COLLISION, payload).root()
    for shape in collision.shapes:
        require(bool((shape.triangles < len(shape.vertices)).all()), "a triangle names no vertex")
    collision.shapes = [shape for shape in collision.shapes if shape.type != UNKNOWN]
    return collision
