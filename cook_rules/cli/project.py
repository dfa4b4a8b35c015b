"""A ZEngine project file as a cook's input."""

import os
from pathlib import Path
from typing import NamedTuple

import msgspec

from cook_rules.config.request import Input
from cook_rules.errors import CookError, Misconfigured
from cook_rules.parsing.schema import convert
from cook_rules.parsing.text import decode_json

_PLACEHOLDER = "$(workingSpace)"
_OLDER_FOLDERS = ("Assets/Meshes", "Assets/Materials")  # where the engine looks with `defaultImportDir`
_NAMES = ("projectConfig.json", "project.json")


class _Scene(msgspec.Struct):
    name: str


class _File(msgspec.Struct, rename="camel"):
    working_space: str = "."
    platform: str = ""
    scene_dir: str = ""
    scene_list: list[_Scene] = []
    asset_dirs: dict[str, str] = {}
    default_import_dir: dict[str, str] | str = {}


class Project(NamedTuple):
    input: Input
    platform: str
    scenes: list[str]  # patterns that match exactly the listed scenes


def load_project(given: Path) -> Project:
    path = next((given / name for name in _NAMES if (given / name).is_file()), given)
    try:
        file = convert(decode_json(path.read_bytes()), _File, "correct it")
    except OSError as error:
        raise Misconfigured(f"it cannot be read ({error.strerror}); check the path", file=str(path)) from None
    except CookError as error:
        raise Misconfigured(str(error), file=str(path), line=error.line) from None
    space = os.path.abspath(path.parent / file.working_space.replace("\\", "/").replace(_PLACEHOLDER, "."))

    def inside(written: str) -> str:
        text = written.replace("\\", "/").replace(_PLACEHOLDER, ".")
        # Older files write a folder of the working space with a leading slash.
        text = text if os.path.isdir(text) and text.startswith(space) else text.lstrip("/")
        relative = os.path.relpath(os.path.join(space, text), space).replace(os.sep, "/")
        if relative.split("/")[0] == "..":
            raise Misconfigured(f"{written} is outside the working space; move it in", file=str(path))
        return "" if relative == "." else relative

    older = file.default_import_dir
    written = [
        *file.asset_dirs.values(),
        *([older] if isinstance(older, str) else older.values()),
        *(_OLDER_FOLDERS if older else ()),
        file.scene_dir,
    ]
    # A new project lists folders that the editor has not made yet.
    listed = {inside(folder) for folder in written if folder}
    folders = sorted(name for name in listed if os.path.isdir(os.path.join(space, name)))
    if not folders:
        raise Misconfigured(
            "none of its asset folders exists; check assetDirs and workingSpace", file=str(path)
        )
    outermost = [
        f for f in folders if not any(f.startswith(other and other + "/") for other in folders if other != f)
    ]
    names = (scene.name if "." in scene.name else scene.name + ".zescene" for scene in file.scene_list)
    scenes = [_exact(inside(f"{file.scene_dir or '.'}/{name}")) for name in names]
    return Project(Input(space, subfolders=tuple(outermost)), file.platform, scenes)


def _exact(path: str) -> str:
    return "/" + "".join(f"[{character}]" if character in "*?[" else character for character in path)
