"""Generated from this folder's C by `python -m cook_rules.native.declare`. The C documents each part."""

# fmt: off
# ruff: noqa: E501
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cook_rules.native.library import call, readable, writable

MAX_TILE_GROWTH = 320
Parse: np.dtype[Any] = np.dtype((np.uint8, 2228232))
TILE_SIZE = 65536
LZ4_MIN_MATCH = 4
Lz4Tables: np.dtype[Any] = np.dtype((np.uint16, 262144))
Match: np.dtype[Any] = np.dtype((np.int32, 3))


def write_gdeflate_tile(data: NDArray[np.uint8] | bytes | memoryview, size: int, scratch: NDArray[np.uint8], stored: NDArray[np.uint8] | memoryview) -> int:
    return call("write_gdeflate_tile", readable("data", data, np.uint8), index(size), writable("scratch", scratch, Parse), writable("stored", stored, np.uint8))


def find_lz4_matches(data: NDArray[np.uint8] | bytes | memoryview, size: int, first: int, end: int, tables: NDArray[np.uint16], matches: NDArray[np.int32]) -> int:
    return call("find_lz4_matches", readable("data", data, np.uint8), index(size), index(first), index(end), writable("tables", tables, Lz4Tables), writable("matches", matches, Match))


def write_lz4_matches(data: NDArray[np.uint8] | bytes | memoryview, done: int, matches: NDArray[np.int32], count: int, block: NDArray[np.uint8] | memoryview) -> int:
    return call("write_lz4_matches", readable("data", data, np.uint8), index(done), readable("matches", matches, Match), index(count), writable("block", block, np.uint8))


def write_lz4_end(data: NDArray[np.uint8] | bytes | memoryview, done: int, size: int, block: NDArray[np.uint8] | memoryview) -> int:
    return call("write_lz4_end", readable("data", data, np.uint8), index(done), index(size), writable("block", block, np.uint8))
