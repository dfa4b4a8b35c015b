"""glTF materials and images."""

from typing import Any

from cook_rules.drafts.material import MaterialDraft
from cook_rules.drafts.source import Linker, Lookup, Sibling
from cook_rules.drafts.texture import TextureDraft
from cook_rules.errors import CookError
from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.document import Document, decode_data_uri, is_data_uri
from cook_rules.importers.gltf.schema import IMAGE_EXTENSIONS, TWIN_EXTENSIONS, broken, item
from cook_rules.importers.gltf.spec_gloss import core_fields
from cook_rules.importers.images.opening import open_image
from cook_rules.importers.materials import link_texture
from cook_rules.parsing.text import encode_json
from pakformat.schema.material import Material, TextureBinding
from zpkg_tools.gltf_samplers import GL_MIN_FILTERS, GL_WRAPS

_IN_THE_STRUCT = ("emissive_strength", "ior", "transmission", "unlit")


def is_embedded(image: schema.Image) -> bool:
    return image.uri is None or is_data_uri(image.uri)


def image_in_use(texture: schema.Texture) -> int | None:
    alternative = texture.extension(schema.Texture, *IMAGE_EXTENSIONS)
    return alternative.source if alternative and texture.source is None else texture.source


def build_texture(document: Document, image: schema.Image, _: Linker) -> TextureDraft:
    if image.buffer_view is not None:
        return open_image(bytes(document.view(image.buffer_view)), document.source.warn)
    return open_image(decode_data_uri(image.uri or "", "the image"), document.source.warn)


def uv_set_of(info: schema.TextureInfo) -> int:
    transform = info.extension(schema.TextureTransform, "KHR_texture_transform")
    return info.tex_coord if not transform or transform.tex_coord is None else transform.tex_coord


def normal_map_uv(material: schema.Material) -> int | None:
    """The UV set from which the material needs tangents, if any."""
    coat = material.extension(schema.Clearcoat, "KHR_materials_clearcoat") or schema.Clearcoat()
    normal_map = material.normal_texture or coat.clearcoat_normal_texture
    return uv_set_of(normal_map) if normal_map else None


def sampled_uv_sets(material: schema.Material) -> set[int]:
    pbr = material.pbr_metallic_roughness
    infos = [pbr.base_color_texture, pbr.metallic_roughness_texture]
    infos += [material.normal_texture, material.occlusion_texture, material.emissive_texture]
    infos += [
        schema.parse(value, schema.TextureInfo, f"{name}/{slot}")
        for name, extension in material.extensions.items()
        if isinstance(extension, dict)
        for slot, value in extension.items()
        if slot.endswith("Texture") and isinstance(value, dict) and "index" in value
    ]
    return {uv_set_of(info) for info in infos if info}


def build_material(document: Document, given: schema.Material, link: Linker) -> MaterialDraft:
    def factors(name: str) -> schema.MaterialFactors:
        return given.extension(schema.MaterialFactors, f"KHR_materials_{name}") or schema.MaterialFactors()

    pbr = core_fields(given, document.source.warn)
    material = Material(
        name=given.name or "",
        base_color=pbr.base_color_factor,
        emissive=given.emissive_factor,
        emissive_strength=factors("emissive_strength").emissive_strength,
        metallic=pbr.metallic_factor,
        roughness=pbr.roughness_factor,
        ior=factors("ior").ior,
        transmission=factors("transmission").transmission_factor,
        alpha_cutoff=given.alpha_cutoff,
        alpha_mode=given.alpha_mode.lower(),
        double_sided=given.double_sided,
        unlit="KHR_materials_unlit" in given.extensions,
        extras=encode_json(given.extras),
    )
    for slot, info in (
        ("base_color", pbr.base_color_texture),
        ("metallic_roughness", pbr.metallic_roughness_texture),
        ("normal", given.normal_texture),
        ("occlusion", given.occlusion_texture),
        ("emissive", given.emissive_texture),
        ("transmission", factors("transmission").transmission_texture),
    ):
        if info:
            material.textures.append(_binding(document, slot, info, material, link))

    def resolve(value: Any, slot: str) -> Any:
        """In a kept extension, a texture's `index` becomes its place among the material's textures."""
        if isinstance(value, list):
            return [resolve(child, f"{slot}/{number}") for number, child in enumerate(value)]
        if not isinstance(value, dict) or slot.endswith("/extras"):
            return value
        if slot.endswith("Texture") and "index" in value:
            info = schema.parse(value, schema.TextureInfo, slot)
            material.textures.append(_binding(document, slot, info, material, link))
            return value | {"index": len(material.textures) - 1}
        return {key: resolve(child, f"{slot}/{key}") for key, child in value.items()}

    kept = [name for name in given.extensions if name.removeprefix("KHR_materials_") not in _IN_THE_STRUCT]
    material.extensions = encode_json({name: resolve(given.extensions[name], name) for name in kept})
    return MaterialDraft(material)


def _binding(
    document: Document, slot: str, info: schema.TextureInfo, material: Material, link: Linker
) -> TextureBinding:
    texture = item(document.root.textures, info.index, "texture")
    if (number := image_in_use(texture)) is None:
        if twin := next((name for name in TWIN_EXTENSIONS if name in texture.extensions), None):
            raise CookError(
                f"texture {info.index} has only an image for {twin}, which is not supported; "
                "export it with a PNG or JPEG fallback"
            )
        raise broken(f"texture {info.index} has no image in a format that is read")
    image = item(document.root.images, number, "image")
    reference: Sibling | Lookup = document.images[number]
    if not is_embedded(image):
        reference = Lookup(document.source.path, document.file_name(image.uri or ""), exported=True)
    sampler = schema.Sampler()
    if texture.sampler is not None:
        sampler = item(document.root.samplers, texture.sampler, "sampler")
    transform = info.extension(schema.TextureTransform, "KHR_texture_transform") or schema.TextureTransform()
    return TextureBinding(
        slot=slot,
        texture=link_texture(link, reference, slot, material),
        uv_set=uv_set_of(info),
        mag_filter=GL_MIN_FILTERS[sampler.mag_filter][0],
        min_filter=GL_MIN_FILTERS[sampler.min_filter][0],
        mip_filter=GL_MIN_FILTERS[sampler.min_filter][1],
        wrap_u=GL_WRAPS[sampler.wrap_s],
        wrap_v=GL_WRAPS[sampler.wrap_t],
        offset=transform.offset,
        scale=transform.scale,
        rotation=transform.rotation,
        strength=info.strength if info.scale is None else info.scale,
    )
