"""Any channels of any depth as RGBA. The work goes in bands, as the largest pictures take gigabytes."""

from collections.abc import Iterator

import numpy as np

from pakformat.arrays import Array

_BAND_TEXELS = 1 << 18


def full_value(pixels: Array) -> int:
    return 1 if pixels.dtype.kind == "f" else int(np.iinfo(pixels.dtype).max)


def bands(pixels: Array) -> Iterator[slice]:
    step = max(_BAND_TEXELS // pixels.shape[1], 1)
    return (slice(top, top + step) for top in range(0, len(pixels), step))


def to_rgba(pixels: Array, keeps_16_bits: bool = False) -> Array:
    """Takes grey, grey and alpha, RGB or RGBA rows."""
    pixels = pixels.reshape(*pixels.shape[:2], -1)
    narrows = pixels.dtype == np.uint16 and not keeps_16_bits
    dtype = np.dtype(np.float32 if pixels.dtype.kind == "f" else np.uint8 if narrows else pixels.dtype)
    channels = pixels.shape[2]
    if channels == 4 and pixels.dtype == dtype:
        return pixels
    texels = np.empty((*pixels.shape[:2], 4), dtype)
    for rows in bands(pixels):
        band, out = pixels[rows], texels[rows]
        if narrows:
            band = (band.astype(np.uint32) + 128) // 257
        for channel in range(3):
            out[..., channel] = band[..., channel if channels > 2 else 0]
        out[..., 3] = band[..., -1] if channels % 2 == 0 else full_value(texels)
    return texels
