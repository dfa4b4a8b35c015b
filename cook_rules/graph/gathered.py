"""Makes the source of each asset that is gathered from many files.

It has a file's row, though nothing is on disk. It is examined after the other files, whose scans have measured its
members, and it reads them as any importer reads another file. So it has parts, a sidecar and problems as a file does.
"""

import hashlib
import os
from collections.abc import Iterator
from typing import Any

from cook_rules.config.gathered import Gathered, Member
from cook_rules.config.globs import Globs
from cook_rules.config.settings import member_setting, unheeded_argument, unheeded_by_pattern
from cook_rules.config.sidecar import Sidecar
from cook_rules.drafts.source import Lookup
from cook_rules.errors import NOTE, WARNING, Misconfigured, Problem
from cook_rules.graph.chunks import BASE, assign_chunks
from cook_rules.graph.graph import Graph
from cook_rules.graph.rows import Asset, File
from cook_rules.graph.rules import choose_importer, rules_of_part
from cook_rules.importers.registry import Importer
from cook_rules.kinds.kind import Traits
from cook_rules.kinds.registry import KINDS
from cook_rules.workers.messages import ScannedPart


def touched_members(graph: Graph, dirty: set[str]) -> dict[str, list[str]]:
    """For each gathered asset that these files bear on, all the members that it has now."""
    declared, touched = graph.rulebook.gathered, {}
    fresh: dict[str, list[str]] = {folded: [] for folded in declared}
    for name in dirty.difference(declared):
        if (file := graph.files.get(name)) and file.is_examined:
            for gathered in declared.matching(file.spellings[0][0], file.path):
                if gathered.member_importer is _present_importer(graph, name):
                    fresh[gathered.path.casefold()].append(name)
    for folded in declared:
        before = graph.files[folded].looked_up
        kept = [name for name in before if name not in dirty]
        if fresh[folded] or kept != before or folded in dirty:
            touched[folded] = sorted({*kept, *fresh[folded]})
    return touched


def _present_importer(graph: Graph, folded: str) -> Importer:
    """Its row will not do, as a broken file's has the importer of when it was last intact."""
    try:
        return choose_importer(graph, graph.files[folded], graph.sidecar_of(folded))
    except Misconfigured:
        return graph.importers.for_path(folded)


def compose(graph: Graph, folded: str, names: list[str], sidecar: Sidecar | None) -> list[Problem]:
    """Gives the row its source, unless one of the problems is an error."""
    gathered, row = graph.rulebook.gathered[folded], graph.files[folded]
    if gathered.member_importer:
        members, problems = _measured(graph, gathered, names)
    else:
        members, problems = _shipped(graph), []

    def part_settings(kind: str, name: str, traits: Traits | None, usage: str) -> dict[str, Any]:
        return _settings_of(graph, row, sidecar, ScannedPart(kind, name, "", 0, 0, traits=traits), usage)

    source, remarks = gathered.compose(members, part_settings)
    problems += remarks
    if not any(problem.is_error for problem in problems):
        row.made, row.sha256 = source, hashlib.sha256(source).hexdigest()
    return problems


def _measured(graph: Graph, gathered: Gathered, names: list[str]) -> tuple[list[Member], list[Problem]]:
    files = graph.files.many(names)
    members, problems = [], list(_unmatched(graph, gathered, files))
    for name, file in zip(names, files, strict=True):
        problems += graph.totals.file_problems.get(name, [])
        if name not in graph.totals.broken:
            assert file.scan
            measure = next(own for own in file.scan.measures if own.importer == gathered.importer.name)
            if measure.fault:
                problems.append(measure.fault)
            else:
                members.append(_member(graph, file, measure.data))
    return members, problems


def _member(graph: Graph, file: File, measure: bytes) -> Member:
    folded = file.path.casefold()

    def settings() -> dict[str, Any]:
        return _settings_of(graph, file, file.sidecar, file.parts[0])

    def given() -> dict[str, Any]:
        return graph.rulebook.chosen(folded, rules_of_part(graph, file, file.parts[0]), file.sidecar).values

    return Member(file.path, measure, settings, given)


