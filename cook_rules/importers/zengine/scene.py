"""`.zescene`: YAML of schema version 2. What an entity's record does not hold whole is kept as extras."""

import math
from typing import Annotated, Any, Generic, Literal, TypeVar
from uuid import UUID

import msgspec

from cook_rules.drafts.source import Linker, Part, Source
from cook_rules.errors import CookError
from cook_rules.importers.scenes import attach, parents_first, unit_quaternion
from cook_rules.importers.settings import ImportSettings
from cook_rules.importers.zengine.document import CURE, load_document
from cook_rules.parsing.schema import Real, Vec3, convert
from cook_rules.parsing.text import encode_json
from pakformat.schema.scene import LIGHT_TYPES, Camera, Entity, Light, Scene

_Fields = TypeVar("_Fields")
_Degrees = Annotated[float, msgspec.Meta(ge=0, le=180)]
_HALF_TURN_ABOUT_Y = (0.0, 1.0, 0.0, 0.0)


class _Name(msgspec.Struct, frozen=True):
    value: str = ""


class _Transform(msgspec.Struct, frozen=True):
    position: Vec3 = (0, 0, 0)
    rotation: Vec3 = (0, 0, 0)
    scale: Vec3 = (1, 1, 1)


class _Parent(msgspec.Struct, frozen=True):
    parent_uuid: UUID | None = None


class _Mesh(msgspec.Struct, frozen=True):
    mesh_uuid: UUID | None = None


class _Material(msgspec.Struct, frozen=True):
    material_uuid: UUID | None = None


class _Light(msgspec.Struct):
    type: Literal[0, 1, 2] = 0  # in the order of LIGHT_TYPES
    intensity: Real = 1
    range: Real = 10
    spot_angle: _Degrees = 45  # from edge to edge
    color: Vec3 = (1, 1, 1)


class _Camera(msgspec.Struct):
    fov_y: _Degrees = 60
    near: Real = 0.1
    far: Real = 1000
    aspect_ratio: Real = 16 / 9


class _Component(msgspec.Struct, Generic[_Fields], frozen=True):
    fields: _Fields
    schema_version: Literal[1] = 1


class _Components(msgspec.Struct, frozen=True, rename=lambda name: f"{name.title()}Component"):
    name: _Component[_Name] = _Component(_Name())
    transform: _Component[_Transform] = _Component(_Transform())
    parent: _Component[_Parent] = _Component(_Parent())
    mesh: _Component[_Mesh] = _Component(_Mesh())
    material: _Component[_Material] = _Component(_Material())
    light: _Component[_Light] | None = None
    camera: _Component[_Camera] | None = None


class _Entity(msgspec.Struct):
    uuid: UUID | None = None
    components: _Components = _Components()


class _Sky(msgspec.Struct, frozen=True):
    environment_map: UUID | None = None


class _Settings(msgspec.Struct, frozen=True):
    sky: _Sky | None = None


class _Scene(msgspec.Struct):
    uuid: UUID
    name: str = ""
    settings: _Settings = _Settings()
    entities: list[_Entity] | None = None


_LEFT_OUT_OF_EXTRAS = {
    "NameComponent": _Name.__struct_fields__,
    "TransformComponent": _Transform.__struct_fields__,
    "MeshComponent": _Mesh.__struct_fields__,
    "MaterialComponent": _Material.__struct_fields__,
}


def read(source: Source, settings: ImportSettings) -> list[Part]:
    document = load_document(source.data)
    raw = document.get("scene") if isinstance(document, dict) else None
    if not isinstance(raw, dict) or raw.get("schema_version") != 2:
        raise CookError(f"it is not a ZEngine scene of schema version 2; {CURE}, or exclude it")
    given = convert(raw, _Scene, CURE)
    entities = given.entities or []
    parents = _parents(entities)
    places = {node: place for place, node in enumerate(parents)}

    def build(link: Linker) -> Scene:
        scene = Scene(given.name, encode_json(_without(raw, "schema_version", "uuid", "name", "entities")))
        if environment := _reference((given.settings.sky or _Sky()).environment_map):
            scene.environment = link(environment, "texture").uuid
        for node, parent in parents.items():
            entity = _entity(entities[node], raw["entities"][node], link)
            entity.node, entity.parent = node, places.get(parent, -1)
            scene.entities.append(entity)
        for node, place in places.items():
            if camera := entities[node].components.camera:
                _add_camera(scene, scene.entities[place], camera.fields)
            if light := entities[node].components.light:
                _add_light(scene, place, light.fields)
        return scene

    return [Part("scene", "", build, _reference(given.uuid))]


