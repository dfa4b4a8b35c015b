"""A segment is one immutable file of blobs: their bytes, a msgpack list of them, its u32 size.

It is named by the hash of that list, which holds each blob's checksum. So nothing in it is trusted and
nothing needs an fsync. A batch of tiny jobs makes one segment, not hundreds of files.
"""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, Self

import msgspec
from zlib_ng.zlib_ng import crc32

from pakformat.container.blocks import decode_stored
from zpkg_tools.paks.publish import CHUNK_SIZE, Chunks, move_into_place, temporary_beside
from zpkg_tools.paks.stored import read_range

SUFFIX = ".blobs"
_OPEN_SEGMENTS = 128


class Blob(msgspec.Struct, array_like=True, gc=False, omit_defaults=True):
    key: str
    codec: str  # the storage that was asked for, with its library's version
    offset: int
    size: int
    flags: int
    decoded_size: int
    crc32: int
    sha256: str
    warnings: tuple[str, ...]
    segment: str = ""  # known only once the list, which names the segment, is written


class Segment(msgspec.Struct, array_like=True, gc=False):
    name: str
    blobs: list[Blob]
    size: int


def _segment(name: str, blobs: list[Blob], size: int) -> Segment:
    for blob in blobs:
        blob.segment = name
    return Segment(name, blobs, size)


def _name(listing: bytes) -> str:
    return hashlib.sha256(listing).hexdigest()[:32] + SUFFIX


class SegmentWriter:
    def __init__(self, folder: Path) -> None:
        self._temporary = temporary_beside(folder / "segment")
        self._blobs: list[Blob] = []

    def __enter__(self) -> Self:
        self._file = open(self._temporary, "wb")
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._file.close()
        finally:
            self._temporary.unlink(missing_ok=True)

    def add(
        self,
        key: str,
        codec: str,
        chunks: Chunks,
        flags: int,
        decoded_size: int,
        warnings: Iterable[str],
    ) -> Blob:
        offset, digest, crc = self._file.tell(), hashlib.sha256(), 0
        for chunk in chunks:
            digest.update(chunk)
            crc = crc32(chunk, crc)
            self._file.write(chunk)
        size = self._file.tell() - offset
        blob = Blob(key, codec, offset, size, flags, decoded_size, crc, digest.hexdigest(), (*warnings,))
        self._blobs.append(blob)
        return blob

    def discard_last(self) -> None:
        self._file.truncate(self._file.seek(self._blobs.pop().offset))

    def finish(self) -> Segment | None:
        if not self._blobs:
            return None
        listing = msgspec.msgpack.encode(self._blobs)
        self._file.write(listing + len(listing).to_bytes(4, "little"))
        size = self._file.tell()
        self._file.close()
        move_into_place(self._temporary, self._temporary.with_name(_name(listing)))
        return _segment(_name(listing), self._blobs, size)


def read_segment(path: Path) -> Segment | None:
    try:
        with open(path, "rb") as file:
            end = file.seek(-4, os.SEEK_END)
            file.seek(end - (size := int.from_bytes(file.read(), "little")))
            listing = file.read(size)
        if _name(listing) != path.name:
            return None
        return _segment(path.name, msgspec.msgpack.decode(listing, type=list[Blob]), end + 4)
    except (OSError, msgspec.MsgspecError):
        return None


class BlobReader:
    """Keeps segments open, as a pak's tiny blobs come from a few hundred of them. For one thread."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open: dict[str, bytes | BinaryIO] = {}  # a small segment is held whole

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for segment in self._open.values():
            _close(segment)

    def read(self, blob: Blob) -> Iterable[bytes]:
        return self.read_range(blob.segment, blob.offset, blob.size)

    def read_range(self, name: str, offset: int, size: int) -> Iterable[bytes]:
        """Unchecked. A lost segment reads as empty, which no checksum will match."""
        if (segment := self._open.get(name)) is None:
            segment = self._load(name)
        if isinstance(segment, bytes):
            return (segment[offset : offset + size],)
        return read_range(segment, offset, size)

    def payload(self, blob: Blob) -> bytes:
        return decode_stored(b"".join(self.read(blob)), blob.flags, blob.decoded_size)

    def is_intact(self, blob: Blob) -> bool:
        crc = size = 0
        for chunk in self.read(blob):
            crc, size = crc32(chunk, crc), size + len(chunk)
        return (crc, size) == (blob.crc32, blob.size)

    def _load(self, name: str) -> bytes | BinaryIO:
        if len(self._open) >= _OPEN_SEGMENTS:
            _close(self._open.pop(next(iter(self._open))))
        path = self._folder / name
        try:
            self._open[name] = path.read_bytes() if path.stat().st_size <= CHUNK_SIZE else path.open("rb")
        except OSError:
            self._open[name] = b""
        return self._open[name]


def _close(segment: bytes | BinaryIO) -> None:
    if not isinstance(segment, bytes):
        segment.close()
