"""What a DDS or KTX2 file holds, once its header is read."""

from dataclasses import dataclass, field

from cook_rules.drafts.texture import MAX_VOLUME_SIDE, AlphaMeaning, level_size
from cook_rules.errors import CookError
from cook_rules.importers.images.picture import check_size, damaged
from cook_rules.importers.images.pixel_formats import PixelFormat

_MAX_LAYERS = 2048


@dataclass
class Surfaces:
    format: PixelFormat
    width: int
    height: int
    depth: int  # 0: not a volume
    layers: int  # 0: not an array
    faces: int
    level_count: int
    declares_linear: bool
    alpha_meaning: AlphaMeaning = "straight"
    swizzle: str = "rgba"  # where each channel comes from: r, g, b, a, 0 or 1
    bottom_first: bool = False
    right_first: bool = False
    back_first: bool = False
    is_animated: bool = False  # its layers are frames
    doubt: str = ""  # a warning, if the header can be read in two ways
    # In each, layer by layer and face by face, or slice by slice.
    levels: list[bytes] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_size(self.width, self.height)
        if self.layers > _MAX_LAYERS:
            raise CookError(f"it has {self.layers} layers, and the limit is {_MAX_LAYERS}; split it")
        if self.depth and (self.layers or self.faces > 1):
            raise CookError("it is an array of volumes, which Vulkan lacks; save each as a file")
        if self.depth and max(self.width, self.height, self.depth) > MAX_VOLUME_SIDE:
            raise CookError(f"a volume's limit is {MAX_VOLUME_SIDE} a side; make it smaller")
        most_levels = max(self.width, self.height, self.depth).bit_length()
        if self.faces not in (1, 6) or self.level_count > most_levels:
            raise damaged("its count of faces or levels is impossible")
        if self.faces == 6 and self.width != self.height:
            raise damaged("its cube faces are not square")

    @property
    def image_count(self) -> int:
        return max(self.layers, 1) * self.faces

    def slices_in(self, level: int) -> int:
        return max(self.depth >> level, 1)

    def image_size(self, level: int) -> int:
        return self.format.image_size(*level_size(self.width, self.height, level))


def format_refused(name: str) -> CookError:
    return CookError(
        f"its pixel format, {name}, is not one that is read; "
        "save it in a UNORM, SNORM, sRGB or float format such as BC7 or RGBA8, or give a PNG"
    )
