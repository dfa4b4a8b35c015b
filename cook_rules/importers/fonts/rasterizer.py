"""Glyphs as FreeType draws them, without hinting."""

from ctypes import byref, c_int, c_long, string_at
from typing import NamedTuple, Self

import numpy as np
from freetype import raw as ft

from cook_rules.drafts.font import Face, damaged_font
from pakformat.arrays import Array

_EDGE = 128  # a distance field's value on the outline
# A wholly covered or wholly clear texel's centre is half a texel from the outline. FreeType's curves stray a little.
_LEAST_DISTANCE = 0.3
_MAY_OVERLAP = 0x40  # FT_OUTLINE_OVERLAP


class Extent(NamedTuple):
    """Of a glyph's texels, from the pen, with Y down."""

    left: int
    top: int
    width: int
    height: int


class Rasterizer:
    """It has a FreeType of its own, since the spread belongs to the library and a farm's workers have threads."""

    def __init__(self, face: Face, size: int, spread: int = 0) -> None:
        self._face, self._size, self._spread = face, size, spread
        self._library, self._handle = ft.FT_Library(), ft.FT_Face()

    def __enter__(self) -> Self:
        face = self._face
        if ft.FT_Init_FreeType(byref(self._library)):
            raise MemoryError
        length, number = c_long(len(face.data)), c_long(face.number)
        failure = ft.FT_New_Memory_Face(self._library, face.data, length, number, byref(self._handle))
        if failure or self._set_axes() or ft.FT_Set_Pixel_Sizes(self._handle, 0, self._size):
            self.__exit__()
            raise damaged_font("FreeType cannot open it", face.path)
        for renderer in (b"sdf", b"bsdf") if self._spread else ():
            ft.FT_Property_Set(self._library, renderer, b"spread", byref(c_int(self._spread)))
        self._slot = self._handle.contents.glyph
        return self

    def __exit__(self, *_: object) -> None:
        ft.FT_Done_FreeType(self._library)

    def measure(self, glyph: int) -> Extent:
        """Of its coverage. It draws nothing."""
        self._load(glyph)
        slot = self._slot.contents
        return Extent(slot.bitmap_left, -slot.bitmap_top, slot.bitmap.width, slot.bitmap.rows)

    def coverage(self, glyph: int) -> Array:
        self._load(glyph)
        if self._spread:  # edges that lie on one another would count twice, and show as a lump when magnified
            self._slot.contents.outline.flags |= _MAY_OVERLAP
        return self._drawn(glyph, ft.FT_RENDER_MODES["FT_RENDER_MODE_NORMAL"])

    def rough_distances(self, glyph: int) -> Array:
        """Estimated from its coverage, and larger than that by the spread on each side."""
        self.coverage(glyph)
        return self._drawn(glyph, ft.FT_RENDER_MODES["FT_RENDER_MODE_SDF"])

    def distances(self, glyph: int) -> Array:
        """Measured to its outline, unless contours overlap or run the wrong way. Few fonts say so, so this looks."""
        coverage, spread = self.coverage(glyph), self._spread
        self._load(glyph)
        if not ft.FT_Render_Glyph(self._slot, ft.FT_RENDER_MODES["FT_RENDER_MODE_SDF"]):
            field, least = self._texels(), _LEAST_DISTANCE * _EDGE / spread
            within = field[spread:-spread, spread:-spread]
            inside, outside = within[coverage == 255], within[coverage == 0]
            if inside.min(initial=255) >= _EDGE + least and outside.max(initial=0) <= _EDGE - least:
                return field
        return self.rough_distances(glyph)

    def _set_axes(self) -> int:
        given, axes = dict(self._face.axes), self._face.shaper.face.axis_infos
        if not any(axis.tag in given for axis in axes):
            return 0
        places = [round(given.get(axis.tag, axis.default_value) * 0x10000) for axis in axes]
        return ft.FT_Set_Var_Design_Coordinates(
            self._handle, len(places), (ft.FT_Fixed * len(places))(*places)
        )

    def _load(self, glyph: int) -> None:
        flags = ft.FT_LOAD_FLAGS["FT_LOAD_NO_HINTING"] | ft.FT_LOAD_FLAGS["FT_LOAD_NO_BITMAP"]
        if ft.FT_Load_Glyph(self._handle, glyph, flags):
            raise damaged_font(f"its glyph {glyph} cannot be read", self._face.path)

    def _drawn(self, glyph: int, mode: int) -> Array:
        if ft.FT_Render_Glyph(self._slot, mode):
            raise damaged_font(f"its glyph {glyph} cannot be drawn", self._face.path)
        return self._texels()

    def _texels(self) -> Array:
        bitmap = self._slot.contents.bitmap
        rows = np.frombuffer(string_at(bitmap.buffer, bitmap.rows * bitmap.pitch), np.uint8)
        return rows.reshape(bitmap.rows, bitmap.pitch)[:, : bitmap.width]
