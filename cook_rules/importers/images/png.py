"""PNG. The usual forms take libdeflate and the kernel, which are twice as quick as libpng, and the rest take that."""

import struct
from collections.abc import Iterator
from itertools import takewhile

import imagecodecs
import numpy as np
from zlib_ng.zlib_ng import crc32

from cook_rules.importers.images.picture import LazyPicture, damaged, decoder_version
from cook_rules.native import images as kernel
from pakformat.arrays import Array

_FIRST_CHUNK = 8
_CHANNELS = {0: 1, 4: 2, 2: 3, 6: 4}  # by colour type
Chunk = tuple[bytes, memoryview, int]  # its type, body and stated checksum


def open_png(data: bytes, sha256: str) -> LazyPicture:
    if len(data) < 33 or data[12:16] != b"IHDR":
        raise damaged("its header is cut short")
    width, height, depth, color_type, methods = struct.unpack_from(">IIBB3s", data, 16)
    has_key = b"tRNS" in leading_chunks(data)
    is_usual = depth == 8 and color_type in _CHANNELS and not (has_key or any(methods))

    def decode() -> Array:
        texels = _decode_usual(data, width, height, _CHANNELS[color_type]) if is_usual else None
        return imagecodecs.png_decode(data) if texels is None else texels

    digest = sha256 + decoder_version(__name__, "imagecodecs")
    may_have_alpha = bool(color_type & 4) or has_key
    return LazyPicture(digest, (width, height), decode, 16 if depth == 16 else 8, may_have_alpha)


def is_animated_png(data: bytes) -> bool:
    return int.from_bytes(leading_chunks(data).get(b"acTL", b"")[:4]) > 1


def leading_chunks(data: bytes) -> dict[bytes, memoryview]:
    return {kind: body for kind, body, _ in takewhile(lambda chunk: chunk[0] != b"IDAT", chunks(data))}


def chunks(data: bytes) -> Iterator[Chunk]:
    at, view = _FIRST_CHUNK, memoryview(data)
    while at + 12 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        start, at = at + 8, at + 12 + length
        yield kind, view[start : at - 4], int.from_bytes(view[at - 4 : at])


def is_intact(chunk: Chunk) -> bool:
    kind, body, checksum = chunk
    return crc32(body, crc32(kind)) == checksum


def _decode_usual(data: bytes, width: int, height: int, channels: int) -> Array | None:
    """None if anything is amiss, for libpng to forgive or to name."""
    pieces = []
    for chunk in takewhile(lambda chunk: chunk[0] != b"IEND", chunks(data)):
        if not is_intact(chunk):
            return None
        kind, body, _ = chunk
        if kind == b"IDAT":
            pieces.append(body)
    # The largest take a gigabyte, so the rows are inflated into the end of the buffer that their texels then fill.
    row_size, filtered_size = 4 * width, height * (1 + width * channels)
    buffer = np.empty(row_size + height * (1 + row_size) + kernel.SPARE_BYTES, np.uint8)
    buffer[:row_size] = 0
    filtered = buffer[-filtered_size - kernel.SPARE_BYTES : -kernel.SPARE_BYTES]
    texels = buffer[row_size : row_size * (1 + height)].reshape(height, width, 4)
    try:
        is_whole = len(imagecodecs.deflate_decode(b"".join(pieces), out=filtered.data)) == filtered_size
    except imagecodecs.DeflateError:
        return None
    return texels if is_whole and kernel.unfilter_png(filtered, width, height, channels, texels) else None
