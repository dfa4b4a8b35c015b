"""Stores results in another way, on the workers: LZ4 needs more stack than SCons leaves this process's threads."""

import contextlib
from collections.abc import Callable

from cook_rules.store.segment import Blob
from cook_rules.store.storage import Storage
from cook_rules.store.store import Store
from cook_rules.workers.messages import RecompressBatch
from cook_rules.workers.pool import WorkerDied, WorkerPool
from cook_rules.workers.schedule import run_in_order, split_by_weight

_BATCH_SIZE = 32 << 20


def recompress(
    wanted: list[tuple[Blob, Storage]], store: Store, pool: WorkerPool, poll: Callable[[], None]
) -> None:
    """Changing `compression` or `stream` encodes nothing. What fails here is left out, and so cooked again."""
    batches = split_by_weight(wanted, lambda pair: pair[0].decoded_size, _BATCH_SIZE)

    def work(number: int, rivals: int) -> None:
        batch = RecompressBatch(batches[number], str(store.folder), max(pool.cores // rivals, 1))
        with contextlib.suppress(WorkerDied):
            store.add(pool.call(batch, 3 * max(blob.decoded_size for blob, _ in batch.wanted)))

    count = len(batches)
    list(run_in_order([set()] * count, [0] * count, work, lambda: pool.size, poll, pool.close, lambda: True))
