"""The settings of an atlas's sprites. They belong to no kind, so they are in no texture's key."""

import contextlib
import re
from typing import Annotated, NamedTuple

from cook_rules.drafts.texture import MAX_TEXTURE_SIDE, Box
from cook_rules.errors import CookError
from cook_rules.parsing import values

MAX_CELLS = 16384
_PIVOT_STEPS = 256  # in a texel: few enough for a 32-bit float to hold every corner of a quad exactly
_ACROSS, _DOWN = {"left": 0.0, "right": 1.0}, {"top": 0.0, "bottom": 1.0}
_PLACE = re.compile(r"cent(?:er|re)|(top|bottom)?[-_ ]?(left|right)?")
_length = values.whole_number(0, MAX_TEXTURE_SIDE)
_count = values.whole_number(1, MAX_TEXTURE_SIDE)


class Pivot(NamedTuple):
    """Each coordinate is a share of the picture's side, plus texels."""

    shares: tuple[float, ...] = (0, 0)
    texels: tuple[float, ...] = (0, 0)

    def within(self, width: int, height: int) -> tuple[float, float]:
        x, y = (self.shares[axis] * side + self.texels[axis] for axis, side in enumerate((width, height)))
        return round(x * _PIVOT_STEPS) / _PIVOT_STEPS, round(y * _PIVOT_STEPS) / _PIVOT_STEPS


class Grid(NamedTuple):
    """It has either counts, or a cell's size."""

    columns: int
    rows: int
    width: int
    height: int
    margin: int  # round the sheet
    spacing: int  # between cells
    frames: int  # 0: up to the last cell that is not clear

    def cells(self, width: int, height: int) -> list[Box]:
        """Row by row."""
        lefts, cell_width = self._cut(width, self.columns, self.width, "width", "columns")
        tops, cell_height = self._cut(height, self.rows, self.height, "height", "rows")
        if (count := len(lefts) * len(tops)) > MAX_CELLS:
            raise CookError(f"its grid has {count} cells, and the limit is {MAX_CELLS}; split the sheet")
        if self.frames > count:
            raise CookError(f"its grid has {count} cells, and not {self.frames} frames; correct the grid")
        return [Box(x, y, cell_width, cell_height) for y in tops for x in lefts][: self.frames or None]

    def _cut(self, side: int, count: int, cell: int, measure: str, noun: str) -> tuple[range, int]:
        room = side - 2 * self.margin + self.spacing
        step = room // count if count else cell + self.spacing
        if step <= self.spacing or room < step or room % (count or step):
            into = f"{count} {noun}" if count else f"cells of {cell}"
            gaps = f", with margin {self.margin} and spacing {self.spacing}" * bool(
                self.margin or self.spacing
            )
            raise CookError(
                f"its {measure} of {side} does not divide into {into}{gaps}; correct its grid, or resize the sheet"
            )
        return range(self.margin, self.margin + room, step), step - self.spacing


def _items(value: object) -> list[str]:
    """A list, or a sidecar's text with commas."""
    items = value if isinstance(value, list | tuple) else str(value).strip().strip("[]").split(",")
    return [str(item).strip().lower() for item in items]


def _pivot(value: object) -> Pivot:
    items = _items(value)
    if len(items) == 1 and items[0] and (place := _PLACE.fullmatch(items[0])):
        return Pivot((_ACROSS.get(place[2], 0.5), _DOWN.get(place[1], 0.5)))
    share, length = values.number_from(0, 1), values.number_from(-MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE)
    with contextlib.suppress(ValueError):
        x, y = ((0, length(item[:-2])) if item.endswith("px") else (share(item), 0) for item in items)
        return Pivot((x[0], y[0]), (x[1], y[1]))
    raise ValueError(
        'a place such as "center" or "bottom_left", shares of the size from 0 to 1 such as [0.5, 1], '
        'or texels such as ["8px", "15px"]'
    )


def _borders(value: object) -> tuple[int, ...]:
    with contextlib.suppress(ValueError):
        if len(sides := tuple(map(_length, _items(value)))) in (1, 4):
            return sides * (4 // len(sides))
    raise ValueError("a number of texels, or four of them for left, top, right and bottom")


def _grid(value: object) -> Grid | None:
    if str(value).strip().lower() == "none":
        return None
    with contextlib.suppress(ValueError):
        table = {key.strip().lower(): item for key, item in values.table(value, "").items()}
        margin, spacing, frames = (_length(table.pop(key, 0)) for key in ("margin", "spacing", "frames"))
        if table.keys() == {"cell"} and len(sides := list(map(_count, _items(table["cell"])))) in (1, 2):
            return Grid(0, 0, sides[0], sides[-1], margin, spacing, frames)
        if table and table.keys() <= {"columns", "rows"}:
            columns, rows = (_count(table.get(key, 1)) for key in ("columns", "rows"))
            return Grid(columns, rows, 0, 0, margin, spacing, frames)
    raise ValueError(
        "a table such as {columns = 4, rows = 2} or {cell = [16, 24]}, which may add margin, spacing and frames"
    )


def _outline_vertices(value: object) -> int:
    with contextlib.suppress(ValueError):
        if (count := values.whole_number(0, 255)(value)) not in (1, 2, 3):
            return count
    raise ValueError("a whole number from 4 to 255, or 0 for no outline")


def _frame_rate(value: object) -> float:
    with contextlib.suppress(ValueError):
        if 0.001 <= (rate := values.number(value)) <= 1000:
            return rate
    raise ValueError("frames a second, from 0.001 to 1000")


class SpriteSettings(NamedTuple):
    pivot: Annotated[Pivot, _pivot] = Pivot()
    borders: Annotated[tuple[int, ...], _borders] = (0, 0, 0, 0)
    frame_rate: Annotated[float | None, _frame_rate] = None
    frame_loop: Annotated[bool | None, values.boolean] = None
    grid: Annotated[Grid | None, _grid] = None
    outline_vertices: Annotated[int, _outline_vertices] = 0
    outline_alpha: Annotated[float, values.number_from(0, 1)] = 0.1


# These need texels, so they are settled before a file is scanned. The last is a texture's setting too.
MEASURING_SETTINGS = ("grid", "outline_vertices", "outline_alpha", "all_frames")
