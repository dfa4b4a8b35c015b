"""A mesh's envelope: a cage for each group of vertices that move together, and what morph targets do to it.

A skinned vertex is a weighted mean of where its joints take it. So it stays within any box that holds each
joint's cage, if that is of all the vertices which the joint has any weight on.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from cook_rules.drafts.mesh import JOINT_SETS, MeshDraft, PrimitiveDraft
from cook_rules.drafts.source import Packing
from cook_rules.kinds.bounds.cages import DIRECTIONS, corners_of, from_ranges, project, widened
from pakformat.arrays import Array

NONE = -1  # in place of a primitive's or a joint's number
_RUN = 1 << 12  # vertices at a time, so that their projections stay in the processor's cache
# The most that a format moves a position: a grid has at least 512 steps across the mesh, and half floats 11 bits.
_GRID_ERROR, _HALF_ERROR, _LARGEST_HALF = 1 / 1000, 1 / 2048, 65504


class _Group(msgspec.Struct, array_like=True):
    primitive: int
    joint: int
    targets: list[int]  # those that move any of its vertices
    # At rest. With targets, also under any weights from 0 to 1; and for each, at full weight and of its displacements.
    cages: bytes
    is_light: bool  # the joint moves these vertices only if they keep eight weights


class _Envelope(msgspec.Struct, array_like=True):
    weights: list[float]
    groups: list[_Group]


def mesh_envelope(draft: MeshDraft) -> bytes:
    groups = []
    for number, primitive in (pair for level in draft.all_levels() for pair in level.items()):
        for joint, is_light, vertices in _vertices_by_joint(primitive):
            targets, cages = _measure(primitive, vertices)
            groups.append(_Group(number, joint, targets, cages.astype("<f8").tobytes(), is_light))
    weights = [float(np.float32(weight)) for _, weight in draft.targets]
    return msgspec.msgpack.encode(_Envelope(weights, groups))


def _vertices_by_joint(primitive: PrimitiveDraft) -> Iterator[tuple[int, bool, Array]]:
    """Those that are drawn, as the others may lie anywhere. True marks a joint that is not among their first four."""
    attributes = primitive.attributes
    is_used = np.zeros(len(attributes["position"]), bool)
    is_used[primitive.indices] = True
    if "joints" not in attributes:
        yield NONE, False, is_used.nonzero()[0]
    for is_light, (joints_name, weights_name) in zip((False, True), JOINT_SETS, strict=True):
        if joints_name in attributes:
            vertices, places = ((attributes[weights_name] > 0) & is_used[:, None]).nonzero()
            joints = attributes[joints_name][vertices, places]
            order = np.argsort(joints, kind="stable")
            numbers, starts = np.unique(joints[order], return_index=True)
            for joint, own in zip(numbers.tolist(), np.split(vertices[order], starts[1:]), strict=False):
                yield joint, is_light, own


def _measure(primitive: PrimitiveDraft, vertices: Array) -> tuple[list[int], Array]:
    moves = {
        number: target["position"]
        for number, target in enumerate(primitive.targets)
        if "position" in target and target["position"].take(vertices, 0).any()
    }
    runs = []
    for start in range(0, len(vertices), _RUN):
        some = vertices[start : start + _RUN]
        rest = project(primitive.attributes["position"].take(some, 0).T)
        cages = [_cage(rest)]
        if moves:
            least, most = rest.copy(), rest.copy()
            for displacements in moves.values():
                move = project(displacements.take(some, 0).T)
                cages += _cage(rest + move), _cage(move)
                least += np.minimum(move, 0)
                most += np.maximum(move, 0)
            cages.insert(1, from_ranges(least.min(1), most.max(1)))
        runs.append(cages)
    return list(moves), np.max(runs, 0) + 0.0


def _cage(projections: Array) -> Array:
    return from_ranges(projections.min(1), projections.max(1))


@dataclass
class Group:
    primitive: int
    joint: int
    targets: list[int]
    cages: Array

    def morphed(self, weights: Array) -> Array:
        """A cage for all the rows of weights, and for any blend of them."""
        if not self.targets:
            return self.cages[0]
        (rest, loosest), full, moves = self.cages[:2], self.cages[2::2], self.cages[3::2]
        own = weights[:, self.targets]
        # Weights that sum to at most 1 blend the rest and the full targets. Only the excess adds displacements.
        shares = np.maximum(own, 0)
        shares /= np.maximum(shares.cumsum(1)[:, -1:], 1)
        cages = np.tile(rest, (len(own), 1))
        for share, excess, target, move in zip(shares.T, (own - shares).T, full, moves, strict=True):
            cages += share[:, None] * (target - rest)
            cages += np.maximum(excess, 0)[:, None] * move - np.minimum(excess, 0)[:, None] * move[::-1]
        is_usual = ((own >= 0) & (own <= 1)).all(1, keepdims=True)
        return np.where(is_usual, np.minimum(cages, loosest), cages).max(0)

    @property
    def loosest(self) -> Array:
        """Under any weights from 0 to 1."""
        return self.cages[1 if self.targets else 0]


class MeshCages:
    def __init__(self, envelope: bytes, packing: Packing) -> None:
        stored = msgspec.msgpack.decode(envelope, type=_Envelope)
        self._weights = stored.weights
        self.groups = [
            Group(g.primitive, g.joint, g.targets, np.frombuffer(g.cages, "<f8").reshape(-1, len(DIRECTIONS)))
            for g in stored.groups
            if packing.weights == 8 or not g.is_light
        ]
        if packing.has_joints is not None:  # a layout drops them, or fills them in with joint 0
            for group in self.groups:
                group.joint = max(group.joint, 0) if packing.has_joints else NONE
        self._margin = self._rounding_error() if packing.is_rounded and self.groups else 0.0

    def _rounding_error(self) -> float:
        least, most = corners_of(np.max([group.cages[0] for group in self.groups], 0))
        furthest = min(max(-least.min(), most.max()), _LARGEST_HALF)
        return max((most - least).max() * _GRID_ERROR, furthest * _HALF_ERROR)

    def by_joint(
        self, primitive: int, weights: Array | Sequence[float], or_any_usual: bool = False
    ) -> dict[int, Array]:
        """Of one primitive or all. With no weights it takes its own. The usual ones are from 0 to 1."""
        given = np.atleast_2d(weights if len(weights) else self._weights)[:, : len(self._weights)]
        rows = np.zeros((len(given), len(self._weights)))
        rows[:, : given.shape[1]] = given
        cages: dict[int, Array] = {}
        for group in self.groups:
            if primitive in (NONE, group.primitive):
                cage = np.maximum(group.morphed(rows), group.loosest) if or_any_usual else group.morphed(rows)
                cages[group.joint] = np.maximum(cages.get(group.joint, cage), cage)
        return (
            {joint: widened(cage, self._margin) for joint, cage in cages.items()} if self._margin else cages
        )
