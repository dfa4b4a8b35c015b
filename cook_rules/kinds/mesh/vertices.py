"""A primitive's vertex arrays and indices, and the operations that keep them in step."""

from dataclasses import dataclass

import numpy as np

from cook_rules.drafts.rows import distinct_corners, distinct_rows, take_rows
from pakformat.arrays import Array


@dataclass
class Geometry:
    streams: dict[tuple[str, int], Array]  # by semantic and morph target; -1 is the base
    indices: Array

    @property
    def positions(self) -> Array:
        return self.streams["position", -1]

    def targets_of(self, semantic: str) -> list[int]:
        return [target for name, target in self.streams if name == semantic and target >= 0]

    def morphed(self, semantic: str, target: int) -> Array:
        """The values with the target at full weight."""
        return self.streams[semantic, -1].astype(np.float64) + self.streams.get((semantic, target), 0)

    def select(self, vertices: Array, indices: Array) -> None:
        self.streams = {name: take_rows(values, vertices) for name, values in self.streams.items()}
        self.indices = indices

    def renumber(self) -> None:
        """Keeps the vertices that are used, in the order of their first use."""
        first, which = distinct_corners(self.indices)
        self.select(take_rows(self.indices, first), which)

    def drop_unused(self) -> None:
        is_used = np.zeros(len(self.positions), bool)
        is_used[self.indices] = True
        if not is_used.all():
            self.renumber()

    def weld(self) -> None:
        """Merges vertices that are equal in every stream."""
        first, which = distinct_rows(*self.streams.values())
        if len(first) < len(which):
            self.select(first, take_rows(which, self.indices))

    def set_by_corner(self, streams: dict[tuple[str, int], Array]) -> None:
        """Adds streams from a value for each index. A vertex is split where its corners differ."""
        first, which = distinct_corners(self.indices, *streams.values())
        self.select(take_rows(self.indices, first), which)
        self.streams |= {name: take_rows(values, first) for name, values in streams.items()}


def join(geometries: list[Geometry]) -> Geometry:
    if len(geometries) == 1:
        return geometries[0]
    starts = np.cumsum([0, *(len(geometry.positions) for geometry in geometries)], dtype=np.uint32)
    streams = {name: np.concatenate([g.streams[name] for g in geometries]) for name in geometries[0].streams}
    indices = [g.indices + start for g, start in zip(geometries, starts, strict=False)]
    return Geometry(streams, np.concatenate(indices))
