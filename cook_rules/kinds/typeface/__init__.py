"""A font to a standard font with fewer glyphs."""

from cook_rules.drafts.font import LIBRARIES, TypefaceDraft
from cook_rules.kinds.kind import Estimate, Kind
from cook_rules.versions import library_versions


def _estimate(draft: TypefaceDraft) -> Estimate:
    return Estimate(100, (50 << 20) + 4 * len(draft.face.data), size=400 * len(draft.characters))


KIND = Kind(name="typeface", plural="files", tools=lambda _: library_versions(*LIBRARIES), estimate=_estimate)
