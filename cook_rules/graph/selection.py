"""Which assets are wanted: the seeds that the request picks, and all that those reach."""

from cook_rules.config.request import Input
from cook_rules.drafts.source import PLAIN_KIND
from cook_rules.graph.examine import is_consumed
from cook_rules.graph.graph import Graph, flag, tally
from cook_rules.graph.rows import Asset, File
from cook_rules.graph.wanted import spread_wanted
from cook_rules.kinds.registry import KINDS


def select_assets(graph: Graph) -> None:
    for asset in graph.existing(graph.dirty.seeds):
        _select(graph, asset)
    for asset in spread_wanted(graph):
        tally(graph.totals.wanted, asset.kind, 1 if asset.is_wanted else -1)
        graph.totals.are_chunks_settled = False
        graph.make_due(asset)


def _select(graph: Graph, asset: Asset) -> None:
    rulebook, file = graph.rulebook, graph.files[asset.file]
    importer = graph.importer_of(file)
    stands_for_file = KINDS[asset.kind].stands_for_file(asset.path[len(file.path) + 1 :])
    picking = rulebook.selecting.matching(asset.path, *([file.path] if stands_for_file else []))
    patterns = asset.rules + picking + rulebook.budgeted.matching(file.path, asset.path)
    graph.count_matches(asset.patterns, patterns)
    chosen = graph.chosen(asset)
    describes_release = asset.file in rulebook.gathered.of_release
    chunk = None if describes_release else chosen.values.get("chunk")
    packing = chosen.storage, chosen.values.get("align", 0)
    if packing != (asset.storage, asset.align):
        asset.storage, asset.align = packing
        graph.make_due(asset)
    graph.totals.chunked += bool(chunk) - bool(asset.chunk)
    placing = asset.patterns, asset.chunk, asset.root
    asset.patterns, asset.chunk = patterns, chunk
    is_packed, is_seed = graph.folder_of(file).is_packed, False
    if is_packed:
        picking = _not_as_a_member(graph, asset, picking) if picking and rulebook.gathered else picking
        asset.root = max([rulebook.patterns[number].role for number in picking]) if picking else ""
        if describes_release:
            asset.root = "always"
        is_seed = bool(asset.root) or not (rulebook.has_roots or is_part_of_another(graph, asset.file))
    else:
        asset.root = ""
    graph.totals.are_chunks_settled &= placing == (asset.patterns, asset.chunk, asset.root)
    for given in rulebook.named.get(asset.file, ()) if not asset.is_variant else ():
        is_seed |= not given.kind or (asset.kind == given.kind and named_part(graph, given, file) is asset)
    is_unused = importer.unused_warning and is_packed and not (is_seed or rulebook.has_roots)
    flag(graph.totals.unused_libraries, asset.id, is_unused and not is_consumed(graph, asset.file))
    if is_seed != asset.is_seed:
        asset.is_seed = is_seed
        graph.dirty.wanted.add(asset.id)


def _not_as_a_member(graph: Graph, asset: Asset, picking: tuple[int, ...]) -> tuple[int, ...]:
    """A pattern that keeps a gathered asset does not ask for its members a second time."""
    gathered = graph.rulebook.gathered
    readers = graph.readers.get(asset.file) or {}
    paths = [gathered[name].path for name, consumes in readers.items() if consumes and name in gathered]
    served = graph.rulebook.selecting.matching(*paths)
    return tuple(number for number in picking if number not in served)


def is_part_of_another(graph: Graph, folded: str) -> bool:
    file = graph.files[folded]
    is_library = graph.importer_of(file).is_library or any(part.is_library for part in file.parts[:1])
    is_kept = graph.importer_of(file).keeps_cooked and any(part.kind != PLAIN_KIND for part in file.parts)
    return is_library or (is_consumed(graph, folded) and not is_kept)


def named_part(graph: Graph, given: Input, file: File) -> Asset | None:
    """The asset that a one-asset Builder means."""
    parts = file.parts if file.assets else ()
    of_kind = [number for number, part in enumerate(parts) if part.kind == given.kind]
    if given.part or len(of_kind) != 1:
        of_kind = [number for number in of_kind if parts[number].name == given.part]
    return graph.assets[file.assets[of_kind[0]]] if of_kind else None


def is_wanted_itself(graph: Graph, folded: str) -> bool:
    """Whether a broken file would give a seed."""
    rulebook, file = graph.rulebook, graph.files[folded]
    if folded in rulebook.named:
        return True
    if not graph.folder_of(file).is_packed:
        return False
    is_picked = bool(rulebook.selecting.matching(file.path))
    return is_picked or not (rulebook.has_roots or is_consumed(graph, folded))
