"""One target's cook: survey, scan, plan, cook what is stale, pack."""

import contextlib
import errno
import gc
import hashlib
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from cook_rules.core.errors import WARNING, CookError, Problem, SourceChanged, problem_from
from cook_rules.core.outputs import STORE_FOLDER
from cook_rules.core.request import Request
from cook_rules.execution.cook_stage import CookStage
from cook_rules.execution.jobs import MAX_COMPRESSED_FILE
from cook_rules.execution.pool import WorkerPool
from cook_rules.execution.scan_stage import run_scans
from cook_rules.importers.registry import PLAIN
from cook_rules.pipeline.budgets import check_budgets
from cook_rules.pipeline.explain import History, explain, remember
from cook_rules.pipeline.packing import BareFile, PakSet
from cook_rules.pipeline.receipt import Outcome, private_file, save_receipt
from cook_rules.pipeline.reporter import Reporter, count
from cook_rules.pipeline.state import State, load_state, save_state
from cook_rules.pipeline.trace import Trace
from cook_rules.planning.assets import Asset
from cook_rules.planning.catalog import Catalog
from cook_rules.planning.file_index import FileIndex
from cook_rules.planning.plan import Plan
from cook_rules.planning.survey import Survey, take_survey
from cook_rules.planning.tree import Tree
from cook_rules.storage.store import Store, Stored, codec_of
from cook_rules.storage.workspace import workspace_at
from pakformat import PakError
from pakformat.writer import DamagedPayload

