"""`lightmap_uv` makes a UV set with no overlaps."""

import numpy as np
import pytest

from cook_rules import versions
from cook_rules.drafts.mesh import MeshDraft, PrimitiveDraft
from cook_rules.errors import CookError
from cook_rules.kinds.mesh import KIND, MeshSettings
from cook_rules.kinds.mesh.lightmap.arranging import arrange
from cook_rules.kinds.mesh.lightmap.boxes import Square
from cook_rules.kinds.mesh.lightmap.overlaps import overlapping
from pakformat.payloads.mesh import encode_mesh
from tests.support.gltf import cooked_mesh, drafts
from tests.support.lightmaps import coverage, least_gap, triangles_of
from tests.support.samples import TRIANGLE, rich_model, rule
from tests.support.tools import node

ONE = np.array([TRIANGLE], float)


def sheet(shape, columns, rows):
    """Triangles over a function of two numbers from 0 to 1."""
    points = np.stack(shape(*np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))), -1)
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    return np.stack([a, b, c, a, c, d], 2).reshape(-1, 3, 3).round(6)


def turned(radius, turns, height):
    return radius * np.cos(2 * np.pi * turns), radius * np.sin(2 * np.pi * turns), height


BALL = sheet(lambda u, v: turned(np.sin(np.pi * v), u, np.cos(np.pi * v)), 12, 8)
RAMP = sheet(lambda u, v: turned(1 + v, 3 * u, u / 100), 48, 2)  # seen from above, it covers itself twice
SHAPES = {
    "ball": BALL,
    "ramp": RAMP,
    "tiny": BALL * 1e-20,
    "huge": BALL * 1e18,
    "far": BALL + 1e4,
    "flat": ONE,
    "needle": ONE * (1000, 0.01, 1),
    "doubled": np.vstack([BALL, BALL, BALL[:, ::-1]]),
    "soup": np.random.default_rng(1).normal(size=(150, 3, 3)),
}


def primitive(triangles, topology="triangles", **more):
    points, indices = np.unique(np.reshape(triangles, (-1, 3)).astype("f4"), axis=0, return_inverse=True)
    attributes = {"position": points} | {
        name: points[:, :2] * np.float32(scale) for name, scale in more.items()
    }
    return PrimitiveDraft(topology, attributes, indices.ravel())


def cook(*primitives, levels=(), **settings):
    draft = MeshDraft(list(primitives), levels=list(levels))
    return cooked_mesh(draft, **{"lightmap_uv": True, "lightmap_size": 128, "grid": -12} | settings)


def areas(triangles):
    corners = np.pad(triangles, ((0, 0), (0, 0), (0, 3 - triangles.shape[2])))
    return np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1) / 2


def assert_sound(mesh, size=128, padding=2):
    uvs = triangles_of(mesh, levels=slice(None))
    assert (counts := coverage(uvs)).max() == 1
    assert counts.mean() == pytest.approx(areas(uvs).sum(), abs=0.005)
    assert least_gap(uvs, size) >= padding - 1e-4
    return uvs


@pytest.mark.parametrize("name", SHAPES)
def test_no_triangles_overlap_and_each_has_room(name):
    mesh, said = cook(primitive(SHAPES[name]))
    uvs, surface = assert_sound(mesh), areas(triangles_of(mesh, "position"))
    assert (areas(uvs)[surface > 0] > 0).all()
    assert (len(uvs), said) == (len(SHAPES[name]), [])


def test_the_judge_sees_an_overlap():
    assert coverage(RAMP[..., :2] / 4 + 0.5).max() == 3


@pytest.mark.parametrize(
    "settings",
    [
        {"lightmap_size": 100, "lightmap_padding": 5},
        {"quantize": True, "codec": "meshopt"},
        {"vertex_layout": [["position", "uv1:rg16f"]], "lightmap_size": 500},
        {"vertex_layout": [["position", "uv1"]], "quantize": True, "lightmap_padding": 1},
    ],
)
def test_the_padding_holds_in_every_format(settings):
    mesh, _ = cook(primitive(BALL), primitive(RAMP), **settings)
    uvs = assert_sound(mesh, settings.get("lightmap_size", 128), settings.get("lightmap_padding", 2))
    assert areas(uvs).sum() > 0.15
    assert {(p.attribute("uv1").offset, p.attribute("uv1").scale) for p in mesh.primitives} == {
        ((0,) * 3, (1,) * 3)
    }


