"""`.mat`: glTF's metallic-roughness model as one struct, and the textures that it samples."""

from dataclasses import dataclass, field
from typing import Annotated

from pakformat.schema.fields import F32, U32, Choice, Flag, InC, Json, Text, Uuid, Vec2, Vec3, Vec4
from pakformat.schema.records import Layout, Section, record_of
from pakformat.schema.references import REFERENCES, Reference

ALPHA_MODES = ("opaque", "mask", "blend")
SLOTS = (
    "other",
    "base_color",
    "metallic_roughness",
    "normal",
    "occlusion",
    "emissive",
    "transmission",
    "opacity",
    "roughness",
    "metallic",
    "specular",
    "height",
)
FILTERS = ("nearest", "linear")
WRAPS = ("repeat", "mirrored_repeat", "clamp_to_edge")

Slot = Annotated[str, Choice("zpkg_slot", SLOTS, "ZPKG_SLOT_")]
Filter = Annotated[str, Choice("VkFilter", FILTERS, code="B")]
Wrap = Annotated[str, Choice("VkSamplerAddressMode", WRAPS, code="B")]
# C sees "none" as a bit of its own, so that what is left is always one of Vulkan's values.
MipFilter = Annotated[
    str,
    Choice("VkSamplerMipmapMode", (*FILTERS, "none"), code="B"),
    InC("mip_filter : 1, top_level_only : 1"),
]


@dataclass
class TextureBinding:
    """A texture, and how to sample it. Those that `extensions` names come before any of a later slot."""

    texture: Uuid
    slot: Annotated[Text, InC("slot_name")]  # it tells apart those of ZPKG_SLOT_OTHER
    slot_code: Annotated[Slot, InC("slot")] = field(default="other", kw_only=True, compare=False)
    uv_set: U32 = 0
    mag_filter: Filter = "linear"
    min_filter: Filter = "linear"
    mip_filter: MipFilter = "linear"  # for top_level_only, set maxLod to 0.25
    wrap_u: Wrap = "repeat"
    wrap_v: Wrap = "repeat"
    offset: Vec2 = (0, 0)  # with the next two, as in KHR_texture_transform
    scale: Vec2 = (1, 1)
    rotation: F32 = 0  # in radians
    strength: F32 = 1  # glTF's scale of a normal map, or strength of occlusion


@dataclass
class Material:
    """glTF's metallic-roughness model. Colours are linear."""

    name: Text = ""
    extensions: Json = ""  # other glTF extensions, in which a texture's index is a place in `textures`
    extras: Json = ""
    base_color: Vec4 = (1, 1, 1, 1)
    emissive: Vec3 = (0, 0, 0)
    emissive_strength: F32 = 1
    metallic: F32 = 0
    roughness: F32 = 1
    ior: F32 = 1.5
    transmission: F32 = 0
    alpha_cutoff: F32 = 0.5
    alpha_mode: Annotated[str, Choice("zpkg_alpha_mode", ALPHA_MODES, "ZPKG_MODE_")] = "opaque"
    double_sided: Annotated[bool, Flag(0)] = False
    unlit: Annotated[bool, Flag(1)] = False
    textures: list[TextureBinding] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)

    def texture(self, slot: str) -> TextureBinding | None:
        return next((binding for binding in self.textures if binding.slot == slot), None)


MATERIAL = Layout(
    "material",
    b"ZMAT",
    Material,
    Section("textures", record_of(TextureBinding), "texture_count", "zpkg_binding"),
    REFERENCES,
)
