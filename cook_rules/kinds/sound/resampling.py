"""Changes the sample rate. The length and the loop go to the nearest frame, and the loop's seam stays smooth."""

import math
from collections.abc import Iterator
from itertools import chain

import numpy as np

from cook_rules.kinds.sound.signal import BLOCK_FRAMES, Signal
from pakformat.arrays import Array

_REACH = 512  # frames at the lower rate: more than the filter looks to either side


def resampled(signal: Signal, rate: int) -> Signal:
    if rate == signal.rate:
        return signal

    def scaled(frames: int) -> int:
        return max((2 * frames * rate + signal.rate) // (2 * signal.rate), 1)

    def blocks() -> Iterator[Array]:
        import soxr

        stream = soxr.ResampleStream(signal.rate, rate, signal.channels, quality="HQ")
        before, after = _surroundings(signal, rate)
        taken, position = 0, -len(before) * rate // signal.rate

        def within(block: Array) -> Array:
            """The output lags the input, so only the last block can pass the end."""
            nonlocal position
            first, position = position, position + len(block)
            return block[max(-first, 0) : max(scaled(taken) - first, 0)]

        yield within(stream.resample_chunk(before))
        for block in signal.blocks():
            taken += len(block)
            yield within(stream.resample_chunk(np.ascontiguousarray(block)))
        yield within(stream.resample_chunk(after, last=True))

    loop = None
    if signal.loop:  # its length is what is heard, so that is rounded, and not its start
        start, end = signal.loop
        loop = max(scaled(end) - scaled(end - start), 0), scaled(end)
    return Signal(rate, signal.speakers, loop, lambda: chain.from_iterable(map(_pieces, blocks())))


def _pieces(block: Array) -> Iterator[Array]:
    """A higher rate makes blocks longer, and a very long one overflows libvorbis's stack."""
    return (block[start : start + BLOCK_FRAMES] for start in range(0, len(block), BLOCK_FRAMES))


def _surroundings(signal: Signal, rate: int) -> tuple[Array, Array]:
    """What is heard before the first frame and after the last: silence, or the other end of a loop."""
    step = signal.rate // math.gcd(signal.rate, rate)  # both rates have a frame at each multiple of this
    count = math.ceil(_REACH * max(signal.rate / rate, 1) / step) * step
    before, after = np.zeros((2, count, signal.channels), np.float32)
    if not signal.loop:
        return before, after
    (start, end), frames = signal.loop, 0
    lasts, firsts = (start + np.arange(first, first + count) % (end - start) for first in (-count, 0))
    for block in signal.blocks():
        for out, places in ((before, lasts - frames), (after, firsts - frames)):
            is_here = (places >= 0) & (places < len(block))
            out[is_here] = block[places[is_here]]
        frames += len(block)
    return before * (start == 0), after * (end == frames)
