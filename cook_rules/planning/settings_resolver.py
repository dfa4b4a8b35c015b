"""Layers an asset's settings: defaults, what its use implies, rules, its sidecar, the Builder call.

Assets are many and their combinations few, so each combination is worked out once and shared.
"""

import hashlib
import json
from typing import Any

from cook_rules.core.errors import Misconfigured, missing_extra
from cook_rules.core.request import Request
from cook_rules.core.toolchain import identify_tools
from cook_rules.importers.registry import SPIRV, Importer
from cook_rules.planning.sidecar import sidecar_settings
from cook_rules.planning.tree import Tree

Pairs = tuple[tuple[str, Any], ...]


class Recipe:
    """All that goes into a key besides the asset's own input and its links."""

    __slots__ = ("digest", "settings", "tools")

    def __init__(self, scope: str, settings: dict[str, Any], tools: dict[str, str]) -> None:
        self.settings, self.tools = settings, tools
        self.digest = hashlib.sha256(
            json.dumps([scope, self.keyed(), tools], sort_keys=True).encode()
        ).hexdigest()

    def keyed(self) -> dict[str, Any]:
        """A tool's path stays out of the key: its identity is in `tools`."""
        return {name: value for name, value in self.settings.items() if name not in self.tools}


class Chosen:
    """The settings that the user gave for an asset."""

    __slots__ = ("recipes", "values")

    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values
        self.recipes: dict[tuple[str, str, str, Pairs], Recipe | Misconfigured] = {}


class SettingsResolver:
    def __init__(self, request: Request, tree: Tree) -> None:
        self._request, self._tree = request, tree
        self._chosen: dict[tuple[object, ...], Chosen] = {}
        self.overrides: dict[str, Pairs] = {}

    def chosen(self, file: str, path: str, sidecar: Pairs) -> Chosen:
        """A rule that matches a model's file holds for all of its parts."""
        folder = self._tree.folder_of[file]
        rules = self._tree.configs[folder].rules
        matched = [n for n, rule in enumerate(rules) if rule.covers(file, path)] if rules else ()
        overrides = self.overrides.get(file, ())
        combination = (folder, sidecar, overrides, *matched)
        if (known := self._chosen.get(combination)) is None:
            values = dict(self._request.settings)
            for number in matched:
                values |= rules[number].settings
            values |= sidecar_settings(sidecar, self._request.options.platform, self._tree.known_settings)
            known = self._chosen[combination] = Chosen(values | dict(overrides))
        return known

    def for_scan(self, chosen: Chosen) -> dict[str, Any]:
        return self._scoped("scan", chosen.values) | {"config": self._request.options.config}

    def recipe(self, chosen: Chosen, importer: Importer, kind: str, implied: Pairs) -> Recipe | Misconfigured:
        combination = (kind, importer.name, importer.module, implied)
        if (known := chosen.recipes.get(combination)) is None:
            try:
                known = self._make_recipe(importer, kind, dict(implied) | chosen.values)
            except Misconfigured as error:
                known = error
            chosen.recipes[combination] = known
        return known

    def _scoped(self, scope: str, given: dict[str, Any]) -> dict[str, Any]:
        known = self._tree.known_settings
        return {name: given.get(name, s.default) for name, s in known.items() if s.scope == scope}

    def _make_recipe(self, importer: Importer, kind: str, given: dict[str, Any]) -> Recipe:
        options, game_type = self._request.options, importer.game_type
        settings = self._scoped(game_type.name if game_type else kind, {"quality": options.quality} | given)
        if kind == "texture":
            settings["platform"] = options.platform
            family = (settings["format"] or {"pc": "bc7", "mobile": "astc"}[options.platform]).partition("_")[
                0
            ]
            for name, command in (("astcenc", options.astcenc), ("bc7enc", options.bc7enc)):
                if command and name == family + "enc":
                    settings[name] = command
        elif kind == "mesh":
            settings["grid"] = given.get("grid")
        elif importer is SPIRV:
            settings = {"precompiled": True}
        elif kind == "shader":
            settings["config"] = options.config
        elif game_type:
            settings |= {"platform": options.platform, "config": options.config}
        tools = identify_tools(kind, settings)
        if tools.get("meshoptimizer") == "":
            raise missing_extra("the setting lods", "lods")
        if game_type:
            tools[game_type.name] = game_type_version(importer)
        return Recipe(kind, settings, tools)


def game_type_version(importer: Importer) -> str:
    assert importer.game_type
    described = importer.game_type._replace(file="")
    return hashlib.sha256(repr(described).encode()).hexdigest()[:16]
