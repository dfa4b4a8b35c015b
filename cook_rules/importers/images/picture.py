"""An image whose pixels are decoded when they are asked for."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from cook_rules.drafts.texture import MAX_TEXTURE_SIDE, NEGATIVE_NOISE, AlphaMeaning, Picture, level_size
from cook_rules.errors import CookError
from cook_rules.versions import code_version, library_versions

if TYPE_CHECKING:
    from pakformat.arrays import Array

_MAX_HALF = 65504


class LazyPicture(Picture):
    """A decoder gives grey, grey and alpha, RGB or RGBA rows, of 8 or 16 bits or of floats."""

    def __init__(
        self,
        digest: str,
        size: tuple[int, int],
        decode: "Callable[[], Array]",
        bits: int,
        may_have_alpha: bool,
        *,
        mips: "Sequence[Callable[[], Array]]" = (),
        alpha_meaning: AlphaMeaning = "straight",
        lacks_blue: bool = False,
        is_grey: bool = False,
        is_lossy: bool = False,
        doubt: str = "",
    ) -> None:
        check_size(*size)
        self.digest, self.bits, self.may_have_alpha = digest, bits, may_have_alpha
        self.width, self.height = size
        self.level_count, self.alpha_meaning, self.lacks_blue = 1 + len(mips), alpha_meaning, lacks_blue
        self.is_grey, self.is_lossy = is_grey, is_lossy
        self._decoders, self._doubt = (decode, *mips), doubt
        self._peeked: list[Array] = []

    def pixels(self, level: int = 0, warn: Callable[[str], None] = lambda _: None) -> "Array":
        texels = self._decode(level, warn, keeps_16_bits=False)
        if self.is_hdr:
            _clip_light(texels, warn)
        return texels

    def samples(self, level: int = 0, warn: Callable[[str], None] = lambda _: None) -> "Array":
        return self._decode(level, warn, keeps_16_bits=True)

    def peek(self) -> "Array":
        self._peeked = [self.samples()]
        return self._peeked[0]

    def _decode(self, level: int, warn: Callable[[str], None], keeps_16_bits: bool) -> "Array":
        import numpy as np

        from cook_rules.importers.images.channels import to_rgba

        decode = self._peeked.pop if self._peeked and not level else self._decoders[level]
        with decoding():
            texels = np.require(to_rgba(decode(), keeps_16_bits), requirements=["C", "W"])
        width, height = level_size(self.width, self.height, level)
        if texels.shape != (height, width, 4):
            raise damaged("its pixels do not match its header")
        if self._doubt:
            warn(self._doubt)
        return texels


def _clip_light(texels: "Array", warn: Callable[[str], None]) -> None:
    """The formats for light hold only numbers from 0 to the largest half."""
    import numpy as np

    if np.isnan(least := texels.min()):
        warn("some of its values are not numbers (NaN), and become 0; paint them out")
        texels[np.isnan(texels)] = 0
        least = texels.min()
    if least < -NEGATIVE_NOISE:
        warn("its negative values become 0; leave format unset to keep them")
    if is_too_bright := texels.max() > _MAX_HALF:
        warn(f'its values above {_MAX_HALF} are clipped; scale it down, or set format = "r32f"')
    if least < 0 or is_too_bright:
        np.clip(texels, 0, _MAX_HALF, out=texels)


@cache
def decoder_version(module: str, *libraries: str) -> str:
    """Decoding waits for the cook, so a picture's digest must name the code that will do it."""
    return " ".join(["", code_version(module), *library_versions(*libraries).values()])


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_TEXTURE_SIDE:
        raise CookError(
            f"it is {width}x{height}, and the limit is {MAX_TEXTURE_SIDE} a side; make it smaller"
        )
    if min(width, height) < 1:
        raise damaged("it has no pixels")


def damaged(cause: object) -> CookError:
    return CookError(f"the image is damaged ({cause}); save it again")


@contextmanager
def decoding() -> Iterator[None]:
    """Each decoder has errors of its own."""
    try:
        yield
    except (CookError, MemoryError):
        raise
    except Exception as error:
        raise damaged(error) from None
