"""Bounds by brute force: every cooked vertex is posed, with none of the cooker's code."""

from copy import deepcopy
from functools import cache
from itertools import product

import numpy as np

from pakformat.payloads import load_animation, load_mesh, load_scene
from pakformat.posing.transforms import compose


class Poser:
    def __init__(self, pak):
        self.pak = pak
        self.mesh = cache(lambda uuid: load_mesh(pak.read(uuid)))

    def points(self, scene):
        """Hidden entities count."""
        worlds, found = worlds_of(scene), [np.zeros((0, 4))]
        for entity, world in zip(scene.entities, worlds, strict=True):
            if entity.scene:
                found.append(self.points(load_scene(self.pak.read(entity.scene))) @ world.T)
            for number, primitive in enumerate(self.mesh(entity.mesh).primitives if entity.mesh else ()):
                if entity.primitive in (-1, number):
                    found += self._placed(scene, worlds, entity, world, primitive)
        return np.concatenate(found)

    def _placed(self, scene, worlds, entity, world, primitive):
        points = primitive.attribute("position").values().astype(float)
        for target, weight in enumerate(entity.weights or [w for _, w in self.mesh(entity.mesh).targets]):
            if moves := primitive.attribute("position", target):
                points += weight * moves.values()
        points = np.column_stack([points, np.ones(len(points))])
        if entity.skin >= 0 and primitive.attribute("joints"):
            skin = scene.skins[entity.skin]
            palette = worlds[skin.joints] @ skin.inverse_binds.reshape(-1, 4, 4).swapaxes(1, 2)
            weights, joints = (
                np.hstack([a.values() for a in primitive.attributes if a.semantic.startswith(name)])
                for name in ("weights", "joints")
            )
            return [np.einsum("vrc,vc->vr", np.einsum("vj,vjrc->vrc", weights, palette[joints]), points)]
        copies = (
            [np.eye(4)]
            if entity.instances is None
            else [compose(r[:3], r[3:7], r[7:]) for r in entity.instances]
        )
        return [points @ (world @ copy).T for copy in copies]

    def scene_looseness(self, name):
        scene = load_scene(self.pak.read(name))
        return looseness(scene.bounds, self.points(scene))

    def clip_looseness(self, name, scene_name, samples):
        clip, scene = load_animation(self.pak.read(name)), load_scene(self.pak.read(scene_name))
        extremes = []
        for posed in poses(scene, clip, np.linspace(0, clip.duration, samples)):
            points = self.points(posed)
            extremes += points.min(0), points.max(0)
        return looseness(clip.bounds, np.array(extremes))


def worlds_of(scene):
    worlds = []
    for entity in scene.entities:
        worlds.append(worlds[entity.parent] @ entity.matrix if entity.parent >= 0 else entity.matrix)
    return np.array(worlds)


def poses(scene, clip, times):
    scene, bound = deepcopy(scene), zip(clip.channels, clip.bind(scene), strict=True)
    tracks = [(at, channel.path, channel.sample(times).tolist()) for channel, at in bound if at >= 0]
    for number in range(len(times)):
        for at, path, values in tracks:
            setattr(scene.entities[at], path, tuple(values[number]))
        yield scene


def joint_corners(scene):
    """Of the joints' boxes, as the scene now stands."""
    worlds = worlds_of(scene)
    return np.array(
        [
            worlds[joint] @ (*corner, 1)
            for skin in scene.skins
            for joint, box in zip(skin.joints, skin.joint_bounds, strict=True)
            for corner in (product(*zip(box[:3], box[3:], strict=True)) if box else ())
        ]
    )


def looseness(bounds, points):
    """Asserts that the box holds them. Gives its widest gap, as a share of their longest side."""
    if not len(points):
        assert bounds is None
        return 0
    least, most = points[:, :3].min(0), points[:, :3].max(0)
    gaps = np.concatenate([least - bounds[:3], bounds[3:] - most])
    assert gaps.min() >= -1e-6 * np.abs(points[:, :3]).max(), (bounds, least, most)
    return gaps.max() / ((most - least).max() or 1)
