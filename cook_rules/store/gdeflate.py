"""Encodes one GDeflate tile, in the kernel. `pakformat.container.gdeflate` decodes it."""

import numpy as np

from cook_rules.native import store as kernel


def encode_tile(data: bytes | memoryview) -> bytes:
    """The tile is a whole number of 32-bit words. Other threads run meanwhile."""
    size = memoryview(data).nbytes
    if size > kernel.TILE_SIZE:
        raise ValueError(f"a GDeflate tile holds at most {kernel.TILE_SIZE} bytes, not {size}")
    scratch = np.empty(1, kernel.Parse)
    tile = np.empty(size + kernel.MAX_TILE_GROWTH, np.uint8)
    return tile[: kernel.write_gdeflate_tile(data, size, scratch, tile)].tobytes()
