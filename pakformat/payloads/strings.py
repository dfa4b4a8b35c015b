"""A catalogue of messages, as a GNU .mo file in UTF-8. It has no hash table, which that format allows."""

import gettext
import struct
from io import BytesIO
from itertools import accumulate

from pakformat.errors import damaged, require, require_kind, require_size

MAGIC = b"\xde\x12\x04\x95"
CONTEXT_END, FORM_END = "\4", "\0"

_HEADER = struct.Struct(
    "<4s6I"
)  # magic, revision, count, the two tables' offsets, the hash table's size and offset
_STRING = struct.Struct("<2I")  # length, offset

Strings = gettext.GNUTranslations


def encode_strings(translations: dict[str, str]) -> bytes:
    """A key is its context and CONTEXT_END, if it has one, and its message. Plural forms are joined by FORM_END."""
    pairs = sorted((key.encode(), text.encode()) for key, text in translations.items())
    texts = [key for key, _ in pairs] + [text for _, text in pairs]
    start = _HEADER.size + _STRING.size * len(texts)
    offsets = accumulate((len(text) + 1 for text in texts), initial=start)
    header = _HEADER.pack(
        MAGIC, 0, len(pairs), _HEADER.size, _HEADER.size + _STRING.size * len(pairs), 0, start
    )
    return b"".join([header, *map(_STRING.pack, map(len, texts), offsets), *(text + b"\0" for text in texts)])


def load_strings(payload: bytes) -> Strings:
    """Python's own class, with `gettext`, `ngettext`, `pgettext`, `npgettext` and `add_fallback`."""
    count = message_count(payload)
    *_, keys, texts, _, _ = _HEADER.unpack_from(payload)
    require(max(keys, texts) + _STRING.size * count <= len(payload), "its tables are cut short")
    tables = (payload[start:][: _STRING.size * count] for start in (keys, texts))
    total = sum(length for table in tables for length, _ in _STRING.iter_unpack(table))
    require(total <= len(payload), "its strings overlap")  # and so would load as far more than it is
    try:
        return Strings(BytesIO(bytes(payload)))
    except (OSError, ValueError, LookupError, SyntaxError, struct.error) as error:
        raise damaged(f"gettext cannot read it ({error})") from None


def message_count(payload: bytes) -> int:
    """With the header, which is the translation of ""."""
    require_kind(payload, MAGIC, "strings")
    require_size(payload, _HEADER.size)
    return _HEADER.unpack_from(payload)[2]
