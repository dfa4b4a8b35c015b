"""The `references` key of a scene, an entity or a material: the assets that its gameplay needs."""

from cook_rules.drafts.source import MENTION, Linker
from cook_rules.parsing.paths import NIL_UUID
from pakformat.schema.references import Reference

# A list, or names that each have one target or several.
Written = list[str] | dict[str, str | list[str] | None] | None


def filled(text: str | None) -> str | None:
    """Editors write an empty slot as nothing or as the nil UUID."""
    return text.strip() if text and text.strip() not in ("", NIL_UUID) else None


def link_references(link: Linker, written: Written) -> list[Reference]:
    named = written.items() if isinstance(written, dict) else [("", written)]
    return [
        Reference(name, link(target, MENTION).uuid)
        for name, given in named
        for target in map(filled, given if isinstance(given, list) else [given])
        if target
    ]
