"""The formats in which each texel has bits of its own."""

import numpy as np

from cook_rules.kinds.texture.bands import Bands
from pakformat.arrays import Array
from pakformat.schema.texture_formats import Format

_MAX_E5B9G9R9 = 65408


def pack_texels(level: Array, known: Format, bands: Bands) -> bytes:
    """Takes floats that are within the format's range, or bytes for a format of 8 bits."""
    if known.sample == "u1":
        return level[..., : known.channels].tobytes()

    def pack(start: int, end: int) -> bytes:
        values = level[start:end, :, : known.channels]
        if known.sample:
            return (values if known.is_float else np.rint(values * 65535)).astype(known.sample).tobytes()
        words = _shared_exponent(values) if known.name == "e5b9g9r9" else _small_floats(values)
        return words.astype("<u4").tobytes()

    return b"".join(bands.each(len(level), level.shape[1], pack))


def _shared_exponent(colors: Array) -> Array:
    colors = np.minimum(colors, _MAX_E5B9G9R9)
    largest = colors.max(-1, keepdims=True)
    exponent = np.maximum(np.frexp(np.maximum(largest, 1e-30))[1], -15) + 15
    exponent += np.floor(np.ldexp(largest, 24 - exponent) + 0.5) == 512  # rounding carried over
    mantissas = np.floor(np.ldexp(colors, 24 - exponent) + 0.5).astype(np.uint32)
    words = mantissas[..., 0] | mantissas[..., 1] << 9 | mantissas[..., 2] << 18
    return words | exponent[..., 0].astype(np.uint32) << 27


def _small_floats(colors: Array) -> Array:
    """Each is a half float without its sign and its last bits. Rounding must not carry on into infinity."""
    halves, dropped = np.abs(colors).astype(np.float16).view(np.uint16), np.array([4, 4, 5], np.uint32)
    fields = np.minimum(halves + (1 << dropped - 1), 0x7BFF) >> dropped
    return fields[..., 0] | fields[..., 1] << 11 | fields[..., 2] << 22
