"""Scans a file: builds each part with placeholder links, and hashes the result."""

import hashlib
import time
from typing import Any

import msgspec

from cook_rules.drafts.source import (
    Linker,
    LinkRequest,
    Lookup,
    Note,
    Part,
    Sibling,
    Source,
    placeholder_links,
)
from cook_rules.errors import KEEPS_CHANGING, CookError, Problem, SourceChanged, problem_from
from cook_rules.importers.registry import Importer
from cook_rules.kinds.kind import Estimate
from cook_rules.kinds.registry import KINDS
from cook_rules.parsing.settings import Pairs
from cook_rules.workers.inside.open_files import OpenFiles
from cook_rules.workers.inside.reading import Reading, as_problem, read_checked
from cook_rules.workers.messages import (
    FileRef,
    Measure,
    Opener,
    Read,
    Reference,
    Scan,
    ScanBatch,
    ScanJob,
    ScannedPart,
    copied_part,
)


def scan_batch(batch: ScanBatch, ask: Opener, open_files: OpenFiles) -> list[Scan]:
    scans = []
    for job in batch.jobs:
        open_files.make_room(batch.allowance)
        scans.append(_scan_file(job, ask, open_files))
    return scans


def _scan_file(job: ScanJob, ask: Opener, open_files: OpenFiles) -> Scan:
    reads: dict[Lookup, Read] = {}

    def locate(lookup: Lookup, required: bool, consume: bool) -> FileRef | None:
        lookup.text.encode()  # a name that cannot be stored fails here, and is not kept
        read = reads.setdefault(lookup, Read(lookup, "", "", consume))
        read.consumed |= consume
        if found := ask(lookup, required):
            read.path, read.sha256 = found.path, found.sha256
        return found

    warnings: list[str] = []
    to_decode = {part.name for part in job.to_decode}
    scanner, name, started = _PartScanner(job.file.path), "", time.perf_counter()
    try:
        reading = Reading(job._replace(to_decode=()), locate, warnings)
        for part in reading.parts.values():
            name = part.name
            scanner.scan(part, name in to_decode)
        name = ""
        _take_in_users(scanner.parts)
        if job.importer.may_copy and not reading.parts:
            scanner.parts.append(copied_part(job.file.sha256, job.file.size))
        scan = Scan(tuple(scanner.parts), tuple(reads.values()), scanner.extent)
        scan.measures = tuple(_measure(*gatherer, job.file, warnings) for gatherer in job.gatherers)
        scan.warnings = tuple(text for text in warnings if not isinstance(text, Note))
        scan.notes = tuple(str(text) for text in warnings if isinstance(text, Note))
        msgspec.msgpack.encode(scan)  # text that cannot be stored fails here, with the file's name
        if job.importer.is_model:
            open_files.add(reading, time.perf_counter() - started)
        return scan
    except SourceChanged as changed:
        return Scan(reads=tuple(reads.values()), problem=Problem("", KEEPS_CHANGING), changed=changed.args)
    except Exception as error:
        return Scan(reads=tuple(reads.values()), problem=as_problem(error, name))


def _take_in_users(parts: list[ScannedPart]) -> None:
    """A clip has no link to the scenes that it moves, so its own digest takes in their envelopes and their meshes'."""
    bounding = {part.name: part for part in parts if KINDS[part.kind].bounds_its_users}
    places = {part.name: place for place, part in enumerate(parts) if part.envelope} if bounding else {}
    for place in places.values():
        siblings = [r.lookup.text for r in parts[place].references if not r.lookup.base]
        if used := [bounding[name] for name in siblings if name in bounding]:
            linked = {number: places[name] for number, name in enumerate(siblings) if name in places}
            envelopes = (parts[place].envelope, {number: parts[at].envelope for number, at in linked.items()})
            digest = hashlib.sha256(msgspec.msgpack.encode(envelopes)).hexdigest()
            for part in used:
                part.shows = tuple(dict.fromkeys((*part.shows, *linked.values(), place)))
                part.digest = hashlib.sha256(f"{part.digest} {digest}".encode()).hexdigest()


def _measure(gatherer: Importer, told: Pairs, file: FileRef, warnings: list[str]) -> Measure:
    source = Source(file.path, read_checked(file), file.sha256, lambda *_: None, warnings)
    try:
        return Measure(gatherer.name, gatherer.measure(source, told))
    except CookError as error:
        return Measure(gatherer.name, fault=problem_from(error, file.path))


class _PartScanner:
    def __init__(self, path: str) -> None:
        self.parts: list[ScannedPart] = []
        self.extent = 0.0
        self._path = path
        self._arrays: dict[int, tuple[object, object]] = {}  # meshes often share them

    def scan(self, part: Part, may_decode: bool) -> None:
        linker = Linker(placeholder_links())
        draft = part.build(linker)
        if not KINDS[part.kind].cascades:  # it holds none of its links, so a cook can use this very draft
            part.build = lambda _: draft
        if is_verbatim := isinstance(draft, bytes):
            hashed, cost = draft, Estimate(memory=3 * len(draft), size=len(draft))
        else:
            hashed = msgspec.msgpack.encode(draft, enc_hook=self._summarize)
            cost = KINDS[part.kind].estimate(draft)
        measure = None if is_verbatim else KINDS[part.kind].envelope
        self.extent = max(self.extent, cost.extent)
        scanned = ScannedPart(
            kind=part.kind,
            name=part.name,
            digest=hashlib.sha256(hashed).hexdigest(),
            milliseconds=cost.milliseconds,
            memory=cost.memory,
            size=cost.size,
            references=tuple(self._reference(request, part.scope) for request in linker.requests),
            is_verbatim=is_verbatim,
            uv_sets=None if is_verbatim else KINDS[part.kind].uv_sets(draft),
            is_skinned=None if is_verbatim else KINDS[part.kind].is_skinned(draft),
            extension=part.extension,
            uuid=part.uuid,
            implied=part.implied,
            is_library=part.is_library,
            traits=None if is_verbatim else KINDS[part.kind].traits(draft, may_decode),
            envelope=measure(draft) if measure else b"",
        )
        self.parts.append(scanned)

    def _summarize(self, value: Any) -> object:
        if hasattr(value, "digest"):
            return value.digest
        if not value.shape:  # a numpy scalar
            return value.item()
        if id(value) not in self._arrays:
            summary = (value.dtype.str, value.shape, hashlib.sha256(value.ravel()).digest())
            self._arrays[id(value)] = value, summary
        return self._arrays[id(value)][1]

    def _reference(self, request: LinkRequest, scope: str) -> Reference:
        written = request.reference
        if isinstance(written, Sibling):
            written = Lookup("", "/".join(filter(None, (scope, written.name))))
        elif isinstance(written, str):
            written = Lookup(self._path, written)
        return Reference(written, request.kind, request.use, request.wears)
