"""Names of locales, such as pt_BR, zh_Hant_TW and sr@latin. `zpkg/locales.h` follows the same rules."""

import re
from itertools import product

PLACEHOLDER = "{locale}"

# A system's name may use - for _, and may have an encoding or further subtags.
_PARTS = re.compile(
    r"([a-z]{2,3})(?![a-z0-9])(?:[_-]([a-z]{4})(?![a-z0-9]))?(?:[_-]([a-z]{2}|[0-9]{3})(?![a-z0-9]))?"
    r"[^@]*(?:@([a-z0-9]{1,16})\Z)?",
    re.I | re.A,
)


def fallbacks(locale: str) -> list[str]:
    """The names to try for it, the best first: pt-br gives pt_BR and pt. There are none if it is no locale."""
    if not (parts := _PARTS.match(locale)):
        return []
    language, script, region, modifier = (part.lower() for part in parts.groups(""))
    endings = (modifier and f"@{modifier}", script and f"_{script.title()}", region and f"_{region.upper()}")
    choices = product(*([ending, ""] if ending else [""] for ending in endings))
    return [language + script + region + modifier for modifier, script, region in choices]
