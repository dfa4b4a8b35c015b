"""`.scene`: a flat list of entities in which a parent comes before its children."""

from dataclasses import dataclass, field
from itertools import islice
from struct import Struct
from typing import Any, NamedTuple
from uuid import UUID

from pakformat.arrays import Array
from pakformat.payloads.references import (
    RECORD,
    WHOLE,
    Reference,
    add_references,
    describe_references,
    read_references,
)
from pakformat.payloads.sections import (
    BYTE,
    FLOAT,
    SectionReader,
    SectionWriter,
    part,
    pick,
    require,
    uuid_bytes,
    uuid_or_none,
)
from pakformat.payloads.transforms import compose

PROJECTIONS = ("perspective", "orthographic")
LIGHT_TYPES = ("directional", "point", "spot")

_MAGIC = b"ZSCN"
_INFO, _ENTITIES, _UUIDS, _FLOATS, _INSTANCES, _SKINS, _JOINTS, _CAMERAS, _LIGHTS = range(1, 10)
_RECORDS = (
    Struct("<6I16s"),
    Struct("<4IiI10f16s16s16s16s4i6I"),
    Struct("16s"),
    FLOAT,
    Struct("<10f"),
    Struct("<6Ii"),
    Struct("<I16f"),
    Struct("<5I4f"),
    Struct("<5I7f"),
)
_HIDDEN, _VARIANTS, _SWAPS, _REFERENCES = range(10, 14)
_OPTIONAL_RECORDS = (BYTE, Struct("<6I"), Struct("<2I16s"), RECORD)


@dataclass
class Entity:
    name: str = ""
    extras: str = ""
    parent: int = -1
    node: int = 0  # what animation channels call it
    translation: tuple[float, ...] = (0, 0, 0)
    rotation: tuple[float, ...] = (0, 0, 0, 1)
    scale: tuple[float, ...] = (1, 1, 1)
    uuid: UUID | None = None
    mesh: UUID | None = None
    scene: UUID | None = None  # a whole model, placed beneath this entity
    material: UUID | None = None  # overrides `materials`, and those of `scene`
    primitive: int = -1  # the one primitive of `mesh` to draw, or all
    skin: int = -1
    camera: int = -1
    light: int = -1
    materials: list[UUID] = field(default_factory=list)  # by the mesh's material slots
    weights: tuple[float, ...] = ()
    instances: Array | None = None  # rows of translation, rotation, scale
    hidden: bool = False  # its mesh and light are not drawn, nor those of anything beneath it
    references: list[Reference] = field(default_factory=list)

    @property
    def matrix(self) -> Array:
        """From the entity's space to its parent's, for column vectors."""
        return compose(self.translation, self.rotation, self.scale)


@dataclass
class Skin:
    name: str
    extras: str
    joints: list[int]  # entities
    inverse_binds: Array  # a column-major matrix a row
    skeleton: int = -1


@dataclass
class Camera:
    name: str
    extras: str
    projection: str
    x: float  # aspect ratio (0: the viewport's), or half the width
    y: float  # vertical field of view, or half the height
    near: float
    far: float  # 0: infinite


@dataclass
class Light:
    name: str
    extras: str
    type: str
    color: tuple[float, ...]
    intensity: float
    range: float  # 0: infinite
    inner_cone: float
    outer_cone: float


class Swap(NamedTuple):
    """The material that one primitive of an entity's mesh wears in place of its slot's."""

    entity: int
    primitive: int
    material: UUID


@dataclass
class Variant:
    """One of a model's looks, which a game may choose. What it has no swap for keeps its material."""

    name: str
    extras: str = ""
    swaps: list[Swap] = field(default_factory=list)


@dataclass
class Scene:
    name: str = ""
    extras: str = ""
    entities: list[Entity] = field(default_factory=list)
    skins: list[Skin] = field(default_factory=list)
    cameras: list[Camera] = field(default_factory=list)
    lights: list[Light] = field(default_factory=list)
    animations: list[UUID] = field(default_factory=list)
    environment: UUID | None = None
    variants: list[Variant] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)


def encode_scene(scene: Scene) -> bytes:
    out = SectionWriter(_MAGIC, _RECORDS, _OPTIONAL_RECORDS)

    def labels(item: Scene | Entity | Skin | Camera | Light | Variant) -> tuple[int, ...]:
        return *out.text(item.name), *out.text(item.extras)

    def uuids(values: list[UUID]) -> tuple[int, int]:
        return out.raw(_UUIDS, b"".join(uuid.bytes for uuid in values))

    out.add(_INFO, [(*labels(scene), *uuids(scene.animations), uuid_bytes(scene.environment))])
    for e in scene.entities:
        placement = (e.parent, e.node, *e.translation, *e.rotation, *e.scale)
        links = (
            *map(uuid_bytes, (e.uuid, e.mesh, e.scene, e.material)),
            e.primitive,
            e.skin,
            e.camera,
            e.light,
        )
        instances = (0, 0) if e.instances is None else out.floats(_INSTANCES, e.instances)
        ranges = (*uuids(e.materials), *out.add(_FLOATS, zip(e.weights)), *instances)
        out.add(_ENTITIES, [(*labels(e), *placement, *links, *ranges)])
    for skin in scene.skins:
        joints = [
            (joint, *bind) for joint, bind in zip(skin.joints, skin.inverse_binds.tolist(), strict=True)
        ]
        out.add(_SKINS, [(*labels(skin), *out.add(_JOINTS, joints), skin.skeleton)])
    for c in scene.cameras:
        out.add(_CAMERAS, [(*labels(c), PROJECTIONS.index(c.projection), c.x, c.y, c.near, c.far)])
    for light in scene.lights:
        shape = (light.intensity, light.range, light.inner_cone, light.outer_cone)
        out.add(_LIGHTS, [(*labels(light), LIGHT_TYPES.index(light.type), *light.color, *shape)])
    if any(hidden := bytes(entity.hidden for entity in scene.entities)):
        out.raw(_HIDDEN, hidden)
    for variant in scene.variants:
        swaps = [(entity, primitive, material.bytes) for entity, primitive, material in variant.swaps]
        out.add(_VARIANTS, [(*labels(variant), *out.add(_SWAPS, swaps))])
    add_references(out, _REFERENCES, scene.references)
    for number, entity in enumerate(scene.entities):
        if entity.references:
            add_references(out, _REFERENCES, entity.references, number)
    return out.finish()


