"""The record of each kind that the pak format lists, and of each of the game's own types."""

from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any

from cook_rules.drafts.game_type import GameType
from cook_rules.kinds.kind import Kind
from cook_rules.versions import code_version
from pakformat.schema import kinds

KINDS: dict[str, Kind[Any, Any]] = {
    name: import_module(f"cook_rules.kinds.{name}").KIND for name in kinds.KINDS
}


@cache
def kind_of(name: str, game_type: GameType | None) -> Kind[Any, Any]:
    """A game's type is the kind `file`, with settings and code of its own."""
    kind = KINDS[name]
    if not game_type or name != "file":
        return kind
    version = {game_type.name: game_type.digest}
    return replace(kind, fields={**kind.fields, **game_type.fields}, tools=lambda _: version)


def identify_tools(kind: Kind[Any, Any], values: dict[str, Any]) -> dict[str, str]:
    """The name and version of everything that cooks this kind with these settings."""
    code = code_version(f"cook_rules.kinds.{kind.family}.cook")
    return {f"zcook's {kind.family} code": code, **kind.tools(kind.settings(**values))}
