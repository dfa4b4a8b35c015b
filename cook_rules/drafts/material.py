"""A material before its alpha mode is settled."""

from dataclasses import dataclass

from cook_rules.drafts.texture import Picture
from pakformat.schema.material import Material


@dataclass
class MaterialDraft:
    material: Material
    # For formats with no alpha mode: the picture whose alpha class decides it.
    alpha_from: Picture | None = None
