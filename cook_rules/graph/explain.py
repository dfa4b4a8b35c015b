"""Says why an asset is re-cooked, by comparing its key's ingredients with those of its entry."""

import zlib

import msgspec

from cook_rules.graph.graph import Graph
from cook_rules.graph.rows import Asset
from cook_rules.graph.rules import facts_of, rules_by_pattern, usage_of
from cook_rules.kinds.registry import KINDS

_SHORT = 8  # characters of a digest: enough to tell one asset's versions apart
_LISTED = 3
_FORGOTTEN = "it is new, or zcook's code changed; the record of the last cook is from another version"


def ingredients(graph: Graph, asset: Asset) -> str:
    """Of its draft, its sources, its recipe, what it uses and the conditions that it meets."""
    recipe = graph.recipe(asset)
    if (name := recipe.digest[: 2 * _SHORT]) not in graph.published.recipes:  # a recipe is kept once
        graph.published.recipes[name] = recipe.keyed, recipe.tools
    used = "".join([taken for _, taken in _used(graph, asset)]) if asset.links else ""
    conditions = graph.rulebook.conditions
    met = [_tag(conditions[number]) for number in asset.rules if number in conditions]
    return " ".join([graph.part_of(asset).digest[:_SHORT], _all_read(graph, asset), name, used, *met])


def _all_read(graph: Graph, asset: Asset) -> str:
    """Stands for the files and settings that its importer was given."""
    file = graph.files[asset.file]
    return _tag([file.scanned, *(read.sha256 for read in file.scan.reads)] if file.scan else None)


def _tag(value: object) -> str:
    return f"{zlib.crc32(repr(value).encode()):x}"


def _used(graph: Graph, asset: Asset) -> list[tuple[Asset, str]]:
    """Each with the start of what the key takes from it."""
    if not KINDS[asset.kind].cascades:
        return []
    owners = [asset, *(link for link in graph.assets.many(asset.inputs) if not KINDS[link.kind].cascades)]
    return [(link, owner.taken_from(link)[:_SHORT]) for owner in owners for link in graph.links_of(owner)]


def explain(graph: Graph, asset: Asset) -> str:
    if (was := graph.entries.get(asset.uuid)) is None:
        return _FORGOTTEN if graph.database.was_of_other_code else "it is new"
    if was.key == asset.key:
        return "its cooked result is missing from the store or damaged"
    old_digest, old_read, old_recipe, old_used, *old_met = was.ingredients.split(" ")
    recipe, (settings, tools) = graph.recipe(asset), graph.published.recipes[old_recipe]
    reasons = []
    if not graph.part_of(asset).digest.startswith(old_digest):
        if old_read == _all_read(graph, asset):
            reasons.append("zcook's code or a library that reads it changed")
        else:
            reasons.append("its source changed")
    differing = {name for name, value in recipe.keyed.items() if _shown(settings.get(name)) != _shown(value)}
    reasons += _turned_conditions(graph, asset, old_met, differing)
    reasons += [
        f"the setting {name} changed from {_shown(settings.get(name))} to {_shown(value)}"
        for name, value in recipe.keyed.items()
        if name in differing
    ]
    every_tool = sorted(tools | recipe.tools)
    reasons += [f"{name} changed" for name in every_tool if tools.get(name) != recipe.tools.get(name)]
    known = {old_used[start : start + _SHORT] for start in range(0, len(old_used), _SHORT)}
    changed = {used.path: used for used, taken in _used(graph, asset) if taken not in known}
    before = set(was.record.dependencies)
    for path, used in list(changed.items())[:_LISTED]:
        is_new = used.id in asset.links and used.uuid not in before
        reasons.append(f"it now uses {path}" if is_new else f"it uses {path}, which changed")
    return "; ".join(reasons) or "it uses the same assets in other places"


def _turned_conditions(graph: Graph, asset: Asset, old_met: list[str], differing: set[str]) -> list[str]:
    """Of the rules that give a setting which has changed."""
    part, reasons = graph.part_of(asset), {}
    for number in rules_by_pattern(graph, graph.files[asset.file], part):
        rule, holds = graph.rulebook.rules[number], number in asset.rules
        if rule.when and holds != (_tag(rule.when) in old_met) and not differing.isdisjoint(rule.settings):
            verdict = rule.when.verdict(facts_of(part, usage_of(graph, asset)))
            turn = "now" if holds else "no longer"
            reasons[rule.number] = f"[[rule]] {rule.number} {turn} holds, as {verdict}"
    return list(reasons.values())


def _shown(value: object) -> str:
    return "unset" if value is None else msgspec.json.encode(value).decode()
