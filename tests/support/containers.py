"""Writes DDS and KTX2 files, and cooks a texture in this process."""

import struct

import numpy as np
import pytest

from cook_rules.importers.images.opening import open_image
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.texture.cook import cook_texture
from cook_rules.kinds.texture.settings import TextureSettings
from pakformat.payloads.texture import HEADER, IDENTIFIER, LEVEL, load_texture
from zpkg_tools.pixels import decode_pixels


def dds(body, side=1, levels=1, fourcc=b"", flags=4, bits=0, masks=(0, 0, 0, 0), caps=0, depth=0):
    shape = struct.pack("<4s7I44x", b"DDS ", 124, 0x21007, side, side, 0, depth, levels)
    return shape + struct.pack("<II4s7I12x", 32, flags, fourcc, bits, *masks, 0x1000, caps) + body


def dx10(dxgi, body, side=1, levels=1, alpha_mode=0, cube=False, layers=1, depth=0):
    return dds(
        struct.pack("<5I", dxgi, 4 if depth else 3, 4 * cube, layers, alpha_mode) + body,
        side,
        levels,
        b"DX10",
        depth=depth,
    )


def ktx2(vk_format, levels, side=1, *, depth=0, scheme=0, model=1, transfer=1, flags=0, **metadata):
    entries = [f"{key}\0{value}\0".encode() for key, value in metadata.items()]
    pairs = b"".join(struct.pack("<I", len(entry)) + entry + bytes(-len(entry) % 4) for entry in entries)
    descriptor = struct.pack("<IIHH4B12x", 28, 0, 2, 24, model, 1, transfer, flags)
    start = HEADER.size + LEVEL.size * len(levels)
    places = (start, 28, start + 28, len(pairs), 0, 0)
    header = HEADER.pack(IDENTIFIER, vk_format, 1, side, side, depth, 0, 1, len(levels), scheme, *places)
    offsets = np.cumsum([start + 28 + len(pairs), *map(len, levels)])
    rows = [LEVEL.pack(offsets[n], len(level), 0) for n, level in enumerate(levels)]
    return b"".join([header, *rows, descriptor, pairs, *levels])


def opened(data):
    return open_image(data, pytest.fail)


def cook(source, warn=pytest.fail, note=print, **settings):
    draft = opened(source) if isinstance(source, bytes) else source
    return load_texture(
        cook_texture(draft, TextureSettings(quality="fast", **settings), Workbench(1, warn, note))
    )


def warnings_of(source, **settings):
    warnings = []
    cook(source, warnings.append, **settings)
    return warnings


def notes_of(source, **settings):
    notes = []
    cook(source, note=notes.append, **settings)
    return notes


def texels(texture, level=0, index=0):
    return decode_pixels(texture.image(level, index), texture.format, *texture.level_size(level))
