"""The files of all inputs as one namespace of asset paths: their rows, their hashes, and finding one."""

import hashlib
import os
import posixpath
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import NamedTuple

from cook_rules.config.gathered import Gathered
from cook_rules.config.litter import is_litter
from cook_rules.config.secrets import names_file, secret_in
from cook_rules.config.sidecar import SUFFIX, parse_sidecar
from cook_rules.drafts.source import Lookup
from cook_rules.errors import CookError, Misconfigured, Problem, problem_from
from cook_rules.graph.graph import FILE_NAMES, Graph, flag
from cook_rules.graph.rows import File
from cook_rules.graph.sets import regroup
from cook_rules.graph.survey import CONFIG_NAME, Name, Stamp
from cook_rules.parsing.paths import asset_path, disk_name, is_url, locate, normalize
from cook_rules.workers.messages import FileRef
from pakformat.container.layout import MAX_ENTRY_SIZE
from zpkg_tools.console import slashed

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_BLOCK = 1 << 18
_FILES_A_POLL = 100


class _Spelling(NamedTuple):
    """One file on disk. Of several with one folded path, the least counts."""

    is_left_out: bool
    folder: int
    name: str
    path: str
    patterns: tuple[int, ...]
    fault: str
    stamp: Stamp
    is_included: bool = False


def relist(graph: Graph, names: Iterable[Name], earlier: dict[str, File]) -> None:
    """Gives these names the rows that the survey calls for. They are read again unless `earlier` knows them."""
    numbers = {folder.path: number for number, folder in enumerate(graph.rulebook.folders)}
    for folder, name in names:
        path, number = asset_path(name), numbers[folder]
        if (file := graph.files.get(folded := path.casefold())) is None:
            file = graph.files[folded] = File()
        before, own = (file.path, file.is_left_out), (number, name.encode(*FILE_NAMES))
        others = [(other[0], graph.name_of(other)[1]) for other in file.spellings if other != own]
        _describe(graph, file, [*others, (number, name)], graph.rulebook.gathered.get(folded))
        matters = not file.is_left_out or (folded == CONFIG_NAME and file.spellings)
        flag(graph.totals.doubted, folded, matters and not file.stamp)
        graph.totals.secrets.discard(folded)
        if old := earlier.get(folded):
            file.importer, file.sidecar = old.importer, old.sidecar
            file.scan, file.scanned, file.listed = old.scan, old.scanned, old.listed
            if file.stamp and file.stamp == old.stamp and not old.read_fault:
                file.sha256, file.as_sidecar, file.secret = old.sha256, old.as_sidecar, old.secret
        partner = folded.removesuffix(SUFFIX) if folded.endswith(SUFFIX) else folded + SUFFIX
        graph.dirty.files.update((folded, partner))
        graph.dirty.files.update(graph.readers.get(folded) or ())
        if before != (file.path, file.is_left_out):
            graph.dirty.links.update(graph.linkers.get(folded) or ())
            regroup(graph, "" if before[1] else before[0], "" if file.is_left_out else file.path)


