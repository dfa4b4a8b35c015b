"""Each material's metallic-roughness fields, and the textures that are baked for them."""

from typing import NamedTuple

from cook_rules.drafts.source import Part, Sibling
from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.baked_maps import BakedMaps
from cook_rules.importers.gltf.document import Document
from cook_rules.importers.gltf.spec_gloss import from_factors, to_convert
from cook_rules.importers.gltf.textures import picture_of, placement_of


class CoreFields(NamedTuple):
    pbr: schema.Pbr
    # By slot: a picture in place of the one that `pbr` names, and sampled as that is.
    baked: dict[str, Sibling]


class Converter:
    """Converts specular-glossiness. Materials with the same pictures and factors share what is baked."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._baked: dict[str, dict[str, Sibling]] = {}  # by digest
        self.parts: list[Part] = []

    def core_fields(self, material: schema.Material, label: str) -> CoreFields:
        if not (given := to_convert(material)):
            return CoreFields(material.pbr_metallic_roughness, {})
        pbr = from_factors(given)
        if not (maps := self._maps(given)):
            return CoreFields(pbr, {})
        if maps.digest not in self._baked:
            self._baked[maps.digest] = self._add_parts(maps, label)
        pbr.metallic_factor = pbr.roughness_factor = 1
        pbr.metallic_roughness_texture = given.specular_glossiness_texture
        pbr.base_color_factor = given.diffuse_factor
        if maps.lines_up:
            pbr.base_color_factor = [1, 1, 1, schema.rgba(given.diffuse_factor)[3]]
            pbr.base_color_texture = given.diffuse_texture if maps.diffuse else pbr.metallic_roughness_texture
        else:
            self._document.source.warn(
                f"the diffuse and specular-glossiness textures of {label!r} are placed differently, so its "
                "base colour is the diffuse one, even on metal; give both the same UV set and transform"
            )
        return CoreFields(pbr, self._baked[maps.digest])

    def _maps(self, given: schema.SpecularGlossiness) -> BakedMaps | None:
        """None if the factors say it all. A picture that cannot be read is reported by its own asset."""
        infos = given.diffuse_texture, given.specular_glossiness_texture
        if not given.specular_glossiness_texture:
            return None
        diffuse, specular = (picture_of(self._document, info) if info else None for info in infos)
        if not specular:
            return None
        lines_up = not diffuse or len({placement_of(info) for info in infos if info}) == 1
        factors = tuple(given.diffuse_factor[:3]), tuple(given.specular_factor[:3]), given.glossiness_factor
        return BakedMaps(diffuse, specular, *factors, lines_up)

    def _add_parts(self, maps: BakedMaps, label: str) -> dict[str, Sibling]:
        builders = {"base_color": maps.base_color} if maps.lines_up else {}
        builders["metallic_roughness"] = maps.metallic_roughness
        names = {slot: self._document.unique("texture", f"{label}/{slot}") for slot in builders}
        self.parts += [Part("texture", names[slot], build) for slot, build in builders.items()]
        return {slot: Sibling(name) for slot, name in names.items()}
