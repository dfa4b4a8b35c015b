"""The setting `clips`: which clips to cut from a model's takes."""

from typing import Any, NamedTuple

from cook_rules.errors import nearest
from cook_rules.parsing import values

_WANTED = 'a table of clips, such as { fall = { from = "Death_A", start = 0.1, end = 0.5 } }'
_seconds = values.number_from(0, 1_000_000, "a time in seconds")


class Cut(NamedTuple):
    name: str
    take: str = ""  # empty: the one of its own name, or else the only one
    start: float = 0  # with the next, on the take's clock
    end: float | None = None
    loop: bool = False
    events: tuple[tuple[float, str], ...] = ()  # on the clip's own clock, in order
    is_dropped: bool = False  # it only names a take to leave out


def parse_cuts(value: object) -> tuple[Cut, ...]:
    table = values.table(value, _WANTED)
    if len({name.strip().casefold() for name in table} - {""}) < len(table):
        raise ValueError("a table of clips whose names are not empty, and differ by more than letter case")
    return tuple(_cut(name.strip(), written) for name, written in table.items())


def _cut(name: str, written: object) -> Cut:
    if written is False:
        return Cut(name, is_dropped=True)
    fields: dict[str, Any] = {}
    for key, value in values.table(written, _WANTED).items():
        if (key := key.strip().lower()) not in _KEYS:
            cure = "which goes beside clips" if key == "root_motion" else f"for {nearest(key, _KEYS)!r}"
            raise ValueError(f"a table of clips with known keys ({name!r} has {key!r}, {cure})")
        field, parse = _KEYS[key]
        try:
            fields[field] = parse(value)
        except ValueError as error:
            raise ValueError(f"a table in which the {key} of {name!r} is {error}") from None
    cut = Cut(name, **fields)
    if cut.end is not None and cut.end < cut.start:
        raise ValueError(f"a table in which {name!r} starts before it ends")
    return cut


def _events(written: object) -> tuple[tuple[float, str], ...]:
    table = values.table(written, "a table of names and times, such as { step = [0.1, 0.4], land = 0.3 }")
    events = (
        (_seconds(time), name)
        for name, times in table.items()
        for time in (times if isinstance(times, list | tuple) else [times])
    )
    return tuple(sorted(events))


_KEYS = {
    "from": ("take", values.name),
    "start": ("start", _seconds),
    "end": ("end", _seconds),
    "loop": ("loop", values.boolean),
    "events": ("events", _events),
}
