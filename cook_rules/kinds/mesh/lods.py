"""Levels of detail: each has about half the triangles of the last, and uses the same vertices."""

import numpy as np

from cook_rules.kinds.mesh.meshoptimizer import load_meshoptimizer
from pakformat.arrays import Array
from pakformat.schema.mesh import Attribute
from pakformat.schema.vertices import split_semantic

_MIN_GAIN = 0.9
_MAX_RELATIVE_ERROR = 0.25
_MAX_COLUMNS = 16  # meshoptimizer may abort on more
# To meshoptimizer, a change of 1 / weight across a triangle is as bad as moving the triangle by its own size.
_WEIGHTS = {"normal": 0.5, "color": 1.0}


def simplify(attributes: list[Attribute], indices: Array, count: int) -> list[tuple[Array, float]]:
    """Each level's indices and its error in the mesh's units. Stops early once a mesh will shrink no more.

    Seams stay whole, since the vertices on their two sides differ.
    """
    indices = np.ascontiguousarray(indices, np.uint32)
    positions = np.ascontiguousarray(attributes[0].values(), np.float32)
    looks, weights = _appearance(attributes, indices)
    scale = float(np.ptp(positions, axis=0).max())
    levels: list[tuple[Array, float]] = []
    size, worst = len(indices), 0.0
    for _ in range(count):
        simpler, error = np.empty_like(indices), np.zeros(1, np.float32)
        kept = load_meshoptimizer().meshopt_simplifyWithAttributes(
            simpler.ctypes.data,
            *(indices.ctypes.data, len(indices)),
            *(positions.ctypes.data, len(positions), 12),
            *(looks.ctypes.data, 4 * len(weights), weights.ctypes.data, len(weights)),
            None,  # no vertex is locked
            *(size // 6 * 3, _MAX_RELATIVE_ERROR, 0),
            error.ctypes.data,
        )
        if not 0 < kept <= size * _MIN_GAIN:
            break
        size, worst = kept, max(worst, float(error[0]) * scale)
        levels.append((simpler[:kept], worst))
    return levels


def _appearance(attributes: list[Attribute], indices: Array) -> tuple[Array, Array]:
    """The values besides position that a level should keep, and a weight for each column."""
    columns = [np.empty((len(attributes[0].data), 0))]
    weights: list[float] = []
    for attribute in attributes:
        meaning, _ = split_semantic(attribute.semantic)
        if attribute.target < 0 and meaning in (*_WEIGHTS, "uv"):
            values = attribute.values()
            if len(weights) + values.shape[1] <= _MAX_COLUMNS:
                columns.append(values)
                weights += [_WEIGHTS.get(meaning) or _uv_weight(values, indices)] * values.shape[1]
    return np.ascontiguousarray(np.hstack(columns), np.float32), np.array(weights, np.float32)


def _uv_weight(uvs: Array, indices: Array) -> float:
    """So that a texture which slides counts as a surface which moves as far, however often it repeats."""
    u, v = np.moveaxis(uvs[indices].reshape(-1, 3, 2).astype(np.float64), 2, 0)
    signed = (u[:, 1] - u[:, 0]) * (v[:, 2] - v[:, 0]) - (u[:, 2] - u[:, 0]) * (v[:, 1] - v[:, 0])
    area = np.abs(signed).mean()
    return float(area**-0.5) if area > 1e-12 else 0
