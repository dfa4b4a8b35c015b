"""A font's page as a picture. Its glyphs are drawn only when its texels are asked for."""

import hashlib
from typing import NamedTuple

import numpy as np

from cook_rules.drafts.font import Face
from cook_rules.drafts.texture import Picture, Warn
from cook_rules.importers.fonts.rasterizer import Rasterizer
from cook_rules.versions import code_version, library_versions
from pakformat.arrays import Array


class Style(NamedTuple):
    size: int
    spread: int  # 0 for coverage
    is_rough: bool

    @property
    def margin(self) -> int:
        """Round each glyph. Coverage has a clear texel, for a filter to fade into."""
        return self.spread or 1


class Stamp(NamedTuple):
    glyph: int
    x: int  # of its margin's corner
    y: int


class GlyphPage(Picture):
    def __init__(self, width: int, height: int, style: Style, stamps: dict[Face, list[Stamp]]) -> None:
        self.width, self.height, self._style, self._stamps = width, height, style, stamps
        glyphs = [(face.digest, own) for face, own in stamps.items()]
        made_of = (width, height, style, glyphs, library_versions("freetype-py"))
        self.digest = hashlib.sha256(ascii(made_of).encode()).hexdigest() + code_version(__name__)

    def pixels(self, level: int = 0, warn: Warn = lambda _: None) -> Array:
        page, style = np.zeros((self.height, self.width), np.uint8), self._style
        for face, stamps in self._stamps.items():
            with Rasterizer(face, style.size, style.spread) as rasterizer:
                for glyph, x, y in stamps:
                    texels = self._draw(rasterizer, glyph)
                    page[y : y + len(texels), x : x + texels.shape[1]] = texels
        return np.dstack([page, page, page, np.full_like(page, 255)])

    def _draw(self, rasterizer: Rasterizer, glyph: int) -> Array:
        if not self._style.spread:
            return np.pad(rasterizer.coverage(glyph), self._style.margin)
        return rasterizer.rough_distances(glyph) if self._style.is_rough else rasterizer.distances(glyph)
