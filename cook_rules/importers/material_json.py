"""`*.mat.json`: a material written by hand."""

from typing import Annotated, Any
from uuid import UUID

import msgspec
from msgspec.structs import replace

from cook_rules.drafts.material import MaterialDraft
from cook_rules.drafts.source import Linker, Part, Sibling, Source
from cook_rules.drafts.texture import TextureDraft
from cook_rules.errors import CookError
from cook_rules.importers.materials import link_texture
from cook_rules.importers.references import Written, filled, link_references
from cook_rules.importers.settings import ImportSettings
from cook_rules.parsing.paths import UUID_PATTERN
from cook_rules.parsing.schema import Real, Vec2, Vec3, convert
from cook_rules.parsing.text import decode_json, encode_json
from pakformat.schema.material import ALPHA_MODES, FILTERS, WRAPS, Material, TextureBinding

_PACKED = "texture/orm"
_Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]


class _Texture(msgspec.Struct, forbid_unknown_fields=True):
    texture: str
    uv_set: Annotated[float, msgspec.Meta(ge=0, le=255, multiple_of=1)] = 0  # some writers put 1.0 for 1
    filter: str = "linear"
    wrap: str = "repeat"
    offset: Vec2 = (0, 0)
    scale: Vec2 = (1, 1)
    rotation: Real = 0
    strength: Real = 1


class _File(msgspec.Struct, forbid_unknown_fields=True):
    name: str | None = None
    base_color: Annotated[list[_Fraction], msgspec.Meta(min_length=3, max_length=4)] | None = None
    emissive: Vec3 | None = None
    emissive_strength: Real = 1
    metallic: _Fraction | None = None
    roughness: _Fraction = 1
    ior: Real = 1.5
    transmission: _Fraction = 0
    alpha_mode: str | None = None
    alpha_cutoff: _Fraction = 0.5
    double_sided: bool = False
    unlit: bool = False
    base_color_texture: str | _Texture | None = None
    metallic_roughness_texture: str | _Texture | None = None
    roughness_texture: str | _Texture | None = None
    metallic_texture: str | _Texture | None = None
    normal_texture: str | _Texture | None = None
    occlusion_texture: str | _Texture | None = None
    emissive_texture: str | _Texture | None = None
    transmission_texture: str | _Texture | None = None
    references: Written = None
    extras: Any = None


def read(source: Source, settings: ImportSettings) -> list[Part]:
    file = convert(decode_json(source.data), _File, "correct that value")
    textures = _textures(file)
    grey_slots: list[str] = ["roughness", "metallic"]
    loose = {slot: textures.pop(slot) for slot in grey_slots if slot in textures}
    has_metallic_map = bool(file.metallic_roughness_texture) or "metallic" in loose
    packed = _packed_part(source, loose, textures) if loose else None
    if packed:
        textures = {"metallic_roughness": next(iter(loose.values())), **textures}

    def build(link: Linker) -> MaterialDraft:
        # A factor multiplies its texture, so with a texture it is 1 unless it is given.
        material = Material(
            name=file.name or "",
            base_color=(*(file.base_color or (1, 1, 1)), 1)[:4],
            emissive=file.emissive or (float(bool(file.emissive_texture)),) * 3,
            emissive_strength=file.emissive_strength,
            metallic=float(has_metallic_map) if file.metallic is None else file.metallic,
            roughness=file.roughness,
            ior=file.ior,
            transmission=file.transmission,
            alpha_cutoff=file.alpha_cutoff,
            alpha_mode=_one_of(file.alpha_mode or "opaque", ALPHA_MODES, "alpha_mode"),
            double_sided=file.double_sided,
            unlit=file.unlit,
            extras=encode_json(file.extras),
        )
        for slot, texture in textures.items():
            is_packed = packed and slot in ("metallic_roughness", "occlusion")
            reference = Sibling(_PACKED) if is_packed else texture.texture
            uuid = link_texture(link, reference, slot, material, bool(file.alpha_mode))
            material.textures.append(_binding(slot, uuid, texture))
        material.references = link_references(link, file.references)
        return MaterialDraft(material)

    return [Part("material", "", build), *([packed] if packed else [])]


def _textures(file: _File) -> dict[str, _Texture]:
    """By slot."""
    textures = {}
    for field in _File.__struct_fields__:
        given = getattr(file, field) if field.endswith("_texture") else None
        texture = _Texture(given) if isinstance(given, str) else given
        if texture and (reference := filled(texture.texture)):
            textures[field.removesuffix("_texture")] = replace(texture, texture=reference)
    return textures


def _packed_part(source: Source, loose: dict[str, _Texture], others: dict[str, _Texture]) -> Part:
    """Occlusion, roughness and metalness as the channels of one texture, in glTF's order."""
    from cook_rules.importers.images.opening import named_picture
    from cook_rules.importers.images.packed import GreyMap, PackedPicture

    if "metallic_roughness" in others:
        raise CookError(f"it has both metallic_roughness_texture and {min(loose)}_texture; keep one")
    first, *rest = (replace(texture, texture="") for texture in loose.values())
    if rest and rest[0] != first:
        raise CookError(
            "roughness_texture and metallic_texture become one texture; give them the same options"
        )
    maps = [(others | loose).get(slot) for slot in ("occlusion", "roughness", "metallic")]
    if uuid := next((one.texture for one in maps if one and UUID_PATTERN.fullmatch(one.texture)), None):
        raise CookError(f"{uuid} is packed with other maps, which needs its file; name it by its path")
    picture = PackedPicture([GreyMap(*named_picture(source, one.texture)) if one else None for one in maps])
    return Part("texture", _PACKED, lambda _: TextureDraft([picture], declares_linear=True))


def _binding(slot: str, uuid: UUID, given: _Texture) -> TextureBinding:
    filtering, wrap = _one_of(given.filter, FILTERS, "filter"), _one_of(given.wrap, WRAPS, "wrap")
    sampler = (filtering, filtering, filtering, wrap, wrap)
    placement = (given.offset, given.scale, given.rotation)
    return TextureBinding(uuid, slot, int(given.uv_set), *sampler, *placement, given.strength)


def _one_of(value: str, names: tuple[str, ...], what: str) -> str:
    if value.strip().lower() not in names:
        raise CookError(f"{what} is {value!r}; make it one of {', '.join(names)}")
    return value.strip().lower()
