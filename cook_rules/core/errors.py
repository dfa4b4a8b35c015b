"""Errors for users. Each names a file, a cause and a cure, and is shown without a traceback."""

from collections.abc import Iterable
from typing import NamedTuple

WARNING, FAILED, MISCONFIGURED = 0, 1, 2


class Problem(NamedTuple):
    file: str
    message: str
    exit_code: int = FAILED
    line: int = 0


class CookError(Exception):
    """An asset cannot be cooked. `file` defaults to the one that is being read."""

    _exit_code = FAILED

    def __init__(self, message: str, *, file: str = "", line: int = 0) -> None:
        super().__init__(message)
        self.file, self.line = file, line


class Misconfigured(CookError):
    """A bad option or setting, a missing tool, or a reference to nothing."""

    _exit_code = MISCONFIGURED


class SourceChanged(Exception):
    """A file no longer has the bytes that the plan was made from."""


class Interrupted(Exception):
    """The user stopped the build."""


def problem_from(error: CookError, file: str = "") -> Problem:
    return Problem(error.file or file, str(error), error._exit_code, error.line)


def missing_extra(what: str, extra: str) -> Misconfigured:
    return Misconfigured(
        f'{what} needs the "{extra}" extra; in zcook\'s folder, run: pip install ".[{extra}]"'
    )


def nearest(word: str, known: Iterable[str], cutoff: float = 0) -> str:
    import difflib

    return next(iter(difflib.get_close_matches(word.lower(), sorted(known), 1, cutoff)), "")
