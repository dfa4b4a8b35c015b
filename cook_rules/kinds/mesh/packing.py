"""Vertex arrays to the formats that the GPU reads."""

import meshopt
import numpy as np

from cook_rules.drafts.rows import column_bounds
from cook_rules.errors import CookError
from cook_rules.kinds.mesh.layout import Item, usual_format
from pakformat.arrays import Array
from pakformat.schema.mesh import Attribute
from pakformat.schema.vertices import VERTEX_FORMATS, VertexFormat

Grid = tuple[Array, float]  # the corner and the step of the grid to which positions are rounded

_CODES = {known.name: code for code, known in VERTEX_FORMATS.items()}
# Fewer bits than the 16 that are stored, as the codec gains by each one.
_UV_STEPS = 2**12 - 1


def own_item(semantic: str, values: Array, quantize: bool) -> Item:
    """How an attribute is stored where there is no layout."""
    if semantic.startswith("joints") and values.max() < 256:
        return Item(semantic, "rgba8_uint")
    if quantize and semantic.startswith("color"):  # one outside 0 to 1 stays as floats
        quantize = _misfit(values, VERTEX_FORMATS[_CODES[usual_format(semantic, True)]]) is None
    return Item(semantic, usual_format(semantic, quantize))


def pack_displacements(semantic: str, target: int, values: Array) -> Attribute:
    return Attribute(semantic, _CODES["rgb32f"], values.astype("<f4", copy=False), target=target)


def pack_weights(item: Item, heaviest: Array, lighter: Array | None) -> Attribute:
    """One of the two sets. They are rounded together, so that they still sum to 1."""
    stored = VERTEX_FORMATS[_CODES[item.format]]
    weights = heaviest if lighter is None else np.hstack([heaviest, lighter])
    if stored.is_normalised:
        whole = np.iinfo(stored.dtype).max
        weights = np.rint(weights * whole).astype(np.int32)
        weights[:, 0] += whole - weights.sum(1)  # the heaviest takes the rounding
    own = weights[:, :4] if item.semantic == "weights" else weights[:, 4:]
    return Attribute(
        item.semantic, _CODES[item.format], np.ascontiguousarray(own, stored.dtype), buffer=item.buffer
    )


def pack_attribute(item: Item, values: Array, grid: Grid | None) -> Attribute:
    attribute = Attribute(item.semantic, _CODES[item.format], buffer=item.buffer)
    stored = VERTEX_FORMATS[attribute.format]
    if item.format.endswith("32f"):
        attribute.data = values.astype(stored.dtype, copy=False)
    elif item.semantic == "position" and grid:
        _store_in_range(attribute, values, grid[0], np.full(3, grid[1]))
    elif item.semantic.startswith("uv") and not item.is_named:
        low, high = column_bounds(values).astype(np.float64)
        extent = high - low
        # Tiled UVs get more steps, as far as 16 bits go.
        steps = np.minimum(_UV_STEPS * np.maximum(np.ceil(extent), 1), 65535)
        _store_in_range(attribute, values, low, np.where(extent > 0, extent, 1) / steps)
    elif item.format == "rgba8_snorm":
        attribute.data = _octahedral_steps(values)
    else:
        if item.buffer >= 0:
            _require_fit(item.semantic, values, stored)
        attribute.data = _rounded(values, stored)
    return attribute


def _limits(stored: VertexFormat) -> tuple[float, float]:
    if stored.is_normalised:
        return -1 if np.iinfo(stored.dtype).min else 0, 1
    limits = np.finfo(stored.dtype) if np.dtype(stored.dtype).kind == "f" else np.iinfo(stored.dtype)
    return float(limits.min), float(limits.max)


def _misfit(values: Array, stored: VertexFormat) -> float | None:
    """A value that the format cannot hold. What is under half a step outside is only rounded, like any other."""
    low, high = _limits(stored)
    slack = 0.5 / np.iinfo(stored.dtype).max if stored.is_normalised else 0
    extremes = (float(values.max()), float(values.min()))
    return next((value for value in extremes if not low - slack <= value <= high + slack), None)


def _require_fit(semantic: str, values: Array, stored: VertexFormat) -> None:
    is_direction = semantic in ("normal", "tangent")  # which are unit length already
    if not is_direction and (value := _misfit(values, stored)) is not None:
        low, high = _limits(stored)
        raise CookError(
            f"its attribute {semantic} has the value {value:g}, and the format {stored.name} holds only "
            f'{low:g} to {high:g}; write "{semantic}:{usual_format(semantic, False)}" in vertex_layout, '
            "or change the model"
        )


def _rounded(values: Array, stored: VertexFormat) -> Array:
    if stored.is_normalised:
        values = np.rint(np.clip(values, *_limits(stored)) * np.iinfo(stored.dtype).max)
    return _widened(values, stored.dtype)


def _octahedral_steps(vectors: Array) -> Array:
    """Signed bytes that the codec's filter stores exactly. Rounding twice would add noise to pay for."""
    stream = meshopt.encode_vertex_buffer_level(meshopt.encode_filter_oct(_widened(vectors, "<f4"), 4, 8), 0)
    return meshopt.decode_vertex_buffer(stream, len(vectors), 4, "OCTAHEDRAL").view(np.int8)


def _store_in_range(attribute: Attribute, values: Array, low: Array, step: Array) -> None:
    attribute.data = _blank_rows(values, "<u2")
    for axis, column in enumerate(values.T):
        attribute.data[:, axis] = np.rint((column - low[axis]) / step[axis])
    attribute.offset, attribute.scale = (*low.tolist(), 0)[:3], (*(step * 65535).tolist(), 1)[:3]


def _widened(values: Array, dtype: str) -> Array:
    rows = _blank_rows(values, dtype)
    rows[:, : values.shape[1]] = values
    return rows


def _blank_rows(like: Array, dtype: str) -> Array:
    """Few GPUs take three-component formats of 8 or 16 bits."""
    return np.zeros((len(like), 2 if like.shape[1] == 2 else 4), dtype)
