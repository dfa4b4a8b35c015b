"""Path patterns, as in .gitignore, but blind to letter case and to the kind of slash. They may hold `{locale}`."""

import re
from collections.abc import Iterable
from functools import cache

from cook_rules.config import locales
from cook_rules.errors import Misconfigured
from cook_rules.parsing import values
from cook_rules.parsing.paths import normalize
from pakformat.locales import PLACEHOLDER

_LITERAL = re.compile(r"[\w .#-]*\w", re.A).fullmatch
_STAND_IN = "\ue000"  # for the placeholder, while pathspec has the pattern
_ESCAPED = re.compile("[\b\t\n\f\r]")  # what TOML makes of a Windows path such as "ui\fonts"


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


def parse_patterns(written: object) -> tuple[str, ...]:
    """One pattern of cook.toml, or a list of them."""
    try:
        patterns = [written] if isinstance(written, str) else values.words(written)
    except ValueError as error:
        raise Misconfigured(f"a pattern is {written!r:.60}, but must be {error}") from None
    if escaped := next(filter(_ESCAPED.search, map(str.rstrip, patterns)), None):
        cause = f"in the pattern {escaped!r}, TOML takes a backslash for an escape"
        raise Misconfigured(f"{cause}; write paths with /")
    return tuple(pattern for pattern in patterns if _compile(pattern))


def file_pattern(pattern: str) -> str:
    """Without what a pattern with `{locale}` asks of a part's name."""
    before, placeholder, after = pattern.partition(PLACEHOLDER)
    return before + placeholder + after.partition("#")[0]


def locale_in(pattern: str, path: str) -> str:
    """What the pattern's `{locale}` matches in a file's path."""
    found = _compile(file_pattern(pattern)).search(path)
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
    import pathspec

    text = normalize(pattern.strip()).replace(PLACEHOLDER, _STAND_IN)
    if text.startswith(("#", "!")):
        text = "\\" + text
    elif text.startswith("./"):
        text = text.removeprefix(".")
    try:
        expression = pathspec.GitIgnoreSpec.from_lines([text]).patterns[0].regex
    except (ValueError, IndexError, re.error):
        expression = None
    if expression is None:
        raise Misconfigured(f'{pattern!r} is not a valid pattern; write one like "ui/**" or "*.png"')
    before, is_localized, after = str(expression.pattern).partition(_STAND_IN)
    if is_localized:  # a star takes as little as it can, so that `*_{locale}` finds pt_BR and not BR
        before = before.replace("[^/]*", "[^/]*?") + f"(?P<locale>{locales.EXPRESSION})"
    return re.compile(before + after.replace(_STAND_IN, "(?P=locale)"), re.I | re.S)
