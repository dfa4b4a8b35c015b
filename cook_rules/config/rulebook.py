"""All that decides how a request's files are treated: its folders, their patterns, and layered settings.

From weakest to strongest, settings are defaults, what an asset's use implies, the preset's, the Builder's, the rules',
the sidecar's, and a one-asset Builder's. Assets are many and combinations few, so each is worked out once.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from cook_rules.config.cook_toml import Config, load_config, merged_tiers
from cook_rules.config.gathered import Gathered, GatheredAssets
from cook_rules.config.globs import Globs, expression_of, locale_in, start_of_files
from cook_rules.config.languages import PATH, LanguageList
from cook_rules.config.presets import PRESETS
from cook_rules.config.request import Input, Request
from cook_rules.config.rules import Rule
from cook_rules.config.settings import settings_that_matter
from cook_rules.config.sidecar import Sidecar, Slip, sidecar_settings
from cook_rules.config.tiers import Tiers, cooker_fields, lineage_of
from cook_rules.config.variables import with_variables
from cook_rules.drafts.game_type import GameType
from cook_rules.drafts.source import PLAIN_KIND
from cook_rules.errors import Misconfigured, Problem, problem_from
from cook_rules.importers.registry import Importer
from cook_rules.importers.settings import PART_SETTINGS, ImportSettings, PartRule
from cook_rules.kinds.kind import Kind
from cook_rules.kinds.registry import KINDS, identify_tools
from cook_rules.parsing.paths import asset_path
from cook_rules.parsing.settings import Pairs
from cook_rules.store.storage import Storage
from pakformat.container.platforms import PLATFORMS
from pakformat.locales import PLACEHOLDER


class Pattern(NamedTuple):
    role: str  # the key or table of cook.toml that it stands in
    text: str
    file: str  # empty for one that a variable gave


class Folder(NamedTuple):
    path: str
    config: Config
    is_packed: bool  # whole, and not just the files in it that are named
    is_examined: bool  # whole, and not just what those files refer to
    excludes: Globs
    includes: Globs
    rules: Globs
    importers: Globs  # the rules that name one
    importers_anywhere: Globs  # the same, but for any platform
    part_rules: list[tuple[int, str, PartRule]]  # each after its number and its `start_of_files`


class Recipe:
    """All that goes into a key besides the asset's own draft and its links."""

    def __init__(self, kind: str, values: dict[str, Any], tools: dict[str, str], unkeyed: Iterable[str] = ()):
        self.kind, self.values, self.tools = kind, values, tools
        self.warning = ""
        self.keyed = {name: value for name, value in values.items() if name not in unkeyed}
        described = json.dumps([kind, self.keyed, tools], sort_keys=True)
        self.digest = hashlib.sha256(described.encode()).hexdigest()


VERBATIM = Recipe("", {}, {})  # of a draft that is its own payload


