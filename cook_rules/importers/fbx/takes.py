"""The samples of each take as tracks, which start at time 0."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from cook_rules.drafts.source import Source
from cook_rules.importers.fbx.tracks import Take, Track
from cook_rules.importers.fbx.transforms import local_transform
from cook_rules.importers.polygons import require_finite
from pakformat.arrays import Array

_COLUMNS = {"translation": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}


def read_takes(source: Source, scene: Any) -> list[Take]:
    """A static model has none, though some exporters key each of its nodes where it stands."""
    takes = [_read_take(source, scene, given) for given in scene.takes]
    moves = (
        not _is_at(track.values, scene.nodes[number].pose[path])
        for take in takes
        for (number, path), track in take.transforms.items()
    )
    return takes if scene.bones or scene.skin_clusters or scene.blend_shapes or any(moves) else []


def _is_at(values: Array, rest: Array) -> bool:
    """As nearly as keys can be, which are 32-bit."""
    return np.allclose(values, rest, 1e-6, 1e-6)


def _read_take(source: Source, scene: Any, given: Any) -> Take:
    take, subject = Take(given.name, np.unique([0, given.end - given.start])), f"the take {given.name!r}"
    for number, samples in given.nodes.items():
        node, times, rows = scene.nodes[number], np.array(samples.times), np.reshape(samples.rows, (-1, 10))
        require_finite(rows, subject)
        if node.has_idle_rotation_space:
            rows = _turned_plainly(node, samples, times, rows)
            if given.cycles:
                source.warn(f"{subject} may not repeat the turns of {node.name!r}; bake it on export")
        rest = np.concatenate([node.pose[path] for path in _COLUMNS])
        if number not in given.keyed and _is_at(rows, rest):
            continue  # ufbx bakes a node if any of its properties has a curve
        for path, columns in _COLUMNS.items():
            own = np.searchsorted(times, samples.times if node.has_idle_rotation_space else samples.own[path])
            take.transforms[number, path] = Track(times[own] - given.start, rows[own, columns])
    in_use = {number for mesh in scene.meshes for blend in mesh.blend_deformers for number in blend.channels}
    for number, samples in given.weights.items():
        require_finite(weights := np.array(samples.values)[:, None], subject)
        if number in in_use:
            take.weights[number] = Track(np.array(samples.times) - given.start, weights)
        elif weights.any():
            source.warn(f"{subject} animates blend shapes that are on no mesh; export their mesh with it")
    # Blender and old files key a blend weight a second time, as a property of the mesh.
    if lost := set(given.lost) - {channel.name for channel in scene.blend_channels}:
        source.warn(
            f"{subject} animates {', '.join(sorted(lost))}, and a clip holds only transforms and blend "
            "weights; remove those keys"
        )
    return take


def _turned_plainly(node: Any, samples: Any, times: Array, rows: Array) -> Array:
    """Corrects each key as the rest pose is corrected."""

    def animated(name: str, still: tuple[float, ...]) -> Array:
        keys = np.array(samples.props.get(name, [(0, *still[:3])]), float)
        return Track(keys[:, 0], keys[:, 1:]).at(times)

    angles = animated("Lcl Rotation", node.euler_rotation)
    scalings = animated("Lcl Scaling", node.props.get("Lcl Scaling", (1, 1, 1)))
    corrected = []
    for row, euler, scaling in zip(rows, angles, scalings, strict=True):
        posed = SimpleNamespace(**vars(node))
        posed.local_transform = [row[columns] for columns in _COLUMNS.values()]
        posed.euler_rotation, posed.props = euler, node.props | {"Lcl Scaling": scaling}
        corrected.append(np.concatenate(list(local_transform(posed).values())))
    return np.array(corrected)
