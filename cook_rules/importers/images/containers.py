"""DDS and KTX2: textures that may have their own mips, and be block-compressed already."""

import struct
from collections.abc import Callable
from functools import partial

import numpy as np

from cook_rules.drafts.source import Note
from cook_rules.drafts.texture import Picture, TextureDraft, level_size
from cook_rules.importers.images.channels import full_value
from cook_rules.importers.images.dds import read_dds
from cook_rules.importers.images.ktx2 import read_ktx2
from cook_rules.importers.images.picture import LazyPicture, damaged, decoder_version
from cook_rules.importers.images.pixel_formats import unsigned_blocks
from cook_rules.importers.images.surfaces import Surfaces
from pakformat.arrays import Array
from pakformat.payloads.texture import Texture


def open_container(data: bytes, sha256: str, warn: Callable[[str], None]) -> TextureDraft:
    try:
        surfaces = read_dds(data) if data.startswith(b"DDS ") else read_ktx2(data)
    except struct.error:
        raise damaged("its header is cut short") from None
    if surfaces.is_animated:
        warn(
            Note(
                "its layers are kept, but not the times in its KTXanimData; to keep those, save it as an APNG"
            )
        )
    if surfaces.format.signed_blocks:
        surfaces.levels = list(map(unsigned_blocks, surfaces.levels))
    stored, wanted = (_resolve(swizzle, surfaces.format.channels) for swizzle in ("rgba", surfaces.swizzle))
    is_grey = stored == "r001" and surfaces.swizzle.startswith("rgb")  # one channel, put nowhere else
    pictures = _pictures(surfaces, "rrr1" if is_grey else wanted, sha256)
    draft = TextureDraft(pictures, surfaces.layers, surfaces.faces, declares_linear=surfaces.declares_linear)
    draft.is_container, draft.is_volume = True, bool(surfaces.depth)
    is_upright = not (surfaces.bottom_first or surfaces.right_first or surfaces.back_first)
    if surfaces.format.pak_format and is_upright and wanted in (stored, f"{stored[:3]}1"):
        draft.blocks, draft.ignores_block_alpha = _blocks(surfaces), wanted != stored
    return draft


def _resolve(swizzle: str, channels: str) -> str:
    """The swizzle in terms of the channels that the format has. A sampler fills in the others."""
    absent = {"a": "1"} | dict.fromkeys("rgb", "l" if "l" in channels else "0")
    return "".join(name if name in channels else absent.get(name, name) for name in swizzle)


def _blocks(surfaces: Surfaces) -> Texture:
    known, premultiplied = surfaces.format, surfaces.alpha_meaning == "premultiplied"
    shape = (surfaces.width, surfaces.height, surfaces.levels, surfaces.layers, surfaces.faces)
    return Texture(known.pak_format, known.srgb, *shape, premultiplied=premultiplied, depth=surfaces.depth)


def _pictures(surfaces: Surfaces, swizzle: str, sha256: str) -> list[Picture]:
    version = decoder_version(__name__, "Pillow", "imagecodecs", "texture2ddecoder", "astc-encoder-py")
    bits = surfaces.format.bits
    pictures: list[Picture] = []
    for index in range(surfaces.depth or surfaces.image_count):
        levels = [
            n for n in range(surfaces.level_count) if not surfaces.depth or index < surfaces.slices_in(n)
        ]
        top, *mips = (partial(_decode, surfaces, swizzle, index, n) for n in levels)
        picture = LazyPicture(
            f"{sha256} {index}{version}",
            (surfaces.width, surfaces.height),
            top,
            bits,
            may_have_alpha=bits < 32 and swizzle[3] != "1" and surfaces.alpha_meaning != "data",
            mips=mips,
            alpha_meaning=surfaces.alpha_meaning,
            lacks_blue=swizzle[:2].isalpha() and swizzle[2] == "0",
            is_grey=swizzle == "rrr1",
            is_lossy=surfaces.format.block_width > 1,
            doubt=surfaces.doubt,
        )
        pictures.append(picture)
    return pictures


def _decode(surfaces: Surfaces, swizzle: str, index: int, level: int) -> Array:
    known, size = surfaces.format, surfaces.image_size(level)
    if surfaces.back_first:
        index = surfaces.slices_in(level) - 1 - index
    data = memoryview(surfaces.levels[level])[index * size : (index + 1) * size]
    planes = known.decode(data, *level_size(surfaces.width, surfaces.height, level))
    planes = planes[:: -1 if surfaces.bottom_first else 1, :: -1 if surfaces.right_first else 1]
    if swizzle == known.channels:
        return planes
    texels, one = np.empty((*planes.shape[:2], 4), planes.dtype), full_value(planes)
    for channel, name in enumerate(swizzle):
        texels[..., channel] = int(name) * one if name.isdigit() else planes[..., known.channels.index(name)]
    return texels
