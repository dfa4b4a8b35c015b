"""DDS headers: DXGI formats, FourCC codes and bit masks."""

import struct

import numpy as np

from cook_rules.drafts.texture import AlphaMeaning
from cook_rules.errors import CookError
from cook_rules.importers.images.picture import damaged
from cook_rules.importers.images.pixel_formats import A4R4G4B4, A8, PIXEL_FORMATS, PixelFormat, masked
from cook_rules.importers.images.surfaces import Surfaces, format_refused
from pakformat.arrays import Array

# DXGI formats as VkFormats: floats, plain integers, packed integers, BC, and the numbers given to ASTC.
_DXGI = {2: 109, 6: 106, 10: 97, 16: 103, 26: 122, 34: 83, 40: 126, 41: 100, 54: 76, 67: 123}
_DXGI |= {11: 91, 13: 92, 28: 37, 29: 43, 31: 38, 35: 77, 37: 78, 49: 16, 51: 17, 55: 124, 56: 70, 58: 71}
_DXGI |= {61: 9, 63: 10, 65: A8, 87: 44, 88: 44, 91: 50, 93: 50}
_DXGI |= {24: 64, 85: 4, 86: 8, 115: A4R4G4B4, 191: 2}
_DXGI |= {71: 133, 72: 134, 74: 135, 75: 136, 77: 137, 78: 138, 80: 139, 81: 140, 83: 141, 84: 142}
_DXGI |= {95: 143, 96: 144, 98: 145, 99: 146}
_DXGI |= {134 + 4 * n + srgb: 157 + 2 * n + srgb for n in range(14) for srgb in (0, 1)}
# A typeless format is read as its UNORM twin, where it has no float one.
_DXGI |= {code: _DXGI[code + 1] for code in (23, 27, 48, 60, 70, 73, 76, 79, 82, 94, 97)} | {90: 44, 92: 44}
_DXGI_WITH_UNUSED_ALPHA = (88, 92, 93)

_FOURCC = {b"DXT1": 134, b"DXT2": 136, b"DXT3": 136, b"DXT4": 138, b"DXT5": 138, b"RXGB": 137}
_FOURCC |= {b"ATI1": 139, b"BC4U": 139, b"BC4S": 140, b"ATI2": 141, b"BC5U": 141, b"BC5S": 142}
_D3DFORMAT = {36: 91, 110: 92, 111: 76, 112: 83, 113: 97, 114: 100, 115: 103, 116: 109, 117: 17}
_FOURCC |= {number.to_bytes(4, "little"): vk_format for number, vk_format in _D3DFORMAT.items()}

_ALPHA_PIXELS, _ALPHA_ONLY, _HAS_FOURCC, _PALETTE, _RGB = 0x1, 0x2, 0x4, 0x20, 0x40
_LUMINANCE, _BUMP_LUMINANCE, _BUMP = 0x20000, 0x40000, 0x80000
_CUBE, _ALL_FACES, _VOLUME = 0x200, 0xFC00, 0x200000
_DX10_CUBE, _DX10_VOLUME, _DX10_OPAQUE = 4, 4, 3
_DX10_ALPHA_MEANINGS: dict[int, AlphaMeaning] = {2: "premultiplied", 4: "data"}
_HEADER_SIZE, _DX10_SIZE, _PALETTE_SIZE = 128, 20, 1024
_R32_FLOAT = 100
_TEN_BIT_DOUBT = (
    "its 10-bit channels are read as its masks say, but D3DX and `texconv -dx9` swap red and blue there; "
    "save it with a DX10 header"
)


def read_dds(data: bytes) -> Surfaces:
    height, width, _, depth, count = struct.unpack_from("<5I", data, 12)
    flags, fourcc, bits, *masks, caps = struct.unpack_from("<I4s5I4xI12x", data, 80)
    faces, count = 6 if caps & _CUBE else 1, max(count, 1)
    if faces == 6 and caps & _ALL_FACES != _ALL_FACES:
        raise CookError("it is a cube map that lacks some faces; save all six")
    position, size = _HEADER_SIZE, (width, height, max(depth, 1) if caps & _VOLUME else 0)
    if flags & _HAS_FOURCC and fourcc == b"DX10":
        surfaces, position = _from_dx10(data, (width, height, max(depth, 1)), count), position + _DX10_SIZE
    elif flags & _HAS_FOURCC:
        found = _fourcc_format(fourcc)
        surfaces = Surfaces(found, *size, 0, faces, count, found.is_linear)
        surfaces.alpha_meaning = "premultiplied" if fourcc in (b"DXT2", b"DXT4") else "straight"
        surfaces.swizzle = "agb1" if fourcc == b"RXGB" else "rgba"
    elif flags & _PALETTE and bits == 8:
        found = _paletted(data[position : position + _PALETTE_SIZE])
        surfaces, position = Surfaces(found, *size, 0, faces, count, False), position + _PALETTE_SIZE
    else:
        found = _masked_format(flags, bits, *masks)
        is_data = bool(flags & (_BUMP | _BUMP_LUMINANCE)) or found.channels == "rg" or found.bits == 32
        surfaces = Surfaces(found, *size, 0, faces, count, is_data)
        surfaces.doubt = _TEN_BIT_DOUBT if flags & _RGB and masks[1] == 0xFFC00 else ""
    surfaces.levels = _levels(memoryview(data)[position:], surfaces)
    return surfaces


