"""The way out of the graph: jobs for the assets that are due, and entries for their results."""

import hashlib

import msgspec

from cook_rules.drafts.source import Lookup
from cook_rules.errors import NOTE, NOTE_PREFIX, WARNING, Problem
from cook_rules.graph.atlases import sprites_on
from cook_rules.graph.examine import file_ref, scan_job
from cook_rules.graph.explain import ingredients
from cook_rules.graph.graph import Graph, put
from cook_rules.graph.rows import WANTED, Asset, Entry
from cook_rules.kinds.registry import KINDS
from cook_rules.store.segment import Blob
from cook_rules.store.store import Store
from cook_rules.workers.batching import Task
from cook_rules.workers.messages import CookJob, FileRef, ScanJob
from cook_rules.workers.pool import Home
from pakformat.container.manifest import Record
from pakformat.schema.kinds import payload_extension


def take_due(graph: Graph) -> tuple[list[Asset], list[str]]:
    """The due assets that can be cooked, each after its links, and the UUIDs whose entries have just gone.

    An asset that cannot be cooked stays due, and keeps its entry.
    """
    assets, gone, totals = [], [], graph.totals
    for kind, uuids in totals.due.items():
        if not graph.request.options.keeps(kind):
            continue
        graph.claims.many(uuids)
        for uuid in sorted(uuids):
            claimants = [graph.assets[own_id] for own_id in graph.claims.get(uuid) or ()]
            if not any(asset.marks & WANTED and asset.kind == kind for asset in claimants):
                uuids.remove(uuid)
                if (entry := graph.entries.get(uuid)) and entry.record.kind == kind:
                    graph.set_entry(uuid, None)
                    totals.cook_warnings.pop(uuid, None)
                    gone.append(uuid)
            elif len(claimants) == 1 and claimants[0].key and claimants[0].file not in totals.broken:
                assets += claimants * (claimants[0].path not in totals.clashes)
    return sorted(assets, key=lambda asset: (asset.depth, asset.id)), gone


def task_of(graph: Graph, asset: Asset, homes: dict[str, Home]) -> Task:
    part, needs = graph.part_of(asset), [graph.assets[link].key for link in asset.inputs]
    home = homes.get(graph.disk_path(graph.files[asset.file])) if homes else None
    return Task(asset.key, KINDS[asset.kind].family, asset.file, part.milliseconds, part.memory, needs, home)


class Jobs:
    """Writes jobs. Those of one file share what they say of it."""

    def __init__(self, graph: Graph, store: Store) -> None:
        self._graph, self._store = graph, store
        self._last: tuple[str, ScanJob, dict[Lookup, FileRef | None]] | None = None

    def of(self, asset: Asset) -> CookJob:
        graph, last = self._graph, self._last
        if last is None or last[0] != asset.file:
            file = graph.files[asset.file]
            reads = file.scan.reads if file.scan else ()
            found = {
                r.lookup: file_ref(graph, graph.files[r.path.casefold()]) if r.path else None for r in reads
            }
            last = self._last = asset.file, scan_job(graph, asset.file), found
        part, links, entry = graph.part_of(asset), _links(graph, asset), graph.entries.get(asset.uuid)
        is_repeat = entry and entry.given and entry.given == _given(graph, asset, links)
        earlier = self._store.find(entry.key, asset.storage) if entry and is_repeat else None
        _, source, found = last
        if asset.file in graph.rulebook.atlases:
            found = {lookup: file_ref(graph, sprite) for lookup, sprite in sprites_on(graph, asset).items()}
        return CookJob(
            asset.key,
            source,
            found,
            part.name,
            asset.kind,
            graph.recipe(asset).values,
            links,
            earlier,
            asset.storage,
        )


def _links(graph: Graph, asset: Asset) -> list[tuple[str, str, list[str]]]:
    def seen(link: Asset) -> tuple[str, str, list[str]]:
        if link.id in asset.mentions:
            return link.uuid, "", []
        return (
            link.uuid,
            link.kind,
            [] if KINDS[link.kind].cascades else [m.uuid for m in graph.links_of(link)],
        )

    return [*map(seen, graph.links_of(asset))] if asset.links else []


def _given(graph: Graph, asset: Asset, links: list[tuple[str, str, list[str]]]) -> str:
    """A digest of all that its cooker is given: the key, less the cascade."""
    if not links or KINDS[asset.kind].always_runs:
        return ""
    given = (graph.part_of(asset).digest, graph.recipe(asset).digest, links)
    return hashlib.sha256(msgspec.msgpack.encode(given)).hexdigest()[:32]


def settle(graph: Graph, asset: Asset, blob: Blob) -> None:
    """Makes this result the asset's entry."""
    file, part, links = graph.files[asset.file], graph.part_of(asset), _links(graph, asset)
    dependencies = [uuid for uuid, _, _ in links]
    record = Record(
        uuid=asset.uuid,
        offset=0,
        size=blob.size,
        sha256=file.sha256 or "",
        kind=asset.kind,
        path=asset.path,
        # A mesh's are its material slots, in order.
        dependencies=list(dict.fromkeys(dependencies)) if KINDS[asset.kind].cascades else dependencies,
        extension=part.extension or payload_extension(asset.kind, asset.path),
        flags=blob.flags,
        decoded_size=blob.decoded_size,
        crc32=blob.crc32,
        stored_sha256=blob.sha256,
        root=asset.root,
        align=asset.align,
    )
    made_of = (asset.key, asset.storage, _given(graph, asset, links), ingredients(graph, asset))
    graph.set_entry(asset.uuid, Entry(record, blob.segment, blob.offset, *made_of))
    prefix = f"{part.name}: " if part.name else ""
    put(
        graph.totals.cook_warnings,
        asset.uuid,
        [
            Problem(
                file.path,
                prefix + text.removeprefix(NOTE_PREFIX),
                NOTE if text.startswith(NOTE_PREFIX) else WARNING,
            )
            for text in blob.warnings
        ],
    )
    graph.totals.due[asset.kind].remove(asset.uuid)


def recall_lost(graph: Graph, segments: set[str], among: dict[str, Entry] | None = None) -> None:
    """Makes due again each entry whose segment the store no longer has."""
    if lost := graph.published.segments.keys() - segments:
        for uuid, entry in (graph.entries.snapshot() if among is None else among).items():
            if entry.segment in lost:
                graph.totals.due.setdefault(entry.record.kind, set()).add(uuid)
