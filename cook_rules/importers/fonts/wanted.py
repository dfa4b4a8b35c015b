"""Which characters a font must have, who asks for each, and the warnings about them."""

import re
import unicodedata
from collections.abc import Callable

from fontTools.unicodedata import script, script_name

from cook_rules.drafts.font import Face
from cook_rules.drafts.source import Note, Source
from cook_rules.importers.settings import ImportSettings

_ASCII = range(0x20, 0x7F)
_SETTING = "the setting characters"
_MOST_NAMED, _MOST_FILES = 8, 5
# Unicode's default-ignorable code points, and its line and paragraph separators.
_INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u2028-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# The scripts that read well with one glyph for each character, from left to right. Zyyy, Zinh and Zzzz are none.
_UNSHAPED = (
    "Armn Bopo Brai Cans Cher Copt Cyrl Dsrt Ethi Geor Glag Goth Grek Hang Hani Hira Kana Latn Lisu Ogam Olck Osge "
    "Runr Shaw Tfng Vaii Yiii Zinh Zyyy Zzzz"
)
JAMO = re.compile("[\u1100-\u11ff\ua960-\ua97f\ud7b0-\ud7ff]")  # the letters that join into Hangul syllables


def is_invisible(character: int) -> bool:
    return bool(_INVISIBLE.match(chr(character)))


def is_space(character: int) -> bool:
    return unicodedata.category(chr(character)) == "Zs"


def is_mark(character: int) -> bool:
    return unicodedata.category(chr(character)) in ("Mn", "Me")


def _is_control(character: int) -> bool:
    return unicodedata.category(chr(character)) in ("Cc", "Cs")


class Wanted:
    """ASCII and a range ask only for what the fonts have. Any other character must be there."""

    def __init__(self, source: Source, settings: ImportSettings, faces: list[Face]) -> None:
        self._warn, self._has_fallbacks = source.warn, len(faces) > 1
        self._named = {_SETTING: {first for first, last in settings.characters if first == last}}
        self._named |= {path: set(map(ord, text.decode())) for path, text in settings.listed}
        ranges = [(first, last) for first, last in settings.characters if first < last]
        held = {character for face in faces for character in face.shaper.face.unicodes} if ranges else set()
        self._in_ranges: set[int] = set()
        for first, last in ranges:
            self._in_ranges |= (found := {character for character in held if first <= character <= last})
            if not found:
                self._warn_of_lack(f"all of U+{first:04X}-U+{last:04X}, from {_SETTING}")
        every = self._in_ranges.union(_ASCII, *self._named.values())
        self.characters = {character for character in every if not _is_control(character)}

    def warn_of_missing(self, is_shown: Callable[[int], bool]) -> None:
        """A line for each of the first few files that adds to them."""
        named = self.characters.intersection(set().union(*self._named.values()))
        left = {c for c in named if not (is_shown(c) or is_invisible(c) or is_space(c))}
        lines = 0
        for asker, characters in self._named.items():
            if (own := left & characters) and lines < _MOST_FILES:
                self._warn_of_lack(f"{_spelled(own)}, from {asker}")
                left, lines = left - own, lines + 1
        if askers := [asker for asker, characters in self._named.items() if left & characters]:
            others = f" and {len(askers) - 1} more" if askers[1:] else ""
            self._warn_of_lack(f"{_spelled(left)}, from {askers[0]}{others}")

    def warn_of_shaping(self, baked: set[int]) -> None:
        visible = {character for character in baked & self.characters if not is_invisible(character)}
        if shaped := {c for c in visible if script(chr(c)) not in _UNSHAPED or JAMO.match(chr(c))}:
            scripts = ", ".join(sorted({script_name(script(chr(character))) for character in shaped}))
            self._warn(
                f"text in {scripts}, as in {self._asker_of(shaped)}, needs shaping, which baked glyphs cannot do; "
                'set font = "subset", and draw it with a shaper such as HarfBuzz'
            )
        named = visible.intersection(set().union(*self._named.values()))
        if marks := {c for c in named if is_mark(c) and script(chr(c)) == "Zinh" and not shaped}:
            advice = 'write composed letters (NFC), or set font = "subset"'
            cause = f"combining marks, as in {self._asker_of(marks)}, are not fitted to their letters"
            self._warn(Note(f"{cause}: {_spelled(marks)}; {advice}"))

    def _asker_of(self, characters: set[int]) -> str:
        return next((asker for asker, own in self._named.items() if own & characters), _SETTING)

    def _warn_of_lack(self, what: str) -> None:
        subject = "it and its fallbacks lack" if self._has_fallbacks else "it lacks"
        self._warn(f"{subject} {what}; add a font to fallbacks, or change the text")


def _spelled(characters: set[int]) -> str:
    named = [
        f"{chr(c)} (U+{c:04X})" if chr(c).isprintable() and not is_mark(c) else f"U+{c:04X}"
        for c in sorted(characters)[:_MOST_NAMED]
    ]
    more = len(characters) - len(named)
    return ", ".join(named) + (f" and {more:,} more" if more else "")
