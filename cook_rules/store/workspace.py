"""An output folder's `.cook`: one lock between processes, shared by the targets of one process."""

import contextlib
import shutil
import threading
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from cook_rules.store.store import Store
from zpkg_tools.paks.publish import TEMPORARY_SUFFIX

_POLL_SECONDS = 0.1


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._store: Store | None = None
        self._users = 0
        self._guard = threading.RLock()
        self._unlock: Callable[[], object] = lambda: None

    @property
    def store(self) -> Store:
        with self._guard:
            if self._store is None:
                self._store = Store(self.root)
            return self._store

    @contextlib.contextmanager
    def locked(
        self, on_wait: Callable[[], None], poll: Callable[[], None], store_cap: int | None
    ) -> Iterator[None]:
        """Without a cap, the store is left as it is."""
        with self._guard:
            if not self._users:
                self._acquire(on_wait, poll)
            self._users += 1
        try:
            yield
        finally:
            with self._guard:
                self._users -= 1
                if not self._users:
                    # Tidying up must not hide the error of a cook that met a full disk.
                    with contextlib.suppress(OSError):
                        if store_cap is not None:
                            self.store.trim_and_save(store_cap)
                    self._unlock()

    def _acquire(self, on_wait: Callable[[], None], poll: Callable[[], None]) -> None:
        from filelock import FileLock, Timeout

        (self.root / "store").mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / "lock", thread_local=False)
        waiting = False
        while True:
            try:
                lock.acquire(timeout=_POLL_SECONDS if waiting else 0)
                break
            except Timeout:
                if not waiting:
                    on_wait()
                waiting = True
                poll()
        self._unlock = lock.release
        self._clear_leftovers()
        if self._store:
            self._store.refresh()

    def _clear_leftovers(self) -> None:
        for folder in (self.root.parent, self.root, self.root / "store"):
            for leftover in folder.glob(f".*{TEMPORARY_SUFFIX}"):
                if leftover.is_dir():
                    shutil.rmtree(leftover, ignore_errors=True)
                else:
                    with contextlib.suppress(OSError):  # on Windows, a stalled transfer still holds its file
                        leftover.unlink()


_lock = threading.Lock()


def workspace_at(root: Path) -> Workspace:
    with _lock:
        return _workspace(root.resolve())


_workspace = cache(Workspace)
