"""FBX nodes as entities: their transforms, and which are hidden."""

from typing import Any

from cook_rules.importers.scenes import parents_first
from cook_rules.parsing.text import encode_json
from pakformat.schema.scene import Entity


class Layout:
    def __init__(self, scene: Any, with_root: bool) -> None:
        nodes = scene.nodes
        tops = [scene.root_node] if with_root else nodes[scene.root_node].children
        parents = parents_first(tops, [node.children for node in nodes])
        self.entities: list[Entity] = []
        self.places: dict[int, int] = {}  # of each node's entity
        self.mesh_places: dict[int, int] = {}  # of the entity that has a node's mesh
        self.shown = _shown(scene, parents)
        self._spare_numbers = 2 * len(nodes)
        needed = set(self.shown)  # a hidden entity hides its descendants, so their ancestors cannot be hidden
        for number, parent in reversed(parents.items()):
            if number in needed:
                needed.add(parent)
        for number, parent in parents.items():
            node, self.places[number] = nodes[number], len(self.entities)
            extras = encode_json(node.user)
            entity = Entity(node.name, extras, self.places.get(parent, -1), number, **node.pose)
            entity.hidden = number not in needed and (parent < 0 or parent in needed or not _is_on(node))
            self.entities.append(entity)
            if node.mesh is None:
                continue
            # Only its mesh is hidden, so that gets an entity.
            if number in needed and number not in self.shown:
                holder = Entity(parent=self.places[number], node=len(nodes) + number, hidden=True)
                self.entities.append(holder)
            self.mesh_places[number] = len(self.entities) - 1

    def add_child(self, parent: int) -> int:
        """The place of a new entity, which stands for no node."""
        self.entities.append(Entity(parent=parent, node=self._spare_numbers + len(self.entities)))
        return len(self.entities) - 1

    def lineage(self, place: int) -> list[int]:
        """The entity, and then each above it."""
        places = [place]
        while (place := self.entities[place].parent) >= 0:
            places.append(place)
        return places

    def name_of(self, place: int) -> str:
        """A helper has none, and goes by its parent's."""
        return next(filter(None, (self.entities[above].name for above in self.lineage(place))), "")


def _is_on(node: Any, switch: str = "Visibility") -> bool:
    return bool(node.props.get(switch, [1])[0])


def _shown(scene: Any, parents: dict[int, int]) -> set[int]:
    """Visibility passes down, to each child that inherits it. Show is for the node alone."""
    in_hidden_layers = {node for layer in scene.display_layers if not layer.visible for node in layer.nodes}
    visible, shown = {-1}, set()
    for number, parent in parents.items():
        node = scene.nodes[number]
        if node.is_geometry_transform_helper or node.is_scale_helper:  # ufbx split it off its parent
            is_visible, is_shown = parent in visible, parent in shown
        else:
            is_free = parent in visible or not _is_on(node, "Visibility Inheritance")
            is_visible = is_free and _is_on(node) and number not in in_hidden_layers
            is_shown = is_visible and _is_on(node, "Show")
        if is_visible:
            visible.add(number)
        if is_shown:
            shown.add(number)
    return shown
