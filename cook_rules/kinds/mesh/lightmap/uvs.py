"""The setting `lightmap_uv`: gives a mesh the set `uv1`, with one map for all its primitives and authored levels."""

import numpy as np

from cook_rules.drafts.islands import islands
from cook_rules.drafts.rows import distinct_rows, take_rows
from cook_rules.errors import CookError
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.mesh import MeshSettings
from cook_rules.kinds.mesh.attributes import fill
from cook_rules.kinds.mesh.layout import Item, usual_format
from cook_rules.kinds.mesh.levels import Level
from cook_rules.kinds.mesh.lightmap.arranging import arrange
from cook_rules.kinds.mesh.lightmap.boxes import Square
from cook_rules.kinds.mesh.lightmap.charts import NO_CHART, signed_areas, unwrap
from cook_rules.kinds.mesh.vertices import Geometry
from pakformat.arrays import Array

# Each format holds exactly every multiple of one such step, from 0 to 1.
_STEPS = {"rg32f": 1 << 22, "rg16": (1 << 16) - 1, "rg16f": 1 << 11}
_LEAST_STEPS_A_TEXEL = 4


def add_lightmap_uvs(
    levels: list[Level], settings: MeshSettings, declared: dict[str, Item], bench: Workbench
) -> None:
    surfaces = [
        [piece for piece in level.values() if piece.draft.topology == "triangles"] for level in levels
    ]
    drafts = [piece.draft for pieces in surfaces for piece in pieces]
    having = [draft for draft in drafts if "uv1" in draft.attributes]
    if drafts and declared and "uv1" not in declared:
        bench.warn(
            'vertex_layout drops its lightmap UVs; add "uv1" to the layout, or set lightmap_uv = false'
        )
    elif len(having) == len(drafts):
        return
    elif any(1 in draft.sampled_uvs for draft in having):
        bench.warn(
            "it gets no lightmap UVs, as only some of its primitives have UV set 1, and their textures need that; "
            "unwrap the whole mesh into that set, or move those textures to another"
        )
    else:
        if having:
            bench.note("only some of its primitives have UV set 1, so the lightmap's takes its place")
        stored = declared["uv1"].format if declared else usual_format("uv1", settings.quantize)
        geometries = [[piece.geometry for piece in pieces] for pieces in surfaces]
        bench.decide("lightmap", _make(geometries, settings, stored))
        for level in levels:
            for piece in level.values():
                fill(piece.geometry, "uv1")  # points and lines


def _make(levels: list[list[Geometry]], settings: MeshSettings, stored: str) -> str:
    """Says what it made."""
    square, steps = Square(settings.lightmap_size, settings.lightmap_padding), _STEPS[stored]
    if steps < _LEAST_STEPS_A_TEXEL * square.size:
        raise CookError(
            f"the format {stored} is too coarse for a lightmap of {square.size} texels; "
            f'write "uv1:rg16" in vertex_layout, or lower lightmap_size to {steps // _LEAST_STEPS_A_TEXEL}'
        )
    corners = {depth: _by_corner(own, "position") for depth, own in enumerate(levels) if own}
    flats, numbers = [], list[Array]()
    for depth, own in corners.items():
        if len(own) > square.capacity:  # so that a hopeless mesh fails before the slow part
            square.require_room(int(islands(own).max()) + 1)
        has_normals = ("normal", -1) in levels[depth][0].streams
        flat, charts = unwrap(own, _by_corner(levels[depth], "normal") if has_normals else None)
        # Each level is seen from further off, and gets half the texels a side.
        flats.append(np.ldexp(flat, -depth))
        numbers.append(np.where(charts == NO_CHART, NO_CHART, charts + sum(map(len, numbers))))
    flat, charts = np.concatenate(flats), np.concatenate(numbers)
    flat[charts == NO_CHART] = 0
    anchors = _anchors(np.concatenate(list(corners.values())), charts != NO_CHART)
    is_placed, points = anchors < 0, np.zeros(flat.shape, np.int64)
    points[is_placed], count, density = arrange(flat[is_placed], charts[is_placed], square, steps)
    points[~is_placed] = points.reshape(-1, 1, 2)[anchors[~is_placed]]
    uvs = (points.reshape(-1, 2) / steps).astype(np.float32)
    for geometry in (geometry for own in levels for geometry in own):
        own, uvs = np.split(uvs, [len(geometry.indices)])
        geometry.set_by_corner({("uv1", -1): own})
    covered = np.abs(signed_areas(points)).sum() / (2 * steps**2)
    charted = f"{count} chart{'s' * (count != 1)}"
    return f"{square.size} texels, padding {square.padding}, {charted}, {covered:.0%} covered, {density:.3g} texels a unit"


def _by_corner(geometries: list[Geometry], semantic: str) -> Array:
    rows = [take_rows(geometry.streams[semantic, -1], geometry.indices) for geometry in geometries]
    return np.concatenate(rows).reshape(-1, 3, 3)


def _anchors(corners: Array, is_charted: Array) -> Array:
    """For each triangle with no chart, a charted corner that it touches, whose light it takes. Otherwise -1.

    Those that touch none share one texel.
    """
    anchors = np.full(len(corners), -1)
    if not is_charted.all():
        firsts, places = distinct_rows(corners.reshape(-1, 3))
        by_place, charted = np.full(len(firsts), -1), np.flatnonzero(np.repeat(is_charted, 3))
        np.maximum.at(by_place, places[charted], charted)
        anchors[~is_charted] = by_place[places.reshape(-1, 3)[~is_charted]].max(1)
    return anchors
