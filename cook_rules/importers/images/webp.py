"""A WebP file's chunks, and an animated one's frames, which libwebp draws."""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np
from PIL import Image, ImageSequence

from cook_rules.drafts.texture import Frames
from cook_rules.importers.images.animation import first_few, frames_of
from cook_rules.importers.images.picture import decoder_version
from pakformat.arrays import Array

_FIRST_CHUNK, _FRAME_HEADER_SIZE = 12, 16


def is_lossy_webp(data: bytes) -> bool:
    return _holds_lossy(memoryview(data)[_FIRST_CHUNK:])


def webp_frames(data: bytes, sha256: str, size: tuple[int, int]) -> Frames | None:
    whole = memoryview(data)[_FIRST_CHUNK : 8 + int.from_bytes(data[4:8], "little")]
    bodies = first_few(body for kind, body in _chunks(whole) if kind == b"ANMF")
    if len(bodies) < 2:
        return None
    plays = next((int.from_bytes(body[4:6], "little") for kind, body in _chunks(whole) if kind == b"ANIM"), 0)
    seconds = [int.from_bytes(body[12:15], "little") / 1000 for body in bodies]
    is_lossy = all(_holds_lossy(body[_FRAME_HEADER_SIZE:]) for body in bodies)
    digest = sha256 + decoder_version(__name__, "Pillow")
    return frames_of(digest, size, seconds, plays, partial(_play, data), is_lossy=is_lossy)


def _play(data: bytes) -> Iterator[Array]:
    for frame in ImageSequence.Iterator(Image.open(io.BytesIO(data), formats=["WEBP"])):
        yield np.array(frame.convert("RGBA"))


def _chunks(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    at = 0
    while at + 8 <= len(data):
        size = int.from_bytes(data[at + 4 : at + 8], "little")
        yield bytes(data[at : at + 4]), data[at + 8 : at + 8 + size]
        at += 8 + size + size % 2


def _holds_lossy(data: memoryview) -> bool:
    return next((kind for kind, _ in _chunks(data) if kind in (b"VP8 ", b"VP8L")), b"") == b"VP8 "
