"""KHR_materials_variants."""

from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.document import Document
from cook_rules.importers.gltf.schema import broken, item
from cook_rules.parsing.text import encode_json
from pakformat.schema.scene import Variant

_EXTENSION = "KHR_materials_variants"


def declared_variants(document: Document) -> list[Variant]:
    """All of the file's, with no swaps yet, so that each has the same number in each of its scenes."""
    declared = document.root.extension(schema.Variants, _EXTENSION) or schema.Variants()
    document.budget.spend(256 * len(declared.variants), "its variants")
    return [Variant(variant.name or "", encode_json(variant.extras)) for variant in declared.variants]


def materials_by_variant(document: Document, primitive: schema.Primitive) -> dict[int, int]:
    materials: dict[int, int] = {}
    for mapping in (primitive.extension(schema.Mappings, _EXTENSION) or schema.Mappings()).mappings:
        item(document.materials, mapping.material, "material")
        for variant in mapping.variants:
            if materials.setdefault(variant, mapping.material) != mapping.material:
                raise broken(f"a primitive has two materials for variant {variant}")
    return materials
