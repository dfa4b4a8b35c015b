"""meshoptimizer's clusters, for mesh shaders and cluster culling."""

import numpy as np

from cook_rules.kinds.mesh.meshoptimizer import Bounds, load_meshoptimizer
from pakformat.arrays import Array
from pakformat.schema.mesh import MESHLET, Meshlets

_CONE_WEIGHT = 0.25  # as meshoptimizer advises where clusters are culled by their cones


def build_meshlets(positions: Array, indices: Array, max_vertices: int, max_triangles: int) -> Meshlets:
    library = load_meshoptimizer()
    positions, indices = np.ascontiguousarray(positions, np.float32), np.ascontiguousarray(indices, np.uint32)
    points = (positions.ctypes.data, len(positions), 12)
    limits = (min(max_vertices, 255), max_triangles // 4 * 4)  # the library aborts on any others
    room = library.meshopt_buildMeshletsBound(len(indices), *limits)
    ranges = np.zeros((room, 4), np.uint32)
    vertices, corners = np.zeros(room * limits[0], np.uint32), np.zeros(room * limits[1] * 3, np.uint8)
    outputs = (array.ctypes.data for array in (ranges, vertices, corners))
    count = library.meshopt_buildMeshlets(
        *outputs, indices.ctypes.data, len(indices), *points, *limits, _CONE_WEIGHT
    )
    ranges = ranges[:count]
    bounds = (Bounds * count)()
    for number, (first_vertex, first_corner, vertex_count, triangle_count) in enumerate(ranges.tolist()):
        own = (vertices[first_vertex:].ctypes.data, corners[first_corner:].ctypes.data, triangle_count)
        library.meshopt_optimizeMeshlet(*own, vertex_count)
        bounds[number] = library.meshopt_computeMeshletBounds(*own, *points)

    records, measured = np.zeros(count, MESHLET), np.frombuffer(bounds, np.dtype(Bounds))
    for column, name in enumerate(("first_vertex", "first_corner", "vertex_count", "triangle_count")):
        records[name] = ranges[:, column]
    for name in ("center", "radius", "cone_axis", "cone_cutoff", "cone_apex"):
        records[name] = measured[name]
    first_vertex, first_corner, vertex_count, triangle_count = ranges[-1].tolist()
    corner_count = first_corner + (3 * triangle_count + 3) // 4 * 4
    return Meshlets(records, vertices[: first_vertex + vertex_count], corners[:corner_count])