class Chosen:
    """The settings that the user gave for an asset."""

    def __init__(
        self, by_rules: dict[str, Any], pinned: dict[str, Any], options: dict[str, Any], slips: list[Slip]
    ) -> None:
        """What is `pinned` to the file, as by its sidecar, beats every rule."""
        self.values = values = by_rules | pinned
        self.pinned, self._options, self._slips = pinned, options, slips
        self._recipes: dict[object, Recipe | str] = {}
        self._import_settings: dict[object, ImportSettings] = {}
        method = values.get("compression", options["compression"])
        self.storage = Storage.under(options["preset"], method, values.get("stream", False))

    def sidecar_notes(self, importer: Importer) -> Iterator[str]:
        """A slip in a setting that matters raises Misconfigured. Any other may be an editor's key."""
        for key, setting, message in self._slips:
            if setting in settings_that_matter(importer, self.values):
                raise Misconfigured(message)
            yield f"its sidecar's key {key!r} is passed over as an editor's own: {message}"

    def recipe(self, name: str, game_type: GameType | None, implied: Pairs) -> Recipe:
        """Raises Misconfigured if a tool is missing."""
        combination = (name, game_type and game_type.name, implied)
        if combination not in self._recipes:
            try:
                self._recipes[combination] = self._make_recipe(KINDS[name], game_type, implied)
            except Misconfigured as error:
                self._recipes[combination] = str(error)
        if isinstance(recipe := self._recipes[combination], str):
            raise Misconfigured(recipe)
        return recipe

    def _make_recipe(self, kind: Kind, game_type: GameType | None, implied: Pairs) -> Recipe:
        if game_type and kind.name == PLAIN_KIND:  # the type's own code cooks it
            tools = identify_tools(kind, {}) | {game_type.name: game_type.digest}
            return Recipe(kind.name, self._for_type(game_type), tools)
        values = self.for_kind(kind.name, implied)
        recipe = Recipe(kind.name, values, identify_tools(kind, values), kind.commands)
        recipe.warning = kind.warning(kind.settings(**values))
        return recipe

    def for_kind(self, kind: str, implied: Pairs = ()) -> dict[str, Any]:
        beneath = self._options | dict(implied)
        settable = beneath | self.values
        return {
            name: (settable if setting.parse else beneath).get(name, setting.default)
            for name, setting in KINDS[kind].fields.items()
        }

    def for_import(self, importer: Importer) -> ImportSettings:
        if (combination := (importer.name, importer.module)) not in self._import_settings:
            given, own = self._options | self.values, importer.game_type
            settings = ImportSettings(game_type=own, **{n: given[n] for n in importer.settings if n in given})
            if own and own.outputs:
                settings = settings._replace(game_settings=tuple(self._for_type(own).items()))
            self._import_settings[combination] = settings
        return self._import_settings[combination]

    def _for_type(self, game_type: GameType) -> dict[str, Any]:
        own = {name: self.values.get(name, default) for name, default in game_type.settings}
        return {"platform": self._options["platform"], "config": self._options["config"], **own}


def _part_settings(values: dict[str, Any]) -> Pairs:
    return tuple((name, values[name]) for name in PART_SETTINGS if name in values)


