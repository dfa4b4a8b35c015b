"""What is sent to a worker and what comes back: small, picklable, and free of the graph's rows."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec

from cook_rules.drafts.source import PLAIN_KIND, Envelope, Lookup, Use
from cook_rules.drafts.uv_sets import UvSets
from cook_rules.errors import Problem
from cook_rules.importers.registry import Importer
from cook_rules.importers.settings import ImportSettings
from cook_rules.kinds.kind import Traits
from cook_rules.parsing.settings import Pairs
from cook_rules.store.segment import Blob, Segment
from cook_rules.store.storage import MAX_COMPRESSED_FILE, Storage

_COPIED_A_MILLISECOND = 100_000
_MAX_IN_MEMORY = 200 << 20


class FileRef(NamedTuple):
    path: str
    disk_path: str
    sha256: str
    size: int
    made: bytes = b""  # what a gathered asset has in place of a file on disk


# Answers an importer that asks for another file, and says whether it must exist.
Opener = Callable[[Lookup, bool], FileRef | None]


class ScanJob(NamedTuple):
    file: FileRef
    importer: Importer
    settings: ImportSettings
    to_decode: "tuple[ScannedPart, ...]" = ()  # the parts of an earlier scan whose texels a rule needs
    gatherers: tuple[tuple[Importer, Pairs], ...] = ()  # those that are to measure it, and what each is told


class ScanBatch(NamedTuple):
    jobs: list[ScanJob]
    allowance: int  # a worker that holds more memory than this keeps no further model open for its cook


class Read(msgspec.Struct, array_like=True, gc=False):
    """Another file that an importer asked for. `path` is empty if there was none."""

    lookup: Lookup
    path: str
    sha256: str
    consumed: bool


class Reference(msgspec.Struct, array_like=True, gc=False, omit_defaults=True):
    lookup: Lookup  # without a base, its text is the name of a sibling
    kind: str
    use: Use | None = None
    wears: int = -1


class ScannedPart(msgspec.Struct, array_like=True, gc=False, omit_defaults=True):
    kind: str
    name: str
    digest: str  # of its draft
    milliseconds: float
    memory: int
    references: tuple[Reference, ...] = ()
    is_verbatim: bool = False  # its draft is its payload
    extension: str = ""
    uuid: str = ""
    traits: Traits | None = None
    size: int = 0  # an estimate of its payload's
    implied: tuple[tuple[str, str | int], ...] = ()
    is_library: bool = False
    uv_sets: UvSets | None = None
    is_skinned: bool | None = None
    envelope: bytes = b""
    shows: tuple[int, ...] = ()  # the places in its scan of the parts that its bounds are measured from


def copied_part(sha256: str, size: int) -> ScannedPart:
    """Of a file that is packed as it is."""
    cost, memory = 0.05 + size / _COPIED_A_MILLISECOND, min(3 * size, _MAX_IN_MEMORY)
    return ScannedPart(PLAIN_KIND, "", sha256, cost, memory, (), True, size=size)


class Measure(msgspec.Struct, array_like=True, gc=False):
    """What an importer made of a gathered asset's member, or of a file that a setting lists."""

    importer: str
    data: bytes = b""
    fault: Problem | None = None  # its user reports that, as the file may be intact


class Scan(msgspec.Struct, array_like=True, gc=False, omit_defaults=True):
    """What a file holds. A scan that failed has no parts, but still says which files it asked for."""

    parts: tuple[ScannedPart, ...] = ()
    reads: tuple[Read, ...] = ()
    extent: float = 0  # the largest of its parts'
    warnings: tuple[str, ...] = ()
    problem: Problem | None = None
    changed: tuple[str, ...] = ()  # the files that were saved while it read them
    notes: tuple[str, ...] = ()
    measures: tuple[Measure, ...] = ()


# Its UUID, its kind, and the UUIDs of the links that it hands on.
JobLink = tuple[str, str, list[str]]


class CookJob(NamedTuple):
    key: str
    source: ScanJob
    reads: dict[Lookup, FileRef | None]
    part: str
    kind: str
    settings: dict[str, Any]
    links: list[JobLink]
    earlier: Blob | None  # a result of this very job, if only the keys of its links have changed since
    storage: Storage
    envelopes: Sequence[Envelope] = ()

    @property
    def is_copy(self) -> bool:
        return self.source.importer.may_copy and self.kind == PLAIN_KIND

    @property
    def is_large_copy(self) -> bool:
        return self.is_copy and self.source.file.size > MAX_COMPRESSED_FILE


class CookBatch(NamedTuple):
    jobs: list[CookJob]
    folder: str
    threads: int
    keep_going: bool


class RecompressBatch(NamedTuple):
    wanted: list[tuple[Blob, Storage]]
    folder: str
    threads: int


class JobResult(NamedTuple):
    key: str
    started: float
    seconds: float
    problem: Problem | None


class BatchResult(NamedTuple):
    segment: Segment | None
    results: list[JobResult]
    worker: str
