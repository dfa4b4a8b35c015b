"""Path patterns, as in .gitignore, but blind to letter case and to the kind of slash."""

import re
from collections.abc import Callable, Iterable

from cook_rules.core.errors import Misconfigured
from cook_rules.core.paths import normalize

Matcher = Callable[[str], object]


def compile_globs(patterns: Iterable[str]) -> Matcher:
    expressions = [_translate(pattern) for pattern in patterns]
    return re.compile("|".join(expressions) or "(?!)", re.I | re.S).search


def _translate(pattern: str) -> str:
    import pathspec

    text = normalize(pattern.strip())
    text = (
        "\\" + text if text.startswith(("#", "!")) else text.removeprefix(".") if text[:2] == "./" else text
    )
    try:
        expression = pathspec.GitIgnoreSpec.from_lines([text]).patterns[0].regex
    except (ValueError, IndexError, re.error):
        expression = None
    if expression is None:
        raise Misconfigured(f'{pattern!r} is not a valid pattern; write one like "ui/**" or "*.png"')
    return "(?:" + re.sub(r"\(\?P<\w+>", "(?:", str(expression.pattern)) + ")"
