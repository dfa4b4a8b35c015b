"""The record that describes a kind of asset. Code outside `kinds` knows a kind by this alone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from cook_rules.drafts.source import Envelope, Packing, Use
from cook_rules.drafts.uv_sets import UvSets
from cook_rules.parsing.settings import Pairs, Setting, fields_of

# Each kind has classes of its own for these.
Draft = Any
Settings = Any


class Estimate(NamedTuple):
    """Rough costs, for batching, ordering, the memory budget and a full disk's error."""

    milliseconds: float = 0.3
    memory: int = 0
    extent: float = 0  # the longest side of its geometry
    size: int = 1000  # of its payload, with the usual settings


class Traits(NamedTuple):
    """What rules can test of a source's pictures."""

    side: int  # the longest
    bits: int
    alpha: str  # its class; empty if only decoding would tell
    # The rest is for finding its usage.
    declares_data: bool = False
    roles: tuple[str, ...] = ()  # what each picture's own name hints at
    appearances: tuple[str, ...] = ()  # what each looks like; none until they are decoded


class Circumstances(NamedTuple):
    """How an asset is used, from which some of its settings follow."""

    path: str
    chosen: Mapping[str, Any]  # the settings that the user gave
    uses: Sequence[Use]
    model_extent: float  # the largest among the parts of its file
    set_mates: Sequence[str]  # the paths of the other files with its `set_name`


class Workbench(NamedTuple):
    threads: int
    warn: Callable[[str], None]
    note: Callable[[str], None]
    # Takes the name and the value of something that the cooker chose, for `explain` and `zpkg info` to show.
    decide: Callable[[str, str], None] = lambda *_: None
    envelopes: Sequence[Envelope] = ()  # of all that its bounds are measured from


@dataclass(frozen=True)
class Kind:
    """Only workers import `cook.py` beside it, and all that that reaches is in the key.

    It has `cook_NAME(draft, settings, bench)`, which returns bytes, or a file that the caller closes. It may have
    `cook_together`, which cooks a list of drafts and their settings sooner, and gives None for each that it leaves.
    """

    name: str
    plural: str  # its word in `filter`, which it shares with any kind that it goes with
    settings: Callable[..., Settings] = tuple  # a NamedTuple, as parsing/settings.py describes
    # The versions of the libraries and programs that cook with these settings, which are in the key too.
    tools: Callable[[Settings], dict[str, str]] = lambda _: {}
    # The files of the programs that it may run, given the options. When one changes, every key is made again.
    programs: Callable[[Mapping[str, Any]], Iterable[str | None]] = lambda _: ()
    commands: tuple[str, ...] = ()  # fields that name programs: `tools` stands for them in the key
    estimate: Callable[[Draft], Estimate] = lambda _: Estimate()
    uv_sets: Callable[[Draft], UvSets | None] = lambda _: None
    is_skinned: Callable[[Draft], bool | None] = lambda _: None  # for rules to test
    # The little of a draft that the bounds of scenes and clips need.
    envelope: Callable[[Draft], bytes] | None = None
    # Sums its envelopes up, for those that place it.
    cage: Callable[[Sequence[Envelope]], bytes] | None = None
    packing: Callable[[Mapping[str, Any]], Packing] | None = None  # given the settings that the user gave
    bounds_its_users: bool = False  # its bounds are of the parts of its file that link to it
    # Whether it is cooked again when an asset that it uses changes. If not, its users are instead.
    cascades: bool = True
    # Whether a cascade must run its cooker though it would be given all that it was given before.
    always_runs: bool = False
    # Its implied settings under "", and under any usage for which it must be cooked a second time.
    imply: Callable[[Circumstances], dict[str, Pairs]] | None = None
    # Given a file's path, a name that it shares with the files whose presence may sway what is implied.
    set_name: Callable[[str], str] | None = None
    # Takes a draft, and whether to decode it if that tells more.
    traits: Callable[[Draft, bool], Traits | None] = lambda *_: None
    # The usage that it is cooked for, given its implied and chosen settings. Empty if only decoding would tell.
    usage: Callable[[Mapping[str, Any], Traits], str] | None = None
    warning: Callable[[Settings], str] = lambda _: ""
    builder_target: str = ""  # what its one-asset Builder, if it has one, makes of {stem} or {name}
    goes_with: str = ""  # a kind that it is of no use without
    # Given a part's name, that of the part whose rules it takes, and as which it fails.
    leading_part: Callable[[str], str] = lambda name: name
    # Given a part's name, whether a `roots` or `always` pattern that matches its file picks it.
    stands_for_file: Callable[[str], bool] = lambda _: False
    is_gathered: bool = False  # from many files, so that none has its path

    @cached_property
    def fields(self) -> dict[str, Setting]:
        return fields_of(self.settings)

    @property
    def family(self) -> str:
        """The kind that `when` counts it as, and whose `cook.py` cooks it."""
        return self.goes_with or self.name
