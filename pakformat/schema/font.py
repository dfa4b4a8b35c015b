"""`.zfont`: where each glyph lies on a font's pages, and how glyphs are spaced."""

from bisect import bisect_left
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Annotated, NamedTuple

from pakformat.arrays import Array
from pakformat.schema.fields import F32, U16, U32, Choice, Count, Index, Uuid
from pakformat.schema.records import Layout, Section, record_of

FONT_MODES = ("bitmap", "sdf")
REPLACEMENT = 0  # the `character` of the glyph that stands in for a missing one


class FontPage(NamedTuple):
    """A texture that holds glyphs in its red channel."""

    texture: Uuid
    width: Count
    height: Count


class Glyph(NamedTuple):
    """In texels, with Y down. They are in the order of their characters."""

    character: U32  # its code point; the first glyph has 0, and stands in for any that is missing
    page: Annotated[int, Index("pages")]
    x: U16  # with the next three, its rectangle on the page, which is empty for a space
    y: U16
    width: U16
    height: U16
    left: F32  # with the next, the rectangle's top left corner, from the pen on the baseline
    top: F32
    advance: F32  # how far it moves the pen


class Kerning(NamedTuple):
    """They are in the order of `first`, and then of `second`."""

    first: U32  # with the next, the code points of two neighbours
    second: U32
    amount: F32  # texels to add to the first's advance


@dataclass
class Font:
    """Glyphs at one size, with measures in texels. Its pages are its dependencies."""

    mode: Annotated[str, Choice("zpkg_font_mode", FONT_MODES, "ZPKG_FONT_")]
    size: Count  # of an em
    spread: U32  # a texel of v out of 255 is (v - 128) / 128 times this far inside its glyph; 0 for a bitmap
    ascent: F32  # above the baseline
    descent: F32  # below it
    line_height: F32  # from one baseline to the next
    pages: list[FontPage] = field(default_factory=list)
    glyphs: list[Glyph] = field(default_factory=list)
    kernings: Array | list[Kerning] = field(default_factory=list)

    @property
    def replacement(self) -> Glyph:
        return self.glyphs[0]

    def glyph(self, character: str) -> Glyph | None:
        place = bisect_left(self.glyphs, wanted := ord(character), key=attrgetter("character"))
        return next((own for own in self.glyphs[place : place + 1] if own.character == wanted), None)

    def kerning(self, first: str, second: str) -> float:
        wanted = ord(first), ord(second)
        place = bisect_left(self.kernings, wanted, key=lambda pair: (pair[0], pair[1]))
        found = self.kernings[place : place + 1]
        return next((float(pair[2]) for pair in found if (pair[0], pair[1]) == wanted), 0.0)


FONT = Layout(
    "font",
    b"ZFNT",
    Font,
    Section("pages", record_of(FontPage), "page_count"),
    Section("glyphs", record_of(Glyph), "glyph_count"),
    Section("kernings", record_of(Kerning), "kerning_count", dtype=record_of(Kerning).dtype),
)
