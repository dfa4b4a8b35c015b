"""Writes and reads a material."""

from pakformat.schema.fields import UNKNOWN
from pakformat.schema.frame import Reader, Writer
from pakformat.schema.material import MATERIAL, SLOTS, Material
from pakformat.schema.references import WHOLE, Reference, owned_by


def encode_material(material: Material) -> bytes:
    for binding in material.textures:
        binding.slot_code = binding.slot if binding.slot in SLOTS else "other"
    return Writer(MATERIAL).finish(material, references=owned_by(WHOLE, material.references))


def load_material(payload: bytes) -> Material:
    material: Material = Reader(MATERIAL, payload).root()
    material.textures = [binding for binding in material.textures if binding.slot_code != UNKNOWN]
    material.references = [Reference(owned.name, owned.target) for owned in material.references]
    return material
