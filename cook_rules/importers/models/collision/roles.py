"""Which of a scene's entities are marked, and which each proxy belongs to."""

from cook_rules.importers.models.collision.marks import Mark, label_of, mark_of, owner_key, owner_keys
from cook_rules.importers.models.model import OpenScene


class Roles:
    """`meshes`, `marks` and `owners` are by the place of an entity that has a mesh."""

    def __init__(self, scene: OpenScene, heeds_names: bool) -> None:
        self.entities = entities = scene.scene.entities
        self.meshes = {n: scene.part_name(entity.mesh) for n, entity in enumerate(entities) if entity.mesh}
        # An exporter may put a node's mesh on an unnamed child, which then goes by that node's name.
        self._namers: list[int] = []
        for number, entity in enumerate(entities):
            is_helper = not entity.name and entity.parent >= 0 and entity.parent not in self.meshes
            self._namers.append(self._namers[entity.parent] if is_helper else number)
        self.marks = self._find_marks() if heeds_names else {}
        self.owners = self._find_owners() if self.marks else {}
        self.marks = {n: mark for n, mark in self.marks.items() if mark.is_certain or n in self.owners}

    def name_of(self, number: int) -> str:
        return self.entities[self._namers[number]].name

    def marks_of_nodes(self) -> dict[int, Mark]:
        """Without those from meshes' names, as a LOD may have begun as a copy of a proxy."""
        return {number: mark for number, mark in self.marks.items() if mark.name == self.name_of(number)}

    def marked_empties(self) -> list[str]:
        """The names of those that Godot would make a shape of. With Unreal's prefix, an empty only groups others."""
        filled = {self._namers[number] for number in self.meshes}
        marks = (mark_of(entity.name) for n, entity in enumerate(self.entities) if n not in filled)
        return [mark.name for mark in marks if mark and not (mark.is_unreal or mark.is_drawn)]

    def _find_marks(self) -> dict[int, Mark]:
        """A mesh's name is weaker than its node's, as a copy of a node keeps it."""
        marks = {number: mark for number in self.meshes if (mark := mark_of(self.name_of(number)))}
        spoken_for = {self.meshes[number] for number in marks}
        for number, mesh in self.meshes.items():
            if mesh not in spoken_for and (mark := mark_of(label_of(mesh))):
                if mark.is_drawn or not self.name_of(number):
                    marks[number] = mark
                elif mark.is_unreal:
                    marks[number] = mark._replace(is_certain=False)
        return dict(sorted(marks.items()))

    def _find_owners(self) -> dict[int, int]:
        """Of several with its name, a proxy's owner is its parent, or else its sibling, or else the first."""
        proxies = {number: mark for number, mark in self.marks.items() if not mark.is_drawn}
        drawn = [number for number in self.meshes if number not in proxies]
        named = [(n, self.marks[n].stem if n in self.marks else self.name_of(n)) for n in drawn]
        named += [(n, entity.name) for n, entity in enumerate(self.entities) if n not in self.meshes]
        named += [(number, label_of(self.meshes[number])) for number in drawn]
        by_place, by_parent, by_key = dict[object, int](), dict[object, int](), dict[object, int]()
        for number, name in named:
            key, namer = owner_key(name), self._namers[number]
            by_place.setdefault((key, namer), number)
            by_parent.setdefault((key, self.entities[namer].parent), number)
            by_key.setdefault(key, number)
        owners = {}
        for number, mark in proxies.items():
            keys, parent = owner_keys(mark), self.entities[self._namers[number]].parent
            above = self._namers[parent] if parent >= 0 else -1
            found = [by_place.get((key, above)) for key in keys]
            found += [by_parent.get((key, parent), by_key.get(key)) for key in keys]
            if (owner := next((place for place in found if place is not None), None)) is not None:
                owners[number] = owner
        return owners
