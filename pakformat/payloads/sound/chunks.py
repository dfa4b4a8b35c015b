"""The list of chunks that WAV and AIFF files are made of."""

from collections.abc import Collection
from typing import BinaryIO, NamedTuple

from pakformat.payloads.sound.header import CUT_SHORT, expect, size_of, take, unpack

# A writer that cannot seek back, as into a pipe, leaves a size of at least this.
_UNKNOWN_SIZE = 0x7F000000
_MAX_READ = 1 << 20


class Chunk(NamedTuple):
    size: int
    start: bytes  # all of it, unless it is the samples
    is_open_ended: bool  # whether it runs to the end of the file, whatever size it states
    position: int  # of its body


def read_chunks(file: BinaryIO, order: str, samples: bytes, wanted: Collection[bytes]) -> dict[bytes, Chunk]:
    """The first chunk of each of these names. What follows the last whole chunk, such as a tag, is passed over."""
    first, end = file.tell(), size_of(file)
    (declared,) = unpack(f"{order}4xI4x", take(file, 12))
    chunks: dict[bytes, Chunk] = {}
    position = first + 12
    while len(head := file.read(8)) == 8 and (_is_name(name := head[:4]) or samples not in chunks):
        (size,), position = unpack(f"{order}4xI", head), position + 8
        if is_open_ended := name == samples and _is_open_ended(size, declared, position - first, end - first):
            size = _long_size(chunks) or end - position
        if name in (samples, b"ds64", *wanted):
            expect(position + size <= end, CUT_SHORT)
            start = file.read(min(size, 8 if name == samples else _MAX_READ))
            chunks.setdefault(name, Chunk(size, start, is_open_ended, position))
        file.seek(position := position + size)
        # An odd size is followed by a pad byte, which some writers forget.
        file.seek(position := position + (size % 2 and not _is_name(file.read(4))))
    return chunks


def _is_name(name: bytes) -> bool:
    return name.isascii() and name.decode().isprintable() and not name.startswith(b" ")


def _is_open_ended(size: int, declared: int, position: int, end: int) -> bool:
    """Whether the samples' size is the writer's mistake. `declared` is the size that the whole file states."""
    if not size:  # the writer never came back to fill in the sizes
        return declared <= position
    is_file_whole = declared + 8 == end or size in (end, end - 8)
    return position + size > end and (size >= _UNKNOWN_SIZE or is_file_whole)


def _long_size(chunks: dict[bytes, Chunk]) -> int:
    """RF64 keeps the size of its samples apart."""
    return unpack("<8xQ", chunks[b"ds64"].start)[0] if b"ds64" in chunks else 0
