"""Which rules hold for a file or an asset.

A file's importer and import settings come from the rules without `when`. Its scan then gives each part's
kind, size, bits, alpha and skin. The rules that test those may set a usage, and those that test usage come last.
That is the order of testing only: a rule's strength is its place in the file.
The few import settings that may differ from part to part are the exception: the importer tests their rules itself.
"""

import posixpath

from cook_rules.config.conditions import Facts
from cook_rules.config.rules import Rule
from cook_rules.config.sidecar import Sidecar
from cook_rules.errors import Misconfigured
from cook_rules.graph.graph import Graph
from cook_rules.graph.rows import Asset, File
from cook_rules.importers.registry import Importer, is_signature
from cook_rules.kinds.registry import KINDS
from cook_rules.workers.messages import Scan, ScannedPart


def choose_importer(graph: Graph, file: File, sidecar: Sidecar | None) -> Importer:
    name = graph.importers.meant_by_sidecar(file.path, sidecar.importer) if sidecar else ""
    rule = _importer_rule(graph, file) if not name or is_signature(name) else None
    if importer := graph.importers.named(file.path, rule.importer if rule else name):
        return importer
    usual = graph.importers.for_path(file.path).name
    if rule:
        raise Misconfigured(
            f"[[rule]] {rule.number} gives it to {rule.importer}, which cannot read it; "
            f"narrow that rule's match, or name {usual}",
            file=file.path,
        )
    raise Misconfigured(
        f"there is no importer {name!r} for {posixpath.basename(file.path)}; "
        f"name {usual}, or register that type in the SConstruct"
    )


def overruling_notes(graph: Graph, file: File) -> list[str]:
    """A sidecar that names the usual importer was most likely written by a tool, before there was a rule."""
    written, importers = file.sidecar.importer if file.sidecar else "", graph.importers
    if not written or is_signature(written) or not (rule := _importer_rule(graph, file)):
        return []
    they_agree = importers.named(file.path, written) == importers.named(file.path, rule.importer)
    if they_agree or graph.importer_of(file) != importers.for_path(file.path):
        return []
    return [
        f"its sidecar names {written}, so [[rule]] {rule.number} does not give it to {rule.importer}; "
        "remove the sidecar's importer, or narrow the rule"
    ]


def _importer_rule(graph: Graph, file: File) -> Rule | None:
    numbers = graph.folder_of(file).importers.matching(file.path)
    return graph.rulebook.rules[numbers[-1]] if numbers else None


def rules_of_file(graph: Graph, file: File) -> tuple[int, ...]:
    numbers = graph.folder_of(file).rules.matching(file.path)
    return tuple(number for number in numbers if number not in graph.rulebook.conditions)


def rules_by_pattern(graph: Graph, file: File, part: ScannedPart) -> tuple[int, ...]:
    """Whatever their conditions. A rule that matches a model's file holds for all of its parts."""
    path = path_of(file, KINDS[part.kind].leading_part(part.name))
    return graph.folder_of(file).rules.matching(file.path, path)


def rules_of_part(graph: Graph, file: File, part: ScannedPart, usage: str = "") -> tuple[int, ...]:
    numbers, conditions = rules_by_pattern(graph, file, part), graph.rulebook.conditions
    if not (numbers and conditions):
        return numbers
    facts = facts_of(part, usage)
    return tuple(n for n in numbers if n not in conditions or not conditions[n].unmet(facts))


def path_of(file: File, part_name: str) -> str:
    return f"{file.path}#{part_name}" if part_name else file.path


def facts_of(part: ScannedPart, usage: str) -> Facts:
    kind, traits = KINDS[part.kind].family, part.traits
    if traits:
        return Facts(kind, usage, traits.alpha, traits.side, traits.bits)
    return Facts(kind, skinned=part.is_skinned)


def usage_of(graph: Graph, asset: Asset) -> str:
    part, usage = graph.part_of(asset), KINDS[asset.kind].usage
    settings = dict(part.implied + asset.implied) | graph.chosen(asset).values
    return usage(settings, part.traits) if usage and part.traits else ""


def to_be_decoded(graph: Graph, file: File, scan: Scan) -> tuple[ScannedPart, ...]:
    """The parts for which a rule may hold or not by what only their texels tell: their alpha or their usage."""
    conditions = graph.rulebook.conditions

    def hangs_on_texels(part: ScannedPart) -> bool:
        if not part.traits or part.traits.appearances:
            return False
        unknown = {"usage"} if part.traits.alpha else {"usage", "alpha"}
        facts, numbers = facts_of(part, ""), rules_by_pattern(graph, file, part)
        return any(set() < {*conditions[n].unmet(facts)} <= unknown for n in numbers if n in conditions)

    return tuple(filter(hangs_on_texels, scan.parts)) if conditions else ()