class Rulebook:
    """`config_files` gives each folder's cook.toml, if it has one. `request` gains the variables that they hold."""

    def __init__(self, request: Request, config_files: dict[str, str]) -> None:
        self.problems: list[Problem] = []
        self.patterns: list[Pattern] = []
        self.rules: dict[int, Rule] = {}  # by the number of each of their patterns
        self.named: dict[str, list[Input]] = {}  # the inputs that are one file, by its folded path
        for given in request.inputs:
            if given.file:
                self.named.setdefault(asset_path(given.file).casefold(), []).append(given)
        # Whole folders come first: the neighbours of a single file yield to them.
        paths = dict.fromkeys(i.folder for i in sorted(request.inputs, key=lambda i: bool(i.file)))
        configs = dict.fromkeys(paths, Config())
        for path in paths:
            if path in config_files:
                configs[path] = load_config(config_files[path], request.types, self.problems)
        tiers = dict(request.borrowed_tiers) | merged_tiers(configs.values(), self.problems)
        self._platforms, self._lineage = [*PLATFORMS, *tiers], self._find_lineage(request, tiers)
        variables = [config.variables for config in configs.values()]
        options = with_variables(request.options, variables, self._lineage, self.problems)
        self.request = request._replace(options=options)
        self.names_preset = "preset" in (*options.given, *(own.name for held in variables for own in held))
        self._options = options._asdict() | cooker_fields(self._lineage, tiers)
        excluded = self._number("exclude", options.exclude)
        self.folders = [self._folder(path, config, excluded) for path, config in configs.items()]
        self.conditions = {number: rule.when for number, rule in self.rules.items() if rule.when}
        self._localized = {number for number, rule in self.rules.items() if rule.locale == PLACEHOLDER}
        self.gathered = GatheredAssets(self._declared(), self.problems)
        self.unexamined = {folder.path for folder in self.folders if not folder.is_examined}
        packed = [folder.config for folder in self.folders if folder.is_packed]
        selecting = self._number("roots", options.roots) + self._number("always", options.always)
        for config in packed:
            selecting += self._number("roots", () if options.roots else config.roots, config.file)
            selecting += self._number("always", config.always, config.file)
        self.selecting = Globs(selecting)
        self.has_roots = any(pattern.role == "roots" for pattern in self.patterns)
        self.budgets = [budget for folder in self.folders for budget in folder.config.budgets]
        self.budgeted = Globs(n for b in self.budgets for n in self._number("[[budget]]", b.patterns, b.file))
        self._chosen: dict[object, Chosen] = {}

    def chosen(self, folded: str, rules: tuple[int, ...], sidecar: Sidecar | None) -> Chosen:
        pairs, named = sidecar.settings if sidecar else (), self.named.get(folded, ())
        own = next((given.settings for given in reversed(named) if given.settings), ()) if named else ()
        localized = sorted(self._localized.intersection(rules)) if self._localized else ()
        matched = {number: locale_in(self.patterns[number].text, folded) for number in localized}
        combination = (rules, pairs, own, *matched.values())
        if (known := self._chosen.get(combination)) is None:
            from_sidecar, slips = sidecar_settings(pairs, self._lineage, self._platforms, self.request.types)
            layers = PRESETS[self.request.options.preset].settings | dict(self.request.settings)
            for number in rules:
                layers |= self.rules[number].settings_for(matched.get(number, ""), self.request.types)
            options = self._options | {"locale": layers.get("locale", "")}
            known = self._chosen[combination] = Chosen(layers, from_sidecar | dict(own), options, slips)
        return known

    def import_settings(
        self, folder: Folder, path: str, rules: tuple[int, ...], sidecar: Sidecar | None, importer: Importer
    ) -> ImportSettings:
        """`rules` hold for the whole file. If any other may hold for a part, the importer gets them all to test."""
        chosen = self.chosen(folded := path.casefold(), rules, sidecar)
        settings = chosen.for_import(importer)
        if folder.part_rules and PART_SETTINGS[0] in importer.settings:
            possible = {number: rule for number, start, rule in folder.part_rules if folded.startswith(start)}
            if possible.keys() - rules:
                pinned = PartRule("", (), _part_settings(chosen.pinned))
                return settings._replace(part_rules=(*possible.values(), pinned))
        return settings

    def _declared(self) -> Iterator[tuple[Gathered, str]]:
        for number, folder in enumerate(self.folders):
            for gathered in folder.config.gathered if folder.is_examined else ():
                yield replace(gathered, folder=number), folder.config.file
        for number, folder in enumerate(self.folders):
            if folder.is_packed and any(rule.locale for rule in folder.config.rules):
                yield LanguageList(PATH, (), (), folder=number), folder.config.file
                break

    def _find_lineage(self, request: Request, tiers: Tiers) -> tuple[str, ...]:
        try:
            return lineage_of(request.options.platform, tiers)
        except Misconfigured as error:
            if not self.problems:  # a broken cook.toml may well define it
                self.problems.append(problem_from(error))
            return ("pc",)  # to find the other problems by; nothing is published

    def _folder(self, path: str, whole: Config, excluded: list[tuple[int, str]]) -> Folder:
        config, inputs = whole.on(self._lineage), [i for i in self.request.inputs if i.folder == path]
        rules: list[tuple[int, str]] = []
        for rule in config.rules:
            rules += (numbered := self._number("[[rule]]", rule.patterns, config.file))
            self.rules |= {number: rule for number, _ in numbered}
        naming = [rule for rule in whole.rules if rule.importer]
        return Folder(
            path,
            config,
            is_packed=not all(given.file for given in inputs),
            is_examined=any(given.is_asset_folder for given in inputs),
            excludes=Globs(excluded + self._number("exclude", config.exclude, config.file)),
            includes=Globs(self._number("include", config.include, config.file)),
            rules=Globs(rules),
            importers=Globs((number, text) for number, text in rules if self.rules[number].importer),
            importers_anywhere=Globs((rule.number, text) for rule in naming for text in rule.patterns),
            part_rules=list(self._part_rules(rules)),
        )

    def _part_rules(self, patterns: list[tuple[int, str]]) -> Iterator[tuple[int, str, PartRule]]:
        for number, text in patterns:
            if settings := _part_settings((rule := self.rules[number]).settings):
                skinned = rule.when.skinned if rule.when else ()
                yield number, start_of_files(text), PartRule(expression_of(text), skinned, settings)

    def _number(self, role: str, texts: Iterable[str], file: str = "") -> list[tuple[int, str]]:
        numbered = list(enumerate(texts, len(self.patterns)))
        self.patterns += [Pattern(role, text, file) for _, text in numbered]
        return numbered