def test_texels_are_spread_evenly_over_the_surface():
    mesh, _ = cook(primitive(ONE * (4, 1, 1)), primitive(ONE * 2 + 9), lightmap_size=512)
    lengths = [
        np.linalg.norm(t - np.roll(t, 1, 1), axis=2)
        for t in map(triangles_of, [mesh] * 2, ("uv1", "position"))
    ]
    ratios = lengths[0] / lengths[1]
    assert ratios.max() < 1.03 * ratios.min()


def test_a_chart_that_covers_itself_is_cut():
    flat = np.random.default_rng(1).permutation(RAMP[..., :2])
    points, charts, _ = arrange(flat, np.zeros(len(flat), int), Square(256, 2), 1 << 16)
    assert coverage(points / (1 << 16)).max() == 1
    assert 3 <= charts <= 6
    assert areas(points).all()


def test_slivers_that_rounding_turns_over_leave_no_overlap():
    flat = sheet(lambda u, v: (u + v / 3, (v + np.sin(9 * u)) / 200 + u / 7, 0 * u), 30, 30)[..., :2]
    points = arrange(flat, np.zeros(len(flat), int), Square(256, 2), 1 << 10).points
    assert coverage(points / (1 << 10), 2048).max() == 1


def test_the_search_for_overlaps_finds_each_pair():
    apart = (
        np.array([[(0, 0), (4, 0), (0, 4)], [(4, 4), (0, 4), (4, 0)]])
        + 4 * np.arange(300)[:, None, None, None]
    )
    apart = apart.reshape(-1, 3, 2)
    assert not overlapping(apart, np.ones(len(apart))).any()
    for triangle in apart[::27]:
        speck = (triangle + triangle.sum(0)) // 4
        assert np.flatnonzero(overlapping(np.vstack([apart, [speck]]), -np.arange(601))).tolist() == [
            len(apart)
        ]


def test_triangles_with_no_area_and_lines_and_points_get_uvs_too():
    collapsed = [[TRIANGLE[1]] * 3, [(5, 5, 5), (6, 6, 6), (7, 7, 7)]]
    mesh, _ = cook(primitive([TRIANGLE, *collapsed]), primitive(BALL, "lines"), primitive(BALL, "points"))
    assert sorted(areas(assert_sound(mesh)) > 0) == [False, False, True]
    assert [p.attribute("uv1").data.any() for p in mesh.primitives] == [True, False, False]
    assert triangles_of(cook(primitive(collapsed))[0]).tolist() == [[[2 / 128 - 0.5 / 128] * 2] * 3] * 2


def test_authored_levels_share_the_map_with_fewer_texels_each():
    mesh, _ = cook(primitive(BALL), levels=[{0: primitive(BALL)}])
    fine, coarse = np.split(areas(assert_sound(mesh)), 2)
    assert coarse.sum() / fine.sum() == pytest.approx(0.25, abs=0.06)


def test_generated_levels_keep_to_the_finests_charts():
    mesh, _ = cook(primitive(sheet(lambda u, v: (u, v, u * u / 9), 12, 12)), lods=1)
    fine, coarse = (coverage(triangles_of(mesh, levels=slice(n, n + 1))) > 0 for n in (0, 1))
    assert (fine != coarse).mean() < 0.02


def test_a_set_that_the_mesh_has_is_kept():
    mesh, said = cook(primitive(BALL, uv0=1, uv1=3))
    assert (triangles_of(mesh) == triangles_of(mesh, "position")[..., :2].astype("f4") * np.float32(3)).all()
    assert not said


def test_a_set_that_only_some_primitives_have_is_made_again_unless_it_is_sampled():
    mesh, (note,) = cook(own := primitive(BALL, uv1=3), primitive(ONE))
    assert_sound(mesh)
    assert "takes its place" in note
    own.sampled_uvs = (1,)
    mesh, (warning,) = cook(own, primitive(ONE))
    assert "no lightmap UVs" in warning
    assert triangles_of(cook(own)[0]).max() == mesh.primitives[0].attribute("uv1").data.max() == 3


