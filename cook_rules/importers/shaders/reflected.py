"""Pairs a shader with its reflection."""

from collections.abc import Mapping

from cook_rules.drafts.shader import REFLECTION
from cook_rules.drafts.source import Linker, Part, Sibling
from pakformat.schema.kinds import REFLECTION_EXTENSION


def beneath(*names: str) -> str:
    return "/".join(filter(None, names))


def shader_parts(name: str, draft: object, reflections: Mapping[str, object]) -> list[Part]:
    """The shader depends on its reflections, so they go wherever it does. They are given by what each is beneath."""
    drafts = {beneath(name, within, REFLECTION): own for within, own in reflections.items()}

    def build(link: Linker) -> object:
        for reflection in drafts:
            link(Sibling(reflection), "shader")
        return draft

    def part(reflection: str) -> Part:
        return Part("shader", reflection, lambda _: drafts[reflection], extension=REFLECTION_EXTENSION)

    return [Part("shader", name, build), *map(part, drafts)]
