"""An OBJ's elements as primitives: one for each group, material and topology."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cook_rules.drafts.mesh import PrimitiveDraft
from cook_rules.drafts.rows import distinct_corners, take_rows
from cook_rules.importers.obj.bulk import Bulk
from cook_rules.importers.obj.normals import with_normals
from cook_rules.importers.obj.parse import Document, Run
from cook_rules.importers.polygons import triangulate
from cook_rules.native.models import FACE, LINE, NO_INDEX, POINT
from pakformat.arrays import Array

_LEAST_CORNERS = {FACE: 3, LINE: 2, POINT: 1}


class Piece(NamedTuple):
    group: int
    material: int
    primitive: PrimitiveDraft


class _Elements(NamedTuple):
    sizes: Array
    corners: list[Array]  # their positions, UVs and normals, by number


def split(document: Document, warn: Callable[[str], None]) -> Iterator[Piece]:
    bulk = with_normals(document.bulk, document.runs)
    end = Run(len(bulk.sizes), len(bulk.corner_positions), 0, 0, 0, 0)
    spans: dict[tuple[int, int, int], list[tuple[Run, Run]]] = {}
    for run, following in pairwise([*document.runs, end]):
        spans.setdefault((run.keyword, run.group, run.material), []).append((run, following))
    short_lines: list[int] = []
    for (keyword, group, material), own in sorted(spans.items()):
        elements = _gather(bulk, own, _LEAST_CORNERS[keyword], short_lines)
        if len(elements.sizes):
            yield Piece(group, material, _primitive(bulk, document.colors, keyword, elements))
    if short_lines:
        warn(f"line {min(short_lines)}: an element with too few corners is skipped; mend it")


def _gather(bulk: Bulk, spans: list[tuple[Run, Run]], least: int, short_lines: list[int]) -> _Elements:
    def joined(array: Array, slices: list[slice]) -> Array:
        return array[slices[0]] if len(slices) == 1 else np.concatenate([array[part] for part in slices])

    elements = [slice(run.first_element, following.first_element) for run, following in spans]
    corners = [slice(run.first_corner, following.first_corner) for run, following in spans]
    sizes = joined(bulk.sizes, elements)
    columns = [joined(c, corners) for c in (bulk.corner_positions, bulk.corner_uvs, bulk.corner_normals)]
    if sizes.min() >= least:
        return _Elements(sizes, columns)
    is_whole = sizes >= least
    short_lines.append(int(joined(bulk.lines, elements)[is_whole.argmin()]))
    return _Elements(sizes[is_whole], [column[np.repeat(is_whole, sizes)] for column in columns])


def _primitive(bulk: Bulk, colors: Array | None, keyword: int, elements: _Elements) -> PrimitiveDraft:
    positions, uvs, normals = (column.view(np.uint32) for column in elements.corners)
    first, vertices = distinct_corners(positions, uvs, normals)
    positions, uvs = positions[first], uvs[first].view(np.int32)
    attributes = {"position": take_rows(bulk.positions, positions)}
    if uvs.max() != NO_INDEX:
        attributes["uv0"] = values = take_rows(bulk.uvs, np.maximum(uvs, 0))
        values[uvs == NO_INDEX] = 0
        values[:, 1] = 1 - values[:, 1]  # OBJ's V runs upwards, and Vulkan's downwards
    if colors is not None:
        attributes["color"] = take_rows(colors, positions)
    if keyword == POINT:
        return PrimitiveDraft("points", attributes, vertices)
    if keyword == LINE:
        starts = np.delete(np.arange(len(vertices)), np.cumsum(elements.sizes) - 1)
        return PrimitiveDraft("lines", attributes, vertices[np.column_stack([starts, starts + 1]).ravel()])
    attributes["normal"] = take_rows(bulk.normals, normals[first])
    triangles = triangulate(attributes["position"], elements.sizes, vertices)
    return PrimitiveDraft("triangles", attributes, triangles.ravel())
