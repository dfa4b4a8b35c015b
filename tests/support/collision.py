"""Small solids, models of them, and Bullet to drop a ball on what is cooked."""

import contextlib
from importlib import import_module
from importlib.util import find_spec
from itertools import product

import numpy as np
import pytest

from cook_rules.drafts.mesh import MeshDraft, PrimitiveDraft
from cook_rules.importers.models.collision.surfaces import Member, surface_of
from cook_rules.importers.scenes import place
from cook_rules.kinds.collision import CollisionSettings
from cook_rules.kinds.collision.cook import cook_collision
from cook_rules.kinds.kind import Workbench
from pakformat.payloads import load_collision
from pakformat.posing.transforms import compose
from pakformat.schema.scene import Entity
from tests.support.samples import Gltf
from tests.support.tools import missing

_QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
CUBE = np.array(list(product((-1.0, 1.0), repeat=3))), _QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
FLOOR = np.array([[-1.0, 0, -1], [-1, 0, 1], [1, 0, 1], [1, 0, -1]]), np.array([[0, 1, 2], [0, 2, 3]])
TURN = tuple(np.array([1, 2, 3, 4]) / np.sqrt(30))


def lathe(profile, segments=12):
    """About Y. The profile's radii and heights go clockwise. Its seam and poles are not welded."""
    turns = np.linspace(0, 2 * np.pi, segments + 1)
    points = np.array([(r * np.cos(turn), y, r * np.sin(turn)) for r, y in profile for turn in turns])
    grid = np.arange(len(points)).reshape(-1, segments + 1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return points, np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def capsule(radius=1, half_height=0, segments=8, rings=3):
    cap = [
        (radius * np.sin(a), half_height + radius * np.cos(a)) for a in np.linspace(0, np.pi / 2, rings + 1)
    ]
    return lathe(cap + [(r, -y) for r, y in reversed(cap)], segments)


def ring(radius=1, tube=0.3):
    return lathe([(radius + tube * np.sin(a), tube * np.cos(a)) for a in np.linspace(0, 2 * np.pi, 9)], 16)


def placed(solid, translation=(0, 0, 0), rotation=(0, 0, 0, 1), scale=(1, 1, 1)):
    return transformed(solid[0], compose(translation, rotation, scale)), solid[1]


def transformed(points, matrix):
    return np.asarray(points) @ matrix[:3, :3].T + matrix[:3, 3]


def joined(a, b):
    return np.concatenate([a[0], b[0]]), np.concatenate([a[1], b[1] + len(a[0])])


def shapes_of(solid, shape, proxy="", hull_vertices=64, max_hulls=4, said=None):
    """With no cook round it. `said` gathers its warnings, notes and decisions."""
    said = [] if said is None else said
    primitive = PrimitiveDraft("triangles", {"position": solid[0].astype("f4")}, solid[1].ravel())
    draft = [surface_of(Member("mesh/M", shape, proxy), MeshDraft([primitive]))]
    bench = Workbench(1, said.append, said.append, lambda *words: said.append(" ".join(words)))
    return load_collision(cook_collision(draft, CollisionSettings(hull_vertices, max_hulls), bench)).shapes


class Kit(Gltf):
    def solid(self, name, solid=CUBE, mesh_name=None, **node):
        number = self.mesh(name, solid[0], indices=self.accessor(solid[1].ravel(), "u4"))
        self["meshes"][-1]["name"] = mesh_name or name
        self["nodes"][number] |= node
        return number


def worlds_of(entities):
    worlds = []
    for entity in entities:
        worlds.append((worlds[entity.parent] if entity.parent >= 0 else np.eye(4)) @ entity.matrix)
    return worlds


def colliders(project, scene):
    """Each shape, with its entity's world matrix."""
    entities = project.load(scene).entities
    pairs = zip(entities, worlds_of(entities), strict=True)
    return [(shape, world) for e, world in pairs if e.collision for shape in project.load(e.collision).shapes]


def where_a_ball_ends(placed_shapes, start, radius):
    """Its position and speed after two seconds."""
    bullet = import_module("pybullet") if find_spec("pybullet") else missing("pybullet")
    with contextlib.ExitStack() as stack:
        stack.callback(bullet.disconnect, bullet.connect(bullet.DIRECT))
        for shape, world in placed_shapes:
            _add_body(bullet, shape, world)
        ball = bullet.createMultiBody(1, bullet.createCollisionShape(bullet.GEOM_SPHERE, radius), -1, start)
        bullet.changeDynamics(ball, -1, rollingFriction=0.05)
        bullet.setGravity(0, -9.8, 0)
        for _ in range(480):
            bullet.stepSimulation()
        return bullet.getBasePositionAndOrientation(ball)[0], np.linalg.norm(bullet.getBaseVelocity(ball)[0])


def _add_body(bullet, shape, world):
    if len(shape.vertices):
        indices = {"indices": shape.triangles.ravel().tolist()} if shape.type == "mesh" else {}
        vertices = transformed(shape.vertices, world).tolist()
        bullet.createMultiBody(0, bullet.createCollisionShape(bullet.GEOM_MESH, vertices=vertices, **indices))
        return
    pose = Entity()
    assert place(pose, (world @ compose(shape.center, shape.rotation, (1, 1, 1))).ravel("F"))
    scale = pose.scale[0]
    assert pose.scale == pytest.approx((scale,) * 3)
    # Pybullet's capsule lies along Z.
    made = bullet.createCollisionShape(
        getattr(bullet, f"GEOM_{shape.type.upper()}"),
        radius=scale * shape.radius,
        halfExtents=np.multiply(scale, shape.half_extents),
        height=2 * scale * shape.half_height,
        collisionFrameOrientation=(0.5**0.5, 0, 0, 0.5**0.5) if shape.type == "capsule" else (0, 0, 0, 1),
    )
    bullet.createMultiBody(0, made, -1, pose.translation, pose.rotation)
