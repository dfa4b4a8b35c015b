"""Makes one mesh of several, which are its levels of detail."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cook_rules.drafts.matrices import IDENTITY, cofactors, determinant, moved, turned
from cook_rules.drafts.mesh import JOINT_SETS, MeshDraft, PrimitiveDraft
from cook_rules.drafts.source import Linker, Sibling
from cook_rules.drafts.vectors import length
from pakformat.arrays import Array

Looks = tuple[tuple[int, str], ...]  # the material that a primitive wears in each look that changes it


class Member(NamedTuple):
    """A mesh as one entity of a level shows it."""

    name: str
    draft: MeshDraft
    materials: tuple[str, ...]  # by slot
    looks: tuple[Looks, ...]  # by primitive
    matrix: Array = IDENTITY  # into the merged mesh's space
    joints: tuple[int, ...] = ()  # each one's number in the merged skin; empty if they keep their own


class MergedMesh:
    """The finest level's primitives keep their numbers. A coarser one joins the first that is drawn alike."""

    def __init__(self, levels: list[list[Member]], warn: Callable[[str], None]) -> None:
        self._finest = levels[0][0].draft
        self.looks: list[Looks] = []  # by primitive
        self._slots: dict[str, int] = {}
        self._numbers: dict[object, int] = {}
        self._levels = [self._number(members) for members in levels]
        for member in (member for members in levels for member in members):
            if len(set(self._targets_in(member.draft)) - {None}) < len(member.draft.targets):
                warn(
                    f"{member.name} has morph targets that its finest level lacks, which are left out; "
                    "give the levels the same targets"
                )

    def build(self, link: Linker) -> MeshDraft:
        for material in self._slots:
            link(Sibling(material), "material")
        finest, *coarser = (
            {number: self._primitive(member, given) for number, (member, given) in level.items()}
            for level in self._levels
        )
        return replace(self._finest, primitives=list(finest.values()), levels=coarser)

    def _number(self, members: list[Member]) -> dict[int, tuple[Member, PrimitiveDraft]]:
        numbered, counts = {}, Counter[object]()
        for member in members:
            for primitive, looks in zip(member.draft.primitives, member.looks, strict=True):
                slot = self._slot(member, primitive)
                # The cooker fills in what else one level's triangles have and another's lack.
                needed = {"joints"} if primitive.topology == "triangles" else set(primitive.attributes)
                likeness = (primitive.topology, slot, looks, frozenset(needed & primitive.attributes.keys()))
                counts[likeness] += 1
                number = self._numbers.setdefault((likeness, counts[likeness]), len(self._numbers))
                if number == len(self.looks):
                    self.looks.append(looks)
                numbered[number] = member, primitive
        return numbered

    def _slot(self, member: Member, primitive: PrimitiveDraft) -> int:
        if primitive.material_slot < 0:
            return -1
        return self._slots.setdefault(member.materials[primitive.material_slot], len(self._slots))

    def _targets_in(self, draft: MeshDraft) -> list[int | None]:
        """For each of the finest level's morph targets, its number in the draft: by name, if names tell them apart."""
        wanted, own = ([name for name, _ in each.targets] for each in (self._finest, draft))
        if all(all(names) and len(set(names)) == len(names) for names in (wanted, own)):
            return [own.index(name) if name in own else None for name in wanted]
        return [number if number < len(own) else None for number in range(len(wanted))]

    def _primitive(self, member: Member, given: PrimitiveDraft) -> PrimitiveDraft:
        own_targets: dict[int | None, dict[str, Array]] = dict(enumerate(given.targets))
        targets = [own_targets.get(number, {}) for number in self._targets_in(member.draft)]
        attributes = dict(given.attributes)
        for joints, weights in JOINT_SETS:
            if member.joints and joints in attributes:
                numbers = np.array(member.joints, np.uint16)[attributes[joints]]
                attributes[joints] = numbers * (attributes[weights] > 0)
        primitive = replace(
            given, attributes=attributes, targets=targets, material_slot=self._slot(member, given)
        )
        return (
            primitive
            if np.array_equal(member.matrix, IDENTITY)
            else _moved_primitive(primitive, member.matrix)
        )


def _moved_primitive(primitive: PrimitiveDraft, matrix: Array) -> PrimitiveDraft:
    sign, rest = -1 if determinant(matrix) < 0 else 1, primitive.attributes
    attributes = rest | {"position": moved(rest["position"], matrix).astype(np.float32)}
    turns = {"position": (matrix, np.ones((1, 1)))}
    for semantic, turn in (("normal", cofactors(matrix) * sign), ("tangent", matrix)):
        if semantic in rest:
            directions = turned(rest[semantic], turn)
            lengths = length(directions)[:, None]
            lengths[lengths == 0] = 1  # the cooker makes a direction of zero again
            turns[semantic] = turn, lengths
            handedness = rest[semantic][:, 3:] * sign
            attributes[semantic] = np.hstack([directions / lengths, handedness]).astype(np.float32)
    targets = [
        {s: (turned(moves, turns[s][0]) / turns[s][1]).astype(np.float32) for s, moves in target.items()}
        for target in primitive.targets
    ]
    indices = primitive.indices
    if sign < 0 and primitive.topology == "triangles":
        indices = indices.reshape(-1, 3)[:, [0, 2, 1]].ravel()
    return replace(primitive, attributes=attributes, indices=indices, targets=targets)
