"""The setting `characters`: text, among which may stand code points and ranges of them."""

import re
import sys

Ranges = tuple[tuple[int, int], ...]  # each one's first and last code point

_RANGE = re.compile(r"U\+([0-9A-F]{4,6})(?:\s*(?:-|–|\.\.)\s*(?:U\+)?([0-9A-F]{4,6}))?(?![0-9A-F])", re.I)
_WANTED = 'text, or ranges such as "U+0400-U+04FF", or a list of those'


def parse_characters(value: object) -> Ranges:
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError(_WANTED)
    written = ",".join(map(str, items))
    ranges = {(int(first, 16), int(last or first, 16)) for first, last in _RANGE.findall(written)}
    text = _RANGE.sub(",", written)  # they only part the items, and printable ASCII is in anyway
    if re.search(r"U\+[0-9]", text, re.I) or not all(
        first <= last <= sys.maxunicode for first, last in ranges
    ):
        raise ValueError(_WANTED)
    return tuple(sorted(ranges | {(ord(character),) * 2 for character in text if character != ","}))
