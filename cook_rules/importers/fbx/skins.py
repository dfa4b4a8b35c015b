"""FBX skins: each cluster lists the vertices that one bone moves."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from cook_rules.drafts.source import Source
from cook_rules.errors import CookError
from cook_rules.importers.influences import MOST_KEPT, heaviest
from cook_rules.importers.polygons import require_finite
from pakformat.arrays import Array

_MOST_JOINTS = 1 << 16
_IDENTITY = ((1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0))


class Joint(NamedTuple):
    bone: int | None  # a node, or None for the one that has the mesh
    inverse_bind: tuple[tuple[float, ...], ...]  # from the space of the mesh's node, as four columns of three


class Skinning(NamedTuple):
    name: str
    joints: list[Joint]
    attributes: dict[str, Array]  # joints and weights, a row for each of the mesh's vertices
    counts: Array  # of the joints that each vertex follows


def read_skinning(source: Source, scene: Any, mesh: Any, label: str) -> Skinning | None:
    """None if no bone moves the mesh. Several skins on it become one."""
    skins = [scene.skin_deformers[number] for number in mesh.skin_deformers]
    joints: dict[Joint, int] = {}
    found = []
    for owner, skin in enumerate(skins):
        for joint, vertices, weights in _clusters(source, scene, skin, mesh.num_vertices, label):
            number = joints.setdefault(joint, len(joints))
            found.append((np.full(len(vertices), number), vertices, weights, np.full(len(vertices), owner)))
    if not any(len(vertices) for _, vertices, _, _ in found):
        return None
    numbers, vertices, weights, owners = map(np.concatenate, zip(*found, strict=True))
    _warn_of_losses(source, skins, mesh, label)
    is_weighted = np.bincount(vertices, minlength=mesh.num_vertices) > 0
    if len(skins) > 1 and len(np.unique(vertices * len(skins) + owners)) > is_weighted.sum():
        source.warn(f"the skins of {label!r} share vertices, so they are blended and not stacked; join them")
    if len(loose := np.flatnonzero(~is_weighted)):  # in FBX these follow the mesh's own node
        own = np.full(len(loose), joints.setdefault(Joint(None, _IDENTITY), len(joints)))
        numbers, vertices = np.append(numbers, own), np.append(vertices, loose)
        weights = np.append(weights, np.ones(len(loose)))
    if len(joints) > _MOST_JOINTS:
        raise CookError(f"{label!r} has over {_MOST_JOINTS} bones; split it")
    numbers, weights, counts = _as_rows(numbers, vertices, weights)
    return Skinning(skins[0].name, list(joints), heaviest(numbers, weights), counts)


def _clusters(
    source: Source, scene: Any, skin: Any, count: int, label: str
) -> Iterator[tuple[Joint, Array, Array]]:
    for cluster in (scene.skin_clusters[number] for number in skin.clusters):
        vertices = np.array(cluster.vertices, np.int64)
        weights = require_finite(np.array(cluster.weights), "a skin").astype(float)
        if (vertices >= count).any() or (weights < 0).any():
            source.warn(f"weights of {label!r} that are negative or on no vertex are left out; bind it again")
        is_used = (vertices < count) & (weights > 0)
        require_finite(np.array(cluster.mesh_node_to_bone), "a bind pose")
        yield Joint(cluster.bone_node, cluster.mesh_node_to_bone), vertices[is_used], weights[is_used]


def _warn_of_losses(source: Source, skins: list[Any], mesh: Any, label: str) -> None:
    blends = any(any(skin.dq_weights) for skin in skins if skin.skinning_method == "BLENDED_DQ_LINEAR")
    if blends or any(skin.skinning_method == "DUAL_QUATERNION" for skin in skins):
        source.warn(f"the dual-quaternion skin of {label!r} is cooked as a linear one; bind it as linear")
    if len(mesh.instances) > 1:
        source.warn(
            f"the instances of {label!r} are all placed by the same bones; give each its own skeleton"
        )


def _as_rows(joints: Array, vertices: Array, weights: Array) -> tuple[Array, Array, Array]:
    """From a list of influences to each vertex's joints, its weights, and how many it has.

    One vertex may have hundreds, so a row holds only those that may be kept.
    """
    pairs, which = np.unique(vertices * _MOST_JOINTS + joints, return_inverse=True)
    weights = np.bincount(which, weights)
    order = np.lexsort((-weights, pairs // _MOST_JOINTS))
    (vertices, joints), weights = np.divmod(pairs[order], _MOST_JOINTS), weights[order]
    ranks, counts = np.arange(len(vertices)) - np.searchsorted(vertices, vertices), np.bincount(vertices)
    shape, kept = (len(counts), min(counts.max(), MOST_KEPT)), ranks < MOST_KEPT
    numbers, shares, places = np.zeros(shape, np.uint16), np.zeros(shape), (vertices[kept], ranks[kept])
    numbers[places], shares[places] = joints[kept], weights[kept]
    return numbers, shares, counts
