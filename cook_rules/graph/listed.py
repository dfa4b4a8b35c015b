"""The files that a setting's patterns list for an importer, as a font lists the texts that it must cover.

The importer measures each once, and is then given only the measures. So an edit that leaves a file's measure as it
was scans nothing but that file.
"""

from collections.abc import Callable, Iterable, Iterator

from cook_rules.config.globs import Globs
from cook_rules.config.sidecar import SUFFIX, Sidecar
from cook_rules.drafts.source import Lookup
from cook_rules.errors import WARNING, Problem
from cook_rules.graph.files import Resolved, file_ref
from cook_rules.graph.graph import Graph
from cook_rules.graph.rows import File
from cook_rules.graph.rules import rules_of_file
from cook_rules.importers.registry import PLAIN, Importer
from cook_rules.importers.settings import ImportSettings
from cook_rules.parsing.paths import asset_path
from cook_rules.workers.messages import Measure, Scan, ScanJob


def with_listers(graph: Graph, dirty: list[str]) -> list[str]:
    """Adds the files whose patterns match any of these. Each is a lister no more until it is examined."""
    if not (listers := graph.totals.listers):
        return dirty
    touched = {folded for folded, patterns in listers.items() if any(_matching(patterns, dirty))}.union(dirty)
    for folded in listers.keys() & touched:
        del listers[folded]
    return sorted(touched)


class Listings:
    """Those of one update. `find` hashes what it finds, and passes a secret over."""

    def __init__(self, graph: Graph, find: Callable[[Lookup], Resolved | None]) -> None:
        self._graph, self._find = graph, find
        self._measures: dict[tuple[str, str, str], Measure] = {}  # by importer, path and hash
        self._jobs: dict[ScanJob, None] = {}
        self._waiting: list[str] = []

    def fill(self, folded: str, importer: Importer, sidecar: Sidecar | None) -> list[Problem] | None:
        """Gives the row its `listed`. None if it must wait, as some of those files are yet to be measured."""
        graph, file = self._graph, self._graph.files[folded]
        if not (patterns := self._patterns(file, importer, sidecar)):
            file.listed = []
            return []
        graph.totals.listers[folded], others = patterns, self._files(patterns)
        known = {(importer.name, path, sha256): Measure("", data) for path, sha256, data in file.listed}
        known |= self._measures
        keys = {(importer.name, own.path, own.sha256 or ""): own for own in others if not own.read_fault}
        if lacking := [own for key, own in keys.items() if key not in known]:
            for own in lacking:
                job = ScanJob(file_ref(graph, own), PLAIN, ImportSettings(), gatherers=((importer, ()),))
                self._jobs[job] = None
            self._waiting.append(folded)
            return None
        file.listed = [(*key[1:], known[key].data) for key in keys if not known[key].fault]
        faults = [own.read_fault for own in others] + [known[key].fault for key in keys]
        for pattern in patterns:
            if not any(_matching([pattern], (own.path.casefold() for own in others))):
                cause = f"the pattern {pattern!r} of {importer.lists} matches no file that is cooked"
                faults.append(Problem(file.path, f"{cause}; correct it or remove it", WARNING))
        return list(filter(None, faults))

    def measure(self, run: Callable[[list[ScanJob]], Iterator[tuple[ScanJob, Scan]]]) -> list[str]:
        """Returns the files that waited for it."""
        jobs, waiting, self._jobs, self._waiting = list(self._jobs), self._waiting, {}, []
        for job, scan in run(jobs) if jobs else ():
            fault = scan.problem and scan.problem._replace(file=job.file.path)
            key = (job.gatherers[0][0].name, job.file.path, job.file.sha256)
            self._measures[key] = Measure("", fault=fault) if fault else scan.measures[0]
        return waiting

    def _patterns(self, file: File, importer: Importer, sidecar: Sidecar | None) -> tuple[str, ...]:
        if not importer.lists:
            return ()
        rules = rules_of_file(self._graph, file)
        settings = self._graph.rulebook.chosen(file.path.casefold(), rules, sidecar).for_import(importer)
        return getattr(settings, importer.lists) if getattr(settings, importer.switch, True) else ()

    def _files(self, patterns: tuple[str, ...]) -> list[File]:
        graph = self._graph
        names = _matching(patterns, {asset_path(name).casefold() for (_, name), _ in graph.survey.files()})
        files = filter(None, (graph.find(name) for name in sorted(names) if not name.endswith(SUFFIX)))
        return [found.file for file in files if (found := self._find(Lookup("", "/" + file.path)))]


def _matching(patterns: Iterable[str], names: Iterable[str]) -> Iterator[str]:
    return filter(Globs(enumerate(pattern.casefold() for pattern in patterns)).matching, names)
