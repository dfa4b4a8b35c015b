"""Writes the payload."""

from cook_rules.kinds.kind import Workbench
from pakformat.payloads.scene import encode_scene
from pakformat.schema.scene import Scene


def cook_scene(scene: Scene, settings: tuple[()], bench: Workbench) -> bytes:
    return encode_scene(scene)