def _reference(uuid: UUID | None) -> str:
    return str(uuid) if uuid and uuid.int else ""


def _parents(entities: list[_Entity]) -> dict[int, int]:
    nodes: dict[str, int] = {}
    for node, entity in enumerate(entities):
        if (uuid := _reference(entity.uuid)) and nodes.setdefault(uuid, node) != node:
            raise CookError(f"two entities have the UUID {uuid}; give one a new UUID, or delete it")
    roots: list[int] = []
    children: list[list[int]] = [[] for _ in entities]
    for node, entity in enumerate(entities):
        parent = _reference(entity.components.parent.fields.parent_uuid)
        if parent and parent not in nodes:
            raise CookError(f"the parent {parent} of {_called(entity)} is not in the scene; give it another")
        (children[nodes[parent]] if parent else roots).append(node)
    parents = parents_first(roots, children)
    for node, entity in enumerate(entities):
        if node not in parents:
            raise CookError(f"the parents of {_called(entity)} form a loop; make one of them a root")
    return parents


def _called(entity: _Entity) -> str:
    return f"the entity {entity.components.name.fields.value or str(entity.uuid)!r}"


def _entity(given: _Entity, raw: dict[str, Any], link: Linker) -> Entity:
    parts, transform = given.components, given.components.transform.fields
    entity = Entity(parts.name.fields.value, _extras(raw, transform.rotation), uuid=given.uuid)
    entity.translation, entity.scale = transform.position, transform.scale
    entity.rotation = _from_euler(transform.rotation)
    if material := _reference(parts.material.fields.material_uuid):
        entity.material = link(material, "material").uuid
    if mesh := _reference(parts.mesh.fields.mesh_uuid):
        attach(entity, link(mesh, "model", wears=material or None))
    return entity


def _extras(raw: dict[str, Any], euler: Vec3) -> str:
    others = {}
    for name, component in raw.get("components", {}).items():
        if name not in _LEFT_OUT_OF_EXTRAS:
            others[name] = component
        elif rest := _without(component["fields"], *_LEFT_OUT_OF_EXTRAS[name]):
            others[name] = component | {"fields": rest}
    extras = _without(raw, "uuid", "components") | ({"components": others} if others else {})
    return encode_json(extras | ({"euler": euler} if any(euler) else {}))


def _from_euler(angles: Vec3) -> tuple[float, ...]:
    """The engine's matrix is the transpose of Rz·Ry·Rx, so this is the conjugate of that rotation."""
    (sx, cx), (sy, cy), (sz, cz) = ((math.sin(angle / 2), math.cos(angle / 2)) for angle in angles)
    x, y, z = cx * sy * sz - sx * cy * cz, 0 - cx * sy * cz - sx * cy * sz, sx * sy * cz - cx * cy * sz
    return unit_quaternion((x, y, z, cx * cy * cz + sx * sy * sz))


def _add_camera(scene: Scene, entity: Entity, given: _Camera) -> None:
    entity.camera = len(scene.cameras)
    view = (given.aspect_ratio, math.radians(given.fov_y), given.near, given.far)
    scene.cameras.append(Camera(entity.name, "", "perspective", *view))


def _add_light(scene: Scene, place: int, given: _Light) -> None:
    holder, kind = scene.entities[place], LIGHT_TYPES[given.type]
    if kind != "point":
        # The engine's lights shine along +Z and a payload's along -Z. The entity keeps its own transform.
        holder = Entity(holder.name, parent=place, node=len(scene.entities), rotation=_HALF_TURN_ABOUT_Y)
        scene.entities.append(holder)
    holder.light = len(scene.lights)
    reach = 0 if kind == "directional" else given.range
    cone = math.radians(given.spot_angle) / 2
    scene.lights.append(Light(holder.name, "", kind, given.color, given.intensity, reach, 0, cone))


def _without(mapping: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if key not in keys}
