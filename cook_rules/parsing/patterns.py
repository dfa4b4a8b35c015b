"""Path patterns as they are written: as in .gitignore, but with either kind of slash."""

import re
from functools import cache

from cook_rules.errors import Misconfigured
from cook_rules.parsing import values
from cook_rules.parsing.paths import normalize
from pakformat.locales import PLACEHOLDER

STAND_IN = "\ue000"  # for `{locale}`, in an expression
_ESCAPED = re.compile("[\b\t\n\f\r]")  # what TOML makes of a Windows path such as "ui\fonts"


def parse_patterns(written: object) -> tuple[str, ...]:
    """One pattern of cook.toml, or a list of them."""
    try:
        patterns = [written] if isinstance(written, str) else values.words(written)
    except ValueError as error:
        raise Misconfigured(f"a pattern is {written!r:.60}, but must be {error}") from None
    if escaped := next(filter(_ESCAPED.search, map(str.rstrip, patterns)), None):
        cause = f"in the pattern {escaped!r}, TOML takes a backslash for an escape"
        raise Misconfigured(f"{cause}; write paths with /")
    return tuple(pattern for pattern in patterns if translate(pattern))


@cache
def translate(pattern: str) -> str:
    """To a regular expression."""
    import pathspec

    text = normalize(pattern.strip()).replace(PLACEHOLDER, STAND_IN)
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
    return str(expression.pattern)
