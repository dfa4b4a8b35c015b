"""A scene's hierarchy, as the step that merges levels of detail asks about it."""

from collections.abc import Collection, Mapping

from cook_rules.importers.models.collision.marks import Mark
from pakformat.arrays import Array
from pakformat.schema.scene import Entity


class Unmergeable(Exception):
    """Its text completes "... is hidden, as"."""


def required(matrix: Array | None) -> Array:
    """Of an inverse, or a matrix between two entities."""
    if matrix is None:
        raise Unmergeable("a scale of 0 leaves no way to line the levels up")
    return matrix


class Tree:
    def __init__(self, entities: list[Entity], marks: Mapping[int, Mark]) -> None:
        self.entities, self.marks = entities, marks  # what names say of collision, by entity
        self._children: list[list[int]] = [[] for _ in entities]
        for number, entity in enumerate(entities):
            if entity.parent >= 0:
                self._children[entity.parent].append(number)

    def lineage(self, entity: int) -> list[int]:
        """The entity, and then each above it."""
        found = [entity]
        while (entity := self.entities[entity].parent) >= 0:
            found.append(entity)
        return found

    def path(self, entity: int, top: int) -> list[int]:
        """From the entity up to one that it is beneath, with both."""
        lineage = self.lineage(entity)
        return lineage[: lineage.index(top) + 1]

    def name_of(self, entity: int) -> str:
        """An entity that an importer added has none, and goes by its parent's."""
        return next(filter(None, (self.entities[above].name for above in self.lineage(entity))), "")

    def meshes_in(self, top: int, apart: Collection[int] = ()) -> list[int]:
        """The entities with meshes at or beneath `top`, without collision proxies and the branches set `apart`."""
        found, pending = [], [top]
        while pending:
            entity = pending.pop()
            if self.entities[entity].mesh and ((mark := self.marks.get(entity)) is None or mark.is_drawn):
                found.append(entity)
            pending += (child for child in reversed(self._children[entity]) if child not in apart)
        return found

    def own_meshes(self, entity: int) -> list[int]:
        """FBX may keep a node's mesh on an unnamed child."""
        if self.entities[entity].mesh:
            return [entity]
        return [c for c in self._children[entity] if self.entities[c].mesh and not self.entities[c].name][:1]

    def is_hidden_within(self, entity: int, top: int) -> bool:
        return any(self.entities[above].hidden for above in self.path(entity, top))
