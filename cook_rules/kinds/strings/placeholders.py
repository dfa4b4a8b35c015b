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
    r"%%|%(?:(\d+)\$|\((\w+)\))?[-+#0']*(\d+|\*)?(?:\.(\d*|\*))?(hh?|ll?|[jztL])?([diuoxXeEfFgGaAcsrpn])"
)
_AFTER_A_NUMBER = re.compile(
    r"(?<=\d)%(?=-[a-z]|[a-z]{2})"
)  # as in German's "50%ig" and Hungarian's "50%-os"
_UNKNOWN_TO_PRINTF = re.compile(r"%[A-Za-z]")  # once its own are taken out
_TYPES = dict.fromkeys("diuoxX", "d") | dict.fromkeys("eEfFgGaA", "f")
_BRACES = re.compile(r"\{\{|\{(\w*)(?:[:!,.\[][^{}]*)?\}")
_QT = re.compile(r"%L?([1-9]\d?|n)")
_SURELY_QT = re.compile(r"%L?[1-9]\d?(?![\d$a-zA-Z]|\.\d)")  # and not printf's %2d, %1$s or %5.1f
_QT_FLAGS = {"qt-format", "qt-plural-format", "kde-format"}


def placeholder_fault(message: Message, plurals: Plurals) -> str:
    """Empty if there is none. They may come in another order if they are numbered or named."""
    for find in (styles := list(_styles(message))):
        sources = [find(source) for source in message.sources]
        allowed = sources[0] | sources[-1]
        for number, form in enumerate(message.forms):
            is_free = len(sources) > 1 and plurals.serves_few(number)
            found, needed = find(form), {} if is_free else sources[-1]
            if found.keys() - allowed.keys() or needed.keys() - found.keys():
                ours, theirs = (", ".join(own.values()) or "none" for own in (found, sources[-1]))
                which = _name_of_form(message, number)
                return (
                    f"the placeholders of {which} are {ours}, but its source's are {theirs}; make them agree"
                )
    return _lone_sign_fault(message) if _printf in styles else ""


def _lone_sign_fault(message: Message) -> str:
    """printf takes the "% f" of "%d% fertig" for a placeholder. A source that has such a sign is not given to it."""
    if any("%" in source for source in message.sources) and not any(map(_unread, message.sources)):
        for number, form in enumerate(message.forms):
            if _unread(form):
                return f"{_name_of_form(message, number)} has a % that starts no placeholder; write it as %%"
    return ""


def _name_of_form(message: Message, number: int) -> str:
    return f"plural form {number}" if len(message.sources) > 1 else "its translation"


def _styles(message: Message) -> Iterator[Callable[[str], Found]]:
    """Its flags say which it has, or else its source does. In Turkish, a translation's %50 is a percentage."""
    flags = set(message.flags)
    denied = {flag for flag in flags if flag.startswith("no-") and flag.endswith("-format")}
    sources = " ".join(message.sources)
    is_date = _UNKNOWN_TO_PRINTF.search(_unread(sources))  # strftime's, whose fields a translator chooses
    looks_qt = "c-format" not in flags and _SURELY_QT.search(sources.replace("%%", ""))
    if "no-qt-format" not in denied and (flags & _QT_FLAGS or looks_qt):
        yield _qt
    elif not denied - {"no-python-brace-format", "no-qt-format"} and ("c-format" in flags or not is_date):
        yield _printf
    if "no-python-brace-format" not in denied:
        yield _braces


def _unread(text: str) -> str:
    """From the first % that is no part of a placeholder of printf's; empty if there is none."""
    _, sign, rest = _PRINTF.sub("", _percentages_apart(text)).partition("%")
    return sign + rest


def _percentages_apart(text: str) -> str:
    return _AFTER_A_NUMBER.sub("% ", text)


def _printf(text: str) -> Found:
    found, places = Found(), map(str, count(1))
    for match in _PRINTF.finditer(_percentages_apart(text)):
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
