"""A node's transform, where ufbx's needs correcting."""

from typing import Any

import numpy as np

from cook_rules.importers.polygons import require_finite
from cook_rules.importers.scenes import place, unit_quaternion
from pakformat.arrays import Array
from pakformat.posing.transforms import compose
from pakformat.schema.scene import Entity

Numbers = tuple[float, ...]


def local_transform(node: Any) -> dict[str, Numbers]:
    translation, rotation, scale = (_finite(values) for values in node.local_transform)
    if node.has_idle_rotation_space:
        translation, rotation = _turned_plainly(node)
    return {"translation": translation, "rotation": unit_quaternion(rotation), "scale": scale}


def upright_root(metadata: Any) -> Numbers:
    """The rotation that a left-handed file needs above all its nodes.

    Its change of axes mirrors X, and ufbx 0.0.5 mirrors all three in its place, which is a half turn about X more.
    """
    return (*_turn(metadata.root_rotation)[:3, 0].tolist(), 0)


def _turned_plainly(node: Any) -> tuple[Numbers, Numbers]:
    """The translation and rotation that the node's own angles give, about X, then Y, then Z."""
    translation, applied, _ = node.local_transform
    halves = np.radians(node.euler_rotation) / 2
    x, y, z = (_turn((*(np.eye(3)[axis] * np.sin(half)), np.cos(half))) for axis, half in enumerate(halves))
    matrix = _turn(node.adjust_pre_rotation) @ z @ y @ x
    # The node's origin swings about the rotation pivot, so the translation changes too.
    pivot = np.array(node.props.get("RotationPivot", [0] * 3)[:3])
    offset = np.array(node.props.get("ScalingOffset", [0] * 3)[:3])
    fixed = np.array(node.props.get("ScalingPivot", [0] * 3)[:3])
    arm = offset + fixed - fixed * node.props.get("Lcl Scaling", [1] * 3)[:3] - pivot
    matrix[:3, 3] = translation + (matrix - _turn(applied))[:3, :3] @ arm * node.adjust_pre_scale
    placed = Entity()
    place(placed, matrix.T.ravel().tolist())
    return _finite(placed.translation), _finite(placed.rotation)


def _turn(quaternion: Numbers) -> Array:
    return compose((0, 0, 0), quaternion, (1, 1, 1))


def _finite(values: Numbers) -> Numbers:
    return tuple(require_finite(np.array(values), "a transform").tolist())
