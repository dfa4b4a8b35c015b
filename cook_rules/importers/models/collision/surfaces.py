"""A mesh's triangles as a collision's draft has them."""

from typing import NamedTuple

import numpy as np

from cook_rules.drafts.collision import Surface
from cook_rules.drafts.matrices import determinant, moved
from cook_rules.drafts.mesh import JOINT_SETS, MeshDraft, PrimitiveDraft
from cook_rules.drafts.rows import distinct_rows
from cook_rules.errors import CookError
from pakformat.arrays import Array


class Member(NamedTuple):
    """A mesh that gives a collision some of its shapes. Its matrices are bytes, so that equal ones are found."""

    mesh: str
    shape: str
    proxy: str = ""
    matrix: bytes = b""  # to the space of the entity that has the collision, if that is another
    palette: bytes = b""  # if it is skinned


def has_triangles(draft: MeshDraft) -> bool:
    return any(map(_is_surface, draft.primitives))


@np.errstate(all="ignore")  # what overflows is refused
def surface_of(member: Member, draft: MeshDraft) -> Surface:
    positions, triangles = [np.empty((0, 3), np.float32)], [np.empty((0, 3), np.intp)]
    count = 0
    for primitive in filter(_is_surface, draft.primitives):
        placed, is_mirrored = _placed(member, primitive)
        corners = primitive.indices[: len(primitive.indices) // 3 * 3].reshape(-1, 3).astype(np.intp)
        triangles.append((corners[:, ::-1] if is_mirrored else corners) + count)
        positions.append(placed.astype(np.float32))
        count += len(placed)
    vertices = np.concatenate(positions) + np.float32(0)  # with no negative zero
    if not np.isfinite(vertices).all():
        raise CookError(f"{member.proxy or member.mesh!r} is too large for 32-bit numbers; correct its scale")
    return Surface(member.shape, *_in_order(vertices, np.concatenate(triangles)), member.proxy)


def _is_surface(primitive: PrimitiveDraft) -> bool:
    return primitive.topology == "triangles" and len(primitive.indices) > 2


def _placed(member: Member, primitive: PrimitiveDraft) -> tuple[Array, bool]:
    """Its positions, and whether they are mirrored."""
    positions = primitive.attributes["position"]
    if member.matrix:
        matrix = np.frombuffer(member.matrix).reshape(4, 4)
        return moved(positions, matrix), bool(determinant(matrix) < 0)
    if not (member.palette and "joints" in primitive.attributes):
        return positions, False
    palette = np.frombuffer(member.palette).reshape(-1, 4, 4)
    posed, shares = np.zeros(positions.shape), np.zeros((len(positions), 1))
    for names in (names for names in JOINT_SETS if names[0] in primitive.attributes):
        for joints, weights in zip(*(primitive.attributes[name].T for name in names), strict=True):
            posed += weights[:, None] * moved(positions, palette[joints])
            shares += weights[:, None]
    return posed / shares, bool(np.sign(determinant(palette)).sum() < 0)


def _in_order(vertices: Array, triangles: Array) -> tuple[Array, Array]:
    """Each used vertex and each triangle once, and sorted."""
    if not len(triangles):
        return vertices, triangles.astype(np.uint32)
    is_used = np.zeros(len(vertices), bool)
    is_used[triangles] = True
    vertices, places = _sorted_rows(vertices[is_used])
    triangles = places[np.cumsum(is_used) - 1][triangles]
    from_lowest = (triangles.argmin(1)[:, None] + np.arange(3)) % 3
    return vertices, _sorted_rows(np.take_along_axis(triangles, from_lowest, 1))[0]


def _sorted_rows(rows: Array) -> tuple[Array, Array]:
    """The distinct ones in order, and which of those each row is."""
    firsts, numbers = distinct_rows(rows)
    order = np.lexsort(rows[firsts].T[::-1])
    places = np.empty(len(order), np.uint32)
    places[order] = np.arange(len(order))
    return rows[firsts[order]], places[numbers]
