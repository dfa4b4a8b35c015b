"""Animated pictures, with every way of blending and disposing that their formats have."""

import io
import struct
import zlib

import numpy as np
from PIL import Image

from tests.support.samples import image, png_chunk

# Three triangles on a clear ground.
FLAMES = [np.uint8(np.tri(6, 5, n - 2)[..., None] * (250, 80 * n, 0, 255)) for n in range(3)]


def animated(frames, form, **options):
    first, *others = map(Image.fromarray, frames)
    return image(first, form, save_all=True, append_images=others, **options)


def gif(size, frames, extension=b""):
    """Each frame is its x, y, indices, disposal and hundredths of a second. Index 0 is clear."""
    palette = np.random.default_rng(0).integers(0, 256, (128, 3), np.uint8).tobytes()
    data = b"GIF89a" + struct.pack("<2H3B", *size, 0xF6, 0, 0) + palette + extension
    for x, y, indices, disposal, delay in frames:
        data += b"!\xf9\x04" + struct.pack("<BH2x", disposal << 2 | 1, delay)
        data += b"," + struct.pack("<4HB", x, y, *np.shape(indices)[::-1], 0) + b"\x07"
        # Each code is one byte for as long as the table is cleared before it grows.
        data += b"".join(bytes([len(row) + 1, 128, *row]) for row in indices) + b"\x01\x81\x00"
    return data + b";"


def apng(size, frames, plays=0, default=None):
    """Each frame is its x, y, texels, disposal, blending, and the two parts of its delay."""

    def packed(texels):
        return zlib.compress(b"".join(b"\0" + row.tobytes() for row in texels))

    chunks = [
        (b"IHDR", struct.pack(">II5B", *size, 8, 6, 0, 0, 0)),
        (b"acTL", struct.pack(">II", len(frames), plays)),
    ]
    chunks += [] if default is None else [(b"IDAT", packed(default))]
    number = 0
    for x, y, texels, disposal, blends, delay in frames:
        control = struct.pack(">5I2H2B", number, *texels.shape[1::-1], x, y, *delay, disposal, blends)
        is_default = len(chunks) == 2
        body = (
            (b"IDAT", packed(texels)) if is_default else (b"fdAT", (number + 1).to_bytes(4) + packed(texels))
        )
        chunks += [(b"fcTL", control), body]
        number += 1 if is_default else 2
    return b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(*chunk) for chunk in [*chunks, (b"IEND", b"")])


def random_gif(seed):
    generator = np.random.default_rng(seed)
    frames = [(0, 0, generator.integers(0, 3, (8, 9)), 1, 5)]
    for disposal in (2, 3, 1, 3, 3, 2, 0, 2, 1):
        x, y, width, height = generator.integers(1, 5, 4)
        frames.append((x, y, generator.integers(0, 4, (height, width)) * 20, disposal, 5))
    return gif((9, 8), frames)


def random_apng(seed, default=None):
    generator = np.random.default_rng(seed)

    def texels(height, width):
        made = generator.integers(0, 256, (height, width, 4), np.uint8)
        made[..., 3] = generator.choice([0, 90, 170, 255], (height, width))
        return made

    frames = [(0, 0, texels(8, 9), 0, 0, (1, 20))]
    for number in range(12):
        x, y, width, height = generator.integers(1, 5, 4)
        frames.append((x, y, texels(height, width), number % 3, number % 2, (1, 20)))
    return apng((9, 8), frames, default=default)


def frames_by_ffmpeg(data):
    import av

    with av.open(io.BytesIO(data)) as file:
        return [frame.to_ndarray(format="rgba") for frame in file.decode(video=0)]


def visible(texels):
    """With no colour under alpha 0."""
    texels = np.asarray(texels, int)
    return texels * (texels[..., 3:] > 0)
