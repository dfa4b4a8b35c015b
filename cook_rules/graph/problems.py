"""Gathers what the user is told. The rows' problems count only where they touch what is wanted."""

import os
from collections.abc import Iterator
from uuid import NAMESPACE_URL, uuid5

from cook_rules.config.rules import EVERYTHING
from cook_rules.config.sidecar import SUFFIX, is_of_unity_folder
from cook_rules.errors import MISCONFIGURED, NOTE, WARNING, Problem
from cook_rules.graph.gathered import arguments_without_members, rules_without_members
from cook_rules.graph.graph import Graph
from cook_rules.graph.rows import Asset
from cook_rules.graph.secrets import secret_remarks
from cook_rules.graph.selection import is_wanted_itself, named_part
from cook_rules.parsing.paths import asset_path


def find_problems(graph: Graph) -> list[Problem]:
    """With their files as paths on disk."""
    finders = (_of_files_and_links, _of_recipes, _clashes, _cycles, _of_named)
    placed = [p._replace(file=graph.on_disk(p.file)) for find in finders for p in find(graph)]
    unheeded = arguments_without_members(graph)
    return [*graph.survey.problems.values(), *graph.rule_problems, *placed, *unheeded, *_of_folders(graph)]


def find_result_problems(graph: Graph, known: list[Problem]) -> list[Problem]:
    """For after cooking: the warnings of every entry, however old, and assets that were left unexplained."""
    totals, keeps = graph.totals, graph.request.options.keeps
    kept = (uuid for uuid in totals.cook_warnings if keeps(graph.entries[uuid].record.kind))
    found = [problem for uuid in kept for problem in totals.cook_warnings[uuid]]
    if not any(problem.is_error for problem in known):  # a filter can hide the failure of what is needed
        for uuid in (uuid for kind, uuids in totals.due.items() if keeps(kind) for uuid in sorted(uuids)):
            asset = graph.assets[graph.claims[uuid][0]]
            message = f"{asset.path} needs an asset that cannot be cooked; cook without filter to see why"
            found.append(Problem(graph.files[asset.file].path, message))
    return [problem._replace(file=graph.on_disk(problem.file)) for problem in found]


def _counts(graph: Graph, asset: Asset) -> bool:
    """With a filter, the other kinds are neither cooked nor allowed to fail the cook."""
    return asset.is_wanted and graph.request.options.keeps(asset.kind)


def _has_wanted(graph: Graph, folded: str) -> bool:
    return any(_counts(graph, graph.assets[own_id]) for own_id in graph.files[folded].assets)


def _of_files_and_links(graph: Graph) -> Iterator[Problem]:
    totals, keeps = graph.totals, graph.request.options.keeps
    for asset in graph.existing(totals.link_problems):
        yield from totals.link_problems[asset.id] if _counts(graph, asset) else ()
    broken = {name: folded for folded in sorted(totals.broken) for name in _names_of_broken(graph, folded)}
    users: dict[str, str] = {}
    for asset in graph.existing(totals.needs):
        for name, base in totals.needs[asset.id].items() if _counts(graph, asset) else ():
            if name in broken:
                users.setdefault(broken[name], graph.files[asset.file].path)
            else:
                cure = "restore that asset and its sidecar, or correct the reference"
                message = f"it refers to the UUID {name}, which no asset has; {cure}"
                yield Problem(base, message, MISCONFIGURED)
    for folded, problems in sorted(totals.file_problems.items()):
        file = graph.files[folded]
        if folded in users:
            yield from (p._replace(message=f"{p.message} (it is used by {users[folded]})") for p in problems)
        elif _has_wanted(graph, folded) or (
            folded in totals.broken
            and is_wanted_itself(graph, folded)
            and any(map(keeps, graph.importer_of(file).kinds))
        ):
            yield from problems


def _names_of_broken(graph: Graph, folded: str) -> tuple[str, ...]:
    file, sidecar = graph.files[folded], graph.sidecar_of(folded)
    return folded, file.disputed_uuid, sidecar.uuid if sidecar else str(uuid5(NAMESPACE_URL, file.path))


def _of_recipes(graph: Graph) -> Iterator[Problem]:
    """One missing tool is one error, however many assets need it."""
    said = set()
    for asset in graph.existing(graph.totals.recipe_problems):
        problem = graph.totals.recipe_problems[asset.id]
        if _counts(graph, asset) and not (problem.is_error and problem.message in said):
            said.add(problem.message)
            yield problem


