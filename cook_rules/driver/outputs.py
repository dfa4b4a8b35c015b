"""What a request's entries become on disk: a pak with its chunks, or a file for each one-asset Builder."""

import hashlib
from collections.abc import Callable, Set
from pathlib import Path

from cook_rules.driver.origin import record_origin
from cook_rules.driver.receipt import Outcome
from cook_rules.errors import Problem
from cook_rules.graph.chunks import assign_chunks
from cook_rules.graph.graph import Graph
from cook_rules.graph.rows import Entry
from cook_rules.graph.selection import named_part
from cook_rules.packing.budgets import check_budgets
from cook_rules.packing.growth import note_growth
from cook_rules.packing.paks import PakSet, Stamps, holds
from cook_rules.packing.release import is_revisable, lay_out_release, revise_release
from cook_rules.store.segment import BlobReader
from cook_rules.store.store import Store
from cook_rules.versions import file_stamp
from zpkg_tools.paks.assembly import DamagedPayload
from zpkg_tools.paks.listing import Listing
from zpkg_tools.paks.publish import publish

Written = tuple[dict[str, Outcome], Stamps]  # by target, and by path


def outputs_for(graph: Graph, store: Store, listings: dict[str, Listing]) -> "PakOutputs | FileOutputs":
    return PakOutputs(graph, store, listings) if graph.request.is_pak else FileOutputs(graph, store)


class PakOutputs:
    is_whole = True

    def __init__(self, graph: Graph, store: Store, listings: dict[str, Listing]) -> None:
        self._graph, self._request, self._store = graph, graph.request, store
        self._chunk_of = assign_chunks(graph)
        revised = revise_release(graph, self._chunk_of, listings)
        listings.clear()  # they are large, and would not do for another attempt
        self._release = revised or lay_out_release(graph, self._chunk_of)
        self._paks = PakSet(graph.request, self._release)
        self.problems = [*self._release.problems, *check_budgets(graph.rulebook.budgets, self._paks.images)]
        self.problems += note_growth(graph, sum(image.size for image in self._paks.images.values()))

    def count_in(self, target: str, uuids: Set[str]) -> int:
        return len(self._release.entries.keys() & uuids)

    def is_outdated(self) -> bool:
        return bool(self._paks.outdated(self._graph.published.stamps))

    def publish(self, poll: Callable[[], None]) -> Written:
        target, published, images = Path(self._request.target), self._graph.published, self._paks.images
        # If this fails, the next attempt must trust no file.
        earlier_stamps, published.stamps = published.stamps, {}
        published.stamps = self._paks.publish(self._store, earlier_stamps, poll)
        published.changed, published.chunk_of = set(), self._chunk_of
        published.is_revisable = is_revisable(self._request.options)
        self._graph.totals.are_chunks_settled = True
        signatures = {name: image.fingerprint for name, image in images.items()}
        record_origin(self._request, signatures[target.name])
        assets = sum(image.entry_count for image in images.values())
        stamps = {str(target.with_name(name)): stamp for name, stamp in published.stamps.items()}
        return {str(target): Outcome(assets, images[target.name].size, signatures)}, stamps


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

    def count_in(self, target: str, uuids: Set[str]) -> int:
        return int(self._entries[target].record.uuid in uuids)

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
            raise DamagedPayload(entry.record.path)
        return reader.payload(blob)
