"""Runs batches on Dask workers. Sources travel with the job and results travel back: no shared disk."""

import asyncio
import contextlib
import logging
import os
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from cook_rules.errors import MISCONFIGURED, Misconfigured, SourceChanged, missing_extra
from cook_rules.store.cache_backend import redact
from cook_rules.store.storage import Storage
from cook_rules.versions import package_version
from cook_rules.workers.inside import remote
from cook_rules.workers.inside.reading import read_checked
from cook_rules.workers.messages import BatchResult, CookBatch, FileRef, JobResult
from cook_rules.workers.pool import WorkerDied
from cook_rules.workers.roster import Member, Roster
from cook_rules.workers.schedule import POLL_SECONDS
from zpkg_tools.paks.publish import temporary_beside

_CONNECT_SECONDS = 5
_ATTEMPTS = 3
_LARGE_SOURCE = 1 << 20  # it is sent by itself and once, as each texture of a model is a batch
_KEPT_SOURCES = 256 << 20
_UPLOADS = 4  # more would only hold more in memory, and make the first arrive later


class Cluster:
    """`needs` holds a kind, its settings and the tools that its keys name, for each recipe to be cooked.

    `patience` is how many seconds the scheduler may be silent, or have no workers. A transfer has no limit.
    """

    def __init__(
        self,
        address: str,
        needs: list[remote.Need],
        storages: set[Storage],
        warn: Callable[[str], None],
        patience: float,
    ) -> None:
        try:
            import distributed
        except ImportError:
            raise missing_extra("cluster=", "cluster") from None
        # Dask gives the second a level of its own. The others show the traceback of each broken connection.
        for logger in ("distributed", "distributed.client", "asyncio", "tornado.application"):
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", module="distributed")  # its advice is for the authors of graphs
        self._wanted = (needs, storages, remote.describe_reader(storages))
        self._connect_seconds = min(patience, _CONNECT_SECONDS)
        try:
            self._client = distributed.Client(address, timeout=self._connect_seconds, set_as_default=False)
        except (OSError, ValueError):
            message = f"no Dask scheduler answers at {redact(address)}; start one with `dask scheduler`"
            raise Misconfigured(message) from None
        self._client.rpc.timeout = patience  # later connections are made over a link that we keep full
        self._uploads = asyncio.Semaphore(_UPLOADS)
        self._sources: LRUCache[FileRef, _Upload] = LRUCache(_KEPT_SOURCES, lambda upload: upload.weight)
        self._roster = Roster(self._client, redact(address), self._examine, warn, patience)

    def muster(self, poll: Callable[[], None]) -> None:
        """Gives the workers a moment to be examined, as batches are cut to suit their number."""
        deadline = time.monotonic() + self._connect_seconds
        while not self._roster.is_settled and time.monotonic() < deadline:
            poll()
            time.sleep(POLL_SECONDS / 5)

    def capacity(self) -> int:
        """Two batches a thread: one travels while the other cooks."""
        return max(2 * self._roster.threads(), 1)

    def cook(self, batch: CookBatch) -> BatchResult:
        losses = 0
        while losses < _ATTEMPTS:
            # The last try is alone, so that no batch is blamed for a neighbour that kills its workers.
            with self._roster.seat(alone=losses == _ATTEMPTS - 1) as worker:
                answer = self._run_on(worker, batch)
                if isinstance(answer, remote.Cooked):
                    return _keep(answer, batch.folder, worker.name)
                if answer:
                    self._roster.refuse(worker.address, worker.name, answer)
                else:
                    losses += 1
                    self._roster.await_news()
        raise WorkerDied(f"was lost {_ATTEMPTS} times over; cook it locally to see why")

    def abort(self) -> None:
        self._roster.abort()

    def close(self) -> None:
        self._roster.close()
        with contextlib.suppress(OSError, RuntimeError):  # asyncio may raise either, as the time runs out
            self._client.close(timeout=1)

    def _run_on(self, worker: Member, batch: CookBatch) -> remote.Cooked | str | None:
        """None if the worker, or the way to it, was lost."""
        trip = asyncio.run_coroutine_threadsafe(self._trip(worker, batch), self._client.loop.asyncio_loop)
        trip.add_done_callback(lambda _: self._roster.wake())
        try:
            self._roster.wait_for(lambda: trip.done() or not self._roster.has(worker))
            return trip.result() if trip.done() and not trip.cancelled() else None
        finally:
            trip.cancel()

    async def _trip(self, worker: Member, batch: CookBatch) -> remote.Cooked | str | None:
        files = {f for job in batch.jobs for f in (job.source.file, *job.reads.values()) if f and not f.made}
        large = {file for file in files if file.size >= _LARGE_SOURCE}
        try:
            small = await asyncio.to_thread(lambda: {f.sha256: read_checked(f) for f in files - large})
            # Other batches may wait for the same upload or download, and must not be cancelled with this one.
            sent = {file.sha256: await asyncio.shield(self._source(file, worker).task) for file in large}
            parcel = remote.Parcel(batch, small, list(sent))
            future = self._client.submit(
                remote.cook, parcel, *sent.values(), workers=[worker.address], pure=False
            )
            try:
                return await asyncio.shield(self._client.gather(future, asynchronous=True))
            finally:
                future.release()
        except SourceChanged:
            raise
        except Exception:  # Dask has many ways to say that a worker, its data or a connection has gone
            await self._require_zcook_on_scheduler()
            return None

    async def _require_zcook_on_scheduler(self) -> None:
        """It unpickles each task, and without zcook every batch would seem to be lost."""
        try:
            await self._client.run_on_scheduler(package_version)
        except ImportError as error:
            raise Misconfigured(f"the scheduler cannot run zcook ({error}); install it there too") from None
        except Exception:  # it is gone, as the roster will say
            return

    def _source(self, file: FileRef, worker: Member) -> "_Upload":
        """Other workers get it from this one."""

        async def send() -> Any:
            async with self._uploads:
                data = await asyncio.to_thread(read_checked, file)
                (future,) = await self._client.scatter(
                    [data], workers=[worker.address], direct=False, hash=False, asynchronous=True
                )
                return future

        if not (upload := self._sources.get(file)) or upload.is_lost(self._roster):
            upload = self._sources[file] = _Upload(asyncio.create_task(send()), worker, file.size)
        return upload

    async def _examine(self, address: str) -> str | None:
        try:
            answers = await self._client.run(remote.find_mismatch, *self._wanted, workers=[address])
        except OSError:
            return None
        except Exception as error:  # whatever importing us raises over there
            return f"it cannot run zcook ({type(error).__name__}: {error}); install it there"
        return answers.get(address)


class _Upload:
    def __init__(self, task: "asyncio.Task[Any]", receiver: Member, size: int) -> None:
        self.task, self._receiver, self.weight = task, receiver, min(size, _KEPT_SOURCES // 2)

    def is_lost(self, roster: Roster) -> bool:
        if not self.task.done():
            return not roster.has(self._receiver)
        return self.task.cancelled() or bool(self.task.exception()) or self.task.result().status != "finished"


def _keep(cooked: remote.Cooked, folder: str, worker: str) -> BatchResult:
    if segment := cooked.outcome.segment:
        target = Path(folder, os.path.basename(segment.name))
        temporary = temporary_beside(target)
        try:
            temporary.write_bytes(cooked.segment)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    results = [_located(result, worker) for result in cooked.outcome.results]
    return cooked.outcome._replace(results=results, worker=worker)


def _located(result: JobResult, worker: str) -> JobResult:
    """An extra that the user is told to install is missing over there."""
    if (problem := result.problem) and problem.severity == MISCONFIGURED:
        return result._replace(problem=problem._replace(message=f"on the worker {worker}, {problem.message}"))
    return result
