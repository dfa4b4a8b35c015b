"""Authored levels of detail. Each is completed alone, and then a primitive's levels share its vertex buffers."""

from collections.abc import Collection
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from cook_rules.drafts.mesh import MeshDraft, PrimitiveDraft
from cook_rules.drafts.rows import take_rows
from cook_rules.kinds.mesh import MeshSettings
from cook_rules.kinds.mesh.attributes import complete, fill
from cook_rules.kinds.mesh.distance import Surface
from cook_rules.kinds.mesh.vertices import Geometry, join
from pakformat.arrays import Array


class Piece(NamedTuple):
    """What one level draws of one primitive."""

    draft: PrimitiveDraft
    geometry: Geometry


Level = dict[int, Piece]  # by the primitive's number


class Stack(NamedTuple):
    """A primitive with all its authored levels, whose indices follow one another."""

    draft: PrimitiveDraft
    geometry: Geometry
    ends: list[int]  # of each level's indices but the last's


def complete_levels(draft: MeshDraft, settings: MeshSettings, declared: Collection[str]) -> list[Level]:
    levels = [
        {number: Piece(own, complete(own, settings, declared)) for number, own in level.items()}
        for level in draft.all_levels()
    ]
    with_tangents = {
        n for level in levels for n, piece in level.items() if ("tangent", -1) in piece.geometry.streams
    }
    for level in levels:
        for number, (own, geometry) in level.items():
            if number in with_tangents and ("tangent", -1) not in geometry.streams:
                zeros = np.zeros((len(own.attributes["position"]), 4), np.float32)  # which are made again
                asking = replace(own, attributes=own.attributes | {"tangent": zeros})
                level[number] = Piece(own, complete(asking, settings, declared))
    return levels


def level_errors(levels: list[Level]) -> list[float]:
    """How far each strays from the finest, at rest. None is less than the one before."""
    if len(levels) == 1:
        return [0.0]
    surfaces = (Surface(np.concatenate([_as_triangles(*piece) for piece in own.values()])) for own in levels)
    finest = next(surfaces)
    return list(accumulate(map(finest.distance_to, surfaces), max, initial=0.0))


def _as_triangles(draft: PrimitiveDraft, geometry: Geometry) -> Array:
    indices = geometry.indices
    if draft.topology == "points":
        indices = np.repeat(indices, 3)
    elif draft.topology != "triangles":
        step = 2 if draft.topology == "lines" else 1
        indices = np.column_stack([indices[:-1:step], indices[1::step], indices[1::step]]).ravel()
    return take_rows(geometry.positions.astype(np.float32, copy=False), indices).reshape(-1, 3, 3)


def stacks_of(levels: list[Level]) -> list[Stack]:
    """Each has every level, with no indices where that does not draw it."""
    stacks = []
    for number in sorted({number for level in levels for number in level}):
        drafts, geometries = zip(*(level[number] for level in levels if number in level), strict=True)
        names = dict.fromkeys(name for geometry in geometries for name in geometry.streams)
        for geometry in geometries:
            for semantic, target in names.keys() - geometry.streams.keys():
                if target < 0:
                    fill(geometry, semantic)
                else:
                    geometry.streams[semantic, target] = np.zeros((len(geometry.positions), 3), np.float32)
        counts = [len(level[number].geometry.indices) if number in level else 0 for level in levels]
        stacks.append(Stack(drafts[0], join(list(geometries)), list(accumulate(counts[:-1]))))
    return stacks
