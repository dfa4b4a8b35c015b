"""Kerning as HarfBuzz applies it. The font's tables only say which pairs to ask it about, as all would be too many."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from cook_rules.drafts.font import Face, damaged_font

_PAIR_LOOKUP, _EXTENSION_LOOKUP = 2, 9
# Each character keeps its own glyph, so that "fi" is kerned as two.
_NO_SUBSTITUTION = dict.fromkeys(("calt", "ccmp", "clig", "liga", "locl", "ltra", "rclt", "rlig"), False)

Pair = tuple[str, str]  # of glyphs, as fontTools names them


def kerned_pairs(face: Face, characters: list[int]) -> Iterator[tuple[int, int, int]]:
    """Two characters, and how much further apart they stand than the first's advance, in the font's units."""
    by_glyph: dict[str, list[int]] = {}
    for character in characters:
        by_glyph.setdefault(str(face.glyph_of(character)), []).append(character)
    try:
        pairs = set(_listed_pairs(face, set(by_glyph)))
    except Exception:  # fontTools raises all sorts
        raise damaged_font("its kerning cannot be read", face.path) from None
    for first_glyph, second_glyph in pairs:
        advance = face.shaper.get_glyph_h_advance(int(first_glyph))
        for first, second in product(by_glyph[first_glyph], by_glyph[second_glyph]):
            shaped = face.shape(first, second, features=_NO_SUBSTITUTION)
            if len(shaped) == 2 and shaped.direction == "ltr":
                one, other = shaped.glyph_positions
                yield first, second, one.x_advance - one.x_offset + other.x_offset - advance


def _listed_pairs(face: Face, glyphs: set[str]) -> Iterator[Pair]:
    font = face.tables()
    for table in font["kern"].kernTables if "kern" in font else ():
        yield from filter(glyphs.issuperset, getattr(table, "kernTable", ()))
    for table in _pair_tables(font["GPOS"].table) if face.shaper.face.has_layout_positioning else ():
        yield from (_single_pairs if table.Format == 1 else _class_pairs)(table, glyphs)


def _pair_tables(gpos: Any) -> Iterator[Any]:
    records = gpos.FeatureList.FeatureRecord if gpos.FeatureList else ()
    kerning = (record.Feature for record in records if record.FeatureTag in ("kern", "dist"))
    for number in {number for feature in kerning for number in feature.LookupListIndex}:
        lookup = gpos.LookupList.Lookup[number]
        for table in lookup.SubTable:
            if lookup.LookupType == _PAIR_LOOKUP:
                yield table
            elif lookup.LookupType == _EXTENSION_LOOKUP and table.ExtensionLookupType == _PAIR_LOOKUP:
                yield table.ExtSubTable


def _single_pairs(table: Any, glyphs: set[str]) -> Iterator[Pair]:
    for first, seconds in zip(table.Coverage.glyphs, table.PairSet, strict=False):
        if first in glyphs:
            yield from (
                (first, own.SecondGlyph) for own in seconds.PairValueRecord if own.SecondGlyph in glyphs
            )


def _class_pairs(table: Any, glyphs: set[str]) -> Iterator[Pair]:
    second_classes = _by_class(table.ClassDef2, glyphs)
    for number, firsts in _by_class(table.ClassDef1, glyphs.intersection(table.Coverage.glyphs)).items():
        records = table.Class1Record[number].Class2Record
        for second_number, seconds in second_classes.items():
            if _adjusts(records[second_number]):
                yield from product(firsts, seconds)


def _by_class(definition: Any, glyphs: set[str]) -> dict[int, list[str]]:
    classes: dict[int, list[str]] = {}
    for glyph in glyphs:
        classes.setdefault(definition.classDefs.get(glyph, 0) if definition else 0, []).append(glyph)
    return classes


def _adjusts(record: Any) -> bool:
    """In a variable font, a value of 0 may have a table of its changes beside it."""
    values = (getattr(record, name, None) for name in ("Value1", "Value2"))
    return any(any(vars(value).values()) for value in values if value)
