"""Cooks tasks into the store, on local workers or on a cluster."""

import math
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from cook_rules.errors import Problem
from cook_rules.store.store import Store
from cook_rules.workers.batching import Task, home_of, make_batches
from cook_rules.workers.messages import BatchResult, CookBatch, CookJob, JobResult
from cook_rules.workers.pool import WorkerDied, WorkerPool
from cook_rules.workers.schedule import run_in_order

if TYPE_CHECKING:
    from cook_rules.workers.cluster import Cluster


def run_cooks(
    tasks: list[Task],
    job_of: Callable[[str], CookJob],
    template: CookBatch,
    store: Store,
    pool: WorkerPool,
    cluster: "Cluster | None",
    poll: Callable[[], None],
) -> Iterator[tuple[JobResult, str]]:
    """Yields each job's result and its worker's name. A failure stops new work unless `keep_going`."""
    workers, failures = pool.worth_using(sum(task.milliseconds for task in tasks)), list[JobResult]()

    def capacity() -> int:
        return cluster.capacity() if cluster else pool.calls_at_once(workers)

    def abort() -> None:
        pool.close()
        if cluster:
            cluster.abort()

    def threads_for(number: int, rivals: int) -> int:
        """A texture spreads over the cores that would idle: near the end, or if it outweighs what follows."""
        if rivals <= workers:
            return pool.cores
        return math.ceil(max(pool.cores / workers, pool.cores * shares[number]))

    def cook(chosen: list[Task], threads: int) -> list[BatchResult]:
        batch, started = template._replace(jobs=[job_of(t.key) for t in chosen], threads=threads), time.time()
        try:
            # A mere copy is not worth a trip.
            if cluster and not any(job.is_large_copy for job in batch.jobs):
                outcome = cluster.cook(batch)
            else:
                outcome = pool.call(batch, max(task.memory for task in chosen), home=home_of(chosen))
        except WorkerDied as death:
            if len(chosen) > 1:
                return [outcome for task in chosen for outcome in cook([task], threads)]
            (job,) = batch.jobs
            path = "#".join(filter(None, (job.source.file.path, job.part)))
            problem = Problem("", f"the worker that cooked {path} {death}")
            return [BatchResult(None, [JobResult(job.key, started, time.time() - started, problem)], "lost")]
        store.add(outcome.segment)
        failures.extend(result for result in outcome.results if result.problem)
        return [outcome]

    batches = make_batches(tasks, capacity())
    shares = batches.shares()
    finished = run_in_order(
        batches.prerequisites,
        [chosen[0].worker for chosen in batches.tasks],
        lambda number, rivals: cook(batches.tasks[number], threads_for(number, rivals)),
        capacity,
        poll,
        abort,
        lambda: template.keep_going or not failures,
    )
    for outcomes in finished:
        yield from ((result, outcome.worker) for outcome in outcomes for result in outcome.results)
