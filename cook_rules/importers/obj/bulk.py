"""The bulk of an OBJ, which is its vertices and elements, as `native/models/obj.c` reads it."""

from typing import NamedTuple

import numpy as np

from cook_rules.native.library import call
from pakformat.arrays import Array

# These follow the C.
FACE, LINE, POINT, OTHER = range(3, 7)
SOUND, BAD_POSITION, BAD_UV, BAD_NORMAL, BAD_COLOR, BAD_CORNER = range(6)
NO_INDEX, MAX_INDEX = -1, 2**31 - 1
_LINES, _POSITIONS, _UVS, _NORMALS, _COLORS, _ELEMENTS, _CORNERS = range(7)
_GROWTH = 4
_COLOR = np.dtype([("vertex", "u4"), ("channels", "u4"), ("rgba", "f4", 4)])
# For each of Bulk's fields: the count that it follows, and the type of a row.
_ARRAYS = [
    (_POSITIONS, np.dtype("3f4")),
    (_UVS, np.dtype("2f4")),
    (_NORMALS, np.dtype("3f4")),
    (_COLORS, _COLOR),
    *[(_ELEMENTS, np.dtype(name)) for name in ("i4", "u4")],
    *[(_CORNERS, np.dtype("i4"))] * 3,
]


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


class BulkReader:
    def __init__(self) -> None:
        self._counts = np.zeros(_CORNERS + 1, np.int64)
        self._arrays = [np.empty(0, row) for _, row in _ARRAYS]

    def read(self, block: bytes) -> list[Remark]:
        """Takes the next of `statements.blocks`."""
        text, room = block + b"\n", len(block) // 2 + 1
        self._reserve(room)
        remarks = np.empty((room, len(Remark._fields)), np.int64)
        count = call("read_obj_text", text, len(text), self._counts, *self._arrays, remarks)
        self._counts[_LINES] -= 1  # the next block starts with the end of this one's last line
        return list(map(Remark._make, remarks[:count].tolist()))

    def finish(self) -> Bulk:
        counts = self._counts.tolist()
        return Bulk(
            *(array[: counts[count]] for array, (count, _) in zip(self._arrays, _ARRAYS, strict=True))
        )

    def _reserve(self, room: int) -> None:
        counts = self._counts.tolist()
        for number, (count, row) in enumerate(_ARRAYS):
            if len(old := self._arrays[number]) < (used := counts[count]) + room:
                # Rows take up memory only once they are written, so to grow by leaps costs little.
                self._arrays[number] = np.empty(_GROWTH * used + room, row)
                self._arrays[number][:used] = old[:used]
