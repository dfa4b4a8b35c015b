"""Pairs a shader with its reflection."""

from collections.abc import Mapping

from cook_rules.drafts.source import Linker, Part, Sibling


def beneath(*names: str) -> str:
    return "/".join(filter(None, names))


def shader_parts(name: str, draft: object, reflections: Mapping[str, object]) -> list[Part]:
    """The shader depends on its reflections, so they go wherever it does. They are given by what each is beneath."""
    drafts = {beneath(name, within, "reflection"): own for within, own in reflections.items()}

    def build(link: Linker) -> object:
        for reflection in drafts:
            link(Sibling(reflection), "reflection")
        return draft

    def part(reflection: str) -> Part:
        return Part("reflection", reflection, lambda _: drafts[reflection])

    return [Part("shader", name, build), *map(part, drafts)]
