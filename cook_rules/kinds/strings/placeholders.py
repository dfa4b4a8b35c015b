"""Compares the placeholders of a translation with its source's: printf's, Python's and fmt's braces, and Qt's."""

import re
from collections.abc import Callable, Iterator
from itertools import count

from cook_rules.kinds.strings.plurals import Plurals
from cook_rules.parsing.po import Message

# What each is written as, by its argument and the type that it reads.
Found = dict[tuple[str, str], str]

# A space is no flag here, or "100% sure" would hold one.
_PRINTF = re.compile(
    r"%%|%(?:(\d+)\$|\((\w+)\))?[-+#0']*(\d+|\*)?(?:\.(\d*|\*))?(hh?|ll?|[jztL])?([diuoxXeEfFgGaAcspn])"
)
_AFTER_A_NUMBER = re.compile(r"(?<=\d)%(?=[^\W\d_]{2})")  # as in "50%ig"
_TYPES = dict.fromkeys("diuoxX", "d") | dict.fromkeys("eEfFgGaA", "f")
_BRACES = re.compile(r"\{\{|\{(\w*)(?:[:!,.\[][^{}]*)?\}")
_QT = re.compile(r"%([1-9]\d?)(?![\d$a-zA-Z.])")


def placeholder_fault(message: Message, plurals: Plurals) -> str:
    """Empty if there is none. They may come in another order if they are numbered or named."""
    for find in _styles(message):
        sources = [find(source) for source in message.sources]
        allowed = sources[0] | sources[-1]
        for number, form in enumerate(message.forms):
            is_free = len(sources) > 1 and plurals.serves_few(number)
            found, needed = find(form), {} if is_free else sources[-1]
            if found.keys() - allowed.keys() or needed.keys() - found.keys():
                ours, theirs = (", ".join(own.values()) or "none" for own in (found, sources[-1]))
                which = f"plural form {number}" if len(sources) > 1 else "its translation"
                return (
                    f"the placeholders of {which} are {ours}, but its source's are {theirs}; make them agree"
                )
    return ""


def _styles(message: Message) -> Iterator[Callable[[str], Found]]:
    denied = {flag for flag in message.flags if flag.startswith("no-") and flag.endswith("-format")}
    if not denied - {"no-python-brace-format", "no-qt-format"}:
        yield _printf
    if "no-python-brace-format" not in denied:
        yield _braces
    # In Turkish, %50 is a percentage.
    if "no-qt-format" not in denied and any(map(_qt, message.sources)):
        yield _qt


def _printf(text: str) -> Found:
    found, places = Found(), map(str, count(1))
    for match in _PRINTF.finditer(_AFTER_A_NUMBER.sub("", text)):
        number, name, width, precision, length, conversion = match.groups("")
        if conversion:
            found |= {(next(places), "d"): "*" for size in (width, precision) if size == "*"}
            found[number or name or next(places), length + _TYPES.get(conversion, conversion)] = match[0]
    return found


def _braces(text: str) -> Found:
    places = map(str, count())
    return {(match[1] or next(places), ""): match[0] for match in _BRACES.finditer(text) if match[0] != "{{"}


def _qt(text: str) -> Found:
    return {(match[1], ""): match[0] for match in _QT.finditer(text)}