def load_scene(payload: bytes) -> Scene:
    source = SectionReader(payload, _MAGIC, _RECORDS, _OPTIONAL_RECORDS)
    uuids = [UUID(bytes=raw) for (raw,) in source.rows(_UUIDS)]

    def labels(row: tuple[Any, ...]) -> tuple[str, str]:
        return source.text(*row[0:2]), source.text(*row[2:4])

    scene = Scene(*labels(source.info))
    scene.animations = list(part(uuids, *source.info[4:6]))
    scene.environment = uuid_or_none(source.info[6])
    for row in source.rows(_CAMERAS):
        scene.cameras.append(Camera(*labels(row), pick(PROJECTIONS, row[4]), *row[5:]))
    for row in source.rows(_LIGHTS):
        scene.lights.append(Light(*labels(row), pick(LIGHT_TYPES, row[4]), row[5:8], *row[8:]))
    rows = source.rows(_ENTITIES)
    for row in source.rows(_SKINS):
        joints = source.floats(_JOINTS, *row[4:6]).reshape(-1, 17)
        entities = joints.view("<u4")[:, 0].tolist()
        require(max(entities, default=-1) < len(rows) and -1 <= row[6] < len(rows), "a joint is no entity")
        scene.skins.append(Skin(*labels(row), entities, joints[:, 1:], row[6]))
    for number, row in enumerate(rows):
        entity = _load_entity(source, row, uuids)
        indexed = ((entity.skin, scene.skins), (entity.camera, scene.cameras), (entity.light, scene.lights))
        is_sound = -1 <= entity.parent < number and all(-1 <= at < len(items) for at, items in indexed)
        require(is_sound, "an entity refers to something that is not there")
        scene.entities.append(entity)
    hidden = source.sections[_HIDDEN]
    require(len(hidden) in (0, len(rows)), "it does not say of each entity whether it is hidden")
    for entity, flag in zip(scene.entities, hidden, strict=False):
        entity.hidden = bool(flag)
    swaps = [Swap(entity, primitive, UUID(bytes=raw)) for entity, primitive, raw in source.rows(_SWAPS)]
    require(all(swap.entity < len(rows) for swap in swaps), "a variant dresses no entity")
    variants = source.rows(_VARIANTS)
    require(sum(row[5] for row in variants) <= len(swaps), "its variants overlap")
    scene.variants = [Variant(*labels(row), list(part(swaps, *row[4:6]))) for row in variants]
    for owner, references in read_references(source, _REFERENCES, len(rows)).items():
        (scene if owner == WHOLE else scene.entities[owner]).references = references
    return scene


def _load_entity(source: SectionReader, row: tuple[Any, ...], uuids: list[UUID]) -> Entity:
    fields = iter(row)

    def take(count: int) -> tuple[Any, ...]:
        return tuple(islice(fields, count))

    entity = Entity(name=source.text(*take(2)), extras=source.text(*take(2)))
    entity.parent, entity.node = take(2)
    entity.translation, entity.rotation, entity.scale = take(3), take(4), take(3)
    entity.uuid, entity.mesh, entity.scene, entity.material = map(uuid_or_none, take(4))
    entity.primitive, entity.skin, entity.camera, entity.light = take(4)
    entity.materials = list(part(uuids, *take(2)))
    entity.weights = tuple(source.floats(_FLOATS, *take(2)).tolist())
    first, count = take(2)
    entity.instances = source.floats(_INSTANCES, first, count).reshape(-1, 10) if count else None
    return entity


def describe(payload: bytes) -> dict[str, object]:
    scene = load_scene(payload)
    counts = {name: len(getattr(scene, name)) for name in ("skins", "cameras", "lights", "animations")}
    references = describe_references(scene.references)
    for entity in scene.entities:
        references += describe_references(entity.references, entity=entity.name)
    optional = {
        "hidden": [entity.name for entity in scene.entities if entity.hidden],
        "variants": [variant.name for variant in scene.variants],
        "references": references,
    }
    used = {key: names for key, names in optional.items() if names}
    return {"entities": [entity.name for entity in scene.entities], **counts, **used}
