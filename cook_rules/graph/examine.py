"""Finds out what each dirty file holds, scanning only those whose last scan no longer stands."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from cook_rules.config.settings import unheeded_in_sidecar
from cook_rules.config.sidecar import SUFFIX
from cook_rules.drafts.source import Lookup
from cook_rules.errors import NOTE, WARNING, CookError, Misconfigured, Problem, problem_from
from cook_rules.graph.assets import declare_assets
from cook_rules.graph.files import Resolved, file_ref, not_found, read_file, read_files, resolve
from cook_rules.graph.gathered import compose, is_member, touched_members
from cook_rules.graph.graph import Graph, flag, put
from cook_rules.graph.listed import Listings, with_listers
from cook_rules.graph.rows import File
from cook_rules.graph.rules import choose_importer, overruling_notes, rules_of_file, to_be_decoded
from cook_rules.graph.secrets import find_hidden_secrets, leave_out_if_secret, secret_fault
from cook_rules.workers.messages import FileRef, Opener, Read, Scan, ScanJob, copied_part

_SLICE = 2000


class Scanner(NamedTuple):
    run: Callable[[Iterable[list[ScanJob]], Opener], Iterator[tuple[ScanJob, Scan]]]
    threads: int  # for hashing
    poll: Callable[[], None]  # raises once the user has asked to stop


class Examination:
    """`changed` gathers the paths of files that were saved while they were scanned."""

    def __init__(self, graph: Graph, scanner: Scanner, hold: bool) -> None:
        self._graph, self._scanner, self._hold = graph, scanner, hold
        self.changed: list[str] = []
        self._members: dict[str, list[str]] = {}  # of each gathered asset that is examined
        self._remarks: dict[str, list[Problem]] = {}  # found before each file is scanned
        self._listings = Listings(graph, self._screened)

    def examine(self, dirty: list[str]) -> None:
        graph = self._graph
        dirty = with_listers(graph, dirty)
        graph.files.many(dirty)
        find_hidden_secrets(graph, dirty)
        gathered = graph.rulebook.gathered
        self._examine([folded for folded in dirty if self._is_source(folded) and folded not in gathered])
        if waiting := self._listings.measure(lambda jobs: self._run([jobs])):
            self._examine(waiting)
        if gathered:
            self._members = touched_members(graph, set(dirty))
            self._examine(sorted(self._members))

    def _examine(self, sources: list[str]) -> None:
        slices = (self._jobs(sources[start : start + _SLICE]) for start in range(0, len(sources), _SLICE))
        # Only a scan tells which parts a rule selects, so those whose texels matter are decoded by a second.
        if again := self._scan(slices):
            self._scan([again])

    def _scan(self, slices: Iterable[list[ScanJob]]) -> list[ScanJob]:
        """Returns the jobs that must be run again, with decoding."""
        graph, again = self._graph, []
        for job, scan in self._run(slices):
            folded = job.file.path.casefold()
            if scan.problem:
                problem = scan.problem._replace(file=scan.problem.file or job.file.path)
                self._conclude(folded, scan.reads, [problem])
            elif not job.to_decode and (parts := to_be_decoded(graph, graph.files[folded], scan)):
                again.append(job._replace(to_decode=parts))
            else:
                self._accept(folded, scan, _basis(job))
        return again

    def _run(self, slices: Iterable[list[ScanJob]]) -> Iterator[tuple[ScanJob, Scan]]:
        for job, scan in self._scanner.run(slices, self._open):
            self.changed += scan.changed
            yield job, scan

    def _is_source(self, folded: str) -> bool:
        """Also settles the rows of those that are not."""
        graph, file = self._graph, self._graph.files.get(folded)
        if file is None:
            return False
        is_sidecar, is_there = folded.endswith(SUFFIX), not file.is_left_out
        if is_sidecar:
            owner = graph.files.get(folded.removesuffix(SUFFIX))
            flag(graph.totals.orphans, folded, is_there and not (owner and owner.spellings))
        is_asked_for = folded in graph.rulebook.named or folded in graph.totals.woken
        is_wanted = is_there and (graph.folder_of(file).is_examined or is_asked_for)
        was_examined, file.is_examined = file.is_examined, is_wanted and not is_sidecar
        if was_examined and not file.is_examined:
            self._conclude(folded, (), [])
        if not file.spellings:
            graph.files.drop(folded)
        return file.is_examined

    def _jobs(self, sources: list[str]) -> list[ScanJob]:
        graph = self._graph
        pairs = [(graph.files[folded], graph.find(folded + SUFFIX)) for folded in sources]
        read_files(graph, [f for pair in pairs for f in pair if f], self._scanner.threads, self._scanner.poll)
        jobs = []
        for folded, (file, sidecar_file) in zip(sources, pairs, strict=True):
            if leave_out_if_secret(graph, folded, file):
                file.is_examined = False
                self._conclude(folded, (), [])
            elif job := self._job(folded, file, sidecar_file):
                jobs.append(job)
        return jobs

    def _job(self, folded: str, file: File, sidecar_file: File | None) -> ScanJob | None:
        """Settles the file at once if it needs no scan."""
        graph, both = self._graph, (file, sidecar_file) if sidecar_file else (file,)
        faults = [fault for f in both for fault in (f.name_fault, f.read_fault, secret_fault(f)) if fault]
        sidecar = sidecar_file.as_sidecar if sidecar_file else None
        gathered = graph.rulebook.gathered.get(folded)
        importer = gathered.importer if gathered else graph.importers.for_path(file.path)
        try:
            importer = importer if gathered else choose_importer(graph, file, sidecar)
            if sidecar and sidecar.settings:
                chosen = graph.rulebook.chosen(folded, rules_of_file(graph, file), sidecar)
                notes = list(chosen.sidecar_notes(importer))
                notes += (
                    [] if is_member(graph, file, importer) else unheeded_in_sidecar(importer, chosen.pinned)
                )
                self._remarks[folded] = [Problem(file.path, note, NOTE) for note in notes]
        except CookError as error:
            faults.append(problem_from(error, both[-1].path))
        if not faults and (importer.lists or file.listed):
            if (remarks := self._listings.fill(folded, importer, sidecar)) is None:
                return None
            self._remarks.setdefault(folded, []).extend(remarks)
        if gathered and not faults:
            remarks = compose(graph, folded, self._members[folded], sidecar)
            self._remarks.setdefault(folded, []).extend(remarks)
        if faults or any(problem.is_error for problem in self._remarks.get(folded, ())):
            file.importer = file.importer if file.scan else graph.importers.all.index(importer)
            self._conclude(folded, (), faults)
            return None
        file.sidecar, file.importer = sidecar, graph.importers.all.index(importer)
        if importer.is_plain:
            self._accept(folded, Scan((copied_part(file.sha256 or "", file.size),)), "")
            return None
        job = scan_job(graph, folded)
        if not (file.scan and file.scanned == _basis(job) and all(map(self._stands, file.scan.reads))):
            return job
        if lacking := to_be_decoded(graph, file, file.scan):
            known = (part for part in file.scan.parts if part.traits and part.traits.appearances)
            return job._replace(to_decode=(*lacking, *known))  # a new scan has only what it is asked for
        self._accept(folded, file.scan, file.scanned)
        return None

    def _open(self, lookup: Lookup, required: bool) -> FileRef | None:
        found = self._screened(lookup)
        if found is None:
            if required:
                raise not_found(self._graph, lookup)
            return None
        if gathered := self._graph.rulebook.gathered.get(found.folded):
            message = f"it reads the {gathered.noun} {gathered.path}, which is no file; name one"
            raise Misconfigured(message, file=lookup.base)
        if fault := found.file.read_fault or secret_fault(found.file):
            raise CookError(fault.message, file=fault.file)
        return file_ref(self._graph, found.file)

    def _screened(self, lookup: Lookup) -> Resolved | None:
        """A scan may ask for a file before that file's own turn. If it is a secret, the lookup passes it over."""
        while found := resolve(self._graph, lookup, []):
            if found.file.sha256 is None:
                read_file(self._graph, found.file, self._scanner.poll)
            if not leave_out_if_secret(self._graph, found.folded, found.file):
                break
        return found

    def _stands(self, read: Read) -> bool:
        try:
            found = self._open(read.lookup, False)
        except CookError:
            return False
        return (read.path, read.sha256) == ((found.path, found.sha256) if found else ("", ""))

    def _accept(self, folded: str, scan: Scan, basis: str) -> None:
        file = self._graph.files[folded]
        file.scan, file.scanned = scan, basis
        notes = [*scan.notes, *overruling_notes(self._graph, file)]
        declared = scan.parts[0].uuid if scan.parts and not scan.parts[0].name else ""
        problems = [Problem(file.path, warning, WARNING) for warning in scan.warnings]
        problems += [Problem(file.path, note, NOTE) for note in notes]
        if file.sidecar and declared and file.sidecar.uuid != declared:
            cause = f"it holds the UUID {declared}, but its sidecar says {file.sidecar.uuid}"
            self._conclude(folded, scan.reads, [*problems, Problem(file.path, f"{cause}; make them agree")])
            file.disputed_uuid = declared
        else:
            self._conclude(folded, scan.reads, problems)

    def _conclude(self, folded: str, reads: Iterable[Read], problems: list[Problem]) -> None:
        """Notes which names the file looked up, and what is wrong with it."""
        graph, file = self._graph, self._graph.files[folded]
        problems += self._remarks.pop(folded, ())
        is_broken = any(problem.is_error for problem in problems)
        names = dict.fromkeys(self._members.get(folded, ()), True)
        for read in reads:
            tried: list[str] = []
            try:
                found = resolve(graph, read.lookup, tried)
            except Misconfigured:
                found = None
            names |= {name: names.get(name, False) for name in tried}
            if found and read.consumed and found.folded != folded:
                names[found.folded] = True
                problems += [Problem(read.lookup.base, found.warning, WARNING)] * bool(found.warning)
        for name in {*file.looked_up, *names} if names or file.looked_up else ():
            readers = graph.readers.at(name)
            if readers.pop(folded, False) != names.get(name, False) and (other := graph.files.get(name)):
                graph.dirty.seeds.update(other.assets)
            if name in names:
                readers[folded] = names[name]
        file.looked_up, file.disputed_uuid = sorted(names), ""
        counted_before, file.counted_size = file.counted_size, file.size if file.is_examined else 0
        graph.totals.source_size += file.counted_size - counted_before
        flag(graph.totals.broken, folded, is_broken)
        put(graph.totals.file_problems, folded, problems)
        declare_assets(graph, folded, self._hold)


