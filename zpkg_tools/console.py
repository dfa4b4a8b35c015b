"""Output that reads the same on every system."""

import errno
import os
import sys


def use_utf8() -> None:
    """Windows gives a pipe or a file its old code page. A console has Unicode already."""
    if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def slashed(text: str | os.PathLike[str]) -> str:
    """A path on disk, or a message of such paths, with the slash that asset paths have."""
    text = os.fspath(text)
    if sys.platform == "win32":
        return text.replace("\\\\?\\UNC", "\\").replace("\\\\?\\", "").replace("\\", "/")
    return text


def describe_error(error: Exception) -> str:
    """OSError's own text would quote its file, and double each backslash."""
    if isinstance(error, OSError) and error.filename:
        return slashed(f"{error.filename}: {error.strerror}")
    return slashed(str(error))


def is_closed_pipe(error: Exception) -> bool:
    """As in `zpkg list | head`. Windows calls it an invalid argument."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and is_invalid)
