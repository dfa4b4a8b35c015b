"""Hands scans to the local workers."""

from collections.abc import Callable, Iterator

from cook_rules.core.errors import Problem
from cook_rules.core.scan import Scan
from cook_rules.execution.pool import WorkerDied, WorkerPool
from cook_rules.execution.schedule import run_in_order
from cook_rules.planning.catalog import Opener, ScanJob

_BATCH_BYTES = 4 << 20
_FILE_OVERHEAD = 16 << 10
_MEMORY_PER_BYTE = 20
_BYTES_A_MILLISECOND = 10_000


def run_scans(
    pool: WorkerPool, poll: Callable[[], None], jobs: list[ScanJob], opener: Opener
) -> Iterator[tuple[ScanJob, Scan | Problem]]:
    if not jobs:
        return
    workers = pool.worth_using(sum(job.file.size + _FILE_OVERHEAD for job in jobs) / _BYTES_A_MILLISECOND)
    batches = _batch(jobs, workers)

    def scan(batch: list[ScanJob]) -> list[Scan | Problem]:
        try:
            return pool.call(batch, _MEMORY_PER_BYTE * batch[0].file.size, opener)
        except WorkerDied as death:
            if len(batch) == 1:
                return [Problem("", f"the worker that read it {death}")]
            return [result for job in batch for result in scan([job])]

    unordered: list[set[int]] = [set() for _ in batches]
    for number, results in run_in_order(
        unordered, lambda n, _: scan(batches[n]), lambda: pool.calls_at_once(workers), poll, pool.close
    ):
        yield from zip(batches[number], results, strict=True)


def _batch(jobs: list[ScanJob], workers: int) -> list[list[ScanJob]]:
    limit = min(_BATCH_BYTES, sum(job.file.size + _FILE_OVERHEAD for job in jobs) // (4 * workers))
    batches: list[list[ScanJob]] = []
    weight = limit
    for job in sorted(jobs, key=lambda job: -job.file.size):
        if weight >= limit:
            batches.append([])
            weight = 0
        batches[-1].append(job)
        weight += job.file.size + _FILE_OVERHEAD
    return batches
