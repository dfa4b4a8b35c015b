"""Triangles to the shapes that a physics engine takes. Start at cook.py."""

from typing import NamedTuple

from cook_rules.drafts.collision import CollisionDraft
from cook_rules.errors import missing_extra
from cook_rules.kinds.kind import Estimate, Kind
from cook_rules.versions import library_versions

_DECOMPOSING = Estimate(milliseconds=1500, memory=100 << 20)


class CollisionSettings(NamedTuple):
    """The importer passes these on from its mesh's rules. Each is 0 where no shape needs it."""

    hull_vertices: int = 0
    max_hulls: int = 0


def _tools(settings: CollisionSettings) -> dict[str, str]:
    tools = library_versions("numpy", *(["vhacdx"] if settings.max_hulls else []))
    if tools.get("vhacdx") == "":
        raise missing_extra('collision = "hulls"', "hulls")
    return tools


def _estimate(draft: CollisionDraft) -> Estimate:
    triangles = sum(len(surface.triangles) for surface in draft)
    stored = sum(len(surface.triangles) for surface in draft if surface.shape == "mesh")
    fixed = _DECOMPOSING if any(surface.shape == "hulls" for surface in draft) else Estimate(5 * len(draft))
    return Estimate(
        fixed.milliseconds + triangles / 500, fixed.memory + 500 * triangles, size=2000 + 18 * stored
    )


KIND = Kind(
    name="collision",
    plural="meshes",
    settings=CollisionSettings,
    tools=_tools,
    estimate=_estimate,
    cascades=False,  # it has no links, so its cook can use the draft of its scan
)
