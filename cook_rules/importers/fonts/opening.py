"""Opens a face, and checks it. HarfBuzz takes a damaged table for an absent one, and would say nothing."""

from functools import partial
from io import BytesIO

import uharfbuzz
from fontTools.ttLib import TTFont
from fontTools.ttLib.sfnt import SFNTReader

from cook_rules.drafts.font import Axes, Face, damaged_font
from cook_rules.drafts.source import Source
from cook_rules.errors import CookError, Misconfigured
from cook_rules.importers.settings import ImportSettings

_MAGICS = (b"\0\1\0\0", b"OTTO", b"true", b"ttcf")
_NEEDED = ("cmap", "head", "hhea", "hmtx", "maxp")
_MAX_UNPACKED = 1 << 29


def open_faces(source: Source, settings: ImportSettings, takes_glyphs: bool) -> list[Face]:
    """The font and then its fallbacks. One that glyphs are taken from is part of this asset."""
    faces = [_open(source, settings.font_face, settings.font_axes)]
    _check_axes(faces[0], settings.font_axes)
    for tag in faces[0].ignored:
        if tag == "GPOS" or not takes_glyphs:
            source.warn(
                f"its {tag} table is damaged, so it is left out, as a shaper would; export the font again"
            )
    for path in settings.fallbacks:
        find = partial(source.find, consume=takes_glyphs)
        if not (fallback := find(path) or find("/" + path)):  # a rule's paths are from the top
            raise Misconfigured(f"its fallback {path} is no file that is cooked; correct that path")
        faces.append(_open(fallback, 0, settings.font_axes))
    return faces


def has_outlines(face: Face) -> bool:
    """A font of bitmaps may have an empty glyf table."""
    return any(len(face.shaper.face.reference_table(tag)) for tag in ("glyf", "CFF ", "CFF2"))


def _open(source: Source, number: int, axes: Axes) -> Face:
    data = _plain_font(source)
    count = uharfbuzz.Face(data).count
    if not count:
        raise damaged_font("its list of tables is cut short", source.path)
    if number >= count:
        names = (
            uharfbuzz.Face(data, own).get_name(uharfbuzz.OTNameIdPredefined.FULL_NAME) for own in range(count)
        )
        listed = ", ".join(f"{own} for {name or 'one with no name'}" for own, name in enumerate(names))
        raise Misconfigured(f"it has no face {number}; set font_face to {listed}")
    face = Face(source.path, data, source.sha256, number, axes)
    if fault := _fault_in(face):
        raise damaged_font(fault, source.path)
    return face


def _plain_font(source: Source) -> bytes:
    if source.data.startswith(_MAGICS):
        return source.data
    if source.data.startswith(b"wOF2"):
        raise CookError("WOFF2 is not read; use the font's TTF or OTF file", file=source.path)
    if not source.data.startswith(b"wOFF"):
        raise CookError("it is no TrueType or OpenType font; export or download it again", file=source.path)
    try:
        font = TTFont(BytesIO(source.data), recalcBBoxes=False, recalcTimestamp=False)
        if sum(table.origLength for table in font.reader.tables.values()) <= _MAX_UNPACKED:
            font.flavor = None
            font.save(plain := BytesIO())
            return plain.getvalue()
    except Exception:  # fontTools raises all sorts
        pass
    raise damaged_font("its tables cannot be unpacked", source.path)


def _fault_in(face: Face) -> str:
    try:
        tables = SFNTReader(BytesIO(face.data), fontNumber=face.number).tables
        _ = face.tags, face.shaper.face.axis_infos  # each tag must be text
    except Exception:  # fontTools raises all sorts
        return "its list of tables or of axes cannot be read"
    if any(table.offset + table.length > len(face.data) for table in tables.values()):
        return "it is cut short"
    if lacking := [tag for tag in _NEEDED if tag not in tables]:
        return f"it has no {lacking[0]} table"
    if not face.shaper.face.glyph_count:
        return "its maxp table cannot be read"
    return "" if len(face.shaper.face.unicodes) else "its cmap table gives no Unicode character a glyph"


def _check_axes(face: Face, axes: Axes) -> None:
    known = {axis.tag: (axis.min_value, axis.max_value) for axis in face.shaper.face.axis_infos}
    for tag, value in axes:
        if tag not in known or not known[tag][0] <= value <= known[tag][1]:
            listed = ", ".join(f"{name} from {low:g} to {high:g}" for name, (low, high) in known.items())
            cure = f"choose within {listed}" if known else "leave font_axes out, as the font is not variable"
            raise Misconfigured(f"it has no {tag} of {value:g}; {cure}")
