"""Adds the kerning to a font's table."""

from dataclasses import replace

from cook_rules.drafts.font import FontDraft
from cook_rules.kinds.font.kerning import kerned_pairs
from cook_rules.kinds.kind import Workbench
from pakformat.payloads.font import encode_font
from pakformat.schema.font import Kerning


def cook_font(draft: FontDraft, settings: tuple[()], bench: Workbench) -> bytes:
    kernings = []
    for face, characters in draft.spaced:
        scale = draft.font.size / face.shaper.face.upem
        for first, second, units in kerned_pairs(face, characters):
            if amount := units * scale if draft.font.mode == "sdf" else round(units * scale):
                kernings.append(Kerning(first, second, amount))
    return encode_font(replace(draft.font, kernings=kernings))
