"""Ogg Vorbis, through libsndfile's libvorbis. That picks a random serial and writes no loop, so it is paged again."""

import struct
import tempfile
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from io import BytesIO
from itertools import chain
from typing import IO

import numpy as np

from cook_rules.drafts.sound import OGG_SERIAL
from cook_rules.errors import CookError
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.sound.signal import Signal
from cook_rules.kinds.sound.speakers import ogg_order, require_ogg_speakers, speakers_of
from pakformat.arrays import Array
from pakformat.payloads.sound.comments import loop_comments
from pakformat.payloads.sound.ogg import FIRST, VORBIS_COMMENTS, Page, read_pages, take_packets

_MAX_RATE = 192000
_QUALITIES = range(101)  # tenths of oggenc's
_DEFAULT_QUALITY = 40
_NOMINAL_AT = 48  # in the file


def encode_vorbis(out: IO[bytes], signal: Signal, bitrate: int, bench: Workbench) -> None:
    require_ogg_speakers(signal)
    if signal.rate > _MAX_RATE:
        raise CookError(f"Vorbis takes at most {_MAX_RATE} Hz, and it has {signal.rate}; set sample_rate")
    quality = _quality_for(bitrate, signal, bench) if bitrate else _DEFAULT_QUALITY
    order = [*map(speakers_of(signal.channels).index, ogg_order(signal.channels))]
    with tempfile.TemporaryFile() as first:
        _encode(first, signal.rate, signal.channels, quality, (block[:, order] for block in signal.blocks()))
        first.seek(0)
        pages = read_pages(first)
        for number, page in enumerate(chain(_header_pages(take_packets(pages, 3), signal.loop), pages)):
            out.write(page.encode(OGG_SERIAL, number))


def _encode(file: IO[bytes], rate: int, channels: int, quality: int, blocks: Iterable[Array]) -> None:
    import soundfile

    level = 1 - quality / _QUALITIES[-1]
    with soundfile.SoundFile(
        file, "w", rate, channels, "VORBIS", format="OGG", compression_level=level
    ) as sound:
        for block in blocks:
            sound.write(block)


@cache
def _nominal_kilobits(rate: int, channels: int, quality: int) -> float:
    _encode(file := BytesIO(), rate, channels, quality, [np.zeros((1, channels), np.float32)])
    return struct.unpack_from("<i", file.getvalue(), _NOMINAL_AT)[0] / 1000


def _quality_for(bitrate: int, signal: Signal, bench: Workbench) -> int:
    """The encoder varies its rate to hold a quality. As `oggenc -b` does, take the one that averages this rate."""

    def nominal(quality: int) -> float:
        return _nominal_kilobits(signal.rate, signal.channels, quality)

    low, high = nominal(_QUALITIES[0]), nominal(_QUALITIES[-1])
    if low <= 0:
        bench.warn(
            f"Vorbis knows no bitrates at {signal.rate} Hz, so bitrate is ignored; set sample_rate = 48000"
        )
        return _DEFAULT_QUALITY
    if not round(low) <= bitrate <= round(high):
        bench.note(
            f"Vorbis has {low:.0f} to {high:.0f} kbit/s for its rate and channels, so the nearest is used"
        )
    return min(bisect_left(_QUALITIES, bitrate - 0.5, key=nominal), _QUALITIES[-1])


def _header_pages(packets: list[bytes], loop: tuple[int, int] | None) -> Iterator[Page]:
    identity, comments, setup = packets
    vendor_end = len(VORBIS_COMMENTS) + 4 + struct.unpack_from("<I", comments, len(VORBIS_COMMENTS))[0]
    texts = [f"{name}={value}".encode() for name, value in (loop_comments(*loop) if loop else {}).items()]
    listed = b"".join(struct.pack("<I", len(text)) + text for text in texts)
    comments = comments[:vendor_end] + struct.pack("<I", len(texts)) + listed + b"\1"
    for flags, held in ((FIRST, [identity]), (0, [comments, setup])):
        lacing = b"".join(b"\xff" * (len(packet) // 255) + bytes([len(packet) % 255]) for packet in held)
        yield Page(flags, 0, lacing, b"".join(held))
