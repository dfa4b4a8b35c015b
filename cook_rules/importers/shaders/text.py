"""A shader's source: an asset for each entry point and variant."""

import re
from collections.abc import Iterable
from dataclasses import replace

from cook_rules.drafts.shader import STAGE_ALIASES, STAGES, Entry, ShaderDraft
from cook_rules.drafts.source import MENTION, Linker, Lookup, Note, Part, Source
from cook_rules.errors import CookError
from cook_rules.importers.settings import ImportSettings
from cook_rules.importers.shaders.includes import SHADER_ATTRIBUTE, Includes
from cook_rules.importers.shaders.reflected import beneath, shader_parts
from cook_rules.parsing.paths import UniqueNames
from pakformat.schema.kinds import payload_extension

# From within one attribute, past any others and the result's type, to a function's name.
_FUNCTION = re.compile(rb"[^\]]*\]+(?:\s*\[[^\]]*\]+)*[^(;{]*?\b(\w+)\s*\(")
_NO_ENTRY = 'it has no entry point; name them in a rule, as in entries = {ps = "frag"}'


def read(source: Source, settings: ImportSettings) -> list[Part]:
    extension = payload_extension("file", source.name)
    own_language = extension if extension in ("hlsl", "slang") else "glsl"
    language = settings.language or own_language
    stem = re.sub(r"\.(glsl|hlsl|slang)$", "", source.name.lower())
    stage = named if "." in stem and (named := stem.rpartition(".")[2]) in STAGES else ""
    if language == "glsl" and (own_language != "glsl" or not stage):
        return _as_it_is(source, 'to compile it, give it a rule with language = "hlsl" or "slang"')
    try:
        includes = Includes(source, settings._replace(language=language), stage)
    except CookError:
        if stage or settings.entries or SHADER_ATTRIBUTE.search(source.data):
            raise
        return _as_it_is(source, _NO_ENTRY)  # what it includes is for the game's own compiler to find
    entries = {"": Entry("main", stage)} if language == "glsl" else _entries(includes, settings, stage)
    if not entries:
        return _as_it_is(source, _NO_ENTRY, includes.absorbed)
    for file, place in includes.absorbed:
        file.open(place)  # which keeps it out of the pak
    unique, parts = UniqueNames(), []
    variants = [("", ()), *((unique("variant", name), defines) for name, defines in settings.variants)]
    for name, entry in entries.items():
        for variant, defines in variants:
            draft = ShaderDraft(language, includes.texts, includes.paths, entry, defines)
            reflections = {"": replace(draft, is_reflection=True)} if settings.reflect else {}
            parts += shader_parts(beneath(name, variant), draft, reflections)
    return [replace(part, implied=(("language", language),)) for part in parts]


def _as_it_is(source: Source, advice: str, included: Iterable[tuple[Source, str]] = ()) -> list[Part]:
    """What it includes is packed with it, even if a compiled shader has absorbed that."""

    def build(link: Linker) -> bytes:
        for file, place in included:
            link(Lookup(file.path, place), MENTION)
        return source.data

    source.warn(Note(f"it is packed as source text; {advice}"))
    return [Part("file", "", build, extension=payload_extension("file", source.name))]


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
