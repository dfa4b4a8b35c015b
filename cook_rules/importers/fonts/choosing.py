"""Chooses the face and glyph for each character that is to be baked, and measures it."""

from collections.abc import Iterator
from typing import NamedTuple

from cook_rules.drafts.font import Face
from cook_rules.errors import CookError
from cook_rules.importers.fonts.opening import has_outlines
from cook_rules.importers.fonts.rasterizer import Extent, Rasterizer
from cook_rules.importers.fonts.wanted import is_invisible, is_mark, is_space
from pakformat.schema.font import REPLACEMENT

_NOTHING = Extent(0, 0, 0, 0)
_CURE = 'set font = "subset", and draw it with a text library'


class Choice(NamedTuple):
    face: Face
    glyph: int
    extent: Extent
    advance: float  # in texels

    @property
    def is_blank(self) -> bool:
        return not (self.extent.width and self.extent.height)


def choose_glyphs(faces: list[Face], characters: set[int], size: int) -> dict[int, Choice]:
    """Each comes from the first face that has it. A shaper makes up the spaces that none has."""
    main = faces[0]
    chosen = {character: Choice(main, 0, _NOTHING, 0) for character in characters if is_invisible(character)}
    for face in faces:
        if not has_outlines(face):
            cure = _CURE if face.tags & {"CBDT", "sbix"} else 'pack it whole with font = "copy"'
            raise CookError(f"it has no outlines to bake; {cure}", file=face.path)
        glyphs = {c: glyph for c in characters.difference(chosen) if (glyph := face.glyph_of(c))}
        chosen |= _measured(face, glyphs | ({REPLACEMENT: 0} if face is main else {}), size)
    for space in filter(is_space, characters.difference(chosen)):
        width = sum(place.x_advance for place in main.shape(space).glyph_positions)
        chosen[space] = Choice(main, 0, _NOTHING, width * size / main.shaper.face.upem)
    if chosen[REPLACEMENT].is_blank and ord("?") in chosen:
        chosen[REPLACEMENT] = chosen[ord("?")]
    return dict(sorted(chosen.items()))


def _measured(face: Face, glyphs: dict[int, int], size: int) -> Iterator[tuple[int, Choice]]:
    scale, has_colors = size / face.shaper.face.upem, face.tags & {"COLR", "CBDT", "sbix", "SVG "}
    with Rasterizer(face, size) as rasterizer:
        for character, glyph in sorted(glyphs.items()):
            if has_colors and glyph and _is_colored(face, glyph):
                cause = f"its U+{character:04X} is in colour, and a page has one channel"
                raise CookError(f"{cause}; {_CURE}", file=face.path)
            extent, advance = rasterizer.measure(glyph), face.shaper.get_glyph_h_advance(glyph) * scale
            if is_mark(character):  # a monospaced font gives it a cell of its own
                extent, advance = extent._replace(left=extent.left - round(advance)), 0
            yield character, Choice(face, glyph, extent, advance)


def _is_colored(face: Face, glyph: int) -> bool:
    read = face.shaper.face
    is_layered = read.get_glyph_color_layers(glyph) or read.glyph_has_color_paint(glyph)
    return bool(
        is_layered or read.get_glyph_color_svg(glyph).data or face.shaper.get_glyph_color_png(glyph).data
    )
