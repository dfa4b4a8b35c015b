"""What decides a payload's bytes besides the asset: our code, the libraries and the external tools."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pakformat
from cook_rules.core.errors import Misconfigured

_PACKAGE = Path(__file__).parent.parent
_COMPILERS = ("glslc", "glslang", "glslangValidator")
_LIBRARIES = {
    "texture": ("ispc-texcomp", "astc-encoder-py", "etcpak", "Pillow", "imagecodecs", "numpy"),
    "mesh": ("meshopt", "numpy"),
    "lods": ("meshoptimizer",),
    "scan": ("DracoPy", "ufbx", "mapbox-earcut", "meshopt", "numpy", "OpenEXR", "PyYAML", "Pillow"),
    "lz4": ("lz4",),
    "zstd": ("zstandard",),
}


@cache
def recipe_version() -> str:
    """A hash of the code that makes payloads. Unlike a number, nobody can forget to raise it."""
    formats = Path(pakformat.__file__).parent
    folders = (_PACKAGE / "core", _PACKAGE / "importers", _PACKAGE / "cookers", formats / "payloads")
    digest = hashlib.sha256()
    for folder in folders:
        for file in sorted(folder.rglob("*.py"), key=Path.as_posix):
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    digest.update((formats / "compression.py").read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


@cache
def library_versions(purpose: str) -> dict[str, str]:
    return {name: _version(name) for name in _LIBRARIES.get(purpose, ())}


@cache
def _version(name: str) -> str:
    from importlib import metadata

    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return ""


def find_shader_compiler() -> str | None:
    sdk = os.environ.get("VULKAN_SDK")
    folders = [os.environ.get("PATH", ""), *(os.path.join(sdk, name) for name in ("bin", "Bin") if sdk)]
    return next(
        filter(None, (shutil.which(name, path=os.pathsep.join(folders)) for name in _COMPILERS)), None
    )


def require_shader_compiler() -> str:
    if compiler := find_shader_compiler():
        return os.path.abspath(compiler)
    raise Misconfigured(
        "no GLSL compiler was found on PATH or in VULKAN_SDK; install glslc or glslang "
        "(the Vulkan SDK has both; on Debian: apt install glslc)"
    )


def find_program(name: str) -> str | None:
    return (program := shutil.which(name)) and os.path.abspath(program)


def absolute_command(command: tuple[str, ...], tool: str) -> list[str]:
    """The command with its program and files made absolute, as it runs in another folder."""
    program = find_program(command[0])
    if not program:
        raise Misconfigured(f"COOK_{tool.upper()} names {command[0]}, which is no program here; install it")
    return [program, *(os.path.abspath(word) if os.path.isfile(word) else word for word in command[1:])]


def file_stamp(path: str | os.PathLike[str]) -> list[int]:
    """Changes whenever the file does. Empty if there is no file."""
    try:
        status = os.stat(path)
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def identify_tools(kind: str, settings: Mapping[str, Any]) -> dict[str, str]:
    """The name and version of everything that cooks an asset of this kind with these settings."""
    tools = {"zcook": recipe_version(), **library_versions(kind)}
    if settings.get("lods"):
        tools |= library_versions("lods")
    if kind == "shader" and not settings.get("precompiled"):
        compiler = require_shader_compiler()
        tools["the GLSL compiler"] = _compiler_version(compiler, *file_stamp(compiler))
    for name in ("astcenc", "bc7enc"):
        if command := settings.get(name):
            # A wrapper's script matters as much as its interpreter, so every named file is hashed.
            words = absolute_command(command, name)
            tools[name] = " ".join(_file_hash(w, *file_stamp(w)) if os.path.isfile(w) else w for w in words)
    return tools


@cache
def _compiler_version(compiler: str, *_stamp: int) -> str:
    import subprocess

    try:
        answer = subprocess.run([compiler, "--version"], capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise Misconfigured(f"{compiler} cannot be run ({error.strerror}); install it again") from None
    return " ".join(answer.stdout.split())


@cache
def _file_hash(path: str, *_stamp: int) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
