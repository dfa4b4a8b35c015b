"""A texture before it is encoded."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

if TYPE_CHECKING:
    from pakformat.arrays import Array
    from pakformat.payloads.texture import Texture

MAX_TEXTURE_SIDE = 16384
MAX_VOLUME_SIDE = 2048
AlphaMeaning = Literal["straight", "premultiplied", "data"]


def level_size(width: int, height: int, level: int) -> tuple[int, int]:
    return max(width >> level, 1), max(height >> level, 1)


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)


class Picture(Protocol):
    """An image that is not decoded yet."""

    digest: str  # of its bytes, and of the code that will decode them
    width: int
    height: int
    is_hdr: bool
    bits: int  # of a channel, as `samples` gives it: 8, 16, or 32 for floats
    may_have_alpha: bool
    level_count: int  # above 1 if it has mips of its own
    alpha_meaning: AlphaMeaning
    lacks_blue: bool  # as a normal map, it holds only X and Y

    def pixels(self, level: int = 0, warn: Callable[[str], None] = ...) -> "Array":
        """RGBA rows, top first: 8-bit, or 32-bit floats if it is HDR. The caller may change them."""

    def samples(self, level: int = 0, warn: Callable[[str], None] = ...) -> "Array":
        """As `pixels`, but with 16 bits if it has them, and with floats that may be anything."""


@dataclass
class TextureDraft:
    pictures: list[Picture]
    layers: int = 0
    faces: int = 1
    # What a DDS or KTX2 file holds, to keep if it suits the platform.
    blocks: "Texture | None" = None
    declares_linear: bool = False
    ignores_block_alpha: bool = False  # the file says that it is opaque, whatever `blocks` hold
    is_volume: bool = False  # its pictures are slices, and each level has the first half of the last one's
    cells: list[Box] = field(default_factory=list)  # of an atlas's page: each has mips of its own
    max_levels: int = MAX_TEXTURE_SIDE.bit_length()
