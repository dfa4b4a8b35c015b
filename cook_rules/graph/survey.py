"""Lists the asset folders with one `stat` a file. A cook with nothing to do does little else."""

import hashlib
import marshal
import os
import time
from collections.abc import Iterable, Iterator
from stat import S_IFLNK, S_IFREG, S_ISREG

from cook_rules.config.outputs import STORE_FOLDER
from cook_rules.config.request import Request
from cook_rules.errors import MISCONFIGURED, Problem
from cook_rules.importers.registry import Registry
from cook_rules.system.files import Status, literal_path, lstat, stat
from pakformat.container.layout import MANIFEST_SUFFIX

CONFIG_NAME = "cook.toml"

Stamp = tuple[int, int, int, int]  # size, mtime, ctime, inode
Name = tuple[str, str]  # an input's folder, and a path in it. A subfolder's path ends in a slash.
Listing = dict[str, Stamp]  # the files of one subfolder
Packed = dict[Name, bytes]  # the listings, in a form that is quick to compare and to keep

_UNREADABLE: Stamp = (-1, 0, 0, 0)
_SECOND = 10**9


class Survey:
    def __init__(self, request: Request) -> None:
        self.started = time.time_ns()
        self.problems: dict[Name, Problem] = {}
        self.roots: dict[Name, None] = {}  # the folders that are walked
        self.linked_folders: set[Name] = set()
        self._linked_files: set[Name] = set()
        self._listings: dict[Name, Listing] = {}
        self._packed: Packed | None = None
        self._singles: dict[Name, None] = {}  # the files that are looked at, whatever is walked
        self._elsewhere = {(i.folder, name): path for i in request.inputs for name, path in i.elsewhere}
        self._output, self._target = os.path.split(os.path.realpath(request.target))
        # For each folder that was entered, the real paths that are not entered from it. That ends link loops.
        self._closed: dict[Name, frozenset[str]] = {}
        self._real: dict[Name, str] = {}  # the paths of those folders
        cache, importers = request.options.cache, Registry(request.types)
        for given in request.inputs:
            if given.is_asset_folder or importers.for_path(given.file).names_other_files:
                self.roots |= {(given.folder, name and name + "/"): None for name in given.subfolders}
            for name in (CONFIG_NAME, *((given.file, given.file + ".meta") if given.file else ())):
                self._singles[given.folder, name] = None
        self._singles |= dict.fromkeys(self._elsewhere)
        for root in self.roots:
            self._walk(root, frozenset([os.path.realpath(cache)] if cache and "://" not in cache else []))
        for single in self._singles:
            self._restamp_single(single)

    def files(self, under: Iterable[Name] | None = None) -> Iterator[tuple[Name, Stamp]]:
        for folder, prefix in self._listings if under is None else under:
            for name, stamp in self._listings.get((folder, prefix), {}).items():
                yield (folder, prefix + name), stamp

    def names_in(self, folders: set[str]) -> list[Name]:
        if not folders:
            return []
        return [name for name, _ in self.files(p for p in self._listings if p[0] in folders)]

    def stamp(self, name: Name) -> Stamp | None:
        parent, own = _split(name)
        return self._listings.get(parent, {}).get(own)

    def stamp_on_disk(self, name: Name) -> Stamp | None:
        try:
            status = stat(self.disk_path(name))
        except OSError:
            return _UNREADABLE if os.path.islink(self.disk_path(name)) else None
        return _stamp_of(status) if S_ISREG(status.st_mode) else None

    def may_be_link(self, name: Name) -> bool:
        """Only a walk tells links from files."""
        return name in self._linked_files or name in self._singles

    def disk_path(self, name: Name) -> str:
        return literal_path(self._elsewhere.get(name) or f"{name[0].removesuffix(os.sep)}/{name[1]}")

    def config_files(self) -> dict[str, str]:
        tops = self.files(parent for parent in self._listings if not parent[1])
        return {name[0]: self.disk_path(name) for name, _ in tops if name[1].lower() == CONFIG_NAME}

    def packed(self) -> Packed:
        if self._packed is None:  # version 2 looks for no shared objects, so equal listings give equal bytes
            self._packed = {
                parent: marshal.dumps(files, 2) for parent, files in self._listings.items() if files
            }
        return self._packed

    def digest(self) -> str:
        digest = hashlib.sha256(ascii(list(self.packed())).encode())
        for listing in self.packed().values():
            digest.update(listing)
        return digest.hexdigest()

    def changes_since(self, before: Packed) -> set[Name]:
        changed = set()
        for parent in {parent for parent, _ in before.items() ^ self.packed().items()}:
            old: Listing = marshal.loads(before[parent]) if parent in before else {}
            differing = old.items() ^ self._listings.get(parent, {}).items()
            changed |= {(parent[0], parent[1] + name) for name, _ in differing}
        return changed

    def is_settled(self, stamp: Stamp) -> bool:
        """False if the file could change again within its clock's tick, and so keep this stamp."""
        changed = stamp[2]  # unlike mtime, programs do not set it
        return changed + (_SECOND // 20 if changed % _SECOND else 2 * _SECOND) < self.started

    def unwatched(self) -> list[Name]:
        """The files of whose saves the walked folders would give no sign."""
        outside = (n for n in self._singles if n in self._elsewhere or _split(n)[0] not in self._closed)
        return [*self._linked_files, *outside]

    def look_again(self, names: Iterable[Name]) -> set[Name]:
        """Takes in what happened to these files or folders. Returns the files that may have changed."""
        changed = set()
        for name, is_there in self._as_spelled(names):
            self.started, self._packed, (parent, own) = time.time_ns(), None, _split(name)
            before = dict(self.files(self._subfolders(name)))
            was_file = self._forget(name)
            for subfolder in self._list(parent, [own]) if is_there else ():
                self._walk(subfolder, self._closed[parent])
            for single in self._singles.keys() & {name, *before}:
                self._restamp_single(single)
            changed |= {file for file, _ in before.items() ^ dict(self.files(self._subfolders(name))).items()}
            changed.update([name] if was_file or self.stamp(name) else [])
        return changed

    def _as_spelled(self, names: Iterable[Name]) -> Iterator[tuple[Name, bool]]:
        """Adds the names that differ only in case, and tells which are in a walked folder just as they are spelled.

        Windows and macOS find a file by its old spelling too, after a rename that changes only that.
        """
        by_parent = dict[Name, set[str]]()
        for parent, own in map(_split, names):
            by_parent.setdefault(parent, set()).add(own)
        # In turn, as an earlier name may be this folder, and new.
        for parent, given in sorted(by_parent.items()):
            folded = set(map(str.casefold, given))
            try:
                listed = os.listdir(self.disk_path(parent)) if parent in self._closed else []
                there = {own for own in listed if own.casefold() in folded}
            except OSError:  # `_list` says why
                there = given
            yield from (((parent[0], parent[1] + own), own in there) for own in sorted(given | there))

    def _subfolders(self, name: Name) -> list[Name]:
        """The folder of this name, and those in it."""
        folder, prefix = inside = name[0], name[1] + "/"
        if inside not in self._closed and inside not in self.linked_folders:
            return []
        known = {*self._closed, *self.linked_folders}
        return [sub for sub in known if sub[0] == folder and sub[1].startswith(prefix)]

    def _forget(self, name: Name) -> bool:
        """Drops a file, or a folder and all in it. Returns whether it was a file."""
        subfolders, (parent, own) = self._subfolders(name), _split(name)
        self._linked_files -= {name, *dict(self.files(subfolders))}
        self.linked_folders.difference_update(subfolders)
        for subfolder in subfolders:
            for known in (self._listings, self._closed, self._real, self.problems):
                known.pop(subfolder, None)
        return bool(self._listings.get(parent, {}).pop(own, None))

    def _restamp(self, name: Name) -> None:
        if stamp := self.stamp_on_disk(name):
            parent, own = _split(name)
            self._listings.setdefault(parent, {})[own] = stamp

    def _restamp_single(self, name: Name) -> None:
        """Windows and macOS would find a file that the walk has listed by another spelling too."""
        parent, own = _split(name)
        is_unlisted = parent in self._closed and name not in self._elsewhere and not self.stamp(name)
        if is_unlisted and (stamp := self.stamp_on_disk(name)):
            twins = (other for other, known in self._listings[parent].items() if known == stamp)
            if own.casefold() in map(str.casefold, twins):
                return
        self._restamp(name)

    def _walk(self, start: Name, closed: frozenset[str]) -> None:
        pending = [(start, closed)]
        while pending:
            parent, closed = pending.pop()
            if (real := self._real_path(parent)) not in closed:
                self._closed[parent], self._real[parent] = closed | {real}, real
                pending += [(subfolder, self._closed[parent]) for subfolder in self._list(parent)]

    def _real_path(self, folder: Name) -> str:
        """The system is asked only about roots and links. On Windows that is slow, and can fail on a long path."""
        if folder in self.roots or folder in self.linked_folders:
            return os.path.realpath(os.path.join(*folder))
        parent, own = _split((folder[0], folder[1][:-1]))
        return os.path.join(self._real[parent], own)

    def _list(self, parent: Name, only: list[str] | None = None) -> list[Name]:
        """Notes a folder's files, and returns the subfolders to enter."""
        path, files = self.disk_path(parent), self._listings.setdefault(parent, {})
        try:
            names = only or os.listdir(path)
            subfolders = self._stamp_each(parent, names, files)
        except OSError as error:
            is_required = parent in self.roots and all(folder != parent[0] for folder, _ in self._elsewhere)
            if is_required or not isinstance(error, FileNotFoundError | NotADirectoryError):
                cause = f"the asset folder cannot be read ({error.strerror})"
                message = f"{cause}; check its path and permissions"
                self.problems[parent] = Problem(os.path.normpath(path), message, MISCONFIGURED)
            return []
        if self._is_output(self._real[parent]):
            for name in names:
                if name.removesuffix(MANIFEST_SUFFIX).endswith((".pak", self._target)):
                    files.pop(name, None)
        visible = (name for name in subfolders if name[0] != "." and name != "__MACOSX")
        return [(parent[0], f"{parent[1]}{name}/") for name in visible]

    def _stamp_each(self, parent: Name, names: list[str], files: Listing) -> list[str]:
        (folder, prefix), path, subfolders = parent, self.disk_path(parent), []
        # Relative to an open folder, the kernel does not walk the whole path again for each file.
        handle = os.open(path, os.O_RDONLY) if os.stat in os.supports_dir_fd else None
        start = path if handle is None else ""
        try:
            for name in names:
                try:
                    status = lstat(start + name, dir_fd=handle)
                except FileNotFoundError:
                    continue
                if (kind := status.st_mode & 0o170000) == S_IFREG:
                    files[name] = _stamp_of(status)
                elif os.path.isdir(path + name):
                    subfolders.append(name)
                    self.linked_folders.update([(folder, f"{prefix}{name}/")] * (kind == S_IFLNK))
                elif kind == S_IFLNK:
                    self._linked_files.add((folder, prefix + name))
                    self._restamp((folder, prefix + name))
        finally:
            if handle is not None:
                os.close(handle)
        return subfolders

    def _is_output(self, real: str) -> bool:
        """Its paks are then no assets. That is our own folder, any with a store, and another platform's."""
        if real == self._output or os.path.isdir(os.path.join(real, STORE_FOLDER)):
            return True
        is_beside = os.path.dirname(real) == os.path.dirname(self._output)
        return is_beside and os.path.isfile(os.path.join(real, self._target + MANIFEST_SUFFIX))


def _stamp_of(status: Status) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _split(name: Name) -> tuple[Name, str]:
    end = name[1].rfind("/") + 1
    return (name[0], name[1][:end]), name[1][end:]
