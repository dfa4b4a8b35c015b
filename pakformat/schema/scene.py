"""`.scene`: a flat list of entities in which a parent comes before its children."""

from dataclasses import dataclass, field
from typing import Annotated, NamedTuple
from uuid import UUID

import numpy as np

from pakformat.arrays import Array
from pakformat.posing.transforms import compose
from pakformat.schema.fields import (
    ADDED,
    F32,
    U32,
    Bounds,
    Choice,
    Identifier,
    InC,
    Index,
    Json,
    Number,
    OptionalUuid,
    Span,
    Text,
    Uuid,
    Vec3,
    Vec4,
    Vector,
)
from pakformat.schema.records import Layout, Section, record_of
from pakformat.schema.references import REFERENCES, Reference

LIGHT_TYPES = ("directional", "point", "spot")

EntityIndex = Annotated[int, Index("entities")]
Uuids = Annotated[list[UUID], Span("uuids")]
Weights = Annotated[tuple[float, ...], Span("floats", convert=lambda run: tuple(run.tolist()))]
Instances = Annotated[Array | None, Span("instances", convert=lambda run: run if len(run) else None)]


class Transform(NamedTuple):
    """Scales, then rotates, then translates."""

    translation: Vec3
    rotation: Vec4  # x, y, z, w
    scale: Vec3


class Box(NamedTuple):
    """Minimum then maximum, as a mesh's bounds are. A joint that moves no vertex has min > max."""

    bounds: Bounds


def bounds_section(meaning: str) -> Section:
    return Section("bounds", record_of(Box), "bounds_count", one_for="info", meaning=meaning)


def as_boxes(bounds: tuple[float, ...] | None) -> list[Box]:
    return [Box(bounds)] if bounds else []


def bounds_in(boxes: list[Box]) -> tuple[float, ...] | None:
    return boxes[0].bounds if boxes else None


@dataclass
class Entity:
    """A node, placed in its parent's space. A skinned mesh is placed by its joints alone, as in glTF."""

    name: Text = ""
    extras: Json = ""
    parent: Annotated[int, Index("entities", optional=True, earlier=True)] = -1
    node: U32 = 0  # what animation channels call it
    translation: Annotated[Vec3, InC("transform.translation", "zpkg_transform")] = (0, 0, 0)
    rotation: Annotated[Vec4, InC("transform.rotation", "zpkg_transform")] = (0, 0, 0, 1)
    scale: Annotated[Vec3, InC("transform.scale", "zpkg_transform")] = (1, 1, 1)
    uuid: OptionalUuid = None  # its own
    mesh: OptionalUuid = None
    scene: OptionalUuid = None  # a whole model, placed beneath this entity
    material: OptionalUuid = None  # overrides `materials`, variants, and the materials of `scene`
    primitive: Annotated[int, Number("i", least=-1)] = -1  # the one primitive of `mesh` to draw; -1: all
    skin: Annotated[int, Index("skins", optional=True)] = -1
    camera: Annotated[int, Index("cameras", optional=True)] = -1
    light: Annotated[int, Index("lights", optional=True)] = -1
    materials: Uuids = field(default_factory=list)  # by the mesh's material slots
    weights: Weights = ()  # of the mesh's morph targets
    instances: Instances = None  # copies of the mesh
    hidden: bool = False
    references: list[Reference] = field(default_factory=list)
    collision: Annotated[OptionalUuid, ADDED] = None  # its shapes, which each of `instances` has

    @property
    def matrix(self) -> Array:
        """From the entity's space to its parent's, for column vectors."""
        return compose(self.translation, self.rotation, self.scale)


class Joint(NamedTuple):
    """What a vertex's joint number stands for."""

    entity: EntityIndex
    inverse_bind: Annotated[tuple[float, ...], Vector("16f")]  # column-major


@dataclass
class Skin:
    """The joints that deform a mesh."""

    name: Text
    extras: Json
    binds: Annotated[list[Joint], Span("joints"), InC("joints")]
    skeleton: Annotated[int, Index("entities", optional=True)] = -1  # the joints' common root
    # A box in each joint's own space, or None if it moves no vertex. The list is None if the scene has no bounds.
    joint_bounds: list[tuple[float, ...] | None] | None = None

    @property
    def joints(self) -> list[int]:
        return [joint.entity for joint in self.binds]

    @property
    def inverse_binds(self) -> Array:
        """A column-major matrix a row."""
        return np.array([joint.inverse_bind for joint in self.binds], np.float32).reshape(-1, 16)


@dataclass
class Camera:
    """It looks down its entity's -Z."""

    name: Text
    extras: Json
    projection: Annotated[str, Choice("zpkg_projection", ("perspective", "orthographic"))]
    x: F32  # the aspect ratio (0: the viewport's), or half the width
    y: F32  # the vertical field of view in radians, or half the height
    near: Annotated[F32, InC("z_near")]
    far: Annotated[F32, InC("z_far")]  # 0: infinite


@dataclass
class Light:
    """As in KHR_lights_punctual."""

    name: Text
    extras: Json
    type: Annotated[str, Choice("zpkg_light_type", LIGHT_TYPES)]
    color: Vec3
    intensity: F32
    range: F32  # 0: infinite
    inner_cone: F32
    outer_cone: F32


class Swap(NamedTuple):
    """The material that one primitive of an entity's mesh wears in place of its slot's."""

    entity: EntityIndex
    primitive: U32
    material: Uuid


@dataclass
class Variant:
    """One of a model's looks, which a game may choose. What it has no swap for keeps its material."""

    name: Text
    extras: Json = ""
    swaps: Annotated[list[Swap], Span("swaps")] = field(default_factory=list)


@dataclass
class Scene:
    """A model's node tree, or a level."""

    name: Text = ""
    extras: Json = ""
    animations: Uuids = field(default_factory=list)
    environment: OptionalUuid = None  # a texture of the sky
    entities: list[Entity] = field(default_factory=list)
    skins: list[Skin] = field(default_factory=list)
    cameras: list[Camera] = field(default_factory=list)
    lights: list[Light] = field(default_factory=list)
    variants: list[Variant] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    bounds: tuple[float, ...] | None = None  # None if it draws nothing, or an earlier release cooked it


SCENE = Layout(
    "scene",
    b"ZSCN",
    Scene,
    Section("entities", record_of(Entity), "entity_count"),
    Section("uuids", Identifier(), meaning="materials and clips"),
    Section("floats", Number("f"), dtype="<f4", meaning="morph weights"),
    Section("instances", record_of(Transform), dtype="<10f4"),
    Section("skins", record_of(Skin), "skin_count"),
    Section("joints", record_of(Joint)),
    Section("cameras", record_of(Camera), "camera_count"),
    Section("lights", record_of(Light), "light_count"),
    Section(
        "hidden",
        Number("B"),
        "hidden_count",
        one_for="entities",
        meaning="non-zero hides it and all beneath it",
    ),
    Section("variants", record_of(Variant), "variant_count"),
    Section("swaps", record_of(Swap)),
    REFERENCES,
    bounds_section("all that it draws, at rest"),
    Section(
        "joint_bounds",
        record_of(Box),
        "joint_bounds_count",
        one_for="joints",
        meaning="in its entity's space",
    ),
)
