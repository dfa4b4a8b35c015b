"""Whether a text is a whole shader, and for which stage, as far as its name and its words say."""

import re

from cook_rules.drafts.shader import STAGE_ALIASES, STAGES

_MAIN = re.compile(rb"\bmain\s*\(")
_VERSION = re.compile(rb"#[ \t]*version\b")
_PRAGMA = re.compile(rb"#[ \t]*pragma[ \t]+shader_stage[ \t]*\([ \t]*(\w+)[ \t]*\)")
_LANGUAGE_EXTENSION = re.compile(r"\.(glsl|hlsl|slang)$", re.I)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SPELLINGS = {name: name for name in STAGES} | STAGE_ALIASES
_ABBREVIATIONS = {
    **dict.fromkeys(("vert", "vs", "vsh", "vp"), "vert"),
    **dict.fromkeys(("frag", "fs", "fsh", "fp", "ps", "psh"), "frag"),
    **dict.fromkeys(("comp", "cs", "csh"), "comp"),
    **dict.fromkeys(("geom", "gs", "gsh"), "geom"),
    **dict.fromkeys(("tesc", "tcs", "hs"), "tesc"),
    **dict.fromkeys(("tese", "tes", "ds"), "tese"),
}
# In a name such as skinned_mesh.glsl, these say what is drawn.
_EVERYDAY_WORDS = ("mesh", "task", "hull", "domain", "intersection")


def has_main(code: bytes) -> bool:
    return bool(_MAIN.search(code))


def has_version(code: bytes) -> bool:
    return bool(_VERSION.search(code))


def stage_of_pragma(code: bytes) -> str:
    """Nothing if there are several, as the preprocessor then chooses."""
    stages = {_SPELLINGS.get(written.decode(), "") for written in _PRAGMA.findall(code)}
    return stages.pop() if len(stages) == 1 else ""


def stage_of_extension(name: str) -> str:
    """As in lit.frag or lit.frag.hlsl."""
    _, dot, extension = _LANGUAGE_EXTENSION.sub("", name).lower().rpartition(".")
    return extension if dot and extension in STAGES else ""


def stage_hinted_by(name: str) -> str:
    """As in lit_vert.glsl, lit.vs.glsl, LitPS.hlsl, vertex_shader.glsl or fs_lit.glsl."""
    words = [word.lower() for word in _WORD.findall(_LANGUAGE_EXTENSION.sub("", name))]
    words = [word for word in words if word not in ("shader", "main")] or [""]
    last = "" if words[-1] in _EVERYDAY_WORDS else words[-1]
    return _SPELLINGS.get(last) or _ABBREVIATIONS.get(last) or _ABBREVIATIONS.get(words[0], "")
