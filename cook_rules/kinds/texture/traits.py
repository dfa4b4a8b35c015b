"""What a rule's `when` can test of a texture's source."""

from cook_rules.drafts.picture_appearance import appearance_of
from cook_rules.drafts.texture import Box, Picture, TextureDraft
from cook_rules.kinds.kind import Traits


def traits_of(draft: TextureDraft, may_decode: bool) -> Traits:
    traits = header_traits(draft)
    if may_decode:
        appearances = tuple(appearance_of(picture.samples()) for picture in draft.pictures)
        doubtful = list(filter(_may_have_any_alpha, _shown(draft)))
        return traits._replace(alpha=_alpha_class(doubtful, draft.cells), appearances=appearances)
    return traits


def header_traits(draft: TextureDraft) -> Traits:
    pictures = draft.pictures
    sides = [max(picture.width, picture.height) for picture in pictures] + [len(pictures) * draft.is_volume]
    # Light has colour, so one channel of floats holds some other quantity.
    declares_data = draft.declares_linear or all(p.is_hdr and p.is_grey for p in pictures)
    return Traits(
        side=max(sides),
        bits=max(picture.bits for picture in pictures),
        alpha="" if any(map(_may_have_any_alpha, _shown(draft))) else "opaque",
        declares_data=declares_data,
        roles=tuple(draft.roles or [""] * len(pictures)),
    )


def _shown(draft: TextureDraft) -> list[Picture]:
    """A rule must not take an animation for opaque by its first frame."""
    return (draft.frames and draft.frames.pictures) or draft.pictures


def _may_have_any_alpha(picture: Picture) -> bool:
    """`may_have_alpha` speaks only of alpha that a material could blend by."""
    return picture.may_have_alpha or picture.is_hdr or picture.alpha_meaning == "data"


def _alpha_class(pictures: list[Picture], cells: list[Box]) -> str:
    """The class that the texture gets in a format with alpha."""
    from cook_rules.kinds.texture.alpha import classify_cells, is_nearly_opaque

    found = "opaque"
    for picture in pictures:
        read = picture.samples if picture.is_hdr else picture.pixels
        alpha = classify_cells(read(0), cells)
        mips = map(read, range(1, picture.level_count))
        if alpha == "blended" or (alpha == "opaque" and not all(map(is_nearly_opaque, mips))):
            return "blended"
        found = "cutout" if alpha == "cutout" else found
    return found
