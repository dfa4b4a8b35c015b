"""A game's own asset type."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cook_rules.drafts.game_type import PARSERS, GameType, Output, SourceFile
from cook_rules.errors import Misconfigured

if TYPE_CHECKING:
    from uuid import UUID


class AssetType:
    """Describes a type for `env.CookAssetType`. It needs `cook`, `outputs` or both.

    `cook(source, settings, uuids)` returns the payload. `references(source)` lists the assets that it uses,
    which `uuids` maps to their UUIDs, and `inputs(source)` the files that it takes with `source.read`.
    `outputs(source, settings)` returns further assets by name. All are top-level functions of one module,
    whose text is in the key. `version` stands for anything else that affects the result.
    """

    def __init__(
        self,
        *,
        name: str,
        extensions: Sequence[str],
        payload_extension: str = "bin",
        cook: Callable[[SourceFile, Mapping[str, Any], Mapping[str, "UUID"]], bytes] | None = None,
        references: Callable[[SourceFile], Iterable[str]] | None = None,
        inputs: Callable[[SourceFile], Iterable[str]] | None = None,
        outputs: Callable[[SourceFile, Mapping[str, Any]], Mapping[str, bytes | Output]] | None = None,
        settings: Mapping[str, bool | int | float | str] = {},
        version: str = "",
    ) -> None:
        self._name, self._extensions, self._payload_extension = name, extensions, payload_extension
        self._functions = {"cook": cook, "references": references, "inputs": inputs, "outputs": outputs}
        self._settings, self._version = settings, version


def describe_type(given: AssetType) -> GameType:
    functions = {role: function for role, function in given._functions.items() if function}
    if "cook" not in functions and list(functions) != ["outputs"]:
        raise Misconfigured(f"{given._name}: give it a cook function, or outputs alone")
    module = sys.modules.get(next(iter(functions.values())).__module__)
    if not module or any(getattr(module, f.__name__, None) is not f for f in functions.values()):
        raise Misconfigured(
            f"{given._name}: workers cannot import its functions; define them at the top level of one module"
        )
    extensions = (given._extensions,) if isinstance(given._extensions, str) else given._extensions
    if not all(re.fullmatch(r"\.?\w+(\.\w+)?", text) for text in (*extensions, given._payload_extension)):
        raise Misconfigured(f'{given._name}: write extensions like ".lua" or ".level.json"')
    if not all(type(default) in PARSERS for default in given._settings.values()):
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
        **{role: functions[role].__name__ if role in functions else "" for role in given._functions},
    )
