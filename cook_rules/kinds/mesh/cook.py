"""A mesh made GPU-ready: complete its attributes, weld, order for the caches, pack."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from cook_rules.drafts.mesh import MeshDraft, PrimitiveDraft
from cook_rules.drafts.rows import column_bounds
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.mesh import MeshSettings
from cook_rules.kinds.mesh.attributes import losses
from cook_rules.kinds.mesh.layout import Item, has_grid, items_of, weights_kept
from cook_rules.kinds.mesh.levels import Stack, complete_levels, level_errors, stacks_of
from cook_rules.kinds.mesh.lightmap.uvs import add_lightmap_uvs
from cook_rules.kinds.mesh.lods import simplify
from cook_rules.kinds.mesh.meshlets import build_meshlets
from cook_rules.kinds.mesh.order import cache_order
from cook_rules.kinds.mesh.packing import Grid, own_item, pack_attribute, pack_displacements, pack_weights
from cook_rules.kinds.mesh.vertices import Geometry, join
from cook_rules.kinds.mesh.weights import lost_weights
from pakformat.payloads.mesh import Mapper, encode_mesh
from pakformat.schema.mesh import Attribute, Lod, Mesh, MorphTarget, Primitive
from pakformat.schema.vertices import semantic_code

_MAX_16_BIT_VERTICES = 65535  # the index 65535 restarts a strip
_THREADED_INDICES = 100_000  # in a smaller primitive, threads cost what they save


def cook_mesh(draft: MeshDraft, settings: MeshSettings, bench: Workbench) -> bytes:
    declared = items_of(settings.vertex_layout, settings.quantize)
    for warning in losses(draft, settings, declared) if declared else ():
        bench.warn(warning)
    if note := lost_weights(draft, weights_kept(declared, settings.weights), declared):
        bench.note(note)
    is_large = sum(len(p.indices) for p in draft.primitives) >= _THREADED_INDICES * len(draft.primitives)
    if not is_large or bench.threads == 1:
        return _cook(draft, settings, declared, bench, map)
    with ThreadPoolExecutor(bench.threads) as threads:
        return _cook(draft, settings, declared, bench, threads.map)


def _cook(
    draft: MeshDraft, settings: MeshSettings, declared: dict[str, Item], bench: Workbench, mapper: Mapper
) -> bytes:
    levels = complete_levels(draft, settings, declared)
    if settings.lightmap_uv:
        add_lightmap_uvs(levels, settings, declared, bench)
    errors, stacks = level_errors(levels), stacks_of(levels)
    if settings.codec == "meshopt" and not draft.primitives_are_named and not draft.levels:
        stacks = _merged(stacks)
    is_on_grid = stacks and has_grid(settings.vertex_layout, settings.quantize)
    grid = _position_grid([stack.geometry for stack in stacks], settings.grid) if is_on_grid else None
    primitives = [_pack(stack, errors, grid, settings, declared, mapper) for stack in stacks]
    targets = [MorphTarget(*target) for target in draft.targets]
    return encode_mesh(Mesh(primitives, targets, draft.extras, settings.codec), mapper)


def _merged(stacks: list[Stack]) -> list[Stack]:
    """Joins primitives that are drawn alike. The codec does badly on many short streams."""
    groups: dict[object, tuple[PrimitiveDraft, list[Geometry]]] = {}
    for number, (draft, geometry, _) in enumerate(stacks):
        likeness = (draft.topology, draft.material_slot, draft.extras, *sorted(geometry.streams))
        key = number if draft.topology == "line_strip" else likeness
        groups.setdefault(key, (draft, []))[1].append(geometry)
    return [Stack(draft, join(geometries), []) for draft, geometries in groups.values()]


def _position_grid(geometries: list[Geometry], exponent: int) -> Grid:
    """The model's grid, or a finer one for a mesh so small that it would get under 10 bits."""
    low, high = column_bounds(np.vstack([column_bounds(g.positions) for g in geometries])).astype(np.float64)
    extent = float((high - low).max())
    step = 2.0 ** (min(exponent, math.frexp(extent)[1] - 10) if extent else exponent)
    return np.floor(low / step) * step, step


def _pack(
    stack: Stack,
    errors: list[float],
    grid: Grid | None,
    settings: MeshSettings,
    declared: dict[str, Item],
    mapper: Mapper,
) -> Primitive:
    draft, geometry, ends = stack

    def pack_stream(name: tuple[str, int]) -> Attribute:
        (semantic, target), values = name, geometry.streams[name]
        if target >= 0:
            return pack_displacements(semantic, target, values)
        item = declared.get(semantic) or own_item(semantic, values, settings.quantize)
        if semantic == "uv1" and settings.lightmap_uv and values.min() >= 0 and values.max() <= 1:
            item = item._replace(is_named=True)  # so it gets all of its format's bits, and no range
        if semantic.startswith("weights"):
            return pack_weights(item, geometry.streams["weights", -1], geometry.streams.get(("weights1", -1)))
        return pack_attribute(item, values, grid)

    names = sorted(geometry.streams, key=lambda name: (name[1], semantic_code(name[0])))
    attributes = list(mapper(pack_stream, names))  # positions are first
    geometry.streams = {name: attribute.data for name, attribute in zip(names, attributes, strict=True)}
    geometry.weld()  # after quantising, which makes more vertices equal
    if draft.topology == "triangles":
        drawn = (indices for indices in np.split(geometry.indices, ends) if len(indices))
        ordered = [cache_order(indices, for_size=settings.codec == "meshopt") for indices in drawn]
        geometry.indices = np.concatenate(ordered) if ends else ordered[0]
    geometry.renumber()
    for name, attribute in zip(names, attributes, strict=True):
        attribute.data = geometry.streams[name]
    levels = list(zip(np.split(geometry.indices, ends), errors, strict=True))
    if draft.topology == "triangles" and settings.lods and len(levels) == 1:
        levels += [
            (cache_order(indices, for_size=False), error)
            for indices, error in simplify(attributes, geometry.indices, settings.lods)
        ]
    index_type = "<u2" if len(geometry.positions) <= _MAX_16_BIT_VERTICES else "<u4"
    lods = [Lod(indices.astype(index_type, copy=False), error) for indices, error in levels]
    if draft.topology == "triangles" and settings.meshlets:
        positions, limits = attributes[0].values(), (settings.meshlet_vertices, settings.meshlet_triangles)
        for lod in lods:
            lod.meshlets = build_meshlets(positions, lod.indices, *limits) if len(lod.indices) else None
    bounds = _bounds(attributes[0])
    # The layout's attributes take its order, ahead of the morph targets'.
    attributes[: len(declared)] = [attributes[names.index((semantic, -1))] for semantic in declared]
    return Primitive(draft.topology, draft.material_slot, attributes, lods, bounds, extras=draft.extras)


def _bounds(positions: Attribute) -> tuple[float, ...]:
    extremes = replace(positions, data=column_bounds(positions.data).astype(positions.data.dtype))
    return tuple(extremes.values().ravel().tolist())
