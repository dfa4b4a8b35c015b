"""An asset that `cook.toml` gathers from many files, as an atlas is from sprites. The graph knows one by this alone.

It has no file of its own. Its importer's `measure` looks at each member when that is scanned, `compose` makes a source
of the measures, and its importer's `read` gives that source's parts as it would a file's.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from cook_rules.config.globs import Globs
from cook_rules.errors import MISCONFIGURED, Problem
from cook_rules.importers.registry import Importer
from cook_rules.kinds.kind import Traits
from cook_rules.parsing.settings import Pairs

# The settings that a part would be cooked with, given its kind, name, traits and implied usage.
PartSettings = Callable[[str, str, Traits | None, str], dict[str, Any]]


class Member(NamedTuple):
    path: str
    measure: bytes
    settings: Callable[[], dict[str, Any]]  # those that it would be cooked with by itself
    given: Callable[[], dict[str, Any]]  # those that the user gave it, whatever they are for


@dataclass(frozen=True)
class Gathered(ABC):
    importer: ClassVar[Importer]
    # A file that matches is a member only if this reads it. With None, it describes the release: its members are the
    # assets that ship, so it is composed after they are chosen. No asset refers to it, and the base pak always has it.
    member_importer: ClassVar[Importer | None]
    noun: ClassVar[str]  # these two are for messages
    member_noun: ClassVar[str]

    path: str
    patterns: tuple[str, ...]
    excluded: tuple[str, ...]
    folder: int = field(default=0, kw_only=True)  # the number of the one whose cook.toml declares it

    def measuring(self, given: dict[str, Any]) -> Pairs:
        """What `measure` is told of a member, from the settings that rules without `when` and its sidecar give it."""
        return ()

    @abstractmethod
    def compose(self, members: list[Member], part_settings: PartSettings) -> tuple[bytes, list[Problem]]:
        """Its source, which is not used if one of the problems is an error."""

    @abstractmethod
    def paths_read(self, source: bytes, part: int) -> list[str]:
        """The members that a part is cooked from. Its job names no others, so the farm is sent each once."""


class GatheredAssets(dict[str, Gathered]):
    """By folded path. Each is given with the cook.toml that declares it."""

    def __init__(self, declared: Iterable[tuple[Gathered, str]], problems: list[Problem]):
        for gathered, file in declared:
            if self.setdefault(gathered.path.casefold(), gathered) is not gathered:
                cause = f"two tables have the path {gathered.path}, as lookups ignore letter case"
                problems.append(Problem(file, f"{cause}; change one", MISCONFIGURED))
        self._all = list(self.values())
        self.of_release = {folded for folded, own in self.items() if not own.member_importer}
        self._matching = Globs((n, text) for n, own in enumerate(self._all) for text in own.patterns)
        self._excluding = Globs((n, text) for n, own in enumerate(self._all) for text in own.excluded)

    def matching(self, folder: int, path: str) -> list[Gathered]:
        numbers = (n for n in self._matching.matching(path) if n not in self._excluding.matching(path))
        return [self._all[n] for n in numbers if self._all[n].folder == folder]
