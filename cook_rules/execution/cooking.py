"""Cooks a batch of jobs into one segment. It runs alike in a local worker and on a cluster."""

import os
import time
from pathlib import Path
from typing import Any
from uuid import UUID

from cook_rules.cookers.dispatch import cook_draft
from cook_rules.cookers.shader import compile_together
from cook_rules.core.errors import CookError, SourceChanged
from cook_rules.core.source import Link, Linker, Part
from cook_rules.execution.jobs import MAX_COMPRESSED_FILE, BatchResult, CookBatch, CookJob, JobResult
from cook_rules.execution.reading import as_problem, read_checked, read_parts
from cook_rules.importers.registry import GLSL, PLAIN
from cook_rules.storage.segment import SegmentWriter
from pakformat.compression import compress
from pakformat.layout import MAX_ENTRY_SIZE
from pakformat.stored import read_range


class _OpenFile:
    """The parts of the file that was read last. A model's jobs come one after another."""

    def __init__(self) -> None:
        self._identity: object = None
        self._parts: dict[str, Part] = {}

    def part(self, job: CookJob) -> Part:
        identity = (job.file, job.reads, job.importer, job.scan_settings)
        if identity != self._identity:
            self._identity, self._parts = None, {}
            parts = read_parts(job.file, job.importer, job.scan_settings, lambda at, *_: job.reads[at], [])
            self._identity, self._parts = identity, {part.name: part for part in parts}
        return self._parts[job.part]


def cook_batch(batch: CookBatch) -> BatchResult:
    results, open_file = [], _OpenFile()
    compiled = _compile_shaders(batch.jobs, open_file)
    with SegmentWriter(Path(batch.folder)) as writer:
        for job in batch.jobs:
            started, problem = time.time(), None
            if job.importer == PLAIN and job.file.size > MAX_COMPRESSED_FILE:
                _copy_large_file(job, batch.codec, writer)
            else:
                warnings: list[str] = []
                try:
                    payload = compiled.get(job.key) or _cook(job, open_file, batch.threads, warnings)
                    stored, flags = compress(payload, batch.compression)
                except SourceChanged:
                    raise
                except Exception as error:
                    problem = as_problem(error, job.part)
                else:
                    writer.add(job.key, batch.codec, [stored], flags, len(payload), warnings)
            results.append(JobResult(job.key, started, time.time() - started, problem))
            if problem and not batch.keep_going:
                break
        return BatchResult(writer.finish(), results, f"worker {os.getpid()}")


def _compile_shaders(jobs: list[CookJob], open_file: _OpenFile) -> dict[str, bytes | None]:
    shaders = [job for job in jobs if job.importer == GLSL]
    if len(shaders) < 2:
        return {}
    drafts: list[Any] = [(open_file.part(job).build(Linker(iter(()))), job.settings) for job in shaders]
    return dict(zip((job.key for job in shaders), compile_together(drafts), strict=True))


def _cook(job: CookJob, open_file: _OpenFile, threads: int, warnings: list[str]) -> bytes:
    if job.importer == PLAIN:
        return read_checked(job.file)
    links = (Link(UUID(uuid), kind, [*map(UUID, materials)]) for uuid, kind, materials in job.links)
    draft = open_file.part(job).build(Linker(links))
    payload = cook_draft(job.kind, draft, job.settings, threads, warnings.append)
    if len(payload) > MAX_ENTRY_SIZE:
        raise CookError("it cooks to more than 4 GiB, the limit for one entry; split it or make it smaller")
    return payload


def _copy_large_file(job: CookJob, codec: str, writer: SegmentWriter) -> None:
    try:
        file = open(job.file.disk_path, "rb")  # noqa: SIM115
    except OSError:
        raise SourceChanged(job.file.path) from None
    with file:
        blob = writer.add(job.key, codec, read_range(file, 0, job.file.size), 0, job.file.size, ())
    if blob.sha256 != job.file.sha256:
        raise SourceChanged(job.file.path)
