"""Fonts built in code, a shaper's view of one, and lines drawn from pages and by FreeType."""

from io import BytesIO
from pathlib import Path

import freetype
import numpy as np
import uharfbuzz
from fontTools.colorLib.builder import buildCOLR, buildCPAL
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.recordingPen import RecordingPen
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection, TTFont, newTable
from fontTools.ttLib.tables._k_e_r_n import KernTable_format_0
from fontTools.ttLib.tables.TupleVariation import TupleVariation

from tests.support.tools import missing

ADVANCE = 600  # in an em of 1000
CROSS = [(0, 250, 750, 500), (250, 0, 500, 750)]


def name_of(character):
    return character if character.isascii() and character.isalpha() else f"u{ord(character):04X}"


def font(characters, features="", extra=(), shapes=None, is_cff=False, is_variable=False, name="Tiny", **os2):
    """Each glyph is a box of its own height, unless `shapes` gives its boxes. At a weight of 900, it is 250 wider."""
    names = [".notdef", name_of(" "), *map(name_of, characters), *extra]
    boxes = {glyph: [(125, 0, 500, 500 + 10 * (n % 40))] for n, glyph in enumerate(names)}
    boxes |= {name_of(" "): []} | (shapes or {})
    builder = FontBuilder(1000, isTTF=not is_cff)
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord(character): name_of(character) for character in f" {characters}"})
    if is_cff:
        builder.setupCFF(
            name,
            {},
            {n: _drawn(T2CharStringPen(ADVANCE, None), boxes[n], -1).getCharString() for n in names},
            {},
        )
    else:
        builder.setupGlyf({glyph: _drawn(TTGlyphPen(None), boxes[glyph], 1).glyph() for glyph in names})
    builder.setupHorizontalMetrics(
        {n: (ADVANCE, min((box[0] for box in boxes[n]), default=0)) for n in names}
    )
    builder.setupHorizontalHeader(ascent=800, descent=-200, lineGap=100)
    notices = {"copyright": "© Tiny", "licenseDescription": "Use it freely"}
    builder.setupNameTable({"familyName": name, "styleName": "Regular", "fullName": name, **notices})
    builder.setupOS2(**{"fsType": 0} | os2)
    builder.setupPost()
    if is_variable:
        builder.setupFvar([("wght", 400, 400, 900, "Weight")], [])
        moves = [(0, 0), (0, 0), (250, 0), (250, 0), (0, 0), (250, 0), (0, 0), (0, 0)]
        builder.setupGvar({n: [TupleVariation({"wght": (0, 1, 1)}, moves)] for n in names if boxes[n]})
    if features:
        builder.addOpenTypeFeatures(features)
    return saved(builder.font)


def _drawn(pen, boxes, direction):
    for left, bottom, right, top in boxes:
        first, *rest = [(left, bottom), (left, top), (right, top), (right, bottom)][::direction]
        pen.moveTo(first)
        for point in rest:
            pen.lineTo(point)
        pen.closePath()
    return pen


def opened(data):
    return TTFont(BytesIO(data))


def saved(tables):
    tables.save(file := BytesIO())
    return file.getvalue()


def with_kern_table(data):
    tables, pairs = opened(data), KernTable_format_0()
    pairs.coverage, pairs.kernTable = 1, {("A", "V"): -151, ("O", "A"): 20}
    tables["kern"] = newTable("kern")
    tables["kern"].version, tables["kern"].kernTables = 0, [pairs]
    return saved(tables)


def woff(data):
    tables = opened(data)
    tables.flavor = "woff"
    return saved(tables)


def collection(*fonts):
    (together := TTCollection()).fonts = [*map(opened, fonts)]
    return saved(together)


def colored():
    tables = opened(font("AB"))
    tables["COLR"], tables["CPAL"] = buildCOLR({"A": [("B", 0)]}), buildCPAL([[(1, 0, 0, 1)]])
    return saved(tables)


def without(data, *tags):
    tables = opened(data)
    tables.recalcBBoxes = False
    for tag in tags:
        del tables[tag]
    return saved(tables)


def spoiled(data, tag):
    table = opened(data).reader.tables[tag]
    return data[: table.offset] + b"\x7f" * table.length + data[table.offset + table.length :]


def dejavu():
    path = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
    return path.read_bytes() if path.exists() else missing("fonts-dejavu-core")


def shaped(data, text, features=None, **properties):
    """Each glyph's outline and place, which do not depend on its number."""
    shaper, buffer, glyphs = uharfbuzz.Font(uharfbuzz.Face(data)), uharfbuzz.Buffer(), []
    buffer.add_str(text)
    for name, value in ({"language": "und"} | properties).items():
        setattr(buffer, name, value)
    buffer.guess_segment_properties()
    uharfbuzz.shape(shaper, buffer, features)
    for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        shaper.draw_glyph_with_pen(info.codepoint, pen := RecordingPen())
        glyphs.append((pen.value, place.position))
    return glyphs


def texels_of(texture):
    return np.frombuffer(texture.levels[0], np.uint8).reshape(texture.height, texture.width)


def _canvas(text, size):
    """And where the pen starts on it."""
    return np.zeros((size * 3 // 2, size * (len(text) + 1))), size // 4, size * 9 // 8


def drawn_from_pages(baked, pages, text, size):
    """As the shader in docs/fonts.md would, with a bilinear sampler."""
    (canvas, pen, baseline), scale = _canvas(text, size), size / baked.size
    for before, character in zip(f"\0{text}", text, strict=False):
        pen += baked.kerning(before, character) * scale
        glyph = baked.glyph(character)
        across = (np.arange(canvas.shape[1]) + 0.5 - pen) / scale - glyph.left
        down = (np.arange(canvas.shape[0]) + 0.5 - baseline) / scale - glyph.top
        columns, rows = (across >= 0) & (across < glyph.width), (down >= 0) & (down < glyph.height)
        values = _bilinear(pages[glyph.page], glyph.x + across[columns], glyph.y + down[rows])
        pixels = (values - 128) / 128 * baked.spread * scale
        canvas[np.ix_(rows, columns)] += np.clip(pixels + 0.5, 0, 1) if baked.spread else values / 255
        pen += glyph.advance * scale
    return canvas.clip(0, 1)


def _bilinear(page, across, down):
    for places in (down - 0.5, across - 0.5):
        low = np.floor(places).astype(int)
        share = (places - low)[:, None]
        page = (page.take(low, 0, mode="clip") * (1 - share) + page.take(low + 1, 0, mode="clip") * share).T
    return page


def drawn_by_freetype(data, text, size):
    """From the outlines, at the places that HarfBuzz gives."""
    face, (canvas, pen, baseline) = freetype.Face(BytesIO(data)), _canvas(text, size)
    face.set_pixel_sizes(0, size)
    for character, (_, place) in zip(text, shaped(data, text, {"liga": False}), strict=True):
        start = pen + place[0] * size / face.units_per_EM
        face.set_transform(freetype.Matrix(1 << 16, 0, 0, 1 << 16), freetype.Vector(round(start * 64), 0))
        face.load_char(character, freetype.FT_LOAD_RENDER | freetype.FT_LOAD_NO_HINTING)
        bitmap, left, top = face.glyph.bitmap, face.glyph.bitmap_left, baseline - face.glyph.bitmap_top
        texels = np.reshape(bitmap.buffer, (bitmap.rows, bitmap.width)) / 255
        canvas[top : top + bitmap.rows, left : left + bitmap.width] += texels
        pen += place[2] * size / face.units_per_EM
    return canvas.clip(0, 1)
