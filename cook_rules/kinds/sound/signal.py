"""A sound as a stream of blocks, so that an hour of it is never in memory. Each step wraps the one before."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from pakformat.arrays import Array

BLOCK_FRAMES = 1 << 15


class Signal(NamedTuple):
    rate: int
    speakers: tuple[str, ...]  # in WAV's order
    loop: tuple[int, int] | None
    # Starts from the beginning. A block is 32-bit floats, with a row for each frame.
    blocks: Callable[[], Iterator[Array]]

    @property
    def channels(self) -> int:
        return len(self.speakers)

    def mapped(self, change: Callable[[Array], Array]) -> "Signal":
        return self._replace(blocks=lambda: map(change, self.blocks()))
