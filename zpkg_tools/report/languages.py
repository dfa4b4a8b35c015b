"""How complete each language is."""

import re
from collections import Counter, defaultdict

from zpkg_tools.describe import Facts
from zpkg_tools.report.pak_file import Asset


def language_facts(assets: list[Asset]) -> list[Facts]:
    """A language is held to the fullest catalogue of each set, so one that is missing or out of date counts against it."""
    sizes, translated, own = Counter[str](), Counter[str](), defaultdict(list)
    for asset in assets:
        decisions = asset.record.decisions
        if "locale" in decisions and (
            counts := re.fullmatch(r"(\d+) of (\d+)", decisions.get("translated", ""))
        ):
            locale = decisions["locale"]
            spelled = "(?<![a-z0-9])" + re.escape(locale).replace("_", "[_-]") + "(?![a-z0-9])"
            name = re.sub(spelled, "", asset.entry.path.casefold(), flags=re.I)
            sizes[name] = max(sizes[name], int(counts[2]))
            translated[locale] += int(counts[1])
            own[locale].append(asset)
    return [
        {
            "locale": locale,
            "translated": translated[locale],
            "messages": sizes.total(),
            "catalogues": len(own[locale]),
            "stored_size": sum(asset.entry.stored_size for asset in own[locale]),
        }
        for locale in sorted(own, key=lambda locale: (-translated[locale], locale))
    ]
