"""MP3: a run of MPEG audio frames of layer III, with tags before and after it."""

import re
from typing import BinaryIO, NamedTuple

from pakformat.payloads.sound.header import CUT_SHORT, DamagedSound, ForeignSound, Header, expect, size_of

_MPEG_1 = 3
_RATES = {_MPEG_1: (44100, 48000, 32000), 2: (22050, 24000, 16000), 0: (11025, 12000, 8000)}
_KILOBITS = (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
_KILOBITS_AT_LOW_RATES = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)
_SYNC = re.compile(b"\xff(?=[\xe0-\xff])")
_SEARCHED = 1 << 16
_CONVINCING = 3  # frames in a row
# The first frame may be no sound but a table. With its first flag, the number of frames follows.
_TABLE = re.compile(b"(?:Xing|Info)\0\0\0[\1\3\5\7\x09\x0b\x0d\x0f](....)", re.S)
_TABLE_END = 160


class _Frame(NamedTuple):
    size: int
    samples: int
    rate: int
    channels: int


def skip_id3(file: BinaryIO) -> int:
    """Returns the new position."""
    position = file.tell()
    while len(head := file.read(10)) == 10 and head.startswith(b"ID3"):
        size = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(reversed(head[6:])))
        file.seek(position := position + 10 + size + 10 * bool(head[5] & 0x10))
    return file.seek(position)


def read_mp3(file: BinaryIO) -> Header:
    start, end = file.tell(), size_of(file)
    if (position := _find_run(file, start, end)) is None:
        file.seek(start)
        if len(head := file.read(4)) == 4 and _SYNC.match(head) and not _frame_of(head):
            raise ForeignSound("it is MPEG audio, but no ordinary MP3")
        raise DamagedSound("it is no WAV, AIFF, FLAC, Ogg or MP3 file")
    start = file.seek(position)
    first, count = _frame_of(head := file.read(_TABLE_END)), 0
    assert first
    file.seek(position)
    while frame := _frame_of(file.read(4)):
        if (frame.rate, frame.channels) != (first.rate, first.channels):
            raise ForeignSound("its sample rate or its channels change part of the way through")
        expect(position + frame.size <= end, CUT_SHORT)
        file.seek(position + frame.size)
        position, count = skip_id3(file), count + 1
    expect(_find_run(file, position, end) is None, "some of its frames are damaged")
    if table := _TABLE.search(head):  # LAME does not count the table's own frame, and others may
        expect(count >= int.from_bytes(table[1]) + (b"LAME" in head), CUT_SHORT)
    header = Header("mp3", first.channels, first.rate, count * first.samples, container="mp3", is_exact=False)
    header.span = start, position
    return header


def _find_run(file: BinaryIO, start: int, end: int) -> int | None:
    """Where frames start. Other bytes often look like one frame, but not like several in a row."""
    file.seek(start)
    for match in _SYNC.finditer(file.read(_SEARCHED)):
        position, count = file.seek(start + match.start()), 0
        while count < _CONVINCING and (frame := _frame_of(file.read(4))):
            position, count = file.seek(position + frame.size), count + 1
        if count == _CONVINCING or (count and not match.start() and position >= end):
            return start + match.start()
    return None


def _frame_of(head: bytes) -> _Frame | None:
    word = int.from_bytes(head[:4])
    version, layer, speed, rate_number = word >> 19 & 3, word >> 17 & 3, word >> 12 & 15, word >> 10 & 3
    if word >> 21 != 0x7FF or version not in _RATES or layer != 1 or speed in (0, 15) or rate_number == 3:
        return None
    samples, kilobits = (1152, _KILOBITS) if version == _MPEG_1 else (576, _KILOBITS_AT_LOW_RATES)
    rate, padding, is_mono = _RATES[version][rate_number], word >> 9 & 1, word >> 6 & 3 == 3
    return _Frame(samples * kilobits[speed - 1] * 125 // rate + padding, samples, rate, 1 if is_mono else 2)
