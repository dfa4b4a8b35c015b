"""Authored levels of detail: each group of them becomes one mesh, on its finest level's entity.

No entity is removed, so clips and children keep their places. A level that cannot be merged is hidden.
"""

from collections.abc import Sequence

from cook_rules.importers.models.collision.roles import Roles
from cook_rules.importers.models.lods.groups import Group, may_name_levels, named_groups
from cook_rules.importers.models.lods.meshes import MergedMesh
from cook_rules.importers.models.lods.plans import Level, Plan, Planner
from cook_rules.importers.models.lods.tree import Tree, Unmergeable
from cook_rules.importers.models.model import Model, OpenScene
from cook_rules.importers.models.motion import Motion, drop_morph_channels
from pakformat.schema.scene import Entity, Swap


def merge_lods(model: Model, declared: Sequence[Group], by_name: bool) -> None:
    """`declared` has the nodes of the groups that the file's own structure gives."""
    if not declared and not (by_name and may_name_levels(model.node_names)):
        return
    motion = Motion(model)
    mergers = [_Merger(model, scene, by_name, motion) for scene in model.scenes.values()]
    for merger in mergers:
        merger.plan(declared)
    freed = {name for merger in mergers for name in merger.take_meshes_off()}
    drop_morph_channels(model, {node for merger in mergers for node in merger.nodes_that_morphed})
    for scene in model.scenes.values():
        freed -= {scene.part_name(entity.mesh) for entity in scene.scene.entities if entity.mesh}
    for name in freed:
        del model.parts[name]
    meshes: dict[object, tuple[str, MergedMesh]] = {}
    taken = {name.casefold() for name in model.parts}
    for merger in mergers:
        for plan in merger.plans:
            if plan.key not in meshes:
                mesh = MergedMesh(plan.members, model.source.warn)
                meshes[plan.key] = _free_name(plan.name, taken), mesh
                model.set_mesh(meshes[plan.key][0], mesh.build)
            merger.put_on(plan, *meshes[plan.key])
        merger.drop_spare_skins()


def _free_name(wanted: str, taken: set[str]) -> str:
    """The one that is wanted is taken if that mesh is also placed in another way."""
    name, number = wanted, 1
    while name.casefold() in taken:
        name = f"{wanted}~{(number := number + 1)}"
    taken.add(name.casefold())
    return name