def _describe(graph: Graph, file: File, names: list[tuple[int, str]], gathered: Gathered | None) -> None:
    """A file with no spelling has gone. Its row stays, as left out, until its assets have gone too."""
    folders, found, patterns = graph.rulebook.folders, [], tuple[int, ...]()
    for number, name in set(names) if gathered else names:  # a file may be spelled just as it is
        if stamp := graph.survey.stamp((folders[number].path, name)):
            found.append(_spelling(graph, number, name, stamp))
    found.sort()
    if gathered:
        found.insert(0, _gathered_spelling(gathered, found))
    file.spellings = []
    for spelling in found:
        patterns += spelling.patterns
        file.spellings.append((spelling.folder, spelling.name.encode(*FILE_NAMES)))
    graph.count_matches(file.patterns, patterns)
    file.patterns = patterns
    file.sha256 = file.read_fault = file.as_sidecar = file.name_fault = file.stamp = None
    file.path, file.is_left_out = (found[0].path, found[0].is_left_out) if found else ("", True)
    file.secret, file.is_included = "", bool(found) and found[0].is_included
    if not found:
        return
    first = found[0]
    if gathered:
        file.sha256 = ""  # there is nothing to read
    file.size, file.stamp = first.stamp[0], first.stamp if graph.survey.is_settled(first.stamp) else None
    file.name_fault = Problem(file.path, first.fault) if first.fault and not first.is_left_out else None
    for other in () if gathered else found[1:]:
        if not other.is_left_out and (folders[other.folder].is_packed or _is_named(graph, other)):
            twin = asset_path(slashed(graph.survey.disk_path((folders[other.folder].path, other.name))))
            cause = f"it has the same asset path as {twin}, as lookups ignore letter case"
            file.name_fault = Problem(file.path, f"{cause}; rename one of them")


def _spelling(graph: Graph, number: int, name: str, stamp: Stamp) -> _Spelling:
    folder, path, fault = graph.rulebook.folders[number], asset_path(name), ""
    folded = path.casefold()
    if "\ufffd" in path and "\ufffd".encode() not in os.fsencode(name):
        fault = "its name is not UTF-8; rename it"
    elif "\\" in name and {"", ".", ".."} & set(path.split("/")):
        fault = "its backslashes count as slashes, so its name is no path in the asset folder; rename it"
    excluded, included = folder.excludes.matching(path), folder.includes.matching(path.removesuffix(SUFFIX))
    is_unasked_litter = is_litter(folded) and not included and not fault
    is_left_out = is_unasked_litter or bool(excluded) or folded == CONFIG_NAME
    is_included = any(names_file(graph.rulebook.patterns[pattern].text, path) for pattern in included)
    spelling = _Spelling(is_left_out, number, name, path, excluded + included, fault, stamp, is_included)
    return spelling._replace(is_left_out=False) if is_left_out and _is_named(graph, spelling) else spelling


def _gathered_spelling(gathered: Gathered, rivals: list[_Spelling]) -> _Spelling:
    path, is_taken = gathered.path, any(not rival.is_left_out for rival in rivals)
    other_cure = f", or change the path in {CONFIG_NAME}" if gathered.member_importer else ""
    fault = f"a file and the {gathered.noun} both have this path; rename the file{other_cure}"
    return _Spelling(False, gathered.folder, disk_name(path), path, (), fault * is_taken, (0, 0, 0, 0))


def _is_named(graph: Graph, spelling: _Spelling) -> bool:
    place = (graph.rulebook.folders[spelling.folder].path, spelling.name)
    inputs = graph.rulebook.named.get(spelling.path.casefold(), ())
    return any((given.folder, given.file) == place for given in inputs)


def read_files(graph: Graph, files: list[File], threads: int, poll: Callable[[], None]) -> None:
    """Afterwards each has its hash, or a fault. Threads pay only for large files, which free the interpreter."""
    unread = [file for file in files if file.sha256 is None]
    large = sorted((file for file in unread if file.size > _BLOCK), key=lambda file: -file.size)
    with ThreadPoolExecutor(threads) as pool:
        hashing = pool.map(lambda file: read_file(graph, file, poll), large)
        for number, file in enumerate(file for file in unread if file.size <= _BLOCK):
            if number % _FILES_A_POLL == 0:
                poll()
            read_file(graph, file, poll)
        list(hashing)


