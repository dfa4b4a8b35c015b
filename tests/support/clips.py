"""Clips built in code, and glTF's formulas as its appendix C writes them, to check ours by."""

import numpy as np

from cook_rules.drafts.animation import RestNode
from pakformat.schema.animation import Channel
from pakformat.schema.scene import Entity
from tests.support.samples import Gltf

WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "weights": 5}


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def channel(path, interpolation, values, times=(0, 1, 2), node=0):
    return Channel("", node, path, interpolation, np.float32(times), np.float32(values))


def wild_channel(random, path, interpolation, keys=6):
    """Its keys are far apart, in time and in value."""
    times = np.cumsum(random.uniform(0.05, 1, keys))
    values = random.normal(size=(keys * (3 if interpolation == "cubicspline" else 1), WIDTHS[path]))
    values = unit(values) if path == "rotation" else values
    return Channel("", 0, path, interpolation, times.astype("f4"), values.astype("f4"))


def swaying(random, node, path, interpolation, centre, amount, keys=40):
    """Smooth motion at about 30 keys a second, which a spline's tangents follow."""
    times = np.float32(np.arange(keys) / random.choice([24, 30]))
    speeds, phases = random.uniform(1, 5, (2, len(centre)))
    angles = times[:, None] * speeds + phases
    values, slopes = centre + amount * np.sin(angles), amount * speeds * np.cos(angles)
    values = unit(values) if path == "rotation" else values
    if interpolation == "cubicspline":
        values = np.stack([slopes, values, slopes], 1).reshape(3 * keys, -1)
    return Channel(f"Bone{node}", node, path, interpolation, times, values.astype("f4"))


def rig(seed, interpolations=("linear",), metres=1, joints=8):
    """A branching skeleton beneath a root that scales its units, and channels for all but its last joint."""
    random = np.random.default_rng(seed)
    entities, channels = [Entity("Root", scale=(metres,) * 3)], []
    for node in range(1, joints + 1):
        offset, turn = random.normal(size=3) * 0.2 / metres, unit(random.normal(size=4))
        parent = max(node - int(random.integers(1, 3)), 0)
        entities.append(Entity(f"Bone{node}", "", parent, node, tuple(offset), tuple(turn)))
        motions = {
            "rotation": (turn, 0.3),
            "translation": (offset, 0.05 / metres),
            "scale": (np.ones(3), 0.2),
        }
        for path, motion in motions.items():
            if node < joints and (path == "rotation" or random.random() < 0.4):
                channels.append(swaying(random, node, path, str(random.choice(interpolations)), *motion))
    return entities, channels


def rest_nodes(entities):
    return {e.node: RestNode(e.parent, e.translation, e.rotation, e.scale, e.name) for e in entities}


def as_glb(entities, channels):
    """Its one clip is named Move."""
    model = Gltf()
    for number, entity in enumerate(entities):
        children = [child for child, other in enumerate(entities) if other.parent == number]
        node = {key: getattr(entity, key) for key in ("name", "translation", "rotation", "scale")}
        model.add("nodes", node | ({"children": children} if children else {}))
    samplers = [
        {
            "input": model.accessor(c.times),
            "output": model.accessor(c.values),
            "interpolation": c.interpolation.upper(),
        }
        for c in channels
    ]
    targets = [{"sampler": n, "target": {"node": c.node, "path": c.path}} for n, c in enumerate(channels)]
    model.add("animations", {"name": "Move", "samplers": samplers, "channels": targets})
    return model.glb()


def by_the_specification(channel, at):
    """A row for each time."""
    times, values = channel.times.astype(float), channel.values.astype(float)
    k = np.clip(np.searchsorted(times, at, "right") - 1, 0, len(times) - 1)
    following = np.minimum(k + 1, len(times) - 1)
    duration = (times[following] - times[k])[:, None]
    t = np.clip((at - times[k])[:, None] / np.where(duration > 0, duration, np.inf), 0, 1)
    if channel.interpolation == "cubicspline":
        a, v, b = values[0::3], values[1::3], values[2::3]
        value = (2 * t**3 - 3 * t**2 + 1) * v[k] + duration * (t**3 - 2 * t**2 + t) * b[k]
        value += (-2 * t**3 + 3 * t**2) * v[following] + duration * (t**3 - t**2) * a[following]
        return unit(value) if channel.path == "rotation" else value
    if channel.interpolation == "step":
        return values[k]
    if channel.path != "rotation":
        return (1 - t) * values[k] + t * values[following]
    dot = (values[k] * values[following]).sum(1, keepdims=True)
    angle, sign = np.maximum(np.arccos(np.minimum(np.abs(dot), 1)), 1e-9), np.where(dot < 0, -1, 1)
    return (np.sin(angle * (1 - t)) * values[k] + sign * np.sin(angle * t) * values[following]) / np.sin(
        angle
    )


def posed(entities, channels, times):
    """Each entity's matrix in the model's space, at each time."""
    driven, matrices = {(c.node, c.path): c for c in channels}, []
    for entity in entities:
        translation, rotation, scale = (
            by_the_specification(driven[entity.node, path], times)
            if (entity.node, path) in driven
            else np.tile(getattr(entity, path), (len(times), 1))
            for path in ("translation", "rotation", "scale")
        )
        axis, w = rotation[:, None, :3], rotation[:, None, 3:]
        turned = np.eye(3) + 2 * np.cross(axis, np.cross(axis, np.eye(3)) + w * np.eye(3))
        local = np.tile(np.eye(4), (len(times), 1, 1))
        local[:, :3, :3], local[:, :3, 3] = turned.swapaxes(1, 2) * scale[:, None], translation
        matrices.append(local if entity.parent < 0 else matrices[entity.parent] @ local)
    return np.array(matrices)


def probing_times(channels, between=7):
    """Each key's time, the instant before it, times between keys, and times beyond the ends."""
    keys = np.unique(np.concatenate([c.times for c in channels])).astype(float)
    inner = keys[:-1] + np.diff(keys) * (np.arange(1, between + 1) / (between + 1))[:, None]
    return np.concatenate([keys, keys - 1e-9, inner.ravel(), keys[-1:] + 1])


def worst_error(entities, channels, others, times):
    """At least the furthest that any joint, or any point 10 cm from one, is from where `channels` put it."""
    wanted = posed(entities, channels, times)
    stray = posed(entities, others, times) - wanted
    stretch = np.linalg.norm(stray[..., :3, :3] @ np.linalg.inv(wanted[..., :3, :3]), 2, (-2, -1))
    return (np.linalg.norm(stray[..., :3, 3], axis=-1) + 0.1 * stretch).max()
