"""Remembers each file's SHA-256, sidecar and scan for as long as its stamp holds."""

import hashlib
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import msgspec

from cook_rules.core.errors import CookError, Problem, problem_from
from cook_rules.core.scan import Scan
from cook_rules.planning.sidecar import SUFFIX, Sidecar, parse_sidecar
from cook_rules.planning.survey import Stamp, Survey, restamp
from cook_rules.planning.tree import Tree
from pakformat.layout import MAX_ENTRY_SIZE

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_BLOCK = 1 << 18


class FileState(msgspec.Struct, array_like=True, gc=False, omit_defaults=True):
    stamp: Stamp | None  # None while the file is too young for its stamp to be trusted
    sha256: str
    scan: Scan | None = None
    sidecar: Sidecar | None = None


class FileIndex:
    def __init__(
        self, tree: Tree, survey: Survey, states: dict[str, FileState], threads: int, poll: Callable[[], None]
    ) -> None:
        self.states = states
        self.problems: dict[str, Problem] = {}
        self._tree, self._survey, self._threads, self._poll = tree, survey, threads, poll
        self._hashed: set[str] = set()
        self._lock = threading.Lock()
        for path in states.keys() - tree.stamps.keys():
            del states[path]

    def refresh(self, paths: Iterable[str]) -> None:
        """Afterwards each path has a current state or a problem."""
        stamps, states = self._tree.stamps, self.states
        with self._lock:
            changed = [p for p in paths if (state := states.get(p)) is None or state.stamp != stamps[p]]
            changed = [path for path in changed if path not in self._hashed]
            self._hashed.update(changed)
            large = sorted(
                (p for p in changed if stamps[p][0] > _BLOCK), key=stamps.__getitem__, reverse=True
            )
            # Threads pay only for large files: on small ones they would fight for the interpreter.
            with ThreadPoolExecutor(self._threads) as pool:
                hashing = pool.map(self._hash, large)
                for path in changed:
                    if stamps[path][0] <= _BLOCK:
                        self._hash(path)
                list(hashing)

    def look_again(self, paths: list[str], survey: Survey) -> None:
        """For files that are known to have been saved since the tree was listed."""
        self._survey = survey
        self._hashed.difference_update(paths)
        for path in paths:
            restamp(self._tree.stamps, path, self._tree.disk_path(path))
            self.problems.pop(path, None)
            if path in self.states:
                self.states[path].stamp = None

    def _hash(self, path: str) -> None:
        self._poll()
        stamp, disk_path = self._tree.stamps[path], self._tree.disk_path(path)
        old = self.states.pop(path, None)
        try:
            state = self._read(path, disk_path, stamp[0])
        except OSError as error:
            cure = "mend the link" if stamp[0] < 0 else "check its permissions"
            self.problems[path] = Problem(disk_path, f"it cannot be read ({error.strerror}); {cure}")
        except CookError as error:
            self.problems[path] = problem_from(error, disk_path)
        else:
            state.stamp = stamp if self._survey.is_settled(stamp) else None
            state.scan = old.scan if old and old.sha256 == state.sha256 else None
            self.states[path] = state

    def _read(self, path: str, disk_path: str, size: int) -> FileState:
        if size > MAX_ENTRY_SIZE:
            raise CookError("it is larger than 4 GiB, the limit for one entry; split it or exclude it")
        with open(disk_path, "rb", buffering=0) as file:
            block = file.read(min(size + 1, _BLOCK) if size >= 0 else _BLOCK)
            if _LFS_POINTER in block[: len(_LFS_POINTER) + 3]:
                raise CookError("it is a Git LFS pointer, not the asset; run `git lfs pull`")
            if path[-len(SUFFIX) :].lower() == SUFFIX:
                return FileState(None, "", sidecar=parse_sidecar(block + file.read()))
            digest = hashlib.sha256(block)
            while block := file.read(_BLOCK):
                digest.update(block)
                self._poll()
        return FileState(None, digest.hexdigest())
