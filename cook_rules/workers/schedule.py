"""Runs batches on threads that wait for workers, in order, as their prerequisites finish."""

import contextlib
import heapq
import queue
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from cook_rules.errors import Interrupted

T = TypeVar("T")

POLL_SECONDS = 0.05
_MAX_THREADS = 1024


class _Ready:
    """Gives the earliest batch, but puts off those whose worker has one already."""

    def __init__(self, workers: Sequence[int]) -> None:
        self._workers = workers
        self._heaps: dict[int, list[int]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._heaps.values()))

    def add(self, number: int) -> None:
        heapq.heappush(self._heaps.setdefault(self._workers[number], []), number)

    def take(self, running: Iterable[int]) -> int:
        loads = Counter(filter(None, (self._workers[number] for number in running)))
        *_, worker = min((loads[worker], heap[0], worker) for worker, heap in self._heaps.items() if heap)
        return heapq.heappop(self._heaps[worker])


def split_by_weight(items: Iterable[T], weight_of: Callable[[T], int], limit: int) -> list[list[T]]:
    """In order. A batch is full once it weighs as much as the limit."""
    batches: list[list[T]] = []
    weight = limit
    for item in items:
        if weight >= limit:
            batches.append([])
            weight = 0
        batches[-1].append(item)
        weight += weight_of(item)
    return batches


def run_in_order(
    prerequisites: Sequence[set[int]],
    workers: Sequence[int],
    work: Callable[[int, int], T],
    capacity: Callable[[], int],
    poll: Callable[[], None],
    abort: Callable[[], None],
    proceed: Callable[[], bool],
) -> Iterator[T]:
    """Yields each batch's result. `work` is given its number, and how many batches are running or ready.

    `workers` has the one that each batch would wait for, or 0.
    """
    unmet = [len(needs) for needs in prerequisites]
    unlocks: list[list[int]] = [[] for _ in prerequisites]
    for number, needs in enumerate(prerequisites):
        for need in needs:
            unlocks[need].append(number)
    ready = _Ready(workers)
    for number in (number for number, count in enumerate(unmet) if not count):
        ready.add(number)
    running: dict[Future[T], int] = {}
    finished: queue.SimpleQueue[Future[T]] = queue.SimpleQueue()
    with ThreadPoolExecutor(_MAX_THREADS) as threads, aborting(abort):
        while running or (ready and proceed()):
            while ready and len(running) < capacity() and proceed():
                number = ready.take(running.values())
                future = threads.submit(work, number, len(running) + len(ready) + 1)
                running[future] = number
                future.add_done_callback(finished.put)
            poll()
            try:
                future = finished.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            yield future.result()
            for waiting in unlocks[running.pop(future)]:
                unmet[waiting] -= 1
                if not unmet[waiting]:
                    ready.add(waiting)


@contextlib.contextmanager
def aborting(abort: Callable[[], None]) -> Iterator[None]:
    """When the user interrupts, `abort` makes the running work end, as the threads are then waited for."""
    try:
        yield
    except (Interrupted, KeyboardInterrupt):
        abort()
        raise
