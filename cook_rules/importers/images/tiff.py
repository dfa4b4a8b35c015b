"""TIFF. libtiff gives grey and RGB samples as they are stored, and the tags say what they mean.

Pillow, which wraps or refuses wide samples, reads the rest: palettes, CMYK, JPEG, and fewer than 8 bits.
"""

import io
from collections.abc import Callable
from typing import NamedTuple

import imagecodecs
import numpy as np
from PIL import ExifTags
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from cook_rules.errors import CookError
from cook_rules.importers.images.picture import LazyPicture, check_size, damaged, decoder_version, decoding
from cook_rules.importers.images.raster import open_raster
from cook_rules.importers.images.samples import INKS_GUESSED, SPARE_CHANNELS, FloatPicture, remove_matte
from pakformat.arrays import Array

_Tag = ExifTags.Base
_WHITE_IS_ZERO, _GREY, _RGB, _CMYK = 0, 1, 2, 5
_COLOUR_CHANNELS = {_WHITE_IS_ZERO: 1, _GREY: 1, _RGB: 3}
_UNSIGNED, _SIGNED, _FLOAT = 1, 2, 3
_DEPTHS = {_UNSIGNED: (8, 16, 32, 64), _SIGNED: (8, 16, 32, 64), _FLOAT: (16, 32, 64)}
_ASSOCIATED, _UNASSOCIATED = 1, 2
_JPEG = (6, 7)
# None, fax, LZW, Deflate, PackBits, ThunderScan, PixarLog, LERC, LZMA, Zstandard and WebP.
_COMPRESSIONS = (*_JPEG, 1, 2, 3, 4, 32771, 5, 8, 32946, 32773, 32809, 32909, 34887, 34925, 50000, 50001)
_MOST_CHANNELS = 16


class _Layout(NamedTuple):
    width: int  # as stored, before any turn
    height: int
    photometric: int
    sample_format: int
    depth: int
    channels: int
    extras: tuple[int, ...]
    is_planar: bool
    orientation: int
    compression: int


def open_tiff(data: bytes, sha256: str, warn: Callable[[str], None]) -> LazyPicture:
    with decoding():
        tags = _read_tags(data)
        layout = _read_layout(tags)
        if tags.next and not _read_tags(data, tags.next).get(_Tag.NewSubfileType, 0) & 1:  # 1 is a preview
            warn("it has several pages, and only the first is cooked; save the pages as an array")
        is_sparse = 0 in (*tags.get(_Tag.StripByteCounts, ()), *tags.get(_Tag.TileByteCounts, ()))
    if is_sparse:
        raise CookError(
            "it is a sparse TIFF, with blocks left unwritten; save it whole (GDAL's SPARSE_OK=NO)"
        )
    if layout.compression not in _COMPRESSIONS:
        raise CookError(f"its compression, number {layout.compression}, is not read; save it with LZW or ZIP")
    if layout.photometric == _CMYK:
        warn(INKS_GUESSED)
    if not all(layout.extras) or len(layout.extras) > 1:
        warn(SPARE_CHANNELS)
    has_plain_depth = layout.depth in _DEPTHS.get(layout.sample_format, ())
    has_plain_samples = has_plain_depth and layout.compression not in _JPEG
    if has_plain_samples and layout.photometric in _COLOUR_CHANNELS and layout.channels <= _MOST_CHANNELS:
        return _open_samples(data, sha256, layout, warn)
    try:
        if layout.depth <= 8 or layout.photometric == _CMYK:
            return open_raster(data, sha256)
    except CookError:
        pass
    raise CookError(
        f"a TIFF with {layout.channels} samples of {layout.depth} bits, photometric interpretation "
        f"{layout.photometric} and compression {layout.compression} is not read; save it as RGB or grey, "
        "with 8, 16 or 32 bits"
    )


def _read_tags(data: bytes, offset: int = 0) -> ImageFileDirectory_v2:
    is_big = b"+" in data[2:4]  # which Pillow sees only in a little-endian signature
    tags = ImageFileDirectory_v2(b"II+\0" + data[4:16] if is_big else data[:8], prefix=data[:2])
    file = io.BytesIO(data)
    file.seek(offset or tags.next)
    tags.next = 0
    tags.load(file)
    return tags


