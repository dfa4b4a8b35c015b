"""Decodes texture blocks to pixels."""

import numpy as np
import texture2ddecoder
from PIL import Image

from pakformat.payloads.formats import FORMATS
from pakformat.payloads.sections import Array

# Pillow's mode and number for each BC format.
_PILLOW = {"bc1": ("RGBA", 1), "bc2": ("RGBA", 2), "bc3": ("RGBA", 3), "bc4": ("L", 4), "bc5": ("RGB", 5)}
_PILLOW |= {"bc1_rgb": ("RGBA", 1), "bc7": ("RGBA", 7)}


def decode_pixels(blocks: bytes | memoryview, name: str, width: int, height: int) -> Array:
    """RGBA rows: 8-bit, or floats for the HDR formats. BC4 comes back grey."""
    if name == "rgba8":
        return np.frombuffer(blocks, np.uint8).reshape(height, width, 4)
    if name == "e5b9g9r9":
        words = np.frombuffer(blocks, "<u4").reshape(height, width, 1)
        mantissas = (words >> np.array([0, 9, 18], np.uint32)) & 511
        return _with_alpha(np.ldexp(mantissas.astype(np.float32), (words >> 27).astype(np.int32) - 24))
    if name == "bc6h":
        import imagecodecs  # Pillow would clip it to 8 bits

        shape = (-(-height // 4) * 4, -(-width // 4) * 4, 3)
        return _with_alpha(imagecodecs.bcn_decode(bytes(blocks), 6, shape=shape)[:height, :width])
    if name in _PILLOW:
        mode, number = _PILLOW[name]
        image = Image.frombytes(mode, (width, height), bytes(blocks), "bcn", number)
        return np.asarray((image.convert("RGB") if name == "bc1_rgb" else image).convert("RGBA"))
    if name.startswith("astc"):
        known = FORMATS[name]
        bgra = texture2ddecoder.decode_astc(
            bytes(blocks), width, height, known.block_width, known.block_height
        )
    else:
        decode = texture2ddecoder.decode_etc2a8 if name == "etc2" else texture2ddecoder.decode_etc2
        bgra = decode(bytes(blocks), width, height)
    return np.asarray(Image.frombytes("RGBA", (width, height), bgra, "raw", "BGRA"))


def _with_alpha(colors: Array) -> Array:
    return np.concatenate([colors, np.ones_like(colors[..., :1])], axis=-1, dtype=np.float32)
