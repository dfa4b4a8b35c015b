"""Clusters for mesh shaders, and levels of detail that keep a surface's looks."""

import struct
from collections import Counter

import numpy as np
import pytest

from pakformat import DamagedPak
from pakformat.payloads import load_mesh
from tests.support.project import run
from tests.support.samples import Gltf, rule
from tests.support.tools import SANITIZE, compile_c, posix_only

SIDE = 41
U, V = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, SIDE)] * 2))
CELLS = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
GRID = (CELLS + np.array([0, 1, SIDE + 1, 0, SIDE + 1, SIDE])).reshape(-1, 3)
FLAT = np.column_stack([U, V, 0 * U])
RIPPLE = 0.05 * np.exp(-(((U - 0.3) * 20) ** 2))


def model(positions, triangles=GRID, **attributes):
    gltf = Gltf()
    accessors = {name: gltf.accessor(values) for name, values in attributes.items()}
    gltf.mesh("M", positions, accessors, indices=gltf.accessor(triangles.ravel(), "u4"))
    return gltf.glb()


def dome():
    normals = np.column_stack([2 * U - 1, 2 * V - 1, 0 * U + 0.5])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return model(normals * 3 + 10, NORMAL=normals)


def islands():
    """The right half of a plane is far away in the texture."""
    right = (U[GRID].mean(1, keepdims=True) > 0.5) * len(U)
    uvs = np.column_stack([U, V])
    return model(np.vstack([FLAT, FLAT]), GRID + right, TEXCOORD_0=np.vstack([uvs, uvs + 5]))


@pytest.fixture(scope="module")
def cooked(shared_project):
    tilted = np.column_stack([10 * RIPPLE, 0 * U, np.sqrt(1 - (10 * RIPPLE) ** 2)])
    files = {
        **{f"{name}.glb": dome() for name in ("plain", "usual", "packed", "large", "tiny")},
        "lod/normals.glb": model(FLAT, NORMAL=tilted),
        "lod/uvs.glb": model(FLAT, TEXCOORD_0=np.column_stack([U, V + RIPPLE])),
        "lod/islands.glb": islands(),
        "cook.toml": rule("usual.glb", meshlets=True, lods=2)
        + rule("packed.glb", meshlets=True, quantize=True, codec="meshopt")
        + rule("large.glb", meshlets=True, meshlet_vertices=256, meshlet_triangles=510)
        + rule("tiny.glb", meshlets=True, meshlet_vertices=3, meshlet_triangles=4)
        + rule("lod/*", lods=3),
    }
    shared_project.write(files).cook()
    return shared_project


def primitive_of(cooked, name):
    return cooked.load(f"{name}.glb#mesh/M").primitives[0]


def clusters(meshlets):
    for record in meshlets.records:
        corners = meshlets.corners[record["first_corner"] :][: 3 * record["triangle_count"]]
        yield record, meshlets.vertices[record["first_vertex"] + corners].reshape(-1, 3)


def as_set(triangles):
    return Counter(tuple(np.roll(row, -row.argmin()).tolist()) for row in triangles)


@pytest.mark.parametrize(
    ("name", "vertices", "triangles"),
    [("usual", 64, 124), ("packed", 64, 124), ("large", 256, 510), ("tiny", 3, 4)],
)
def test_meshlets_hold_each_triangle_of_each_level_once_within_the_limits(cooked, name, vertices, triangles):
    for lod in primitive_of(cooked, name).lods:
        records = lod.meshlets.records
        assert 0.9 * vertices < records["vertex_count"].max() <= vertices
        assert records["triangle_count"].max() <= triangles
        held = np.vstack([rows for _, rows in clusters(lod.meshlets)])
        assert as_set(held) == as_set(lod.indices.reshape(-1, 3))


@pytest.mark.parametrize("name", ["usual", "packed"])
def test_a_meshlets_sphere_holds_it(cooked, name):
    primitive = primitive_of(cooked, name)
    positions = primitive.attribute("position").values()
    for record, rows in clusters(primitive.lods[0].meshlets):
        furthest = np.linalg.norm(positions[rows] - record["center"], axis=-1).max()
        assert 0.8 * record["radius"] < furthest <= record["radius"] + 1e-4


