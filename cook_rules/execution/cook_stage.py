"""Cooks stale assets into the store, on local workers or on a cluster."""

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from cook_rules.core.errors import Problem
from cook_rules.execution.batching import make_batches
from cook_rules.execution.jobs import BatchResult, CookBatch, CookJob, JobResult
from cook_rules.execution.pool import WorkerDied, WorkerPool
from cook_rules.execution.schedule import run_in_order
from cook_rules.planning.assets import Asset
from cook_rules.planning.catalog import Catalog
from cook_rules.storage.store import Store, codec_of

if TYPE_CHECKING:
    from cook_rules.execution.cluster import Cluster


class CookStage:
    def __init__(
        self,
        catalog: Catalog,
        store: Store,
        pool: WorkerPool,
        cluster: "Cluster | None",
        compression: str,
        keep_going: bool,
    ) -> None:
        self._catalog, self._store, self._pool, self._cluster = catalog, store, pool, cluster
        self._template = CookBatch([], str(store.folder), compression, codec_of(compression), 1, keep_going)
        self._workers, self._stopped = 1, False

    def run(self, stale: list[Asset], poll: Callable[[], None]) -> Iterator[tuple[JobResult, str]]:
        """Yields each job's result and the worker's name. A failure stops new work unless `keep_going`."""
        self._workers = self._pool.worth_using(sum(asset.part.cost for asset in stale))
        batches = make_batches(stale, self._capacity())
        finished = run_in_order(
            batches.prerequisites,
            lambda number, rivals: self._cook(batches.assets[number], rivals),
            self._capacity,
            poll,
            self._abort,
            lambda: not self._stopped,
        )
        for _, outcomes in finished:
            for outcome in outcomes:
                for result in outcome.results:
                    yield result, outcome.worker

    def _capacity(self) -> int:
        return self._cluster.capacity() if self._cluster else self._pool.calls_at_once(self._workers)

    def _abort(self) -> None:
        self._pool.close()
        if self._cluster:
            self._cluster.abort()

    def _cook(self, assets: list[Asset], rivals: int) -> list[BatchResult]:
        # Near the end there are fewer batches than cores, and a texture then spreads over the idle ones.
        threads = self._pool.cores if rivals <= self._workers else -(-self._pool.cores // self._workers)
        batch = self._template._replace(jobs=[self._job(asset) for asset in assets], threads=threads)
        started = time.time()
        try:
            if self._cluster and self._cluster.takes(batch):
                outcome = self._cluster.cook(batch)
            else:
                outcome = self._pool.call(batch, max(asset.part.memory for asset in assets))
        except WorkerDied as death:
            if len(assets) > 1:
                return [outcome for asset in assets for outcome in self._cook([asset], rivals)]
            problem = Problem("", f"the worker that cooked {assets[0].path} {death}")
            return [
                BatchResult(None, [JobResult(assets[0].key, started, time.time() - started, problem)], "lost")
            ]
        self._store.add(outcome.segment)
        if not batch.keep_going and any(result.problem for result in outcome.results):
            self._stopped = True
        return [outcome]

    def _job(self, asset: Asset) -> CookJob:
        catalog, file = self._catalog, asset.file
        assert asset.recipe
        return CookJob(
            key=asset.key,
            kind=asset.kind,
            part=asset.part.name,
            file=catalog.reference_to(file.path),
            reads={r.lookup: catalog.reference_to(r.path) if r.path else None for r in file.scan.reads},
            importer=file.importer,
            scan_settings=catalog.scan_settings(file),
            settings=asset.recipe.settings,
            links=[
                (
                    link.uuid,
                    link.kind,
                    [material.uuid for material in link.links] if link.kind == "mesh" else [],
                )
                for link in asset.links
            ],
        )
