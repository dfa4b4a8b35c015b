"""A game's own type as plain data, and the calls into its code."""

import hashlib
import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from cook_rules.errors import CookError, SourceChanged
from cook_rules.parsing import values
from cook_rules.parsing.settings import Pairs, Setting
from cook_rules.parsing.text import decode_text

if TYPE_CHECKING:
    from uuid import UUID

PARSERS: dict[type, Callable[[Any], Any]] = {
    bool: values.boolean,
    int: values.integer,
    float: values.number,
    str: str,
}


class _PathAndData(NamedTuple):
    path: str
    data: bytes


class SourceFile(_PathAndData):
    """A source asset: its path in the asset folder, and its bytes."""

    _read: "Callable[[str], SourceFile] | None" = None

    def text(self) -> str:
        """The bytes as UTF-8, without a BOM and with `\\n` line ends."""
        return decode_text(self.data)

    def read(self, reference: str) -> "SourceFile":
        """Another file, by a path from this one or from the asset folder. It is tracked, and not packed."""
        if self._read is None:
            raise CookError(f"{reference} cannot be read through {self.path} here; read it from the source")
        return self._read(reference)


def source_file(path: str, data: bytes, read: Callable[[str], SourceFile]) -> SourceFile:
    source = SourceFile(path, data)
    source._read = read
    return source


class Output(NamedTuple):
    """Bytes that are cooked as a file with this extension would be."""

    data: bytes
    extension: str


class GameType(NamedTuple):
    """An AssetType as plain data. Workers run this very text, so the code always matches the key."""

    name: str
    extensions: tuple[str, ...]
    payload_extension: str
    settings: Pairs
    version: str
    module: str
    file: str
    code: str
    # The names of its functions; empty for those that it lacks.
    cook: str
    references: str
    inputs: str
    outputs: str

    @property
    def fields(self) -> dict[str, Setting]:
        return {name: Setting(default, PARSERS[type(default)]) for name, default in self.settings}

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self._replace(file="")).encode()).hexdigest()[:16]


class GameFunction:
    digest = ""  # the type's code is in the recipe

    def __init__(self, game_type: GameType, name: str) -> None:
        self._type, self._name = game_type, name

    def __call__(self, *arguments: object) -> Any:
        try:
            result = getattr(_load(self._type), self._name)(*arguments)
            return list(result) if hasattr(result, "__next__") else result  # a generator's code runs here too
        except (CookError, MemoryError, SourceChanged):
            raise
        except (Exception, SystemExit) as error:
            file = self._type.file
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
            place = f"{os.path.basename(file)}:{frames[-1].lineno}" if frames else self._type.module
            failure = f"{self._type.name} failed at {place} with {type(error).__name__}: {error}"
            raise CookError(f"{failure}; mend the asset or that code") from None


@cache
def _load(game_type: GameType) -> ModuleType:
    if (folder := os.path.dirname(game_type.file)) not in sys.path:
        sys.path.append(folder)
    module = sys.modules[game_type.module] = ModuleType(game_type.module)
    module.__file__ = game_type.file
    exec(compile(game_type.code, game_type.file, "exec"), vars(module))
    return module


@dataclass
class GameDraft:
    cook: GameFunction
    source: SourceFile
    inputs: dict[str, SourceFile]
    uuids: dict[str, "UUID"]
