"""What decides a payload's bytes besides the asset: our code, the libraries and the external tools."""

import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from cook_rules.errors import Misconfigured
from cook_rules.system.files import stat

_ROOT = Path(__file__).parent.parent
_CODE = (".py", ".c", ".h")
_IMPORT = re.compile(r"^ *from ((?:cook_rules|pakformat|zpkg_tools)[\w.]*) import (\([^)]*|[^#\n]*)", re.M)
_DISTRIBUTION = re.compile(r"([^-]+)(?:-([^-]+).*)?\.(?:dist|egg)-info")


@cache
def code_version(module: str) -> str:
    """A hash of one of our modules and of all ours that it imports. Nobody can forget to raise it."""
    texts, pending = {}, [module]
    while pending:
        if (name := pending.pop()) not in texts:
            texts[name] = _text_and_imports(name)[0]
            pending += _text_and_imports(name)[1]
    return hashlib.sha256(repr(sorted(texts.items())).encode()).hexdigest()[:16]


@cache
def _text_and_imports(module: str) -> tuple[str, list[str]]:
    text = (_file_of(module) or _ROOT / module).read_text("utf-8")
    imports = [
        f"{package}.{name}" if _file_of(f"{package}.{name}") else package
        for package, names in _IMPORT.findall(text)
        for name in re.findall(r"(\w+)(?: as \w+)?", names)
    ]
    return hashlib.sha256(text.encode()).hexdigest(), imports


def _file_of(module: str) -> Path | None:
    stem = f"{_ROOT}/{module.replace('.', '/')}"
    # Only a name in lower case can be a module, though some file systems would find `Mesh` as `mesh.py`.
    files = (f"{stem}.py", f"{stem}/__init__.py") if module.islower() else ()
    return next(map(Path, filter(os.path.isfile, files)), None)


def code_files() -> Iterator[str]:
    for package in ("cook_rules", "pakformat", "zpkg_tools"):
        for folder, subfolders, names in os.walk(_ROOT / package):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
            yield from (os.path.join(folder, name) for name in sorted(names) if name.endswith(_CODE))


@cache
def package_version() -> str:
    """A hash of all of our code."""
    code = b"".join(Path(file).read_bytes().replace(b"\r\n", b"\n") for file in code_files())
    return hashlib.sha256(code).hexdigest()[:16]


@cache
def installed_libraries() -> dict[str, str]:
    """Folder names give every version, a hundred times sooner than importlib.metadata does."""
    names = (name for folder in reversed(sys.path) if os.path.isdir(folder) for name in os.listdir(folder))
    return {m[1].lower(): m[2] or "unknown" for name in names if (m := _DISTRIBUTION.fullmatch(name))}


def library_versions(*names: str) -> dict[str, str]:
    """A library that is missing has an empty version."""
    return {name: installed_libraries().get(name.lower().replace("-", "_"), "") for name in names}


def find_program(name: str) -> str | None:
    return (program := shutil.which(name)) and os.path.abspath(program)


def absolute_command(command: tuple[str, ...], tool: str) -> list[str]:
    """The command with its program and files made absolute, as it runs in another folder."""
    program = find_program(command[0])
    if not program:
        raise Misconfigured(f"COOK_{tool.upper()} names {command[0]}, which is no program here; install it")
    return [program, *(os.path.abspath(word) if os.path.isfile(word) else word for word in command[1:])]


def command_version(command: tuple[str, ...], tool: str) -> str:
    """A wrapper's script matters as much as its interpreter, so every named file is hashed."""
    words = absolute_command(command, tool)
    return " ".join(_file_hash(word, *file_stamp(word)) if os.path.isfile(word) else word for word in words)


@cache
def _file_hash(path: str, *_stamp: int) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def file_stamp(path: str | os.PathLike[str]) -> list[int]:
    """Changes whenever the file does. Empty if there is no file."""
    try:
        status = stat(path)
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
