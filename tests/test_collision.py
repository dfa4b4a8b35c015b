"""Which entities get which collision: by names, by rules, and in the tools."""

import json
from uuid import UUID

import numpy as np
import pytest

from cook_rules.kinds import collision
from pakformat.payloads.scene import encode_scene
from pakformat.schema.scene import Entity, Scene
from tests.support.collision import CUBE, TURN, Kit, capsule, colliders, placed, transformed, worlds_of
from tests.support.fbx import Z_UP_CENTIMETRES, Fbx, array
from tests.support.project import run
from tests.support.samples import rich_model, rule, sidecar
from tests.support.tools import SANITIZE, compile_c, node, posix_only


def kit(*names):
    model = Kit()
    for name in names:
        model.solid(name, capsule(1, 2 * name.startswith("UCP")) if name[:3] in ("USP", "UCP") else CUBE)
    return model


def cook(project, model, rules="", **options):
    return project.write({"kit.glb": model.glb(), "cook.toml": rules}).cook(**options)


def summary(project, path="kit.glb"):
    """By entity: "drawn" if it is, and the types of its shapes."""

    def words(entity):
        shapes = project.load(entity.collision).shapes if entity.collision else ()
        return " ".join(["drawn"] * bool(entity.mesh) + [shape.type for shape in shapes])

    return {entity.name: words(entity) for entity in project.load(path).entities if words(entity)}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("Rock UCX_Rock_00 UBX_Rock_01 USP_Rock UCP_Rock_a", {"Rock": "drawn hull box sphere capsule"}),
        ("UCX_Tree_01 Tree Tree_01 UBX_Tree_02", {"Tree": "drawn box", "Tree_01": "drawn hull"}),
        ("A A.001 UCX_A_00 UBX_A_00.001 USP_A.002", {"A": "drawn hull sphere", "A.001": "drawn box"}),
        ("Rock_LOD0 Rock_LOD1 UCX_Rock_LOD0_00 UBX_Rock_01", {"Rock_LOD0": "drawn hull box"}),
        ("Rock ucx_ROCK1 usp_pistol", {"Rock": "drawn hull", "usp_pistol": "drawn"}),
        ("USP_45 UCP_Vest_LOD0 UCP_Vest_LOD1", {"USP_45": "drawn", "UCP_Vest_LOD0": "drawn"}),
        ("A-col B-ConvCol.001", {"A-col": "drawn mesh", "B-ConvCol.001": "drawn hull"}),
        ("A A-colonly B-convcolonly", {"A": "drawn", "A-colonly": "mesh", "B-convcolonly": "hull"}),
        ("A-col UBX_A", {"A-col": "drawn mesh box"}),
        ("stone_col red-color MY_UCX_A", dict.fromkeys(("stone_col", "red-color", "MY_UCX_A"), "drawn")),
    ],
)
def test_names_give_shapes_and_only_what_is_drawn_is_packed(project, names, expected):
    assert not cook(project, kit(*names.split())).err
    assert summary(project) == expected
    packed = {path.partition("#mesh/")[2] for path in project.records} - {""}
    assert packed == {name for name, words in expected.items() if "drawn" in words}


def test_names_can_be_turned_off(project):
    cook(project, kit("A", "UCX_A", "B-colonly"), rule("*", name_conventions=False))
    assert set(summary(project).values()) == {"drawn"} and len(summary(project)) == 3


def test_a_proxy_without_an_owner_or_a_mesh_is_warned_of(project):
    model = kit("Rock", "UCX_Stone")
    model.add("nodes", {"name": "Empty-colonly"})
    said = cook(project, model).err
    assert "'UCX_Stone' names no mesh" in said and "'Empty-colonly' has no mesh" in said
    assert summary(project) == {"Rock": "drawn", "UCX_Stone": "hull"}


def test_an_empty_with_a_prefix_is_an_ordinary_group(project):
    model = kit("Rock", "UCX_Rock")
    model.add("nodes", {"name": "UCX_All", "children": [1]})
    assert not cook(project, model).err
    assert summary(project) == {"Rock": "drawn hull"}


def test_copies_of_a_prop_with_copies_of_its_proxy_share_a_collision(project):
    model = kit("Rock", "UCX_Rock_00")
    for original in model["nodes"][:2]:
        model.add("nodes", original | {"name": original["name"] + ".001", "translation": [4, 0, 0]})
    cook(project, model)
    assert summary(project) == {"Rock": "drawn hull", "Rock.001": "drawn hull"}
    assert [path for path in project.records if "#collision" in path] == ["kit.glb#collision/Rock"]


