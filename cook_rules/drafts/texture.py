"""A texture before it is encoded."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from pakformat.arrays import Array
    from pakformat.payloads.texture import Texture

MAX_TEXTURE_SIDE = 16384
MAX_VOLUME_SIDE = 2048
MAX_LAYERS = 2048
NEGATIVE_NOISE = 1e-3  # lossy compression and sharp filters leave light this far below 0
# What may imply a usage. Each is followed by "it so".
MATERIAL, SPRITES = "a material uses", "its sprites make"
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


Warn = Callable[[str], None]


class Picture(ABC):
    """An image that is not decoded yet."""

    digest: str  # of its bytes, and of the code that will decode them
    width: int
    height: int
    bits = 8  # of a channel, as `samples` gives it: 8, 16, or 32 for floats
    may_have_alpha = False
    level_count = 1  # more if it has mips of its own
    alpha_meaning: AlphaMeaning = "straight"
    lacks_blue = False  # as a normal map, it holds only X and Y
    is_grey = False  # said only of floats: its file has one channel
    is_lossy = False  # as a JPEG is, so it has no exact colours to keep

    @property
    def is_hdr(self) -> bool:
        return self.bits == 32

    @abstractmethod
    def pixels(self, level: int = 0, warn: Warn = ...) -> "Array":
        """RGBA rows, top first: 8-bit, or 32-bit floats if it is HDR. The caller may change them."""

    def samples(self, level: int = 0, warn: Warn = lambda _: None) -> "Array":
        """As `pixels`, but with 16 bits if it has them, and with floats that may be anything."""
        return self.pixels(level, warn)

    def peek(self) -> "Array":
        """The top level's samples, only to look at. It may keep them, to spare the next decoding."""
        return self.samples()


@dataclass
class Frames:
    """An animated picture's. Each is a whole picture, and they decode quickly only in order."""

    pictures: list[Picture] = field(default_factory=list)
    durations: list[float] = field(default_factory=list)  # in seconds
    plays: int = 0  # how many times; 0 is for ever
    fault: str = ""  # why it has none. That is an error only if they are wanted


@dataclass
class TextureDraft:
    pictures: list[Picture]
    layers: int = 0
    faces: int = 1
    # What a DDS or KTX2 file holds, to keep if it suits the platform.
    blocks: "Texture | None" = None
    is_container: bool = False  # it is such a file
    declares_linear: bool = False
    roles: list[str] = field(default_factory=list)  # what each picture's own name hints at, if it has one
    ignores_block_alpha: bool = False  # the file says that it is opaque, whatever `blocks` hold
    is_volume: bool = False  # its pictures are slices, and each level has the first half of the last one's
    cells: list[Box] = field(default_factory=list)  # of an atlas's page: each has mips of its own
    sprite_boxes: list[Box] = field(default_factory=list)  # where each cell's sprite lies on the page
    exact_boxes: list[Box] = field(default_factory=list)  # those of the sprites from lossless files
    max_levels: int = MAX_TEXTURE_SIDE.bit_length()
    frames: Frames | None = None  # if it is animated; `pictures` then has its still picture
