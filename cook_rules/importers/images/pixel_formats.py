"""The pixel formats of DDS and KTX2 files, by VkFormat, and how each is decoded."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import imagecodecs
import numpy as np
import texture2ddecoder

from pakformat.arrays import Array
from pakformat.schema.texture_formats import BY_VK_FORMAT, FORMATS, Format
from zpkg_tools.pixels import decode_pixels

A4R4G4B4, A8 = 1000340000, 1000470001
_ASTC_HDR = 1000066000
_BAND_TEXELS = 1 << 18


class PixelFormat(NamedTuple):
    channels: str  # what each decoded plane is: r, g, b, a, l for luminance, or x for nothing
    decode: Callable[[memoryview, int, int], Array]  # from a width and a height, to planes of `bits` bits
    block_size: int
    block_width: int = 1
    block_height: int = 1
    bits: int = 8  # or 16, or 32 for floats
    srgb: bool = False
    pak_format: str = ""  # its name, if a pak may hold it
    signed_blocks: bool = False  # they are `pak_format`'s once `unsigned_blocks` has been through them

    @property
    def is_linear(self) -> bool:
        """Whether it says that it holds data. The formats that are made for HDR pictures hold colour."""
        return not self.srgb and self.pak_format not in ("bc6h", "e5b9g9r9")

    def image_size(self, width: int, height: int) -> int:
        return -(-width // self.block_width) * -(-height // self.block_height) * self.block_size


def masked(size: int, masks: dict[str, int], signed: str = "") -> PixelFormat:
    """Texels of `size` bytes, in which each channel is a run of bits. `signed` names channels."""
    dtype = np.dtype(np.uint16 if max(map(int.bit_count, masks.values())) > 8 else np.uint8)
    full = 256**dtype.itemsize - 1

    def decode(data: memoryview, width: int, height: int) -> Array:
        texels = np.frombuffer(data, np.uint8).reshape(-1, size)
        planes = np.empty((len(texels), len(masks)), dtype)
        for start in range(0, len(texels), _BAND_TEXELS):
            band = np.pad(texels[start : start + _BAND_TEXELS], ((0, 0), (0, 8 - size))).view("<u8")[:, 0]
            for plane, (channel, mask) in enumerate(masks.items()):
                shift = (mask & -mask).bit_length() - 1
                values = (band & np.uint64(mask)) >> np.uint64(shift)
                scaled = _scaled(values, mask >> shift, channel in signed, full)
                planes[start : start + len(band), plane] = scaled
        return planes.reshape(height, width, -1)

    return PixelFormat("".join(masks), decode, size, bits=8 * dtype.itemsize)


def _scaled(values: Array, largest: int, signed: bool, full: int) -> Array:
    """The signed range, -1 to 1, becomes 0 to `full`, as in any normal map."""
    values = values.astype(np.int64)
    if signed and largest > 1:
        values, largest = np.maximum((values ^ (largest + 1) // 2) - 1, 0), largest - 1
    return (values * full + largest // 2) // largest


def unsigned_blocks(blocks: bytes) -> bytes:
    """Signed BC4 or BC5 blocks as unsigned ones. Only their endpoints differ, so nothing is fitted again."""
    halves = np.frombuffer(blocks, np.uint8).reshape(-1, 8).copy()
    descending = halves[:, 0].view(np.int8) > halves[:, 1].view(np.int8)
    halves[:, :2] = _scaled(halves[:, :2], 255, signed=True, full=255)
    # -127 and -128 both mean -1, but the order of the endpoints chooses the block's mode.
    halves[descending & (halves[:, 0] == 0), 0] = 1
    return halves.tobytes()


def _packed(channels: str, *widths: int, signed: bool = False) -> PixelFormat:
    """As Vulkan names them, from the highest bits down."""
    masks = {channel: (2 ** widths[n] - 1) << sum(widths[n + 1 :]) for n, channel in enumerate(channels)}
    return masked(sum(widths) // 8, masks, channels if signed else "")


def _integers(channels: str, bits: int, signed: bool) -> PixelFormat:
    if not signed:
        return _plain(channels, f"<u{bits // 8}")
    return _packed(channels[::-1], *[bits] * len(channels), signed=True)


def _plain(channels: str, dtype: str) -> PixelFormat:
    def decode(data: memoryview, width: int, height: int) -> Array:
        return np.frombuffer(data, dtype).reshape(height, width, -1)

    size = np.dtype(dtype).itemsize
    return PixelFormat(channels, decode, size * len(channels), bits=32 if "f" in dtype else 8 * size)


def _decode_signed_bc6h(data: memoryview, width: int, height: int) -> Array:
    shape = (-(-height // 4) * 4, -(-width // 4) * 4, 3)
    return imagecodecs.bcn_decode(bytes(data), imagecodecs.BCN.FORMAT.BC6HS, shape=shape)[:height, :width]


def _decode_hdr_astc(known: Format, data: memoryview, width: int, height: int) -> Array:
    import astc_encoder as astc

    context = astc.ASTCContext(astc.ASTCConfig(astc.ASTCProfile.HDR, known.block_width, known.block_height))
    image = astc.ASTCImage(astc.ASTCType.F32, width, height)
    context.decompress(bytes(data), image, astc.ASTCSwizzle())
    return np.frombuffer(image.data or b"", np.float32).reshape(height, width, 4)


def _etc(channels: str, decode_bgra: Callable[[bytes, int, int], bytes], block_size: int) -> PixelFormat:
    def decode(data: memoryview, width: int, height: int) -> Array:
        return np.frombuffer(decode_bgra(bytes(data), width, height), np.uint8).reshape(height, width, 4)

    return PixelFormat(channels, decode, block_size, 4, 4)


def _of_a_pak(known: Format, srgb: bool) -> PixelFormat:
    def decode(data: memoryview, width: int, height: int) -> Array:
        return decode_pixels(data, known.name, width, height)

    channels = "rgba"[: known.channels].ljust(4, "x")
    bits = 32 if known.is_float else 16 if known.sample == "<u2" else 8
    block = (known.block_size, known.block_width, known.block_height)
    return PixelFormat(channels, decode, *block, bits, srgb, known.name)


def _by_vk_format() -> dict[int, PixelFormat]:
    table = {
        1: _packed("rg", 4, 4),
        2: _packed("rgba", 4, 4, 4, 4),
        3: _packed("bgra", 4, 4, 4, 4),
        4: _packed("rgb", 5, 6, 5),
        5: _packed("bgr", 5, 6, 5),
        6: _packed("rgba", 5, 5, 5, 1),
        7: _packed("bgra", 5, 5, 5, 1),
        8: _packed("argb", 1, 5, 5, 5),
        124: _integers("r", 16, signed=False),  # depth
        126: _plain("r", "<f4"),  # depth
        144: PixelFormat("rgb", _decode_signed_bc6h, 16, 4, 4, bits=32),
        149: _etc("bgra", texture2ddecoder.decode_etc2a1, 8),
        153: _etc("xxrx", texture2ddecoder.decode_eacr, 8),
        154: _etc("xxrx", texture2ddecoder.decode_eacr_signed, 8),
        155: _etc("xgrx", texture2ddecoder.decode_eacrg, 16),
        156: _etc("xgrx", texture2ddecoder.decode_eacrg_signed, 16),
        A4R4G4B4: _packed("argb", 4, 4, 4, 4),
        1000340001: _packed("abgr", 4, 4, 4, 4),
        1000470000: _packed("abgr", 1, 5, 5, 5),
        A8: _plain("a", "u1"),
    }
    table[150] = table[149]._replace(srgb=True)
    # Vulkan numbers each layout's variants in a row, from UNORM and SNORM to sRGB or float.
    for n, channels in enumerate(("r", "rg", "rgb", "bgr", "rgba", "bgra", "rgba")):
        table[9 + 7 * n] = _integers(channels, 8, signed=False)
        table[10 + 7 * n] = _integers(channels, 8, signed=True)
        table[15 + 7 * n] = table[9 + 7 * n]._replace(srgb=True)
    for n, channels in enumerate(("argb", "abgr")):
        table[58 + 6 * n] = _packed(channels, 2, 10, 10, 10)
        table[59 + 6 * n] = _packed(channels, 2, 10, 10, 10, signed=True)
    for n, channels in enumerate(("r", "rg", "rgb", "rgba")):
        table[70 + 7 * n] = _integers(channels, 16, signed=False)
        table[71 + 7 * n] = _integers(channels, 16, signed=True)
        table[76 + 7 * n] = _plain(channels, "<f2")
        table[100 + 3 * n] = _plain(channels, "<f4")
    table |= {code: _of_a_pak(known, code == known.srgb) for code, known in BY_VK_FORMAT.items()}
    table |= {code + 1: table[code]._replace(signed_blocks=True) for code in (139, 141)}
    for n, known in enumerate(known for known in FORMATS.values() if known.name.startswith("astc")):
        decode = partial(_decode_hdr_astc, known)
        table[_ASTC_HDR + n] = PixelFormat("rgba", decode, 16, known.block_width, known.block_height, 32)
    return table


PIXEL_FORMATS = _by_vk_format()
