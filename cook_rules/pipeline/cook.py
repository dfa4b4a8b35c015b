"""One target's cook: survey, scan, plan, cook what is stale, pack."""

import contextlib
import errno
import gc
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

import msgspec

from cook_rules.core.errors import CookError, Problem, SourceChanged, problem_from
from cook_rules.core.outputs import STORE_FOLDER
from cook_rules.core.request import Request
from cook_rules.execution.pool import WorkerPool
from cook_rules.execution.scan_stage import run_scans
from cook_rules.pipeline.budgets import check_budgets
from cook_rules.pipeline.explain import History, explain, remember
from cook_rules.pipeline.filling import StoreFiller
from cook_rules.pipeline.ledger import find_neighbourhood, save_ledger
from cook_rules.pipeline.packing import BareFile, PakSet, Stamps, amend_paks, lay_out_paks
from cook_rules.pipeline.receipt import Outcome, private_file, save_receipt
from cook_rules.pipeline.reporter import Reporter, count
from cook_rules.pipeline.state import State, load_state, save_state
from cook_rules.pipeline.trace import Trace
from cook_rules.planning.assets import Asset
from cook_rules.planning.catalog import Catalog
from cook_rules.planning.file_index import FileIndex, FileState
from cook_rules.planning.plan import Plan
from cook_rules.planning.survey import Survey, take_survey
from cook_rules.planning.tree import Tree
from cook_rules.storage.store import Store, Stored
from cook_rules.storage.workspace import workspace_at
from pakformat import PakError
from pakformat.writer import DamagedPayload

T = TypeVar("T")

_ATTEMPTS = 4


