"""What a request's entries become on disk: a pak with its chunks, or a file for each one-asset Builder."""

import hashlib
from collections.abc import Callable, Set
from pathlib import Path

from cook_rules.driver.origin import record_origin
from cook_rules.driver.receipt import Outcome
from cook_rules.errors import Problem
from cook_rules.graph.graph import Graph
from cook_rules.graph.rows import Entry, Packable
from cook_rules.graph.selection import named_part
from cook_rules.packing.budgets import check_budgets
from cook_rules.packing.chunks import assign_chunks
from cook_rules.packing.paks import PakSet, Stamps, holds
from cook_rules.store.segment import BlobReader
from cook_rules.store.store import Store
from cook_rules.versions import file_stamp
from zpkg_tools.paks.publish import publish
from zpkg_tools.paks.writer import DamagedPayload

Written = tuple[dict[str, Outcome], Stamps]  # by target, and by path


def outputs_for(graph: Graph, saved: dict[str, Packable], store: Store) -> "PakOutputs | FileOutputs":
    if graph.request.is_pak:
        return PakOutputs(graph, graph.entries.refreshed(saved), store)
    return FileOutputs(graph, store)


class PakOutputs:
    is_whole = True

    def __init__(self, graph: Graph, entries: dict[str, Packable], store: Store) -> None:
        self._graph, self._request, self._store = graph, graph.request, store
        if kinds := graph.request.options.filter:
            entries = {uuid: entry for uuid, entry in entries.items() if entry.record.kind in kinds}
        self._paks = PakSet(graph.request, entries, assign_chunks(graph))
        self.problems = [*self._paks.problems, *check_budgets(graph.rulebook.budgets, self._paks.images)]
        self.contents: dict[str, Set[str]] = {graph.request.target: entries.keys()}

    def is_outdated(self) -> bool:
        return bool(self._paks.outdated(self._graph.published.stamps))

    def publish(self, poll: Callable[[], None]) -> Written:
        target, published, images = Path(self._request.target), self._graph.published, self._paks.images
        published.stamps = self._paks.publish(self._store, published.stamps, poll)
        signatures = {name: image.manifest.fingerprint for name, image in images.items()}
        record_origin(self._request, signatures[target.name])
        outcome = Outcome(self._paks.assets, images[target.name].size, signatures)
        stamps = {str(target.with_name(name)): stamp for name, stamp in published.stamps.items()}
        return {str(target): outcome}, stamps


class FileOutputs:
    """One that has no result is left out, and the others can still be written."""

    def __init__(self, graph: Graph, store: Store) -> None:
        self._store = store
        self._entries: dict[str, Entry] = {}
        for folded, inputs in graph.rulebook.named.items():
            for given in inputs:
                asset = named_part(graph, given, file) if (file := graph.find(folded)) else None
                if asset and asset.uuid not in graph.totals.due.get(asset.kind, ()):
                    self._entries[given.target] = graph.entries[asset.uuid]
        self.is_whole, self.problems = len(self._entries) == len(graph.request.inputs), list[Problem]()
        self.contents: dict[str, Set[str]] = {target: {e.record.uuid} for target, e in self._entries.items()}

    def is_outdated(self) -> bool:
        with BlobReader(self._store.folder) as reader:
            return not all(holds(Path(target), self._payload(reader, target)) for target in self._entries)

    def publish(self, poll: Callable[[], None]) -> Written:
        outcomes = {}
        with BlobReader(self._store.folder) as reader:
            for target in self._entries:
                if not holds(file := Path(target), payload := self._payload(reader, target)):
                    publish(file, [payload], len(payload), poll=poll)
                outcomes[target] = Outcome(1, len(payload), {file.name: hashlib.sha256(payload).hexdigest()})
        return outcomes, {target: file_stamp(target) for target in outcomes}

    def _payload(self, reader: BlobReader, target: str) -> bytes:
        entry = self._entries[target]
        if not ((blob := self._store.find(entry.key, entry.storage)) and reader.is_intact(blob)):
            raise DamagedPayload(entry.record)
        return reader.payload(blob)
