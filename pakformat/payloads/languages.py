"""Writes and reads a release's list of languages."""

from pakformat.schema.frame import Reader, Writer
from pakformat.schema.languages import LANGUAGES, Languages


def encode_languages(languages: Languages) -> bytes:
    return Writer(LANGUAGES).finish(languages)


def load_languages(payload: bytes) -> Languages:
    return Reader(LANGUAGES, payload).root()
