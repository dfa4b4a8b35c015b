"""Streams entries' stored bytes with plain reads, since a mapping would count the whole pak as our memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING, BinaryIO

from zlib_ng.zlib_ng import crc32

from pakformat.container import layout
from pakformat.container.regions import Region, StoredEntry
from pakformat.errors import DamagedPak
from zpkg_tools.paks.publish import CHUNK_SIZE

if TYPE_CHECKING:
    from pakformat.container.manifest import Record
    from pakformat.container.reader import Entry, Pak


def read_range(file: IO[bytes], offset: int, size: int) -> Iterator[bytes]:
    file.seek(offset)
    while size > 0 and (chunk := file.read(min(size, CHUNK_SIZE))):
        size -= len(chunk)
        yield chunk


def stream_regions(pak: Pak, regions: Iterable[Region]) -> Iterator[bytes]:
    with open(pak.path, "rb") as file:
        for region in regions:
            file.seek(pak._start + region.offset)
            yield region.decode(file.read(region.stored_size))


def stream_entry(pak: Pak, entry: Entry) -> Iterator[bytes]:
    """The decoded payload. An entry that is raw or in blocks, which may be gigabytes, is never held whole."""
    if entry.flags & layout.BLOCKS:
        yield from stream_regions(pak, StoredEntry(pak, entry).regions())
        return
    if entry.flags:
        yield pak.read(entry.uuid)
        return
    crc = 0
    with open(pak.path, "rb") as file:
        for chunk in read_range(file, pak._start + entry.offset, entry.stored_size):
            crc = crc32(chunk, crc)
            yield chunk
    if pak._indexed and crc != entry.crc32:
        raise DamagedPak(f"{pak.path}: {entry.path} does not match its checksum; cook or download it again")


class StoredBytes:
    """Supplies a writer with payloads from existing paks, by their hashes."""

    def __init__(self, *paks: Pak) -> None:
        self._places = {
            r.stored_sha256: (pak.path, pak._start + r.offset) for pak in paks for r in pak.manifest.records
        }
        self._files: dict[str, BinaryIO] = {}

    def __call__(self, record: Record) -> Iterable[bytes]:
        path, offset = self._places[record.stored_sha256]
        if (file := self._files.get(path)) is None:
            file = self._files[path] = open(path, "rb", buffering=CHUNK_SIZE // 8)  # noqa: SIM115
        if record.size > CHUNK_SIZE:
            return read_range(file, offset, record.size)
        file.seek(offset)
        return (file.read(record.size),)

    def close(self) -> None:
        while self._files:
            self._files.popitem()[1].close()
