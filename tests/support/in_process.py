"""Runs a command's function in this process, with what a process of its own would give it and take back."""

import contextlib
import logging
import os
import subprocess
import sys
import tempfile
import warnings
from functools import cache
from unittest import mock

# The tests that run on Windows are there for its processes, pipes and open files.
IS_POSSIBLE = os.name == "posix"

_PACKAGES = ("cook_rules", "pakformat", "zpkg_tools")
# These cache only what the installed code decides, and filling them takes longer than most cooks.
_CONSTANT_MODULES = ("cook_rules.versions", "cook_rules.native.files", "cook_rules.graph.setup")
_HIDDEN_WARNINGS = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)


def run(main, command, cwd, env):
    """Like `subprocess.run`. `main` finds `command` in `sys.argv`, and returns the exit code."""
    command = list(map(str, command))
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        with (
            contextlib.chdir(cwd or "."),
            mock.patch.dict(os.environ, env, clear=True),
            mock.patch.object(sys, "argv", command),
            _redirected("stdout", 1, out),
            _redirected("stderr", 2, err),
            _warnings_on_stderr(),
            _empty_caches(),
            _own_imports(),
        ):
            try:
                code = main()
            except SystemExit as stop:
                code = stop.code
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(command, code, out.read(), err.read())


@contextlib.contextmanager
def _redirected(name, descriptor, file):
    """The descriptor too, so that a test sees what a C library or a child prints."""
    saved = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        with (
            open(descriptor, "w", 1, "utf-8", "backslashreplace", closefd=False) as stream,
            mock.patch.object(sys, name, stream),
        ):
            yield
    finally:
        os.dup2(saved, descriptor)
        os.close(saved)


@contextlib.contextmanager
def _warnings_on_stderr():
    """A user would see the libraries' warnings and logs, which pytest keeps to itself."""

    def show(message, category, filename, lineno, file=None, line=None):
        sys.stderr.write(warnings.formatwarning(message, category, filename, lineno, line))

    with warnings.catch_warnings(), mock.patch.object(logging.root, "handlers", []):
        warnings.resetwarnings()
        for category in _HIDDEN_WARNINGS:
            warnings.simplefilter("ignore", category)
        warnings.filterwarnings("ignore", module="PIL")  # as importing our image reader does, but only once
        warnings.showwarning = show
        yield


@contextlib.contextmanager
def _own_imports():
    """Forgets the modules of the folders that the command adds to the path, such as a game's own types."""
    path, known = list(sys.path), set(sys.modules)
    try:
        yield
    finally:
        added, sys.path[:] = set(sys.path) - set(path), path
        for name in set(sys.modules) - known:
            if os.path.dirname(getattr(sys.modules[name], "__file__", None) or "") in added:
                del sys.modules[name]


@contextlib.contextmanager
def _empty_caches():
    _forget()
    try:
        yield
    finally:
        _forget()


def _forget():
    for name, module in list(sys.modules.items()):
        if name.startswith(_PACKAGES):
            for clear in _clearers(module):
                clear()


@cache
def _clearers(module):
    """Our modules remember things by `functools`'s caches, and in dicts whose names start with `_known`."""
    found = []
    for attribute, value in vars(module).items():
        if hasattr(value, "cache_clear") and value.__module__ not in _CONSTANT_MODULES:
            found.append(value.cache_clear)
        elif attribute.startswith("_known") and isinstance(value, dict):
            found.append(value.clear)
    return found