def scan_job(graph: Graph, folded: str) -> ScanJob:
    rulebook, importer = graph.rulebook, graph.importer_of(file := graph.files[folded])
    rules = rules_of_file(graph, file) if importer.settings else ()
    settings = rulebook.import_settings(graph.folder_of(file), file.path, rules, file.sidecar, importer)
    matching = rulebook.gathered.matching(file.spellings[0][0], file.path) if rulebook.gathered else ()
    gatherers = {
        (
            own.importer,
            own.measuring(rulebook.chosen(folded, rules_of_file(graph, file), file.sidecar).values),
        ): None
        for own in matching
        if own.member_importer is importer
    }
    if file.listed:
        settings = settings._replace(listed=tuple((path, measure) for path, _, measure in file.listed))
    return ScanJob(file_ref(graph, file), importer, settings, gatherers=tuple(gatherers))


def is_consumed(graph: Graph, folded: str) -> bool:
    """Whether it is part of another file's asset, and so not packed by itself."""
    return any((graph.readers.get(folded) or {}).values())


def _basis(job: ScanJob) -> str:
    own, settings = job.importer.game_type, job.settings
    gatherers = [(gatherer.name, told) for gatherer, told in job.gatherers]
    has_settings = own or job.importer.settings
    particulars = ascii((own and own.digest, settings._replace(game_type=None))) if has_settings else ""
    basis = f"{job.file.path} {job.file.sha256} {job.importer.module} {gatherers} {particulars}"
    return hashlib.sha256(basis.encode()).hexdigest()[:32]
