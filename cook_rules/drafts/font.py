"""A font before it is cut down or baked."""

from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from typing import TYPE_CHECKING, Any

from cook_rules.errors import CookError

if TYPE_CHECKING:
    from pakformat.schema.font import Font

Axes = tuple[tuple[str, float], ...]
LIBRARIES = ("fonttools", "freetype-py", "uharfbuzz")


def damaged_font(cause: str, file: str = "") -> CookError:
    return CookError(f"the font is damaged: {cause}; export or download it again", file=file)


class Face:
    """One face of a TrueType or OpenType file, at one place on its axes. `path` is only for errors."""

    def __init__(self, path: str, data: bytes, sha256: str, number: int, axes: Axes) -> None:
        self.path, self.data, self.number, self.axes = path, data, number, axes
        self.digest = f"{sha256} {number} {axes}"

    @cached_property
    def shaper(self) -> Any:
        """HarfBuzz's font, which measures in the font's own units."""
        import uharfbuzz

        font = uharfbuzz.Font(uharfbuzz.Face(self.data, self.number))
        font.set_variations(dict(self.axes))
        return font

    @cached_property
    def tags(self) -> set[str]:
        return set(self.shaper.face.table_tags)

    @property
    def ignored(self) -> list[str]:
        """Its tables for shaping that are damaged. Shapers go on without them, so games ship such fonts."""
        read = self.shaper.face
        is_read = {"GPOS": read.has_layout_positioning, "GSUB": read.has_layout_substitution}
        return [tag for tag in is_read if tag in self.tags and not is_read[tag]]

    def glyph_of(self, character: int) -> int:
        """0 if it has none."""
        return self.shaper.get_nominal_glyph(character) or 0

    def shape(self, *characters: int, features: dict[str, bool] | None = None) -> Any:
        """HarfBuzz's buffer. Its language is set, as the default is the machine's."""
        import uharfbuzz

        buffer = uharfbuzz.Buffer()
        buffer.add_codepoints(list(characters))
        buffer.language = "und"
        buffer.guess_segment_properties()
        uharfbuzz.shape(self.shaper, buffer, features)
        return buffer

    def tables(self) -> Any:
        """As fontTools reads them, with each glyph's number for its name."""
        import logging

        from fontTools.ttLib import TTFont

        logging.getLogger("fontTools").setLevel(logging.CRITICAL)  # it would print harmless quirks
        font = TTFont(BytesIO(self.data), fontNumber=self.number, lazy=True)
        font.setGlyphOrder([str(glyph) for glyph in range(self.shaper.face.glyph_count)])
        return font


@dataclass
class TypefaceDraft:
    face: Face
    characters: list[int]


@dataclass
class FontDraft:
    font: "Font"  # all but its kerning
    spaced: list[tuple[Face, list[int]]]  # each face, and the characters from it that may be kerned
