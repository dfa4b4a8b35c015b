"""The table of a baked font. Its pages are textures, so `filter` counts it among those."""

from cook_rules.drafts.font import LIBRARIES, FontDraft
from cook_rules.kinds.kind import Estimate, Kind
from cook_rules.versions import library_versions


def _estimate(draft: FontDraft) -> Estimate:
    file_size = sum(len(face.data) for face, _ in draft.spaced)
    return Estimate(300, (100 << 20) + 3 * file_size, size=200 * len(draft.font.glyphs))


KIND = Kind(name="font", plural="textures", tools=lambda _: library_versions(*LIBRARIES), estimate=_estimate)
