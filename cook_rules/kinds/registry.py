"""The record of each kind that the pak format lists."""

from importlib import import_module
from typing import Any

from cook_rules.kinds.kind import Kind
from cook_rules.versions import code_version
from pakformat.schema import kinds

KINDS: dict[str, Kind] = {name: import_module(f"cook_rules.kinds.{name}").KIND for name in kinds.KINDS}


def identify_tools(kind: Kind, values: dict[str, Any]) -> dict[str, str]:
    """The name and version of everything that cooks this kind with these settings."""
    code = code_version(f"cook_rules.kinds.{kind.family}.cook")
    return {f"zcook's {kind.family} code": code, **kind.tools(kind.settings(**values))}
