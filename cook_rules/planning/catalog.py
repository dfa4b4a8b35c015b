"""Finds out what each file holds, scanning only those whose cached scan no longer stands."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import msgspec

from cook_rules.core.errors import WARNING, CookError, Misconfigured, Problem, problem_from
from cook_rules.core.paths import UUID_PATTERN
from cook_rules.core.request import Request
from cook_rules.core.scan import Lookup, Scan, ScannedPart
from cook_rules.importers.registry import GLSL, PLAIN, Importer, Registry
from cook_rules.planning.file_index import FileIndex
from cook_rules.planning.settings_resolver import Chosen, SettingsResolver, game_type_version
from cook_rules.planning.sidecar import SUFFIX, Sidecar
from cook_rules.planning.tree import Tree, asset_path

_BYTES_A_MILLISECOND = 100_000
_SLICE = 8000
_MAX_IN_MEMORY = 200 << 20
_UNSCANNED = Scan("", ())


class FileRef(NamedTuple):
    path: str
    disk_path: str
    sha256: str
    size: int


class ScanJob(NamedTuple):
    file: FileRef
    importer: Importer
    settings: dict[str, Any]
    recipe: str


class File(msgspec.Struct, gc=False):
    path: str
    sha256: str
    importer: Importer
    sidecar: Sidecar | None
    chosen: Chosen
    scan: Scan


Opener = Callable[[Lookup, bool], FileRef | None]
Scanner = Callable[[list[ScanJob], Opener], Iterator[tuple[ScanJob, Scan | Problem]]]


class Catalog:
    """`problems` are kept by file, as they matter only if the file is wanted."""

    def __init__(self, request: Request, tree: Tree, index: FileIndex, scanner: Scanner) -> None:
        self.tree, self.index = tree, index
        self.registry = Registry(request.types)
        self.settings = SettingsResolver(request, tree)
        self.settings.overrides = {asset_path(i.file): i.settings for i in request.inputs if i.settings}
        self.files: dict[str, File] = {}
        self.problems: dict[str, list[Problem]] = {path: [clash] for path, clash in tree.clashes.items()}
        self.consumed: set[str] = set()
        self.broken: set[str] = set()
        self._scanner = scanner
        self.sources = [path for folded, path in tree.folded.items() if not folded.endswith(SUFFIX)]
        whole = {given.folder for given in request.inputs if given.is_asset_folder}
        named = {asset_path(given.file) for given in request.inputs}
        pending = [path for path in self.sources if tree.folder_of[path] in whole or path in named]
        while pending:
            self.load(pending)
            pending = (
                self._named_by(pending) if len(self.files) + len(self.broken) < len(self.sources) else []
            )

    def load(self, paths: list[str]) -> None:
        """In slices: while the workers scan one, the next is hashed."""
        slices = [paths[start : start + _SLICE] for start in range(0, len(paths), _SLICE)]
        with ThreadPoolExecutor(1) as hasher:
            for own, sidecars in zip(slices, hasher.map(self._hash, slices), strict=True):
                self._load_slice(own, sidecars)

    def _hash(self, paths: list[str]) -> list[str | None]:
        """Returns each path's sidecar, which has been read too."""
        sidecars = [self.tree.folded.get(path.casefold() + SUFFIX) for path in paths]
        self.index.refresh([*paths, *filter(None, sidecars)])
        return sidecars

    def _load_slice(self, paths: list[str], sidecars: list[str | None]) -> None:
        states = self.index.states
        jobs, waiting = [], {}
        for path, sidecar_path in zip(paths, sidecars, strict=True):
            if self.index.problems and (
                unread := [p for p in (path, sidecar_path) if p and p in self.index.problems]
            ):
                self._fail(path, *(self.index.problems[name] for name in sorted(unread)))
                continue
            try:
                file, job = self._describe(path, states[sidecar_path].sidecar if sidecar_path else None)
            except CookError as error:
                self._fail(path, problem_from(error, self.tree.disk_path(sidecar_path or path)))
                continue
            if job:
                jobs.append(job)
                waiting[path] = file
            elif file.scan.reads or file.scan.warnings:
                self._accept(file)
            else:
                self.files[path] = file
        for job, result in self._scanner(jobs, self.open):
            path = job.file.path
            if isinstance(result, Problem):
                self._fail(path, result._replace(file=self.on_disk(result.file or path)))
            else:
                waiting[path].scan = states[path].scan = result
                self._accept(waiting[path])

    def open(self, lookup: Lookup, required: bool) -> FileRef | None:
        """Answers an importer that asks for another file."""
        try:
            found = self.tree.resolve(lookup)
            if found is None and required:
                raise self.tree.not_found(lookup)
        except Misconfigured as error:
            raise Misconfigured(str(error), file=lookup.base) from None
        if found is None:
            return None
        self.index.refresh([found.path])
        if problem := self.index.problems.get(found.path):
            raise CookError(problem.message, file=found.path)
        return self.reference_to(found.path)

    def reference_to(self, path: str) -> FileRef:
        return FileRef(
            path, self.tree.disk_path(path), self.index.states[path].sha256, self.tree.stamps[path][0]
        )

    def on_disk(self, path: str) -> str:
        return self.tree.disk_path(path) if path in self.tree.stamps else path

    def report(self, path: str, problem: Problem) -> None:
        self.problems.setdefault(path, []).append(problem)

    def scan_settings(self, file: File) -> dict[str, Any]:
        return self.settings.for_scan(file.chosen) if file.importer is GLSL else {}

    def _describe(self, path: str, sidecar: Sidecar | None) -> tuple[File, ScanJob | None]:
        importer = self.registry.for_sidecar(path, sidecar.importer if sidecar else "")
        if importer is None:
            assert sidecar
            raise Misconfigured(
                f"there is no importer {sidecar.importer!r} for {posixpath.basename(path)}; "
                f"name {self.registry.for_path(path).name}, or register that type in the SConstruct"
            )
        state = self.index.states[path]
        chosen = self.settings.chosen(path, path, sidecar.settings if sidecar else ())
        if importer is PLAIN:
            size = self.tree.stamps[path][0]
            cost, memory = 0.05 + size / _BYTES_A_MILLISECOND, min(3 * size, _MAX_IN_MEMORY)
            scan = Scan("", (ScannedPart("file", "", state.sha256, (), cost, memory),))
            return File(path, state.sha256, importer, sidecar, chosen, scan), None
        file = File(path, state.sha256, importer, sidecar, chosen, state.scan or _UNSCANNED)
        recipe = importer.module
        if importer.game_type:
            recipe += game_type_version(importer)
        elif importer is GLSL:
            recipe += repr(self.scan_settings(file))
        if file.scan.recipe == recipe and (not file.scan.reads or self._reads_stand(file.scan)):
            return file, None
        return file, ScanJob(self.reference_to(path), importer, self.scan_settings(file), recipe)

    def _reads_stand(self, scan: Scan) -> bool:
        for read in scan.reads:
            try:
                found = self.open(read.lookup, False)
            except CookError:
                return False
            if (read.path, read.sha256) != ((found.path, found.sha256) if found else ("", "")):
                return False
        return True

    def _accept(self, file: File) -> None:
        self.files[file.path] = file
        for warning in file.scan.warnings:
            self.report(file.path, Problem(self.tree.disk_path(file.path), warning, WARNING))
        for read in file.scan.reads:
            if read.consumed and read.path and read.path != file.path:
                self.consumed.add(read.path)
                if (found := self.tree.resolve(read.lookup)) and found.warning:
                    self.report(file.path, Problem(self.on_disk(read.lookup.base), found.warning, WARNING))

    def _fail(self, path: str, *problems: Problem) -> None:
        self.broken.add(path)
        for problem in problems:
            self.report(path, problem)

    def _named_by(self, paths: Iterable[str]) -> list[str]:
        """The files not loaded yet that these refer to. Any file may be the one with a given UUID."""
        wanted = set()
        for path in paths:
            for part in self.files[path].scan.parts if path in self.files else ():
                for reference in part.references:
                    if UUID_PATTERN.fullmatch(reference.target):
                        wanted.update(self.sources)
                    elif reference.lookup.text:
                        try:
                            wanted.add(self.split_reference(reference.lookup)[0])
                        except Misconfigured:
                            continue  # linking reports it
        return sorted(wanted.intersection(self.sources) - self.files.keys() - self.broken)

    def split_reference(self, lookup: Lookup) -> tuple[str, str, str]:
        """The file, the part and any warning. A file's own name may hold `#`, so the whole is tried first."""
        text = lookup.text
        for end in (len(text), *(n for n, character in enumerate(text) if character == "#")):
            if found := self.tree.resolve(Lookup(lookup.base, text[:end], lookup.exported)):
                return found.path, text[end + 1 :], found.warning
        raise self.tree.not_found(lookup)
