"""Hands a draft to the cooker of its kind. Each is imported on first use, as most workers need few."""

from collections.abc import Callable
from typing import Any

from cook_rules.core.settings import Settings


def cook_draft(kind: str, draft: Any, settings: Settings, threads: int, warn: Callable[[str], None]) -> bytes:
    match kind:
        case "texture":
            from cook_rules.cookers.texture.cook import cook_texture

            return cook_texture(draft, settings, threads, warn)
        case "mesh":
            from cook_rules.cookers.mesh.cook import cook_mesh

            return cook_mesh(draft, settings)
        case "material":
            from cook_rules.cookers.material import cook_material

            return cook_material(draft)
        case "scene":
            from pakformat.payloads.scene import encode_scene

            return encode_scene(draft)
        case "animation":
            from pakformat.payloads.animation import encode_animation

            return encode_animation(draft)
        case "shader":
            from cook_rules.cookers.shader import cook_shader

            return draft if isinstance(draft, bytes) else cook_shader(draft, settings, warn)
        case _:
            from cook_rules.cookers.game_type import cook_game_asset

            return cook_game_asset(draft, settings)
