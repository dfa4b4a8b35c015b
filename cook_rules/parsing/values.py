"""Parsers for option and setting values, which come as text or as TOML, JSON or Python values.

Each raises ValueError with a phrase that completes "NAME must be ...".
"""

import contextlib
import json
import re
from collections.abc import Callable, Mapping


def choice(*names: str, aliases: Mapping[str, str] = {}) -> Callable[[object], str]:
    known = {name: name for name in names} | dict(aliases)

    def parse(value: object) -> str:
        if (name := str(value).strip().lower()) not in known:
            raise ValueError("one of " + ", ".join(names))
        return known[name]

    return parse


def boolean(value: object) -> bool:
    text = str(value).strip().lower()
    if text not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ValueError("true or false")
    return text in ("1", "true", "yes", "on")


def whole_number(low: int, high: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        match = re.fullmatch(r"([0-9]{1,12})(\.0*)?", str(value).strip())
        if not match or not low <= int(match[1]) <= high:
            raise ValueError(f"a whole number from {low} to {high}")
        return int(match[1])

    return parse


def number_from(
    low: int, high: int, what: str = "a number", example: float = 0.5
) -> Callable[[object], float]:
    def parse(value: object) -> float:
        with contextlib.suppress(ValueError):
            if low <= (parsed := float(str(value))) <= high:
                return parsed
        raise ValueError(f"{what} from {low} to {high}, such as {example}")

    return parse


def name(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("a name in quotes")
    return value.strip()


def words(value: object) -> tuple[str, ...]:
    """A list, or text with commas."""
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise ValueError("a list of strings")
    return tuple(item.strip() for item in items if item.strip())


def table(value: object, wanted: str) -> dict[str, object]:
    """A table, or JSON text."""
    try:
        parsed = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise ValueError(wanted)
    return {str(name): item for name, item in parsed.items()}


def size(value: object) -> int:
    from zpkg_tools.sizes import parse_size

    try:
        return parse_size(str(value))
    except ValueError:
        raise ValueError("a size such as 500MB or 2GiB") from None


def integer(value: object) -> int:
    if not re.fullmatch(r"\s*-?[0-9]{1,18}\s*", str(value)):
        raise ValueError("a whole number")
    return int(str(value))


def number(value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        raise ValueError("a number") from None


def defines(value: object) -> tuple[str, ...]:
    if isinstance(value, dict):
        value = [f"{name}={int(text) if isinstance(text, bool) else text}" for name, text in value.items()]
    listed = words(value)
    if not all(re.fullmatch(r"[A-Za-z_]\w*(=[^\0\r\n]*)?", define, re.A) for define in listed):
        raise ValueError("macros such as FOG or LIGHTS=4")
    return listed


quality = choice("fast", "default", "best")
