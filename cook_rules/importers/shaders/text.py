"""A shader's source: an asset for each entry point and variant."""

import re
from dataclasses import replace

from cook_rules.drafts.shader import STAGE_ALIASES, STAGES, Entry, ShaderDraft
from cook_rules.drafts.source import Note, Part, Source
from cook_rules.errors import CookError
from cook_rules.importers.settings import ImportSettings
from cook_rules.importers.shaders.includes import SHADER_ATTRIBUTE, Includes
from cook_rules.importers.shaders.reflected import beneath, shader_parts
from cook_rules.parsing.paths import UniqueNames
from pakformat.schema.kinds import payload_extension

# From within one attribute, past any others and the result's type, to a function's name.
_FUNCTION = re.compile(rb"[^\]]*\]+(?:\s*\[[^\]]*\]+)*[^(;{]*?\b(\w+)\s*\(")


def read(source: Source, settings: ImportSettings) -> list[Part]:
    language, extension = settings.language, payload_extension("file", source.name)
    stem = re.sub(r"\.(glsl|hlsl|slang)$", "", source.name.lower())
    stage = named if "." in stem and (named := stem.rpartition(".")[2]) in STAGES else ""
    if language == "glsl" and (extension in ("hlsl", "slang") or not stage):
        meant = "slang" if extension == "slang" else "hlsl"
        return _as_it_is(source, f'to compile it, give it a rule with language = "{meant}"')
    includes = Includes(source, settings, stage)
    entries = {"": Entry("main", stage)} if language == "glsl" else _entries(includes, settings, stage)
    if not entries:
        return _as_it_is(source, 'it has no entry point; name them in a rule, as in entries = {ps = "frag"}')
    unique, parts = UniqueNames(), []
    variants = [("", ()), *((unique("variant", name), defines) for name, defines in settings.variants)]
    for name, entry in entries.items():
        for variant, defines in variants:
            draft = ShaderDraft(language, includes.texts, includes.paths, entry, defines)
            reflections = {"": replace(draft, is_reflection=True)} if settings.reflect else {}
            parts += shader_parts(beneath(name, variant), draft, reflections)
    return parts


def _as_it_is(source: Source, advice: str) -> list[Part]:
    source.warn(Note(f"it is packed as source text; {advice}"))
    return [Part("file", "", lambda _: source.data, extension=payload_extension("file", source.name))]


def _entries(includes: Includes, settings: ImportSettings, named_stage: str) -> dict[str, Entry]:
    """By the name of the part."""
    stages, unique = dict(settings.entries) or _marked(includes.own_code()), UniqueNames()
    if named_stage and not settings.entries and len(stages) <= 1:
        return {"": Entry(*next(iter(stages.items()), ("main", named_stage)))}
    return {unique("entry", function): Entry(function, stage) for function, stage in sorted(stages.items())}


def _marked(code: bytes) -> dict[str, str]:
    """The stage of each function that has an attribute such as [shader("vertex")]."""
    stages = {}
    for attribute in SHADER_ATTRIBUTE.finditer(code):
        if function := _FUNCTION.match(code, attribute.end(), attribute.end() + 2000):
            name, written = function[1].decode(), attribute[1].decode().lower()
            if written not in STAGE_ALIASES and written not in STAGES:
                raise CookError(
                    f"{name} is for the stage {written}, which Vulkan lacks; list the others in entries"
                )
            stages[name] = STAGE_ALIASES.get(written, written)
    return stages
