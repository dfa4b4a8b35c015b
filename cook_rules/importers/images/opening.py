"""Opens an image by its content. Only the header is read until the pixels are asked for."""

import hashlib
import logging
import re
from collections.abc import Callable

from cook_rules.drafts.source import Source
from cook_rules.drafts.texture import Frames, Picture, TextureDraft
from cook_rules.errors import CookError

_PNG = b"\x89PNG\r\n\x1a\n"
# TGA has no signature, so it is known by a possible map type, image type and depth.
_TGA = re.compile(rb".[\x00\x01][\x01-\x03\x09-\x0b].{13}[\x08\x0f\x10\x18\x20].", re.S)
_LUT = re.compile(rb"(?:\A(?:\xef\xbb\xbf)?|[\r\n])[ \t]*LUT_[13]D_SIZE", re.I)

logging.getLogger("imagecodecs").setLevel(logging.ERROR)  # libpng remarks on harmless chunks


def open_image(data: bytes, warn: Callable[[str], None], sha256: str = "") -> TextureDraft:
    sha256 = sha256 or hashlib.sha256(data).hexdigest()
    if data.startswith((b"DDS ", b"\xabKTX 20")):
        from cook_rules.importers.images.containers import open_container

        return open_container(data, sha256, warn)
    if b"\0" not in data[:64] and _LUT.search(data, 0, 1 << 16):
        from cook_rules.importers.images.cube_lut import open_lut

        return open_lut([data], sha256)
    still = _open_picture(data, sha256, warn)
    return TextureDraft([still], frames=_open_frames(data, sha256, (still.width, still.height)))


def _open_frames(data: bytes, sha256: str, size: tuple[int, int]) -> Frames | None:
    if data.startswith(_PNG):
        from cook_rules.importers.images.png import is_animated_png

        if is_animated_png(data):
            from cook_rules.importers.images.apng import apng_frames

            return apng_frames(data, sha256, size)
    if data.startswith(b"GIF8"):
        from cook_rules.importers.images.gif import gif_frames

        return gif_frames(data, sha256, size)
    if data.startswith(b"RIFF"):
        from cook_rules.importers.images.webp import webp_frames

        return webp_frames(data, sha256, size)
    return None


def _open_picture(data: bytes, sha256: str, warn: Callable[[str], None]) -> Picture:
    if data.startswith(_PNG):
        from cook_rules.importers.images.png import open_png

        return open_png(data, sha256)
    if data.startswith(b"#?"):
        from cook_rules.importers.images.hdr import open_radiance

        return open_radiance(data, sha256)
    if data.startswith(b"\x76\x2f\x31\x01"):
        from cook_rules.importers.images.exr import open_exr

        return open_exr(data, sha256, warn)
    if data.startswith(b"8BPS"):
        from cook_rules.importers.images.psd import open_psd

        return open_psd(data, sha256, warn)
    if data.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        from cook_rules.importers.images.tiff import open_tiff

        return open_tiff(data, sha256, warn)
    if data.startswith(b"BM"):
        from cook_rules.importers.images.bmp import open_bmp

        return open_bmp(data, sha256, warn)
    if _TGA.match(data):
        from cook_rules.importers.images.tga import open_tga

        return open_tga(data, sha256)
    from cook_rules.importers.images.raster import open_raster

    return open_raster(data, sha256)


def named_picture(source: Source, name: str) -> tuple[str, Picture]:
    """The path and the picture of an image that is part of the source's asset."""
    file = source.open(name)
    try:
        draft = open_image(file.data, source.warn, file.sha256)
    except CookError as error:
        error.file = file.path
        raise
    if len(draft.pictures) > 1:
        raise CookError(f"{name} has several layers, faces or slices itself; name a plain image")
    if draft.frames:
        source.warn(f"{name} is animated, and only its first frame is taken; name a still image")
    return file.path, draft.pictures[0]


def picture_beside(source: Source, reference: str) -> Picture | None:
    """None if it is missing or damaged, which the texture's own asset reports."""
    try:
        file = source.find(reference, exported=True, consume=False)
        return open_image(file.data, lambda _: None, file.sha256).pictures[0] if file else None
    except CookError:
        return None
