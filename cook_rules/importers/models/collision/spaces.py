"""Matrices between entities at rest. None uses `@`, whose last bits depend on the processor."""

import numpy as np

from cook_rules.drafts.vectors import cross, dot
from cook_rules.importers.models.lod_matrices import IDENTITY, inverse, product
from pakformat.arrays import Array
from pakformat.schema.scene import Entity, Skin


def between(entities: list[Entity], source: int, target: int) -> Array | None:
    """From one's space to the other's, whatever is above both. None if the target is scaled to nothing."""
    up, down = IDENTITY, IDENTITY
    while source != target:
        if source > target:  # a parent comes before its children
            up, source = product(entities[source].matrix, up), entities[source].parent
        else:
            down, target = product(entities[target].matrix, down), entities[target].parent
    return product(inverse(down), up) if determinant(down) else None


def palette(entities: list[Entity], skin: Skin, target: int) -> Array:
    """What each joint does to a skinned mesh, in the space of the entity that has it."""
    matrices = []
    for joint in skin.binds:
        posed = between(entities, joint.entity, target)
        matrices.append(
            IDENTITY if posed is None else product(posed, np.reshape(joint.inverse_bind, (4, 4)).T)
        )
    return np.array(matrices)


def determinant(matrices: Array) -> Array:
    return dot(cross(matrices[..., 0, :3], matrices[..., 1, :3]), matrices[..., 2, :3])


def moved(points: Array, matrices: Array) -> Array:
    """By one matrix, or each by its own."""
    return dot(matrices[..., :3, :3], points[:, None]) + matrices[..., :3, 3]
