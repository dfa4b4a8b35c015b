"""A font's table and pages. This lays the glyphs out by their sizes, and draws none."""

from collections.abc import Sequence
from functools import partial

from cook_rules.drafts.font import Face, FontDraft
from cook_rules.drafts.source import Linker, Part, Sibling, Source
from cook_rules.drafts.texture import TextureDraft
from cook_rules.errors import Misconfigured
from cook_rules.importers.atlas.layout import page_name
from cook_rules.importers.atlas.packer import Place, Size, pack
from cook_rules.importers.fonts.choosing import Choice, choose_glyphs
from cook_rules.importers.fonts.opening import open_faces
from cook_rules.importers.fonts.page import GlyphPage, Stamp, Style
from cook_rules.importers.fonts.wanted import Wanted
from cook_rules.importers.settings import ImportSettings
from pakformat.schema.font import REPLACEMENT, Font, FontPage, Glyph

_BLOCK = 4  # a page's sides are multiples of it, for a rule that compresses it
_MAX_PAGES = 256
_PAGE_SETTINGS = (("format", "r8"), ("implied_usage", "data"), ("implied_by", "its glyphs make"))


def baked_parts(source: Source, settings: ImportSettings) -> list[Part]:
    faces, style = open_faces(source, settings, takes_glyphs=True), _style_of(settings)
    wanted = Wanted(source, settings, faces)
    chosen = choose_glyphs(faces, wanted.characters, style.size)
    wanted.warn_of_missing(chosen.__contains__)
    wanted.warn_of_shaping(set(chosen))
    layout = _Layout(faces, chosen, style, min(settings.font_page_size, settings.max_size))
    pages = [
        Part("texture", page_name(number), partial(layout.page, number), implied=_PAGE_SETTINGS)
        for number in range(len(layout.page_sizes))
    ]
    return [Part("font", "", layout.table), *pages]


def _style_of(settings: ImportSettings) -> Style:
    if settings.font == "bitmap":
        return Style(settings.font_size, 0, is_rough=False)
    spread = settings.font_spread or min(max(settings.font_size // 8, 2), 32)
    return Style(settings.font_size, spread, is_rough=settings.quality == "fast")


class _Layout:
    """Characters that have one glyph share its rectangle."""

    def __init__(self, faces: list[Face], chosen: dict[int, Choice], style: Style, page_size: int) -> None:
        self._faces, self._chosen, self._style = faces, chosen, style
        sizes = {(own.face, own.glyph): self._size_of(own) for own in chosen.values() if not own.is_blank}
        self.page_sizes, places = _packed(tuple(sizes.values()), page_size // _BLOCK * _BLOCK)
        self._places = dict(zip(sizes, places, strict=True))

    def page(self, number: int, link: Linker) -> TextureDraft:
        stamps: dict[Face, list[Stamp]] = {}
        for (face, glyph), place in self._places.items():
            if place.page == number:
                stamps.setdefault(face, []).append(Stamp(glyph, place.x, place.y))
        # A mip would mix neighbours.
        return TextureDraft([GlyphPage(*self.page_sizes[number], self._style, stamps)], max_levels=1)

    def table(self, link: Linker) -> FontDraft:
        style, shaper = self._style, self._faces[0].shaper
        line, scale = shaper.get_font_extents("ltr"), style.size / shaper.face.upem
        heights = (line.ascender, -line.descender, line.ascender - line.descender + line.line_gap)
        ascent, descent, line_height = (self._snapped(height * scale) for height in heights)
        font = Font(
            "sdf" if style.spread else "bitmap", style.size, style.spread, ascent, descent, line_height
        )
        for number, size in enumerate(self.page_sizes):
            font.pages.append(FontPage(link(Sibling(page_name(number)), "texture").uuid, *size))
        font.glyphs = [self._glyph(character, own) for character, own in self._chosen.items()]
        spaced = {
            c: own.face for c, own in self._chosen.items() if own.advance and own.glyph and c != REPLACEMENT
        }
        return FontDraft(font, [(face, [c for c in spaced if spaced[c] is face]) for face in self._faces])

    def _glyph(self, character: int, own: Choice) -> Glyph:
        advance, margin = self._snapped(own.advance), self._style.margin
        if own.is_blank:
            return Glyph(character, 0, 0, 0, 0, 0, 0, 0, advance)
        (page, x, y), (width, height) = self._places[own.face, own.glyph], self._size_of(own)
        left, top = own.extent.left - margin, own.extent.top - margin
        return Glyph(character, page, x, y, width, height, left, top, advance)

    def _size_of(self, own: Choice) -> Size:
        return own.extent.width + 2 * self._style.margin, own.extent.height + 2 * self._style.margin

    def _snapped(self, texels: float) -> float:
        """A bitmap is sharp only on whole pixels."""
        return texels if self._style.spread else round(texels)


def _packed(sizes: tuple[Size, ...], side: int) -> tuple[list[Size], Sequence[Place]]:
    """There is always a page, for a blank glyph to name."""
    cure = "lower font_size, or raise font_page_size and any max_size"
    if (longest := max(map(max, sizes), default=0)) > side:
        raise Misconfigured(f"a glyph is {longest} texels long, and a page only {side}; {cure}")
    if sum(width * height for width, height in sizes) > _MAX_PAGES * side * side:
        raise Misconfigured(f"its glyphs would fill over {_MAX_PAGES} pages; {cure}")
    pages, places = pack(sizes, (side, side))
    return [
        (width + -width % _BLOCK, height + -height % _BLOCK) for width, height in pages or [(1, 1)]
    ], places
