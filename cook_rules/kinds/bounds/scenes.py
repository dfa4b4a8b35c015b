"""A scene's envelope: where it places its meshes and models, and no name or material."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from cook_rules.drafts.animation import RestNode
from cook_rules.drafts.source import CAGE, Envelope, request_number
from cook_rules.kinds.animation.skeleton import Skeleton, compose, multiply
from cook_rules.kinds.bounds.cages import DIRECTIONS, box, corners_of, moved
from cook_rules.kinds.bounds.meshes import NONE, MeshCages
from pakformat.arrays import Array
from pakformat.schema.scene import Scene

_BATCH = 1 << 11  # cages that are moved at once
_IDENTITY = np.eye(3, 4)


class _Placement(msgspec.Struct, array_like=True, gc=False):
    entity: int
    link: int
    primitive: int
    skin: int
    weights: list[float]
    instances: bytes


class _Skin(msgspec.Struct, array_like=True):
    entities: list[int]
    inverse_binds: bytes


class _Envelope(msgspec.Struct, array_like=True):
    """Its entities are only those that place something, and all above them."""

    nodes: list[int]
    parents: list[int]
    transforms: bytes
    placements: list[_Placement]
    skins: list[_Skin]


def scene_envelope(scene: Scene) -> bytes:
    """Of a draft with placeholder links."""
    needed = {number for number, entity in enumerate(scene.entities) if entity.mesh or entity.scene}
    needed.update(joint for skin in scene.skins for joint in skin.joints)
    for number in reversed(range(len(scene.entities))):
        if number in needed:
            needed.add(scene.entities[number].parent)
    places = {number: place for place, number in enumerate(sorted(needed - {-1}))}
    kept = [scene.entities[number] for number in places]
    placements = [
        _Placement(
            place,
            request_number(model),
            e.primitive,
            e.skin,
            np.array(e.weights, np.float32).tolist() if e.weights else [],
            b"" if e.instances is None else _stored(e.instances),
        )
        for place, e in enumerate(kept)
        if (model := e.mesh or e.scene)
    ]
    envelope = _Envelope(
        [entity.node for entity in kept],
        [places.get(entity.parent, -1) for entity in kept],
        _stored([(*e.translation, *e.rotation, *e.scale) for e in kept]),
        placements,
        [_Skin([places[joint] for joint in s.joints], _stored(s.inverse_binds)) for s in scene.skins],
    )
    return msgspec.msgpack.encode(envelope)


def _stored(numbers: object) -> bytes:
    """Rounded as in the payload."""
    return np.asarray(numbers, "<f4").tobytes()


def _rows(stored: bytes, width: int) -> Array:
    return np.frombuffer(stored, "<f4").reshape(-1, width).astype(float)


class Load(NamedTuple):
    """A cage that an entity carries."""

    entity: int
    cage: Array
    inverse_bind: Array | None = None  # to the entity's space, if the cage is in a skinned mesh's


Model = MeshCages | Array | None  # a scene's is its cage at rest, and None if it draws nothing


class Stage:
    """A scene, and the models that its links name."""

    def __init__(self, envelope: bytes, models: Sequence[Model]) -> None:
        self._stored, self._models = msgspec.msgpack.decode(envelope, type=_Envelope), models
        self.nodes, self.parents = self._stored.nodes, self._stored.parents
        self._transforms = _rows(self._stored.transforms, 10)
        self._binds = [
            _rows(skin.inverse_binds, 16).reshape(-1, 4, 4).swapaxes(1, 2)[:, :3]
            for skin in self._stored.skins
        ]

    def skeleton(self) -> Skeleton:
        """Its nodes are numbered as the entities are."""
        rows = zip(self.parents, self._transforms.tolist(), strict=True)
        return Skeleton({n: RestNode(parent, t[:3], t[3:7], t[7:]) for n, (parent, t) in enumerate(rows)})

    def loads(self, weights: Mapping[int, Array]) -> Iterator[Load]:
        """`weights` has rows for the entities whose morph targets are driven."""
        known: dict[object, dict[int, Array]] = {}  # a level places one model many times
        for p in self._stored.placements:
            model = self._models[p.link]
            if not isinstance(model, MeshCages):
                cages = {} if model is None else {NONE: model}
            elif p.entity in weights:
                cages = model.by_joint(p.primitive, weights[p.entity])
            elif (key := (p.link, p.primitive, *p.weights)) in known:
                cages = known[key]
            else:
                cages = known[key] = model.by_joint(p.primitive, p.weights)
            for joint, cage in cages.items():
                if p.skin >= 0 and joint != NONE:
                    yield Load(self._stored.skins[p.skin].entities[joint], cage, self._binds[p.skin][joint])
                else:
                    yield Load(p.entity, _of_copies(cage, p.instances) if p.instances else cage)

    def cage_at_rest(self, loads: Sequence[Load]) -> Array | None:
        if not loads:
            return None
        if (self._transforms == (0, 0, 0, 0, 0, 0, 1, 1, 1, 1)).all() and not self._binds:  # as in most props
            return np.max([load.cage for load in loads], 0)
        skeleton = self.skeleton()
        matrices = skeleton.matrices(skeleton.rest)
        batches = (loads[start : start + _BATCH] for start in range(0, len(loads), _BATCH))
        return np.max([moved(cages_of(b), matrices_of(b, skeleton, matrices)).max(0) for b in batches], 0)

    def joint_boxes(self) -> list[list[tuple[float, ...] | None]]:
        """For each skin's joints, in the space of the joint's entity."""
        by_skin = [np.full((len(binds), len(DIRECTIONS)), -np.inf) for binds in self._binds]  # gives no box
        for p in self._stored.placements:
            if p.skin >= 0 and isinstance(model := self._models[p.link], MeshCages):
                for joint, cage in model.by_joint(p.primitive, p.weights, or_any_usual=True).items():
                    if joint != NONE:
                        by_skin[p.skin][joint] = np.maximum(by_skin[p.skin][joint], cage)
        return [
            list(map(box, *corners_of(moved(cages, binds.transpose(1, 2, 0)))))
            for cages, binds in zip(by_skin, self._binds, strict=True)
        ]


def _of_copies(cage: Array, instances: bytes) -> Array:
    rows, cages = _rows(instances, 10), []
    for start in range(0, len(rows), _BATCH):
        some = rows[start : start + _BATCH].T
        matrices = compose({"translation": some[:3], "rotation": some[3:7], "scale": some[7:]})
        cages.append(moved(np.tile(cage, (some.shape[1], 1)), matrices).max(0))
    return np.max(cages, 0)


def cages_of(loads: Sequence[Load]) -> Array:
    return np.array([load.cage for load in loads])


def inverse_binds_of(loads: Sequence[Load]) -> Array:
    binds = [_IDENTITY if load.inverse_bind is None else load.inverse_bind for load in loads]
    return np.array(binds).transpose(1, 2, 0)


def matrices_of(loads: Sequence[Load], skeleton: Skeleton, worlds: Array) -> Array:
    """From each cage's space to the scene's, given the skeleton's matrices, with any axes of time."""
    matrices = worlds.take(skeleton.joints_at([load.entity for load in loads]), 2)
    if all(load.inverse_bind is None for load in loads):
        return matrices
    return multiply(matrices, inverse_binds_of(loads).reshape(3, 4, -1, *[1] * (worlds.ndim - 3)))


@np.errstate(all="ignore")  # what overflows gives its users no box
def scene_cage(envelopes: Sequence[Envelope]) -> bytes:
    """At rest. It is empty if the scene draws nothing."""
    (stage,) = stages_of(envelopes)
    cage = stage.cage_at_rest(list(stage.loads({})))
    return b"" if cage is None else cage.astype("<f8").tobytes()


def stages_of(envelopes: Sequence[Envelope]) -> list[Stage]:
    """Of the scenes among them. One that another places comes as its cage."""
    models: list[Model] = []
    stages = []
    for envelope in envelopes:
        model: Model = None
        if envelope.kind == "mesh":
            model = MeshCages(envelope.data, envelope.packing)
        elif envelope.kind == "scene":
            stages.append(
                Stage(envelope.data, [None if link is None else models[link] for link in envelope.links])
            )
        elif envelope.kind == CAGE and envelope.data:
            model = np.frombuffer(envelope.data, "<f8")
        models.append(model)
    return stages
