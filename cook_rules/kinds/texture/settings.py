"""A texture's settings."""

from typing import Annotated, NamedTuple

from cook_rules.drafts.texture import MAX_TEXTURE_SIDE
from cook_rules.parsing import values
from pakformat.container.platforms import PLATFORMS, Platform
from pakformat.schema.texture_formats import FORMATS

USAGES = ("color", "normal", "data")
_ASTC_FORMATS = [name for name in FORMATS if name.startswith("astc")]
# The cook picks an `_rgb` form for an opaque picture, and keeps BC2 but cannot encode it.
_FORMATS = (*(name for name in FORMATS if name != "bc2" and not name.endswith("_rgb")), "keep")
# Those that can be a platform's own.
RGBA_FORMATS = ("bc7", "bc3", "bc1", *_ASTC_FORMATS, "etc2", "rgba8")
HDR_FORMATS = ("bc6h", "e5b9g9r9", "b10g11r11", "rgba16f")


class TextureSettings(NamedTuple):
    usage: Annotated[str | None, values.choice(*USAGES)] = None
    format: Annotated[str | None, values.choice(*_FORMATS)] = None
    mips: Annotated[bool, values.boolean] = True
    max_size: Annotated[int, values.whole_number(1, MAX_TEXTURE_SIDE)] = MAX_TEXTURE_SIDE
    quality: Annotated[str, values.quality] = "default"
    rdo: Annotated[float, values.number_from(0, 10)] = 0.0
    min_psnr: Annotated[float, values.number_from(0, 60, "a number of dB", 38)] = 0.0
    premultiply: Annotated[bool, values.boolean] = False
    flip_green: Annotated[bool | None, values.boolean] = None
    transparency: Annotated[bool, values.boolean] = True
    alpha_cutoff: Annotated[float | None, values.number_from(0, 1)] = None
    all_frames: Annotated[bool | None, values.boolean] = None
    volume: Annotated[bool, values.boolean] = False
    lut: Annotated[bool, values.boolean] = False
    projection: Annotated[str, values.choice("none", "cube")] = "none"
    prefilter: Annotated[str, values.choice("none", "ggx")] = "none"
    implied_usage: str = ""
    implied_by: str = ""
    named_as: str = ""  # the role that its name, or its slot, hints at,
    beside: str = ""  # and what the other files of its set are
    platform: str = "pc"  # a built-in one
    texture_format: str = ""  # these two are a tier's, where they differ from that platform's
    hdr_format: str = ""
    astcenc: tuple[str, ...] = ()
    bc7enc: tuple[str, ...] = ()

    @property
    def named_format(self) -> str | None:
        return None if self.format == "keep" else self.format

    @property
    def device(self) -> Platform:
        usual = PLATFORMS[self.platform]
        return Platform(self.texture_format or usual.texture_format, self.hdr_format or usual.hdr_format)

    @property
    def block_shape(self) -> tuple[int, int]:
        """Of the format that an ordinary picture gets."""
        known = FORMATS[self.named_format or self.device.texture_format]
        return known.block_width, known.block_height

    def own_encoder(self, format_name: str) -> tuple[str, tuple[str, ...]]:
        """The name and command of the studio's encoder for a format. The command is empty if it has none."""
        if format_name.startswith("astc"):
            return "astcenc", self.astcenc
        return "bc7enc", self.bc7enc if format_name == "bc7" else ()