if TYPE_CHECKING:
    from cook_rules.execution.cluster import Cluster
    from cook_rules.storage.shared_cache import SharedCache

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
        self._codec = codec_of(self._options.compression)
        self._trace = Trace("", 0)
        self._problems: list[Problem] = []
        self._cooked: set[str] = set()
        self._fetched: set[str] = set()

    @cached_property
    def state(self) -> State:
        return load_state(self.request)

    @property
    def store(self) -> Store:
        return self._workspace.store

    @property
    def blobs(self) -> dict[str, Stored]:
        return self.store.blobs(self._codec)

    def run(self, survey: Survey) -> Outcome:
        self._trace = Trace(self._options.trace, survey.started / 1e9)
        self._trace.add("stages", "survey", "stage", survey.started / 1e9, time.time() - survey.started / 1e9)
        outcome, survey = self.attempt(survey, self._cook_and_publish)
        # After a warning without a file, such as a cache that was down, the next run should try again.
        if all(problem.file for problem in self._problems):
            with contextlib.suppress(OSError):
                save_receipt(self.request, survey, outcome)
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
        self._cooked, self._fetched, waited = set(), set(), []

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
        with self._trace.stage("discover and scan"):
            tree = Tree(self.request, survey)
            index = FileIndex(tree, survey, self.state.files, self._pool.cores, self._poll)
            catalog = Catalog(self.request, tree, index, partial(run_scans, self._pool, self._poll))
        with self._trace.stage("plan"):
            return Plan(self.request, catalog)

    def checked_plan(self, survey: Survey) -> Plan:
        plan = self.plan(survey)
        self._problems = [problem for problem in plan.problems if problem.exit_code]
        self._fail_on_errors()
        return plan

    def warm_up(self) -> None:
        self._pool.warm(self._pool.size)

    def fill_store(self, plan: Plan, assets: list[Asset]) -> None:
        """Afterwards the store has each of these assets of the plan, or the cook has failed."""
        self._problems = list(plan.problems)
        if not self._keep_going:
            self._fail_on_errors()
        blobs, store = self.blobs, self.store
        wanted = [asset for asset in assets if asset.key]
        stale = [asset for asset in wanted if asset.key not in blobs]
        if other := {a.key: s for a in stale if (s := store.find_any(a.key)) and _can_recompress(a, s)}:
            with self._trace.stage("recompress"):
                store.recompress(list(other.values()), self._options.compression, self._poll)
        cache = self._open_cache()
        if cache:
            with self._trace.stage("fetch"):
                missing = sorted({asset.key for asset in stale if asset.key not in blobs})
                cache.fetch(missing, self._codec)
                self._fetched.update(key for key in missing if key in blobs)
                self.state.shared.update(blobs[key][0] for key in missing if key in blobs)
        stale = [asset for asset in stale if asset.key not in blobs]
        self._reporter.plan(len(wanted), len(stale))
        try:
            with self._trace.stage("cook"):
                self._cook(plan, stale)
        finally:
            self._reporter.end_progress()
        present = [(asset, stored) for asset in wanted if (stored := blobs.get(asset.key))]
        store.mark_used({name for _, (name, _) in present})
        self._problems += [
            Problem(
                plan.catalog.on_disk(asset.file.path),
                f"{asset.part.name}: {text}".removeprefix(": "),
                WARNING,
            )
            for asset, (_, blob) in present
            if blob.warnings
            for text in blob.warnings
        ]
        self._fail_if_strict()
        if cache:
            with self._trace.stage("push"):
                self._push(cache, [stored for _, stored in present])
        self._fail_on_errors()

    def _cook_and_publish(self, survey: Survey) -> tuple[Outcome, Survey]:
        try:
            plan = self.last_plan = self.plan(survey)
            self.fill_store(plan, plan.assets)
            with self._trace.stage("pack"):
                output = self._lay_out(plan)
                budgets = [
                    budget for config in plan.catalog.tree.configs.values() for budget in config.budgets
                ]
                self._problems += [*output.warnings, *check_budgets(budgets, output.images)]
                self._fail_on_errors()
                self.state.outputs = output.publish(self.store, self.state.outputs, self._poll)
            earlier = self.state.load_history() if self._options.filter else History()
            self.state.history = msgspec.msgpack.encode(remember(plan.assets, earlier))
        finally:
            with self._trace.stage("save state"), contextlib.suppress(OSError):
                save_state(self.request, self.state)
            self._trace.save()
        warnings = [problem for problem in dict.fromkeys(self._problems) if problem.file]
        recooked = sum(asset.key in self._cooked for asset in plan.assets)
        fetched = sum(asset.key in self._fetched for asset in plan.assets) if self._fetched else 0
        outcome = Outcome(
            output.assets, output.size, output.signature, warnings, self.state.outputs, recooked, fetched
        )
        return outcome, survey

    def _lay_out(self, plan: Plan) -> PakSet | BareFile:
        if self.request.bare:
            return BareFile(self.request, plan, self.blobs, self.store)
        return PakSet(self.request, plan, self.blobs)

    def _cook(self, plan: Plan, stale: list[Asset]) -> None:
        sharing: dict[str, list[Asset]] = {}
        for asset in stale:
            sharing.setdefault(asset.key, []).append(asset)
        if not sharing:
            return
        history = self.state.load_history() if self._options.explain else None
        with self._open_cluster(stale) as cluster:
            store, compression = self.store, self._options.compression
            stage = CookStage(plan.catalog, store, self._pool, cluster, compression, self._keep_going)
            for result, worker in stage.run([assets[0] for assets in sharing.values()], self._poll):
                assets = sharing[result.key]
                self._trace.add(worker, assets[0].path, assets[0].kind, result.started, result.seconds)
                for asset in assets:
                    if result.problem:
                        file = plan.catalog.on_disk(result.problem.file or asset.file.path)
                        self._problems.append(result.problem._replace(file=file))
                    else:
                        self._cooked.add(asset.key)
                        self._reporter.cooked(
                            asset, result.seconds, explain(asset, history) if history else ""
                        )

    @contextlib.contextmanager
    def _open_cluster(self, stale: list[Asset]) -> "Iterator[Cluster | None]":
        if not self._options.cluster:
            yield None
            return
        from cook_rules.execution.cluster import Cluster

        recipes = {asset.recipe: asset.kind for asset in stale if asset.recipe}
        needs = [(kind, recipe.settings, recipe.tools) for recipe, kind in recipes.items()]
        with contextlib.closing(
            Cluster(self._options.cluster, needs, self._options.compression, self._warn)
        ) as farm:
            yield farm

    def _open_cache(self) -> "SharedCache | None":
        if not self._options.cache:
            return None
        from cook_rules.storage.shared_cache import SharedCache

        location = hashlib.sha256(ascii(self._options.cache).encode()).hexdigest()
        if self.state.cache != location:
            self.state.cache, self.state.shared = location, set()
        return SharedCache(self._options.cache, self._options.cache_readonly, self.store, self._poll)

    def _push(self, cache: "SharedCache", present: list[Stored]) -> None:
        """Also sends what was cooked before this cache was named, or while it was down."""
        if cache.push(
            list({blob.key: (name, blob) for name, blob in present if name not in self.state.shared}.values())
        ):
            self.state.shared.update(name for name, _ in present)
            self.state.shared &= self.store.segment_names
        if cache.warning:
            self._warn(cache.warning)

    def _warn(self, message: str) -> None:
        self._problems.append(Problem("", message, WARNING))

    def _fail_if_strict(self) -> None:
        warnings = len({problem for problem in self._problems if problem.file and not problem.exit_code})
        if self._options.strict and warnings:
            self._problems.append(Problem("", f"strict is on; mend the {count(warnings, 'warning')} above"))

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


def _can_recompress(asset: Asset, stored: Stored) -> bool:
    return asset.file.importer is not PLAIN or stored[1].decoded_size <= MAX_COMPRESSED_FILE
