"""Affine 4x4 matrices, and primitives under them. Nothing here uses `@`, whose last bits depend on the processor."""

from dataclasses import replace
from functools import reduce

import numpy as np

from cook_rules.drafts.mesh import PrimitiveDraft
from cook_rules.drafts.vectors import cross, dot
from cook_rules.importers.models.lod_tree import Tree, Unmergeable
from pakformat.arrays import Array

IDENTITY = np.eye(4)


def product(*matrices: Array) -> Array:
    return reduce(lambda a, b: reduce(np.add, (a[:, [n]] * b[n] for n in range(4))), matrices, IDENTITY)


def inverse(matrix: Array) -> Array:
    cofactors, determinant = _cofactors(matrix)
    if not determinant:
        raise Unmergeable("a scale of 0 leaves no way to line the levels up")
    inverted = np.eye(4)
    inverted[:3, :3] = cofactors.T / determinant
    inverted[:3, 3] = -dot(inverted[:3, :3], matrix[:3, 3])
    return inverted


def between(tree: Tree, source: int, target: int) -> Array:
    """From one entity's space to another's. What is above both is left out, as it would only add rounding."""
    chains = [[tree.entities[n].matrix for n in reversed(tree.lineage(end))] for end in (source, target)]
    while all(chains) and np.array_equal(chains[0][0], chains[1][0]):
        del chains[0][0], chains[1][0]
    return product(inverse(product(*chains[1])), *chains[0])


def moved_points(points: Array, matrix: Array) -> Array:
    return _turned(points, matrix) + matrix[:3, 3]


def moved_primitive(primitive: PrimitiveDraft, matrix: Array) -> PrimitiveDraft:
    cofactors, determinant = _cofactors(matrix)
    sign, rest = -1 if determinant < 0 else 1, primitive.attributes
    attributes = rest | {"position": moved_points(rest["position"], matrix).astype(np.float32)}
    turns = {"position": (matrix, np.ones((1, 1)))}
    for semantic, turn in (("normal", cofactors * sign), ("tangent", matrix)):
        if semantic in rest:
            directions = _turned(rest[semantic], turn)
            lengths = np.sqrt(dot(directions, directions))[:, None]
            lengths[lengths == 0] = 1  # the cooker makes a direction of zero again
            turns[semantic] = turn, lengths
            handedness = rest[semantic][:, 3:] * sign
            attributes[semantic] = np.hstack([directions / lengths, handedness]).astype(np.float32)
    targets = [
        {s: (_turned(moves, turns[s][0]) / turns[s][1]).astype(np.float32) for s, moves in target.items()}
        for target in primitive.targets
    ]
    indices = primitive.indices
    if sign < 0 and primitive.topology == "triangles":
        indices = indices.reshape(-1, 3)[:, [0, 2, 1]].ravel()
    return replace(primitive, attributes=attributes, indices=indices, targets=targets)


def _turned(vectors: Array, matrix: Array) -> Array:
    return dot(vectors[:, None].astype(np.float64), matrix[:3, :3])


def _cofactors(matrix: Array) -> tuple[Array, float]:
    """The inverse transpose times the determinant, and that."""
    rows = matrix[:3, :3]
    cofactors = cross(rows[[1, 2, 0]], rows[[2, 0, 1]])
    return cofactors, float(dot(rows[0], cofactors[0]))