def test_a_level_holds_what_only_began_as_a_proxy_and_no_proxy_in_small_letters(project):
    model = kit("Body", "ucx_Rock")
    model.add("nodes", {"name": "Rock_LOD0", "children": [0, 1]})
    model.solid("Rock_LOD1", mesh_name="UCX_Rock.001")
    cook(project, model)
    assert summary(project) == {"Body": "drawn", "Rock_LOD0": "hull"}
    (primitive,) = project.load("kit.glb#mesh/Body").primitives
    assert [len(lod.indices) for lod in primitive.lods] == [36, 36]


def test_a_meshs_name_counts_unless_a_node_has_only_kept_it(project):
    model = kit("Rock", "Wall-colonly")
    model.solid("node2", mesh_name="UBX_Rock")
    model.solid("Floor", mesh_name="Floor-col")
    model.solid("Copy", mesh_name="Old-colonly")
    model.add("nodes", {"name": "Wall", "mesh": 1})
    cook(project, model)
    drawn = {"Rock": "drawn box", "Floor": "drawn mesh", "Copy": "drawn", "Wall": "drawn"}
    assert summary(project) == drawn | {"Wall-colonly": "mesh"}


def test_copies_of_a_mesh_share_its_proxies_unless_they_have_their_own(project):
    model = kit("Rock", "UCX_Rock", "UBX_Rock")
    model.add("nodes", {"name": "Copy", "mesh": 0})
    model.add("nodes", {"name": "Rock", "mesh": 0, "children": [2]})
    cook(project, model)
    paths = [project.path_of(e.collision) for e in project.load("kit.glb").entities if e.mesh]
    assert paths == ["kit.glb#collision/Rock", "kit.glb#collision/Rock", "kit.glb#collision/Rock~2"]
    assert [project.load(path).shapes[0].type for path in paths] == ["hull", "hull", "box"]


@pytest.mark.parametrize("is_child", [False, True])
def test_a_hidden_proxy_is_where_it_was_modelled_and_outside_the_bounds(project, is_child):
    model = Kit(extensionsUsed=["KHR_node_visibility"])
    hidden = {"extensions": {"KHR_node_visibility": {"visible": False}}}
    model.solid("UCX_Rock", translation=[90, 0, 0], rotation=[0, 0.6, 0, 0.8], scale=[1, 2, -3], **hidden)
    model.solid("Rock", translation=[1, 2, 3], rotation=TURN, scale=[2, 1, 0.5], children=[0] * is_child)
    cook(project, model)
    scene, ((hull, world),) = project.load("kit.glb"), colliders(project, "kit.glb")
    wanted = transformed(CUBE[0], worlds_of(scene.entities)[is_child])
    assert np.abs(transformed(hull.vertices, world)[:, None] - wanted).max(2).min(0).max() < 1e-3
    assert max(scene.bounds) < 10


def test_an_fbx_in_centimetres_with_geometric_transforms_keeps_its_proxy_in_place(project):
    fbx = Fbx(Z_UP_CENTIMETRES)
    corners = [number for a, b, c in CUBE[1].tolist() for number in (a, b, ~c)]
    body = array("Vertices", (50 * CUBE[0]).ravel().tolist()) + array("PolygonVertexIndex", corners)
    fbx.node("Rock", {"GeometricTranslation": (0, 0, 50)}, fbx.add("Geometry", "", "Mesh", body))
    pose = {"Lcl Translation": (300, 0, 0), "GeometricScaling": (1, 1, 4), "Visibility": 0}
    fbx.node("UBX_Rock_00", pose, fbx.add("Geometry", "", "Mesh", body))
    assert not project.write({"a.fbx": fbx.data()}).cook().err
    ((box, world),) = colliders(project, "a.fbx")
    assert transformed(box.center, world) == pytest.approx((3, 0, 0), abs=1e-5)
    assert np.abs(world[:3, :3] @ box.half_extents) == pytest.approx((0.5, 2, 0.5), abs=1e-5)
    assert sorted(project.records) == ["a.fbx", "a.fbx#collision/Rock", "a.fbx#mesh/Rock"]


