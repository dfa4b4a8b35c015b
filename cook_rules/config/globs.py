"""Path patterns, as in .gitignore, but blind to letter case and to the kind of slash. They may hold `{locale}`."""

import re
from collections.abc import Iterable
from functools import cache

from cook_rules.config import locales
from cook_rules.parsing.paths import normalize
from cook_rules.parsing.patterns import STAND_IN, translate
from pakformat.locales import PLACEHOLDER

_LITERAL = re.compile(r"[\w .#-]*\w", re.A).fullmatch


class Globs:
    """Finds which of many patterns match a path, at a cost that hardly grows with their number.

    A pattern that spells a file or folder name in full is tried only on the paths that have that name.
    """

    def __init__(self, numbered: Iterable[tuple[int, str]]) -> None:
        self._by_name: dict[str, list[tuple[int, re.Pattern[str]]]] = {}
        for number, pattern in numbered:
            names = filter(_LITERAL, reversed(normalize(pattern.strip()).lower().split("/")))
            self._by_name.setdefault(next(names, ""), []).append((number, _compile(pattern)))

    def matching(self, *paths: str) -> tuple[int, ...]:
        """The numbers of the patterns that match any of the paths, in order."""
        if not self._by_name:
            return ()
        found = {
            number
            for path in paths
            for name in ("", *path.casefold().split("/"))
            for number, expression in self._by_name.get(name, ())
            if expression.search(path)
        }
        return tuple(sorted(found))


def locale_in(pattern: str, path: str) -> str:
    """What the pattern's `{locale}` matches in a file's path."""
    before, placeholder, after = pattern.partition(PLACEHOLDER)
    found = _compile(before + placeholder + after.partition("#")[0]).search(path)  # with no part's name
    return found["locale"] if found else ""


def expression_of(pattern: str) -> str:
    """To search for in a path, in any letter case."""
    return _compile(pattern).pattern


def start_of_files(pattern: str) -> str:
    """What a file's folded path must start with, if the pattern is to match it or a part of it."""
    text = normalize(pattern.strip()).rstrip("/")
    from_the_top = text.removeprefix("./").removeprefix("/") if "/" in text else ""
    return re.split(r"[*?\[#{]", from_the_top)[0].casefold()


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    before, is_localized, after = translate(pattern).partition(STAND_IN)
    if is_localized:  # a star takes as little as it can, so that `*_{locale}` finds pt_BR and not BR
        before = before.replace("[^/]*", "[^/]*?") + f"(?P<locale>{locales.EXPRESSION})"
    return re.compile(before + after.replace(STAND_IN, "(?P=locale)"), re.I | re.S)
