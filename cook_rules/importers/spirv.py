"""Shaders that are compiled already."""

from cook_rules.core.errors import CookError
from cook_rules.core.settings import Settings
from cook_rules.core.source import Part, Source
from pakformat import PakError
from pakformat.payloads import load_shader


def read(source: Source, settings: Settings) -> list[Part]:
    try:
        words = load_shader(source.data)
    except PakError:
        raise CookError("it is not a little-endian SPIR-V module; compile it again") from None
    position = 5
    while position < len(words) and (length := int(words[position]) >> 16):
        position += length
    if position != len(words):
        raise CookError("its SPIR-V is cut short or damaged; compile it again")
    return [Part("shader", "", lambda _: source.data)]
