"""The shapes that are made of triangles, and what Bullet makes of them."""

import shutil
from collections import Counter

import numpy as np
import pytest

from cook_rules.errors import CookError
from pakformat.posing.transforms import compose
from tests.support.collision import (
    CUBE,
    FLOOR,
    TURN,
    capsule,
    colliders,
    joined,
    lathe,
    placed,
    ring,
    shapes_of,
    transformed,
    where_a_ball_ends,
    worlds_of,
)
from tests.support.samples import rule

MODES = ("box", "hull", "hulls", "mesh")
NOWHERE = np.eye(4)


def outside(hull, points):
    """How far the furthest is outside a face."""
    corners = hull.vertices.astype(float)[hull.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return (points @ normals.T - (corners[:, 0] * normals).sum(1)).max()


def assert_is_closed_and_convex(hull):
    edges = Counter(edge for a, b, c in hull.triangles.tolist() for edge in ((a, b), (b, c), (c, a)))
    assert all(count == edges[b, a] == 1 for (a, b), count in edges.items())
    assert len(hull.triangles) == 2 * len(np.unique(hull.vertices, axis=0)) - 4
    assert outside(hull, hull.vertices) <= 1e-9 * np.abs(hull.vertices).max()


@pytest.mark.parametrize("seed", range(12))
def test_a_hull_holds_all_its_points_whatever_their_size_and_however_many_are_in_line(seed):
    random = np.random.default_rng(seed)
    points = random.integers(-2, 3, (90, 3)) if seed % 2 else random.normal(size=(90, 3))
    size = 10.0 ** random.integers(-10, 30)
    cloud = points, np.arange(90).reshape(-1, 3)
    points, triangles = placed(cloud, (3 * size, 0, 0), TURN if seed % 3 else (0, 0, 0, 1), (size,) * 3)
    (hull,) = shapes_of((points, triangles), "hull")
    assert_is_closed_and_convex(hull)
    assert outside(hull, shapes_of((points, triangles), "mesh")[0].vertices) < 1e-4 * size


@pytest.mark.parametrize(("limit", "most"), [(8, 0.22), (64, 0.03), (255, 0.008)])
def test_a_limited_hull_says_how_closely_it_fits(limit, most):
    ball, said = capsule(segments=48, rings=12), []
    (hull,) = shapes_of(ball, "hull", hull_vertices=limit, said=said)
    assert_is_closed_and_convex(hull)
    gap = outside(hull, ball[0]) / 2
    assert (len(hull.vertices), gap < most, said) == (limit, True, [f"hull_gap {gap:.2%}"])


def test_a_mesh_is_welded_and_loses_what_has_no_area():
    vertices, triangles = CUBE
    unwelded = np.concatenate([vertices[triangles.ravel()], [[0, 0, 0], [1, 0, 0], [2, 0, 0]]])
    faulty = np.concatenate([np.arange(39).reshape(-1, 3), [[1, 2, 0], [0, 0, 1]]])
    (mesh,) = shapes_of((unwelded, faulty), "mesh")
    assert (mesh.vertices.shape, mesh.triangles.shape) == ((8, 3), (12, 3))
    assert_is_closed_and_convex(mesh)


@pytest.mark.parametrize("mode", MODES)
def test_a_ball_rests_on_a_flat_floor_where_that_is_drawn(mode):
    shapes = shapes_of(placed(FLOOR, (0, 3, 0), scale=(10, 1, 10)), mode, max_hulls=2)
    (_, height, _), speed = where_a_ball_ends([(shape, NOWHERE) for shape in shapes], (4, 3.5, 3), 0.3)
    assert (height, speed) == pytest.approx((3.3, 0), abs=0.005)


@pytest.mark.parametrize("mode", MODES)
def test_a_mesh_with_no_area_is_refused(mode):
    with pytest.raises(CookError, match="only lines or points"):
        shapes_of(placed(CUBE, scale=(1, 0, 0)), mode)


def test_a_ball_falls_through_a_ring_of_hulls_and_rests_on_its_hull():
    hulls = shapes_of(ring(), "hulls", hull_vertices=32, max_hulls=8)
    assert len(hulls) == 8 and max(len(hull.vertices) for hull in hulls) <= 32
    for hull in hulls:
        assert_is_closed_and_convex(hull)
    hulls = [(hull, NOWHERE) for hull in hulls]
    assert where_a_ball_ends(hulls, (0, 1, 0), 0.5)[0][1] < -5
    assert where_a_ball_ends(hulls, (0, 1, 0), 0.9)[0][1] > 0.4
    (whole,) = shapes_of(ring(), "hull")
    assert where_a_ball_ends([(whole, NOWHERE)], (0, 1, 0), 0.5)[0][1] == pytest.approx(0.8, abs=0.005)


def test_hulls_of_an_open_mesh_are_the_same_twice():
    wall = lathe([(1, 0.1), (1, 0)])
    first, second = ([shape.vertices.tolist() for shape in shapes_of(wall, "hulls")] for _ in range(2))
    assert len(first) == 4 and first == second


def test_what_is_convex_already_is_not_split():
    assert len(shapes_of(capsule(1, 2), "hulls")) == 1
    posts = joined(CUBE, placed(CUBE, (500, 0, 0)))
    assert [hull.vertices.tolist() for hull in shapes_of(posts, "hulls")] == posts[0].reshape(
        2, 8, 3
    ).tolist()


@pytest.mark.parametrize("rotation", [(0, 0, 0, 1), TURN, (1, 0, 0, 0), (0, 0.6, 0, 0.8)])
def test_a_box_proxy_keeps_its_turn(rotation):
    solid = placed(CUBE, (5, 6, 7), rotation, (1, 2, 3))
    (box,) = shapes_of(solid, "box", "UBX_A")
    corners = transformed(CUBE[0], compose(box.center, box.rotation, box.half_extents))
    assert np.abs(corners[:, None] - solid[0]).max(2).min(0).max() < 1e-4


@pytest.mark.parametrize("segments", [5, 8])
def test_a_coarse_proxy_gives_the_true_sphere_or_capsule(segments):
    (ball,) = shapes_of(placed(capsule(2, 0, segments), (5, 6, 7), TURN), "sphere", "USP_A")
    assert (*ball.center, ball.radius) == pytest.approx((5, 6, 7, 2), abs=1e-5)
    (pill,) = shapes_of(placed(capsule(2, 1, segments), (5, 6, 7), TURN), "capsule", "UCP_A")
    assert (*pill.center, pill.radius, pill.half_height) == pytest.approx((5, 6, 7, 2, 1), abs=1e-5)
    found, wanted = (compose((0, 0, 0), turn, (1, 1, 1))[:3, 1] for turn in (pill.rotation, TURN))
    assert abs(found @ wanted) == pytest.approx(1)


def test_a_ball_rests_between_two_lying_capsules_of_one_proxy():
    rails = (placed(capsule(0.5, 3), (0, 0, z), (0, 0, 0.5**0.5, 0.5**0.5)) for z in (-0.6, 0.6))
    shapes = shapes_of(joined(*rails), "capsule", "UCP_A")
    position, _ = where_a_ball_ends([(shape, NOWHERE) for shape in shapes], (2, 1, 0), 0.5)
    assert [shape.type for shape in shapes] == ["capsule"] * 2
    assert position == pytest.approx((2, 0.8, 0), abs=0.01)


@pytest.mark.parametrize(
    ("solid", "shape", "remark"),
    [
        (placed(capsule(), scale=(1, 2, 1)), "sphere", "is no true sphere"),
        (lathe([(0, 2), (1, 2), (1, -2), (0, -2)]), "capsule", "is no true capsule"),
        (placed(placed(CUBE, rotation=TURN), scale=(1, 3, 1)), "box", "is no true box"),
        (lathe([(0, 0), (1, 1), (0, -1)]), "hull", "is not convex"),
        (capsule(segments=16, rings=4), "hull", "keeps 64 of its vertices"),
    ],
)
def test_a_proxy_that_is_not_what_it_says_is_a_hull_with_a_remark(solid, shape, remark):
    (hull,) = shapes_of(solid, shape, "U_A", said=(said := []))
    assert hull.type == "hull" and f"'U_A' {remark}" in said[0]


@pytest.fixture(scope="module")
def props(shared_project, corpus):
    for mode in MODES:
        for format in ("gltf", "fbx", "obj"):
            shutil.copytree(corpus / format / "KayKit", shared_project.assets / mode / format)
    shared_project.real_cooks = 0
    rules = "".join(rule(f"{mode}/**", collision=mode, max_hulls=2) for mode in MODES)
    rules += rule(["Barrel_A.fbx", "Barrel_A.obj"], max_hulls=1)  # to split it takes seconds, so once will do
    shared_project.write({"cook.toml": rules + rule("*.png", max_size=4)}).cook()
    return shared_project


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("format", ["gltf", "fbx", "obj"])
@pytest.mark.parametrize("prop", ["Barrel_A", "Wall_Doorway"])
def test_a_ball_rests_on_each_prop(props, prop, format, mode):
    path = f"{mode}/{format}/{prop}.{format}"
    entities = props.load(path).entities
    ((entity, world),) = (pair for pair in zip(entities, worlds_of(entities), strict=True) if pair[0].mesh)
    positions = [p.attribute("position").values() for p in props.load(entity.mesh).primitives]
    drawn = transformed(np.concatenate(positions), world)
    (x, _, z), top = (drawn.min(0) + drawn.max(0)) / 2, drawn[:, 1].max()
    (_, height, _), speed = where_a_ball_ends(colliders(props, path), (x, top + 0.3, z), 0.2)
    assert speed < 0.01
    sunk = 0.1 if prop == "Barrel_A" else 0  # its lid, which a convex shape covers
    lowest, highest = {"mesh": (top - sunk, top - sunk), "hulls": (top - sunk, top)}.get(mode, (top, top))
    assert lowest - 0.01 < height - 0.2 < highest + 0.01
