"""A GIF's frames. Pillow decodes each as a file of its own, as it disposes of frames unlike a browser."""

import io
import re
import struct
from collections.abc import Iterator
from functools import partial

from PIL import Image

from cook_rules.drafts.texture import Box, Frames
from cook_rules.importers.images.animation import Disposal, Step, damaged_frames, first_few, frames_of_steps
from cook_rules.importers.images.picture import decoder_version

_SCREEN_END, _DESCRIPTOR_SIZE = 13, 10
_BLOCK_START = re.compile(rb"[!,;]")  # an extension, an image or the end; stray bytes between are passed over
_CONTROL = b"!\xf9\x04"
_NO_CONTROL = _CONTROL + bytes(5)
_REPEATS = re.compile(rb"!\xff\x0b(?:NETSCAPE2\.0|ANIMEXTS1\.0)\x03\x01(..)", re.S)


def gif_frames(data: bytes, sha256: str, size: tuple[int, int]) -> Frames | None:
    reader = _Reader(data)
    steps = first_few(reader.steps())
    if len(steps) < 2:
        return None
    if reader.is_cut_short:
        return damaged_frames("it is cut short")
    return frames_of_steps(sha256 + decoder_version(__name__, "Pillow"), size, steps, reader.plays)


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self.plays, self.is_cut_short = data, 1, False

    def steps(self) -> Iterator[Step]:
        data, control = self._data, _NO_CONTROL
        at = first_block = _SCREEN_END + _palette_size(data[10])
        while (block := _BLOCK_START.search(data, at)) and block[0] != b";":
            start = block.start()
            if block[0] == b"!":
                at = self._end_of_pieces(start + 2)
                if data.startswith(_CONTROL, start):
                    control = data[start : start + len(_NO_CONTROL) - 1] + b"\0"
                elif repeats := _REPEATS.match(data, start):
                    count = int.from_bytes(repeats[1], "little")
                    self.plays = count and count + 1
                continue
            descriptor = data[start : start + _DESCRIPTOR_SIZE].ljust(_DESCRIPTOR_SIZE, b"\0")
            at = self._end_of_pieces(start + _DESCRIPTOR_SIZE + _palette_size(descriptor[-1]) + 1)
            self.is_cut_short = at > len(data)
            view = memoryview(data)
            yield _step(view[10:first_block], control, descriptor, view[start + _DESCRIPTOR_SIZE : at])
            control = _NO_CONTROL

    def _end_of_pieces(self, at: int) -> int:
        """Each piece starts with its length, and an empty one ends them."""
        while at < len(self._data) and self._data[at]:
            at += 1 + self._data[at]
        return at + 1


def _palette_size(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0


def _step(palette: memoryview, control: bytes, descriptor: bytes, body: memoryview) -> Step:
    flags, hundredths = struct.unpack_from("<BH", control, len(_CONTROL))
    sides, method = descriptor[5:9], flags >> 2 & 7
    pieces = (b"GIF89a", sides, palette, control, b",", bytes(4), descriptor[5:], body, b";")
    box = Box(*struct.unpack_from("<4H", descriptor, 1))
    # Some writers give 4 for 3.
    disposal: Disposal = "clear" if method == 2 else "restore" if method in (3, 4) else "keep"
    return Step(box, hundredths / 100, partial(_decode, pieces), True, disposal)


def _decode(pieces: tuple[bytes | memoryview, ...]) -> Image.Image:
    return Image.open(io.BytesIO(b"".join(pieces)), formats=["GIF"]).convert("RGBA")
