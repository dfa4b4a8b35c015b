"""Matrices between a scene's entities at rest."""

import numpy as np

from cook_rules.drafts.matrices import IDENTITY, inverse, product
from pakformat.arrays import Array
from pakformat.schema.scene import Entity, Joint, Skin


def between(entities: list[Entity], source: int, target: int) -> Array | None:
    """From one's space to the other's. None if the target is scaled to nothing."""
    up, down = list[Array](), list[Array]()
    while source != target:
        if source > target:  # a parent comes before its children
            up.insert(0, entities[source].matrix)
            source = entities[source].parent
        else:
            down.insert(0, entities[target].matrix)
            target = entities[target].parent
    while up and down and np.array_equal(up[0], down[0]):  # they would only add rounding
        del up[0], down[0]
    undone = inverse(product(*down))
    return None if undone is None else product(undone, *up)


def bind_matrix(joint: Joint) -> Array:
    return np.array(joint.inverse_bind, np.float64).reshape(4, 4).T


def palette(entities: list[Entity], skin: Skin, target: int) -> Array:
    """What each joint does to a skinned mesh, in the space of the entity that has it."""
    matrices = []
    for joint in skin.binds:
        posed = between(entities, joint.entity, target)
        matrices.append(IDENTITY if posed is None else product(posed, bind_matrix(joint)))
    return np.array(matrices)
