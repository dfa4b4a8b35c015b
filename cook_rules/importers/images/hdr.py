"""Radiance HDR."""

import re

import imagecodecs

from cook_rules.errors import CookError
from cook_rules.importers.images.picture import LazyPicture, decoder_version
from pakformat.arrays import Array

_RESOLUTION = re.compile(rb"\n\r?\n([-+])Y +(\d{1,9}) +([-+])X +(\d{1,9})\r?\n")
_PLAIN_HEADER = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n"


def open_radiance(data: bytes, sha256: str) -> LazyPicture:
    found = _RESOLUTION.search(data, 0, 1 << 16)
    if not found or b"32-bit_rle_xyze" in data[: found.start()]:
        raise CookError("it is not an RGBE image stored row by row; save it again as Radiance HDR")
    width, height = int(found[4]), int(found[2])

    def decode() -> Array:
        rows = imagecodecs.rgbe_decode(_PLAIN_HEADER % (height, width) + data[found.end() :])
        return rows[:: 1 if found[1] == b"-" else -1, :: 1 if found[3] == b"+" else -1]

    digest = sha256 + decoder_version(__name__, "imagecodecs")
    return LazyPicture(digest, (width, height), decode, bits=32, may_have_alpha=False)
