"""Groups tasks into batches: heavy ones alone and first, tiny ones by the hundred."""

from collections import Counter
from typing import NamedTuple

from cook_rules.workers.pool import Home

_HEAVY_MILLISECONDS = 50
_BATCH_MILLISECONDS = 250
_BATCH_JOBS = 512


class Task(NamedTuple):
    """One result to cook. Its job is written only when its batch is sent."""

    key: str
    kind: str
    file: str
    milliseconds: float
    memory: int
    needs: list[str]  # the keys of what it uses
    home: Home | None = None

    @property
    def worker(self) -> int:
        return self.home.worker if self.home else 0

    @property
    def is_heavy(self) -> bool:
        return self.milliseconds >= _HEAVY_MILLISECONDS


class Batches(NamedTuple):
    tasks: list[list[Task]]
    prerequisites: list[set[int]]

    def shares(self) -> list[float]:
        """Each batch's share of the work that is left when it starts."""
        shares, left = [], 0.0
        for tasks in reversed(self.tasks):
            cost = sum(task.milliseconds for task in tasks)
            left += cost
            shares.append(cost / left if left else 1)
        return shares[::-1]


def make_batches(tasks: list[Task], workers: int) -> Batches:
    """Each task must come after those that it needs. The batches keep that order."""
    limit = min(_BATCH_MILLISECONDS, sum(task.milliseconds for task in tasks) / (4 * workers))
    batches = Batches([], [])
    batch_of: dict[str, int] = {}
    cost = float("inf")
    for task in _in_order(_spread(tasks)):
        is_full = cost >= limit or task.is_heavy or len(batches.tasks[-1]) >= _BATCH_JOBS
        if is_full or task.worker != batches.tasks[-1][0].worker:
            batches.tasks.append([])
            batches.prerequisites.append(set())
            cost = 0
        number = batch_of[task.key] = len(batches.tasks) - 1
        batches.tasks[-1].append(task)
        batches.prerequisites[-1] |= {batch_of.get(key, number) for key in task.needs} - {number}
        cost += float("inf") if task.is_heavy else task.milliseconds
    return batches


def home_of(tasks: list[Task]) -> Home | None:
    """A batch's, as its tasks share their worker."""
    homes = {task.file: task.home for task in tasks if task.home}
    return Home(tasks[0].worker, sum(home.seconds for home in homes.values())) if homes else None


def _spread(tasks: list[Task]) -> list[Task]:
    """A model has no home if other workers could take more work off that one than it costs them to read it."""
    total, heaviest = Counter[str](), Counter[str]()
    for task in tasks:
        if task.home:
            total[task.file] += int(task.milliseconds)
            heaviest[task.file] = max(heaviest[task.file], int(task.milliseconds))

    def is_worth_sharing(task: Task) -> bool:
        if not task.home:
            return False
        return total[task.file] - heaviest[task.file] > max(2000 * task.home.seconds, _BATCH_MILLISECONDS)

    return [task._replace(home=None) if is_worth_sharing(task) else task for task in tasks]


def _in_order(tasks: list[Task]) -> list[Task]:
    """In waves. Within one, a file's parts are neighbours, so that a worker parses it once for them all."""
    placed: dict[str, tuple[int, Task]] = {}
    heaviest: dict[str, Task] = {}
    for task in tasks:
        needed = (placed[key] for key in task.needs if key in placed)
        wave = max((wave + (not _stay_together(task, need)) for wave, need in needed), default=0)
        placed[task.key] = wave, task
        if task.milliseconds > heaviest.setdefault(task.file, task).milliseconds:
            heaviest[task.file] = task

    def rank(task: Task) -> tuple[int, float, int, str, str]:
        # Light files of one kind come together too, and may then share one run of a compiler.
        leader = heaviest[task.file]
        return placed[task.key][0], -leader.milliseconds * task.is_heavy, task.worker, leader.kind, task.file

    return sorted(tasks, key=rank)


def _stay_together(task: Task, need: Task) -> bool:
    return task.file == need.file and not task.is_heavy and not need.is_heavy
