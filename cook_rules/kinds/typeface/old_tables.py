"""Cuts down the two tables that HarfBuzz shapes with but cannot cut: `kern`, and a `cmap` that is not for Unicode."""

from collections.abc import Iterator
from io import BytesIO
from struct import iter_unpack
from typing import Any

from fontTools.ttLib import TTFont
from fontTools.varLib.featureVars import buildFeatureRecord, sortFeatureList

from cook_rules.drafts.font import Face, damaged_font

_UNICODE_ENCODINGS = {(0, 3), (0, 4), (3, 1), (3, 10)}  # each a platform and its encoding


def has_unicode_map(face: Face) -> bool:
    cmap = face.shaper.face.reference_table("cmap").data
    records = cmap[4 : 4 + 8 * int.from_bytes(cmap[2:4], "big")]
    return not _UNICODE_ENCODINGS.isdisjoint(iter_unpack(">HH4x", records))


def with_old_tables(cut: bytes, face: Face, old_glyphs: list[int]) -> bytes:
    """`old_glyphs` has the number in `face` of each glyph of `cut`."""
    if "kern" not in face.tags and has_unicode_map(face):
        return cut
    font, whole = TTFont(BytesIO(cut), recalcBBoxes=False, recalcTimestamp=False), face.tables()
    font.setGlyphOrder(names := [str(glyph) for glyph in old_glyphs])
    kept = set(names)
    try:
        if "kern" in whole:
            font["kern"] = kern = whole["kern"]
            kern.kernTables = [table for table in kern.kernTables if table.format == 0]
            for table in kern.kernTables:
                table.kernTable = {pair: n for pair, n in table.kernTable.items() if kept.issuperset(pair)}
            if "GPOS" in font:
                _keep_kerning_features(font["GPOS"].table, whole["GPOS"].table)
        if not has_unicode_map(face):
            font["cmap"] = whole["cmap"]
            for table in font["cmap"].tables:
                table.cmap = {code: glyph for code, glyph in table.cmap.items() if glyph in kept}
        font.save(mended := BytesIO())
    except Exception:  # fontTools raises all sorts
        raise damaged_font("its kern or cmap table cannot be read") from None
    return mended.getvalue()


def _keep_kerning_features(cut: Any, whole: Any) -> None:
    """A shaper turns to `kern` where GPOS has no such feature, so one that was cut to nothing is put back empty."""
    had, has = ({name for name, system in _systems(gpos) if _kerns(gpos, system)} for gpos in (whole, cut))
    if emptied := [system for name, system in _systems(cut) if name in had - has]:
        features = cut.FeatureList.FeatureRecord
        for system in emptied:
            system.FeatureIndex.append(len(features))
        features.append(buildFeatureRecord("kern", []))
        sortFeatureList(cut)


def _systems(gpos: Any) -> Iterator[tuple[tuple[str, str], Any]]:
    """Each language system, by its script and language."""
    for script in gpos.ScriptList.ScriptRecord if gpos.ScriptList else ():
        if script.Script.DefaultLangSys:
            yield (script.ScriptTag, ""), script.Script.DefaultLangSys
        yield from (((script.ScriptTag, own.LangSysTag), own.LangSys) for own in script.Script.LangSysRecord)


def _kerns(gpos: Any, system: Any) -> bool:
    return any(gpos.FeatureList.FeatureRecord[number].FeatureTag == "kern" for number in system.FeatureIndex)
