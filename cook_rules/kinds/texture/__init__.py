"""Pictures to KTX2 files."""

from cook_rules.drafts.picture_names import set_name
from cook_rules.drafts.texture import TextureDraft
from cook_rules.kinds.kind import Estimate, Kind
from cook_rules.kinds.texture.settings import TextureSettings
from cook_rules.kinds.texture.traits import traits_of
from cook_rules.kinds.texture.usage import cooked_usage, imply_settings
from cook_rules.versions import command_version, find_program, library_versions
from pakformat.container.platforms import PLATFORMS

_ENCODERS = ("astcenc", "bc7enc")


def _tools(settings: TextureSettings) -> dict[str, str]:
    tools = library_versions("astc-encoder-py", "etcpak", "imagecodecs", "numpy")
    if settings.min_psnr:  # what is measured with these decides the encoding
        tools |= library_versions("pillow", "texture2ddecoder", "zstandard")
    tool, command = settings.own_encoder(settings.named_format or settings.device.texture_format)
    return tools | {tool: command_version(command, tool)} if command else tools


def _estimate(draft: TextureDraft) -> Estimate:
    pixels = max(picture.width * picture.height for picture in draft.pictures)
    count = max(len(draft.pictures), len(draft.frames.pictures) if draft.frames else 0)
    bytes_a_pixel = {8: 14, 16: 36, 32: 64}[draft.pictures[0].bits]
    memory = (40 << 20) + pixels * (bytes_a_pixel + 10 * (count - 1))
    return Estimate(1 + count * pixels / 4000, memory, size=count * pixels * 4 // 3)


def _warning(settings: TextureSettings) -> str:
    tool, command = settings.own_encoder(settings.named_format or settings.device.texture_format)
    if settings.rdo and command:
        return f"rdo does not reach {tool}; unset it, or unset COOK_{tool.upper()}"
    chosen, device = settings.format or "", settings.device
    suited = [name for name, row in PLATFORMS.items() if chosen.startswith(row.block_formats)]
    if not suited or chosen.startswith(device.block_formats):
        return ""
    if settings.texture_format:
        cure = "set another format for this tier in a later rule"
        return f"few GPUs whose texture_format is {device.texture_format} can sample {chosen}; {cure}"
    cure = f'set that format for platform = "{suited[0]}" alone'
    return f"few {settings.platform} GPUs can sample {settings.format}; {cure}"


KIND = Kind(
    name="texture",
    plural="textures",
    settings=TextureSettings,
    tools=_tools,
    programs=lambda options: (find_program(word) or word for name in _ENCODERS for word in options[name]),
    commands=_ENCODERS,
    estimate=_estimate,
    imply=imply_settings,
    set_name=set_name,
    traits=traits_of,
    usage=cooked_usage,
    warning=_warning,
    builder_target="{stem}.ktx2",
)