class CookFailed(Exception):
    """The problems have been reported."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__("the cook failed with " + count(sum(bool(p.exit_code) for p in problems), "error"))
        self.exit_code = max(problem.exit_code for problem in problems)


class Cook:
    """`poll` raises Interrupted once the user has asked to stop."""

    def __init__(
        self,
        request: Request,
        pool: WorkerPool,
        reporter: Reporter,
        poll: Callable[[], None] = lambda: None,
        keep_going: bool = False,
    ) -> None:
        self.request, self._options = request, request.options
        self._pool, self._reporter, self._poll, self._keep_going = pool, reporter, poll, keep_going
        self._workspace = workspace_at(Path(request.target).parent / STORE_FOLDER)
        self._filler = StoreFiller(self._options, lambda: self.state, pool, reporter, poll, keep_going)
        self._trace = Trace("", 0)
        self._problems: list[Problem] = []

    @cached_property
    def state(self) -> State:
        return load_state(self.request)

    @property
    def store(self) -> Store:
        return self._workspace.store

    @property
    def blobs(self) -> dict[str, Stored]:
        return self.store.blobs(self._filler.codec)

    def run(self, survey: Survey, plan_everything: bool = False) -> Outcome:
        started = survey.started / 1e9
        self._trace = Trace(self._options.trace, started)
        self._trace.add("stages", "survey", "stage", started, time.time() - started)

        def work(latest: Survey) -> tuple[Outcome, Survey]:
            try:
                amended = None if plan_everything or latest is not survey else self._amend(latest)
                return amended or self._cook_everything(latest), latest
            finally:
                self._trace.save()

        outcome, latest = self.attempt(survey, work)
        if self._is_complete():
            with contextlib.suppress(OSError):
                save_receipt(self.request, latest, outcome)
        return outcome

    def preview(self, survey: Survey, list_assets: bool) -> bool:
        """Whether a cook would change nothing. Writes nothing."""
        with self.reporting():
            plan = self.checked_plan(survey)
            stale = [asset for asset in plan.assets if asset.key not in self.blobs]
            history = self.state.load_history() if self._options.explain else None
            for asset in stale if list_assets else ():
                self._reporter.cooked(asset, 0, explain(asset, history) if history else "")
            try:
                return not stale and not self._lay_out(plan).outdated(self.state.outputs)
            except DamagedPayload:
                return False

    def attempt(self, survey: Survey, work: Callable[[Survey], T]) -> T:
        """Runs `work` under the lock, and again if a source or a blob turns out not to be what it was."""
        self._filler.cooked, self._filler.fetched, waited = set(), set(), []

        def on_wait() -> None:
            waited.append(True)
            self._reporter.waiting(str(self._workspace.root.parent))

        with self.reporting(), self._workspace.locked(on_wait, self._poll, self._options.store_size):
            private_file(self.request, "receipt").unlink(missing_ok=True)
            for attempt in range(_ATTEMPTS):
                try:
                    return work(take_survey(self.request) if attempt or waited else survey)
                except SourceChanged as changed:
                    self.state.files.pop(str(changed), None)
                    problem = Problem(
                        str(changed), "it keeps changing during the cook; cook again once it is saved"
                    )
                except DamagedPayload as damaged:
                    self.store.drop_damaged({name for name, _ in self.blobs.values()})
                    problem = Problem(self.request.target, f"{damaged}; cook again without filter")
            self._problems = [problem]
            raise CookFailed(self._problems)

    @contextlib.contextmanager
    def reporting(self) -> Iterator[None]:
        """Reports all problems together at the end, and turns every expected error into one."""
        self._problems = []
        collecting = gc.isenabled()
        gc.disable()  # a plan is a great many objects and no garbage
        try:
            yield
        except (CookError, PakError, OSError) as error:
            self._problems.append(self._as_problem(error))
            raise CookFailed(self._problems) from None
        finally:
            self._reporter.problems(list(dict.fromkeys(self._problems)))
            if collecting:
                gc.freeze()
                gc.enable()

    def plan(self, survey: Survey) -> Plan:
        return self._plan(self.request, survey, lambda: self.state.files)

    def checked_plan(self, survey: Survey) -> Plan:
        plan = self.plan(survey)
        self._problems = [problem for problem in plan.problems if problem.exit_code]
        self._fail_on_errors()
        return plan

    def warm_up(self) -> None:
        self._pool.warm(self._pool.size)

    def fill_store(self, plan: Plan, assets: list[Asset], known: Iterable[Problem] = ()) -> None:
        """Afterwards the store has each of these assets of the plan, or the cook has failed."""
        self._problems = [*known, *plan.problems]
        if not self._keep_going:
            self._fail_on_errors()
        self._filler.fill(self.store, plan.catalog, [a for a in assets if a.key], self._trace, self._problems)
        if self._options.strict and (warnings := self._warnings()):
            self._problems.append(
                Problem("", f"strict is on; mend the {count(len(warnings), 'warning')} above")
            )
        self._fail_on_errors()

    def _plan(self, request: Request, survey: Survey, states: Callable[[], dict[str, FileState]]) -> Plan:
        with self._trace.stage("discover and scan"):
            tree = Tree(request, survey)
            index = FileIndex(tree, survey, states(), self._pool.cores, self._poll)
            catalog = Catalog(request, tree, index, partial(run_scans, self._pool, self._poll))
        with self._trace.stage("plan"):
            return Plan(request, catalog)

    def _amend(self, survey: Survey) -> Outcome | None:
        """The quick way for a few edits in a large project. None if it cannot be shown to be right."""
        near = find_neighbourhood(self.request, survey)
        if near is None:
            return None
        plan = self._plan(near.request, near.survey, lambda: near.states)
        assets = near.changed_assets(plan)
        if assets is None:
            return None
        self.store.mark_used(near.segments)
        self.fill_store(plan, assets, near.other_warnings(plan))
        with self._trace.stage("pack"):
            outcome = self._publish(plan, assets, amend_paks(self.request, assets, self.blobs), near.outputs)
        with contextlib.suppress(OSError):
            near.save(outcome, self._segments(assets))
        return outcome

    def _cook_everything(self, survey: Survey) -> Outcome:
        try:
            plan = self.last_plan = self.plan(survey)
            self.fill_store(plan, plan.assets)
            with self._trace.stage("pack"):
                outcome = self._publish(plan, plan.assets, self._lay_out(plan), self.state.outputs)
            earlier = self.state.load_history() if self._options.filter else History()
            self.state.history = msgspec.msgpack.encode(remember(plan.assets, earlier))
            self.state.outputs = outcome.outputs
        finally:
            with self._trace.stage("save state"), contextlib.suppress(OSError):
                save_state(self.request, self.state)
        if self._is_complete():
            with self._trace.stage("save ledger"), contextlib.suppress(OSError):
                save_ledger(self.request, survey, plan, outcome, self._segments(plan.assets))
        return outcome

    def _lay_out(self, plan: Plan) -> PakSet | BareFile:
        if self.request.bare:
            return BareFile(self.request, plan, self.blobs, self.store)
        return lay_out_paks(self.request, plan, self.blobs, self._problems)

    def _publish(self, plan: Plan, assets: list[Asset], output: PakSet | BareFile, stamps: Stamps) -> Outcome:
        budgets = [budget for config in plan.catalog.tree.configs.values() for budget in config.budgets]
        self._problems += check_budgets(budgets, output.images)
        self._fail_on_errors()
        self._output = output  # held, as freeing a record for each asset would only delay the exit
        stamps = output.publish(self.store, stamps, self._poll)
        counts = (
            sum(asset.key in keys for asset in assets) for keys in (self._filler.cooked, self._filler.fetched)
        )
        return Outcome(output.assets, output.size, output.signature, self._warnings(), stamps, *counts)

    def _segments(self, assets: list[Asset]) -> set[str]:
        blobs = self.blobs
        return {blobs[asset.key][0] for asset in assets}

    def _warnings(self) -> list[Problem]:
        return [
            problem for problem in dict.fromkeys(self._problems) if problem.file and not problem.exit_code
        ]

    def _is_complete(self) -> bool:
        """After a warning without a file, such as a cache that was down, the next run should try again."""
        return all(problem.file for problem in self._problems)

    def _fail_on_errors(self) -> None:
        if any(problem.exit_code for problem in self._problems):
            raise CookFailed(list(set(self._problems)))

    def _as_problem(self, error: Exception) -> Problem:
        if isinstance(error, CookError):
            return problem_from(error)
        if isinstance(error, OSError):
            full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            cure = "make room on that disk" if full else "check the folder and its permissions"
            return Problem(
                str(error.filename or self._workspace.root), f"cannot be written ({error.strerror}); {cure}"
            )
        return Problem("", str(error))
