"""What to cook, from where, to where."""

from typing import Any, NamedTuple

from cook_rules.core.asset_type import GameType
from cook_rules.core.options import Options


class Input(NamedTuple):
    """An asset folder, or one file in it."""

    folder: str
    # The one file that is wanted, and which part of it. Without one, all of the folder is.
    file: str = ""
    part: str = ""
    kind: str = ""
    settings: tuple[tuple[str, Any], ...] = ()
    # False for a file that lies in no asset folder: its neighbours are read only if it names them.
    is_asset_folder: bool = True
    # Only these subfolders hold assets (a ZEngine working space has code and output beside them).
    subfolders: tuple[str, ...] = ("",)
    # Files that the build generates outside the folder: their paths in it, and on disk.
    generated: tuple[tuple[str, str], ...] = ()


class Request(NamedTuple):
    target: str
    inputs: tuple[Input, ...]
    options: Options
    settings: tuple[tuple[str, Any], ...] = ()
    types: tuple[GameType, ...] = ()
    # The target is one asset's payload, not a pak.
    bare: bool = False
