"""Lays sprites out on pages. The layout is all that an atlas's table and pages are made from, besides texels.

Each distinct picture gets a cell: its rectangle and its padding, rounded up to the grid. The grid is one block of
the smallest mip that is kept, so no block or texel of any level lies in two cells.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from cook_rules.drafts.texture import Box
from cook_rules.importers.atlas.packer import Size, pack

Point = tuple[int, int]


class Crop(NamedTuple):
    box: Box
    digest: str  # of its size and its texels


class Shape(NamedTuple):
    """What an atlas needs to know of a sprite's texels."""

    whole: Crop
    trimmed: Crop
    outline: tuple[Point, ...] = ()
    origin: Point = (0, 0)  # in its sheet
    frame: int | None = None  # of its animated file


class Measure(NamedTuple):
    """Of a file."""

    shapes: list[Shape]
    appearance: str
    is_lossy: bool
    durations: tuple[float, ...] = ()  # an animated file's own
    plays: int = 0


class Sort(NamedTuple):
    """A page is sRGB or linear as a whole, so only sprites of one sort share it."""

    usage: str
    is_y_down: bool


class Request(NamedTuple):
    """A sprite that is to be placed."""

    name: str
    path: str
    shape: Shape
    crop: Crop  # the part of it that is read
    pivot: tuple[float, float]
    borders: tuple[int, ...]
    sort: Sort
    is_lossy: bool
    is_frame: bool  # among several


class Fit(NamedTuple):
    """How a crop lies in its cell, along one axis. After the margin come `shift` more texels, and the rectangle."""

    shift: int
    before: int  # with `after`, the clear texels that the rectangle has round the crop
    crop: int
    after: int

    @property
    def length(self) -> int:
        return self.before + self.crop + self.after


class Spacing(NamedTuple):
    page_size: int
    padding: int
    level_count: int
    block: Size

    @property
    def margin(self) -> int:
        """The padding, or if that is more, the half texel that a sampler reaches in the smallest mip."""
        return max(self.padding, 1 << self.level_count >> 2)

    @property
    def grid(self) -> Size:
        return self.block[0] << self.level_count - 1, self.block[1] << self.level_count - 1

    def fits(self, sprite: Request) -> tuple[Fit, Fit]:
        box, whole = sprite.crop.box, sprite.shape.whole.box
        if not sprite.is_frame:
            return Fit(0, 0, box.width, 0), Fit(0, 0, box.height, 0)
        return (
            self._steady_fit(box.x, box.width, whole.width, sprite.pivot[0]),
            self._steady_fit(box.y, box.height, whole.height, sprite.pivot[1]),
        )

    def cell_size(self, fits: tuple[Fit, Fit]) -> Size:
        """In steps of the grid."""
        (across, down), margins, (x, y) = self.grid, 2 * self.margin, fits
        return -(-(x.shift + x.length + margins) // across), -(-(y.shift + y.length + margins) // down)

    def page_size_for(self, sprite: Request) -> int:
        (width, height), (across, down) = self.cell_size(self.fits(sprite)), self.grid
        return max(width * across, height * down)

    def _steady_fit(self, start: int, length: int, side: int, pivot: float) -> Fit:
        """Mips must average the same texels round the pivot in every frame, or what stands still would shimmer.

        The rectangle also holds all that the smallest mip and a bilinear sampler spread the crop over.
        """
        step, anchor, end = 1 << self.level_count - 1, math.floor(pivot), start + length
        seam = anchor - self.margin  # between two texels of the smallest mip
        before = min((start - seam) % step + step // 2, start)
        after = min((seam - end) % step + step // 2, side - end)
        return Fit((start - before - anchor) % step, before, length, after)


class Member(NamedTuple):
    """What the table says of a sprite, besides its cell."""

    name: str
    offset: Point
    full_size: Size
    pivot: tuple[float, float]
    borders: tuple[int, ...]
    outline: tuple[Point, ...]


class Texels(NamedTuple):
    """Where a cell's crop is read from."""

    path: str
    frame: int | None
    box: Box


class Cell(NamedTuple):
    box: Box
    digest: str
    fits: tuple[Fit, Fit]
    texels: Texels
    members: list[Member]  # all have the same texels
    is_lossy: bool

    def rectangle(self, margin: int) -> Box:
        x, y = self.fits
        return Box(self.box.x + margin + x.shift, self.box.y + margin + y.shift, x.length, y.length)


class PageLayout(NamedTuple):
    width: int
    height: int
    cells: list[Cell]
    sort: Sort


class Timeline(NamedTuple):
    """A sequence."""

    name: str
    extension: str  # that its name ends in, with the dot
    plays: int
    frames: list[tuple[str, float]]  # each one's sprite and seconds


class Layout(NamedTuple):
    margin: int
    level_count: int
    pages: list[PageLayout]
    timelines: list[Timeline]


def page_name(number: int) -> str:
    return f"page/{number}"


def lay_out(sprites: list[Request], spacing: Spacing) -> list[PageLayout]:
    """Each sprite must fit a page."""
    sorts = sorted({sprite.sort for sprite in sprites})
    return [
        page for sort in sorts for page in _pages_of((s for s in sprites if s.sort == sort), sort, spacing)
    ]


def _pages_of(sprites: Iterable[Request], sort: Sort, spacing: Spacing) -> list[PageLayout]:
    """Equal sizes go in order of their paths, so a change of colour moves nothing."""
    sharing: dict[tuple[str, tuple[Fit, Fit]], list[Request]] = {}
    for sprite in sorted(sprites, key=lambda sprite: sprite.path):
        sharing.setdefault((sprite.crop.digest, spacing.fits(sprite)), []).append(sprite)
    sizes, (across, down) = tuple(spacing.cell_size(fits) for _, fits in sharing), spacing.grid
    page_sizes, places = pack(sizes, (spacing.page_size // across, spacing.page_size // down))
    pages = [PageLayout(width * across, height * down, [], sort) for width, height in page_sizes]
    for ((digest, fits), alike), (width, height), place in zip(sharing.items(), sizes, places, strict=True):
        box = Box(place.x * across, place.y * down, width * across, height * down)
        members, is_lossy = [_member(sprite, fits) for sprite in alike], all(own.is_lossy for own in alike)
        pages[place.page].cells.append(Cell(box, digest, fits, _texels(alike[0]), members, is_lossy))
    return pages


def _member(sprite: Request, fits: tuple[Fit, Fit]) -> Member:
    box, whole = sprite.crop.box, sprite.shape.whole.box
    offset, full_size = (box.x - fits[0].before, box.y - fits[1].before), (whole.width, whole.height)
    return Member(sprite.name, offset, full_size, sprite.pivot, sprite.borders, sprite.shape.outline)


def _texels(sprite: Request) -> Texels:
    (x, y, width, height), (left, top) = sprite.crop.box, sprite.shape.origin
    return Texels(sprite.path, sprite.shape.frame, Box(left + x, top + y, width, height))