class _Merger:
    """Of one scene's groups."""

    def __init__(self, model: Model, scene: OpenScene, by_name: bool, motion: Motion) -> None:
        self.plans: list[Plan] = []
        self.nodes_that_morphed: set[int] = set()
        self._model, self._open, self._by_name = model, scene, by_name
        self._entities = scene.scene.entities
        self._tree = Tree(self._entities, Roles(scene, by_name).marks_of_nodes())
        self._planner = Planner(model, scene, self._tree, motion)
        self._merged: set[int] = set()  # the entities whose meshes are in a plan
        self._refused: list[tuple[Level, Level, str]] = []  # a level, its finest, and why

    def plan(self, declared: Sequence[Group]) -> None:
        """Outer groups go first. Where one cannot be merged whole, the groups within it still may be."""
        places = {entity.node: number for number, entity in enumerate(self._entities)}
        structural = [
            [places[node] for node in group if node in places] for group in declared if group[0] in places
        ]
        named = named_groups(self._tree) if self._by_name else []
        groups = [(group, True) for group in structural] + [(group, False) for group in named]
        finest_of = {top: group[0] for group, _ in groups for top in group[1:]}
        for group, is_declared in sorted(groups, key=lambda pair: len(self._tree.lineage(min(pair[0])))):
            levels = self._levels(group)
            # One node may be a coarser level of many in glTF. A name only repeats what the structure said.
            coarser = [each for each in levels[1:] if is_declared or not self._merged.issuperset(each.meshes)]
            if coarser:
                self._plan_group(levels[0], coarser, finest_of)

    def _levels(self, group: Group) -> list[Level]:
        """Those that draw anything. Where each coarser one is just a mesh, the finest's children stay as they are."""
        tree = self._tree
        levels = [Level(top, meshes) for top in group if (meshes := self._drawn(top, group))]
        if levels and all(each.meshes == tree.own_meshes(each.top) for each in levels[1:]):
            finest = levels[0]
            finest.meshes = [
                own for own in tree.own_meshes(finest.top) if own in finest.meshes
            ] or finest.meshes
        return levels

    def _drawn(self, top: int, group: Group) -> list[int]:
        """Artists hide whole levels while they work. What is hidden within a level is no part of it."""
        meshes = [entity for entity in self._tree.meshes_in(top, apart=group) if self._has_primitives(entity)]
        is_hidden = {entity: self._tree.is_hidden_within(entity, top) for entity in meshes}
        if all(is_hidden.values()):
            is_hidden = {entity: entity != top and self._entities[entity].hidden for entity in meshes}
        return [entity for entity in meshes if not is_hidden[entity]] or meshes

    def _has_primitives(self, entity: int) -> bool:
        mesh = self._entities[entity].mesh
        return bool(mesh and self._model.mesh(self._open.part_name(mesh)).draft.primitives)

    def _plan_group(self, finest: Level, coarser: list[Level], finest_of: dict[int, int]) -> None:
        def require_one_level(level: Level) -> None:
            within = {above for entity in level.meshes for above in self._tree.path(entity, level.top)[:-1]}
            if any(finest_of.get(entity) in within for entity in within):
                raise Unmergeable("a level has levels of its own")

        try:
            if self._merged.intersection(finest.meshes):
                raise Unmergeable("its finest level is part of another group")
            require_one_level(finest)
            plan = self._planner.start(finest)
        except Unmergeable as reason:
            self._refused += [(level, finest, str(reason)) for level in coarser]
            return
        for level in coarser:
            try:
                require_one_level(level)
                self._planner.add(plan, level)
            except Unmergeable as reason:
                self._refused.append((level, finest, str(reason)))
        if len(plan.levels) > 1:
            self.plans.append(plan)
            self._merged.update(entity for level in plan.levels for entity in level.meshes)

    def take_meshes_off(self) -> set[str]:
        """Gives their names. Each level but the finest ends up hidden, whether or not it was merged."""
        tree, hosts = self._tree, {plan.host for plan in self.plans}
        finests = [plan.levels[0] for plan in self.plans] + [finest for _, finest, _ in self._refused]
        needed = {above for finest in finests for entity in finest.meshes for above in tree.lineage(entity)}
        shown = [
            plan
            for plan in self.plans
            if any(not tree.is_hidden_within(each.meshes[0], each.top) for each in plan.levels)
        ]
        for entity in (entity for plan in shown for entity in tree.path(plan.host, plan.levels[0].top)):
            self._entities[entity].hidden = False
        emptied = set(self._merged)
        for level, finest, reason in self._refused:
            if left := set(level.meshes) - self._merged:
                self._model.source.warn(
                    f"{tree.name_of(level.top)!r} is hidden, and is no LOD of {tree.name_of(finest.top)!r}, as "
                    f"{reason}; mend that and export again, or take it out of the group"
                )
                for entity in left - needed:
                    self._entities[entity].hidden = True
                emptied |= left & needed  # to hide it would hide the finest, which is beneath it
        coarser = [level for plan in self.plans for level in plan.levels[1:]]
        coarser += [level for level, _, _ in self._refused]
        for top in {level.top for level in coarser} - needed:
            self._entities[top].hidden = True
        for look in self._open.scene.variants:
            look.swaps = [swap for swap in look.swaps if swap.entity not in emptied]
        return {self._take_mesh_off(self._entities[number], number in hosts) for number in sorted(emptied)}

    def _take_mesh_off(self, entity: Entity, is_host: bool) -> str:
        assert entity.mesh
        name = self._open.part_name(entity.mesh)
        entity.mesh, entity.materials, entity.skin = None, [], -1
        if not is_host:
            entity.weights, entity.instances = (), None
            if self._model.mesh(name).draft.targets:
                self.nodes_that_morphed.add(entity.node)
        return name

    def put_on(self, plan: Plan, name: str, mesh: MergedMesh) -> None:
        scene, host = self._open.scene, self._entities[plan.host]
        host.mesh = self._open.placeholder(name, "mesh")
        if plan.skin:
            if plan.skin not in scene.skins:
                scene.skins.append(plan.skin)
            host.skin = scene.skins.index(plan.skin)
        for primitive, looks in enumerate(mesh.looks):
            for look, material in looks:
                scene.variants[look].swaps.append(
                    Swap(plan.host, primitive, self._open.placeholder(material, "material"))
                )

    def drop_spare_skins(self) -> None:
        """A game would compute their matrices each frame."""
        scene = self._open.scene
        used = sorted({entity.skin for entity in scene.entities} - {-1})
        numbers = {-1: -1} | {old: new for new, old in enumerate(used)}
        scene.skins = [scene.skins[number] for number in used]
        for entity in scene.entities:
            entity.skin = numbers[entity.skin]
