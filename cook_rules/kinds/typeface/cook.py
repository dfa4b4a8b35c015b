"""Cuts a font down with HarfBuzz, which keeps every glyph that shaping can reach from the characters."""

import uharfbuzz

from cook_rules.drafts.font import Face, TypefaceDraft, damaged_font
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.typeface.old_tables import has_unicode_map, with_old_tables

_NEEDED = {"cmap", "glyf", "CFF ", "CFF2", "hmtx"}  # no cut leaves these empty
_UNCUT = {
    "SVG ": "its SVG glyphs",
    "EBDT": "its bitmaps for small sizes",
    "kerx": "its AAT kerning",
}


def cook_typeface(draft: TypefaceDraft, settings: tuple[()], bench: Workbench) -> bytes:
    face = draft.face
    try:
        plan = uharfbuzz.SubsetPlan(face.shaper.face, _request(face, draft.characters))
        cut = plan.execute()
    except (RuntimeError, MemoryError):  # it tells no failure from a lack of memory
        raise damaged_font("HarfBuzz cannot cut it down") from None
    old_glyphs = [old for _, old in sorted(plan.new_to_old_glyph_mapping.items())]
    payload = with_old_tables(cut.blob.data, face, old_glyphs)
    kept = set(uharfbuzz.Face(payload).table_tags)
    if lost := sorted(face.tags & _NEEDED - kept):
        raise damaged_font(f"its {lost[0].strip()} table cannot be cut down")
    for tag in sorted(face.tags & _UNCUT.keys() - kept):
        bench.warn(f'the subset lacks {_UNCUT[tag]}; if the game needs that, set font = "copy"')
    bench.decide("characters", f"{len(draft.characters)} of {len(face.shaper.face.unicodes)}")
    return payload


def _request(face: Face, characters: list[int]) -> uharfbuzz.SubsetInput:
    request, flags = uharfbuzz.SubsetInput(), uharfbuzz.SubsetFlags
    request.unicode_set.update(characters)
    request.glyph_set.update([face.glyph_of(character) for character in characters])
    request.flags = flags.NOTDEF_OUTLINE | flags.NAME_LEGACY
    # The game may turn any feature on, and the names hold the copyright and the licence.
    for whole in (request.layout_feature_tag_set, request.name_id_set, request.name_lang_id_set):
        whole.clear()
        whole.invert()
    for tag in face.ignored + ([] if has_unicode_map(face) else ["cmap"]):
        request.drop_table_tag_set.add(int.from_bytes(tag.encode(), "big"))
    for tag, value in face.axes:
        request.pin_axis_location(face.shaper.face, tag, value)
    return request
