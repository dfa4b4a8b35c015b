"""A mesh before it is made ready for the GPU."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from cook_rules.drafts.uv_sets import UvSets, missing_uv_set

if TYPE_CHECKING:
    from pakformat.arrays import Array

# A vertex's four heaviest joints, and its next four. In a draft, the weights of the first four alone sum to 1.
JOINT_SETS = (("joints", "weights"), ("joints1", "weights1"))


@dataclass
class PrimitiveDraft:
    topology: str
    attributes: "dict[str, Array]"  # by semantic; floats, but for joints
    indices: "Array"
    material_slot: int = -1
    targets: "list[dict[str, Array]]" = field(default_factory=list)
    normal_map_uv: int | None = None  # the UV set that the normal map of a material that it wears uses
    extras: str = ""
    sampled_uvs: tuple[int, ...] = ()  # those of its UV sets that its own materials sample
    most_joints: int = 0  # that one vertex follows in the source, which may be more than are kept

    def check_uvs(
        self, sampled: Iterable[int], mesh: str, material: str, warn: Callable[[str], None]
    ) -> None:
        """Records the UV sets that a material of its own samples, and warns of each that it lacks."""
        for number in sorted(set(sampled)):
            if f"uv{number}" not in self.attributes:
                warn(missing_uv_set(mesh, number, material))
            elif number not in self.sampled_uvs:
                self.sampled_uvs += (number,)


@dataclass
class MeshDraft:
    primitives: list[PrimitiveDraft]
    targets: list[tuple[str, float]] = field(default_factory=list)
    extras: str = ""
    primitives_are_named: bool = False  # a scene refers to them by number, so they must stay apart
    # Authored levels of detail, after `primitives`, which are the finest. Each has the cooked primitives that it draws,
    # by number. Those that only coarser levels draw are numbered last.
    levels: list[dict[int, PrimitiveDraft]] = field(default_factory=list)

    def all_levels(self) -> list[dict[int, PrimitiveDraft]]:
        return [dict(enumerate(self.primitives)), *self.levels]

    def all_primitives(self) -> list[PrimitiveDraft]:
        return [primitive for level in self.all_levels() for primitive in level.values()]

    def uv_sets(self) -> UvSets | None:
        """None if it has no triangles."""
        each = [
            {int(semantic[2:]) for semantic in primitive.attributes if semantic.startswith("uv")}
            for primitive in self.all_primitives()
            if primitive.topology == "triangles"
        ]
        return UvSets(tuple(sorted(set.intersection(*each)))) if each else None

    def is_skinned(self) -> bool:
        return any("joints" in primitive.attributes for primitive in self.primitives)

    @property
    def extent(self) -> float:
        from cook_rules.drafts.rows import column_bounds  # it needs numpy, which only workers load

        bounds = [
            column_bounds(primitive.attributes["position"]).tolist() for primitive in self.all_primitives()
        ]
        axes = zip(*(corner for pair in bounds for corner in pair), strict=True)
        return max((max(axis) - min(axis) for axis in axes), default=0)
