"""Cooks the one-asset Builders of an asset folder together, so that a thousand cost what a tree does."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import SCons.Node
import SCons.Script

from cook_rules.config.request import Input, Request
from cook_rules.importers.registry import Registry
from cook_rules.scons.target import Target


class Single(NamedTuple):
    env: Any
    node: Any
    template: Request  # its options and types
    describe: Callable[[], tuple[Input, list[Any]]]


class Singles:
    """Stands in for each node's Target until SCons comes to one, as only then are all of them known."""

    def __init__(self) -> None:
        self._waiting: list[Single] = []

    def add(self, single: Single) -> None:
        self._waiting.append(single)

    def resolve(self, node: Any) -> list[Any]:
        groups: dict[object, list[tuple[Single, Input, list[Any]]]] = {}
        claimed: dict[object, object] = {}
        for single in self._waiting:
            given, generated = single.describe()
            line = single.env.get("COOK_COMSTR")
            likeness: object = (single.template, line, given.folder, given.kind, *generated)
            is_sole = claimed.setdefault((likeness, given.file.casefold()), given.settings) == given.settings
            key = likeness if is_sole and _is_independent(single.template, given) else single.node
            targeted = given._replace(target=single.node.get_abspath())
            groups.setdefault(key, []).append((single, targeted, generated))
        self._waiting = []
        for members in groups.values():
            target = Target(members[0][0].env, partial(_describe, members, []))
            for single, _, _ in members:
                single.node.attributes.cook = target
        return node.attributes.cook.resolve(node)

    def signatures(self, node: Any) -> dict[str, str]:
        return {}


def _is_independent(template: Request, given: Input) -> bool:
    """Outside an asset folder, a material would sway the textures of those that are cooked with it."""
    return given.is_asset_folder or not Registry(template.types).for_path(given.file).names_other_files


def _describe(
    members: list[tuple[Single, Input, list[Any]]], asked: list[Any], node: Any
) -> tuple[Request, list[Any]]:
    """The request has those that the command line leads to. If that missed one, it has them all."""
    reached = _reached(node.fs) if len(members) > 1 and not asked else set()
    asked.append(node)
    inputs = tuple(given for single, given, _ in members if single.node in reached or node not in reached)
    first, given, generated = members[0]
    return first.template._replace(target=given.target, inputs=inputs), generated


def _reached(fs: Any) -> set[Any]:
    pending = [_node_named(fs, target) for target in SCons.Script.BUILD_TARGETS or ["."]]
    reached = set()
    while pending:
        if (node := pending.pop()) not in reached:
            reached.add(node)
            entries = getattr(node, "entries", None) or {}
            inside = (child for name, child in entries.items() if name not in (".", ".."))
            pending += [*(node.sources or ()), *(node.depends or ()), *inside]
    return reached


def _node_named(fs: Any, target: Any) -> Any:
    if isinstance(target, SCons.Node.Node):
        return target
    aliases = (lookup(target, curdir=os.getcwd()) for lookup in SCons.Node.arg2nodes_lookups)
    return next(filter(None, aliases), None) or fs.Entry(target, directory=fs.Top)


singles = Singles()
