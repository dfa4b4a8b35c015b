"""Puts the skinned meshes of all levels under one skin."""

from dataclasses import replace

import numpy as np

from cook_rules.drafts.matrices import IDENTITY, inverse, product
from cook_rules.importers.models.lods.tree import Unmergeable, required
from cook_rules.importers.models.spaces import bind_matrix
from pakformat.arrays import Array
from pakformat.schema.scene import Entity, Joint, Skin

_TOLERANCE = 1e-3  # of the mesh's size, between two bind poses that count as one
_MOST_JOINTS = 1 << 16


def rebind(
    merged: Skin, own: Skin, used: set[int], entities: list[Entity], size: float
) -> tuple[Skin, Array, tuple[int, ...]]:
    """For a mesh that uses those joints of its own skin.

    Gives the merged skin with any joints that it lacked, the matrix into its space, and each joint's new number.
    """
    if own.binds == merged.binds[: len(own.binds)]:
        return merged, IDENTITY, ()
    shared = _shared_joints(merged, own, used, entities)
    pairs = [(bind_matrix(own.binds[old]), bind_matrix(merged.binds[new])) for old, new in shared.items()]
    matrix = product(required(inverse(pairs[0][1])), pairs[0][0]) if pairs else IDENTITY
    for wanted, given in pairs:
        slack = _TOLERANCE * np.abs(wanted[:3, :3]).max() * np.array([1, 1, 1, size])
        if (np.abs(product(given, matrix) - wanted) > slack).any():
            raise Unmergeable("it was bound to its joints in another pose than the finest level")
    binds = list(merged.binds)
    for old in sorted(used - shared.keys()):
        bind = product(bind_matrix(own.binds[old]), required(inverse(matrix))).astype(np.float32)
        shared[old] = len(binds)
        binds.append(Joint(own.binds[old].entity, tuple(bind.T.ravel().tolist())))
    if len(binds) > _MOST_JOINTS:
        raise Unmergeable(f"the levels have over {_MOST_JOINTS} joints together")
    if len(binds) > len(merged.binds):
        merged = replace(merged, binds=binds, skeleton=-1)  # the new joints may lie outside it
    return merged, matrix, tuple(shared.get(old, 0) for old in range(len(own.binds)))


def _shared_joints(merged: Skin, own: Skin, used: set[int], entities: list[Entity]) -> dict[int, int]:
    """A level may have a copy of the skeleton to itself, whose joints have the same names."""
    by_entity = {entity: number for number, entity in enumerate(merged.joints)}
    by_name = {entities[entity].name: number for entity, number in by_entity.items() if entities[entity].name}
    if len(by_name) < len(by_entity) or by_entity.keys() & own.joints:
        by_name = {}
    joints = ((old, own.binds[old].entity) for old in sorted(used))
    found = {old: by_entity.get(entity, by_name.get(entities[entity].name)) for old, entity in joints}
    return {old: new for old, new in found.items() if new is not None}
