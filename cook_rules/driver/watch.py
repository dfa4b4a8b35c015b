"""Re-cooks on save, and publishes the changes as a small overlay on the pak, which stays as it is."""

import contextlib
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

from cook_rules.config.options import Options
from cook_rules.config.rulebook import Rulebook
from cook_rules.driver.cook import Cook, CookFailed
from cook_rules.driver.origin import is_made_alike, require_own
from cook_rules.driver.saves import Poller, events_in, names_of, places_of, unlocked
from cook_rules.errors import Problem
from cook_rules.graph.entries import recall_lost, take_due
from cook_rules.graph.graph import Graph
from cook_rules.graph.problems import find_result_problems
from cook_rules.graph.survey import CONFIG_NAME, Name, Survey
from cook_rules.packing.overlay import Overlay
from cook_rules.store.store import ResultName

_BURST = 100  # with this many saves at once, as in a checkout, the system may have dropped other events


def watch(cooks: Sequence[Cook], tick: Callable[[], None] = lambda: None) -> None:
    """Outlives every error in the assets. It ends when `tick`, or the user, interrupts."""
    targets, is_announced = [_Target(cook) for cook in cooks], False
    while True:
        places = [places_of(target.survey) for target in targets]
        with contextlib.closing(events_in({place for own in places for place in own})) as events:
            with cooks[0].reporting():
                next(events, None)  # the watch is set before the survey, so that no save can fall between
            for target in targets:
                target.catch_up(None)
            if not is_announced and places == [places_of(target.survey) for target in targets]:
                cooks[0].pool.warm(cooks[0].pool.size)
                cooks[0].reporter.watching()
                is_announced = True
            for paths in events:
                tick()
                for target, own in zip(targets, places, strict=True):
                    target.take_in(names_of(paths, own))
                if places != [places_of(target.survey) for target in targets]:
                    break


class _Target:
    """Its graph is a private copy, so an ordinary cook or a deleted store cannot disturb it."""

    def __init__(self, cook: Cook) -> None:
        self._cook, self._request = cook, cook.request
        self.survey, self._poller = Survey(cook.request), Poller()
        self._graph: Graph | None = None
        self._overlay = Overlay(Path(cook.request.target))
        self._unseen: set[Name] | None = None  # saves that the graph has not taken in; None for any
        self._base_results: list[ResultName] = []
        self._base_options: Options | None = None  # with cook.toml's variables
        self._said: set[Problem] = set()

    def take_in(self, names: set[Name]) -> None:
        """Comes at each tick, with the names that the system's events gave."""
        self._overlay.remove_superseded()
        names = names | self._poller.saved(self.survey) | (unlocked(self._graph) if self._graph else set())
        if saved := self.survey.look_again(names):
            self.catch_up(saved if len(saved) < _BURST else None)

    def catch_up(self, saved: set[Name] | None) -> None:
        """Without `saved`, it looks at everything."""
        cook = self._cook
        self._unseen = None if saved is None or self._unseen is None else self._unseen | saved
        if saved is None:
            self.survey = Survey(self._request)
        self._said = {problem for problem in self._said if not problem.is_error}
        try:
            self._ensure_base()
            with cook.reporting(), cook.locked():
                if not self._overlay.has_same_base():  # a build may have had the lock meanwhile
                    require_own(self._request)
                self._publish_overlay()
        except CookFailed as failure:
            cook.reporter.failed(failure.exit_code)

    def _ensure_base(self) -> None:
        """An overlay cannot change its pak's stamp or layout, so other variables need another pak."""
        options, has_same_base = self._options_now(), self._overlay.has_same_base()
        if not has_same_base:
            with self._cook.reporting():
                require_own(self._request)
        if not has_same_base or options != self._base_options:
            if not (self._graph and is_made_alike(self._request, self.survey)):
                self._cook_base()
            self._base_options = options

    def _options_now(self) -> Options | None:
        """A broken cook.toml keeps its last good variables."""
        if self._unseen is None or any(name.lower() == CONFIG_NAME for _, name in self._unseen):
            rulebook = Rulebook(self._request, self.survey.config_files())
            if not rulebook.problems:
                return rulebook.request.options
        return self._base_options

    def _cook_base(self) -> None:
        """If that fails, an earlier pak will do as the base."""
        cook, target = self._cook, self._request.target
        try:
            cook.reporter.done(target, cook.run(self.survey).outcomes[target])
        except CookFailed:
            if not is_made_alike(self._request, self.survey):
                raise
        self._said = set(cook.problems)

    def _publish_overlay(self) -> None:
        cook = self._cook
        if not (self._graph and self._graph.is_whole):
            self._graph, self._unseen = Graph(self._request, in_memory=True), None
            self._graph.load_all()
            self._base_results = [(entry.key, entry.storage) for entry in self._graph.entries.values()]
            self._overlay.rebase(self._graph)
        graph = self._graph
        try:
            cook.attempt(graph, self.survey, lambda: self._fill_and_write(graph), self._unseen, hold=True)
        finally:
            self.survey, self._unseen = graph.survey, set()
            # An undone edit needs the first.
            cook.spare(graph, chain(self._base_results, self._overlay.results))
        problems = cook.problems
        cook.problems = [problem for problem in cook.problems if problem not in self._said]
        self._said = set(problems)  # an error is said at each save, and a warning once
        if any(problem.is_error for problem in problems):
            raise CookFailed(problems)

    def _fill_and_write(self, graph: Graph) -> None:
        cook, overlay, results = self._cook, self._overlay, self._cook.results
        if graph.rulebook.problems:  # there are no good rules to go by
            return
        if not overlay.has_same_base():
            overlay.rebase(graph)
        recall_lost(graph, cook.store.segment_names, overlay.entries(graph))
        due, gone = take_due(graph)
        overlay.unseen.update(gone, (asset.uuid for asset in due))
        if due:
            results.fill(graph, cook.store, due, True, cook.trace)
            results.share(graph, cook.store, lambda: due, cook.trace)
            cook.problems += results.problems
        cook.problems += find_result_problems(graph, cook.problems)
        has_errors = any(problem.is_error for problem in cook.problems)
        if news := overlay.publish(graph, cook.store, has_errors, cook.poll):
            cook.reporter.overlay(str(overlay.path), news.changed, news.removed)
