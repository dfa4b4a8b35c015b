"""Decodes one GDeflate tile as a GPU does, a round of all 32 lanes at a time. docs/pak-format.md has the layout."""

from functools import cache
from typing import NamedTuple

import numpy as np

from pakformat.arrays import Array

TILE_SIZE = 65536

_LANES = np.arange(32)
_WORD_BITS = np.full(32, 32)  # numpy takes an array more quickly than a number
_STORED, _FIXED, _DYNAMIC = range(3)

# Both alphabets share one numbering: literals, the end of a block, lengths, and then distances.
_END, _FIRST_LENGTH, _FIRST_DISTANCE, _INVALID = 256, 257, 288, 287
_LENGTH_BITS, _DISTANCE_BITS = np.maximum(np.arange(28) // 4 - 1, 0), np.maximum(np.arange(32) // 2 - 1, 0)
_EXTRA_BITS = np.r_[[0] * 257, _LENGTH_BITS, 16, 0, 0, _DISTANCE_BITS]
_LENGTH_BASES = np.cumsum(np.r_[3, 1 << _LENGTH_BITS[:-1]])
_DISTANCE_BASES = np.cumsum(np.r_[1, 1 << _DISTANCE_BITS[:-1]])
# A distance, or the bytes that a symbol stands for, when its extra bits are 0.
_BASES = np.r_[[1] * 256, 0, _LENGTH_BASES, 3, 0, 0, _DISTANCE_BASES]

# The alphabet in which a dynamic block gives its code lengths.
_REPEAT = 16
_RUN_ORDER = np.array([16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15])
_RUN_EXTRA_BITS, _RUN_BASES = np.r_[[0] * 16, 2, 3, 7], np.r_[[1] * 16, 3, 3, 11]


def decode_tile(tile: bytes | memoryview, size: int) -> bytes:
    """Raises ValueError unless the tile is well formed and holds just `size` bytes. It has no checksum of its own."""
    _require(0 <= size <= TILE_SIZE, f"cannot hold {size} bytes")
    lanes, blocks, room, is_last = _Lanes(tile), [], size, 0
    while not is_last:
        block_type, is_last = divmod(lanes.read_first(3), 2)
        if block_type == _STORED:
            steps = _read_stored(lanes)
        else:
            _require(block_type in (_FIXED, _DYNAMIC), "has a block of no known type")
            steps = _read_steps(lanes, _fixed_codes() if block_type == _FIXED else _read_codes(lanes), room)
        blocks.append(steps)
        room -= int(steps.lengths.sum())
        _require(room >= 0, "holds too many bytes")
    _require(room == 0, "holds too few bytes")
    _require(not any(tile[4 * lanes.fetched :]), "has bytes after its end")
    return _expand(_Steps(*map(np.concatenate, zip(*blocks, strict=True))))


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(f"the GDeflate tile {fault}")


class _Lanes:
    """Each lane's next 32 to 63 bits."""

    def __init__(self, tile: bytes | memoryview) -> None:
        self._words = np.frombuffer(tile, "<u4", len(tile) // 4).astype(np.int64)
        self.fetched = 0
        self.bits, self._counts = self._fetch(32).copy(), _WORD_BITS

    def _fetch(self, count: int) -> Array:
        start, self.fetched = self.fetched, self.fetched + count
        _require(self.fetched <= len(self._words), "is cut short")
        return self._words[start : self.fetched]

    def drop(self, widths: Array) -> None:
        """Ends a round. Arrays that `bits` held before stay as they were."""
        self.bits = bits = self.bits >> widths
        self._counts = counts = self._counts - widths
        (low,) = (counts < _WORD_BITS).nonzero()
        bits[low] |= self._fetch(len(low)) << counts[low]
        counts |= _WORD_BITS

    def read(self, width: int, lanes: int) -> Array:
        values = self.bits[:lanes] & (1 << width) - 1
        self.drop(width * (lanes > _LANES))
        return values

    def read_first(self, width: int) -> int:
        return int(self.read(width, 1)[0])

    def read_bytes(self, fours: int) -> Array:
        """Four rounds of a byte each, so many times. In four, every lane fetches once, and always in the same order."""
        order = np.argsort(self._counts // 8, kind="stable")
        fetched = np.empty((fours, 32), np.int64)
        fetched[:, order] = self._fetch(32 * fours).reshape(fours, 32)
        spare = self._counts - 32
        held = np.vstack([self.bits, fetched << spare])
        held[1:] |= np.vstack([self.bits >> 32, fetched >> (32 - spare)])[:-1]
        self.bits = held[-1]
        return held[:-1].astype("<u4").view(np.uint8).reshape(fours, 32, 4).transpose(0, 2, 1).ravel()


class _Steps(NamedTuple):
    lengths: Array
    distances: Array  # 0 for a literal
    literals: Array


class _Codes(NamedTuple):
    """Tables by a lane's next bits. The distances' half of each comes after the literals' and lengths'."""

    mask: int
    symbols: Array
    widths: Array  # with the extra bits
    next_half: Array  # where the lane's next lookup starts
    stops: Array


@cache
def _reversals(bits: int) -> Array:
    return np.r_[2 * _reversals(bits - 1), 2 * _reversals(bits - 1) + 1] if bits else np.zeros(1, np.int64)


def _symbol_table(lengths: Array, bits: int) -> Array:
    """The symbol that each value of the next `bits` bits begins with, or -1."""
    order = np.argsort(lengths, kind="stable")[np.count_nonzero(lengths == 0) :]
    spans = 1 << (bits - lengths[order])
    unused = (1 << bits) - spans.sum()
    # RFC 1951 lets a code have no symbol, or one of one bit.
    _require(unused == 0 or lengths.sum() <= 1, "has an impossible Huffman code")
    return np.repeat(np.append(order, -1), np.append(spans, unused))[_reversals(bits)]


def _make_codes(lengths: Array) -> _Codes:
    bits = int(lengths.max())
    first, second = (_symbol_table(half, bits) for half in np.split(lengths, [_FIRST_DISTANCE]))
    symbols = np.concatenate([first, np.where(second < 0, second, second + _FIRST_DISTANCE)])
    symbols[(symbols < 0) | (symbols == _INVALID - 1)] = _INVALID
    is_length = (symbols >= _FIRST_LENGTH) & (symbols < _INVALID)
    widths = (lengths + _EXTRA_BITS)[symbols]
    return _Codes((1 << bits) - 1, symbols, widths, is_length << bits, symbols == _END)


@cache
def _fixed_codes() -> _Codes:
    return _make_codes(np.repeat([8, 9, 7, 8, 5], [144, 112, 24, 8, 32]))


def _read_codes(lanes: _Lanes) -> _Codes:
    sizes = lanes.read_first(14)
    literal_count, distance_count, order_count = 257 + (sizes & 31), 1 + (sizes >> 5 & 31), 4 + (sizes >> 10)
    run_lengths = np.zeros(len(_RUN_ORDER), np.int64)
    run_lengths[_RUN_ORDER[:order_count]] = lanes.read(3, order_count)
    listed = _read_runs(lanes, run_lengths, literal_count + distance_count)
    lengths = np.zeros(len(_BASES), np.int64)
    lengths[:literal_count], lengths[_FIRST_DISTANCE:][:distance_count] = np.split(listed, [literal_count])
    _require(lengths[_END], "has a block with no end")
    return _make_codes(lengths)


def _read_runs(lanes: _Lanes, run_lengths: Array, count: int) -> Array:
    table = _symbol_table(run_lengths, 7)
    listed: list[int] = []
    while len(listed) < count:
        symbols = table[lanes.bits & 127]
        widths, extra_bits = run_lengths[symbols], _RUN_EXTRA_BITS[symbols]
        runs = _RUN_BASES[symbols] + (lanes.bits >> widths & (1 << extra_bits) - 1)
        is_used = runs.cumsum() - runs < count - len(listed)
        for symbol, run in zip(symbols[is_used].tolist(), runs[is_used].tolist(), strict=True):
            _require(symbol >= 0 and (listed or symbol != _REPEAT), "has an impossible code length")
            listed += [symbol if symbol < _REPEAT else listed[-1] if symbol == _REPEAT else 0] * run
        lanes.drop((widths + extra_bits) * is_used)
    _require(len(listed) == count, "has too many code lengths")
    return np.array(listed)


def _read_stored(lanes: _Lanes) -> _Steps:
    size = lanes.read_first(16)
    rounds = [lanes.read_bytes(size // 128)]
    rounds += [lanes.read(8, min(left, 32)) for left in range(size % 128, 0, -32)]
    return _Steps(np.ones(size, np.int64), np.zeros(size, np.int64), np.concatenate(rounds))


def _read_steps(lanes: _Lanes, codes: _Codes, room: int) -> _Steps:
    """The loop only follows the lanes. What they read is worked out afterwards, for all rounds at once."""
    mask, halves, seen, looked_up = np.full(32, codes.mask), np.zeros(32, np.int64), [], []
    while True:
        entries = lanes.bits & mask | halves
        seen.append(lanes.bits)
        looked_up.append(entries)
        if 1 in codes.stops[entries].tobytes():  # quicker than any()
            break
        _require(32 * len(seen) <= room, "holds too many bytes")
        lanes.drop(codes.widths[entries])
        halves = codes.next_half[entries]
    # Lanes after the end read only a distance that is due. One more round reads those of the lanes before it.
    is_active = (codes.stops[entries].argmax() >= _LANES) | (halves > 0)
    lanes.drop(codes.widths[entries] * is_active)
    halves = codes.next_half[entries] * is_active
    seen.append(lanes.bits)
    looked_up.append(lanes.bits & mask | halves)
    lanes.drop(codes.widths[looked_up[-1]] * (halves > 0))

    entries = np.concatenate(looked_up)
    symbols = codes.symbols[entries]
    symbols[-64:][~np.concatenate([is_active, halves > 0])] = _END
    _require(_INVALID not in symbols, "has a code that stands for nothing")
    extra_bits = _EXTRA_BITS[symbols]
    extras = np.concatenate(seen) >> (codes.widths[entries] - extra_bits) & (1 << extra_bits) - 1
    values = _BASES[symbols] + extras
    (turns,) = ((symbols < _FIRST_DISTANCE) & (symbols != _END)).nonzero()
    return _Steps(values[turns], values[turns + 32] * (symbols[turns] > _END), symbols[turns])


def _expand(steps: _Steps) -> bytes:
    """Each byte points at the one that it copies. Following pointers doubles their reach, until all are at literals."""
    distances = np.repeat(steps.distances, steps.lengths)
    sources = np.arange(len(distances)) - distances
    _require(sources.min(initial=0) >= 0, "copies from before its start")
    while not np.array_equal(further := sources[sources], sources):
        sources = further
    return np.repeat(steps.literals.astype(np.uint8), steps.lengths)[sources].tobytes()