def test_a_layout_without_the_set_is_warned_of():
    assert 'add "uv1" to the layout' in cook(primitive(ONE), vertex_layout=[["position"]])[1][0]


def test_split_vertices_keep_their_skin_targets_and_tangents():
    ball = primitive(BALL, uv0=1)
    points = ball.attributes["position"]
    ball.attributes |= {"normal": points, "joints": (np.tile(points[:, :1], 4) * 9 + 9).astype("u2")}
    ball.attributes["weights"] = np.tile(np.float32(0.25), (len(points), 4))
    ball.targets = [{"position": points * 2}]

    def corners(lightmap_uv):
        draft = MeshDraft([ball], [("Swell", 0)])
        (own,) = cooked_mesh(draft, lightmap_uv=lightmap_uv, tangents=True)[0].primitives
        rows = np.hstack([a.values() for a in own.attributes if a.semantic != "uv1"])[own.indices]
        return own.vertex_count, sorted(rows.tolist())

    (fewer, plain), (more, mapped) = corners(False), corners(True)
    assert more > fewer
    assert mapped == plain


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"lightmap_size": 16}, "at least 150 charts, .* hold 25; raise lightmap_size to 64"),
        ({"lightmap_size": 4, "lightmap_padding": 9}, "hold 0"),
        ({"lightmap_size": 1024, "vertex_layout": [["position", "uv1:rg16f"]]}, "too coarse .*uv1:rg16"),
    ],
)
def test_a_map_that_cannot_hold_the_mesh_is_an_error(settings, words):
    with pytest.raises(CookError, match=words):
        cook(primitive(SHAPES["soup"]), **settings)


def test_a_map_that_just_holds_the_charts_is_filled():
    assert_sound(cook(primitive(SHAPES["soup"][:25]), lightmap_size=16)[0], 16)


def test_a_large_surface_is_unwrapped_in_pieces(monkeypatch):
    monkeypatch.setattr("cook_rules.kinds.mesh.lightmap.charts._BATCH", 50)
    uvs = assert_sound(cook(primitive(np.vstack([RAMP, *[ONE] * 60])))[0])
    assert areas(uvs).all()


def test_the_bytes_are_the_same_each_time():
    shapes = [primitive(SHAPES[name]) for name in ("doubled", "soup")]
    assert len({encode_mesh(cook(*shapes)[0]) for _ in range(3)}) == 1


def test_one_processor_gets_an_error_and_no_crash(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    with pytest.raises(CookError, match="two processors"):
        cook(primitive(ONE))


def test_it_needs_its_extra(monkeypatch):
    monkeypatch.setattr(versions, "installed_libraries", dict)
    with pytest.raises(CookError, match='lightmap_uv needs the "lightmap" extra'):
        KIND.tools(MeshSettings(lightmap_uv=True))


@pytest.mark.parametrize(
    "file", ["gltf/Kenney/character.glb", "gltf/Fox/glTF-Binary/Fox.glb", "gltf/KayKitCharacter/Knight.glb"]
)
def test_real_meshes_have_no_overlap(corpus, file):
    meshes = [
        draft for name, draft in drafts((corpus / file).read_bytes())[0].items() if name.startswith("mesh/")
    ]
    for draft in meshes[-4:]:
        for own in draft.primitives:
            own.attributes.pop("uv1", None)
        assert_sound(cooked_mesh(draft, lightmap_uv=True, quantize=True, grid=-10)[0], 512)


def test_a_cook_says_nothing_and_info_and_export_show_the_map(project):
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in RAMP.reshape(-1, 3))
    text += "".join(f"f {n + 1} {n + 2} {n + 3}\n" for n in range(0, 3 * len(RAMP), 3))
    files = {"ramp.obj": text, "rich.glb": rich_model().glb(), "cook.toml": rule("*", lightmap_uv=True)}
    result = project.write(files).cook("strict=1")
    assert "ASSERT" not in result.out + result.err
    assert "512 texels, padding 2" in project.zpkg("info", "ramp.obj#mesh/default").out
    for name in ("ramp.obj", "rich.glb"):
        project.zpkg("export", name, "-o", f"{name}.glb")
    assert b"TEXCOORD_1" in (project.root / "ramp.obj.glb").read_bytes()
    assert node("validate.js", *project.root.glob("*.glb")) == {}
