"""The way out of the graph: jobs for the assets that are due, and entries for their results."""

import hashlib
from functools import lru_cache, partial

import msgspec

from cook_rules.drafts.source import Lookup
from cook_rules.errors import DECISION_PREFIX, LINE_PREFIX, NOTE, NOTE_PREFIX, WARNING, Problem
from cook_rules.graph.envelopes import envelopes_for
from cook_rules.graph.examine import scan_job
from cook_rules.graph.explain import ingredients
from cook_rules.graph.files import file_ref
from cook_rules.graph.gathered import members_read
from cook_rules.graph.graph import Graph, put
from cook_rules.graph.rows import Asset, Entry
from cook_rules.kinds.registry import KINDS
from cook_rules.store.segment import Blob, BlobReader
from cook_rules.store.store import Store
from cook_rules.workers.batching import Task
from cook_rules.workers.messages import CookJob, FileRef, JobLink, ScanJob
from cook_rules.workers.pool import Home
from pakformat.container.manifest import Record
from pakformat.schema.kinds import payload_extension

_MANY_LINKS = 100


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
            is_wanted = any(asset.is_wanted and asset.kind == kind for asset in claimants)
            if not is_wanted:
                uuids.remove(uuid)
                if (entry := graph.entries.get(uuid)) and entry.record.kind == kind:
                    graph.set_entry(uuid, None)
                    totals.cook_warnings.pop(uuid, None)
                    gone.append(uuid)
            elif len(claimants) == 1 and _can_be_cooked(graph, claimants[0]):
                assets.append(claimants[0])
    return sorted(assets, key=lambda asset: (asset.depth, asset.id)), gone


def _can_be_cooked(graph: Graph, asset: Asset) -> bool:
    totals = graph.totals
    return bool(asset.key) and asset.file not in totals.broken and asset.path not in totals.clashes


def task_of(graph: Graph, asset: Asset, homes: dict[str, Home]) -> Task:
    part, needs = graph.part_of(asset), [graph.assets[link].key for link in asset.inputs]
    home = homes.get(graph.disk_path(graph.files[asset.file])) if homes else None
    return Task(asset.key, KINDS[asset.kind].family, asset.file, part.milliseconds, part.memory, needs, home)


class Jobs:
    """Writes jobs. Those of one file share what they say of it."""

    def __init__(self, graph: Graph, store: Store) -> None:
        self._graph, self._store = graph, store
        self._file_of = lru_cache(1)(partial(_file_of, graph))

    def of(self, asset: Asset) -> CookJob:
        graph, (source, reads) = self._graph, self._file_of(asset.file)
        if asset.file in graph.rulebook.gathered:
            reads = {lookup: file_ref(graph, member) for lookup, member in members_read(graph, asset).items()}
        links, entry = _links(graph, asset), graph.entries.get(asset.uuid)
        is_repeat = entry and entry.given and entry.given == _given(graph, asset, links)
        earlier = self._store.find(entry.key, asset.storage) if entry and is_repeat else None
        # A world's envelopes are most of what its job costs, and a copy needs none.
        is_copied_world = earlier and len(links) > _MANY_LINKS and self._will_copy(earlier)
        return CookJob(
            key=asset.key,
            source=source,
            reads=reads,
            part=graph.part_of(asset).name,
            kind=asset.kind,
            settings=graph.recipe(asset).values,
            links=links,
            earlier=earlier,
            storage=asset.storage,
            envelopes=() if is_copied_world else envelopes_for(graph, asset),
        )

    def _will_copy(self, earlier: Blob) -> bool:
        """A farm's workers cannot read our store."""
        with BlobReader(self._store.folder) as reader:
            return not self._graph.request.options.cluster and reader.is_intact(earlier)


def _file_of(graph: Graph, folded: str) -> tuple[ScanJob, dict[Lookup, FileRef | None]]:
    """How the file is read, and the other files that its scan asked for."""
    scan = graph.files[folded].scan
    reads = {
        read.lookup: file_ref(graph, graph.files[read.path.casefold()]) if read.path else None
        for read in (scan.reads if scan else ())
    }
    return scan_job(graph, folded), reads


def _links(graph: Graph, asset: Asset) -> list[JobLink]:
    def seen(link: Asset) -> JobLink:
        if link.id in asset.mentions:
            return link.uuid, "", []
        handed_on = [] if KINDS[link.kind].cascades else graph.links_of(link)
        return link.uuid, link.kind, [own.uuid for own in handed_on]

    return [*map(seen, graph.links_of(asset))] if asset.links else []


def _given(graph: Graph, asset: Asset, links: list[JobLink]) -> str:
    """A digest of all that its cooker is given: the key, less the cascade."""
    if not links or KINDS[asset.kind].always_runs:
        return ""
    given = (graph.part_of(asset).digest, graph.recipe(asset).digest, links, asset.envelope)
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
        # Links that are handed on keep their places, as a mesh's material slots must.
        dependencies=list(dict.fromkeys(dependencies)) if KINDS[asset.kind].cascades else dependencies,
        extension=part.extension or payload_extension(asset.kind, asset.path),
        flags=blob.flags,
        decoded_size=blob.decoded_size,
        crc32=blob.crc32,
        stored_sha256=blob.sha256,
        root=asset.root,
        align=asset.align,
        decisions=decisions_in(blob),
    )
    given, made_of = _given(graph, asset, links), ingredients(graph, asset)
    entry = Entry(record, blob.segment, blob.offset, asset.key, asset.storage, given, made_of)
    graph.set_entry(asset.uuid, entry)
    remarks = [
        _remark(file.path, part.name, text) for text in blob.warnings if not text.startswith(DECISION_PREFIX)
    ]
    put(graph.totals.cook_warnings, asset.uuid, remarks)
    graph.totals.due[asset.kind].remove(asset.uuid)


def decisions_in(blob: Blob) -> dict[str, str]:
    texts = [text.removeprefix(DECISION_PREFIX) for text in blob.warnings if text.startswith(DECISION_PREFIX)]
    return {name: value for name, _, value in (text.partition(" ") for text in texts)}


def _remark(path: str, part_name: str, text: str) -> Problem:
    severity, message = NOTE if text.startswith(NOTE_PREFIX) else WARNING, text.removeprefix(NOTE_PREFIX)
    line = "0"
    if message.startswith(LINE_PREFIX):
        line, _, message = message.removeprefix(LINE_PREFIX).partition(" ")
    return Problem(path, f"{part_name}: {message}" if part_name else message, severity, int(line))


def recall_lost(graph: Graph, segments: set[str], among: dict[str, Entry] | None = None) -> None:
    """Makes due again each entry whose segment the store no longer has."""
    if lost := graph.published.segments.keys() - segments:
        for uuid, entry in (graph.entries.snapshot() if among is None else among).items():
            if entry.segment in lost:
                graph.totals.due.setdefault(entry.record.kind, set()).add(uuid)
