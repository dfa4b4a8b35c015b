"""Runs an importer on checked bytes."""

import contextlib
import hashlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from io import BufferedReader
from typing import BinaryIO
from uuid import UUID

from cook_rules.drafts.source import CHUNK_SIZE, Link, Linker, Lookup, Source, Unread, parts_by_name
from cook_rules.errors import CookError, Problem, SourceChanged, problem_from
from cook_rules.native.files import KernelUnusable
from cook_rules.versions import file_stamp
from cook_rules.workers.messages import CookJob, FileRef, ScanJob
from pakformat.container.names import printable

_SMALL_FILE = 1 << 22

# Finds a file, given whether it is required and whether it becomes part of the asset.
Locate = Callable[[Lookup, bool, bool], FileRef | None]


def read_checked(file: FileRef) -> bytes:
    """The bytes that the plan hashed, or SourceChanged: new bytes never land under an old key."""
    return file.made or (_read_small(file) if file.size < _SMALL_FILE else _read(file))


def open_source(file: FileRef) -> BufferedReader:
    try:
        return open(file.disk_path, "rb")
    except OSError:
        raise SourceChanged(file.path) from None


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


def _read_chunks(file: FileRef) -> Iterator[bytes]:
    """Each is read and hashed while the one before it is parsed."""
    digest = hashlib.sha256()

    def read_next() -> bytes:
        digest.update(chunk := stream.read(CHUNK_SIZE))
        return chunk

    try:
        with open(file.disk_path, "rb", buffering=0) as stream, ThreadPoolExecutor(1) as ahead:
            coming = ahead.submit(read_next)
            while chunk := coming.result():
                coming = ahead.submit(read_next)
                yield chunk
    except OSError:
        raise SourceChanged(file.path) from None
    if digest.hexdigest() != file.sha256:
        raise SourceChanged(file.path)


@contextlib.contextmanager
def _open_checked(file: FileRef) -> Iterator[BinaryIO]:
    """It is hashed afterwards, whatever its reader raised. The stamp shows a change that was undone meanwhile."""
    stamp = file_stamp(file.disk_path)
    with open_source(file) as stream:
        try:
            yield stream
        finally:
            stream.seek(0)
            sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
            if sha256 != file.sha256 or file_stamp(file.disk_path) != stamp:
                raise SourceChanged(file.path)


class _Opener:
    """Apart from its Reading, which would otherwise be on a cycle with its sources, and be freed late."""

    def __init__(self, locate: Locate, warnings: list[str]) -> None:
        self.locate, self._warnings = locate, warnings
        self.found: dict[Lookup, FileRef | None] = {}

    def __call__(self, lookup: Lookup, required: bool, consume: bool) -> Source | None:
        file = self.found[lookup] = self.locate(lookup, required, consume)
        return Source(file.path, read_checked(file), file.sha256, self, self._warnings) if file else None


class Reading:
    """A file's parts, and all that they were made from."""

    def __init__(self, job: ScanJob, locate: Locate, warnings: list[str]) -> None:
        self.job, self._opener, file = job, _Opener(locate, warnings), job.file
        unread = Unread(partial(_read, file), partial(_read_chunks, file), partial(_open_checked, file))
        data = read_checked(file) if file.size < _SMALL_FILE else unread
        source = Source(file.path, data, file.sha256, self._opener, warnings)
        try:
            parts = job.importer.read(source, job.settings)
        except CookError:
            deque(source.chunks(), 0)  # to the end, as the fault may be that of a half-saved file
            raise
        self.parts = parts_by_name(parts)

    def serves(self, job: CookJob) -> bool:
        """Whether it has the job's part, from the very bytes and settings that the job names."""
        has_part = job.part in self.parts and job.source == self.job
        return has_part and self._opener.found.items() <= job.reads.items()

    def build(self, job: CookJob) -> object:
        """Lets go of the part, and so of its memory."""
        self._opener.locate = lambda lookup, *_: job.reads[lookup]
        links = (Link(UUID(uuid), kind, [*map(UUID, handed)]) for uuid, kind, handed in job.links)
        return self.parts.pop(job.part).build(Linker(links))


def as_problem(error: Exception, part: str = "") -> Problem:
    """Native decoders raise all sorts on damaged input, and users must see none as a traceback."""
    if isinstance(error, KernelUnusable):
        return problem_from(error)
    if isinstance(error, CookError):
        problem = problem_from(error)
    elif isinstance(error, MemoryError):
        problem = Problem("", "there is not enough memory to cook it; make it smaller or use fewer jobs")
    elif isinstance(error, RecursionError):
        problem = Problem("", "it nests too deeply; flatten it")
    else:
        message = f"it could not be cooked ({type(error).__name__}: {error}); export it again, or report this"
        problem = problem_from(CookError(message))
    return problem._replace(message=f"{printable(part)}: {problem.message}") if part else problem
