"""`cook.toml`: variables, rules, budgets, atlases, device tiers, and which files count."""

import contextlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

import msgspec

from cook_rules.config.atlases import parse_atlas
from cook_rules.config.gathered import Gathered
from cook_rules.config.options import IN_COOK_TOML
from cook_rules.config.rules import Rule, parse_rule
from cook_rules.config.settings import known_settings
from cook_rules.config.tiers import Tier, Tiers, lineage_of, parse_platform, parse_tier
from cook_rules.config.variables import (
    EVERY_PLATFORM,
    Variable,
    parse_variable,
    refuse_other_variable,
    take_variables,
)
from cook_rules.drafts.game_type import GameType
from cook_rules.errors import CookError, Misconfigured, Problem, nearest, problem_from
from cook_rules.parsing import values
from cook_rules.parsing.patterns import parse_patterns
from cook_rules.parsing.schema import convert
from cook_rules.parsing.text import decode_text
from pakformat.container.platforms import PLATFORMS, platform_name
from zpkg_tools.console import slashed

T = TypeVar("T")
Patterns = str | list[str]

_NEAR_MISS = 0.75


class _Budget(msgspec.Struct, forbid_unknown_fields=True):
    max: str | int
    match: Patterns = []
    platform: str = ""


class _File(msgspec.Struct, forbid_unknown_fields=True):
    rule: list[dict[str, Any]] = []
    budget: list[dict[str, Any]] = []
    atlas: list[dict[str, Any]] = []
    platform: dict[str, Any] = {}
    roots: Patterns = []
    always: Patterns = []
    exclude: Patterns = []
    include: Patterns = []


class Budget(NamedTuple):
    file: str
    limit: int
    patterns: tuple[str, ...]  # none: the whole pak
    platform: str


class Config(NamedTuple):
    file: str = ""
    tiers: Tiers = MappingProxyType({})
    rules: tuple[Rule, ...] = ()
    budgets: tuple[Budget, ...] = ()
    gathered: tuple[Gathered, ...] = ()
    roots: tuple[str, ...] = ()
    always: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    variables: tuple[Variable, ...] = ()

    def on(self, lineage: tuple[str, ...]) -> "Config":
        """Only what is for every platform, or for one of these. By now, the variables are among the options."""
        return self._replace(
            rules=tuple(rule for rule in self.rules if rule.platform in ("", *lineage)),
            budgets=tuple(budget for budget in self.budgets if budget.platform in ("", *lineage)),
            variables=(),
        )


def load_config(file: str, types: tuple[GameType, ...], problems: list[Problem]) -> Config:
    """Every table is checked, whichever platform it is for, and every bad one is reported."""
    try:
        document = _parse_toml(file)
        at_top = take_variables(document)
        _check_top(document, types)
        parsed = convert(document, _File, "correct it", Misconfigured)
        lists = (parsed.roots, parsed.always, parsed.exclude, parsed.include)
        roots, always, exclude, include = map(parse_patterns, lists)
    except CookError as error:
        problems.append(problem_from(Misconfigured(str(error), line=error.line), file))
        return Config()
    variables = _variables("", EVERY_PLATFORM, at_top, file, problems)
    variables += _platform_variables(parsed.platform, file, problems)
    # A built-in platform's table defines no tier, and is empty once its variables are taken.
    tables = {
        name: t for name, t in parsed.platform.items() if t != {} or platform_name(name) not in PLATFORMS
    }
    tiers = _tiers(tables, file, problems)
    # A tier with a fault has been reported, and a table that names it is not at fault too.
    named = dict.fromkeys(map(str.lower, tables), Tier("pc"))
    rules, budgets, gathered = [], [], []
    for number, table in enumerate(parsed.rule, 1):
        with _reported(f"[[rule]] {number}", file, problems):
            _refuse_strays(table, known_settings(types))
            rules.append(parse_rule(number, _platform(table.pop("platform", ""), named), table, types))
    for number, table in enumerate(parsed.budget, 1):
        with _reported(f"[[budget]] {number}", file, problems):
            _refuse_strays(table)
            given = convert(table, _Budget, "correct it", Misconfigured)
            limit = _parsed("max", given.max, values.size)
            budgets.append(Budget(file, limit, parse_patterns(given.match), _platform(given.platform, named)))
    for number, table in enumerate(parsed.atlas, 1):
        with _reported(f"[[atlas]] {number}", file, problems):
            _refuse_strays(table)
            gathered.append(parse_atlas(table))
    return Config(
        file,
        tiers,
        tuple(rules),
        tuple(budgets),
        tuple(gathered),
        roots,
        always,
        exclude,
        include,
        tuple(variables),
    )


