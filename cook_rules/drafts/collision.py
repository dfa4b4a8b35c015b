"""The surfaces that collision shapes are made from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pakformat.arrays import Array


@dataclass
class Surface:
    """Welded and sorted, so that it is the same whatever its mesh's UVs, normals and materials are."""

    shape: str  # one of the payload's types, or "hulls"
    vertices: "Array"
    triangles: "Array"
    # The name of an Unreal proxy. Each of its connected pieces is a shape, and is meant to look like one.
    proxy: str = ""


CollisionDraft = list[Surface]
