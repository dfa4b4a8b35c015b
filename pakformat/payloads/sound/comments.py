"""The comments of Vorbis, Opus and FLAC, in which games keep a loop."""

import re

from pakformat.payloads.sound.header import Header, expect, unpack

_LOOP_TAGS = ("LOOPSTART", "LOOPLENGTH", "LOOPEND")
# A number of samples, or a time such as 1.5, 0:01.5 or 0:00:01.5.
_PLACE = re.compile(r"([0-9]+:){0,2}([0-9]+\.?[0-9]*|\.[0-9]+)")


def read_comments(block: bytes) -> dict[str, str]:
    """By name, in upper case and without `_` or `-`. `block` starts at the vendor's length."""
    position = 4 + unpack("<I", block)[0]
    (count,), comments = unpack("<I", block, position), {}
    position += 4
    for _ in range(count):
        start = position + 4
        expect((position := start + unpack("<I", block, position)[0]) <= len(block), "a comment is cut short")
        name, _, value = block[start : min(position, start + 100)].decode(errors="replace").partition("=")
        comments[re.sub("[_-]", "", name.upper())] = value.strip()
    return comments


def read_loop(header: Header, comments: dict[str, str]) -> None:
    """A length or an end of 0 means the end of the file."""
    given = {name: comments[name] for name in _LOOP_TAGS if name in comments}
    if wrong := [f"{name}={text!r}" for name, text in given.items() if not _PLACE.fullmatch(text)]:
        header.losses.append(
            f"its loop is ignored, as {wrong[0]} is no whole number and no time; count in samples"
        )
    elif given:
        start, length, end = (_frames(given.get(name, "0"), header.sample_rate) for name in _LOOP_TAGS)
        header.set_loop(start, start + length if length else end or header.frames)


def _frames(place: str, rate: int) -> int:
    if place.isdigit():
        return int(place)
    return round(rate * sum(float(part) * 60**power for power, part in enumerate(reversed(place.split(":")))))


def loop_comments(start: int, end: int) -> dict[str, str]:
    return {"LOOPSTART": str(start), "LOOPLENGTH": str(end - start)}
