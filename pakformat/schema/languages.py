"""`.zlang`: the locales that a release has assets for, whether or not their chunks are installed."""

from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from pakformat.locales import fallbacks
from pakformat.schema.fields import U32, InC, Span, Text
from pakformat.schema.records import Layout, Section, record_of


class LanguageChunk(NamedTuple):
    """A chunk that holds some of a language's assets."""

    name: Text


class Language(NamedTuple):
    """They are in the order of their locales' bytes."""

    locale: Text  # such as pt_BR, zh_Hant or sr@latin
    chunks: Annotated[list[LanguageChunk], Span("chunks")]  # none if all that it has is in the base


@dataclass
class Languages:
    """A release's languages."""

    zero: Annotated[U32, InC("zero_")] = field(default=0, kw_only=True)  # as C has no empty struct
    languages: list[Language] = field(default_factory=list)

    def serving(self, locale: str) -> list[Language]:
        """Those for a player's locale, the best first: for pt_BR, that and then pt."""
        by_locale = {language.locale: language for language in self.languages}
        return [by_locale[name] for name in fallbacks(locale) if name in by_locale]


LANGUAGES = Layout(
    "languages",
    b"ZLNG",
    Languages,
    Section("languages", record_of(Language), "language_count"),
    Section("chunks", record_of(LanguageChunk)),
)
