"""Scenes. Their draft is the payload's own class."""

from typing import TYPE_CHECKING

from cook_rules.kinds.kind import Cooker, Estimate, Kind

if TYPE_CHECKING:
    from pakformat.schema.scene import Scene


def _cooker() -> "Cooker[Scene, tuple[()]]":
    from cook_rules.kinds.scene.cook import cook_scene

    return Cooker(cook_scene)


KIND = Kind(
    name="scene",
    plural="scenes",
    settings=tuple,
    fields={},
    cooker=_cooker,
    estimate=lambda scene: Estimate(0.3 + len(scene.entities) / 30, size=200 * len(scene.entities)),
    builder_target="{stem}.scene",
)
