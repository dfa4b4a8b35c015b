"""What `{locale}` matches in a pattern, and what it then stands for in a rule's settings."""

import re
from typing import Any

from pakformat.locales import PLACEHOLDER, fallbacks

# The codes of ISO 639-1, so that ui, fx, on and up are no languages.
_TWO_LETTERS = (
    "a[abefkmnrsvyz]|b[aeghimnors]|c[aehorsuvy]|d[aevz]|e[elnostu]|f[afijory]|g[adlnuv]|h[aeiortuyz]|i[adegikostu]|j[av]|"
    "k[agijklmnorsuvwy]|l[abginotuv]|m[ghiklnrsty]|n[abdeglnorvy]|o[cjmrs]|p[ailst]|qu|r[mnouw]|s[acdegiklmnoqrstuvw]|"
    "t[aeghiklnorstwy]|u[gkrz]|v[eio]|w[ao]|xh|y[io]|z[ahu]"
)
# Those that tell apart the ways in which one language is written.
_SCRIPTS = "arab|beng|cyrl|deva|guru|hans|hant|latn|mong"
_REST = rf"(?:[_-](?:{_SCRIPTS}))?(?:[_-](?:[a-z]{{2}}|[0-9]{{3}}))?(?:@[a-z0-9]{{1,16}})?"
# Any three letters may be a language, so within a longer name they would be too many words.
_WHOLE_NAME = rf"(?<![^/])[a-z]{{3}}{_REST}(?=[./]|$)"
EXPRESSION = rf"(?a:(?<![a-z0-9])(?:(?:{_TWO_LETTERS}){_REST}(?![a-z0-9])|{_WHOLE_NAME}))"


def parse_locale(value: object) -> str:
    """As gettext spells it. It may be empty."""
    text = value.strip() if isinstance(value, str) else "?"
    if text and not re.fullmatch(rf"[a-z]{{2,3}}(?:[_-][a-z]{{4}})?{_REST}", text, re.I | re.A):
        raise ValueError('a locale such as "de", "pt_BR" or "zh_Hant", or "" for none')
    return text and fallbacks(text)[0]


def has_placeholder(value: object) -> bool:
    return with_locale(value, "") != with_locale(value, "?")


def with_locale(value: object, locale: str) -> Any:
    """A setting as it is written, with the locale filled in."""
    if isinstance(value, list):
        return [with_locale(item, locale) for item in value]
    if isinstance(value, dict):
        return {key: with_locale(item, locale) for key, item in value.items()}
    return value.replace(PLACEHOLDER, locale) if isinstance(value, str) else value


def spelled_for(setting: str, matched: str) -> str:
    """A chunk's name is the same for pt-BR and pt_BR, and has no @. Patterns match both. Other settings name a file."""
    locale = parse_locale(matched)
    if setting == "chunk":
        return locale.replace("@", "-")
    if setting == "characters_from":
        return locale.replace("_", "[_-]")
    return locale.replace("_", "-") if "-" in matched else locale
