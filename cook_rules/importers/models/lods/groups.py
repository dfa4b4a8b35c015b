"""Finds the entities that are one another's levels of detail, by their names."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cook_rules.importers.models.lods.tree import Tree

Group = list[int]  # each level's entity or node, the finest first

# Godot's marks for collision may follow the level, and so may the number that Blender gives a copy.
_NAME = re.compile(r"(.*?)(?:_lod([0-9]{1,3}))?(?:-(?:conv)?col)?(\.[0-9]{3,})?", re.S)
_UNNUMBERED = -1


class _Named(NamedTuple):
    entity: int
    level: int
    copy: str
    parent: int
    translation: tuple[float, ...]


# A model may be placed many times. These say which copy a level belongs to, the surest first.
_LIKENESSES: tuple[Callable[[_Named], object], ...] = (
    lambda named: (named.parent, named.copy, named.translation),
    lambda named: (named.parent, named.translation),
    lambda named: (named.parent, named.copy),
    lambda named: named.parent,
    lambda named: named.copy,
    lambda _: None,
)


def may_name_levels(names: Iterable[str]) -> bool:
    return any("_lod" in name.lower() for name in names)


def named_groups(tree: Tree) -> list[Group]:
    by_stem = defaultdict(list)
    for number, entity in enumerate(tree.entities):
        match = _NAME.fullmatch(entity.name.casefold())
        assert match
        level = int(match[2] or _UNNUMBERED)
        by_stem[match[1]].append(
            _Named(number, level, match[3] or "", entity.parent, tuple(entity.translation))
        )
    groups = []
    for namesakes in by_stem.values():
        numbered = [named for named in namesakes if named.level >= 0 and tree.meshes_in(named.entity)]
        if numbered:
            groups += _pair_up([*_unnumbered_finest(tree, namesakes, numbered), *numbered])
    return groups


def _unnumbered_finest(tree: Tree, namesakes: list[_Named], numbered: list[_Named]) -> list[_Named]:
    """`Rock` stands for a missing `Rock_LOD0`, unless it is only the empty that holds the levels."""
    if any(named.level == 0 for named in numbered):
        return []
    parents = {named.parent for named in numbered}
    return [
        named
        for named in namesakes
        if named.level == _UNNUMBERED
        and (tree.own_meshes(named.entity) or (named.parent in parents and tree.meshes_in(named.entity)))
    ]


def _pair_up(levels: list[_Named]) -> list[Group]:
    """Gives each of the finest at most one of each coarser level. One that is left over is an ordinary mesh."""
    first, *others = sorted({named.level for named in levels})
    groups = {named: [named.entity] for named in levels if named.level == first}
    for level in others:
        lacking, left = dict(groups), [named for named in levels if named.level == level]
        finest_at = {named.entity: named for named in groups}
        for named in list(left):  # a level may be the child of its finest
            if finest_at.get(named.parent) in lacking:
                lacking.pop(finest_at[named.parent]).append(named.entity)
                left.remove(named)
        for likeness in _LIKENESSES:
            waiting: dict[object, deque[_Named]] = defaultdict(deque)
            for finest in lacking:
                waiting[likeness(finest)].append(finest)
            unmatched = []
            for named in left:
                if alike := waiting[likeness(named)]:
                    lacking.pop(alike.popleft()).append(named.entity)
                else:
                    unmatched.append(named)
            left = unmatched
    return [group for group in groups.values() if len(group) > 1]
