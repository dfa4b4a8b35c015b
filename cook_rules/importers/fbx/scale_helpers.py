"""Takes ufbx's scale helpers out of a rig, wherever plain transforms can do their work.

A node may refuse its parent's scale, as Maya's joints do. ufbx then moves the parent's scale to a helper, beside
the children that refuse it and above all else. It does so only where a file scales that parent, so a character
and a file of its clips would have different skeletons. An even scale can stay on the parent, and be divided out of
those children. An uneven one cannot, as that would shear them.
"""

from typing import Any

import numpy as np

from cook_rules.drafts.source import Note, Source
from cook_rules.importers.fbx.tracks import Take, Track
from cook_rules.importers.scenes import parents_first
from pakformat.arrays import Array

_UNEVEN = 1e-4
_SMALLEST = 1e-3
# A scale and its inverse are both played back as lines. Over this change, their product is off by 0.06%.
_CHANGE_A_KEY, _MOST_PIECES = 0.05, 64


def fold_scale_helpers(source: Source, scene: Any, takes: list[Take]) -> None:
    nodes = scene.nodes
    parents = parents_first([scene.root_node], [node.children for node in nodes])
    uneven = []
    for helper in (number for number in parents if nodes[number].is_scale_helper):
        owner = parents[helper]
        if any(nodes[owner].props.get("ScalingPivot", ())):
            source.warn(
                f"{nodes[owner].name!r} is scaled about its origin and not its pivot, as a child refuses its "
                "scale; reset the pivot"
            )
        scales = [take.transforms[helper, "scale"] for take in takes if (helper, "scale") in take.transforms]
        if _can_divide(np.vstack([nodes[helper].pose["scale"], *(track.values for track in scales)])):
            _fold_scale(nodes, takes, helper, owner)
            _hand_over(scene, helper, owner)
        else:
            nodes[helper].name = f"{nodes[owner].name} scale"
            uneven.append(nodes[helper].name)
    if uneven and takes and not scene.meshes:
        cause = f"its bones that are scaled unevenly or to zero keep their scale on a child, such as {uneven[0]!r}"
        effect = "which a character has only if its own file scales them so"
        source.warn(Note(f"{cause}, {effect}; export the takes with the character"))


def _can_divide(scales: Array) -> bool:
    is_even = (np.ptp(scales, axis=1) <= _UNEVEN * np.abs(scales[:, 0])).all()
    return bool(is_even and ((scales > _SMALLEST).all() or (scales < -_SMALLEST).all()))


def _fold_scale(nodes: list[Any], takes: list[Take], helper: int, owner: int) -> None:
    refusing = [child for child in nodes[owner].children if child != helper]
    changes: list[tuple[int, str, np.ufunc]] = [(owner, "scale", np.multiply)]
    changes += [(child, path, np.divide) for child in refusing for path in ("translation", "scale")]
    at_rest = nodes[helper].pose["scale"]
    for take in takes:
        moving = take.transforms.pop((helper, "scale"), None)
        for path in ("translation", "rotation"):
            take.transforms.pop((helper, path), None)
        scale = moving or take.holding(at_rest)
        for number, path, apply in changes:
            if moving or (number, path) in take.transforms:
                own = take.transforms.get((number, path)) or take.holding(nodes[number].pose[path])
                is_inverse = number != owner and path == "scale"
                times = np.union1d(own.times, _finer_times(scale) if is_inverse else scale.times)
                take.transforms[number, path] = Track(times, apply(own.at(times), scale.at(times)))
    for number, path, apply in changes:
        nodes[number].pose[path] = tuple(apply(nodes[number].pose[path], at_rest).tolist())


def _finer_times(scale: Track) -> Array:
    sizes = np.abs(scale.values[:, 0])
    change = np.abs(np.diff(sizes)) / np.minimum(sizes[:-1], sizes[1:])
    pieces = np.where(scale.is_step, 1, np.clip(np.ceil(change / _CHANGE_A_KEY), 1, _MOST_PIECES)).astype(int)
    interval = np.repeat(np.arange(len(pieces)), pieces)
    fraction = (np.arange(len(interval)) - (np.cumsum(pieces) - pieces)[interval]) / pieces[interval]
    return np.append(scale.times[interval] + np.diff(scale.times)[interval] * fraction, scale.times[-1])


def _hand_over(scene: Any, helper: int, owner: int) -> None:
    """Gives the owner back all that ufbx attached to the helper."""
    given, taker = scene.nodes[helper], scene.nodes[owner]
    taker.children = [*given.children, *(child for child in taker.children if child != helper)]
    taker.materials = given.materials or taker.materials
    for name in ("mesh", "camera", "light", "bone"):
        if getattr(given, name) is not None:
            setattr(taker, name, getattr(given, name))
    given.children, given.mesh = [], None
    if taker.mesh is not None:
        mesh = scene.meshes[taker.mesh]
        mesh.instances = [owner if node == helper else node for node in mesh.instances]
    for cluster in scene.skin_clusters:
        if cluster.bone_node == helper:
            cluster.bone_node = owner
