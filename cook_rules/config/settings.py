"""Every setting that a rule, a sidecar or a Builder call may give. A name has one meaning."""

import contextlib
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from cook_rules.drafts.game_type import GameType
from cook_rules.importers.atlas.settings import MEASURING_SETTINGS, SpriteSettings
from cook_rules.importers.registry import ATLAS, IMAGE, Importer
from cook_rules.importers.settings import ImportSettings
from cook_rules.kinds.registry import KINDS
from cook_rules.parsing import values as parse
from cook_rules.parsing.settings import Setting, fields_of
from pakformat.container import layout
from pakformat.locales import PLACEHOLDER


def _chunk(value: object) -> str:
    if not re.fullmatch(r"[a-z0-9_-]{0,64}", name := str(value).strip().lower()):
        proviso = f", with {PLACEHOLDER} only in a rule whose patterns hold it" if PLACEHOLDER in name else ""
        raise ValueError(f"a name of letters, digits, _ and -{proviso}")
    return name


def _align(value: object) -> int:
    """0 for what every payload has anyway."""
    with contextlib.suppress(ValueError):
        if 0 < (size := parse.size(value)) <= layout.MAX_ALIGNMENT and size.bit_count() == 1:
            return size if size > layout.ALIGNMENT else 0
    raise ValueError('a power of two up to 65536, such as 4096 or "64KiB"')


parse_compression = parse.choice("lz4", "zstd", "gdeflate", "none")
_PACKING = {"chunk": _chunk, "compression": parse_compression, "stream": parse.boolean, "align": _align}


@cache
def known_settings(types: tuple[GameType, ...]) -> dict[str, Setting]:
    groups = [
        *(kind.fields for kind in KINDS.values()),
        fields_of(ImportSettings),
        fields_of(SpriteSettings),
        {name: Setting(None, parser) for name, parser in _PACKING.items()},
        *(own.fields for own in types),
    ]
    return {name: setting for fields in groups for name, setting in fields.items() if setting.parse}


def import_time_settings(types: tuple[GameType, ...]) -> set[str]:
    built_in = {name for name, setting in fields_of(ImportSettings).items() if setting.parse}
    return built_in | {*MEASURING_SETTINGS} | {name for own in types if own.outputs for name in own.fields}


def member_setting(given: Mapping[str, Any]) -> str | None:
    """One of these that only the members of a gathered asset heed."""
    return next((name for name in SpriteSettings._fields if name in given), None)


def unheeded_by_pattern(pattern: str, name: str) -> str:
    cause = f"the [[rule]] pattern {pattern!r} matches no sprite, so its {name} does nothing"
    return f"{cause}; match pictures that an [[atlas]] holds"


def unheeded_argument(name: str) -> str:
    return f"the Builder's {name} does nothing, as that is for a picture that an [[atlas]] holds"


def unheeded_in_sidecar(importer: Importer, pinned: Mapping[str, Any]) -> list[str]:
    """For a file that is no member. Unless it is like one, such a key is plainly an editor's own."""
    if importer in (IMAGE, ATLAS) and (name := member_setting(pinned)):
        return [f"its sidecar's {name} does nothing, as that is for a picture that an [[atlas]] holds"]
    return []


def settings_that_matter(importer: Importer, given: Mapping[str, Any]) -> set[str]:
    """Those that decide what a file of this importer's is cooked into, and its chunk."""
    is_copied = importer.switch and not given.get(importer.switch)
    of_kinds = () if is_copied else (name for kind in importer.kinds for name in KINDS[kind].fields)
    of_type = importer.game_type.fields if importer.game_type else ()
    of_importer = (importer.switch,) if is_copied else importer.settings
    return {"chunk", *of_importer, *of_kinds, *of_type}
