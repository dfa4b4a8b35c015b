"""Which triangles hang together."""

import numpy as np

from cook_rules.drafts.rows import distinct_rows
from pakformat.arrays import Array


def islands(corners: Array) -> Array:
    """For each triangle, its island's number. Equal corners join them, and numbers go by first use.

    `corners` has the shape (triangles, 3, values).
    """
    firsts, points = distinct_rows(corners.reshape(-1, corners.shape[2]))
    labels = np.arange(len(firsts))
    while True:
        own = labels[points]
        least = np.repeat(np.minimum(np.minimum(own[0::3], own[1::3]), own[2::3]), 3)
        if (own == least).all():
            return distinct_rows(own[::3])[1].astype(np.int64)
        np.minimum.at(labels, own, least)
        while ((further := labels[labels]) != labels).any():
            labels = further


def walking_order(corners: Array) -> Array:
    """Each triangle's place in a walk that spreads outwards from the first of its island."""
    firsts, points = distinct_rows(corners.reshape(-1, corners.shape[2]))
    triangles, around = points.reshape(-1, 3).tolist(), [list[int]() for _ in firsts]
    for corner, point in enumerate(points.tolist()):
        around[point].append(corner // 3)
    places: dict[int, int] = {}
    for start in range(len(triangles)):
        for triangle in (reached := [start]):
            if triangle not in places:
                places[triangle] = len(places)
                for point in triangles[triangle]:
                    reached += around[point]
                    around[point] = []
    return np.array([places[triangle] for triangle in range(len(triangles))])
