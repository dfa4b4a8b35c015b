"""Lists the asset folders with one `stat` a file. A cook with nothing to do does little else."""

import hashlib
import marshal
import os
import stat
import time
from typing import NamedTuple

from cook_rules.core.errors import MISCONFIGURED, Problem
from cook_rules.core.outputs import MANIFEST_SUFFIX, STORE_FOLDER
from cook_rules.core.request import Input, Request
from cook_rules.importers.registry import Registry

CONFIG_NAME = "cook.toml"
LARGE_PROJECT = 2000  # files; planning more takes as long as a worker does to start

Stamp = tuple[int, int, int, int]  # size, mtime, ctime, inode
UNREADABLE: Stamp = (-1, 0, 0, 0)

_SECOND = 10**9
# ctime cannot be set back. On Windows it is the time of creation, so mtime has to do.
_CHANGE_TIME = 2 if os.name == "posix" else 1


class Survey(NamedTuple):
    started: int
    listings: dict[str, dict[str, Stamp]]  # for each folder, its files by relative path
    problems: list[Problem]

    def digest(self) -> str:
        return hashlib.sha256(marshal.dumps(self.listings, 2)).hexdigest()

    def is_settled(self, stamp: Stamp) -> bool:
        """False if the file could change again within its clock's tick, and so keep this stamp."""
        changed = stamp[_CHANGE_TIME]
        return changed + (_SECOND // 20 if changed % _SECOND else 2 * _SECOND) < self.started

    def unsettled(self, folder: str) -> list[str]:
        recent, files = self.started - 2 * _SECOND, self.listings[folder].items()
        return [name for name, stamp in files if stamp[_CHANGE_TIME] >= recent and not self.is_settled(stamp)]


def take_survey(request: Request) -> Survey:
    survey = Survey(time.time_ns(), {}, [])
    registry = Registry(request.types)
    walked = set()
    for given in request.inputs:
        files = survey.listings.setdefault(given.folder, {})
        if given.is_asset_folder or registry.for_path(given.file).names_other_files:
            for subfolder in given.subfolders:
                if (given.folder, subfolder) not in walked:
                    walked.add((given.folder, subfolder))
                    _walk(given, subfolder, request, survey)
        for name in (CONFIG_NAME, *((given.file, given.file + ".meta") if given.file else ())):
            restamp(files, name, os.path.join(given.folder, name))
        for path, disk_path in given.generated:
            restamp(files, path, disk_path)
    return survey


def restamp(files: dict[str, Stamp], path: str, disk_path: str) -> None:
    try:
        status = os.stat(disk_path)
    except OSError:
        return
    if stat.S_ISREG(status.st_mode):
        files[path] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)


def _walk(given: Input, subfolder: str, request: Request, survey: Survey) -> None:
    files = survey.listings[given.folder]
    target = os.path.basename(request.target)
    # A folder is not entered again from inside itself, which ends symlink loops.
    cache = request.options.cache
    closed = frozenset([os.path.realpath(cache)] if cache and "://" not in cache else [])
    pending = [(subfolder and subfolder + "/", closed)]
    while pending:
        prefix, ancestors = pending.pop()
        folder = os.path.join(given.folder, prefix)
        real = os.path.realpath(folder)
        if real in ancestors:
            continue
        try:
            names, subfolders = _list(folder, prefix, files)
        except OSError as error:
            if prefix or not given.generated:
                message = (
                    f"the asset folder cannot be read ({error.strerror}); check its path and permissions"
                )
                survey.problems.append(Problem(os.path.normpath(folder), message, MISCONFIGURED))
            continue
        if STORE_FOLDER in subfolders:  # an output folder: its paks are not assets
            for name in names:
                if name.removesuffix(MANIFEST_SUFFIX).endswith((".pak", target)):
                    files.pop(prefix + name, None)
        inside = ancestors | {real}
        pending += [
            (f"{prefix}{name}/", inside) for name in subfolders if name[0] != "." and name != "__MACOSX"
        ]


def _list(folder: str, prefix: str, files: dict[str, Stamp]) -> tuple[list[str], list[str]]:
    names, subfolders = os.listdir(folder), []
    # Relative to an open folder, the kernel does not walk the whole path again for each file.
    handle = os.open(folder, os.O_RDONLY) if os.stat in os.supports_dir_fd else None
    start, get_status = folder if handle is None else "", os.stat
    try:
        for name in names:
            try:
                status = get_status(start + name, dir_fd=handle)
            except OSError:
                if os.path.lexists(folder + name):
                    files[prefix + name] = UNREADABLE
                continue
            kind = status.st_mode & 0o170000
            if kind == stat.S_IFREG:
                files[prefix + name] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
            elif kind == stat.S_IFDIR:
                subfolders.append(name)
    finally:
        if handle is not None:
            os.close(handle)
    return names, subfolders