def merged_tiers(configs: Iterable[Config], problems: list[Problem]) -> dict[str, Tier]:
    firsts: dict[str, Config] = {}
    for config in configs:
        for name, tier in config.tiers.items():
            if (first := firsts.setdefault(name, config)).tiers[name] != tier:
                message = f"[platform.{name}] is not as in {slashed(first.file)}; make them agree"
                problems.append(problem_from(Misconfigured(message), config.file))
    return {name: config.tiers[name] for name, config in firsts.items()}


def _check_top(document: dict[str, Any], types: tuple[GameType, ...]) -> None:
    fields = _File.__struct_fields__
    if isinstance(document.get("platform"), str):
        refuse_other_variable("platform")
    for key in (key for key in document if key not in fields):
        if (name := key.strip().lower()) not in fields:
            refuse_other_variable(name)
        if platform_name(name) in PLATFORMS:
            cure = f"put that platform's variables under [platform.{platform_name(name)}]"
        elif name in known_settings(types):
            cure = "it is a setting, so put it in a [[rule]]"
        else:
            cure = f"did you mean {nearest(name, (*fields, *IN_COOK_TOML))!r}?"
        raise Misconfigured(f"unknown field {key!r}; {cure}")


def _refuse_strays(table: dict[str, Any], own: Collection[str] = ()) -> None:
    """A variable that is added at the end of the file lands in its last table."""
    for key in table:
        if (name := key.strip().lower()) in IN_COOK_TOML and name not in own:
            refuse_other_variable(name)


def _variables(
    table: str, platform: str, written: dict[str, Any], file: str, problems: list[Problem]
) -> list[Variable]:
    variables = []
    for key, value in written.items():
        with _reported(table, file, problems):
            variables.append(parse_variable(file, platform, key, value))
    return variables


def _platform_variables(tables: dict[str, Any], file: str, problems: list[Problem]) -> list[Variable]:
    """Takes them out of the tables."""
    variables: list[Variable] = []
    for written, table in tables.items():
        if isinstance(table, dict):
            label = f"[platform.{written}]"
            variables += _variables(label, platform_name(written), take_variables(table), file, problems)
    return variables


def _check_platform_table(platform: str, table: dict[str, Any]) -> None:
    takes = (*(() if platform in PLATFORMS else Tier._fields), *IN_COOK_TOML)
    for key in table:
        if (name := key.strip().lower()) not in Tier._fields:
            refuse_other_variable(name)
            cure = f'put settings in a [[rule]] with platform = "{platform}"'
            if meant := nearest(name, takes, _NEAR_MISS):
                cure = f"did you mean {meant!r}?"
            raise Misconfigured(f"it takes {', '.join(takes)}, not {key!r}; {cure}")


def _tiers(tables: dict[str, Any], file: str, problems: list[Problem]) -> dict[str, Tier]:
    """Empty if any has a fault."""
    tiers: dict[str, Tier] = {}
    count = len(problems)
    for written, table in tables.items():
        with _reported(f"[platform.{written}]", file, problems):
            if isinstance(table, dict):
                _check_platform_table(platform_name(written), table)
            name, tier = parse_tier(written, table)
            if tiers.setdefault(name, tier) is not tier:
                raise Misconfigured("it is defined twice, as names ignore letter case; remove one")
    for name in tiers:
        with _reported(f"[platform.{name}]", file, problems):
            if len(problems) == count:  # one bad base would be the fault of every tier beneath it
                lineage_of(name, tiers)
    return tiers if len(problems) == count else {}


def _platform(written: object, tiers: Tiers) -> str:
    return "" if written == "" else lineage_of(_parsed("platform", written, parse_platform), tiers)[-1]


@contextlib.contextmanager
def _reported(table: str, file: str, problems: list[Problem]) -> Iterator[None]:
    """`table` is empty for the top of the file."""
    try:
        yield
    except Misconfigured as error:
        problems.append(problem_from(Misconfigured(f"{table}: {error}" if table else str(error)), file))


def _parsed(key: str, written: object, parse: Callable[[object], T]) -> T:
    try:
        return parse(written)
    except ValueError as error:
        raise Misconfigured(f"{key} is {written!r:.60}, but must be {error}") from None


def _parse_toml(file: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(decode_text(Path(file).read_bytes()))
    except OSError as error:
        raise CookError(f"it cannot be read ({error.strerror}); check its permissions") from None
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = int(place[1]) if place else 0
        raise CookError(f"it is not valid TOML: {error}; correct it", line=line) from None
