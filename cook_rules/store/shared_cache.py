"""Shares cooked blobs between machines. It can only ever cost time: any fault is a miss.

An entry is a line of JSON that describes the blob, a line with that line's SHA-256, and the blob's bytes.
"""

import contextlib
import hashlib
import queue
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from cook_rules.store.cache_backend import FolderBackend, open_backend, redact
from cook_rules.store.pace import Pace
from cook_rules.store.segment import Blob, BlobReader, Segment, SegmentWriter
from cook_rules.store.storage import codec_of
from cook_rules.store.store import ResultName, Store
from zpkg_tools.paks.publish import TEMPORARY_SUFFIX, is_full_disk
from zpkg_tools.paks.stored import read_range

T = TypeVar("T")
# Takes a group of items, a scratch file with a folder to itself, and the pace to report to.
Work = Callable[[Sequence[T], Path, Pace], Segment | None]

_THREADS = 16
_MAX_HEADER = 1 << 20
_MAX_GROUP = 256
_PROBE_SECONDS = 4
_PUSH_LEEWAY = 2  # what we have sent may lie in buffers on its way, where no progress shows
_REST_PATIENCES = 10
_POLL_SECONDS = 0.05


class SharedCache:
    """`patience` is how many seconds the cache may fall behind a fair pace."""

    def __init__(
        self, location: str, read_only: bool, store: Store, poll: Callable[[], None], patience: float
    ) -> None:
        self._backend = open_backend(location)
        self._location, self._store, self._poll, self._patience = redact(location), store, poll, patience
        self._read_only = read_only or not self._backend.writable
        self._probed, self._rests_until = False, 0.0
        self._full_disk: Exception | None = None
        self.warning = ""

    @property
    def is_resting(self) -> bool:
        """Whether it was given up on too lately to be worth another try."""
        return time.monotonic() < self._rests_until and not self._full_disk

    def fetch(self, results: Iterable[ResultName]) -> None:
        """Adds what the cache has to the store."""
        wanted = sorted({(key, codec_of(storage)) for key, storage in results})
        self._in_parallel(wanted, self._fetch, "read", 0)

    def push(self, blobs: Sequence[Blob]) -> bool:
        """True if the cache now has them all."""
        if not self._read_only:
            self._in_parallel(blobs, self._push, "written", _PUSH_LEEWAY)
        return not self._read_only and not self.warning

    def _in_parallel(self, items: Sequence[T], work: Work[T], verb: str, leeway: float) -> None:
        if items and not self._probed:
            # A cache that hangs is given up on before anything waits for it.
            self._probed = True
            self._run([[("0" * 64, "probe")]], self._fetch, "reached", Pace(_PROBE_SECONDS))
        if items and not self.warning:
            step = min(-(-len(items) // _THREADS), _MAX_GROUP)
            groups = [items[start : start + step] for start in range(0, len(items), step)]
            self._run(groups, work, verb, Pace(self._patience, leeway))
        if self._full_disk:
            raise self._full_disk

    def _run(self, groups: list[Sequence[T]], work: Work[T], verb: str, pace: Pace) -> None:
        """A thread that is left behind can touch nothing but its own folder, which is then gone."""
        pending: queue.SimpleQueue[Sequence[T]] = queue.SimpleQueue()
        done: queue.SimpleQueue[tuple[Path, Segment | Exception | None] | None] = queue.SimpleQueue()
        running = min(_THREADS, len(groups))
        for group in groups:
            pending.put(group)

        def drain(folder: Path) -> None:
            try:
                with contextlib.suppress(queue.Empty), pace.connection():
                    folder.mkdir()
                    while not (self.warning or self._full_disk):
                        done.put((folder, work(pending.get_nowait(), folder / "entry", pace)))
            except Exception as error:  # each fsspec backend raises its own
                done.put((folder, error))
            done.put(None)

        temporary = tempfile.TemporaryDirectory(TEMPORARY_SUFFIX, ".", self._store.folder, True)
        with temporary as scratch, contextlib.closing(pace):
            # Daemon threads: neither Ctrl-C nor the end of the cook waits for a stalled connection.
            for number in range(running):
                threading.Thread(target=drain, args=(Path(scratch, str(number)),), daemon=True).start()
            while running:
                self._poll()
                try:
                    news = done.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    if pace.is_behind():
                        return self._give_up(verb, "no answer" if verb == "reached" else "it is too slow")
                    continue
                if news:
                    self._take(*news, verb)
                running -= not news

    def _take(self, folder: Path, outcome: Segment | Exception | None, verb: str) -> None:
        if isinstance(outcome, Segment):
            (folder / outcome.name).replace(self._store.folder / outcome.name)
            self._store.add(outcome)
        elif outcome and is_full_disk(outcome) and verb != "written":
            self._full_disk = outcome  # the disk is ours
        elif outcome:  # its text can hold secrets
            self._give_up(verb, getattr(outcome, "strerror", None) or type(outcome).__name__)

    def _give_up(self, verb: str, cause: str) -> None:
        self._rests_until = time.monotonic() + _REST_PATIENCES * self._patience
        self.warning = self.warning or (
            f"the cache {self._location} cannot be {verb} ({cause}), so this cook goes on without it; "
            "check its address, your link to it and your access"
        )

    def _fetch(self, wanted: Sequence[tuple[str, str]], scratch: Path, pace: Pace) -> Segment | None:
        with SegmentWriter(scratch.parent) as writer:
            for key, codec in wanted:
                try:
                    self._backend.download(_entry_name(key, codec), scratch, pace)
                except FileNotFoundError:
                    continue
                finally:
                    pace.answered()
                with pace.unseen(scratch.stat().st_size):
                    _copy_entry(scratch, key, codec, writer)
                if isinstance(self._backend, FolderBackend) and not self._read_only:
                    self._backend.touch(_entry_name(key, codec))
            return writer.finish()

    def _push(self, blobs: Sequence[Blob], scratch: Path, pace: Pace) -> None:
        with BlobReader(self._store.folder) as reader:
            for blob in blobs:
                with pace.unseen(blob.size):
                    if not reader.is_intact(blob):
                        continue
                    header = msgspec.json.encode(replace(blob, offset=0, segment=""))
                    with open(scratch, "wb") as file:
                        file.write(b"%b\n%b\n" % (header, _seal(header)))
                        file.writelines(reader.read(blob))
                self._backend.upload(scratch, _entry_name(blob.key, blob.codec), pace)
                pace.answered()


def _entry_name(key: str, codec: str) -> str:
    return f"{key[:2]}/{key}.{codec}"


def _seal(header: bytes) -> bytes:
    return hashlib.sha256(header).hexdigest().encode()


def _copy_entry(path: Path, key: str, codec: str, writer: SegmentWriter) -> None:
    with open(path, "rb") as file:
        header, seal = file.readline(_MAX_HEADER)[:-1], file.readline(_MAX_HEADER)[:-1]
        try:
            claimed = msgspec.json.decode(header, type=Blob) if seal == _seal(header) else None
        except msgspec.MsgspecError:
            return
        if claimed and (claimed.key, claimed.codec) == (key, codec):
            chunks = read_range(file, file.tell(), claimed.size)
            arrived = writer.add(key, codec, chunks, claimed.flags, claimed.decoded_size, claimed.warnings)
            if replace(arrived, offset=0) != claimed:
                writer.discard_last()
