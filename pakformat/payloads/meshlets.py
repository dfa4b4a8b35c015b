"""The optional sections of a `.mesh` that split each level's triangles into clusters."""

from dataclasses import dataclass
from struct import Struct

import numpy as np

from pakformat.arrays import Array
from pakformat.payloads.sections import BYTE, SectionReader, SectionWriter, require

MESHLET = np.dtype(
    [
        *((name, "<u4") for name in ("first_vertex", "vertex_count", "first_corner", "triangle_count")),
        ("center", "<f4", 3),
        ("radius", "<f4"),
        ("cone_axis", "<f4", 3),
        ("cone_cutoff", "<f4"),
        ("cone_apex", "<f4", 3),
        ("zero", "<u4"),
    ]
)
MAX_VERTICES, MAX_TRIANGLES = 256, 512

_LEVELS, _MESHLETS, _VERTICES, _CORNERS = range(7, 11)
MESHLET_RECORDS = (Struct("<6I"), Struct(f"{MESHLET.itemsize}s"), Struct("<I"), BYTE)


@dataclass
class Meshlets:
    records: Array  # of MESHLET; each one's `first_` fields count from the start of the two arrays below
    vertices: Array  # numbers of the primitive's vertices
    corners: Array  # three bytes a triangle, each a place among its meshlet's vertices


def write_meshlets(out: SectionWriter, levels: list[Meshlets | None]) -> None:
    """Takes an item for each of the mesh's LODs."""
    if not any(levels):
        return
    for level in levels:
        arrays = (level.records, level.vertices, level.corners) if level else (np.empty(0),) * 3
        spans = [out.raw(section, array.tobytes()) for section, array in enumerate(arrays, _MESHLETS)]
        out.add(_LEVELS, [(*spans[0], *spans[1], *spans[2])])


def read_meshlets(source: SectionReader, lod_number: int, vertex_count: int) -> Meshlets | None:
    if not source.sections[_LEVELS]:
        return None
    first, count, *spans = MESHLET_RECORDS[0].unpack(source.raw(_LEVELS, lod_number, 1))
    if not count:
        return None
    records = np.frombuffer(source.raw(_MESHLETS, first, count), MESHLET)
    vertices = np.frombuffer(source.raw(_VERTICES, *spans[:2]), "<u4")
    corners = np.frombuffer(source.raw(_CORNERS, *spans[2:]), np.uint8)
    vertex_counts, triangle_counts = (
        records[name].astype(np.int64) for name in ("vertex_count", "triangle_count")
    )
    corner_counts = (3 * triangle_counts + 3) // 4 * 4
    require(
        ((vertex_counts <= MAX_VERTICES) & (triangle_counts > 0) & (triangle_counts <= MAX_TRIANGLES)).all()
        and _tile(records["first_vertex"], vertex_counts, len(vertices))
        and _tile(records["first_corner"], corner_counts, len(corners))
        and (np.maximum.reduceat(corners, records["first_corner"]) < vertex_counts).all()
        and vertices.max() < vertex_count,
        "a meshlet is malformed",
    )
    return Meshlets(records, vertices, corners)


def _tile(firsts: Array, counts: Array, total: int) -> bool:
    """Whether the ranges follow one another, from 0 to the total."""
    return np.array_equal(np.append(firsts, total), np.append(0, counts.cumsum()))
