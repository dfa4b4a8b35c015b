"""A shader before it is compiled."""

from dataclasses import dataclass
from typing import NamedTuple

from cook_rules.errors import CookError
from cook_rules.parsing import values


class Stage(NamedTuple):
    attribute: str  # as in [shader("vertex")]
    profile: str  # Direct3D's


# By GLSL's extension.
STAGES = {
    "vert": Stage("vertex", "vs"),
    "frag": Stage("pixel", "ps"),
    "comp": Stage("compute", "cs"),
    "geom": Stage("geometry", "gs"),
    "tesc": Stage("hull", "hs"),
    "tese": Stage("domain", "ds"),
    "task": Stage("amplification", "as"),
    "mesh": Stage("mesh", "ms"),
    "rgen": Stage("raygeneration", "lib"),
    "rint": Stage("intersection", "lib"),
    "rahit": Stage("anyhit", "lib"),
    "rchit": Stage("closesthit", "lib"),
    "rmiss": Stage("miss", "lib"),
    "rcall": Stage("callable", "lib"),
}
STAGE_ALIASES = {stage.attribute: name for name, stage in STAGES.items()} | {
    "fragment": "frag",
    "tesscontrol": "tesc",
    "tesseval": "tese",
}
HEADER_EXTENSIONS = ("hlsli", "slangh")
parse_language = values.choice("glsl", "hlsl", "slang")


class Entry(NamedTuple):
    function: str
    stage: str


class Paths:
    """The asset path behind each of a shader's file names. It is for messages, and stays out of the key."""

    digest = ""

    def __init__(self, by_name: dict[str, str], refusals: dict[str, CookError]) -> None:
        self.by_name = by_name
        self.refusals = refusals  # by a name that has no file: what to say if the compiler asks for it


@dataclass
class ShaderDraft:
    language: str
    files: dict[str, bytes]  # names for the compiler, the main one first, and their texts
    paths: Paths
    entry: Entry
    defines: tuple[str, ...]
    is_reflection: bool = False  # whether its payload describes the shader, and is not the shader
