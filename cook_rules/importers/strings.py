"""A `.po` file, which is packed as it is unless the setting `strings` is on."""

from cook_rules.drafts.game_type import SourceFile
from cook_rules.drafts.source import Part, Source
from cook_rules.importers.settings import ImportSettings


def read(source: Source, settings: ImportSettings) -> list[Part]:
    # With no path in its draft, a rename cooks nothing.
    return [Part("strings", "", lambda _: SourceFile("", source.data))] if settings.strings else []
