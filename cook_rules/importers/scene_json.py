"""`*.scene.json`: a scene written by hand or by a level editor."""

from typing import Any, NamedTuple

import msgspec

from cook_rules.drafts.source import Linker, Part, Source
from cook_rules.errors import CookError
from cook_rules.importers.references import Written, filled, link_references
from cook_rules.importers.scenes import attach, unit_quaternion
from cook_rules.importers.settings import ImportSettings
from cook_rules.parsing.schema import Real, Vec3, Vec4, convert
from cook_rules.parsing.text import MAX_NESTING, decode_json, encode_json
from pakformat.schema.scene import Entity, Scene


class _Scale(NamedTuple):
    x: Real
    y: Real
    z: Real


class _Entity(msgspec.Struct, forbid_unknown_fields=True):
    name: str | None = None
    mesh: str | None = None
    material: str | None = None
    collision: str | None = None
    translation: Vec3 = (0, 0, 0)
    rotation: Vec4 = (0, 0, 0, 1)
    scale: Any = 1  # one number or three; msgspec corrupts memory on a union of a tuple and a bounded float
    children: "list[_Entity] | None" = None
    references: Written = None
    extras: Any = None


class _File(msgspec.Struct, forbid_unknown_fields=True):
    entities: list[_Entity]
    name: str | None = None
    environment: str | None = None
    references: Written = None
    extras: Any = None


def read(source: Source, settings: ImportSettings) -> list[Part]:
    file = convert(decode_json(source.data), _File, "correct that value")

    def build(link: Linker) -> Scene:
        scene = Scene(file.name or "", encode_json(file.extras))
        if environment := filled(file.environment):
            scene.environment = link(environment, "texture").uuid
        scene.references = link_references(link, file.references)
        pending = [(given, -1, 1) for given in reversed(file.entities)]
        while pending:
            given, parent, depth = pending.pop()
            if depth > MAX_NESTING:
                raise CookError(f"its entities nest deeper than {MAX_NESTING} levels; flatten them")
            pending += [(child, len(scene.entities), depth + 1) for child in reversed(given.children or [])]
            scene.entities.append(_entity(given, parent, len(scene.entities), link))
        return scene

    return [Part("scene", "", build)]


def _entity(given: _Entity, parent: int, number: int, link: Linker) -> Entity:
    name = given.name or ""
    written = given.scale if isinstance(given.scale, list) else [given.scale] * 3
    scale = convert(written, _Scale, f"give {name!r} a scale of one number or three")
    rotation = unit_quaternion(given.rotation)
    entity = Entity(name, encode_json(given.extras), parent, number, given.translation, rotation, scale)
    if material := filled(given.material):
        entity.material = link(material, "material").uuid
    if mesh := filled(given.mesh):
        attach(entity, link(mesh, "model", wears=material))
    if collision := filled(given.collision):
        entity.collision = link(collision, "collision").uuid
    entity.references = link_references(link, given.references)
    return entity
