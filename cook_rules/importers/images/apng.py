"""An animated PNG's frames. libpng decodes each as a file of its own, as Pillow blends soft alpha wrongly."""

import struct
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

import imagecodecs
from PIL import Image
from zlib_ng.zlib_ng import crc32

from cook_rules.drafts.texture import MAX_LAYERS, Box, Frames
from cook_rules.importers.images.animation import Disposal, Step, damaged_frames, first_few, frames_of_steps
from cook_rules.importers.images.channels import to_rgba
from cook_rules.importers.images.picture import damaged, decoder_version
from cook_rules.importers.images.png import Chunk, chunks, is_intact, leading_chunks

_CONTROL = struct.Struct(">4x4I2H2B")
_DISPOSALS: tuple[Disposal, ...] = ("keep", "clear", "restore")


def apng_frames(data: bytes, sha256: str, size: tuple[int, int]) -> Frames:
    leading = leading_chunks(data)
    count, plays = (int.from_bytes(leading[b"acTL"][start : start + 4]) for start in (0, 4))
    steps: list[Step] = []
    for control, *pieces in first_few(_frame_chunks(data)):
        if len(control[1]) != _CONTROL.size or not (pieces and is_intact(control)):
            return damaged_frames(f"frame {len(steps)} is not whole")
        width, height, x, y, numerator, denominator, disposal, blends = _CONTROL.unpack(control[1])
        if not (0 < width <= size[0] - x and 0 < height <= size[1] - y and disposal < len(_DISPOSALS)):
            return damaged_frames(f"frame {len(steps)} does not fit the picture")
        decode = partial(_decode, leading, width, height, pieces)
        seconds = numerator / (denominator or 100)
        steps.append(Step(Box(x, y, width, height), seconds, decode, bool(blends), _DISPOSALS[disposal]))
    if len(steps) < min(count, MAX_LAYERS + 1):
        return damaged_frames(f"it has {len(steps)} of its {count} frames")
    doubt = "its frames keep 8 of their 16 bits a channel" if leading[b"IHDR"][8] == 16 else ""
    digest = sha256 + decoder_version(__name__, "Pillow", "imagecodecs")
    return frames_of_steps(digest, size, steps, plays, doubt)


def _frame_chunks(data: bytes) -> Iterator[list[Chunk]]:
    """Each frame's control and then its data. A default image with no control before it is no frame."""
    frame: list[Chunk] = []
    for chunk in takewhile(lambda chunk: chunk[0] != b"IEND", chunks(data)):
        if chunk[0] == b"fcTL":
            yield from [frame] if frame else []
            frame = [chunk]
        elif frame and chunk[0] in (b"IDAT", b"fdAT"):
            frame.append(chunk)
    yield from [frame] if frame else []


def _decode(leading: dict[bytes, memoryview], width: int, height: int, pieces: list[Chunk]) -> Image.Image:
    if not all(map(is_intact, pieces)):
        raise damaged("a frame's checksum does not match")
    bodies: dict[bytes, bytes] = {
        b"IHDR": struct.pack(">II", width, height) + leading[b"IHDR"][8:],
        **{kind: bytes(leading[kind]) for kind in (b"PLTE", b"tRNS") if kind in leading},
        b"IDAT": b"".join(body[4:] if kind == b"fdAT" else body for kind, body, _ in pieces),
        b"IEND": b"",
    }
    file = b"\x89PNG\r\n\x1a\n" + b"".join(
        len(body).to_bytes(4) + kind + body + crc32(kind + body).to_bytes(4) for kind, body in bodies.items()
    )
    return Image.fromarray(to_rgba(imagecodecs.png_decode(file)))
