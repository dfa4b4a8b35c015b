"""`.zematerial`."""

from collections.abc import Container
from typing import Literal
from uuid import UUID

import msgspec

from cook_rules.drafts.material import MaterialDraft
from cook_rules.drafts.source import Linker, Part, Source
from cook_rules.errors import CookError
from cook_rules.importers.materials import link_texture
from cook_rules.importers.settings import ImportSettings
from cook_rules.parsing.schema import Real, Vec4, convert
from cook_rules.parsing.text import decode_json, encode_json
from pakformat.schema.material import Material, TextureBinding

_NIL = UUID(int=0)
_BLACK = (0.0, 0.0, 0.0, 0.0)
_WHITE = (1.0, 1.0, 1.0, 1.0)
_IN_EXTRAS = ("alpha_mode", "ambient_color", "emissive_color", "roughness_color", "specular_color", "factors")
# The engine's glTF importer puts metallic-roughness in `specular` and occlusion in `opacity`.
_SLOTS = {
    "albedo": "base_color",
    "specular": "metallic_roughness",
    "normal": "normal",
    "opacity": "occlusion",
    "emissive": "emissive",
}


class _Texture(msgspec.Struct):
    uuid: UUID = _NIL
    path: str = ""


class _File(msgspec.Struct):
    material_version: Literal[1] = 1  # older editors wrote no version, alpha mode or cutoff
    uuid: UUID = _NIL
    name: str = ""
    alpha_mode: Literal["LEGACY", "OPAQUE", "MASK", "BLEND"] = "LEGACY"
    alpha_cutoff: Real | None = None
    ambient_color: Vec4 = _BLACK
    albedo_color: Vec4 = _WHITE
    emissive_color: Vec4 = _BLACK
    roughness_color: Vec4 = _BLACK
    specular_color: Vec4 = _BLACK
    factors: Vec4 = _BLACK
    textures: dict[Literal["albedo", "emissive", "normal", "opacity", "specular"], _Texture] = {}


def read(source: Source, settings: ImportSettings) -> list[Part]:
    document = decode_json(source.data)
    file = convert(document, _File, "save it in the editor again")
    if not document.keys() & set(_File.__struct_fields__):
        raise CookError(
            "it has none of a ZEngine material's keys; save it in the editor again, or exclude it"
        )
    textures = sorted(file.textures.items())
    maps = {_SLOTS[name]: str(texture.uuid) for name, texture in textures if texture.uuid.int}
    if file.alpha_mode == "LEGACY" and "metallic_roughness" in maps:
        maps.setdefault("occlusion", maps["metallic_roughness"])

    def build(link: Linker) -> MaterialDraft:
        material = _as_the_engine_shades(file, maps.keys())
        for slot, texture in maps.items():
            material.textures.append(TextureBinding(link_texture(link, texture, slot, material), slot))
        return MaterialDraft(material)

    return [Part("material", "", build, str(file.uuid) if file.uuid.int else "")]


def _as_the_engine_shades(file: _File, slots: Container[str]) -> Material:
    """A payload multiplies each map by its factor, so the factor is 1 where the engine's shader ignores it."""
    material = Material(
        name=file.name,
        base_color=file.albedo_color,
        emissive=(_WHITE if "emissive" in slots else file.emissive_color)[:3],
        metallic=file.roughness_color[0],
        roughness=file.roughness_color[1],
        alpha_cutoff=file.factors[2] if file.alpha_cutoff is None else file.alpha_cutoff,
        alpha_mode=file.alpha_mode.lower(),
        extras=encode_json({"zengine": {name: getattr(file, name) for name in _IN_EXTRAS}}),
    )
    if file.alpha_mode == "LEGACY":
        material.alpha_mode = "mask" if material.alpha_cutoff > 0 else "opaque"
        if "base_color" in slots:
            material.base_color = _WHITE
        if "metallic_roughness" in slots:
            material.metallic = material.roughness = 1
    return material
