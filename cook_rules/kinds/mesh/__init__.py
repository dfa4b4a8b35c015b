"""Raw geometry to GPU-ready meshes."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, NamedTuple

from cook_rules.drafts.mesh import MeshDraft
from cook_rules.drafts.source import Packing
from cook_rules.drafts.uv_sets import SAMPLED, TANGENTS
from cook_rules.errors import missing_extra
from cook_rules.kinds.kind import Circumstances, Estimate, Kind
from cook_rules.kinds.mesh.layout import (
    VertexLayout,
    has_grid,
    items_of,
    parse_layout,
    usual_format,
    weights_kept,
)
from cook_rules.parsing import values
from cook_rules.parsing.settings import Pairs
from cook_rules.versions import library_versions

MAX_LIGHTMAP_SIZE = 8192


def _weights(value: object) -> int:
    with suppress(ValueError):
        if (count := values.whole_number(4, 8)(value)) in (4, 8):
            return count
    raise ValueError("4 or 8")


class MeshSettings(NamedTuple):
    tangents: Annotated[bool | None, values.boolean] = None
    quantize: Annotated[bool, values.boolean] = False
    codec: Annotated[str, values.choice("none", "meshopt")] = "none"
    lods: Annotated[int, values.whole_number(0, 8)] = 0
    meshlets: Annotated[bool, values.boolean] = False
    meshlet_vertices: Annotated[int, values.whole_number(3, 256)] = 64
    meshlet_triangles: Annotated[int, values.whole_number(4, 512)] = 124
    lightmap_uv: Annotated[bool, values.boolean] = False
    lightmap_size: Annotated[int, values.whole_number(4, MAX_LIGHTMAP_SIZE)] = 512
    lightmap_padding: Annotated[int, values.whole_number(0, 64)] = 2
    weights: Annotated[int, _weights] = 4
    vertex_layout: Annotated[VertexLayout, parse_layout] = ()
    dropped_uv: int | None = None  # a UV set that an entity's material samples, and the layout lacks
    override_uv: int | None = None  # the UV set of the normal map that an entity shows it in
    grid: int = 0  # quantised positions lie 2 to this power apart


def _tools(settings: MeshSettings) -> dict[str, str]:
    needs_extra = "lods" if settings.lods else "meshlets" if settings.meshlets else ""
    tools = library_versions("meshopt", "numpy", *(["meshoptimizer"] if needs_extra else []))
    if tools.get("meshoptimizer") == "":
        raise missing_extra(f"the setting {needs_extra}", "lods")
    if settings.lightmap_uv:
        tools |= library_versions("xatlas")
        if not tools["xatlas"]:
            raise missing_extra("the setting lightmap_uv", "lightmap")
    return tools


def _estimate(draft: MeshDraft) -> Estimate:
    primitives = draft.all_primitives()
    indices = sum(len(primitive.indices) for primitive in primitives)
    arrays = (a for p in primitives for group in (p.attributes, *p.targets) for a in group.values())
    vertex_bytes = sum(array.nbytes for array in arrays)
    # A morph target may need normals or tangents of its own, which are made corner by corner.
    morphed = sum(len(primitive.indices) * len(primitive.targets) for primitive in primitives)
    milliseconds = 1 + (indices + morphed) / 2000 + 30 * len(draft.levels)
    memory = 200 * indices + 50 * morphed + 6 * vertex_bytes
    return Estimate(milliseconds, memory, draft.extent, size=4 * indices + vertex_bytes)


def _imply(mesh: Circumstances) -> dict[str, Pairs]:
    """A model's meshes share a grid, so that no crack opens between them.

    The largest gets 14 bits. As a power of two, the step outlasts most edits to the other meshes.
    """
    implied: Pairs = ()
    if uv_sets := [use.uv_set for use in mesh.uses if use.usage == TANGENTS]:
        implied += (("tangents", True), ("override_uv", min(uv_sets)))
    layout, quantize = mesh.chosen.get("vertex_layout", ()), mesh.chosen.get("quantize", False)
    if declared := items_of(layout, quantize):
        sampled = (use.uv_set for use in mesh.uses if use.usage == SAMPLED)
        if dropped := [number for number in sampled if f"uv{number}" not in declared]:
            implied += (("dropped_uv", min(dropped)),)
    if has_grid(layout, quantize):
        implied += (("grid", math.frexp(mesh.model_extent / (2**14 - 1))[1]),)
    return {"": implied}


def _envelope(draft: MeshDraft) -> bytes:
    from cook_rules.kinds.bounds.meshes import mesh_envelope  # it needs numpy, which only workers load

    return mesh_envelope(draft)


def _packing(chosen: Mapping[str, Any]) -> Packing:
    quantize = chosen.get("quantize", False)
    declared = items_of(chosen.get("vertex_layout", ()), quantize)
    weights = weights_kept(declared, chosen.get("weights", 4))
    if not declared:
        return Packing(quantize, None, weights)
    is_rounded = declared["position"].format != usual_format("position", False)
    return Packing(is_rounded, "joints" in declared, weights)


KIND = Kind(
    name="mesh",
    plural="meshes",
    settings=MeshSettings,
    tools=_tools,
    estimate=_estimate,
    uv_sets=MeshDraft.uv_sets,
    is_skinned=MeshDraft.is_skinned,
    envelope=_envelope,
    packing=_packing,
    cascades=False,  # its payload names no material, so a texture edit re-optimises no geometry
    imply=_imply,
    builder_target="{stem}.mesh",
)
