"""The text that a game may show from a file."""

import codecs
import html
import re
import sys
from html.entities import html5

from cook_rules.drafts.source import Source
from cook_rules.errors import CookError
from cook_rules.parsing.po import read_catalogue

# UTF-32's mark starts as UTF-16's does.
_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
_ESCAPE = re.compile(r"\\\\|\\u([0-9a-fA-F]{4})|\\U([0-9a-fA-F]{8})|\\u\{([0-9a-fA-F]{1,6})\}")
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{2,32});", re.A)


def shown_text(source: Source) -> str:
    if source.name.lower().endswith((".po", ".pot")):
        return _messages(source.data)
    text = _ESCAPE.sub(_unescape, _decode(source.data))
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")  # joins JSON's pairs
    return _ENTITY.sub(_unreference, text)


def _messages(data: bytes) -> str:
    """Each translation that ships, and the source wherever that stands in."""
    header, messages = read_catalogue(data)
    stated = re.search(r"nplurals\s*=\s*([0-9]{1,3})", " ".join(header.values()))
    form_count, shown = int(stated[1]) if stated else 2, list[str]()
    for message in messages:
        ships = message.is_translated and all(message.forms)
        lacks_forms = len(message.sources) > 1 and len(message.forms) < form_count
        shown += message.forms if ships else ()
        shown += message.sources if lacks_forms or not ships else ()
    return "".join(shown)


def _decode(data: bytes) -> str:
    charset = next((name for name, marks in _MARKS.items() if data.startswith(marks)), "utf-8-sig")
    try:
        if "\0" not in (text := data.decode(charset)):
            return text
    except UnicodeDecodeError:
        pass
    raise CookError(
        "a font's characters_from lists it, but it is not Unicode text; save it as UTF-8, or narrow that pattern"
    )


def _unescape(escape: re.Match[str]) -> str:
    digits = next(filter(None, escape.groups()), "")
    return chr(int(digits, 16)) if digits and int(digits, 16) <= sys.maxunicode else escape[0]


def _unreference(entity: re.Match[str]) -> str:
    """`html` alone would find "&not" in "&nothing;"."""
    return html.unescape(entity[0]) if "#" in entity[0] else html5.get(entity[0][1:], entity[0])
