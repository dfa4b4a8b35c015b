"""Which entity of a scene each channel of a clip drives. `zpkg_animation_bind` follows the same rules."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pakformat.schema.scene import Entity


class Target(NamedTuple):
    """What a channel says that it drives."""

    name: str
    node: int
    is_morph: bool


def bind_targets(targets: Sequence[Target], entities: Sequence[Entity]) -> list[int]:
    own: dict[tuple[str, int], int] = {}
    namesakes, rivals = defaultdict(list), defaultdict(set)
    for number, entity in enumerate(entities):
        own.setdefault((entity.name, entity.node), number)
        namesakes[bare_name(entity.name)].append(number)
    for target in targets:
        rivals[bare_name(target.name)].add(target)

    def bind(target: Target) -> int:
        if (target.name, target.node) in own:
            return own[target.name, target.node]
        if not (bare := bare_name(target.name)):
            return -1
        scores = {number: _likeness(target, entities[number]) for number in namesakes[bare]}
        best = max(scores.values(), default=0)
        found = [number for number, score in scores.items() if score == best]
        if not best or len(found) > 1:
            return -1
        others = (rival for rival in rivals[bare] if rival.node != target.node)
        return -1 if any(_likeness(rival, entities[found[0]]) >= best for rival in others) else found[0]

    return [bind(target) for target in targets]


def bare_name(name: str) -> str:
    """Without its namespace, as in `mixamorig:Hips` or `Armature|Hips`."""
    return name.replace("|", ":").rpartition(":")[2]


def _likeness(target: Target, entity: Entity) -> int:
    """Of two whose bare names agree. A bone and a mesh often share a name, and only a mesh can morph."""
    if (target.name, target.node) == (entity.name, entity.node):
        return 5
    if target.is_morph and not entity.mesh:
        return 0
    return 1 + 2 * (target.name == entity.name) + (target.is_morph or not entity.mesh)
