"""A release's list of languages. Its source is no file, but each locale's chunks as the graph has found them."""

import json

from cook_rules.drafts.source import Part, Source
from cook_rules.importers.settings import ImportSettings
from pakformat.payloads.languages import encode_languages
from pakformat.schema.languages import Language, LanguageChunk, Languages


def read(source: Source, settings: ImportSettings) -> list[Part]:
    chunks_by_locale = json.loads(source.data)
    languages = [
        Language(locale, [*map(LanguageChunk, chunks)]) for locale, chunks in chunks_by_locale.items()
    ]
    return [Part("languages", "", lambda _: encode_languages(Languages(languages)))]
