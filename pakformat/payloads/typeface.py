"""Reads the header of a typeface: a standard TrueType or OpenType file, for the game's own text library."""

from struct import Struct
from typing import NamedTuple

from pakformat.errors import require, require_kind, require_size

_HEADER, _TABLE = Struct(">4sH6x"), Struct(">4s4xII")
_TRUETYPE, _OPENTYPE = b"\0\1\0\0", b"OTTO"


class Typeface(NamedTuple):
    glyph_count: int
    tables: dict[str, memoryview]  # by tag


def load_typeface(payload: bytes) -> Typeface:
    data = memoryview(payload)
    require_kind(data, _OPENTYPE if data[:1] == _OPENTYPE[:1] else _TRUETYPE, "typeface")
    require_size(data, _HEADER.size)
    require_size(data, end := _HEADER.size + _TABLE.size * _HEADER.unpack_from(data)[1])
    tables = {}
    for tag, offset, size in _TABLE.iter_unpack(data[_HEADER.size : end]):
        require_size(data, offset + size)
        tables[tag.decode("latin-1").strip()] = data[offset : offset + size]
    require(len(tables.get("maxp", b"")) >= 6, "it does not say how many glyphs it has")
    return Typeface(int.from_bytes(tables["maxp"][4:6], "big"), tables)
