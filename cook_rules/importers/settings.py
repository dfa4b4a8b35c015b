"""The settings that importers read. A file is scanned again when one that its importer names changes."""

import re
from typing import Annotated, NamedTuple

from cook_rules.drafts.clip_cuts import Cut, parse_cuts
from cook_rules.drafts.game_type import GameType
from cook_rules.drafts.shader import STAGE_ALIASES, STAGES, parse_language
from cook_rules.drafts.sound import EXTENSIONS
from cook_rules.parsing import values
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


class ImportSettings(NamedTuple):
    language: Annotated[str, parse_language] = ""  # empty: its extension's
    entries: Annotated[tuple[tuple[str, str], ...], _entries] = ()
    reflect: Annotated[bool, values.boolean] = False
    include_dirs: Annotated[tuple[str, ...], values.words] = ()
    variants: Annotated[Variants, _variants] = ()
    lut: Annotated[bool, values.boolean] = False
    audio: Annotated[str, _audio] = ""
    clips: Annotated[tuple[Cut, ...], parse_cuts] = ()
    name_conventions: Annotated[bool, values.boolean] = True
    config: str = "release"
    game_type: GameType | None = None
    game_settings: Pairs = ()  # what that type's `outputs` is given
