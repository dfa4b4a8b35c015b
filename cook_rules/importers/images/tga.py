"""TGA. Its writers disagree about alpha, so the header, the footer and the pixels all have a say."""

import struct
from typing import NamedTuple

import numpy as np
from PIL import Image

from cook_rules.importers.images.channels import to_rgba
from cook_rules.importers.images.picture import LazyPicture, damaged, decoder_version
from cook_rules.importers.images.samples import remove_matte, unpack_fields
from pakformat.arrays import Array

_HEADER = struct.Struct("<BBBHHB4xHHBB")
_MAPPED, _GREY, _RUN_LENGTH = 1, 3, 8  # in the image type
_ALPHA_BITS, _RIGHT_TO_LEFT, _TOP_DOWN = 0x0F, 0x10, 0x20  # in the descriptor
_IGNORED, _USEFUL, _PREMULTIPLIED = (0, 1), 3, 4  # the extension area's attributes type
_LONGEST_ROW_BITS = (1 << 31) - 256  # that Pillow decodes


class _Header(NamedTuple):
    id_length: int
    has_map: int
    image_type: int
    map_first: int
    map_length: int
    map_depth: int
    width: int
    height: int
    depth: int
    descriptor: int

    @property
    def is_mapped(self) -> bool:
        return self.image_type & 7 == _MAPPED and bool(self.has_map)


def open_tga(data: bytes, sha256: str) -> LazyPicture:
    header = _Header(*_HEADER.unpack_from(data))
    depth = header.map_depth if header.is_mapped else header.depth
    is_grey = depth == 8 or (depth == 16 and header.image_type & 7 == _GREY)
    attributes = _attributes_type(data)
    is_declared = bool(header.descriptor & _ALPHA_BITS) or attributes in (_USEFUL, _PREMULTIPLIED)
    is_one_bit = depth == 16 and not is_grey
    has_alpha = attributes not in _IGNORED and (is_declared if is_one_bit else depth in (16, 32))

    def decode() -> Array:
        texels = _texels(data, header, is_grey)
        # Writers that have no use for the alpha bits fill them with zeros.
        if not has_alpha or ((is_one_bit or not is_declared) and not texels[..., 3].any()):
            texels[..., 3] = 255
        elif attributes == _PREMULTIPLIED:
            remove_matte(texels, 0)
        down, leftwards = header.descriptor & _TOP_DOWN, header.descriptor & _RIGHT_TO_LEFT
        return texels[:: 1 if down else -1, :: -1 if leftwards else 1]

    digest = sha256 + decoder_version(__name__, "Pillow")
    return LazyPicture(digest, (header.width, header.height), decode, 8, has_alpha)


def _attributes_type(data: bytes) -> int | None:
    if not data.endswith(b"TRUEVISION-XFILE.\0"):
        return None
    extension = int.from_bytes(data[-26:-22], "little")
    return data[extension + 494] if 0 < extension < len(data) - 494 else None


def _texels(data: bytes, header: _Header, is_grey: bool) -> Array:
    map_start, entry_size = _HEADER.size + header.id_length, (header.map_depth + 7) // 8
    map_size = header.map_length * entry_size if header.has_map else 0
    stored = _stored_pixels(memoryview(data)[map_start + map_size :], header)
    if not header.is_mapped:
        return _colours(stored, is_grey)
    entries = np.frombuffer(data, np.uint8, map_size, map_start).reshape(1, -1, entry_size)
    indices = stored.view(f"<u{stored.shape[2]}")[..., 0]
    if indices.min() < header.map_first or indices.max() >= header.map_first + header.map_length:
        raise damaged("it uses a colour that is not in its map")
    return _colours(entries, is_grey)[0][indices - header.map_first]


def _stored_pixels(body: memoryview, header: _Header) -> Array:
    """Each pixel's bytes, in the file's order."""
    size, count = (header.depth + 7) // 8, header.width * header.height
    if header.image_type & _RUN_LENGTH:
        mode = ("L", "LA", "RGB", "RGBA")[size - 1]
        # Many writers let a run cross from row to row, which Pillow takes only if they are one row.
        shape = (count, 1) if count * size * 8 < _LONGEST_ROW_BITS else (header.width, header.height)
        stored = np.asarray(Image.frombytes(mode, shape, body, "tga_rle", mode, 1, size * 8))
    elif len(body) < count * size:
        raise damaged("it is cut short")
    else:
        stored = np.frombuffer(body, np.uint8, count * size)
    return stored.reshape(header.height, header.width, size)


def _colours(stored: Array, is_grey: bool) -> Array:
    if is_grey:
        return to_rgba(stored)
    if stored.shape[2] == 2:
        return unpack_fields(stored.view("<u2")[..., 0], (0x7C00, 0x3E0, 0x1F, 0x8000))
    texels = np.full((*stored.shape[:2], 4), 255, np.uint8)
    for channel, place in enumerate((2, 1, 0, 3)[: stored.shape[2]]):
        texels[..., channel] = stored[..., place]
    return texels
