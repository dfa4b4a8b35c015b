"""KTX2 headers, metadata and supercompression."""

import re
import struct
import zlib

import zstandard

from cook_rules.drafts.source import DecodeBudget
from cook_rules.errors import CookError
from cook_rules.importers.images.picture import damaged, decoding
from cook_rules.importers.images.pixel_formats import PIXEL_FORMATS
from cook_rules.importers.images.surfaces import Surfaces, format_refused
from pakformat.payloads.texture import HEADER, LEVEL, read_metadata

_BASIS_LZ, _ZSTANDARD, _ZLIB = 1, 2, 3
_BASIS_MODELS = (163, 166)  # ETC1S and UASTC
_SRGB_TRANSFER, _PREMULTIPLIED, _RGBA8 = 2, 1, 37


def read_ktx2(data: bytes) -> Surfaces:
    fields = HEADER.unpack_from(data)
    vk_format, _, width, height, depth, layers, faces, count, scheme = fields[1:10]
    descriptor, _, pairs, pairs_size = fields[10:14]
    model, _, transfer, flags = struct.unpack_from("4B", data, descriptor + 12)
    if scheme == _BASIS_LZ or (not vk_format and model in _BASIS_MODELS):
        raise CookError(
            "it is a Basis Universal texture, which is not read; give its source image, or run `ktx transcode`"
        )
    if scheme > _ZLIB:
        raise CookError(f"its supercompression, scheme {scheme}, is not read; save it with Zstandard or none")
    if vk_format not in PIXEL_FORMATS:
        raise format_refused(f"VkFormat {vk_format}")
    found = PIXEL_FORMATS[vk_format]
    # Only the descriptor can say that a format such as RGB565 or RGBA16 holds sRGB.
    may_be_srgb = found.block_width == 1 and vk_format != _RGBA8
    is_linear = found.is_linear and not (may_be_srgb and transfer == _SRGB_TRANSFER)
    surfaces = Surfaces(found, width, height or 1, depth, layers, faces, max(count, 1), is_linear)
    surfaces.alpha_meaning = "premultiplied" if flags & _PREMULTIPLIED else "straight"
    metadata = read_metadata(data[pairs : pairs + pairs_size])
    orientation = _setting(metadata, "KTXorientation", rb"[rl]([du][oi]?)?") or "rd"
    surfaces.right_first, surfaces.bottom_first = "l" in orientation, "u" in orientation
    surfaces.back_first = bool(depth) and "o" in orientation
    surfaces.swizzle = _setting(metadata, "KTXswizzle", rb"[rgba01]{4}") or "rgba"
    surfaces.is_animated = b"KTXanimData" in metadata
    budget = DecodeBudget(len(data))
    for level in range(surfaces.level_count):
        offset, stored, _ = LEVEL.unpack_from(data, HEADER.size + LEVEL.size * level)
        size = surfaces.image_size(level) * surfaces.image_count * surfaces.slices_in(level)
        budget.spend(size, f"level {level}")
        surfaces.levels.append(_inflate(data[offset : offset + stored], scheme, size))
        if len(surfaces.levels[-1]) != size:
            raise damaged(f"level {level} has the wrong size")
    return surfaces


def _setting(metadata: dict[bytes, bytes], key: str, pattern: bytes) -> str:
    value = metadata.get(key.encode(), b"").rstrip(b"\0")
    if value and not re.fullmatch(pattern, value):
        shown = value[:20].decode(errors="replace")
        raise CookError(f"its {key} is {shown!r}, which KTX2 does not define; correct or remove it")
    return value.decode()


def _inflate(stored: bytes, scheme: int, size: int) -> bytes:
    with decoding():
        if scheme == _ZSTANDARD:
            return zstandard.ZstdDecompressor().stream_reader(stored).read(size + 1)
        return zlib.decompressobj().decompress(stored, size + 1) if scheme else stored
