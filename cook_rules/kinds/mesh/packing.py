"""Vertex arrays to the formats that the GPU reads."""

import meshopt
import numpy as np

from cook_rules.drafts.rows import column_bounds
from pakformat.arrays import Array
from pakformat.schema.mesh import Attribute
from pakformat.schema.vertices import VERTEX_FORMATS

Grid = tuple[Array, float]  # the corner and the step of the grid to which positions are rounded

_FORMATS = {
    (np.dtype(dtype), width, normalised): code for code, (dtype, width, normalised) in VERTEX_FORMATS.items()
}
# Fewer bits than the 16 that are stored, as the codec gains by each one.
_UV_STEPS = 2**12 - 1


def pack_attribute(semantic: str, target: int, values: Array, grid: Grid | None) -> Attribute:
    if semantic == "joints":
        return _attribute(semantic, values.astype(np.uint8 if values.max() < 256 else np.uint16), False)
    if grid is None or target >= 0:
        return _attribute(semantic, values.astype("<f4", copy=False), False, target)
    if semantic == "position":
        return _ranged(semantic, values, grid[0], np.full(3, grid[1]))
    if semantic.startswith("uv"):
        low, high = column_bounds(values).astype(np.float64)
        extent = high - low
        # Tiled UVs get more steps, as far as 16 bits go.
        steps = np.minimum(_UV_STEPS * np.maximum(np.ceil(extent), 1), 65535)
        return _ranged(semantic, values, low, np.where(extent > 0, extent, 1) / steps)
    if semantic in ("normal", "tangent"):
        return _attribute(semantic, _octahedral_steps(values), True)
    if semantic.startswith("color"):
        return _attribute(semantic, np.rint(np.clip(values, 0, 1) * 255).astype(np.uint8), True)
    weights = np.rint(values * 255).astype(np.int16)
    weights[:, 0] += 255 - weights.sum(1)  # the heaviest takes the rounding, so that they still sum to 1
    return _attribute(semantic, weights.astype(np.uint8), True)


def _octahedral_steps(vectors: Array) -> Array:
    """Signed bytes that the codec's filter stores exactly. Rounding twice would add noise to pay for."""
    widened = _blank_rows(vectors, "<f4")
    widened[:, : vectors.shape[1]] = vectors
    stream = meshopt.encode_vertex_buffer_level(meshopt.encode_filter_oct(widened, 4, 8), 0)
    return meshopt.decode_vertex_buffer(stream, len(vectors), 4, "OCTAHEDRAL").view(np.int8)


def _attribute(semantic: str, data: Array, normalised: bool, target: int = -1) -> Attribute:
    return Attribute(semantic, _FORMATS[data.dtype, data.shape[1], normalised], data, target=target)


def _ranged(semantic: str, values: Array, low: Array, step: Array) -> Attribute:
    steps = _blank_rows(values, "<u2")
    for axis, column in enumerate(values.T):
        steps[:, axis] = np.rint((column - low[axis]) / step[axis])
    attribute = _attribute(semantic, steps, True)
    attribute.offset, attribute.scale = (*low.tolist(), 0)[:3], (*(step * 65535).tolist(), 1)[:3]
    return attribute


def _blank_rows(like: Array, dtype: str) -> Array:
    """Few GPUs take three-component formats of 8 or 16 bits."""
    return np.zeros((len(like), 2 if like.shape[1] == 2 else 4), dtype)