def test_a_skinned_mesh_collides_as_it_is_drawn_at_rest(project):
    model = rich_model()  # its inverse binds double it
    model["nodes"][0]["translation"] = [7, 0, 0]
    cook(project, model, rule("*Body", collision="mesh"))
    ((mesh, world),) = colliders(project, "kit.glb")
    assert transformed(mesh.vertices, world) == pytest.approx(np.array([[0, 0, 0], [0, 2, 0], [2, 0, 0]]))


def test_a_proxy_leaves_no_skin_or_morph_behind(project):
    model = rich_model()
    model["nodes"][0]["name"] = "Body-colonly"
    cook(project, model)
    proxy = project.load("kit.glb").entities[0]
    assert (proxy.mesh, proxy.skin, bool(proxy.collision)) == (None, -1, True)
    assert "weights" not in [channel.path for channel in project.load("kit.glb#animation/Walk").channels]


def test_a_skinned_meshs_proxy_stays_on_its_joint(project):
    model = rich_model()
    model["nodes"][6]["children"] = [Kit.solid(model, "UBX_Body_00")]
    cook(project, model, rule("*Body", collision="hull"))
    assert summary(project) == {"Body": "drawn", "UBX_Body_00": "box", "Grass": "drawn"}


@pytest.mark.parametrize(
    ("rules", "shapes"),
    [
        (rule("*.glb", collision="hull"), ("hull", "hull")),
        (rule("kit.glb#mesh/b", collision="mesh"), ("", "mesh")),
        (rule("B", collision="mesh") + rule("other/**", collision="box"), ("", "mesh")),
        (rule("*", collision="box") + rule("/kit.glb#mesh/A", collision="none"), ("", "box")),
        (rule("*#mesh/A", collision="hull") + rule("kit.glb", collision="box"), ("box", "box")),
        (rule("*", when={"skinned": False, "kind": "mesh"}, collision="box"), ("box", "box")),
        (rule("*", when={"skinned": True}, collision="box"), ("", "")),
    ],
)
def test_rules_give_shapes_to_the_meshes_that_have_none(project, rules, shapes):
    cook(project, kit("A", "B", "C", "USP_C", "D", "D-colonly"), rules)
    generated = {name: f"drawn {shape}".strip() for name, shape in zip("AB", shapes, strict=True)}
    assert summary(project) == generated | {"C": "drawn sphere", "D": "drawn", "D-colonly": "mesh"}


HANDING_TYPE = """
from cook_rules import AssetType, Output

def outputs(source, settings):
    return {"ground": Output(source.data, "glb")}

TYPE = AssetType(name="Terrain", extensions=["terrain"], outputs=outputs)
"""


def test_a_rule_finds_a_mesh_that_a_games_own_type_made(project):
    rules = rule("hill.terrain#ground/mesh/A", collision="box")
    project.use_types(terrain=HANDING_TYPE).write(
        {"hill.terrain": kit("A", "B").glb(), "cook.toml": rules}
    ).cook()
    assert summary(project, "hill.terrain#ground") == {"A": "drawn box", "B": "drawn"}


def test_a_sidecar_beats_a_meshs_rule(project):
    project.write({"kit.glb.meta": sidecar(1, collision="box")})
    cook(project, kit("A"), rule("kit.glb#mesh/A", collision="hull"))
    assert summary(project) == {"A": "drawn box"}


@pytest.mark.parametrize("part", ["mesh", "collision"])
def test_a_limit_holds_for_one_part_and_cooks_only_that(project, part):
    model = Kit()
    model.solid("A", capsule(segments=16)), model.solid("B", capsule(segments=16))
    cook(project, model, general := rule("*", collision="hull", hull_vertices=20))
    result = cook(project, model, general + rule(f"kit.glb#{part}/A", hull_vertices=9))
    assert [len(shape.vertices) for shape, _ in colliders(project, "kit.glb")] == [9, 20]
    assert sorted(result.cooked) == ["kit.glb", "kit.glb#collision/A"]
    assert project.pak.read_bytes() == project.clean_pak()


def test_a_condition_that_no_mesh_meets_is_refused(project):
    result = cook(project, kit("A"), rule("*", when={"bits": 8}, collision="box"), code=2)
    assert "collision is for meshes" in result.err


