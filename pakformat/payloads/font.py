"""Writes and reads a font."""

from itertools import pairwise

import numpy as np

from pakformat.errors import require
from pakformat.schema.font import FONT, REPLACEMENT, Font
from pakformat.schema.frame import Reader, Writer

_KERNING = FONT.sections["kernings"].dtype


def encode_font(font: Font) -> bytes:
    kernings = np.array(sorted(map(tuple, font.kernings)), _KERNING)
    return Writer(FONT).finish(font, glyphs=sorted(font.glyphs), kernings=kernings)


def load_font(payload: bytes) -> Font:
    font: Font = Reader(FONT, payload).root()
    characters = [glyph.character for glyph in font.glyphs]
    require(characters[:1] == [REPLACEMENT], "it has no glyph to stand in for missing ones")
    require(all(a < b for a, b in pairwise(characters)), "its glyphs are out of order")
    for g in font.glyphs:
        page = font.pages[g.page]
        require(g.x + g.width <= page.width and g.y + g.height <= page.height, "a glyph is off its page")
    font.kernings = kernings = np.asarray(font.kernings, _KERNING)
    pairs = kernings["first"].astype(np.uint64) << np.uint64(32) | kernings["second"]
    require(bool((pairs[:-1] < pairs[1:]).all()), "its kerning is out of order")
    return font
