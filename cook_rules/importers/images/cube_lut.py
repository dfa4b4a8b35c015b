"""A colour-grading table in the `.cube` text format, as Adobe and Resolve write it. Red changes fastest."""

from functools import partial

import numpy as np

from cook_rules.drafts.texture import Picture, TextureDraft
from cook_rules.errors import CookError
from cook_rules.importers.images.picture import LazyPicture, decoder_version
from cook_rules.parsing.text import plain_bytes
from pakformat.arrays import Array

_MAX_SIZE = 256
# What each keyword must say, for a texture coordinate to be the colour that is looked up.
_PLAIN_DOMAIN = {b"DOMAIN_MIN": [0, 0, 0], b"DOMAIN_MAX": [1, 1, 1], b"LUT_3D_INPUT_RANGE": [0, 1]}


def open_lut(data: bytes, sha256: str) -> TextureDraft:
    table = _read_table(plain_bytes(data))
    size, version = len(table), decoder_version(__name__)
    slices: list[Picture] = [
        LazyPicture(f"{sha256} {blue}{version}", (size, size), partial(np.copy, table[blue]), 32, False)
        for blue in range(size)
    ]
    return TextureDraft(slices, declares_linear=True, is_volume=True)


def _read_table(text: bytes) -> Array:
    size, values = 0.0, []
    for line, content in enumerate(text.splitlines(), 1):
        words = content.partition(b"#")[0].split()
        keyword = words[0].upper() if words else b"TITLE"
        if keyword == b"LUT_3D_SIZE":
            [size] = _numbers(words[1:], 1, line)
            if size not in range(2, _MAX_SIZE + 1):
                raise CookError(f"LUT_3D_SIZE must be a whole number from 2 to {_MAX_SIZE}", line=line)
        elif keyword in _PLAIN_DOMAIN:
            if _numbers(words[1:], len(_PLAIN_DOMAIN[keyword]), line) != _PLAIN_DOMAIN[keyword]:
                raise CookError("its inputs do not run from 0 to 1; export it with that domain", line=line)
        elif keyword.startswith(b"LUT_"):
            cause = "a 1D table or shaper" if b"1D" in keyword else keyword.decode(errors="replace")
            raise CookError(f"it has {cause}, which a volume cannot hold; export a plain 3D LUT", line=line)
        elif not keyword.startswith(b"TITLE"):
            values += _numbers(words, 3, line)
    if not size:
        raise CookError("it has no LUT_3D_SIZE; export it as a 3D LUT")
    if len(values) != 3 * size**3:
        raise CookError(
            f"it has {len(values) // 3} colours, and its size needs {size**3:.0f}; export it again"
        )
    return np.array(values, np.float32).reshape(*[int(size)] * 3, 3)


def _numbers(words: list[bytes], count: int, line: int) -> list[float]:
    try:
        numbers = list(map(float, words))
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(abs(number) < 1e38 for number in numbers):
        raise CookError(f"this line needs {count} numbers, written with a point; export it again", line=line)
    return numbers
