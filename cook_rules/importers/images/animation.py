"""What GIF, APNG and WebP animations share. Their frames are drawn in turn, as each builds on the one before."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from PIL import Image

from cook_rules.drafts.texture import MAX_LAYERS, Box, Frames, Picture
from cook_rules.importers.images.picture import LazyPicture
from pakformat.arrays import Array

_MAX_TEXELS = 1 << 28  # of all frames: a gigabyte
# Browsers show a frame of 10 ms or less for 100 ms, and files are made to look right in them.
_TOO_SHORT, _INSTEAD = 0.01, 0.1
Disposal = Literal["keep", "clear", "restore"]
_Item = TypeVar("_Item")


class Step(NamedTuple):
    """How a file makes its next frame: it draws a picture on a part of the canvas."""

    box: Box
    seconds: float
    decode: Callable[[], Image.Image]
    blends: bool  # or else it replaces what is there
    disposal: Disposal  # what becomes of that part once the frame has shown


def first_few(frames: Iterable[_Item]) -> list[_Item]:
    """Enough to tell that there are too many."""
    return list(islice(frames, MAX_LAYERS + 1))


def composed(size: tuple[int, int], steps: list[Step]) -> Iterator[Array]:
    """The canvas starts clear and is cleared to that, as in browsers, whatever background the file names."""
    canvas = Image.new("RGBA", size)
    for step in steps:
        x, y, width, height = step.box
        under = canvas.crop((x, y, x + width, y + height))
        if width and height:
            picture = step.decode()
            canvas.paste(Image.alpha_composite(under, picture) if step.blends else picture, (x, y))
        yield np.array(canvas)
        if step.disposal != "keep":
            canvas.paste(under if step.disposal == "restore" else Image.new("RGBA", under.size), (x, y))


def frames_of_steps(
    digest: str, size: tuple[int, int], steps: list[Step], plays: int, doubt: str = ""
) -> Frames:
    if any(step.box.width * step.box.height > max(size[0] * size[1], 1 << 20) for step in steps):
        return damaged_frames("a frame is far larger than the picture")
    seconds = [step.seconds for step in steps]
    return frames_of(digest, size, seconds, plays, partial(composed, size, steps), doubt=doubt)


def frames_of(
    digest: str,
    size: tuple[int, int],
    seconds: list[float],
    plays: int,
    play: Callable[[], Iterator[Array]],
    *,
    is_lossy: bool = False,
    doubt: str = "",
) -> Frames:
    most = min(MAX_LAYERS, _MAX_TEXELS // (size[0] * size[1]))
    if len(seconds) > most:
        cause = f"it has more than {most} frames, the limit at {size[0]}x{size[1]}"
        return Frames(fault=f"{cause}; shorten it, or set all_frames = false to keep only the first")
    player = _Player(play)
    pictures: list[Picture] = [
        LazyPicture(
            f"{n} of {digest}", size, partial(player.frame, n), 8, True, is_lossy=is_lossy, doubt=doubt
        )
        for n in range(len(seconds))
    ]
    return Frames(pictures, [own if own > _TOO_SHORT else _INSTEAD for own in seconds], plays)


def damaged_frames(cause: str) -> Frames:
    return Frames(fault=f"its animation is damaged ({cause}); save it again, or set all_frames = false")


class _Player:
    """Frames that are asked for in order are each decoded once. Going back starts it again."""

    def __init__(self, play: Callable[[], Iterator[Array]]) -> None:
        self._play, self._coming, self._next = play, enumerate(play()), 0

    def frame(self, number: int) -> Array:
        if number < self._next:
            self._coming = enumerate(self._play())
        self._next = number + 1
        return next(texels for own, texels in self._coming if own == number)
