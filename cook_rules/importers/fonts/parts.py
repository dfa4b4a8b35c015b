"""A font file, which is packed as it is, unread, unless the setting `font` is set."""

from cook_rules.drafts.font import LIBRARIES
from cook_rules.drafts.source import Part, Source
from cook_rules.errors import missing_extra
from cook_rules.importers.settings import ImportSettings
from cook_rules.parsing.settings import Pairs
from cook_rules.versions import library_versions


def read(source: Source, settings: ImportSettings) -> list[Part]:
    if not settings.font:
        return []
    if not _has_extra():
        raise missing_extra("the setting font", "text")
    from cook_rules.importers.fonts.baked import baked_parts
    from cook_rules.importers.fonts.subset import subset_part

    return [subset_part(source, settings)] if settings.font == "subset" else baked_parts(source, settings)


def measure(source: Source, told: Pairs) -> bytes:
    """Of a file that `characters_from` lists: its characters, each once and in order."""
    from cook_rules.importers.fonts.texts import shown_text

    if not _has_extra():  # `read` says so once, where this would for every catalogue
        return b""
    return "".join(sorted(set(shown_text(source)))).encode(errors="ignore")


def _has_extra() -> bool:
    return all(library_versions(*LIBRARIES, "polib").values())