def _read_layout(tags: ImageFileDirectory_v2) -> _Layout:
    if _Tag.ImageWidth not in tags or _Tag.ImageLength not in tags:
        raise damaged("its directory is missing or cut short")
    width, height = int(tags[_Tag.ImageWidth]), int(tags[_Tag.ImageLength])
    check_size(width, height)
    channels = int(tags.get(_Tag.SamplesPerPixel, 1))
    photometric = int(tags.get(_Tag.PhotometricInterpretation, _RGB if channels > 2 else _GREY))
    spare = channels - _COLOUR_CHANNELS.get(photometric, channels)
    if spare < 0:
        raise damaged("it has too few samples for its colours")
    # Some writers do not declare their alpha.
    undeclared = (_UNASSOCIATED,) if spare == 1 else (0,) * min(spare, _MOST_CHANNELS)
    return _Layout(
        width,
        height,
        photometric,
        tags.get(_Tag.SampleFormat, (_UNSIGNED,))[0],
        tags.get(_Tag.BitsPerSample, (1,))[0],
        channels,
        tags.get(_Tag.ExtraSamples, undeclared)[:spare],
        tags.get(_Tag.PlanarConfiguration) == 2,
        int(tags.get(_Tag.Orientation, 1)),
        int(tags.get(_Tag.Compression, 1)),
    )


def _open_samples(data: bytes, sha256: str, layout: _Layout, warn: Callable[[str], None]) -> LazyPicture:
    colours, is_hdr = _COLOUR_CHANNELS[layout.photometric], layout.sample_format == _FLOAT
    alpha = next((colours + n for n, extra in enumerate(layout.extras) if extra), 0)
    if not is_hdr and (layout.sample_format == _SIGNED or layout.depth > 16):
        with decoding():
            _warn_if_flattened(_narrowed(_stored_samples(data, layout))[..., :colours], warn)

    def decode() -> Array:
        pixels = _stored_samples(data, layout)
        if layout.channels > colours + bool(alpha):
            pixels = pixels[..., [*range(colours), alpha]] if alpha else pixels[..., :colours]
        pixels = _single(pixels) if is_hdr else _unsigned(_narrowed(pixels))
        if alpha and layout.extras[alpha - colours] == _ASSOCIATED and not is_hdr:
            remove_matte(pixels, 0)
        if layout.photometric == _WHITE_IS_ZERO:
            pixels[..., :colours] = 1 - pixels[..., :colours] if is_hdr else ~pixels[..., :colours]
        return _upright(pixels, layout.orientation)

    size = (layout.height, layout.width) if 5 <= layout.orientation <= 8 else (layout.width, layout.height)
    digest = sha256 + decoder_version(__name__, "imagecodecs", "Pillow")
    if is_hdr:
        return FloatPicture(digest, size, decode, colours)
    return LazyPicture(digest, size, decode, min(layout.depth, 16), bool(alpha))


def _stored_samples(data: bytes, layout: _Layout) -> Array:
    samples = imagecodecs.tiff_decode(data)
    if layout.is_planar:
        return np.moveaxis(samples.reshape(layout.channels, layout.height, layout.width), 0, -1)
    return samples.reshape(layout.height, layout.width, layout.channels)


def _single(samples: Array) -> Array:
    with np.errstate(over="ignore"):  # an infinity is clipped later, with a warning
        return samples.astype(np.float32, copy=False)


def _narrowed(samples: Array) -> Array:
    """Pillow and other tools save 16-bit pictures in 32-bit samples, and do not scale them."""
    fits = samples.itemsize > 2 and samples.min() >= 0 and samples.max() <= 0xFFFF
    return samples.astype(np.uint16) if fits else samples


def _unsigned(samples: Array) -> Array:
    """8 or 16 bits, in which the type's least value is 0 and its greatest is full."""
    bits = samples.itemsize * 8
    if samples.dtype.kind == "i":
        samples = samples.view(f"u{samples.itemsize}") ^ (1 << bits - 1)
    return (samples >> bits - 16).astype(np.uint16) if bits > 16 else samples


def _warn_if_flattened(samples: Array, warn: Callable[[str], None]) -> None:
    """Terrain tools store heights in metres, which take a sliver of a signed or wide type's range."""
    least, greatest = int(samples.min()), int(samples.max())
    levels = ((greatest - least) >> samples.itemsize * 8 - 8) + 1
    if levels < min(greatest - least, 32):
        warn(
            f"its values, {least} to {greatest}, take only {levels} of the 256 levels that {samples.dtype} is "
            "scaled to; stretch them to the whole range, or save it with floats"
        )


def _upright(texels: Array, orientation: int) -> Array:
    if 5 <= orientation <= 8:
        texels = texels.swapaxes(0, 1)
    return texels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]
