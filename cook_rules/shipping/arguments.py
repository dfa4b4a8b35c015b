"""Parses `Ship`'s keyword arguments into the fields of a Package."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cook_rules.errors import Misconfigured, nearest
from cook_rules.parsing import values
from cook_rules.parsing.patterns import parse_patterns
from cook_rules.shipping.android import DELIVERY_TYPES
from cook_rules.shipping.formats import FORMATS


def _formats(value: object) -> tuple[str, ...]:
    try:
        names = tuple(dict.fromkeys(map(values.choice(*FORMATS), values.words(value))))
    except ValueError:
        names = ()
    if not names:
        raise ValueError(f"one or more of {', '.join(FORMATS)}")
    return names


def _version(value: object) -> str:
    # A float is refused, as 1.10 would be 1.1.
    if isinstance(value, str | int) and re.fullmatch(r"[0-9A-Za-z][0-9A-Za-z.+_-]{0,63}", str(value)):
        return str(value)
    raise ValueError('a string of letters, digits and . + _ -, such as "1.0" or "2.1-beta3"')


def _bundle_id(value: object) -> str:
    if not re.fullmatch(r"[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+", str(value)):
        raise ValueError('letters, digits and hyphens between dots, such as "com.studio.game"')
    return str(value)


def _executable(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError('its path in bin/ as a string, such as "game.exe"')
    return value.replace("\\", "/")


def _delivery(value: object) -> dict[str, str]:
    wanted = f"a dict from a chunk's name to one of {', '.join(DELIVERY_TYPES)}"
    table = values.table(value, wanted)
    if any(delivery not in DELIVERY_TYPES for delivery in table.values()):
        raise ValueError(wanted)
    return {pattern: str(delivery) for pattern, delivery in table.items()}


_PARSERS: dict[str, Callable[[Any], object]] = {
    "start_scene": str,
    "loose": values.boolean,
    "archive": _formats,
    "include": parse_patterns,
    "version": _version,
    "executable": _executable,
    "publisher": str,
    "icon": Path,
    "bundle_id": _bundle_id,
    "appimage_runtime": Path,
    "delivery": _delivery,
    "steam_app": values.whole_number(1, 2**32),
    "steam_depot": values.whole_number(1, 2**32),
    "steam_user": str,
}


def parse_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    parsed: dict[str, Any] = {}
    for name, value in arguments.items():
        if name not in _PARSERS:
            raise Misconfigured(f"Ship has no argument {name}; did you mean {nearest(name, _PARSERS)}?")
        try:
            parsed |= {name: _PARSERS[name](value)} if value is not None else {}
        except ValueError as error:
            raise Misconfigured(f"{name} must be {error}, not {value!r}") from None
    return parsed
