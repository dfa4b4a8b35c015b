"""Keeps four or eight of the joints that move each vertex."""

from collections.abc import Collection

import numpy as np

from cook_rules.drafts.mesh import MeshDraft
from cook_rules.kinds.mesh.vertices import Geometry


def keep_weights(geometry: Geometry, count: int) -> None:
    """Those that are kept then sum to 1."""
    streams = geometry.streams
    if ("weights1", -1) not in streams:
        return
    if count == 4 or not streams["weights1", -1].any():
        del streams["joints1", -1], streams["weights1", -1]
        return
    totals = 1 + streams["weights1", -1].sum(1, keepdims=True, dtype=np.float64)
    for name in (("weights", -1), ("weights1", -1)):
        streams[name] = (streams[name] / totals).astype(np.float32)


def lost_weights(draft: MeshDraft, count: int, declared: Collection[str]) -> str:
    """A note, or nothing if no weight is lost. The loss of a whole skin has a warning of its own."""
    most = max((primitive.most_joints for primitive in draft.all_primitives()), default=0)
    if most <= count or (declared and "joints" not in declared):
        return ""
    if count == 8:
        return (
            "some vertices follow more than eight joints, and keep the eight heaviest; limit them on export"
        )
    cure = 'add "joints1" and "weights1" to vertex_layout' if declared else "set weights = 8"
    return f"some vertices follow more than four joints, and keep the four heaviest; {cure}, or limit them on export"
