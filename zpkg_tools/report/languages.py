"""How complete each language is."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from zpkg_tools.describe import Facts
from zpkg_tools.report.pak_file import Asset


class _Catalogue(NamedTuple):
    set_name: str  # its path without its locale; empty if that is not in it
    translated: int
    messages: int
    stored_size: int


def language_facts(assets: list[Asset]) -> list[Facts]:
    """A language is held to the fullest catalogue of each set, so one that is missing or outdated counts against it."""
    by_locale, fullest = defaultdict(list), Counter[str]()
    for asset in assets:
        if (locale := asset.record.decisions.get("locale")) and (catalogue := _catalogue(asset, locale)):
            by_locale[locale].append(catalogue)
            if catalogue.set_name:
                fullest[catalogue.set_name] = max(fullest[catalogue.set_name], catalogue.messages)
    facts: list[Facts] = []
    for locale, own in by_locale.items():
        in_sets = fullest.total() if any(catalogue.set_name for catalogue in own) else 0
        facts.append(
            {
                "locale": locale,
                "translated": sum(catalogue.translated for catalogue in own),
                "messages": in_sets + sum(catalogue.messages for catalogue in own if not catalogue.set_name),
                "catalogues": len(own),
                "stored_size": sum(catalogue.stored_size for catalogue in own),
            }
        )
    return sorted(facts, key=lambda language: (-language["translated"], language["locale"]))


def _catalogue(asset: Asset, locale: str) -> _Catalogue | None:
    if not (counts := re.fullmatch(r"(\d+) of (\d+)", asset.record.decisions.get("translated", ""))):
        return None
    spelled = "(?<![a-z0-9])" + re.escape(locale.lower()).replace("_", "[_-]") + "(?![a-z0-9])"
    name, count = re.subn(spelled, "", asset.entry.path.casefold())
    return _Catalogue(name if count else "", int(counts[1]), int(counts[2]), asset.entry.stored_size)