def _shipped(graph: Graph) -> list[Member]:
    """Each has what its rules give it, and its chunk. No file's row is read, as there may be very many."""
    chunk_of = assign_chunks(graph)

    def member(asset: Asset) -> Member:
        def given() -> dict[str, Any]:
            by_rules = graph.rulebook.chosen(asset.file, asset.rules, None).values
            return by_rules | {"chunk": chunk_of.get(asset.uuid, BASE)}

        return Member(asset.path, b"", given, given)

    assets, of_release = graph.assets.snapshot().values(), graph.rulebook.gathered.of_release
    return [member(asset) for asset in assets if asset.is_wanted and asset.file not in of_release]


def members_read(graph: Graph, asset: Asset) -> dict[Lookup, File]:
    row = graph.files[asset.file]
    paths = graph.rulebook.gathered[asset.file].paths_read(row.made, asset.part)
    files = graph.files.many([path.casefold() for path in paths])
    return {Lookup(row.path, "/" + file.path): file for file in files}


def _settings_of(
    graph: Graph, file: File, sidecar: Sidecar | None, part: ScannedPart, implied_usage: str = ""
) -> dict[str, Any]:
    """As if nothing used it."""

    def given(usage: str) -> dict[str, Any]:
        rules = rules_of_part(graph, file, part, usage)
        return graph.rulebook.chosen(file.path.casefold(), rules, sidecar).for_kind(part.kind)

    settings, usage = given(""), KINDS[part.kind].usage
    if graph.rulebook.conditions and usage and part.traits:
        return given(usage(settings | {"implied_usage": implied_usage}, part.traits))
    return settings


def is_member(graph: Graph, file: File, importer: Importer) -> bool:
    matching = graph.rulebook.gathered.matching(file.spellings[0][0], file.path)
    return any(own.member_importer is importer for own in matching)


def rules_without_members(graph: Graph) -> Iterator[Problem]:
    """A pattern that matches nothing at all has a note already."""
    rulebook = graph.rulebook
    rules = ((number, rule) for number, rule in rulebook.rules.items() if number in graph.totals.matches)
    if not (giving := {number: name for number, rule in rules if (name := member_setting(rule.settings))}):
        return
    members = graph.files.many(_member_names(graph))
    patterns = Globs((number, rulebook.patterns[number].text) for number in giving)
    for number in sorted(giving.keys() - patterns.matching(*(file.path for file in members))):
        _, text, config = rulebook.patterns[number]
        yield Problem(config, unheeded_by_pattern(text, giving[number]), NOTE)


def arguments_without_members(graph: Graph) -> Iterator[Problem]:
    """A one-asset Builder's file is never a member."""
    request = graph.request
    for given in request.inputs:
        if name := member_setting(dict(given.settings)):
            yield Problem(os.path.join(given.folder, given.file), unheeded_argument(name), NOTE)
    if (name := member_setting(dict(request.settings))) and not _member_names(graph):
        yield Problem("", unheeded_argument(name), NOTE)


def _member_names(graph: Graph) -> set[str]:
    return {name for folded in graph.rulebook.gathered for name in graph.files[folded].looked_up}


def _unmatched(graph: Graph, gathered: Gathered, members: list[File]) -> Iterator[Problem]:
    config = graph.rulebook.folders[gathered.folder].config.file
    fault = f"matches no {gathered.member_noun}; correct it or remove it"
    if not members:
        yield Problem(config, f"the {gathered.noun} {gathered.path} {fault}", WARNING)
        return
    matched = Globs(enumerate(gathered.patterns)).matching(*(file.path for file in members))
    for number, text in enumerate(gathered.patterns):
        if number not in matched:
            yield Problem(config, f"the pattern {text!r} of {gathered.path} {fault}", NOTE)
