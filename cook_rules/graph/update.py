"""The one update. It serves the cold cook, the incremental cook, `-n`, `explain` and watch."""

import hashlib
import marshal
from collections.abc import Iterable

from cook_rules.config.rulebook import Rulebook
from cook_rules.config.sidecar import SUFFIX
from cook_rules.errors import SourceChanged
from cook_rules.graph.assets import declare_assets
from cook_rules.graph.examine import Examination, Scanner
from cook_rules.graph.files import relist
from cook_rules.graph.graph import Dirty, Graph
from cook_rules.graph.implied import imply_settings
from cook_rules.graph.keys import assign_keys
from cook_rules.graph.links import ANY_FILE, link_assets
from cook_rules.graph.selection import select_assets
from cook_rules.graph.setup import setup_digest
from cook_rules.graph.survey import CONFIG_NAME, Name, Survey
from cook_rules.importers.registry import LIBRARIES
from cook_rules.parsing.paths import asset_path, disk_name
from cook_rules.versions import library_versions, package_version


def update(
    graph: Graph, survey: Survey, scanner: Scanner, saved: set[Name] | None = None, hold: bool = False
) -> None:
    """Brings the graph into line with the survey.

    `saved` is all that has changed, if that is known. With `hold`, a wanted file that is broken keeps its
    last good assets, and a broken cook.toml its last good rules. If a file is saved while it is scanned,
    SourceChanged is raised once the graph is whole.
    """
    was_whole, graph.is_whole, graph.dirty = graph.is_whole, False, Dirty()
    graph.database.expect_changes()
    graph.survey, setup = survey, graph.totals.setup
    if saved is None or any(name.lower() == CONFIG_NAME for _, name in saved):
        setup = _read_rules(graph, keep_last_good=hold and was_whole)
    if setup != graph.totals.setup:
        _start_over(graph, setup)
    elif saved is None:
        doubted = [graph.name_of(graph.files[file].spellings[0]) for file in graph.totals.doubted]
        changed = survey.changes_since(marshal.loads(graph.blobs["listings"]))
        relist(graph, {*changed, *doubted, *graph.unlisted}, {})
        graph.dirty.files |= graph.totals.broken  # what broke a file may lie outside it, as a lack of memory
    else:
        relist(graph, saved, {})
    examination = Examination(graph, scanner, hold)
    _propagate(graph, examination)
    if graph.dirty.lost_a_lookup and graph.totals.woken:  # rare, and simpler than finding who is to sleep
        _start_over(graph, setup)
        _propagate(graph, examination)
    # What is not wanted must not sway the settings of what is, as it would not in a clean cook.
    while unwanted := [folded for folded in graph.totals.broken if _is_held_in_vain(graph, folded)]:
        graph.dirty = Dirty()
        for folded in unwanted:
            declare_assets(graph, folded, hold=False)
        _propagate(graph, examination)
    # Only now is it known what ships.
    if graph.rulebook.gathered.of_release and not graph.totals.are_chunks_settled:
        graph.dirty = Dirty()
        graph.dirty.files |= graph.rulebook.gathered.of_release
        _propagate(graph, examination)
    if saved is None:
        graph.blobs["listings"], graph.unlisted = marshal.dumps(survey.packed()), set()
    else:
        graph.unlisted |= saved
    graph.is_whole = True
    if examination.changed:
        raise SourceChanged(*examination.changed)


def _propagate(graph: Graph, examination: Examination) -> None:
    while graph.dirty.files or graph.dirty.links:
        files, graph.dirty.files = sorted(graph.dirty.files), set()
        examination.examine(files)
        link_assets(graph)
        _wake_neighbours(graph)
    imply_settings(graph)
    select_assets(graph)
    assign_keys(graph)


def _read_rules(graph: Graph, keep_last_good: bool) -> str:
    """Returns the digest of the setup that they make."""
    rulebook = Rulebook(graph.asked, graph.survey.config_files())
    graph.rule_problems = rulebook.problems
    if rulebook.problems and keep_last_good:
        return graph.totals.setup
    graph.rulebook, graph.request = rulebook, rulebook.request
    rules = ascii([folder.config for folder in rulebook.folders])
    return hashlib.sha256(f"{setup_digest(graph.request)} {rules}".encode()).hexdigest()


def _start_over(graph: Graph, setup: str) -> None:
    """Every file counts as new. It is hashed and scanned again only if it, or what scans it, has changed."""
    earlier = graph.start_over(setup)
    scanners = f"{package_version()} {library_versions(*LIBRARIES)}".encode()
    scanners += ascii([own.name for own in graph.request.types]).encode()  # files name importers by number
    if graph.blobs.get("scanners") != scanners:
        graph.blobs["scanners"], earlier = scanners, {}
    relist(graph, (name for name, _ in graph.survey.files()), earlier)
    folders, gathered = graph.rulebook.folders, graph.rulebook.gathered.values()
    relist(graph, ((folders[own.folder].path, disk_name(own.path)) for own in gathered), earlier)


def doubt(graph: Graph, paths: Iterable[str]) -> None:
    """The next update reads these files again, whatever their stamps say."""
    for folded in filter(graph.find, map(str.casefold, paths)):
        graph.totals.doubted.add(folded)
        graph.files[folded].stamp = None
        graph.database.expect_changes()


def _wake_neighbours(graph: Graph) -> None:
    """The neighbours of a single file are examined only once something refers to them."""
    for _, name in graph.survey.names_in(graph.rulebook.unexamined):
        folded = asset_path(name).casefold()
        is_asleep = (file := graph.find(folded)) and not file.is_examined and not folded.endswith(SUFFIX)
        if is_asleep and (graph.linkers.get(folded) or graph.linkers.get(ANY_FILE)):
            graph.totals.woken.add(folded)
            graph.dirty.files.add(folded)


def _is_held_in_vain(graph: Graph, folded: str) -> bool:
    held = graph.files[folded].assets
    return bool(held) and not any(graph.assets[own_id].is_wanted for own_id in held)
