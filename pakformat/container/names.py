"""How a name that a game asks for is matched against packed paths, alike in Python and C."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from uuid import UUID

_UUID_NAME = re.compile(r"(?:assets/)?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:\.([^/]*))?", re.I)


def fold_table(paths: Iterable[str]) -> dict[int, int]:
    """Case folds for the non-ASCII letters of these paths. A pak carries them, so C needs no Unicode data."""
    table = {}
    for letter in set().union(*(path for path in paths if not path.isascii())):
        folded = _fold_letter(letter)
        for form in (letter, folded.upper(), folded.title()):
            if len(form) == 1 and not form.isascii() and form != folded and _fold_letter(form) == folded:
                table[ord(form)] = ord(folded)
    return table


def _fold_letter(letter: str) -> str:
    return next(form for form in (letter.casefold(), letter.lower(), letter) if len(form) == 1)


def clean(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def tails(path: str, exact: bool) -> Iterator[str]:
    """The path, then, unless `exact`, the path without its first folder, and so on."""
    path = path.removeprefix("/")
    while path:
        yield path
        path = "" if exact else path.partition("/")[2]


def parse_uuid_name(name: str) -> tuple[UUID, str | None] | None:
    """The UUID and extension in `<uuid>` or `assets/<uuid>.<ext>`."""
    match = _UUID_NAME.fullmatch(name)
    return (UUID(match[1]), match[2]) if match else None


def printable(text: str) -> str:
    """Escapes control characters, so that a name cannot forge a log line or drive a terminal."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") else c for c in text)
