"""JPEG, GIF, PNM and WebP, and the forms of TIFF and TGA that are left to Pillow."""

import io
import logging
import warnings

import imagecodecs
import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError

from cook_rules.errors import CookError
from cook_rules.importers.images.channels import bands
from cook_rules.importers.images.picture import LazyPicture, check_size, damaged, decoder_version
from cook_rules.importers.images.webp import is_lossy_webp
from pakformat.arrays import Array

# Pillow can run other programs for some further formats, and knows many that games do not use.
_FORMATS = ("JPEG", "GIF", "PPM", "TIFF", "WEBP", "TGA")
_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"

Image.MAX_IMAGE_PIXELS = None  # our own limit is checked instead
warnings.filterwarnings("ignore", module="PIL")
logging.getLogger("PIL").setLevel(logging.CRITICAL)


def open_with_pillow(data: bytes, formats: tuple[str, ...] = _FORMATS) -> ImageFile.ImageFile:
    return Image.open(io.BytesIO(data), formats=formats)


def open_raster(data: bytes, sha256: str) -> LazyPicture:
    try:
        image = open_with_pillow(data)
    except UnidentifiedImageError:
        raise CookError("it is not an image in a format that is known; save it as PNG") from None
    except Exception as error:  # Pillow's header parsers raise all sorts
        raise damaged(error) from None
    check_size(*image.size)
    is_deep = image.mode.startswith("I") or _greatest_in_ppm(data, image) > 255
    bits = 32 if image.mode == "F" else 16 if is_deep else 8
    digest = sha256 + decoder_version(__name__, "Pillow", "imagecodecs")
    has_alpha, is_lossy = image.has_transparency_data, _is_lossy(data, image)
    return LazyPicture(
        digest,
        image.size,
        lambda: _decode(data),
        bits,
        has_alpha,
        is_grey=image.mode == "F",
        is_lossy=is_lossy,
    )


def _is_lossy(data: bytes, image: ImageFile.ImageFile) -> bool:
    if image.format != "WEBP":
        return image.format in ("JPEG", "MPO") or "jpeg" in str(image.info.get("compression"))
    return is_lossy_webp(data)


def _decode(data: bytes) -> Array:
    with open_with_pillow(data) as image:
        if image.format == "JPEG" and image.mode != "CMYK" and _is_whole_jpeg(data):
            return imagecodecs.jpeg8_decode(data, outcolorspace="RGBA")  # half of Pillow's time is copying
        if _greatest_in_ppm(data, image):
            return _scaled_ppm(data, image)
        if image.mode == "F" or image.mode.startswith("I"):  # converting these would clip them, not scale
            return np.asarray(image, np.float32 if image.mode == "F" else np.uint16)
        texels = np.empty((image.height, image.width, 4), np.uint8)
        for band in bands(texels):
            rows = image.crop((0, band.start, image.width, min(band.stop, image.height)))
            texels[band] = np.asarray(rows.convert("RGBA"))
        return texels


def _is_whole_jpeg(data: bytes) -> bool:
    """Whether an end marker follows the last scan. Left to itself, libjpeg fills what is missing with grey."""
    return data.endswith(_JPEG_END) or data.rfind(_JPEG_END) > data.rfind(_JPEG_SCAN)


def _greatest_in_ppm(data: bytes, image: ImageFile.ImageFile) -> int:
    """The greatest value of a binary colour PPM. It is 0 if that is 255, and for any other picture."""
    if image.format != "PPM" or not data.startswith(b"P6") or image.tile[0].codec_name != "ppm":
        return 0
    arguments = image.tile[0].args
    assert isinstance(arguments, tuple)
    return arguments[-1]


def _scaled_ppm(data: bytes, image: ImageFile.ImageFile) -> Array:
    """Pillow scales samples whose greatest value is not 255 one at a time, which takes minutes."""
    greatest, count = _greatest_in_ppm(data, image), image.width * image.height * 3
    samples = np.frombuffer(data, ">u2" if greatest > 255 else "u1", count, image.tile[0].offset)
    full, dtype = (65535, np.uint16) if greatest > 255 else (255, np.uint8)
    scaled = np.rint(np.arange(1 << 16) / greatest * full).clip(0, full).astype(dtype)
    return scaled[samples].reshape(image.height, image.width, 3)
