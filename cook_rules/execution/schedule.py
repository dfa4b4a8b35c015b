"""Runs batches on threads that wait for workers, in order, as their prerequisites finish."""

import heapq
import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from cook_rules.core.errors import Interrupted

T = TypeVar("T")

_POLL_SECONDS = 0.05
_MAX_THREADS = 1024


def run_in_order(
    prerequisites: Sequence[set[int]],
    work: Callable[[int, int], T],
    capacity: Callable[[], int],
    poll: Callable[[], None],
    abort: Callable[[], None],
    proceed: Callable[[], bool] = lambda: True,
) -> Iterator[tuple[int, T]]:
    """Yields each batch's number and result. `work` is also told how many batches are running or ready.

    `poll` raises when the user interrupts; `abort` must then make running work end.
    """
    unmet = [len(needs) for needs in prerequisites]
    unlocks: list[list[int]] = [[] for _ in prerequisites]
    for number, needs in enumerate(prerequisites):
        for need in needs:
            unlocks[need].append(number)
    ready = [number for number, count in enumerate(unmet) if not count]
    running: dict[Future[T], int] = {}
    finished: queue.SimpleQueue[Future[T]] = queue.SimpleQueue()
    with ThreadPoolExecutor(_MAX_THREADS) as threads:
        try:
            while running or (ready and proceed()):
                while ready and len(running) < capacity() and proceed():
                    future = threads.submit(work, ready[0], len(running) + len(ready))
                    running[future] = heapq.heappop(ready)
                    future.add_done_callback(finished.put)
                poll()
                try:
                    future = finished.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    continue
                number = running.pop(future)
                yield number, future.result()
                for waiting in unlocks[number]:
                    unmet[waiting] -= 1
                    if not unmet[waiting]:
                        heapq.heappush(ready, waiting)
        except (Interrupted, KeyboardInterrupt):
            abort()
            raise
