"""Scenes. Their draft is the payload's own class."""

from collections.abc import Sequence

from cook_rules.drafts.source import Envelope
from cook_rules.kinds.kind import Draft, Estimate, Kind


def _envelope(scene: Draft) -> bytes:
    from cook_rules.kinds.bounds.scenes import scene_envelope  # it needs numpy, which is slow to load

    return scene_envelope(scene)


def _cage(envelopes: Sequence[Envelope]) -> bytes:
    from cook_rules.kinds.bounds.scenes import scene_cage

    return scene_cage(envelopes)


KIND = Kind(
    name="scene",
    plural="scenes",
    estimate=lambda scene: Estimate(0.3 + len(scene.entities) / 30, size=200 * len(scene.entities)),
    envelope=_envelope,
    cage=_cage,
    builder_target="{stem}.scene",
)
