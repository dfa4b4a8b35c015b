"""Errors for users. Each names a file, a cause and a cure, and is shown without a traceback."""

import os
from collections.abc import Iterable
from typing import NamedTuple

# A note is advice about a right result. A warning means that something was lost or guessed.
NOTE, WARNING, FAILED, MISCONFIGURED = -1, 0, 1, 2
NOTE_PREFIX = "note: "  # marks a note among the warnings that are stored with a result
DECISION_PREFIX = "decided: "  # and this a name and a value that the cooker chose
LINE_PREFIX = "at line: "  # and this the number of a line
KEEPS_CHANGING = "it keeps changing during the cook; cook again once it is saved"


class Problem(NamedTuple):
    file: str
    message: str
    severity: int = FAILED  # an error's is its exit code
    line: int = 0

    @property
    def is_error(self) -> bool:
        return self.severity > WARNING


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
    """These files, by asset path, no longer have the bytes that were hashed."""


class Interrupted(Exception):
    """The user stopped the build."""


def problem_from(error: CookError, file: str = "") -> Problem:
    message = str(error).encode(errors="backslashreplace").decode()  # a lone surrogate cannot be stored
    return Problem(error.file or file, message, error._exit_code, error.line)


def at_line(line: int, message: str) -> str:
    """A cooker's warning, with the line of its source that it is about."""
    return f"{LINE_PREFIX}{line} {message}"


def missing_extra(what: str, extra: str) -> Misconfigured:
    if launcher := os.environ.get("COOK_ADD_EXTRA"):  # ./dev, whose environment is not the one on PATH
        cure = f"run: {launcher} {extra}"
    else:
        cure = f'in zcook\'s folder, run: pip install ".[{extra}]"'
    return Misconfigured(f'{what} needs the "{extra}" extra; {cure}')


def nearest(word: str, known: Iterable[str], cutoff: float = 0) -> str:
    import difflib

    return next(iter(difflib.get_close_matches(word.lower(), sorted(known), 1, cutoff)), "")
