"""Decides which meshes make each entity's collision, adds those parts, and takes the proxies out of sight."""

from collections import defaultdict
from functools import partial

from cook_rules.drafts.collision import CollisionDraft
from cook_rules.drafts.source import Linker, Note, Part
from cook_rules.importers.models.collision.marks import label_of, mark_of
from cook_rules.importers.models.collision.roles import Roles
from cook_rules.importers.models.collision.surfaces import Member, has_triangles, surface_of
from cook_rules.importers.models.model import Model, OpenMesh, OpenScene
from cook_rules.importers.models.motion import drop_morph_channels
from cook_rules.importers.models.spaces import between, palette
from cook_rules.importers.settings import ImportSettings
from cook_rules.parsing.paths import UniqueNames

Members = tuple[Member, ...]


def add_collision(model: Model, settings: ImportSettings) -> None:
    parts, meshes = _Parts(model, settings), model.names_of("mesh")
    asked = {mesh: shape for mesh in meshes if (shape := parts.shape_asked_for(mesh)) != "none"}
    names = (*model.node_names, *map(label_of, meshes)) if settings.name_conventions else ()
    if not (asked or any(map(mark_of, names))):
        return
    plans = [_Plan(model, scene, settings.name_conventions) for scene in model.scenes.values()]
    # Unreal's proxies belong to a mesh, so they hold wherever it is drawn.
    inherited = {
        mesh: members for plan in reversed(plans) for mesh, members in plan.proxies_by_mesh().items()
    }
    for plan in plans:
        plan.attach(parts, inherited, asked)
    placed = {mesh for plan in plans for mesh in plan.roles.meshes.values()}
    for mesh, shape in asked.items():
        if mesh not in placed and parts.can_shape(mesh):
            parts.add((Member(mesh, shape),), mesh)
    for mesh in placed.difference(*(plan.hide_proxies() for plan in plans)):
        del model.parts[mesh]


class _Parts:
    """The model's collisions."""

    def __init__(self, model: Model, settings: ImportSettings) -> None:
        self._model, self._settings = model, settings
        self._unique, self._names = UniqueNames(), dict[object, str]()

    def shape_asked_for(self, mesh: str) -> str:
        return self._settings_of(mesh, mesh.replace("mesh/", "collision/", 1)).collision

    def can_shape(self, mesh: str) -> bool:
        if not (is_able := has_triangles(self._model.mesh(mesh).draft)):
            self._model.source.warn(Note(f"{mesh} has no triangles, so it has no collision"))
        return is_able

    def add(self, members: Members, mesh: str, label: str = "") -> str:
        """Returns its name. It takes the settings of `mesh`, and that one's name unless there is a label."""
        # A copy of a prop has copies of its proxies, which differ only in their names.
        key = (mesh, *((member._replace(proxy=""), bool(member.proxy)) for member in members))
        if key not in self._names:
            name = self._names[key] = self._unique("collision", label or mesh.removeprefix("mesh/"))
            settings, shapes = self._settings_of(mesh, name), {member.shape for member in members}
            may_have_hulls = shapes - {"box", "mesh"} or any(member.proxy for member in members)
            limits = [("hull_vertices", settings.hull_vertices)] if may_have_hulls else []
            limits += [("max_hulls", settings.max_hulls)] if "hulls" in shapes else []
            opened = [(member, self._model.mesh(member.mesh)) for member in members]
            self._model.parts[name] = Part("collision", name, partial(_draft, opened), implied=tuple(limits))
        return self._names[key]

    def _settings_of(self, mesh: str, collision: str) -> ImportSettings:
        model = self._model
        return self._settings.for_parts(
            model.source.path, (mesh, collision), lambda: model.mesh(mesh).draft.is_skinned()
        )


def _draft(members: list[tuple[Member, OpenMesh]], _: Linker) -> CollisionDraft:
    return [surface_of(member, mesh.draft) for member, mesh in members]