def test_a_cone_culls_only_meshlets_that_face_away(cooked):
    primitive = primitive_of(cooked, "usual")
    positions, culled = primitive.attribute("position").values(), []
    cameras = np.random.default_rng(1).normal(10, 20, (200, 3))
    for record, rows in clusters(primitive.lods[0].meshlets):
        a, b, c = positions[rows].transpose(1, 0, 2)
        view = record["cone_apex"] - cameras
        culled.append(view @ record["cone_axis"] >= record["cone_cutoff"] * np.linalg.norm(view, axis=1))
        assert (((cameras[culled[-1], None] - a) * np.cross(b - a, c - a)).sum(-1) <= 1e-5).all()
    assert np.mean(culled) > 0.25


def test_meshlets_change_nothing_else_in_a_mesh(cooked):
    plain, usual = primitive_of(cooked, "plain"), primitive_of(cooked, "usual")
    assert plain.lods[0].meshlets is None
    assert (plain.indices == usual.indices).all()
    assert (plain.attributes[0].data == usual.attributes[0].data).all()


@pytest.fixture(scope="module")
def c_fields(tmp_path_factory):
    return compile_c("meshlets.c", tmp_path_factory.mktemp("c") / "meshlets", "-std=c99", *SANITIZE)


@posix_only()
def test_c_reads_the_meshlets_that_python_does(cooked, c_fields):
    record, rows = list(clusters(primitive_of(cooked, "usual").lods[2].meshlets))[-1]
    printed = run(c_fields, input=cooked.read("usual.glb#mesh/M")).out.split()
    expected = [record["radius"], record["cone_cutoff"], record["cone_apex"][2], *rows.ravel()]
    assert [*map(float, printed)] == pytest.approx(expected, rel=1e-5)


@posix_only()
@pytest.mark.parametrize(
    ("section", "place", "value"),
    [(7, 4, 9999), (8, 4, 300), (8, 8, 4), (8, 12, 0), (9, 0, SIDE**2), (10, 0, 200)],
)
def test_both_readers_refuse_a_meshlet_out_of_range(cooked, c_fields, section, place, value):
    payload = bytearray(cooked.read("usual.glb#mesh/M"))
    struct.pack_into("<I", payload, struct.unpack_from("<I", payload, 16 + 12 * section)[0] + place, value)
    assert run(c_fields, input=bytes(payload)).out == "refused"
    with pytest.raises(DamagedPak):
        load_mesh(bytes(payload))


def resampled(primitive, semantic):
    """The attribute at each point of the grid, as the last level draws it."""
    rows = primitive.lods[-1].indices.reshape(-1, 3)
    corners = primitive.attribute("position").values()[rows].astype(float) * (1, 1, 0) + np.array([0, 0, 1])
    drawn = np.abs(np.linalg.det(corners)) > 1e-9
    shares = np.column_stack([U, V, 1 + 0 * U]) @ np.linalg.inv(corners[drawn])
    inside = shares.min(2).argmax(0)
    values = primitive.attribute(semantic).values()[rows[drawn][inside]]
    return np.einsum("pk,pkc->pc", shares[inside, np.arange(len(U))], values)


def test_a_lod_keeps_detail_that_only_the_normals_have(cooked):
    primitive = primitive_of(cooked, "lod/normals")
    assert len(primitive.lods) == 4
    assert resampled(primitive, "normal")[:, 0] == pytest.approx(10 * RIPPLE, abs=0.02)


def test_a_lod_keeps_the_texture_in_place(cooked):
    primitive = primitive_of(cooked, "lod/uvs")
    assert len(primitive.lods) == 4
    assert resampled(primitive, "uv0")[:, 1] == pytest.approx(V + RIPPLE, abs=0.002)


def test_no_triangle_of_a_lod_crosses_a_uv_seam(cooked):
    primitive = primitive_of(cooked, "lod/islands")
    rows = primitive.lods[3].indices.reshape(-1, 3)
    is_right = primitive.attribute("uv0").values()[rows, 0] > 3
    x = primitive.attribute("position").values()[rows, 0]
    assert (is_right == is_right[:, :1]).all()
    assert x[~is_right].max() == 0.5 == x[is_right].min()
