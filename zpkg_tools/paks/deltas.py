"""A patch's entry that holds only the changed blocks of a streamed one, and the whole entry rebuilt from it."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace
from zlib_ng.zlib_ng import crc32

from pakformat.container import layout
from pakformat.container.blocks import Block, BlockTable, encode_table
from pakformat.container.manifest import Record
from pakformat.container.reader import Pak
from pakformat.container.regions import block_table
from pakformat.errors import DamagedPak


class _Piece(NamedTuple):
    """A block, and where its bytes are."""

    block: Block
    path: str
    position: int


class Splice:
    """An entry's stored bytes, made of blocks that lie in paks. It reads their files, and holds none open."""

    def __init__(self, pieces: list[_Piece], size: int, table: BlockTable) -> None:
        self._pieces, rows, offset = pieces, [], 0
        for block, _, _ in pieces:
            rows.append(block._replace(offset=offset))
            offset += block.stored_size
        self._table = encode_table(rows, size, table.block_size, table.count)

    def __iter__(self) -> Iterator[bytes]:
        yield from _read(self._pieces)
        yield self._table


def find_delta(old: Pak, was: Record, new: Pak, now: Record) -> tuple[Record, Splice] | None:
    """None unless both are in blocks, and have some in common."""
    if not now.flags & layout.BLOCKS or was.flags != now.flags:
        return None
    (old_table, before), (table, after) = _pieces(old, was), _pieces(new, now)
    if old_table.block_size != table.block_size:
        return None
    # A checksum finds damage, but is too short to prove that two blocks are the same.
    kept = {
        a.block.number
        for a, b, ours, theirs in zip(before, after, _read(before), _read(after), strict=False)
        if a.block._replace(offset=0) == b.block._replace(offset=0) and ours == theirs
    }
    if not kept:
        return None
    changed = [piece for piece in after if piece.block.number not in kept]
    splice, size, crc, digest = Splice(changed, now.decoded_size, table), 0, 0, hashlib.sha256()
    for piece, data in zip([*changed, None], splice, strict=True):
        if piece and crc32(data) != piece.block.crc32:
            raise DamagedPak(f"{new.path}: {now.path} does not match its checksum; cook it again")
        size, crc = size + len(data), crc32(data, crc)
        digest.update(data)
    flags = now.flags | layout.BORROWS
    return replace(now, flags=flags, size=size, crc32=crc, stored_sha256=digest.hexdigest()), splice


def rebuild(old: Pak, patch: Pak, whole: Record) -> Splice:
    table, own = _pieces(patch, whole)
    pieces = {piece.block.number: piece for piece in [*_pieces(old, whole)[1], *own]}
    return Splice([pieces[n] for n in sorted(pieces) if n < table.count], whole.decoded_size, table)


def _pieces(pak: Pak, record: Record) -> tuple[BlockTable, list[_Piece]]:
    table = block_table(pak, entry := pak.entry(record.uuid))
    try:
        return table, [_Piece(row, pak.path, pak._start + entry.offset + row.offset) for row in table.rows()]
    except DamagedPak as error:
        raise pak._damaged(f"{entry.path} cannot be read: {error}") from None


def _read(pieces: Iterable[_Piece]) -> Iterator[bytes]:
    for block, path, position in pieces:
        with open(path, "rb", buffering=0) as file:
            file.seek(position)
            data = file.read(block.stored_size)
        yield data
