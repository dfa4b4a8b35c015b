"""The `[[atlas]]` tables of `cook.toml`."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, NamedTuple

from cook_rules.config.globs import Globs, parse_patterns
from cook_rules.config.sidecar import SUFFIX
from cook_rules.drafts.texture import MAX_TEXTURE_SIDE
from cook_rules.errors import MISCONFIGURED, Misconfigured, Problem, nearest
from cook_rules.kinds.texture.settings import TextureSettings
from cook_rules.parsing import values
from cook_rules.parsing.paths import locate
from cook_rules.parsing.settings import fields_of, parse_settings

_FILE_PATH = re.compile(r"[^\x00-\x1f#*?]{0,999}[^\x00-\x1f#*?/\\.]")
_OWN_KEYS = ("path", "match", "exclude")


class AtlasOptions(NamedTuple):
    page_size: Annotated[int, values.whole_number(1, MAX_TEXTURE_SIDE)] = 2048
    padding: Annotated[int, values.whole_number(0, 256)] = 2
    trim: Annotated[bool, values.boolean] = True
    mip_levels: Annotated[int, values.whole_number(1, 8)] = 1


class AtlasTable(NamedTuple):
    path: str
    patterns: tuple[str, ...]
    excluded: tuple[str, ...]
    options: AtlasOptions


class Atlas(NamedTuple):
    table: AtlasTable
    folder: int
    file: str  # that folder's cook.toml


class Atlases(dict[str, Atlas]):
    """By folded path. Each of `folders` is its number, its cook.toml and its tables."""

    def __init__(self, folders: Iterable[tuple[int, str, Iterable[AtlasTable]]], problems: list[Problem]):
        for atlas in (Atlas(table, folder, file) for folder, file, tables in folders for table in tables):
            if self.setdefault((path := atlas.table.path).casefold(), atlas) is not atlas:
                message = f"two atlases have the path {path}, as lookups ignore letter case; change one"
                problems.append(Problem(atlas.file, message, MISCONFIGURED))
        self._paths, tables = list(self), [atlas.table for atlas in self.values()]
        self._matching = Globs((n, text) for n, table in enumerate(tables) for text in table.patterns)
        self._excluding = Globs((n, text) for n, table in enumerate(tables) for text in table.excluded)

    def taking(self, folder: int, path: str) -> list[str]:
        """Those that an image with this path is a sprite of."""
        numbers = (n for n in self._matching.matching(path) if n not in self._excluding.matching(path))
        return [self._paths[n] for n in numbers if self[self._paths[n]].folder == folder]


def parse_atlas(table: Mapping[str, Any]) -> AtlasTable:
    given, fields = {key.strip().lower(): value for key, value in table.items()}, fields_of(AtlasOptions)
    if unknown := next((key for key in given if key not in (*fields, *_OWN_KEYS)), None):
        cure = f"did you mean {nearest(unknown, [*fields, *_OWN_KEYS])!r}?"
        if unknown in (*TextureSettings._fields, "chunk") and unknown != "mips":
            cure = "use it in a [[rule]] whose match is the atlas's path"
        raise Misconfigured(f"an atlas has no key {unknown!r}; {cure}")
    path = _path(given.pop("path", None))
    patterns, excluded = (parse_patterns(given.pop(key, [])) for key in ("match", "exclude"))
    if not patterns:
        raise Misconfigured('it has no pattern; add one such as match = "ui/icons/**"')
    return AtlasTable(path, patterns, excluded, AtlasOptions(**parse_settings(given, fields, "")))


def _path(written: object) -> str:
    if written is None:
        raise Misconfigured('it has no path; add one such as path = "ui/icons.atlas"')
    text = written.strip() if isinstance(written, str) else ""
    path = locate("", text) if _FILE_PATH.fullmatch(text) else None
    if not path or path.lower().endswith(SUFFIX) or path.lower() == "cook.toml":
        raise Misconfigured(
            f"path is {written!r:.60}, but must be an asset's path in this folder, without # * or ?; "
            'write one like "ui/icons.atlas"'
        )
    return path
