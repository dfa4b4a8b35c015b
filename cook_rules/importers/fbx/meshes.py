"""FBX meshes: polygons to triangles, with a primitive for each material."""

import math
from typing import Any

import numpy as np

from cook_rules.drafts.mesh import MeshDraft, PrimitiveDraft
from cook_rules.drafts.source import DecodeBudget, Linker, Sibling, Source
from cook_rules.importers.fbx.deformers import add_deformers
from cook_rules.importers.fbx.materials import Surface
from cook_rules.importers.fbx.skins import Skinning
from cook_rules.importers.fbx.uv_sets import choose_uv_sets, unknown_uv_sets, worn_in_slot
from cook_rules.importers.polygons import ranges, require_finite, triangulate, zero_where_not_finite
from pakformat.arrays import Array
from pakformat.schema.vertices import join_semantic

_RESIDUE = 1e-13  # of the largest coordinate


def read_mesh(
    source: Source,
    scene: Any,
    mesh: Any,
    label: str,
    surfaces: list[Surface],
    skinning: Skinning | None,
    budget: DecodeBudget,
) -> tuple[MeshDraft, list[int]]:
    """Also returns, for each slot, its place among the mesh's materials."""
    faces = np.array(mesh.faces, np.int64).reshape(-1, 2)
    if len(polygons := np.flatnonzero(faces[:, 1] >= 3)) < len(faces):
        source.warn(f"the points and lines of {label!r} are not cooked; export it as glTF to keep them")
    if not len(polygons):
        return MeshDraft([]), []
    attributes = {"position": require_finite(_by_corner(mesh.vertex_position, 3), "a position")}
    if mesh.vertex_normal.exists:
        attributes["normal"] = _normals(mesh.vertex_normal)
    if mesh.baked_transform:
        attributes = {name: _without_residue(values) for name, values in attributes.items()}
    for number, color_set in enumerate(mesh.color_sets):
        semantic = join_semantic("color", number)
        attributes[semantic] = _read_set(source, color_set.vertex_color, semantic, label)
    uvs = [_read_set(source, own.vertex_uv, f"uv{number}", label) for number, own in enumerate(mesh.uv_sets)]
    for values in uvs:
        values[:, 1] = 1 - values[:, 1]  # FBX's V runs upwards
    starts, sizes = faces[polygons].T
    corners = ranges(starts, sizes)
    triangles = corners[triangulate(attributes["position"][corners], sizes)]
    if mesh.baked_transform and math.prod(mesh.baked_transform[2]) < 0:
        triangles = triangles[:, [0, 2, 1]]
    own = mesh.materials
    by_face = np.array(mesh.face_material) if own and len(mesh.face_material) else np.zeros(len(faces), int)
    by_triangle = np.repeat(by_face[polygons], sizes - 2)
    draft = MeshDraft([])
    slots: dict[int, int] = {}
    points: list[Array] = []
    for index in np.unique(by_triangle).tolist():
        worn = [surfaces[material] for material in worn_in_slot(scene, mesh, index)]
        sets, suit = choose_uv_sets(mesh, worn)
        if not suit:
            source.warn(
                f"a map on {label!r} is bound to the wrong UV set; give all meshes their sets in one order"
            )
        streams = attributes | {f"uv{place}": uvs[number] for place, number in enumerate(sets)}
        used = triangles[by_triangle == index].ravel()
        by_corner = {semantic: values[used] for semantic, values in streams.items()}
        primitive = PrimitiveDraft("triangles", by_corner, np.arange(len(used)))
        for surface in worn:
            sampled = (found.uv_set for found in surface.maps.values())
            primitive.check_uvs(sampled, label, surface.material.name, source.warn)
            for slot, name in unknown_uv_sets(mesh, surface):
                source.warn(
                    f"the mesh {label!r} has no UV set {name!r}, which the {slot} map of its material "
                    f"{surface.material.name!r} names, so {mesh.uv_sets[0].name!r} is used; "
                    "export that set, or choose another"
                )
        points.append(np.asarray(mesh.vertex_position.indices)[used])
        if index < len(own):
            slots.setdefault(own[index], index)
            primitive.material_slot = list(slots).index(own[index])
            normal_maps = (surface.maps["normal"] for surface in worn if "normal" in surface.maps)
            primitive.normal_map_uv = next((found.uv_set for found in normal_maps), None)
        draft.primitives.append(primitive)
    add_deformers(source, scene, mesh, draft, points, skinning, budget)
    return draft, list(slots.values())


def link_mesh(draft: MeshDraft, materials: list[Sibling], link: Linker) -> MeshDraft:
    for material in materials:
        link(material, "material")
    return draft


def _by_corner(attribute: Any, width: int) -> Array:
    return np.reshape(attribute.values, (-1, width))[np.asarray(attribute.indices)]


def _normals(attribute: Any) -> Array:
    """One that is not finite becomes zero, and so the cooker makes it again."""
    values = _by_corner(attribute, 3)
    is_finite = (np.abs(values) <= np.finfo(np.float32).max).all(1, keepdims=True)
    return np.where(is_finite, values, 0).astype(np.float32)


def _without_residue(values: Array) -> Array:
    """A quarter turn leaves a trace where 0 is meant, whose size depends on the system's sine and cosine."""
    return np.where(np.abs(values) > _RESIDUE * np.abs(values).max(), values, np.float32(0))


def _read_set(source: Source, attribute: Any, semantic: str, label: str) -> Array:
    values = _by_corner(attribute, 2 if semantic.startswith("uv") else 4)
    return zero_where_not_finite(values, f"the set {semantic} of {label!r}", source.warn)
