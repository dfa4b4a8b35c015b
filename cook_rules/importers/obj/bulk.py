"""The bulk of an OBJ, which is its vertices and elements, as `native/models/obj.c` reads it."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from cook_rules.native import models as kernel
from pakformat.arrays import Array

_GROWTH = 4
# The type of a row, for each of Bulk's fields.
_ROWS: list[DTypeLike] = ["3f4", "2f4", "3f4", kernel.Color, "i4", "u4", "i4", "i4", "i4"]


class Bulk(NamedTuple):
    positions: Array
    uvs: Array
    normals: Array
    colors: Array  # a record for each vertex that has one
    # For each face, line or point statement: how many corners it has, and its line.
    sizes: Array
    lines: Array
    # For each corner: indices from 0, which may be out of range.
    corner_positions: Array
    corner_uvs: Array
    corner_normals: Array


class Remark(NamedTuple):
    """A statement that the kernel leaves to us or refuses, or the first of a run of elements."""

    keyword: int
    fault: int
    line: int
    start: int  # in the text
    end: int
    elements: int  # how many come before it
    corners: int


assert Remark._fields == kernel.Remark.names


class BulkReader:
    def __init__(self) -> None:
        self._counts = np.zeros((), kernel.Counts)
        self._arrays = Bulk(*(np.empty(0, row) for row in _ROWS))

    def read(self, block: bytes) -> list[Remark]:
        """Takes the next of `statements.blocks`."""
        text, room = block + b"\n", len(block) // 2 + 1
        self._arrays = Bulk(*map(partial(_with_room, room), self._arrays, self._used()))
        remarks = np.empty(room, kernel.Remark)
        count = kernel.read_obj_text(text, len(text), self._counts, *self._arrays, remarks)
        self._counts["lines"] -= 1  # the next block starts with the end of this one's last line
        return list(map(Remark._make, remarks[:count].tolist()))

    def finish(self) -> Bulk:
        return Bulk(*(array[:used] for array, used in zip(self._arrays, self._used(), strict=True)))

    def _used(self) -> list[int]:
        """How many rows of each array are filled."""
        vertices = self._counts["vertices"].tolist()
        colors, elements, corners = (int(self._counts[name]) for name in ("colors", "elements", "corners"))
        return [*vertices, colors, elements, elements, corners, corners, corners]


def _with_room(room: int, array: Array, used: int) -> Array:
    if len(array) >= used + room:
        return array
    # Rows take up memory only once they are written, so to grow by leaps costs little.
    grown = np.empty((_GROWTH * used + room, *array.shape[1:]), array.dtype)
    grown[:used] = array[:used]
    return grown
