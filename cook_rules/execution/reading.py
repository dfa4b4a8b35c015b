"""Runs an importer on checked bytes, in a worker."""

import hashlib
import importlib
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from cook_rules.core.errors import FAILED, CookError, Problem, SourceChanged, problem_from
from cook_rules.core.scan import Lookup
from cook_rules.core.source import Part, Source
from cook_rules.importers.registry import Importer
from cook_rules.planning.catalog import FileRef

_SMALL_FILE = 1 << 22


def read_checked(file: FileRef) -> bytes:
    """The bytes that the plan hashed, or SourceChanged: new bytes never land under an old key."""
    return _read_small(file) if file.size < _SMALL_FILE else _read(file)


def _read(file: FileRef) -> bytes:
    try:
        with open(file.disk_path, "rb", buffering=0) as stream:
            data = stream.read()
    except OSError:
        raise SourceChanged(file.path) from None
    if hashlib.sha256(data).hexdigest() != file.sha256:
        raise SourceChanged(file.path)
    return data


_read_small = lru_cache(8)(_read)  # many models share one atlas or include


def read_parts(
    file: FileRef,
    importer: Importer,
    settings: dict[str, Any],
    locate: Callable[[Lookup, bool, bool], FileRef | None],
    warnings: list[str],
) -> list[Part]:
    """The file's main asset comes first."""

    def load(found: FileRef) -> Source:
        return Source(found.path, read_checked(found), found.sha256, opener, warnings)

    def opener(lookup: Lookup, required: bool, consume: bool) -> Source | None:
        found = locate(lookup, required, consume)
        return load(found) if found else None

    module = importlib.import_module(f"cook_rules.importers.{importer.module}")
    if importer.game_type:
        settings = {"type": importer.game_type}
    return sorted(module.read(load(file), settings), key=lambda part: bool(part.name))


def as_problem(error: Exception, part: str = "") -> Problem:
    """Native decoders raise all sorts on damaged input, and users must see none as a traceback."""
    if isinstance(error, CookError):
        problem = problem_from(error)
    elif isinstance(error, MemoryError):
        problem = Problem("", "there is not enough memory to cook it; make it smaller or use fewer jobs")
    elif isinstance(error, RecursionError):
        problem = Problem("", "it nests too deeply; flatten it")
    else:
        cause = f"{type(error).__name__}: {error}"
        problem = Problem("", f"it could not be cooked ({cause}); export it again, or report this", FAILED)
    return problem._replace(message=f"{part}: {problem.message}") if part else problem
