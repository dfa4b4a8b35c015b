"""FBX's LOD groups: nodes whose children are levels of detail, the finest first."""

from typing import Any


def lod_groups(scene: Any) -> list[list[int]]:
    groups = (_levels(scene, scene.nodes[node]) for group in scene.lod_groups for node in group.instances)
    return [levels for levels in groups if len(levels) > 1]


def _levels(scene: Any, node: Any) -> list[int]:
    """ufbx may have put them under a helper."""
    levels = []
    for number in node.children:
        child = scene.nodes[number]
        if child.is_scale_helper:
            levels += child.children
        elif not child.is_geometry_transform_helper:
            levels.append(number)
    return levels
