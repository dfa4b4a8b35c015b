"""The settings that importers read. A file is scanned again when one that its importer names changes."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, NamedTuple

from cook_rules.drafts.clip_cuts import Cut, parse_cuts
from cook_rules.drafts.game_type import GameType
from cook_rules.drafts.shader import STAGE_ALIASES, STAGES, parse_language
from cook_rules.drafts.sound import EXTENSIONS
from cook_rules.drafts.texture import MAX_TEXTURE_SIDE
from cook_rules.parsing import values
from cook_rules.parsing.characters import Ranges, parse_characters
from cook_rules.parsing.patterns import parse_patterns
from cook_rules.parsing.settings import Pairs

Variants = tuple[tuple[str, tuple[str, ...]], ...]


def _variants(value: object) -> Variants:
    table = values.table(value, 'a table of names and their defines, such as {"skinned": ["SKINNED"]}')
    return tuple(sorted((name, values.defines(defines)) for name, defines in table.items()))


def _entries(value: object) -> tuple[tuple[str, str], ...]:
    wanted = 'a table of functions and their stages, such as {"vs": "vert", "ps": "frag"}'
    table, stage = values.table(value, wanted), values.choice(*STAGES, aliases=STAGE_ALIASES)
    if not all(re.fullmatch(r"[A-Za-z_]\w*", function, re.A) for function in table):
        raise ValueError(wanted)
    try:
        return tuple(sorted((function, stage(written)) for function, written in table.items()))
    except ValueError as error:
        raise ValueError(f"{wanted}, where a stage is {error}") from None


def _audio(value: object) -> str:
    return "" if (codec := values.choice(*EXTENSIONS, "auto", "copy")(value)) == "copy" else codec


def _font(value: object) -> str:
    return "" if (mode := values.choice("subset", "sdf", "bitmap", "copy")(value)) == "copy" else mode


def _axes(value: object) -> tuple[tuple[str, float], ...]:
    wanted = "a table of axes and their values, such as {wght = 700}"
    table = values.table(value, wanted)
    try:
        return tuple(sorted((tag, values.number_from(-32768, 32767)(at)) for tag, at in table.items()))
    except ValueError:
        raise ValueError(wanted) from None


def _patterns(value: object) -> tuple[str, ...]:
    return parse_patterns(values.words(value))


FONT_SETTINGS = (
    "font",
    "characters",
    "characters_from",
    "fallbacks",
    "font_face",
    "font_axes",
    "font_size",
    "font_spread",
    "font_page_size",
    "quality",
    "max_size",
)
# A rule may give these to single parts of a file, of these kinds.
PART_SETTINGS = ("collision", "hull_vertices", "max_hulls")
PART_KINDS = ("mesh", "collision")


class PartRule(NamedTuple):
    """A rule that only the importer can test, as only that knows the file's parts."""

    expression: str  # searched for in the paths of the file and of the part
    skinned: tuple[bool, ...]  # the condition, if it has one
    settings: Pairs


class ImportSettings(NamedTuple):
    language: Annotated[str, parse_language] = ""  # empty: its extension's
    entries: Annotated[tuple[tuple[str, str], ...], _entries] = ()
    reflect: Annotated[bool, values.boolean] = False
    include_dirs: Annotated[tuple[str, ...], values.words] = ()
    variants: Annotated[Variants, _variants] = ()
    lut: Annotated[bool, values.boolean] = False
    audio: Annotated[str, _audio] = ""
    strings: Annotated[bool, values.boolean] = False
    font: Annotated[str, _font] = ""
    characters: Annotated[Ranges, parse_characters] = ()
    characters_from: Annotated[tuple[str, ...], _patterns] = ()
    fallbacks: Annotated[tuple[str, ...], values.words] = ()
    font_face: Annotated[int, values.whole_number(0, 65535)] = 0
    font_axes: Annotated[tuple[tuple[str, float], ...], _axes] = ()
    font_size: Annotated[int, values.whole_number(4, 1024)] = 48
    font_spread: Annotated[int, values.whole_number(2, 32)] = 0  # 0: an eighth of the size
    font_page_size: Annotated[int, values.whole_number(16, MAX_TEXTURE_SIDE)] = 1024
    listed: tuple[tuple[str, bytes], ...] = ()  # the path and measure of each file that its importer `lists`
    clips: Annotated[tuple[Cut, ...], parse_cuts] = ()
    name_conventions: Annotated[bool, values.boolean] = True
    collision: Annotated[str, values.choice("none", "box", "hull", "hulls", "mesh")] = "none"
    hull_vertices: Annotated[int, values.whole_number(8, 255)] = 64
    max_hulls: Annotated[int, values.whole_number(1, 256)] = 16
    part_rules: tuple[PartRule, ...] = ()  # the weakest first
    part_scope: str = ""  # what the names of its parts will start with
    config: str = "release"
    quality: str = "default"  # this and the next are textures' settings, which shape a font's pages too
    max_size: int = MAX_TEXTURE_SIDE
    game_type: GameType | None = None
    game_settings: Pairs = ()  # what that type's `outputs` is given

    def for_parts(self, file: str, names: Sequence[str], is_skinned: Callable[[], bool]) -> "ImportSettings":
        """After the rules that match any of these parts."""
        settings, paths = self, (file, *(f"{file}#{self.part_scope}{name}" for name in names))
        for rule in self.part_rules:
            is_matched = any(map(_compiled(rule.expression).search, paths))
            if is_matched and (not rule.skinned or is_skinned() in rule.skinned):
                settings = settings._replace(**dict(rule.settings))
        return settings


@cache  # `re` keeps too few for a kit with a rule for each prop
def _compiled(expression: str) -> re.Pattern[str]:
    return re.compile(expression, re.I | re.S)
