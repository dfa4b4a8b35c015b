"""Per-asset settings: their names, values and defaults."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from cook_rules.core import values
from cook_rules.core.asset_type import GameType
from cook_rules.core.errors import Misconfigured, nearest
from cook_rules.core.options import parse_quality

Settings = Mapping[str, Any]

_ASTC_BLOCKS = "4x4 5x4 5x5 6x5 6x6 8x5 8x6 8x8 10x5 10x6 10x8 10x10 12x10 12x12"
_ASTC_FORMATS = [f"astc_{block}" for block in _ASTC_BLOCKS.split()]
TEXTURE_FORMATS = ("bc7", "bc5", "bc4", "bc6h", *_ASTC_FORMATS, "etc2", "rgba8", "e5b9g9r9")
MAX_TEXTURE_SIDE = 16384


class Setting(NamedTuple):
    scope: str  # the kind whose key holds it, or a stage that reads it
    parse: Callable[[object], Any]
    default: Any


def _defines(value: object) -> tuple[str, ...]:
    if isinstance(value, dict):
        value = [f"{name}={int(text) if isinstance(text, bool) else text}" for name, text in value.items()]
    defines = values.words(value)
    if not all(re.fullmatch(r"[A-Za-z_]\w*(=[^\0\r\n]*)?", define, re.A) for define in defines):
        raise ValueError("macros such as FOG or LIGHTS=4")
    return defines


def _variants(value: object) -> tuple[tuple[str, tuple[str, ...]], ...]:
    try:
        table = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        table = None
    if not isinstance(table, dict):
        raise ValueError('a table of names and their defines, such as {"skinned": ["SKINNED"]}')
    return tuple(sorted((name, _defines(defines)) for name, defines in table.items()))


def _chunk(value: object) -> str:
    if not re.fullmatch(r"[a-z0-9_-]{0,64}", name := str(value).strip().lower()):
        raise ValueError("a name of letters, digits, _ and -")
    return name


SETTINGS = {
    "usage": Setting("texture", values.choice("color", "normal", "data"), None),
    "format": Setting("texture", values.choice(*TEXTURE_FORMATS), None),
    "mips": Setting("texture", values.boolean, True),
    "max_size": Setting("texture", values.whole_number(1, MAX_TEXTURE_SIDE), MAX_TEXTURE_SIDE),
    "quality": Setting("texture", parse_quality, "default"),
    "premultiply": Setting("texture", values.boolean, False),
    "flip_green": Setting("texture", values.boolean, False),
    "transparency": Setting("texture", values.boolean, True),
    "alpha_cutoff": Setting("texture", values.fraction, None),
    "tangents": Setting("mesh", values.boolean, None),
    "quantize": Setting("mesh", values.boolean, False),
    "codec": Setting("mesh", values.choice("none", "meshopt"), "none"),
    "lods": Setting("mesh", values.whole_number(0, 8), 0),
    "defines": Setting("shader", _defines, ()),
    "vulkan": Setting("shader", values.choice("1.0", "1.1", "1.2", "1.3", "1.4"), "1.1"),
    "include_dirs": Setting("scan", values.words, ()),
    "variants": Setting("scan", _variants, ()),
    "chunk": Setting("pack", _chunk, None),
}


def known_settings(types: Iterable[GameType]) -> dict[str, Setting]:
    """The built-in settings and those of the game's own types, whose defaults give their parsers."""
    parsers: dict[type, Callable[[Any], Any]] = {
        bool: values.boolean,
        int: _integer,
        float: _number,
        str: str,
    }
    return SETTINGS | {
        name: Setting(game_type.name, parsers[type(default)], default)
        for game_type in types
        for name, default in game_type.settings
    }


def _integer(value: object) -> int:
    if not re.fullmatch(r"\s*-?[0-9]{1,18}\s*", str(value)):
        raise ValueError("a whole number")
    return int(str(value))


def _number(value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        raise ValueError("a number") from None


def parse_settings(given: Mapping[str, object], known: Mapping[str, Setting]) -> dict[str, Any]:
    parsed = {}
    for written, value in given.items():
        name = written.strip().lower()
        if name not in known:
            raise Misconfigured(f"unknown setting {written!r}; did you mean {nearest(name, known)!r}?")
        try:
            parsed[name] = known[name].parse(value)
        except ValueError as error:
            raise Misconfigured(f"the setting {name} must be {error}, not {value!r}") from None
    return parsed
