"""Bytes that only the game understands: packed as they are, or as one of its own types cooks them."""

from cook_rules.drafts.game_type import GameDraft
from cook_rules.kinds.kind import Estimate, Kind


def _estimate(draft: GameDraft) -> Estimate:
    size = sum(len(file.data) for file in (draft.source, *draft.inputs.values()))
    return Estimate(20 + size / 1000, 20 * size, size=size)


KIND = Kind(
    name="file",
    plural="files",
    settings=dict,  # a type names its own
    estimate=_estimate,
    always_runs=True,  # a game's code may look at more than it is given
)