class _Plan:
    """Which meshes give each of one scene's entities its shapes."""

    def __init__(self, model: Model, scene: OpenScene, heeds_names: bool) -> None:
        self._model, self._scene, self.roles = model, scene, Roles(scene, heeds_names)
        self._entities, self._warn = self.roles.entities, model.source.warn
        self._proxies: dict[int, list[Member]] = defaultdict(list)  # that other entities give each
        self._own: dict[int, Member] = {}  # what an entity's own mark gives it
        for number in self.roles.marks:
            self._place(number)
        self._owners = set(self.roles.owners.values())
        for number, entity in enumerate(self._entities):  # a group's proxies stand for all that is in it
            if entity.parent in self._owners and entity.parent not in self.roles.meshes:
                self._owners.add(number)
        for name in self.roles.marked_empties() if heeds_names else ():
            self._warn(f"{name!r} has no mesh, so it gives no collision; make it a mesh, such as a cube")

    def _place(self, number: int) -> None:
        """A proxy that could not follow its owner, as when joints move that, keeps its shape for itself."""
        mark, owner, entities = self.roles.marks[number], self.roles.owners.get(number), self._entities
        member = Member(self.roles.meshes[number], mark.shape, mark.name if mark.is_unreal else "")
        if mark.is_unreal and owner is None:
            self._warn(
                f"{mark.name!r} names no mesh, so it collides by itself and is not drawn; "
                "name it after its mesh, or to draw it rename it or set name_conventions = false"
            )
        elif mark.is_unreal and owner is not None:
            is_rigid = (
                max(entities[number].skin, entities[owner].skin) < 0 and entities[number].instances is None
            )
            if is_rigid and (matrix := between(entities, number, owner)) is not None:
                self._proxies[owner].append(member._replace(matrix=matrix.tobytes()))
                return
        self._own[number] = member

    def proxies_by_mesh(self) -> dict[str, Members]:
        meshes, owners = self.roles.meshes, sorted(self._proxies, reverse=True)
        return {meshes[owner]: tuple(self._proxies[owner]) for owner in owners if owner in meshes}

    def attach(self, parts: _Parts, inherited: dict[str, Members], asked: dict[str, str]) -> None:
        """`inherited` has each mesh's proxies, and `asked` the shape that its settings ask for."""
        for number, entity in enumerate(self._entities):
            mesh, mark = self.roles.meshes.get(number, ""), self.roles.marks.get(number)
            is_drawn = bool(mesh) and (not mark or mark.is_drawn)
            is_bare = is_drawn and not mark and number not in self._owners  # no name gives it a shape
            members = tuple(self._proxies.get(number) or (inherited.get(mesh, ()) if is_bare else ()))
            own = self._own.get(number)
            if is_bare and not members and mesh in asked:
                own = Member(mesh, asked[mesh])
            if own and (not is_drawn or parts.can_shape(mesh)):
                if entity.skin >= 0:
                    skin = self._scene.scene.skins[entity.skin]
                    own = own._replace(palette=palette(self._entities, skin, number).tobytes())
                members = (own, *members)
            if members:
                label = "" if is_drawn else self.roles.name_of(number)
                name = parts.add(members, mesh or members[0].mesh, label)
                entity.collision = self._scene.placeholder(name, "collision")

    def hide_proxies(self) -> set[str]:
        """Returns the meshes that the scene still draws."""
        proxies = {number for number, mark in self.roles.marks.items() if not mark.is_drawn}
        morphed = (number for number in proxies if self._model.mesh(self.roles.meshes[number]).draft.targets)
        drop_morph_channels(self._model, {self._entities[number].node for number in morphed})
        for entity in (self._entities[number] for number in proxies):
            entity.mesh, entity.materials, entity.weights, entity.skin = None, [], (), -1
        for look in self._scene.scene.variants:
            look.swaps = [swap for swap in look.swaps if swap.entity not in proxies]
        return {mesh for number, mesh in self.roles.meshes.items() if number not in proxies}
