"""A game's own asset type."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cook_rules.core.errors import Misconfigured
from cook_rules.core.text import decode_text

if TYPE_CHECKING:
    from uuid import UUID


class SourceFile(NamedTuple):
    """A source asset: its path in the asset folder, and its bytes."""

    path: str
    data: bytes

    def text(self) -> str:
        """The bytes as UTF-8, without a BOM and with `\\n` line ends."""
        return decode_text(self.data)


class AssetType:
    """Describes a type for `env.CookAssetType`.

    `cook(source, settings, uuids)` returns the payload. `references(source)` lists the assets that the
    source uses, and `uuids` maps each of them to its UUID. Both are top-level functions of one module,
    whose text is in the key. `version` stands for anything else that affects the result.
    """

    def __init__(
        self,
        *,
        name: str,
        extensions: Sequence[str],
        payload_extension: str,
        cook: Callable[[SourceFile, Mapping[str, Any], Mapping[str, "UUID"]], bytes],
        references: Callable[[SourceFile], Iterable[str]] | None = None,
        settings: Mapping[str, bool | int | float | str] = {},
        version: str = "",
    ) -> None:
        self._name, self._extensions, self._payload_extension = name, extensions, payload_extension
        self._cook, self._references, self._settings, self._version = cook, references, settings, version


class GameType(NamedTuple):
    """An AssetType as plain data. Workers run this very text, so the code always matches the key."""

    name: str
    extensions: tuple[str, ...]
    payload_extension: str
    settings: tuple[tuple[str, Any], ...]
    version: str
    module: str
    file: str
    code: str
    cook: str
    references: str


def describe_type(given: AssetType) -> GameType:
    module = sys.modules.get(given._cook.__module__)
    functions = [function for function in (given._cook, given._references) if function]
    if not module or any(getattr(module, function.__name__, None) is not function for function in functions):
        raise Misconfigured(
            f"{given._name}: workers cannot import its functions; define them at the top level of one module"
        )
    extensions = (given._extensions,) if isinstance(given._extensions, str) else given._extensions
    if not all(re.fullmatch(r"\.?\w+(\.\w+)?", text) for text in (*extensions, given._payload_extension)):
        raise Misconfigured(f'{given._name}: write extensions like ".lua" or ".level.json"')
    if not all(type(default) in (bool, int, float, str) for default in given._settings.values()):
        raise Misconfigured(f"{given._name}: give each setting a bool, int, float or str default")
    file = Path(str(module.__file__)).absolute()
    return GameType(
        name=given._name,
        extensions=tuple(extension.lower().lstrip(".") for extension in extensions),
        payload_extension=given._payload_extension.lower().lstrip("."),
        settings=tuple(sorted((name.lower(), default) for name, default in given._settings.items())),
        version=str(given._version),
        module=module.__name__,
        file=str(file),
        code=file.read_text("utf-8-sig"),
        cook=given._cook.__name__,
        references=given._references.__name__ if given._references else "",
    )
