"""Clips to keys that are floats, or with `tolerance` to fewer and coarser ones."""

from typing import Annotated, NamedTuple

from cook_rules.drafts.animation import AnimationDraft
from cook_rules.kinds.kind import Estimate, Kind
from cook_rules.parsing import values


class AnimationSettings(NamedTuple):
    tolerance: Annotated[float, values.number_from(0, 1, "a distance in metres", 0.001)] = 0.0
    root_motion: Annotated[str, values.name] = ""


def _estimate(draft: AnimationDraft) -> Estimate:
    floats = sum(channel.values.size for channel in draft.animation.channels)
    return Estimate(0.3 + floats / 1000, 200 * floats, size=4 * floats)


KIND = Kind(
    name="animation",
    plural="animations",
    settings=AnimationSettings,
    estimate=_estimate,
    bounds_its_users=True,
)
