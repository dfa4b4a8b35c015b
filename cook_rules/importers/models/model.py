"""A model file's parts, in a form that a step can change without knowing the file's format.

A scene or mesh is opened only when a step asks for it, so a model that needs no step costs nothing.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import cast
from uuid import UUID

from cook_rules.drafts.mesh import MeshDraft
from cook_rules.drafts.source import Link, Linker, Part, Sibling, Source, parts_by_name, placeholder_links
from pakformat.schema.scene import Entity, Scene

Build = Callable[[Linker], object]


class OpenScene:
    """In `scene`, each UUID is a placeholder for another part of the file."""

    def __init__(self, build: Build) -> None:
        self._link = Linker(placeholder_links())
        self.scene = cast(Scene, build(self._link))
        self._requests = {link.uuid: request for request, (_, link) in self._link.requests.items()}

    def placeholder(self, name: str, kind: str) -> UUID:
        """For the part of that name."""
        uuid = self._link(Sibling(name), kind).uuid
        self._requests.setdefault(uuid, next(reversed(self._link.requests)))
        return uuid

    def part_name(self, placeholder: UUID) -> str:
        return cast(Sibling, self._requests[placeholder].reference).name

    def build(self, link: Linker) -> Scene:
        def real(placeholder: UUID) -> Link:
            request = self._requests[placeholder]
            return link(request.reference, request.kind)

        def linked(entity: Entity) -> Entity:
            entity = replace(entity)
            if entity.mesh:
                mesh = real(entity.mesh)
                worn = [real(material).uuid for material in entity.materials]
                entity.mesh, entity.materials = mesh.uuid, [*worn, *mesh.materials[len(worn) :]]
            if entity.collision:
                entity.collision = real(entity.collision).uuid
            return entity

        entities = [linked(entity) for entity in self.scene.entities]
        looks = [
            replace(look, swaps=[swap._replace(material=real(swap.material).uuid) for swap in look.swaps])
            for look in self.scene.variants
        ]
        clips = [real(clip).uuid for clip in self.scene.animations]
        return replace(self.scene, entities=entities, variants=looks, animations=clips)


class OpenMesh:
    """It is built once, when a part first needs it. Nothing may change its draft."""

    def __init__(self, build: Build) -> None:
        self._build = build

    @cached_property
    def _built(self) -> tuple[MeshDraft, list[Sibling]]:
        link = Linker(placeholder_links())
        draft = cast(MeshDraft, self._build(link))
        return draft, [cast(Sibling, request.reference) for request in link.requests]

    @property
    def draft(self) -> MeshDraft:
        return self._built[0]

    @property
    def materials(self) -> list[Sibling]:
        """By slot."""
        return self._built[1]

    def build(self, link: Linker) -> MeshDraft:
        for material in self.materials:
            link(material, "material")
        return self.draft


class Model:
    """A step adds to `parts`, deletes from it, and changes `scenes`."""

    def __init__(self, source: Source, parts: Iterable[Part], node_names: list[str]) -> None:
        self.source, self.node_names = source, node_names
        self.parts = parts_by_name(parts)
        self._meshes: dict[str, OpenMesh] = {}

    def names_of(self, kind: str) -> list[str]:
        return [name for name, part in self.parts.items() if part.kind == kind]

    @cached_property
    def scenes(self) -> dict[str, OpenScene]:
        scenes = {name: OpenScene(self.parts[name].build) for name in self.names_of("scene")}
        for name, scene in scenes.items():
            self.parts[name].build = scene.build
        return scenes

    def mesh(self, name: str) -> OpenMesh:
        if name not in self._meshes:
            self.set_mesh(name, self.parts[name].build)
        return self._meshes[name]

    def set_mesh(self, name: str, build: Build) -> None:
        self._meshes[name] = OpenMesh(build)
        self.parts[name] = Part("mesh", name, self._meshes[name].build)
