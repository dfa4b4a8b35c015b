"""Splits a surface into nearly convex pieces, with V-HACD."""

import numpy as np

from pakformat.arrays import Array

_VOXELS = 100_000


def split_depth(max_hulls: int) -> int:
    """V-HACD halves the mesh so many times, and then joins what fits best. Each level adds much time."""
    return (max_hulls - 1).bit_length() + 2


def convex_pieces(vertices: Array, triangles: Array, count: int, limit: int) -> list[tuple[Array, Array]]:
    """At most `count`, each with at most `limit` vertices."""
    import vhacdx

    pieces = vhacdx.compute_vhacd(
        vertices.astype(float),
        np.insert(triangles, 0, 3, axis=1).ravel(),  # each face starts with its number of corners
        maxConvexHulls=count,
        resolution=_VOXELS,
        maxRecursionDepth=split_depth(count),
        maxNumVerticesPerCH=limit,
        asyncACD=False,  # the cook's other jobs have the other cores
    )
    return [(points.astype(np.float32), faces.reshape(-1, 3)) for points, faces in pieces if len(points)]
