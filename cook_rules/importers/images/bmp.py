"""BMP. Pillow knows only some bit masks, and misreads a palette that looks like plain grey."""

import struct
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cook_rules.errors import CookError
from cook_rules.importers.images.channels import to_rgba
from cook_rules.importers.images.picture import LazyPicture, check_size, damaged, decoder_version, decoding
from cook_rules.importers.images.raster import open_with_pillow
from cook_rules.importers.images.samples import unpack_fields
from pakformat.arrays import Array

_PLAIN, _RLE8, _RLE4, _BITFIELDS, _ALPHA_BITFIELDS = 0, 1, 2, 3, 6
_DEPTHS = {_PLAIN: (1, 4, 8, 16, 24, 32), _RLE8: (8,), _RLE4: (4,), _BITFIELDS: (16, 24, 32)}
_DEPTHS[_ALPHA_BITFIELDS] = (16, 32)
_FILE_HEADER, _CORE_HEADER, _MASKS_AT = 14, 12, 54
_WITH_ALPHA_MASK = (56, 108, 124)  # sizes of header
_BGR, _FOURTH_BYTE = (0xFF0000, 0xFF00, 0xFF), 0xFF000000


class _Header(NamedTuple):
    pixels_at: int
    size: int
    width: int
    height: int  # negative if the top row is first
    depth: int
    compression: int = _PLAIN


def open_bmp(data: bytes, sha256: str, warn: Callable[[str], None]) -> LazyPicture:
    with decoding():
        header = _read_header(data)
        masks = _masks(data, header)
        if (header.depth, header.compression, masks[3]) == (32, _PLAIN, 0):
            spare = _stored_pixels(data, header)[..., 3]
            if spare.min() != spare.max():
                warn("its fourth bytes are not declared as alpha, and are left out; save it as PNG or TGA")

    def decode() -> Array:
        if header.depth <= 8:
            return _through_palette(data, header)
        stored = _stored_pixels(data, header)
        if header.depth == 24 or masks == (*_BGR, 0):
            return to_rgba(stored[..., 2::-1])
        texels = unpack_fields(stored.view(f"<u{header.depth // 8}")[..., 0], masks)
        if header.compression == _PLAIN and not texels[..., 3].any():  # that mask need not mean anything
            texels[..., 3] = 255
        return texels

    digest = sha256 + decoder_version(__name__, "Pillow")
    return LazyPicture(digest, (header.width, abs(header.height)), decode, 8, bool(masks[3]))


def _read_header(data: bytes) -> _Header:
    if len(data) < 30:
        raise damaged("its header is cut short")
    is_core = data[_FILE_HEADER] == _CORE_HEADER
    header = _Header(*struct.unpack_from("<10xIIHH2xH" if is_core else "<10xIIii2xHI", data))
    if header.size not in (_CORE_HEADER, 40, 52, 64, *_WITH_ALPHA_MASK):
        raise CookError("its header is not that of a Windows bitmap; save it as PNG")
    if header.depth not in _DEPTHS.get(header.compression, ()):
        raise CookError(
            f"a BMP of {header.depth} bits a pixel with compression {header.compression} is not read; "
            "save it as PNG"
        )
    check_size(header.width, abs(header.height))
    return header


def _masks(data: bytes, header: _Header) -> tuple[int, ...]:
    if header.depth not in (16, 32):
        return 0, 0, 0, 0
    has_alpha_mask = header.size in _WITH_ALPHA_MASK or header.compression == _ALPHA_BITFIELDS
    alpha = struct.unpack_from("<I", data, _MASKS_AT + 12)[0] if has_alpha_mask else 0
    if header.compression != _PLAIN:
        colours = struct.unpack_from("<3I", data, _MASKS_AT)
        return (*colours, alpha) if any(colours) else (*_BGR, _FOURTH_BYTE)
    return (0x7C00, 0x3E0, 0x1F, 0) if header.depth == 16 else (*_BGR, alpha if alpha == _FOURTH_BYTE else 0)


def _stored_pixels(data: bytes, header: _Header) -> Array:
    """Each pixel's bytes, top row first. The last row may lack its padding."""
    size, height = header.depth // 8, abs(header.height)
    stride = (header.width * size + 3) // 4 * 4
    start = header.pixels_at or _FILE_HEADER + header.size
    if start + stride * (height - 1) + header.width * size > len(data):
        raise damaged("it is cut short")
    rows = np.ndarray((height, header.width, size), np.uint8, data, start, (stride, size, 1))
    return rows if header.height < 0 else rows[::-1]


def _through_palette(data: bytes, header: _Header) -> Array:
    start, entry_size = _FILE_HEADER + header.size, 3 if header.size == _CORE_HEADER else 4
    entries = data[start : start + 256 * entry_size].ljust(256 * entry_size, b"\0")
    palette = to_rgba(np.frombuffer(entries, np.uint8).reshape(1, 256, entry_size)[..., 2::-1])[0]
    # With a first colour that is not grey, Pillow gives the indices as they are.
    with open_with_pillow(data[:start] + b"\1\2\3" + data[start + 3 :], ("BMP",)) as image:
        image.palette = None  # it may be longer than Pillow allows
        return palette[np.asarray(image)]
