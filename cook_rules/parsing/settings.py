"""Named values with parsers and defaults.

A group of them is a NamedTuple whose fields are `Annotated[type, parser]`. A field without a parser is not
the user's to set: the cook fills it in.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from cook_rules.errors import Misconfigured, nearest

Pairs = tuple[tuple[str, Any], ...]


class Setting(NamedTuple):
    default: Any
    parse: Callable[[Any], Any] | None = None
    help: str = ""


def fields_of(group: Any) -> dict[str, Setting]:
    return {
        name: Setting(group._field_defaults[name], *getattr(annotation, "__metadata__", ()))
        for name, annotation in getattr(group, "__annotations__", {}).items()
    }


def parse_settings(
    given: Mapping[str, object], known: Mapping[str, Setting], label: str = "the setting "
) -> dict[str, Any]:
    parsed = {}
    for written, value in given.items():
        name = written.strip().lower()
        if not (parse := known[name].parse if name in known else None):
            raise Misconfigured(f"unknown setting {written!r}; did you mean {nearest(name, known)!r}?")
        try:
            parsed[name] = parse(value)
        except ValueError as error:
            raise Misconfigured(f"{label}{name} must be {error}, not {value!r}") from None
    return parsed
