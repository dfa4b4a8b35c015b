"""A texture's settings."""

from typing import Annotated, NamedTuple

from cook_rules.drafts.texture import MAX_TEXTURE_SIDE
from cook_rules.parsing import values
from pakformat.container.platforms import PLATFORMS, Platform

USAGES = ("color", "normal", "data")
_ASTC_BLOCKS = "4x4 5x4 5x5 6x5 6x6 8x5 8x6 8x8 10x5 10x6 10x8 10x10 12x10 12x12"
_ASTC_FORMATS = [f"astc_{block}" for block in _ASTC_BLOCKS.split()]
_BLOCK_FORMATS = ("bc7", "bc5", "bc4", "bc6h", "bc3", "bc1", *_ASTC_FORMATS, "etc2")
_PLAIN_FORMATS = "r8 rg8 rgba8 r16 rg16 r16f rg16f rgba16f r32f b10g11r11 e5b9g9r9"
_FORMATS = (*_BLOCK_FORMATS, *_PLAIN_FORMATS.split(), "keep")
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
    premultiply: Annotated[bool, values.boolean] = False
    flip_green: Annotated[bool, values.boolean] = False
    transparency: Annotated[bool, values.boolean] = True
    alpha_cutoff: Annotated[float | None, values.number_from(0, 1)] = None
    volume: Annotated[bool, values.boolean] = False
    lut: Annotated[bool, values.boolean] = False
    projection: Annotated[str, values.choice("none", "cube")] = "none"
    prefilter: Annotated[str, values.choice("none", "ggx")] = "none"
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
        """Of the format that an ordinary picture gets. The payloads' own table would load numpy."""
        name = self.named_format or self.device.texture_format
        if name in _ASTC_FORMATS:
            width, height = name.removeprefix("astc_").split("x")
            return int(width), int(height)
        return (4, 4) if name in _BLOCK_FORMATS else (1, 1)

    def usage_for(self, declares_linear: bool) -> str:
        return "data" if self.lut else self.usage or ("data" if declares_linear else "color")

    def own_encoder(self, format_name: str) -> tuple[str, tuple[str, ...]]:
        """The name and command of the studio's encoder for a format. The command is empty if it has none."""
        if format_name.startswith("astc"):
            return "astcenc", self.astcenc
        return "bc7enc", self.bc7enc if format_name == "bc7" else ()
