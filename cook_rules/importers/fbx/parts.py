"""An FBX file gives a scene, and its meshes, materials, embedded textures and takes, in metres with Y up."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from cook_rules.drafts.animation import AnimationDraft
from cook_rules.drafts.source import DecodeBudget, Linker, Part, Sibling, Source
from cook_rules.importers.fbx.animations import describe_animation
from cook_rules.importers.fbx.images import Images
from cook_rules.importers.fbx.loading import load
from cook_rules.importers.fbx.lod_groups import lod_groups
from cook_rules.importers.fbx.materials import build_material, read_material
from cook_rules.importers.fbx.meshes import link_mesh, read_mesh
from cook_rules.importers.fbx.scale_helpers import fold_scale_helpers
from cook_rules.importers.fbx.scenes import MeshPart, describe_scene, link_scene
from cook_rules.importers.fbx.skins import read_skinning
from cook_rules.importers.fbx.takes import read_takes
from cook_rules.importers.fbx.tracks import Take
from cook_rules.importers.fbx.transforms import local_transform, upright_root
from cook_rules.importers.fbx.uv_sets import number_uv_sets
from cook_rules.importers.models.model import Model
from cook_rules.importers.models.steps import ready_parts
from cook_rules.importers.settings import ImportSettings
from cook_rules.parsing.paths import UniqueNames

_SHOWN_SMOOTH = 2  # the lowest of FBX's `Smoothness` values that shows the subdivided surface
_NOT_POLYGONS = {
    "nurbs_surfaces": "NURBS surfaces",
    "nurbs_curves": "NURBS curves",
    "line_curves": "lines",
    "cache_deformers": "geometry caches",
}


def read(source: Source, settings: ImportSettings) -> list[Part]:
    scene = load(source)
    model = Model(source, _parts(source, scene), [node.name for node in scene.nodes])
    return ready_parts(model, settings, lod_groups(scene))


def _parts(source: Source, scene: Any) -> Iterator[Part]:
    _warn_of_losses(source, scene)
    takes = _read_motion(source, scene)
    unique, budget = UniqueNames(), DecodeBudget(len(source.data))
    images = Images(source, scene.textures, unique)
    surfaces = [read_material(source, scene, given, images) for given in scene.materials]
    yield from images.parts()
    number_uv_sets(scene, surfaces)
    materials = [Sibling(unique("material", material.name, n)) for n, material in enumerate(scene.materials)]
    for surface, sibling in zip(surfaces, materials, strict=True):
        yield Part("material", sibling.name, partial(build_material, surface, images))
    meshes: list[MeshPart] = []
    for number, mesh in enumerate(scene.meshes):
        budget.spend(3 * 64 * mesh.num_triangles, f"mesh {number}")
        label = mesh.name or next((scene.nodes[node].name for node in mesh.instances), "")
        skinning = read_skinning(source, scene, mesh, label)
        draft, slots = read_mesh(source, scene, mesh, label, surfaces, skinning, budget)
        sibling = Sibling(unique("mesh", label, number))
        meshes.append(MeshPart(sibling, slots, skinning if draft.primitives else None, bool(draft.targets)))
        own = [materials[mesh.materials[slot]] for slot in slots]
        yield Part("mesh", sibling.name, partial(link_mesh, draft, own))
    described, layout = describe_scene(source, scene, meshes)
    morphing = {number for number, mesh in enumerate(meshes) if mesh.morphs}
    animations = []
    for number, take in enumerate(takes):
        if clip := describe_animation(scene, layout, morphing, take):
            animations.append(Sibling(unique("animation", take.name, number)))
            yield Part("animation", animations[-1].name, partial(_unlinked, clip))
    yield Part("scene", "", partial(link_scene, scene, described, layout, meshes, materials, animations))


def _read_motion(source: Source, scene: Any) -> list[Take]:
    """Also gives each node its `pose` at rest."""
    for node in scene.nodes:
        node.pose = local_transform(node)
    takes = read_takes(source, scene)
    if takes or scene.bones or scene.skin_clusters:
        fold_scale_helpers(source, scene, takes)
    if scene.metadata.root_scale < 0:
        scene.nodes[scene.root_node].pose["rotation"] = upright_root(scene.metadata)
    return takes


def _unlinked(clip: AnimationDraft, _: Linker) -> AnimationDraft:
    return clip


def _warn_of_losses(source: Source, scene: Any) -> None:
    if lost := [what for name, what in _NOT_POLYGONS.items() if getattr(scene, name)]:
        source.warn(f"its {', '.join(lost)} are not cooked; convert them to plain polygons")
    shown_smooth = (mesh for mesh in scene.meshes if mesh.subdivision_display_mode >= _SHOWN_SMOOTH)
    if any(mesh.subdivision_preview_levels for mesh in shown_smooth):
        source.warn("its subdivision surfaces are cooked as their cages; apply the smoothing before export")
    if any(cluster.bone_node is None and any(cluster.weights) for cluster in scene.skin_clusters):
        source.warn("some of its skin weights are for bones that it lacks; export the whole skeleton")
    if scene.constraints and scene.takes:
        source.warn("its constraints are not played; bake them into the takes, and export without them")
    if scene.aimed:
        source.warn(
            f"{scene.aimed[0]!r} keeps its own rotation, and does not turn to its target; bake the aim"
        )