def test_a_collision_outlasts_new_uvs_materials_and_neighbours(project):
    cook(project, kit("A", "B"), rules := rule("*", collision="mesh"))
    model, corners = Kit(materials=[{"name": "Red"}]), CUBE[0][CUBE[1][::-1, [1, 2, 0]].ravel()]
    model.mesh("A", corners, {"TEXCOORD_0": model.accessor(np.arange(72).reshape(-1, 2))}, material=0)
    model.solid("B", placed(CUBE, scale=(2, 2, 2)))
    assert [path for path in cook(project, model, rules).cooked if "#collision" in path] == [
        "kit.glb#collision/B"
    ]


def test_only_hulls_need_the_extra(project, monkeypatch):
    monkeypatch.setattr(collision, "library_versions", lambda *names: dict.fromkeys(names, ""))
    cook(project, kit("A", "B", "UCX_B"), rule("*", collision="hull"))
    assert 'needs the "hulls" extra' in cook(project, kit("A"), rule("*", collision="hulls"), code=2).err


def test_a_mesh_with_no_area_is_named_and_lines_are_passed_over(project):
    model = Kit()
    model.mesh("Wire", mode=3)
    rules = rule("*", collision="hull")
    assert "mesh/Wire has no triangles" in cook(project, model, rules).out
    model.solid("Dot", placed(CUBE, scale=(0, 0, 0)))
    (error,) = cook(project, model, rules, code=1).errors
    assert "kit.glb" in error and "collision/Dot: its mesh is only lines or points" in error


def test_a_level_names_a_collision_and_its_root_keeps_it(project):
    project.write({"a.scene.json": {"entities": [{"name": "Fence", "collision": "kit.glb#collision/A"}]}})
    cook(project, kit("A", "B"), 'roots = ["a.scene.json"]\n' + rule("*", collision="box"))
    assert sorted(project.records) == ["a.scene.json", "kit.glb#collision/A"]
    assert summary(project, "a.scene.json") == {"Fence": "box"}


def test_the_tools_show_each_shape(project):
    cook(project, kit("A-col", "UCX_A", "UBX_A", "USP_A", "UCP_A"))
    facts = json.loads(project.zpkg("info", "kit.glb#collision/A-col", "--json").out)
    assert facts["shapes"][3] == {"type": "sphere", "center": pytest.approx([0] * 3, abs=1e-6), "radius": 1}
    assert facts["bounds"] == pytest.approx([-1, -3, -1, 1, 3, 1], abs=1e-5)
    project.zpkg("report", "-o", "report.html")
    assert "1 mesh, 1 hull, 1 box, 1 sphere, 1 capsule" in project.zpkg("report", "--json").out
    exports = {
        "a.glb": ["kit.glb#collision/A-col"],
        "b.glb": ["kit.glb", "--collision"],
        "c.glb": ["kit.glb"],
    }
    counts = []
    for name, arguments in exports.items():
        project.zpkg("export", *arguments, "-o", name)
        glb = (project.root / name).read_bytes()
        root = json.loads(glb[20 : 20 + int.from_bytes(glb[12:16], "little")])
        counts.append([len(mesh["primitives"]) for mesh in root["meshes"]])
    assert counts == [[5], [1, 5], [1]]
    assert not any(node("validate.js", *(project.root / name for name in exports)).values())


@posix_only()
def test_c_places_each_collider_of_a_flat_scene(tmp_path):
    rows = np.float32([[x, 0, 0, 0, 0, 0, 1, 1, 1, 1] for x in (1, 2)])
    model = [Entity(), Entity(parent=0, translation=(0, 5, 0), instances=rows, collision=UUID(int=7))]
    placing = Entity(translation=(0, 0, 3), scale=(2, 2, 2), scene=UUID(int=1))
    level = [Entity(hidden=True, collision=UUID(int=9)), placing]
    given = b"".join(encode_scene(Scene(entities=entities)).ljust(4096, b"\0") for entities in (level, model))
    program = compile_c("colliders.c", tmp_path / "colliders", "-std=c99", *SANITIZE, "-O0")
    assert run(program, input=given).out.splitlines() == [
        "9 0 0 -1 0 0 0",
        "7 1 1 0 2 10 3",
        "7 1 1 1 4 10 3",
    ]


def test_a_misspelt_sphere_with_a_number_is_warned_of_and_not_drawn(project):
    assert "'USP_Rcok_00' names no mesh" in cook(project, kit("Rock", "USP_Rcok_00")).err
    assert "kit.glb#mesh/USP_Rcok_00" not in project.records
