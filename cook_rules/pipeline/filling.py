"""Gets a plan's assets into the store: from another compression, from the shared cache, or by cooking."""

import contextlib
import hashlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from cook_rules.core.errors import WARNING, Problem
from cook_rules.core.options import Options
from cook_rules.execution.cook_stage import CookStage
from cook_rules.execution.jobs import MAX_COMPRESSED_FILE
from cook_rules.execution.pool import WorkerPool
from cook_rules.importers.registry import PLAIN
from cook_rules.pipeline.explain import explain
from cook_rules.pipeline.reporter import Reporter
from cook_rules.pipeline.state import State
from cook_rules.pipeline.trace import Trace
from cook_rules.planning.assets import Asset
from cook_rules.planning.catalog import Catalog
from cook_rules.storage.store import Store, Stored, codec_of

if TYPE_CHECKING:
    from cook_rules.execution.cluster import Cluster
    from cook_rules.storage.shared_cache import SharedCache


class StoreFiller:
    """`cooked` and `fetched` gather keys over all the attempts of one cook."""

    def __init__(
        self,
        options: Options,
        state: Callable[[], State],
        pool: WorkerPool,
        reporter: Reporter,
        poll: Callable[[], None],
        keep_going: bool,
    ) -> None:
        self._options, self._state, self._pool, self._reporter = options, state, pool, reporter
        self._poll, self._keep_going = poll, keep_going
        self.codec = codec_of(options.compression)
        self.cooked: set[str] = set()
        self.fetched: set[str] = set()

    def fill(
        self, store: Store, catalog: Catalog, assets: list[Asset], trace: Trace, problems: list[Problem]
    ) -> None:
        """Adds the failures to `problems`, and the warnings of every asset, however old its result."""
        blobs = store.blobs(self.codec)
        stale = [asset for asset in assets if asset.key not in blobs]
        if other := {a.key: s for a in stale if (s := store.find_any(a.key)) and _can_recompress(a, s)}:
            with trace.stage("recompress"):
                store.recompress(list(other.values()), self._options.compression, self._poll)
        if cache := self._open_cache(store):
            with trace.stage("fetch"):
                missing = sorted({asset.key for asset in stale if asset.key not in blobs})
                cache.fetch(missing, self.codec)
                self.fetched.update(key for key in missing if key in blobs)
                self._state().shared.update(blobs[key][0] for key in missing if key in blobs)
        stale = [asset for asset in stale if asset.key not in blobs]
        self._reporter.plan(len(assets), len(stale))
        with trace.stage("cook"):
            if stale:
                self._cook(store, catalog, stale, trace, problems)
        self._reporter.end_progress()
        present = [(asset, stored) for asset in assets if (stored := blobs.get(asset.key))]
        store.mark_used({name for _, (name, _) in present})
        for asset, (_, blob) in present:
            for text in blob.warnings:
                message = f"{asset.part.name}: {text}" if asset.part.name else text
                problems.append(Problem(catalog.on_disk(asset.file.path), message, WARNING))
        if cache:
            with trace.stage("push"):
                self._push(store, cache, [stored for _, stored in present])
            problems += [Problem("", cache.warning, WARNING)] if cache.warning else []

    def _cook(
        self, store: Store, catalog: Catalog, stale: list[Asset], trace: Trace, problems: list[Problem]
    ) -> None:
        sharing: dict[str, list[Asset]] = {}
        for asset in stale:
            sharing.setdefault(asset.key, []).append(asset)
        history = self._state().load_history() if self._options.explain else None
        with self._open_cluster(stale, problems) as cluster:
            stage = CookStage(
                catalog, store, self._pool, cluster, self._options.compression, self._keep_going
            )
            for result, worker in stage.run([assets[0] for assets in sharing.values()], self._poll):
                assets = sharing[result.key]
                trace.add(worker, assets[0].path, assets[0].kind, result.started, result.seconds)
                for asset in assets:
                    if problem := result.problem:
                        problems.append(
                            problem._replace(file=catalog.on_disk(problem.file or asset.file.path))
                        )
                    else:
                        self.cooked.add(asset.key)
                        reason = explain(asset, history) if history else ""
                        self._reporter.cooked(asset, result.seconds, reason)

    @contextlib.contextmanager
    def _open_cluster(self, stale: list[Asset], problems: list[Problem]) -> "Iterator[Cluster | None]":
        if not self._options.cluster:
            yield None
            return
        from cook_rules.execution.cluster import Cluster

        def warn(message: str) -> None:
            problems.append(Problem("", message, WARNING))

        recipes = {asset.recipe: asset.kind for asset in stale if asset.recipe}
        needs = [(kind, recipe.settings, recipe.tools) for recipe, kind in recipes.items()]
        with contextlib.closing(
            Cluster(self._options.cluster, needs, self._options.compression, warn)
        ) as farm:
            yield farm

    def _open_cache(self, store: Store) -> "SharedCache | None":
        if not self._options.cache:
            return None
        from cook_rules.storage.shared_cache import SharedCache

        state, location = self._state(), hashlib.sha256(ascii(self._options.cache).encode()).hexdigest()
        if state.cache != location:
            state.cache, state.shared = location, set()
        return SharedCache(self._options.cache, self._options.cache_readonly, store, self._poll)

    def _push(self, store: Store, cache: "SharedCache", present: list[Stored]) -> None:
        """Also sends what was cooked before this cache was named, or while it was down."""
        state = self._state()
        unshared = {blob.key: (name, blob) for name, blob in present if name not in state.shared}
        if cache.push(list(unshared.values())):
            state.shared = (state.shared | {name for name, _ in present}) & store.segment_names


def _can_recompress(asset: Asset, stored: Stored) -> bool:
    return asset.file.importer is not PLAIN or stored[1].decoded_size <= MAX_COMPRESSED_FILE