def _clashes(graph: Graph) -> Iterator[Problem]:
    for name in sorted(graph.totals.clashes):
        claimants = graph.existing(graph.claims[name])
        first, *others = claimants
        matters = any(_counts(graph, a) or _has_wanted(graph, a.file) for a in claimants)
        for other in others if matters else ():
            files = graph.files[first.file], graph.files[other.file]
            are_parts = first.path != files[0].path and other.path != files[1].path
            if name != other.uuid:
                what = f"the path {name}; rename one of them"
            elif are_parts and not graph.part_of(other).uuid:
                continue  # the parts of a copied model clash too, but one message is enough
            else:
                what = f"the UUID {name}; delete the copy's sidecar, or give one of them a new UUID"
            yield Problem(files[1].path, f"it and {files[0].path} both have {what}")


def _cycles(graph: Graph) -> Iterator[Problem]:
    cyclic, visited = graph.totals.cyclic, set()
    for start in graph.existing(cyclic):
        trail, asset = [], start
        while asset.id not in visited and asset.is_wanted:
            visited.add(asset.id)
            trail.append(asset.path)
            asset = graph.assets[next(link for link in asset.inputs if link in cyclic)]
        if asset.path in trail:
            chain = " -> ".join([*trail[trail.index(asset.path) :], asset.path])
            message = f"dependency cycle: {chain}; remove one of these references"
            yield Problem(graph.files[asset.file].path, message)


def _of_named(graph: Graph) -> Iterator[Problem]:
    for folded, inputs in graph.rulebook.named.items():
        for given in inputs:
            file = graph.find(folded)
            if not file or not graph.survey.stamp((given.folder, given.file)):
                message = "it does not exist; add it or correct the SConstruct"
                if file and file.path != asset_path(given.file):
                    message = f"it is {file.path} on disk; correct the letter case in the SConstruct"
                yield Problem(os.path.join(given.folder, given.file), message, MISCONFIGURED)
            elif given.kind and folded not in graph.totals.broken and not named_part(graph, given, file):
                names = ", ".join([repr(part.name) for part in file.parts if part.kind == given.kind][:20])
                cure = f"choose with part=, one of {names}" if names else "use the Builder of its kind"
                message = f"it does not hold exactly one such {given.kind}; {cure}"
                yield Problem(file.path, message, MISCONFIGURED)


def _of_folders(graph: Graph) -> Iterator[Problem]:
    rulebook, totals = graph.rulebook, graph.totals
    if not (packed := [folder.path for folder in rulebook.folders if folder.is_packed]):
        return
    for path in (graph.disk_path(graph.files[folded]) for folded in sorted(totals.orphans)):
        # Some editors give a folder a sidecar.
        if not (os.path.isdir(path[: -len(SUFFIX)]) or is_of_unity_folder(path)):
            yield Problem(path, "its asset is gone; delete the sidecar or restore the asset", WARNING)
    yield from secret_remarks(graph)
    for library in graph.existing(totals.unused_libraries) if not totals.broken else ():
        message = graph.importer_of(graph.files[library.file]).unused_warning
        yield Problem(graph.on_disk(library.path), message, WARNING)
    if graph.survey.problems or graph.rule_problems:
        return
    for_broken = set(rulebook.selecting.matching(*(graph.files[folded].path for folded in totals.broken)))
    for number, (role, text, file) in enumerate(rulebook.patterns):
        if number in totals.matches or number in for_broken:
            continue
        if role == "roots":
            message = f"the root {text!r} matches no asset; correct it or remove it"
            yield Problem(file or min(packed), message, MISCONFIGURED)
        elif not totals.broken:
            what = f"the {role} pattern {text!r}"
            if when := rulebook.conditions.get(number):
                what = f"the {role} with {when}" if text == EVERYTHING else f"{what} with {when}"
            yield Problem(file, f"{what} matches nothing; correct it or remove it", NOTE)
    yield from () if totals.broken else rules_without_members(graph)
    if not (totals.wanted or totals.broken or rulebook.has_roots):
        yield Problem(min(packed), "it holds no assets; check that it is the right folder", WARNING)
