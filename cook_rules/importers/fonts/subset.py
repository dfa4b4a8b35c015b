"""A font that is to be cut down, and the characters that a shaper may ask it for."""

import unicodedata

from cook_rules.drafts.font import Face, TypefaceDraft
from cook_rules.drafts.source import Part, Source
from cook_rules.errors import CookError
from cook_rules.importers.fonts.opening import has_outlines, open_faces
from cook_rules.importers.fonts.rasterizer import Rasterizer
from cook_rules.importers.fonts.wanted import JAMO, Wanted
from cook_rules.importers.settings import ImportSettings

_NO_SUBSETTING = 0x100  # in OS/2's fsType
_DOTTED_CIRCLE = 0x25CC  # shown under a mark that has no letter
_PRESENTATION_FORMS = range(0xFB50, 0xFF00)  # Arabic and vertical ones, for a font without those features
_THAI, _OLD_THAI_FORMS = range(0xE00, 0xE80), range(0xF700, 0xF71B)
# What shapers take a character apart into, or put in its place, though Unicode has no canonical decomposition.
_SHAPERS_PIECES = {
    0x0E33: (0x0E4D, 0x0E32),
    0x0EB3: (0x0ECD, 0x0EB2),
    0x2011: (0x2010,),
    **dict.fromkeys((0x17BE, 0x17BF, 0x17C0, 0x17C4, 0x17C5), (0x17C1,)),
}


def subset_part(source: Source, settings: ImportSettings) -> Part:
    face, *_ = faces = open_faces(source, settings, takes_glyphs=False)
    _require_cuttable(face)
    wanted = Wanted(source, settings, faces)
    wanted.warn_of_missing(lambda character: any(_shows(own, character) for own in faces))
    kept = _with_other_forms(face, wanted.characters)
    selectors = set(face.shaper.face.variation_selectors)
    draft = TypefaceDraft(face, sorted(c for c in kept if face.glyph_of(c) or c in selectors))
    if has_outlines(face):
        with Rasterizer(face, size=16) as rasterizer:  # HarfBuzz would pass a damaged outline on
            for character in draft.characters:
                rasterizer.measure(face.glyph_of(character))
    return Part("typeface", "", lambda _: draft, extension="otf" if face.tags & {"CFF ", "CFF2"} else "ttf")


def _require_cuttable(face: Face) -> None:
    cure = 'pack it whole with font = "copy"'
    if int.from_bytes(face.shaper.face.reference_table("OS/2").data[8:10], "big") & _NO_SUBSETTING:
        raise CookError(f"its maker forbids subsetting, in its fsType; {cure}, or get a copy that allows it")
    if face.tags & {"morx", "mort", "Silf"} and "GSUB" not in face.tags:
        raise CookError(f"it is shaped by AAT or Graphite tables, which cannot be cut down; {cure}")
    if not (has_outlines(face) or face.tags & {"CBDT", "sbix"}):
        raise CookError(f"it has no outlines or colour bitmaps, so it cannot be cut down; {cure}")


def _shows(face: Face, character: int) -> bool:
    """A shaper may build it from pieces."""
    return bool(face.glyph_of(character)) or all(own.codepoint for own in face.shape(character).glyph_infos)


def _with_other_forms(face: Face, characters: set[int]) -> set[int]:
    """A shaper takes characters apart and puts them together, by what the font has. HarfBuzz adds mirrored ones."""
    text = "".join(map(chr, characters))
    has_jamo = bool(JAMO.search(text))
    kept = {_DOTTED_CIRCLE, *(piece for character in characters for piece in _pieces(character))}
    for character in characters:
        if has_jamo or not face.glyph_of(character):  # only this takes a Hangul syllable apart
            kept.update(map(ord, unicodedata.normalize("NFD", chr(character))))
    if not kept.isdisjoint(_THAI):
        kept.update(_OLD_THAI_FORMS)
    may_compose = has_jamo or any(unicodedata.category(character)[0] == "M" for character in text)

    def is_made_of_kept(character: int) -> bool:
        if character in _PRESENTATION_FORMS:
            return kept.issuperset(map(ord, unicodedata.normalize("NFKD", chr(character))))
        pieces = unicodedata.normalize("NFD", chr(character)) if may_compose else ""
        return len(pieces) > 1 and kept.issuperset(map(ord, pieces))

    return kept | set(filter(is_made_of_kept, face.shaper.face.unicodes))


def _pieces(character: int) -> list[int]:
    """Itself, and each step of its decomposition."""
    written = unicodedata.decomposition(chr(character))
    canonical = [] if "<" in written else [int(code, 16) for code in written.split()]
    return [character, *(p for step in _SHAPERS_PIECES.get(character, canonical) for p in _pieces(step))]
