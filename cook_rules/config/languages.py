"""The list of a release's languages, which a cook gathers from the assets that ship and that its rules give a locale."""

import json
from dataclasses import dataclass

from cook_rules.config.gathered import Gathered, Member, PartSettings
from cook_rules.errors import Problem
from cook_rules.importers.registry import LANGUAGES

PATH = "languages.zlang"


@dataclass(frozen=True)
class LanguageList(Gathered):
    importer, member_importer = LANGUAGES, None
    noun, member_noun = "list of languages", "file"

    def compose(self, members: list[Member], part_settings: PartSettings) -> tuple[bytes, list[Problem]]:
        chunks: dict[str, set[str]] = {}
        for given in (member.given() for member in members):
            if locale := given.get("locale"):
                chunks.setdefault(locale, set()).add(given["chunk"])
        return json.dumps({locale: sorted(own - {""}) for locale, own in sorted(chunks.items())}).encode(), []

    def paths_read(self, source: bytes, part: int) -> list[str]:
        return []
