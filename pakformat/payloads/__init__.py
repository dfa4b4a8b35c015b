"""Typed loaders for cooked payloads. Arrays are numpy views of the bytes that were given."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pakformat.payloads.animation import load_animation
    from pakformat.payloads.atlas import load_atlas
    from pakformat.payloads.collision import load_collision
    from pakformat.payloads.font import load_font
    from pakformat.payloads.languages import load_languages
    from pakformat.payloads.material import load_material
    from pakformat.payloads.mesh import load_mesh
    from pakformat.payloads.reflection import load_reflection
    from pakformat.payloads.scene import load_scene
    from pakformat.payloads.shader import load_shader
    from pakformat.payloads.sound import load_sound
    from pakformat.payloads.sound.header import Sound
    from pakformat.payloads.strings import Strings, load_strings
    from pakformat.payloads.texture import Texture, load_texture, texture_header
    from pakformat.payloads.typeface import Typeface, load_typeface
    from pakformat.schema.animation import Animation
    from pakformat.schema.atlas import Atlas
    from pakformat.schema.collision import Collision
    from pakformat.schema.font import Font
    from pakformat.schema.languages import Languages
    from pakformat.schema.material import Material
    from pakformat.schema.mesh import Mesh
    from pakformat.schema.reflection import Reflection
    from pakformat.schema.scene import Scene

__all__ = [
    "Animation",
    "Atlas",
    "Collision",
    "Font",
    "Languages",
    "Material",
    "Mesh",
    "Reflection",
    "Scene",
    "Sound",
    "Strings",
    "Texture",
    "Typeface",
    "load_animation",
    "load_atlas",
    "load_collision",
    "load_font",
    "load_languages",
    "load_material",
    "load_mesh",
    "load_reflection",
    "load_scene",
    "load_shader",
    "load_sound",
    "load_strings",
    "load_texture",
    "load_typeface",
    "texture_header",
]


def __getattr__(name: str) -> object:
    """Each kind is loaded on first use, so that a cook of one does not pay for the others."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    kind = name.lower().removeprefix("load_").removesuffix("_header")
    return getattr(import_module(f"{__name__}.{kind}"), name)
