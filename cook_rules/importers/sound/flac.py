"""FLAC's metadata blocks (RFC 9639)."""

import re
import sys
from typing import BinaryIO

from pakformat.payloads.sound.comments import read_comments, read_loop
from pakformat.payloads.sound.header import CUT_SHORT, ForeignSound, Header, expect, size_of, take, unpack

_STREAM_INFO, _COMMENTS, _IS_LAST = 0, 4, 0x80
_FIXED_SYNC, _VARIABLE_SYNC = b"\xff\xf8", b"\xff\xf9"
_TAIL = 1 << 22  # holds the largest frame, and any tags after it


def read_flac(file: BinaryIO) -> Header:
    take(file, 4)
    blocks, kind = {}, 0
    while not kind & _IS_LAST:
        kind, *size = take(file, 4)
        blocks[kind & ~_IS_LAST] = take(file, int.from_bytes(size))
    block_size, packed = unpack(">2xH6xQ", blocks.get(_STREAM_INFO, b""))
    rate, channels, frames = packed >> 44, (packed >> 41 & 7) + 1, packed & (1 << 36) - 1
    is_in_sync = block_size and (sync := take(file, 2)) in (_FIXED_SYNC, _VARIABLE_SYNC)
    expect(is_in_sync, "its first frame is damaged")
    if not frames:
        raise ForeignSound("it does not say how long it is, as it was written into a pipe")
    if sync == _FIXED_SYNC:
        expect(_has_frame(file, (frames - 1) // block_size), CUT_SHORT)
    header = Header("flac", channels, rate, frames, container="flac")
    if _COMMENTS in blocks:
        comments = read_comments(blocks[_COMMENTS])
        read_loop(header, comments)
        if mask := re.fullmatch("0x([0-9a-f]+)", comments.get("WAVEFORMATEXTENSIBLECHANNELMASK", ""), re.I):
            header.speakers = int(mask[1], 16)
    return header


def _has_frame(file: BinaryIO, number: int) -> bool:
    """Whether it starts near the end. A frame's number is written as UTF-8 writes a character."""
    if number > sys.maxunicode:
        return True
    file.seek(max(file.tell() - len(_FIXED_SYNC), size_of(file) - _TAIL))
    written = re.escape(chr(number).encode(errors="surrogatepass"))
    return bool(re.search(_FIXED_SYNC + b".." + written, file.read(), re.S))
