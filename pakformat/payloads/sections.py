"""The frame that mesh, material, scene, animation and atlas payloads share.

A 16-byte header (magic, u16 version, u16 section count, u32 size, u32 zero) is followed by a u32 offset
and a u32 element count for each section. Sections start at multiples of 16. The first one holds text,
and the second one record that describes the whole. Records refer to other sections by (first, count).
Optional sections come last, and a payload stops after the last of them that it uses.
"""

from collections.abc import Iterable, Sequence
from struct import Struct
from typing import Any, TypeVar
from uuid import UUID

import numpy as np
import numpy.typing as npt

from pakformat.arrays import Array
from pakformat.container.layout import align
from pakformat.errors import DamagedPak, WrongPak

VERSION = 1
BYTE = Struct("B")
FLOAT = Struct("<f")
_HEADER = Struct("<4sHHII")
_PLACE = Struct("<II")
_NIL = bytes(16)

Span = tuple[int, int]
T = TypeVar("T")


def require(condition: object, cause: str) -> None:
    if not condition:
        raise DamagedPak(f"the payload is damaged: {cause}")


def uuid_bytes(uuid: UUID | None) -> bytes:
    return uuid.bytes if uuid else _NIL


def uuid_or_none(raw: bytes) -> UUID | None:
    return None if raw == _NIL else UUID(bytes=raw)


def pick(choices: Sequence[T], index: int) -> T:
    require(0 <= index < len(choices), f"{index} is out of range")
    return choices[index]


def part(items: Sequence[T], first: int, count: int) -> Sequence[T]:
    require(first + count <= len(items), "a range is out of bounds")
    return items[first : first + count]


class SectionWriter:
    def __init__(self, magic: bytes, records: Sequence[Struct], optional: Sequence[Struct] = ()) -> None:
        self._magic, self._required = magic, 1 + len(records)
        self._records = (BYTE, *records, *optional)
        self._sections: list[list[bytes | memoryview]] = [[] for _ in self._records]
        self._sizes = [0] * len(self._records)
        self.raw(0, b"\0")  # the empty string

    def text(self, text: str) -> Span:
        if not text:
            return 0, 0
        first, size = self.raw(0, text.encode() + b"\0")
        return first, size - 1

    def add(self, section: int, rows: Iterable[Sequence[object]]) -> Span:
        return self.raw(section, b"".join([self._records[section].pack(*row) for row in rows]))

    def floats(self, section: int, values: npt.ArrayLike) -> Span:
        return self.raw(section, np.asarray(values, "<f4").tobytes())

    def raw(self, section: int, data: bytes | memoryview) -> Span:
        """The data is not copied until `finish`."""
        size = self._records[section].size
        first = self._sizes[section] // size
        self._sections[section].append(data)
        self._sizes[section] += len(data)
        return first, len(data) // size

    def finish(self, version: int = VERSION) -> bytes:
        count = len(self._sections)
        while count > self._required and not self._sizes[count - 1]:
            count -= 1
        places, end = [], _HEADER.size + _PLACE.size * count
        body: list[bytes | memoryview] = []
        for record, pieces, size in zip(self._records[:count], self._sections, self._sizes, strict=False):
            places.append(_PLACE.pack(start := align(end), size // record.size))
            body += (bytes(start - end), *pieces)
            end = start + size
        return b"".join([_HEADER.pack(self._magic, version, count, end, 0), *places, *body])


class SectionReader:
    def __init__(
        self,
        payload: bytes,
        magic: bytes,
        records: Sequence[Struct],
        optional: Sequence[Struct] = (),
        known_version: int = VERSION,
    ) -> None:
        self._records, required = (BYTE, *records, *optional), 1 + len(records)
        require(len(payload) >= _HEADER.size + _PLACE.size * required, "it is cut short")
        found, version, count, size, _ = _HEADER.unpack_from(payload)
        require(found == magic, f"it does not start with {magic.decode()}")
        if version != known_version:
            raise WrongPak(f"payload version {version} is not known here; cook it again")
        require(size == len(payload) and count >= required, "its size is wrong")
        present = self._records[:count]
        require(size >= _HEADER.size + _PLACE.size * len(present), "it is cut short")
        self.sections: list[memoryview] = []
        for number, record in enumerate(present):
            offset, length = _PLACE.unpack_from(payload, _HEADER.size + _PLACE.size * number)
            end = offset + length * record.size
            require(offset % 16 == 0 and end <= size, "a section is out of bounds")
            self.sections.append(memoryview(payload)[offset:end])
        self.sections += [memoryview(b"")] * (len(self._records) - len(present))
        self.info = pick(self.rows(1), 0)

    def rows(self, section: int) -> list[tuple[Any, ...]]:
        return list(self._records[section].iter_unpack(self.sections[section]))

    def text(self, first: int, size: int) -> str:
        text = self.sections[0]
        require(first + size < len(text) and text[first + size] == 0, "a string is out of bounds")
        return str(text[first : first + size], "utf-8", "replace")

    def raw(self, section: int, first: int, count: int) -> memoryview:
        size = self._records[section].size
        require((first + count) * size <= len(self.sections[section]), "a range is out of bounds")
        return self.sections[section][first * size : (first + count) * size]

    def floats(self, section: int, first: int, count: int) -> Array:
        return np.frombuffer(self.raw(section, first, count), "<f4")
