"""Whether an animated picture's frames become array layers."""

from dataclasses import replace

from cook_rules.drafts.texture import MATERIAL, Frames, TextureDraft
from cook_rules.errors import CookError
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.texture.content import Content
from cook_rules.kinds.texture.flat import cook_flat
from cook_rules.kinds.texture.settings import TextureSettings
from pakformat.payloads.texture import Texture


def kept_frames(
    draft: TextureDraft, settings: TextureSettings, is_flat: bool, bench: Workbench
) -> Frames | None:
    """A material samples a 2D texture, unless the user says that its shader takes layers."""
    if not draft.frames or settings.all_frames is False:
        return None
    if not is_flat or (settings.implied_by == MATERIAL and not settings.all_frames):
        taker = "a material" if is_flat else "a sky or a volume"
        bench.warn(f"it is animated, and {taker} gets only its first frame; set all_frames = false to say so")
        return None
    if draft.frames.fault:
        raise CookError(draft.frames.fault)
    return draft.frames


def cook_frames(
    draft: TextureDraft, frames: Frames, settings: TextureSettings, content: Content, bench: Workbench
) -> Texture:
    """`content` is the still picture's, and holds for every frame."""
    count = len(frames.pictures)
    layered = replace(draft, pictures=frames.pictures, layers=count)
    texture = cook_flat(layered, settings, content._replace(flips_green=content.flips_green * count), bench)
    return replace(texture, durations=frames.durations, plays=frames.plays)
