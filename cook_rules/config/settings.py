"""Every setting that a rule, a sidecar or a Builder call may give.

A game's type may use a name that is built in, or becomes so in a later release. Each owner of such a name
parses a value for itself.
"""

import contextlib
import re
from collections.abc import Iterable
from functools import cache, partial
from typing import Any, NamedTuple

from cook_rules.drafts.game_type import GameType
from cook_rules.importers.settings import ImportSettings
from cook_rules.kinds.registry import KINDS
from cook_rules.parsing import values as parse
from cook_rules.parsing.settings import Setting, fields_of
from pakformat.container import layout

BUILT_IN = None  # in place of the name of a type


def _chunk(value: object) -> str:
    if not re.fullmatch(r"[a-z0-9_-]{0,64}", name := str(value).strip().lower()):
        raise ValueError("a name of letters, digits, _ and -")
    return name


def _align(value: object) -> int:
    """0 for what every payload has anyway."""
    with contextlib.suppress(ValueError):
        if 0 < (size := parse.size(value)) <= layout.MAX_ALIGNMENT and size.bit_count() == 1:
            return size if size > layout.ALIGNMENT else 0
    raise ValueError('a power of two up to 65536, such as 4096 or "64KiB"')


parse_compression = parse.choice("lz4", "zstd", "gdeflate", "none")
_PACKING = {"chunk": _chunk, "compression": parse_compression, "stream": parse.boolean, "align": _align}


class _Unsuited(NamedTuple):
    wanted: str  # completes "NAME must be ..."


class _Readings(NamedTuple):
    """What each owner of a name makes of one value."""

    written: str
    by_owner: tuple[tuple[str | None, Any], ...]


@cache
def known_settings(types: tuple[GameType, ...]) -> dict[str, Setting]:
    groups = [(BUILT_IN, kind.fields) for kind in KINDS.values()]
    groups += [
        (BUILT_IN, fields_of(ImportSettings)),
        (BUILT_IN, {name: Setting(None, parser) for name, parser in _PACKING.items()}),
    ]
    owners: dict[str, dict[str | None, Setting]] = {}
    for owner, fields in [*groups, *((own.name, own.fields) for own in types)]:
        for name, setting in fields.items():
            if setting.parse:
                owners.setdefault(name, {})[owner] = setting
    return {
        name: Setting(None, partial(_parse_for_each, rivals))
        if len(rivals) > 1
        else next(iter(rivals.values()))
        for name, rivals in owners.items()
    }


def import_time_settings(types: tuple[GameType, ...]) -> set[str]:
    """A name that a type's `outputs` shares with a built-in kind still serves that kind."""
    of_outputs = {name for own in types if own.outputs for name in own.fields}
    built_in = {name for name, setting in fields_of(ImportSettings).items() if setting.parse}
    return built_in | of_outputs.difference(known_settings(()))


def _parse_for_each(rivals: dict[str | None, Setting], value: object) -> _Readings:
    readings: dict[str | None, Any] = {}
    for owner, setting in rivals.items():
        assert setting.parse
        try:
            readings[owner] = setting.parse(value)
        except ValueError as error:
            readings[owner] = _Unsuited(f"{error} for {owner}" if owner else str(error))
    if all(isinstance(reading, _Unsuited) for reading in readings.values()):
        raise ValueError(", or ".join(reading.wanted for reading in readings.values()))
    return _Readings(repr(value), tuple(readings.items()))


def settings_for(
    owner: str | None, layers: Iterable[tuple[str, Any]]
) -> tuple[dict[str, Any], dict[str, str]]:
    """The strongest value of each name that suits the owner, and a complaint if a stronger one does not."""
    values, complaints = {}, {}
    for name, given in layers:
        readings = dict(given.by_owner) if isinstance(given, _Readings) else {owner: given}
        if isinstance(reading := readings.get(owner), _Unsuited):
            complaints[name] = f"the setting {name} must be {reading.wanted}, not {given.written}"
        elif owner in readings:
            values[name] = reading
            complaints.pop(name, None)
    return values, complaints
