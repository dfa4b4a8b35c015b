"""A mip chain as one list of blocks. Blocks are independent, so each distinct one is encoded once."""

from collections.abc import Callable

import numpy as np

from cook_rules.kinds.texture.bands import Bands
from pakformat.arrays import Array
from pakformat.schema.texture_formats import Format

# Takes blocks of shape (n, height, width, 4), and returns a row of bytes for each.
BlockEncoder = Callable[[Array], Array]

_TEXELS_AT_ONCE = 1 << 23  # bounds the memory that a very large texture needs
_FEW_BLOCKS = 64  # so few that each call costs more than they do
_GOLDEN_STEPS = np.arange(1, 145, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
_HASH_FACTORS = _GOLDEN_STEPS ** np.uint64(3) | np.uint64(1)


def encode_levels(levels: list[Array], known: Format, encode: BlockEncoder, bands: Bands) -> list[bytes]:
    """Empties `levels` as it goes, to give their memory back."""
    pieces: list[list[bytes]] = [[] for _ in levels]
    queued: list[tuple[int, Array]] = []

    def flush() -> None:
        everything = np.concatenate([blocks for _, blocks in queued])
        distinct, which = _find_distinct(everything, bands)
        rows = encode(everything.take(distinct, 0)).take(which, 0)
        for number, blocks in queued:
            pieces[number].append(rows[: len(blocks)].tobytes())
            rows = rows[len(blocks) :]
        queued.clear()

    for number in range(len(levels)):
        level = levels.pop(0)
        step = max(_TEXELS_AT_ONCE // level.shape[1] // known.block_height, 1) * known.block_height
        for start in range(0, len(level), step):
            strip = level[start : start + step]
            queued.append((number, to_blocks(strip, known.block_width, known.block_height)))
            if sum(blocks[..., 0].size for _, blocks in queued) >= _TEXELS_AT_ONCE * 0.9:
                flush()
    if queued:
        flush()
    return [b"".join(piece) for piece in pieces]


def as_strip(blocks: Array) -> Array:
    """The blocks as an image one block wide, which needs no copy."""
    return np.ascontiguousarray(blocks).reshape(-1, *blocks.shape[2:])


def pad_to_blocks(texels: Array, width: int, height: int) -> Array:
    """Repeats the edges. Given a partial block, an encoder silently drops it or darkens it."""
    rows, columns = texels.shape[:2]
    if rows % height:
        texels = texels.take(np.arange(rows + -rows % height), 0, mode="clip")
    if columns % width:
        texels = texels.take(np.arange(columns + -columns % width), 1, mode="clip")
    return texels


def to_blocks(texels: Array, width: int, height: int) -> Array:
    texels = np.ascontiguousarray(pad_to_blocks(texels, width, height))
    # Moving a block's row as one item is several times faster than moving its bytes.
    rows = texels.reshape(len(texels) // height, height, -1).view(f"V{width * texels[0, 0].nbytes}")
    blocks = np.ascontiguousarray(rows.transpose(0, 2, 1)).view(texels.dtype)
    return blocks.reshape(-1, height, width, texels.shape[2])


def _find_distinct(blocks: Array, bands: Bands) -> tuple[Array, Array]:
    """The distinct blocks, in image order, and which of them each block is."""
    if len(blocks) <= _FEW_BLOCKS:
        return np.arange(len(blocks)), np.arange(len(blocks))
    words = blocks.reshape(len(blocks), -1).view(np.uint32)
    words = words.view(np.uint64) if words.shape[1] % 2 == 0 else words
    factors = _HASH_FACTORS[: words.shape[1]]

    def hash_blocks(start: int, end: int) -> Array:
        band = words[start:end]
        return (band ^ (band >> 29)) @ factors

    # With the position in the low bits, one plain sort groups equal hashes and puts the first block first.
    shift = np.uint64(len(blocks).bit_length())
    hashes = np.concatenate(bands.each(len(blocks), words.shape[1], hash_blocks))
    keyed = np.sort(hashes >> shift << shift | np.arange(len(blocks), dtype=np.uint64))
    order = (keyed & np.uint64((1 << int(shift)) - 1)).astype(np.intp)
    starts = np.flatnonzero(np.diff(keyed >> shift, prepend=np.uint64(1 << 63)))
    first = np.empty(len(blocks), np.intp)
    first[order] = np.repeat(order[starts], np.diff(starts, append=len(blocks)))
    positions = np.arange(len(blocks))
    copies = np.flatnonzero(first != positions)

    def confirm(start: int, end: int) -> None:
        """A block that only shares its hash with another stands for itself."""
        suspects = copies[start:end]
        unequal = words.take(suspects, 0) != words.take(first[suspects], 0)
        if unequal.any():
            impostors = suspects[unequal.any(1)]
            first[impostors] = impostors

    bands.each(len(copies), words.shape[1], confirm)
    is_first = first == positions
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1).take(first)
