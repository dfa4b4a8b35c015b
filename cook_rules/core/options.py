"""The options of a cook. Each is a command-line variable, a Builder argument and a `COOK_` variable."""

import os
import shlex
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from cook_rules.core import values
from cook_rules.core.errors import Misconfigured
from pakformat import layout

FILTERS = {
    "textures": "texture",
    "materials": "material",
    "meshes": "mesh",
    "shaders": "shader",
    "scenes": "scene",
    "animations": "animation",
    "files": "file",
}
FROM_ENVIRONMENT = ("cache", "cache_readonly", "astcenc", "bc7enc")

parse_platform = values.choice("pc", "mobile", aliases=layout.PLATFORMS)
parse_quality = values.choice("fast", "default", "best")


class Options(NamedTuple):
    platform: str = "pc"
    assets: str = ""
    output: str = ""
    filter: tuple[str, ...] = ()  # kinds; empty means all
    config: str = "release"
    quality: str = "default"
    compression: str = "lz4"
    stamp: str = ""
    roots: tuple[str, ...] = ()
    always: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    strict: bool = False
    explain: bool = False
    trace: str = ""
    cache: str = ""
    cache_readonly: bool = False
    cluster: str = ""
    memory: int = 0
    store_size: int = 10**10
    astcenc: tuple[str, ...] = ()
    bc7enc: tuple[str, ...] = ()
    loose: bool = False


def _kinds(value: object) -> tuple[str, ...]:
    parse = values.choice(*FILTERS, "all")
    names = {parse(word) for word in values.words(value)}
    return () if "all" in names or names == set(FILTERS) else tuple(sorted(FILTERS[name] for name in names))


def _stamp(value: object) -> str:
    if not str(value).isprintable() or len(str(value).encode()) > layout.MAX_STAMP_SIZE:
        raise ValueError(f"printable and at most {layout.MAX_STAMP_SIZE} bytes")
    return str(value)


def _command(value: object) -> tuple[str, ...]:
    if isinstance(value, list | tuple):
        return tuple(map(str, value))
    if os.path.isfile(str(value)):
        return (str(value),)
    try:
        return tuple(word.strip('"') for word in shlex.split(str(value), posix=os.name == "posix"))
    except ValueError:
        raise ValueError("a command with matching quotes") from None


OPTIONS: dict[str, tuple[Callable[[object], Any], str]] = {
    "platform": (parse_platform, "pc (BC7, the default) or mobile (ASTC 4x4)"),
    "assets": (str, "the asset folder"),
    "output": (str, "the output folder (default: build/pak/<platform>)"),
    "filter": (_kinds, "cook only these: " + ",".join(FILTERS)),
    "config": (values.choice("release", "debug"), "release (shaders optimised and stripped) or debug"),
    "quality": (parse_quality, "texture encoder effort: fast, default or best"),
    "compression": (values.choice("lz4", "zstd", "none"), "lz4 (the default), zstd or none"),
    "stamp": (_stamp, "a word that the game must give again when it mounts the pak"),
    "roots": (values.words, "globs; keep only what these assets reach"),
    "always": (values.words, "globs; keep these too, for code that loads by name"),
    "exclude": (values.words, "globs; leave these files out"),
    "strict": (values.boolean, "fail on warnings"),
    "explain": (values.boolean, "say why each asset is re-cooked"),
    "trace": (str, "write a Chrome trace of the cook to this file"),
    "cache": (str, "a shared cache: a folder or an fsspec URL"),
    "cache_readonly": (values.boolean, "never write to the shared cache"),
    "cluster": (str, "a Dask scheduler's address"),
    "memory": (values.size, "what the workers may use together (default: half of the machine's)"),
    "store_size": (values.size, "the cap on results kept for later cooks (default: 10GB)"),
    "astcenc": (_command, "a native astcenc to use, with any extra flags"),
    "bc7enc": (_command, "a native bc7enc to use, with any extra flags"),
    "loose": (values.boolean, "ship the cooked files unpacked"),
}


def parse_options(given: Mapping[str, object]) -> Options:
    parsed = {}
    for name, value in given.items():
        if value is None or value == "":
            continue
        try:
            parsed[name] = OPTIONS[name][0](value)
        except ValueError as error:
            raise Misconfigured(f"{name} must be {error}, not {value!r}") from None
    return Options(**parsed)
