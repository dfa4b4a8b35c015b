"""Runs a game's own cook function."""

import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any
from uuid import UUID

from cook_rules.core.asset_type import GameType, SourceFile
from cook_rules.core.errors import CookError
from cook_rules.core.settings import Settings


@dataclass
class GameDraft:
    cook: "GameFunction"
    path: str
    data: bytes
    uuids: dict[str, UUID]


class GameFunction:
    sha256 = ""  # the type's code is in the recipe

    def __init__(self, game_type: GameType, name: str) -> None:
        self._type, self._name = game_type, name

    def __call__(self, *arguments: object) -> Any:
        try:
            function: Callable[..., Any] = getattr(_load(self._type), self._name)
            return function(*arguments)
        except (CookError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == self._type.file]
            place = (
                f"{os.path.basename(self._type.file)}:{frames[-1].lineno}" if frames else self._type.module
            )
            cause = f"{type(error).__name__}: {error}"
            raise CookError(
                f"{self._type.name} failed at {place} with {cause}; mend the asset or that code"
            ) from None


@cache
def _load(game_type: GameType) -> ModuleType:
    if (folder := os.path.dirname(game_type.file)) not in sys.path:
        sys.path.append(folder)
    module = sys.modules[game_type.module] = ModuleType(game_type.module)
    module.__file__ = game_type.file
    exec(compile(game_type.code, game_type.file, "exec"), vars(module))
    return module


def cook_game_asset(draft: GameDraft, settings: Settings) -> bytes:
    payload = draft.cook(SourceFile(draft.path, draft.data), dict(settings), draft.uuids)
    if not isinstance(payload, bytes | bytearray):
        raise CookError(f"its type's cook function returned {type(payload).__name__}; make it return bytes")
    return bytes(payload)
