"""Works out which levels of a group can become one mesh, and how."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from cook_rules.drafts.matrices import IDENTITY, inverse, product
from cook_rules.importers.influences import weighted_joints
from cook_rules.importers.models.lods.fitting import box_round, corners_of, fitted, longest_side, tidied
from cook_rules.importers.models.lods.meshes import Member
from cook_rules.importers.models.lods.skins import rebind
from cook_rules.importers.models.lods.tree import Tree, Unmergeable, required
from cook_rules.importers.models.model import Model, OpenScene
from cook_rules.importers.models.motion import Motion
from cook_rules.importers.models.spaces import between
from cook_rules.parsing.paths import UniqueNames
from pakformat.arrays import Array
from pakformat.schema.scene import Skin


@dataclass
class Level:
    top: int
    meshes: list[int]  # the entities that draw it


@dataclass
class Plan:
    name: str  # the finest mesh's, if there is just one, so that what names that still finds it
    host: int  # the entity that gets the merged mesh
    skin: Skin | None
    levels: list[Level] = field(default_factory=list)
    members: list[list[Member]] = field(default_factory=list)  # by level
    box: Array = field(default_factory=lambda: np.zeros((2, 3)))  # round the finest
    key: tuple[object, ...] = ()  # plans with equal keys give the same mesh


class Planner:
    def __init__(self, model: Model, scene: OpenScene, tree: Tree, motion: Motion) -> None:
        self._model, self._open, self._tree, self._motion = model, scene, tree, motion
        self._corners: dict[str, Array] = {}
        self._looks: dict[tuple[int, int], list[tuple[int, str]]] = defaultdict(list)
        for number, look in enumerate(scene.scene.variants):
            for swap in look.swaps:
                self._looks[swap.entity, swap.primitive].append((number, scene.part_name(swap.material)))

    def start(self, finest: Level) -> Plan:
        first, *others = finest.meshes
        if not others:
            plan = Plan(self._member(first).name, first, self._skin_of(first))
        elif any(self._member(entity).draft.targets for entity in finest.meshes):
            raise Unmergeable("the finest level is several meshes, and some have morph targets")
        elif any(entity in self._tree.marks for entity in finest.meshes if entity != finest.top):
            raise Unmergeable("the finest level is several meshes, and some are marked for collision")
        else:
            name = UniqueNames()("mesh", self._tree.name_of(finest.top))
            plan = Plan(name, finest.top, self._skin_of(first))
        self.add(plan, finest)
        return plan

    def add(self, plan: Plan, level: Level) -> None:
        """It changes the plan only if it succeeds."""
        members = [self._member(entity) for entity in level.meshes]
        corners = [self._corners[member.name] for member in members]
        if any((self._skin_of(entity) is None) != (plan.skin is None) for entity in level.meshes):
            raise Unmergeable("only some of the levels' meshes are skinned")
        skin, matrices = plan.skin, []
        for number, entity in enumerate(level.meshes):
            if skin and (own := self._skin_of(entity)):
                used = {j for p in members[number].draft.primitives for j in weighted_joints(p.attributes)}
                size = float(np.ptp(corners[number], axis=0).max())
                skin, matrix, joints = rebind(skin, own, used, self._tree.entities, size)
                members[number] = members[number]._replace(joints=joints)
            else:
                matrix = self._rigid_matrix(plan, level, entity)
            matrices.append(matrix)
        if plan.levels:
            matrices = fitted(plan.box, corners, matrices, [] if skin else self._corrections(plan, level))
        else:
            plan.box = box_round(corners, matrices)
        for number, member in enumerate(members):
            matrix, key = tidied(matrices[number], longest_side(plan.box))
            members[number] = member._replace(matrix=matrix)
            plan.key += ((len(plan.levels), member.name, member.materials, member.looks, member.joints, key),)
        plan.skin = skin
        plan.levels.append(level)
        plan.members.append(members)

    def _member(self, number: int) -> Member:
        entity = self._tree.entities[number]
        assert entity.mesh
        mesh = self._model.mesh(name := self._open.part_name(entity.mesh))
        if name not in self._corners:
            self._corners[name] = corners_of(mesh.draft)
        worn = [self._open.part_name(material) for material in entity.materials]
        materials = (*worn, *(own.name for own in mesh.materials[len(worn) :]))
        looks = tuple(tuple(self._looks[number, n]) for n in range(len(mesh.draft.primitives)))
        return Member(name, mesh.draft, materials, looks)

    def _skin_of(self, entity: int) -> Skin | None:
        number = self._tree.entities[entity].skin
        return self._open.scene.skins[number] if number >= 0 else None

    def _rigid_matrix(self, plan: Plan, level: Level, entity: int) -> Array:
        carriers = (self._tree.entities[above] for above in self._tree.path(entity, level.top)[:-1])
        if len(level.meshes) > 1 and any(map(self._motion.moves, carriers)):
            raise Unmergeable("a clip moves the meshes of one level apart")
        matrix = required(between(self._tree.entities, entity, plan.host))
        own, wanted = (self._tree.entities[n].instances for n in (entity, plan.host))
        are_alike = np.array_equal(np.array(own), np.array(wanted)) and np.array_equal(matrix, IDENTITY)
        if (own is not None or wanted is not None) and not are_alike:
            raise Unmergeable("the levels' instances differ")
        return matrix

    def _corrections(self, plan: Plan, level: Level) -> list[Array]:
        """To where the finest level's node is; and to that node's whole transform."""
        own, wanted = (
            required(between(self._tree.entities, top, plan.host)) for top in (level.top, plan.levels[0].top)
        )
        shift = np.eye(4)
        shift[:3, 3] = wanted[:3, 3] - own[:3, 3]
        return [] if np.array_equal(own, wanted) else [shift, product(wanted, required(inverse(own)))]
