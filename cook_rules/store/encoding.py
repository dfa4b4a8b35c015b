"""Adds a payload to a segment as its storage asks: whole, or as independent blocks and their table."""

import contextlib
import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import IO

from zlib_ng.zlib_ng import crc32

from cook_rules.errors import CookError
from cook_rules.store.compression import KTX_START, Stored, block_compressor, compress, stays_raw
from cook_rules.store.segment import Blob, SegmentWriter
from cook_rules.store.storage import Storage, codec_of
from pakformat import PakError
from pakformat.container import layout
from pakformat.container.blocks import Block, encode_table, table_size
from pakformat.container.compression import saves_enough
from zpkg_tools.paks.stored import read_range

_TOO_LARGE = "it cooks to more than 4 GiB, the limit for one entry; split it or make it smaller"
_FLAGS = {name: flag for flag, name in layout.CODECS.items()}
_HEAD_SIZE = 4096
_TEXTURE_HEAD_SIZE = 16384  # an animated one has the times of up to 2048 frames

Read = Callable[[int, int], bytes]  # by offset and size. Each pass over the payload starts again at 0


def add_payload(
    writer: SegmentWriter,
    key: str,
    payload: bytes | IO[bytes],
    storage: Storage,
    threads: int,
    warnings: Iterable[str],
) -> Blob:
    """A file is read whole only if it is compressed whole. It is closed."""
    with io.BytesIO(payload) if isinstance(payload, bytes) else payload as file:

        def read(offset: int, size: int) -> bytes:
            file.seek(offset)
            return file.read(size)

        size, head = file.seek(0, io.SEEK_END), read(0, _HEAD_SIZE)
        if size > layout.MAX_ENTRY_SIZE:
            raise CookError(_TOO_LARGE)
        if storage.has_blocks and size:
            return add_blocks(writer, key, read, size, storage, threads, warnings, head)
        if stays_raw(head, size):
            return writer.add(key, codec_of(storage), read_range(file, 0, size), 0, size, warnings)
        stored, flags = compress(read(0, size), storage, threads)
    return writer.add(key, codec_of(storage), [stored], flags, size, warnings)


def add_blocks(
    writer: SegmentWriter,
    key: str,
    read: Read,
    size: int,
    storage: Storage,
    threads: int,
    warnings: Iterable[str] = (),
    head: bytes = b"",
) -> Blob:
    """Holds only a few blocks at once. Like any entry, it stays raw unless compression saves 5%."""
    cuts, codec = [0, *(_level_starts(head, read, size) if storage.stream else ()), size], codec_of(storage)
    for tried in dict.fromkeys((storage, Storage("none", storage.stream))):
        method, (block_size, compress_block) = tried.compression, block_compressor(head, size, tried)
        spans = _spans(cuts, block_size)
        blocks = (read(*span) for span in spans)
        if method == "none" and not storage.stream:
            return writer.add(key, codec, blocks, 0, size, warnings)
        stored = _in_order(compress_block, blocks, threads if method != "none" else 1)
        flags = layout.BLOCKS | _FLAGS[method]
        blob = writer.add(key, codec, _with_table(spans, stored), flags, size, warnings)
        if method == "none" or saves_enough(blob.size, size):
            break
        writer.discard_last()
    return blob


def _level_starts(head: bytes, read: Read, size: int) -> list[int]:
    """Where a texture's mips start. A GPU decodes only to a multiple of 4."""
    if head.startswith(KTX_START):
        from pakformat.payloads.texture import texture_header

        with contextlib.suppress(PakError):  # a file that is packed as it is may be any KTX
            starts = {start for start, _ in texture_header(read(0, min(size, _TEXTURE_HEAD_SIZE)))[1]}
            return sorted(start for start in starts if 0 < start < size and start % 4 == 0)
    return []


def _spans(cuts: list[int], block_size: int) -> list[tuple[int, int]]:
    return [
        (at, min(block_size, end - at))
        for start, end in pairwise(cuts)
        for at in range(start, end, block_size)
    ]


def _in_order(work: Callable[[bytes], Stored], blocks: Iterable[bytes], threads: int) -> Iterator[Stored]:
    if threads == 1:
        yield from map(work, blocks)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Stored]] = deque()
        for block in blocks:
            running.append(pool.submit(work, block))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _with_table(spans: list[tuple[int, int]], stored: Iterable[Stored]) -> Iterator[bytes | memoryview]:
    rows, offset = list[Block](), 0
    for (start, size), (data, flags) in zip(spans, stored, strict=True):
        rows.append(Block(len(rows), offset, len(data), start, size, flags, crc32(data)))
        if (offset := offset + len(data)) + table_size(len(spans)) > layout.MAX_ENTRY_SIZE:
            raise CookError(_TOO_LARGE)
        yield data
    yield encode_table(rows, sum(spans[-1]), max(size for _, size in spans), len(rows))
