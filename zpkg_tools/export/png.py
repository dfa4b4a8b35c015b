"""A texture's level as a picture."""

import io
import zlib
from collections.abc import Sequence

import numpy as np
from PIL import Image

from pakformat.arrays import Array
from pakformat.errors import PakError
from pakformat.payloads.texture import Texture
from pakformat.schema.texture_formats import FORMATS
from zpkg_tools.pixels import decode_pixels


def to_image(texture: Texture, level: int = 0, layer: int = 0) -> Image.Image:
    """`layer` counts faces and slices too. The picture has 8 bits, or is grey with 16."""
    _check_index("level", level, len(texture.levels))
    _check_index("layer", layer, texture.images_in(level))
    pixels = decode_pixels(texture.image(level, layer), texture.format, *texture.level_size(level))
    channels = FORMATS[texture.format].channels
    if pixels.dtype == np.uint16:
        return Image.fromarray(pixels[..., 0] if channels == 1 else np.rint(pixels / 257).astype(np.uint8))
    if pixels.dtype == np.float32:
        pixels = np.nan_to_num(pixels).astype(np.float64)
        colors = pixels[..., : 2 if channels == 2 else 3]
        # Light is shown as sRGB. Other floats may be in any unit, so they are brought into view.
        colors[:] = _to_srgb(colors) if channels > 2 and not texture.depth else _into_view(colors)
        pixels = np.rint(np.clip(pixels, 0, 1) * 255).astype(np.uint8)
    return Image.fromarray(pixels)


def _check_index(what: str, index: int, count: int) -> None:
    if not 0 <= index < count:
        raise PakError(f"the texture has no {what} {index}; choose one from 0 to {count - 1}")


def _to_srgb(light: Array) -> Array:
    linear = np.clip(light, 0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def _into_view(values: Array) -> Array:
    low, high = min(values.min(), 0), max(values.max(), 1)
    return (values - low) / (high - low)


def to_8_bits(image: Image.Image) -> Image.Image:
    return image if image.mode == "RGBA" else Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))


def with_normal_z(image: Image.Image) -> Image.Image:
    """Two channels keep only X and Y of a normal; a shader works out Z."""
    pixels = np.array(image)
    x, y = (pixels[..., axis] / 127.5 - 1 for axis in (0, 1))
    pixels[..., 2] = np.rint((np.sqrt(np.maximum(1 - x * x - y * y, 0)) + 1) * 127.5)
    return Image.fromarray(pixels)


def to_png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_type=zlib.Z_RLE)  # on textures, smaller and quicker than level 3
    return buffer.getvalue()


def to_animated_png(images: Sequence[Image.Image], durations: Sequence[float], plays: int) -> bytes:
    first, *others = (to_8_bits(image).convert("RGBA") for image in images)
    buffer, milliseconds = io.BytesIO(), [min(round(1000 * seconds), 65535) for seconds in durations]
    timing = {"duration": milliseconds, "loop": plays} if others else {}
    first.save(buffer, "PNG", save_all=True, append_images=others, **timing)
    return buffer.getvalue()


def texture_png(texture: Texture, level: int, layer: int | None) -> bytes:
    """With no `layer`, an animated texture gives all its frames."""
    if layer is None and texture.durations:
        images = [to_image(texture, level, number) for number in range(texture.layers)]
        return to_animated_png(images, texture.durations, texture.plays)
    return to_png(to_image(texture, level, layer or 0))
