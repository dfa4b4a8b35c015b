"""A take as a clip of the scene's entities."""

from typing import Any

import numpy as np

from cook_rules.drafts.animation import AnimationDraft, RestNode
from cook_rules.importers.fbx.blend_channels import target_weights
from cook_rules.importers.fbx.layout import Layout
from cook_rules.importers.fbx.tracks import Take, Track
from cook_rules.importers.polygons import require_finite
from pakformat.posing.keyframes import dot
from pakformat.schema.animation import PATHS, Animation, Channel
from pakformat.schema.scene import Entity


def describe_animation(scene: Any, layout: Layout, morphing: set[int], take: Take) -> AnimationDraft | None:
    """None if the take moves nothing that is cooked. `morphing` is the meshes that have targets."""
    tracks = {(layout.places[node], path): track for (node, path), track in take.transforms.items()}
    for place in _skeletons(scene, layout, {place for place, _ in tracks}):
        for path in PATHS[:3]:
            tracks.setdefault((place, path), take.holding(getattr(layout.entities[place], path)))
    for node, place in layout.mesh_places.items():
        mesh = scene.nodes[node].mesh
        if mesh in morphing and (weights := target_weights(scene, scene.meshes[mesh], take)):
            tracks[place, "weights"] = weights
    if not tracks:
        return None
    channels = [_channel(layout.entities[place], path, tracks[place, path]) for place, path in sorted(tracks)]
    driven = {place for place, _ in tracks}
    return AnimationDraft(Animation(take.name, "", channels), _rest_nodes(layout, driven))


def _skeletons(scene: Any, layout: Layout, moved: set[int]) -> set[int]:
    """The bones of each hierarchy that the take moves, and all above them.

    A bone with no keys stands as this file has it, and a character from another file may have it otherwise. In a
    file with no mesh, no skin says which nodes are bones, so any that has a name counts.
    """
    joints = {cluster.bone_node for cluster in scene.skin_clusters}
    root = layout.places.get(scene.root_node)

    def lineage(place: int) -> list[int]:
        return [above for above in layout.lineage(place) if above != root]

    tops = {top for place in moved for top in lineage(place)[-1:]}
    lineages = (
        lineage(place)
        for number, place in layout.places.items()
        if scene.nodes[number].bone is not None
        or number in joints
        or (not scene.meshes and scene.nodes[number].name)
    )
    return {place for places in lineages if tops.intersection(places[-1:]) for place in places}


def _channel(entity: Entity, path: str, track: Track) -> Channel:
    values = track.values
    if path == "rotation":  # each on the same side as the last, so that a plain blend turns the short way too
        flips = np.cumsum(dot(values[1:].T, values[:-1].T) < 0) % 2
        values = values * np.append(1, 1 - 2 * flips)[:, None]
    times, values = require_finite(track.times, "a take"), require_finite(values, "a take")
    changes = (values[1:] != values[:-1]).any(1)
    is_stepped = changes.any() and track.is_step[changes].all()
    kept = np.append(True, changes) if is_stepped else np.ones(len(times), bool)
    kept[-1] = True
    times, values = times[kept], values[kept]
    distinct = np.append(times[1:] > times[:-1], True)  # rounding may have joined two times
    interpolation = "step" if is_stepped else "linear"
    return Channel(entity.name, entity.node, path, interpolation, times[distinct], values[distinct])


def _rest_nodes(layout: Layout, driven: set[int]) -> dict[int, RestNode]:
    entities, needed = layout.entities, set(driven)
    for place, entity in enumerate(entities):
        if entity.parent in needed:
            needed.add(place)
    needed.update(above for place in driven for above in layout.lineage(place))
    return {
        e.node: RestNode(
            entities[e.parent].node if e.parent >= 0 else -1, e.translation, e.rotation, e.scale, e.name
        )
        for e in (entities[place] for place in sorted(needed))
    }
