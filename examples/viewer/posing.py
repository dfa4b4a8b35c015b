"""What a scene draws, and where, at one moment of a clip. It follows glTF's rules for skins and morph targets."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pakformat.payloads import Material, load_material, load_mesh, load_scene
from pakformat.schema.mesh import Primitive
from pakformat.schema.scene import Entity


class UnfitClip(Exception):
    pass


@dataclass
class Placed:
    primitive: Primitive
    world: np.ndarray
    material: Material
    deformed: dict  # positions and normals to draw in place of the primitive's own


def placed_primitives(mount, scene_name, clip=None, time=0):
    """Each visible primitive. A placed model is a scene of its own, and the clip drives every scene that it fits."""
    mesh_of = cache(lambda uuid: load_mesh(mount.read(uuid)))
    pending, driven = [(scene_name, np.eye(4), None)], 0
    while pending:
        name, origin, override = pending.pop()
        scene, worlds, hidden = load_scene(mount.read(name)), [], []
        driven += pose(scene, clip, time) if clip else 0
        for entity in scene.entities:
            worlds.append((worlds[entity.parent] if entity.parent >= 0 else origin) @ entity.matrix)
            hidden.append(entity.hidden or (entity.parent >= 0 and hidden[entity.parent]))
        for entity, world, is_hidden in zip(scene.entities, worlds, hidden, strict=True):
            worn = override or entity.material
            if entity.scene and not is_hidden:
                pending.append((entity.scene, world, worn))
            if is_hidden or not entity.mesh:
                continue
            mesh = mesh_of(entity.mesh)
            weights = entity.weights or [weight for _, weight in mesh.targets]
            joints = joint_matrices(scene.skins[entity.skin], worlds) if entity.skin >= 0 else None
            for number, primitive in enumerate(mesh.primitives):
                if entity.primitive in (-1, number) and len(
                    primitive.indices
                ):  # some are only for coarser LODs
                    uuid = worn or dict(enumerate(entity.materials)).get(primitive.material_slot)
                    material = load_material(mount.read(uuid)) if uuid else Material()
                    yield from place(primitive, copies_of(entity, world), material, weights, joints)
    if clip and not driven:
        raise UnfitClip(f"the clip drives nothing in {scene_name}; use one for the same skeleton")


def pose(scene, clip, time):
    """Moves the scene's entities, and counts the channels that found one."""
    bound = [(channel, at) for channel, at in zip(clip.channels, clip.bind(scene), strict=True) if at >= 0]
    for channel, at in bound:
        setattr(scene.entities[at], channel.path, tuple(channel.sample(time)))
    return len(bound)


def joint_matrices(skin, worlds):
    inverse_binds = skin.inverse_binds.reshape(-1, 4, 4).swapaxes(1, 2)
    return np.array([worlds[joint] for joint in skin.joints]) @ inverse_binds


def copies_of(entity, world):
    if entity.instances is None:
        return [world]
    return [world @ Entity(translation=r[:3], rotation=r[3:7], scale=r[7:]).matrix for r in entity.instances]


def place(primitive, worlds, material, weights, joints):
    is_skinned = joints is not None and primitive.attribute("joints")
    if not (is_skinned or any(weights)):
        return [Placed(primitive, world, material, {}) for world in worlds]
    deformed = {
        name: morphed(primitive, name, weights)
        for name in ("position", "normal")
        if primitive.attribute(name)
    }
    if not is_skinned:
        return [Placed(primitive, world, material, deformed) for world in worlds]
    shares, numbers = (
        np.hstack([own.values() for own in map(primitive.attribute, (name, f"{name}1")) if own])
        for name in ("weights", "joints")
    )
    matrices = np.einsum("vj,vjrc->vrc", shares, joints[numbers, :3])
    for name, rows in deformed.items():
        deformed[name] = np.einsum("vrc,vc->vr", matrices[:, :, :3], rows)
    deformed["position"] += matrices[:, :, 3]
    return [Placed(primitive, np.eye(4), material, deformed)]  # its joints alone place it


def morphed(primitive, semantic, weights):
    rows = primitive.attribute(semantic).values().astype(float)
    for target, weight in enumerate(weights):
        if weight and (moves := primitive.attribute(semantic, target)):
            rows += weight * moves.values()
    return rows
