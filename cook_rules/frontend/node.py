"""The SCons node of a pak or of one cooked asset.

A node for each asset costs SCons over a millisecond on every run, so a whole tree is one node, which asks
the cook whether it is current. It keeps out of `.sconsign`, which is written only when a run ends well,
and out of the host's decider, hash format and CacheDir.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import SCons.Action
import SCons.Builder
import SCons.Node
import SCons.Node.FS
import SCons.Script

from cook_rules.core.errors import MISCONFIGURED, Interrupted
from cook_rules.core.request import Request
from cook_rules.frontend.arguments import with_host_cache
from cook_rules.frontend.session import BuildFailed, poll_interrupt, session
from cook_rules.pipeline.receipt import Outcome, check_receipt, private_file
from cook_rules.pipeline.reporter import DEFAULT_LINE, Reporter
from cook_rules.planning.survey import LARGE_PROJECT, Survey, take_survey

if TYPE_CHECKING:
    from cook_rules.pipeline.cook import Cook

_FILES_A_WORKER = 50
_BYTES_A_WORKER = 1 << 20


class Target:
    """`describe` runs once all SConscripts are read. It returns the request and the generated sources."""

    def __init__(self, env: Any, describe: Callable[[], tuple[Request, list[Any]]]) -> None:
        self._env, self._describe = env, describe
        self._survey: Survey | None = None
        self.outcome: Outcome | None = None

    def resolve(self) -> list[Any]:
        request, self._generated = self._describe()
        self.request = request._replace(options=with_host_cache(self._env, request.options))
        silent = SCons.Script.GetOption("silent")
        self._reporter = session.reporter or Reporter(
            "" if silent else self._env.get("COOK_COMSTR", DEFAULT_LINE)
        )
        return self._generated

    def is_current(self) -> bool:
        dry_run, question = SCons.Script.GetOption("no_exec"), SCons.Script.GetOption("question")
        if (dry_run or question) and any(
            node.get_state() != SCons.Node.up_to_date for node in self._generated
        ):
            return False  # what they would be cannot be known without building them
        survey = self._survey = take_survey(self.request)
        self.outcome = None if self.request.options.trace else check_receipt(self.request, survey)
        if self.outcome and not (dry_run or question):
            self._reporter.plan(self.outcome.assets, 0)
            self._reporter.problems(self.outcome.warnings)
            self._announce()
        if self.outcome or not (dry_run or question):
            return bool(self.outcome)
        return self._guarded(lambda cook: cook.preview(survey, list_assets=not question))

    def build(self) -> None:
        survey, self._survey = self._survey or take_survey(self.request), None
        session.pool(self.request.options.memory).warm(_workers_to_start(self.request, survey))
        self.outcome = self._guarded(lambda cook: cook.run(survey))
        self._announce()

    def _announce(self) -> None:
        if outcome := self.outcome:
            session.at_end(lambda: self._reporter.done(self.request.target, outcome))

    def _guarded(self, work: "Callable[[Cook], Any]") -> Any:
        from cook_rules.pipeline.cook import Cook, CookFailed

        pool, keep_going = session.pool(self.request.options.memory), SCons.Script.GetOption("keep_going")
        try:
            cook = Cook(self.request, pool, self._reporter, poll_interrupt, keep_going)
            if not self.request.bare:
                self._cook = (
                    cook  # freeing a large plan takes a quarter of a second, and the exit does it for nothing
                )
            return work(cook)
        except CookFailed as failure:
            raise BuildFailed(str(failure), failure.exit_code) from None
        except Interrupted:
            pool.close()
            raise BuildFailed("the cook was interrupted; finished assets are kept", MISCONFIGURED) from None


def _workers_to_start(request: Request, survey: Survey) -> int:
    """Those that will surely be needed start first, so that their imports overlap with ours."""
    files = sum(map(len, survey.listings.values()))
    if private_file(request, "state").exists():
        return int(files > LARGE_PROJECT)
    size = sum(stamp[0] for listing in survey.listings.values() for stamp in listing.values())
    return min(files, 1 + files // _FILES_A_WORKER + size // _BYTES_A_WORKER)


class CookedFile(SCons.Node.FS.File):
    __slots__ = ()

    def scan(self) -> None:
        if self.implicit is None:
            self.add_dependency(self.attributes.cook.resolve())
        super().scan()

    def is_up_to_date(self) -> bool:
        return self.attributes.cook.is_current()

    def prepare(self) -> None:
        SCons.Node.Node.prepare(self)  # File's would make the folder, and fail less clearly than the cook

    def get_csig(self) -> str:
        """What depends on a pak must not make SCons hash gigabytes."""
        outcome = self.attributes.cook.outcome
        self.get_ninfo().csig = outcome.signature if outcome else ""
        return self.get_ninfo().csig

    def get_max_drift_csig(self) -> str:
        return self.get_csig()


def _build(target: list[Any], source: list[Any], env: Any) -> Any:
    try:
        target[0].attributes.cook.build()
    except BuildFailed as failure:
        return failure


def _describe(target: list[Any], source: list[Any], env: Any) -> str:
    return f"write {target[0]}" if SCons.Script.GetOption("no_exec") else ""


_BUILDER = SCons.Builder.Builder(action=SCons.Action.Action(_build, _describe))


def declare(env: Any, node: Any, target: Target) -> list[Any]:
    nodes = _BUILDER(env, node, [])
    node.__class__ = CookedFile
    node.attributes.cook = target
    node.attributes.keep_targetinfo = True
    node.store_info = 0
    env.Precious(node)
    env.NoCache(node)
    return nodes
