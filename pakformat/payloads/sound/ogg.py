"""Ogg pages (RFC 3533), and the headers of the Opus (RFC 7845) or Vorbis stream in them."""

import zlib
from collections.abc import Iterator
from struct import Struct
from typing import BinaryIO, NamedTuple

from pakformat.payloads.sound.comments import read_comments, read_loop
from pakformat.payloads.sound.header import CUT_SHORT, ForeignSound, Header, expect, size_of, take, unpack

OPUS_RATE = 48000
FIRST, LAST = 2, 4
VORBIS_COMMENTS = b"\3vorbis"
OPUS_COMMENTS = b"OpusTags"
_SKELETON = b"fishead\0"  # starts a stream that only describes the others
_SEARCHED = 1 << 20
_HEAD = Struct("<4sBBqIIIB")
_CHECKSUM = slice(22, 26)
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Page(NamedTuple):
    flags: int
    granule: int  # how many frames end by its last whole packet, or -1
    lacing: bytes  # the sizes of its segments. One below 255 ends a packet
    body: bytes

    def encode(self, serial: int, number: int) -> bytes:
        head = _HEAD.pack(b"OggS", 0, self.flags, self.granule, serial, number, 0, len(self.lacing))
        page = bytearray(head + self.lacing + self.body)
        # Ogg's CRC is zlib's with each bit in the opposite order, and with no inversions.
        mirrored = zlib.crc32(page.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
        page[_CHECKSUM] = mirrored.to_bytes(4, "big").translate(_MIRRORED)
        return bytes(page)


def read_pages(file: BinaryIO) -> Iterator[Page]:
    """Those of a file with one stream, each checked. Writers forget or repeat the end flag, so it is set here."""
    held: Page | None = None
    following, index_serial = None, None
    while _find_page(file, has_ended=bool(held and held.flags & LAST)):
        _, _, flags, granule, serial, number, _, count = _HEAD.unpack(head := take(file, _HEAD.size))
        page = Page(flags, granule, lacing := take(file, count), take(file, sum(lacing)))
        expect(page.encode(serial, number).startswith(head), "one of its pages fails its checksum")
        if flags & FIRST and page.body.startswith(_SKELETON):
            index_serial = serial
        if serial == index_serial:
            continue
        if following and flags & FIRST:
            raise ForeignSound("it holds several streams")
        is_spare = not lacing and bool(held and held.flags & LAST)
        expect(is_spare or following in (None, (serial, number)), "one of its pages is missing")
        following = serial, number + 1
        if held and not lacing:
            held = held._replace(flags=held.flags | flags & LAST)
            continue
        if held:
            yield held._replace(flags=held.flags & ~LAST)
        held = page
    if held:
        expect(held.flags & LAST or not held.lacing.endswith(b"\xff"), CUT_SHORT)
        yield held._replace(flags=held.flags | LAST)


def _find_page(file: BinaryIO, has_ended: bool) -> bool:
    """Passes over what is no page, such as a tag or padding."""
    position, head = file.tell(), file.read(_HEAD.size)
    if len(head) < _HEAD.size:
        expect(has_ended or not head or not b"OggS".startswith(head[:4]), CUT_SHORT)
        return False
    found = 0 if head.startswith(b"OggS") else (head + file.read(_SEARCHED)).find(b"OggS")
    expect(found >= 0 or has_ended or not file.read(1), "one of its pages is damaged")
    file.seek(position + max(found, 0))
    return found >= 0


def take_packets(pages: Iterator[Page], count: int) -> list[bytes]:
    """Those on the next pages, until at least this many have ended."""
    packets = [bytearray()]
    while len(packets) <= count:
        page, position = next(pages, None), 0
        expect(page, "it has no samples")
        assert page
        for size in page.lacing:
            packets[-1] += page.body[position : (position := position + size)]
            packets += [bytearray()] * (size < 255)
    return [*map(bytes, packets[:-1])]


def read_ogg(file: BinaryIO) -> Header:
    start, pages = file.tell(), read_pages(file)
    identity, comments, *_ = take_packets(pages, 2)
    end = max((page.granule for page in pages), default=0)
    if identity.startswith(b"OpusHead"):
        channels, skipped, family = unpack("<9xBH6xB", identity)
        if family > 1:
            raise ForeignSound("its channels are not speakers")
        header, comments = Header("opus", channels, OPUS_RATE, end - skipped), comments[len(OPUS_COMMENTS) :]
    elif identity.startswith(b"\1vorbis"):
        channels, rate = unpack("<11xBI", identity)
        header, comments = Header("vorbis", channels, rate, end), comments[len(VORBIS_COMMENTS) :]
    else:
        raise ForeignSound("it is an Ogg file that holds neither Vorbis nor Opus")
    # A stream that was cut from a longer one counts from that one's start.
    header.container, header.is_standard, header.is_exact = "ogg", True, False
    header.span = (start, size_of(file)) if start else None
    read_loop(header, read_comments(comments))
    return header
