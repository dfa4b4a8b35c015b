"""What numpy is slow at for arrays of many short rows. A row is a multiple of four bytes long."""

import numpy as np

from cook_rules.native import mesh as kernel
from pakformat.arrays import Array

_MAX_ROWS = 2**31 - 1


def distinct_rows(*arrays: Array) -> tuple[Array, Array]:
    """The first of each distinct row of the arrays side by side, in order, and which of those each row is."""
    return _distinct(np.zeros(len(arrays[0]), np.uint32), arrays)


def distinct_corners(indices: Array, *arrays: Array) -> tuple[Array, Array]:
    """As `distinct_rows`, and quicker where the first array holds the numbers of vertices."""
    indices = np.ascontiguousarray(indices, np.uint32)
    firsts, leaders = np.empty(int(indices.max(initial=0)) + 1, np.uint32), np.empty_like(indices)
    kernel.lead_by_index(indices, len(indices), firsts, leaders)
    return _distinct(leaders, arrays)


def take_rows(values: Array, rows: Array) -> Array:
    """As `values[rows]`, which would first copy `rows` as 64-bit numbers."""
    values, rows = np.ascontiguousarray(values), np.ascontiguousarray(rows, np.uint32)
    if rows.max(initial=0) >= len(values):
        raise IndexError(f"there is no row {rows.max(initial=0)} among {len(values)}")
    taken = np.empty((len(rows), *values.shape[1:]), values.dtype)
    kernel.take_rows(values, _words_a_row(values), rows, len(rows), taken)
    return taken


def column_bounds(values: Array) -> Array:
    """A row of the least and a row of the most, as 32-bit floats."""
    count, width = values.shape
    assert count and 2 <= width <= 4
    bounds = np.empty((2, width), np.float32)
    kernel.bound_columns(np.ascontiguousarray(values, np.float32), count, width, bounds)
    return bounds


def _distinct(leaders: Array, arrays: tuple[Array, ...]) -> tuple[Array, Array]:
    count = len(leaders)
    if count > _MAX_ROWS:
        raise MemoryError
    scratch = np.empty(2 * count, np.uint32)  # what is not touched costs nothing
    for array in arrays:
        # Adding zero turns -0.0 into 0.0, so that equal numbers are equal bytes.
        rows = np.ascontiguousarray(array + 0 if array.dtype.kind == "f" else array)
        kernel.refine_leaders(rows, count, _words_a_row(rows), leaders, scratch)
    return scratch[: kernel.number_leaders(leaders, count, scratch)].copy(), leaders


def _words_a_row(values: Array) -> int:
    words, odd_bytes = divmod(values[:1].nbytes, 4)
    assert not odd_bytes
    return words
