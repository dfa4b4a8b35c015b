"""Scenes. Their draft is the payload's own class."""

from cook_rules.kinds.kind import Estimate, Kind

KIND = Kind(
    name="scene",
    plural="scenes",
    estimate=lambda scene: Estimate(0.3 + len(scene.entities) / 30, size=200 * len(scene.entities)),
    builder_target="{stem}.scene",
)
