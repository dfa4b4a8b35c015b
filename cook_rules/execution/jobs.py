"""What is sent to a worker and what comes back: small, picklable, and free of the plan's objects."""

from typing import Any, NamedTuple

from cook_rules.core.errors import Problem
from cook_rules.core.scan import Lookup
from cook_rules.importers.registry import Importer
from cook_rules.planning.catalog import FileRef
from cook_rules.storage.segment import Segment

# A plain file above this is stored raw and streamed, by us and by the game.
MAX_COMPRESSED_FILE = 64 << 20


class CookJob(NamedTuple):
    key: str
    kind: str
    part: str
    file: FileRef
    reads: dict[Lookup, FileRef | None]
    importer: Importer
    scan_settings: dict[str, Any]
    settings: dict[str, Any]
    links: list[tuple[str, str, list[str]]]  # UUID, kind, and a mesh's materials


class CookBatch(NamedTuple):
    jobs: list[CookJob]
    folder: str
    compression: str
    codec: str
    threads: int
    keep_going: bool


class JobResult(NamedTuple):
    key: str
    started: float
    seconds: float
    problem: Problem | None


class BatchResult(NamedTuple):
    segment: Segment | None
    results: list[JobResult]
    worker: str
