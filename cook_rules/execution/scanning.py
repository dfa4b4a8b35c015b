"""Scans files, in a worker: builds each part with placeholder links, and hashes the result."""

import hashlib
import itertools
from typing import Any
from uuid import UUID

import msgspec

from cook_rules.cookers.estimate import estimate
from cook_rules.core.drafts import MeshDraft
from cook_rules.core.errors import Problem, SourceChanged
from cook_rules.core.paths import UUID_PATTERN, locate
from cook_rules.core.scan import Lookup, Read, Reference, Scan, ScannedPart
from cook_rules.core.source import Link, Linker, Part, Sibling, Unhashed
from cook_rules.execution.reading import as_problem, read_parts
from cook_rules.planning.catalog import FileRef, Opener, ScanJob


def scan_file(job: ScanJob, ask: Opener) -> Scan | Problem:
    reads: dict[Lookup, Read] = {}

    def locate_file(lookup: Lookup, required: bool, consume: bool) -> FileRef | None:
        found = ask(lookup, required)
        reads[lookup] = Read(lookup, found.path if found else "", found.sha256 if found else "", consume)
        return found

    warnings: list[str] = []
    name = ""
    try:
        scanned = []
        digests: dict[int, tuple[object, object]] = {}
        for part in read_parts(job.file, job.importer, job.settings, locate_file, warnings):
            name = part.name
            scanned.append(_scan_part(part, job.file.path, digests))
        name = ""
        scan = Scan(job.recipe, tuple(scanned), tuple(reads.values()), tuple(warnings))
        msgspec.msgpack.encode(scan)  # text that cannot be stored fails here, with the file's name
        return scan
    except SourceChanged:
        raise
    except Exception as error:
        return as_problem(error, name)


def _scan_part(part: Part, path: str, digests: dict[int, tuple[object, object]]) -> ScannedPart:
    def summarize(value: Any) -> object:
        if isinstance(value, Unhashed):
            return None
        if hasattr(value, "sha256"):
            return value.sha256
        if not value.shape:  # a numpy scalar
            return value.item()
        if id(value) not in digests:  # meshes often share their arrays
            digests[id(value)] = (
                value,
                (value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).digest()),
            )
        return digests[id(value)][1]

    linker = Linker(Link(UUID(int=number), "mesh") for number in itertools.count(1))
    draft = part.build(linker)
    digest = hashlib.sha256(msgspec.msgpack.encode(draft, enc_hook=summarize)).hexdigest()
    extent = draft.extent if isinstance(draft, MeshDraft) else 0
    references = tuple(_reference(path, *request) for request in linker.requests)
    return ScannedPart(part.kind, part.name, digest, references, *estimate(draft), part.uuid, extent)


def _reference(path: str, written: Any, *use: Any) -> Reference:
    if isinstance(written, Sibling):
        return Reference(f"{path}#{written.name}" if written.name else path, Lookup(path, ""), *use)
    lookup = written if isinstance(written, Lookup) else Lookup(path, written)
    if UUID_PATTERN.fullmatch(lookup.text):
        return Reference(lookup.text.lower(), lookup, *use)
    return Reference(locate(lookup.base, lookup.text) or "", lookup, *use)
