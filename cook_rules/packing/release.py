"""Lays the graph's entries out as a base pak and its chunks: afresh, or as revisions of the last cook's."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from cook_rules.config.options import Options
from cook_rules.config.request import Request
from cook_rules.errors import WARNING, Problem
from cook_rules.graph.chunks import BASE
from cook_rules.graph.graph import Graph
from cook_rules.graph.rows import Packable
from cook_rules.versions import file_stamp
from pakformat import Pak, PakError
from pakformat.container import layout
from pakformat.container.manifest import Manifest, Record
from zpkg_tools.paks.chunks import chunk_manifest, chunk_path, published_chunks
from zpkg_tools.paks.listing import Listing
from zpkg_tools.paks.revision import RevisedPak
from zpkg_tools.paks.stored import StoredBytes
from zpkg_tools.paks.writer import PakImage

Image = PakImage | RevisedPak

# A revision pays about ten times as much for an entry that changed as a fresh layout does.
_MOST_CHANGES = 2000


class Release(NamedTuple):
    # By chunk. The base is last, as it names the others and so makes the release the new one.
    images: dict[str, Image]
    entries: Mapping[str, Packable]  # by UUID; a revision has only those that changed
    kept: Mapping[str, StoredBytes] = {}  # by chunk: where a filter's cook finds the other kinds' payloads
    problems: Iterable[Problem] = ()


def lay_out_release(graph: Graph, chunk_of: dict[str, str]) -> Release:
    request, entries, problems = graph.request, graph.all_entries(), list[Problem]()
    if kinds := request.options.filter:
        entries = {uuid: entry for uuid, entry in entries.items() if entry.record.kind in kinds}
    groups: dict[str, list[Record]] = {BASE: []}
    for uuid, entry in entries.items():
        groups.setdefault(chunk_of.get(uuid, BASE), []).append(entry.record)
    kept = _keep_other_kinds(request, groups, problems) if kinds else {}

    def lay_out(chunk: str, manifest: Manifest) -> Image:
        manifest.records = groups[chunk]
        return PakImage(manifest)

    return Release(_images(request.options, groups, lay_out), entries, kept, problems)


def read_listings(graph: Graph) -> dict[str, Listing]:
    """By chunk, of the last cook's paks that can be revised. It needs no update, and so can run beside one."""
    listings, published = {}, graph.published
    for chunk in {BASE, *published.chunk_of.values()} if published.is_revisable else ():
        if _is_as_published(graph, path := chunk_path(Path(graph.request.target), chunk)):
            with contextlib.suppress(PakError), Pak(path) as pak:
                listings[chunk] = Listing(pak)
    return listings


def revise_release(graph: Graph, chunk_of: dict[str, str], listings: dict[str, Listing]) -> Release | None:
    """None unless the paks are as the last cook left them, and little has changed since. Uses the listings up."""
    published, options, target = graph.published, graph.request.options, Path(graph.request.target)
    paths = {chunk: chunk_path(target, chunk) for chunk in {BASE, *chunk_of.values()}}
    if not (published.is_revisable and is_revisable(options)):
        return None
    if not all(chunk in listings and _is_as_published(graph, path) for chunk, path in paths.items()):
        return None
    changed = published.changed | {uuid for uuid, _ in chunk_of.items() ^ published.chunk_of.items()}
    if len(changed) > _MOST_CHANGES:
        return None
    entries = {entry.record.uuid: entry for entry in graph.entries.many(changed) if entry}
    changes: dict[str, dict[str, Record | None]] = {}
    for uuid in changed:
        changes.setdefault(published.chunk_of.get(uuid, BASE), {})[uuid] = None
        if uuid in entries:
            changes.setdefault(chunk_of.get(uuid, BASE), {})[uuid] = entries[uuid].record

    def revise(chunk: str, header: Manifest) -> Image:
        with Pak(paths[chunk]) as earlier:
            return RevisedPak(earlier, listings.pop(chunk), header, changes.get(chunk, {}))

    try:
        return Release(_images(options, paths, revise), entries)
    except PakError:
        return None


def is_revisable(options: Options) -> bool:
    """Whether a cook with these packs every entry, in the order of their paths."""
    return not options.filter and options.layout == "path"


def _is_as_published(graph: Graph, pak: Path) -> bool:
    return bool(stamp := file_stamp(pak)) and graph.published.stamps.get(pak.name) == stamp


def _images(
    options: Options, chunks: Iterable[str], lay_out: Callable[[str, Manifest], Image]
) -> dict[str, Image]:
    """`lay_out` is given each pak's chunk, and its manifest with no records."""
    base = Manifest(
        version=layout.VERSION,
        index=layout.INDEX_VERSION,
        platform=options.platform,
        stamp=options.stamp,
        partial=bool(options.filter),
        layout="" if options.layout == "path" else options.layout,
        preset="" if options.preset == "default" else options.preset,
        chunks=sorted(filter(None, chunks)),
        records=[],
    )
    images = {chunk: lay_out(chunk, chunk_manifest(base, chunk, [])) for chunk in base.chunks}
    base.chunk_fingerprints = [image.fingerprint for image in images.values()]
    return images | {BASE: lay_out(BASE, base)}


def _keep_other_kinds(
    request: Request, groups: dict[str, list[Record]], problems: list[Problem]
) -> dict[str, StoredBytes]:
    """Adds to the groups what the paks on disk have of the kinds that the filter leaves out."""
    kept = {}
    taken = {name for records in groups.values() for r in records for name in (r.uuid, r.path.casefold())}
    for chunk, pak in _intact_old_paks(request, problems):
        kept[chunk] = StoredBytes(pak)
        for record in pak.records:
            is_taken = record.uuid in taken or record.path.casefold() in taken
            if not (is_taken or request.options.keeps(record.kind)):
                groups.setdefault(chunk, []).append(record)
    return kept


def _intact_old_paks(request: Request, problems: list[Problem]) -> Iterator[tuple[str, Pak]]:
    target = Path(request.target)
    for chunk in (BASE, *published_chunks(target)):
        if (path := chunk_path(target, chunk)).exists():
            try:
                with Pak(path, platform=request.options.platform) as pak:
                    if pak.fingerprint and pak.manifest:
                        yield chunk, pak
            except PakError:
                cause = "it is damaged or for another platform, so none of it is kept"
                problems.append(Problem(str(path), f"{cause}; cook without filter", WARNING))
