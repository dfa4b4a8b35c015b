"""Byte counts as people read and write them. Units are decimal unless they have an `i`."""

import re

_UNITS = ("B", "KB", "MB", "GB", "TB")


def format_size(size: int) -> str:
    power = next((p for p in range(4) if abs(size) < 999.5 * 1000**p), 4)
    value = size / 1000**power
    return f"{value:.{1 if power and abs(value) < 9.95 else 0}f} {_UNITS[power]}"


def parse_size(text: str) -> int:
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?))?b?\s*", text, re.I | re.A)
    if not match:
        raise ValueError(f"{text!r} is not a size; write one like 500MB or 2GiB")
    power = " kmgt".index((match[2] or " ").lower())
    return int(float(match[1]) * (1024 if match[3] else 1000) ** power)
