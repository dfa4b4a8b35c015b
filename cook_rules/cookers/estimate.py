"""Guesses a job's milliseconds and peak memory, for batching, ordering and the memory budget."""

from cook_rules.cookers.game_type import GameDraft
from cook_rules.core.drafts import MeshDraft, ShaderDraft, TextureDraft


def estimate(draft: object) -> tuple[float, int]:
    if isinstance(draft, TextureDraft):
        pixels = max(picture.width * picture.height for picture in draft.pictures)
        bytes_a_pixel = 64 if draft.pictures[0].is_hdr else 14
        count = len(draft.pictures)
        return 1 + count * pixels / 4000, (40 << 20) + pixels * (bytes_a_pixel + 4 * (count - 1))
    if isinstance(draft, MeshDraft):
        indices = sum(len(primitive.indices) for primitive in draft.primitives)
        arrays = (a for p in draft.primitives for group in (p.attributes, *p.targets) for a in group.values())
        return 1 + indices / 2000, 200 * indices + 6 * sum(array.nbytes for array in arrays)
    if isinstance(draft, ShaderDraft):
        return 20, 100 << 20
    if isinstance(draft, GameDraft):
        return 20 + len(draft.data) / 1000, 20 * len(draft.data)
    return 0.3, 0
