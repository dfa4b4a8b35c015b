"""Encodes one GDeflate tile, in the kernel. `pakformat.container.gdeflate` decodes it."""

import numpy as np

from cook_rules.native.library import call
from pakformat.container.gdeflate import TILE_SIZE

# The headers of the most blocks that gdeflate.c makes, and the bits that the lanes fetch ahead.
MAX_GROWTH = 320


def encode_tile(data: bytes | memoryview) -> bytes:
    """The tile is a whole number of 32-bit words. Other threads run meanwhile."""
    size = memoryview(data).nbytes
    if size > TILE_SIZE:
        raise ValueError(f"a GDeflate tile holds at most {TILE_SIZE} bytes, not {size}")
    scratch = np.empty(call("gdeflate_scratch_size"), np.uint8)
    tile = np.empty(size + MAX_GROWTH, np.uint8)
    return tile[: call("write_gdeflate_tile", data, size, scratch, tile)].tobytes()
