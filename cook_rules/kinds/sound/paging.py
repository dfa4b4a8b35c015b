"""Writes an Ogg stream's pages again, with no comments but its loop."""

import struct
from collections.abc import Iterator
from itertools import chain
from typing import IO, BinaryIO

from cook_rules.errors import CookError
from pakformat.payloads.sound.comments import loop_comments
from pakformat.payloads.sound.ogg import FIRST, OPUS_COMMENTS, VORBIS_COMMENTS, Page, read_pages

_CONTINUED = 1
_FULL = 255  # the most bytes in a segment, and the most segments on a page


def write_ogg(
    out: IO[bytes], source: BinaryIO, codec: str, loop: tuple[int, int] | None, serial: int
) -> None:
    pages = read_pages(source)
    (identity, _, *setup), rest = _take_headers(pages, 2 if codec == "opus" else 3)
    headers = chain(_pages_of([identity], FIRST), _pages_of([_comments(codec, loop), *setup], 0))
    for number, page in enumerate(chain(headers, rest, pages)):
        out.write(page.encode(serial, number))


def _take_headers(pages: Iterator[Page], count: int) -> tuple[list[bytes], list[Page]]:
    """Their packets, and a page of any sound that shares the last one's page."""
    packets, packet = [], bytearray()
    for page in pages:
        position = 0
        for taken, size in enumerate(page.lacing, 1):
            packet += page.body[position : (position := position + size)]
            if size < _FULL:
                packets.append(bytes(packet))
                packet.clear()
            if len(packets) == count:
                rest = Page(page.flags & ~_CONTINUED, page.granule, page.lacing[taken:], page.body[position:])
                return packets, [rest] if rest.lacing else []
    raise CookError("the sound is damaged: it has no samples; export it again")


def _comments(codec: str, loop: tuple[int, int] | None) -> bytes:
    """The vendor's name is left empty."""
    texts = [f"{name}={value}".encode() for name, value in (loop_comments(*loop) if loop else {}).items()]
    listed = struct.pack("<2I", 0, len(texts)) + b"".join(
        struct.pack("<I", len(text)) + text for text in texts
    )
    return OPUS_COMMENTS + listed if codec == "opus" else VORBIS_COMMENTS + listed + b"\1"


def _pages_of(packets: list[bytes], flags: int) -> Iterator[Page]:
    lacing = b"".join(b"\xff" * (len(packet) // _FULL) + bytes([len(packet) % _FULL]) for packet in packets)
    body = b"".join(packets)
    while lacing:
        here, lacing = lacing[:_FULL], lacing[_FULL:]
        yield Page(flags, 0, here, body[: sum(here)])
        flags, body = _CONTINUED if here[-1] == _FULL else 0, body[sum(here) :]