def _from_dx10(data: bytes, size: tuple[int, int, int], count: int) -> Surfaces:
    dxgi, dimension, flags, layers, more_flags = struct.unpack_from("<5I", data, _HEADER_SIZE)
    if dimension != _DX10_VOLUME:
        size = (size[0], size[1], 0)
    if dxgi not in _DXGI:
        raise format_refused(f"DXGI format {dxgi}")
    found, faces, alpha_mode = PIXEL_FORMATS[_DXGI[dxgi]], 6 if flags & _DX10_CUBE else 1, more_flags & 7
    surfaces = Surfaces(found, *size, layers if layers > 1 else 0, faces, count, found.is_linear)
    surfaces.alpha_meaning = _DX10_ALPHA_MEANINGS.get(alpha_mode, "straight")
    if alpha_mode == _DX10_OPAQUE or dxgi in _DXGI_WITH_UNUSED_ALPHA:
        surfaces.swizzle = "rgb1"
    return surfaces


def _fourcc_format(fourcc: bytes) -> PixelFormat:
    if fourcc not in _FOURCC:
        number = int.from_bytes(fourcc, "little")
        raise format_refused(f"FourCC {fourcc.decode() if fourcc.isalnum() else number}")
    return PIXEL_FORMATS[_FOURCC[fourcc]]


def _masked_format(flags: int, bits: int, red: int, green: int, blue: int, alpha: int) -> PixelFormat:
    if flags & _RGB and (bits, red) == (32, 0xFFFFFFFF):
        return PIXEL_FORMATS[_R32_FLOAT]
    if not flags & (_ALPHA_PIXELS | _ALPHA_ONLY | _BUMP):
        alpha = 0
    if flags & _LUMINANCE:
        if alpha == 0xFF00:  # some writers count the luminance's bits alone
            bits = 16
        if bits in (8, 16) and (not red or (red | alpha) >> bits):  # Pillow's masks lie outside the texel
            red, alpha = (0xFF, 0xFF00) if bits == 16 and alpha else (2**bits - 1, 0)
        masks = {"l": red, "a": alpha}
    elif flags & (_RGB | _BUMP | _BUMP_LUMINANCE):
        masks = {"r": red, "g": green, "b": blue, "a": alpha}
    elif flags & (_ALPHA_ONLY | _ALPHA_PIXELS) == flags:
        masks = {"a": alpha}
    else:
        raise format_refused(f"with the flags {flags:#x}")
    masks = {channel: mask for channel, mask in masks.items() if mask}
    if bits not in (8, 16, 24, 32) or not masks or max(masks.values()) >> bits:
        raise damaged("its bit masks do not fit its texels")
    signed = "rg" if flags & _BUMP_LUMINANCE else ""
    if flags & _BUMP:
        signed = "rgb" if flags & _ALPHA_PIXELS else "rgba"
    return masked(bits // 8, masks, signed)


def _paletted(palette: bytes) -> PixelFormat:
    def decode(data: memoryview, width: int, height: int) -> Array:
        colors = np.frombuffer(palette, np.uint8).reshape(-1, 4)
        return colors[np.frombuffer(data, np.uint8).reshape(height, width)]

    return PixelFormat("rgba", decode, 1)


def _levels(data: memoryview, surfaces: Surfaces) -> list[bytes]:
    """DDS keeps each image's chain together, and KTX each level's images."""
    sizes = [surfaces.image_size(level) * surfaces.slices_in(level) for level in range(surfaces.level_count)]
    end = sum(sizes) * surfaces.image_count
    if end > len(data):
        raise damaged("it is cut short")
    return [
        b"".join(data[start : start + size] for start in range(sum(sizes[:level]), end, sum(sizes)))
        for level, size in enumerate(sizes)
    ]