def read_file(graph: Graph, file: File, poll: Callable[[], None]) -> None:
    try:
        if file.size > MAX_ENTRY_SIZE:
            raise CookError("it is larger than 4 GiB, the limit for one entry; split it or exclude it")
        is_sidecar = file.path[-len(SUFFIX) :].lower() == SUFFIX
        # A bare descriptor, as a file object costs more system calls than a small file needs in all.
        name = graph.name_of(file.spellings[0])
        handle = os.open(path := graph.survey.disk_path(name), os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            block = os.read(handle, max(file.size, 0) + 1 if is_sidecar or file.size < _BLOCK else _BLOCK)
            digest, is_whole = hashlib.sha256(block), len(block) == file.size < _BLOCK
            rest = iter(()) if is_whole else _hashed_blocks(handle, digest.update, poll)
            # Judged by the very bytes that are hashed, so no save can come between the two.
            secret = secret_in(path, chain([block], rest), graph.survey.may_be_link(name))
            if _LFS_POINTER in block[: len(_LFS_POINTER) + 3]:
                raise CookError("it is a Git LFS pointer, not the asset; run `git lfs pull`")
            file.as_sidecar = parse_sidecar(block) if is_sidecar else None
            for _ in rest:  # what the screen did not need
                pass
        finally:
            os.close(handle)
        file.secret, file.sha256 = secret, digest.hexdigest()  # as one, since a scan's thread may read it too
    except OSError as error:
        cure = (
            "mend the link" if file.size < 0 else "check its permissions, and that no program has it locked"
        )
        if isinstance(error, PermissionError):  # a lock on Windows ends with no change of stamp
            graph.totals.doubted.add(file.path.casefold())
            graph.refused.add(graph.name_of(file.spellings[0]))
        file.read_fault = Problem(file.path, f"it cannot be read ({error.strerror}); {cure}")
    except CookError as error:
        file.read_fault = problem_from(error, file.path)
    file.sha256 = file.sha256 or ""


def _hashed_blocks(handle: int, update: Callable[[bytes], None], poll: Callable[[], None]) -> Iterator[bytes]:
    while block := os.read(handle, _BLOCK):
        update(block)
        poll()
        yield block


def file_ref(graph: Graph, file: File) -> FileRef:
    return FileRef(file.path, graph.disk_path(file), file.sha256 or "", file.size, file.made)


class Resolved(NamedTuple):
    folded: str
    file: File
    warning: str = ""


def resolve(graph: Graph, lookup: Lookup, tried: list[str]) -> Resolved | None:
    """The file that a reference names, alike on every system. Adds each name that it looks up to `tried`."""
    if path := locate(lookup.base, lookup.text):
        tried.append(folded := path.casefold())
        if file := graph.find(folded):
            if file.path == path:
                return Resolved(folded, file)
            warning = f"it refers to {lookup.text}, which is {file.path} on disk; correct the letter case"
            return Resolved(folded, file, warning)
    if lookup.exported and not is_url(lookup.text):
        # An exporter's path is cut down until what is left lies beside the model.
        pieces = [piece for piece in normalize(lookup.text).split("/") if piece not in ("", ".", "..")]
        for start in range(len(pieces)):
            tried.append(folded := posixpath.join(posixpath.dirname(lookup.base), *pieces[start:]).casefold())
            if file := graph.find(folded):
                warning = f"it refers to {lookup.text}, so {file.path} is used; export with relative paths"
                return Resolved(folded, file, warning)
    if path is None:
        cure = "move that file in and refer to it by a relative path"
        message = f"it refers to {lookup.text}, which is outside the asset folder; {cure}"
        raise Misconfigured(message, file=lookup.base)
    return None


def not_found(graph: Graph, lookup: Lookup) -> Misconfigured:
    path = locate(lookup.base, lookup.text) or lookup.text
    if (file := graph.files.get(path.casefold())) and file.spellings:
        why = f" as it is {file.secret}" if file.secret else ""
        cause = f"{path}, which is left out{why}; see include and exclude in cook.toml"
    else:
        named = path if path == lookup.text else f"{lookup.text} ({path})"
        cause = f"{named}, which does not exist; add it or correct the reference"
    return Misconfigured(f"it refers to {cause}", file=lookup.base)
