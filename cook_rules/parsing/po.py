"""A gettext catalogue, as translators' tools save it. polib reads it, once what polib would misread is out of its way."""

import codecs
import re
from itertools import count
from typing import Any, NamedTuple

from cook_rules.errors import CookError, missing_extra

_CHARSET = re.compile(
    rb'^\s*(?:msgstr\s*)?"[^\n]*?Content-Type:[^\n]*?charset=(?:"\s+")?([\w.:-]+)', re.I | re.M
)
_ESCAPE = r"""\\(?:[ntrvbfa\\"]|[0-7]{1,3}|x[0-9a-fA-F]{1,2})"""
_KEYWORD = r"msgctxt|msgid|msgid_plural|msgstr|msgstr\[\d\]"
_STATEMENT = re.compile(rf'({_KEYWORD})?\s*"((?:[^"\\]|{_ESCAPE})*+)"\s*(?:#.*)?', re.S)
_OTHER_LINE_ENDS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"
# polib splits lines at those, and knows no numbered escapes. Both are hidden from it, as surrogates.
_MISREAD = re.compile(rf"{_ESCAPE}|[{_OTHER_LINE_ENDS}]")
_HIDDEN = {
    character: chr(0xD800 + number)
    for number, character in enumerate([*map(chr, range(128)), *_OTHER_LINE_ENDS[-3:]])
}
_SHOWN = {ord(hidden): character for character, hidden in _HIDDEN.items()}
_SURROGATE = re.compile("[\ud800-\udfff]")
# polib drops the last entry if a comment follows it, and takes one that is cut short.
_LAST_ENTRY = 'msgid "last"\nmsgstr ""'


class Message(NamedTuple):
    line: int  # of its translation
    context: str | None
    sources: tuple[str, ...]  # one, or the singular and the plural
    forms: tuple[str, ...]
    flags: tuple[str, ...]

    @property
    def is_translated(self) -> bool:
        return bool(self.forms[0]) and "fuzzy" not in self.flags


class Catalogue(NamedTuple):
    header: dict[str, str]
    messages: list[Message]  # without the obsolete ones


def read_catalogue(data: bytes) -> Catalogue:
    try:
        import polib
    except ImportError:
        raise missing_extra("reading a .po file", "text") from None

    text, charset = _decode(data)
    lines = [line.strip(" \t") for line in re.split(r"\r\n?|\n", text)]
    try:
        file = polib.pofile(
            "\n".join([*map(_for_polib, lines, range(1, len(lines) + 1)), _LAST_ENTRY]), encoding="utf-8"
        )
    except OSError as error:
        found = re.search(r"line (\d+)", str(error))
        cause = "an entry is cut short or out of order; give it a msgid and then its msgstr"
        raise CookError(cause, line=min(int(found[1]), len(lines)) if found else 0) from None
    header = {_shown(name, charset): _shown(value, charset) for name, value in file.metadata.items()}
    return Catalogue(header, [_message(entry, lines, charset) for entry in file[:-1] if not entry.obsolete])


def _message(entry: Any, lines: list[str], charset: str) -> Message:
    line = next(n for n in count(max(entry.linenum, 1)) if lines[n - 1].startswith("msgstr"))
    expected = range(len(entry.msgstr_plural) or 1) if entry.msgid_plural else ()
    if [*entry.msgstr_plural] != [*expected]:
        cause = "only a message with a msgid_plural has msgstr[0], msgstr[1] and so on, and in that order"
        raise CookError(f"{cause}; correct it", line=line)

    def shown(*texts: str) -> tuple[str, ...]:
        return tuple(_shown(text, charset, line) for text in texts)

    sources = shown(entry.msgid, entry.msgid_plural) if entry.msgid_plural else shown(entry.msgid)
    forms = shown(*entry.msgstr_plural.values()) or shown(entry.msgstr)
    return Message(line, entry.msgctxt and shown(entry.msgctxt)[0], sources, forms, tuple(entry.flags))


def _decode(data: bytes) -> tuple[str, str]:
    """Also gives its charset. A byte order mark beats the header, as editors add one and leave the header alone."""
    declared = _CHARSET.search(data)
    charset = (
        declared[1].decode() if declared and declared[1].upper() not in (b"CHARSET", b"ASCII") else "UTF-8"
    )
    if data.startswith(codecs.BOM_UTF8):
        charset = "UTF-8"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        charset = "UTF-16"
    try:
        text = data.decode(charset).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise CookError(
            f"it is not {charset} text; save it as UTF-8, with charset=UTF-8 in its header", line=line
        ) from None
    except (LookupError, UnicodeError):
        raise CookError(
            f"its charset {charset} is not known; save it as UTF-8, with charset=UTF-8 in its header"
        ) from None
    as_utf8 = data.decode(errors="replace")
    if "\ufffd" not in as_utf8 and as_utf8.removeprefix("\ufeff") != text:
        raise CookError(f"it is saved as UTF-8, but its header says {charset}; write charset=UTF-8 there")
    return text, "UTF-8" if charset == "UTF-16" else charset


def _for_polib(line: str, number: int) -> str:
    """Of comments, only flags matter, and that an entry is obsolete, as flags before it are its own."""
    if line.startswith("#,"):
        return "#, " + _MISREAD.sub("", line[2:])
    if re.match(r'#~\s*msgid\s*"', line):
        return '#~ msgid "obsolete"'
    if re.match(r"#~\s*msgstr(?:\[0\])?\s*\"", line):
        return '#~ msgstr ""'
    if not line or line.startswith("#"):
        return ""
    if not (statement := _STATEMENT.fullmatch(line)):
        cure = (
            "resolve the merge conflict"
            if line.startswith(("<<<<", "====", ">>>>"))
            else 'check its quotes, and write \\" and \\\\ within them'
        )
        raise CookError(f"this line is no part of a catalogue; {cure}", line=number)
    return f'{statement[1] or ""} "{_MISREAD.sub(_hide, statement[2])}"'


def _hide(match: re.Match[str]) -> str:
    if (text := match[0]) in _HIDDEN or text == r"\a":
        return _HIDDEN.get(text, _HIDDEN["\a"])
    if text[1] not in "01234567x":
        return _HIDDEN["\\"] if text[1] == "\\" else text
    byte = int(text[2:], 16) if text[1] == "x" else int(text[1:], 8) % 256
    return _HIDDEN[chr(byte)] if byte < 128 else chr(0xDC00 + byte)  # as surrogateescape has it


def _shown(text: str, charset: str, line: int = 0) -> str:
    if _SURROGATE.search(text):
        try:
            text = text.translate(_SHOWN).encode(charset, "surrogateescape").decode(charset)
        except UnicodeError:
            raise CookError(
                f"its numbered escapes are not {charset}; write the letters themselves", line=line
            ) from None
    if "\0" in text or "\4" in text:
        raise CookError("a message cannot hold the bytes 0 or 4; remove them", line=line)
    return text
