"""A colour-grading table in the `.cube` text format, as Adobe and Resolve write it. Red changes fastest."""

import re
from functools import partial

import numpy as np

from cook_rules.drafts.texture import Picture, TextureDraft
from cook_rules.errors import CookError
from cook_rules.importers.images.picture import LazyPicture, decoder_version
from cook_rules.parsing.text import plain_bytes
from pakformat.arrays import Array

_MAX_SIZE = 256
_LARGEST = 1e38  # it fits a 32-bit float
_PIECE = re.compile(rb"(?s:.{1,100000})[^\r\n]*\r?\n?")  # whole lines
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
    """A piece at a time, as a true table may have 16 million lines, and a false one is refused at once."""
    size, pieces, count, line = 0, [], 0, 1
    for found in _PIECE.finditer(text):
        lines = found[0].splitlines()
        if (colours := _plain_colours(lines)) is None:
            colours, size = _mixed_lines(lines, line, size)
        pieces.append(colours)
        count, line = count + len(colours), line + len(lines)
        if count > (size or _MAX_SIZE) ** 3:
            raise CookError("it has more colours than its LUT_3D_SIZE allows; export it again")
    if not size:
        raise CookError("it has no LUT_3D_SIZE; export it as a 3D LUT")
    if count != size**3:
        raise CookError(f"it has {count} colours, and its size needs {size**3}; export it again")
    return np.concatenate(pieces).reshape(size, size, size, 3)


def _plain_colours(lines: list[bytes]) -> Array | None:
    """None unless each line is three numbers, or is blank."""
    if not lines[0].strip():  # numpy would warn of lines that are all blank
        return None
    try:
        rows = np.loadtxt(lines, ndmin=2, comments=None)
    except ValueError:
        return None
    return rows.astype(np.float32) if rows.shape[1] == 3 and (np.abs(rows) < _LARGEST).all() else None


def _mixed_lines(lines: list[bytes], first_line: int, size: int) -> tuple[Array, int]:
    """Their colours, and the size that they or earlier lines gave."""
    values = []
    for line, content in enumerate(lines, first_line):
        words = content.partition(b"#")[0].split()
        keyword = words[0].upper() if words else b"TITLE"
        if keyword == b"LUT_3D_SIZE":
            [given] = _numbers(words[1:], 1, line)
            if given not in range(2, _MAX_SIZE + 1):
                raise CookError(f"LUT_3D_SIZE must be a whole number from 2 to {_MAX_SIZE}", line=line)
            size = int(given)
        elif keyword in _PLAIN_DOMAIN:
            if _numbers(words[1:], len(_PLAIN_DOMAIN[keyword]), line) != _PLAIN_DOMAIN[keyword]:
                raise CookError("its inputs do not run from 0 to 1; export it with that domain", line=line)
        elif keyword.startswith(b"LUT_"):
            cause = "a 1D table or shaper" if b"1D" in keyword else keyword.decode(errors="replace")
            raise CookError(f"it has {cause}, which a volume cannot hold; export a plain 3D LUT", line=line)
        elif not keyword.startswith(b"TITLE"):
            values += _numbers(words, 3, line)
    return np.array(values, np.float32).reshape(-1, 3), size


def _numbers(words: list[bytes], count: int, line: int) -> list[float]:
    try:
        numbers = list(map(float, words))
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(abs(number) < _LARGEST for number in numbers):
        raise CookError(f"this line needs {count} numbers, written with a point; export it again", line=line)
    return numbers
