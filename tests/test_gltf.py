"""What glTF's specification and its extensions mean, in the corners that are easy to misread."""

import json
import struct

import DracoPy
import numpy as np
import pytest

from cook_rules.errors import CookError
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.mesh import MeshSettings
from cook_rules.kinds.mesh.cook import cook_mesh
from cook_rules.kinds.mesh.tangents import corner_tangents
from examples.viewer.posing import placed_primitives
from pakformat import Mount
from pakformat.payloads.scene import encode_scene
from tests.support.gltf import UVS, drafts, only_primitive
from tests.support.samples import TRIANGLE, Gltf, rich_model, rule, solid
from tests.support.tools import node
from zpkg_tools.export.glb import export_glb

SPEC_GLOSS, VARIANTS = "KHR_materials_pbrSpecularGlossiness", "KHR_materials_variants"
DRACO = "KHR_draco_mesh_compression"
TWINS = {"KHR_texture_basisu": "t.ktx2", "EXT_texture_webp": "t.webp", "MSFT_texture_dds": "t.dds"}


def mappings(*pairs):
    return {VARIANTS: {"mappings": [{"material": m, "variants": list(v)} for m, v in pairs]}}


def shoe():
    """An empty primitive, then two that share a default material and differ in each variant."""
    model = Gltf(extensions={VARIANTS: {"variants": [{"name": "Gold"}, {"name": "Worn"}]}})
    model["extensionsUsed"] = model["extensionsRequired"] = [VARIANTS, "KHR_node_visibility"]
    bumps = model.texture("Bumps", solid((128, 128, 255)))
    model["materials"] = [{"name": "Plain"}, {"name": "Gold"}, {"name": "Bumpy", "normalTexture": bumps}]
    model.mesh("Shoe", attributes={"TEXCOORD_0": model.accessor(UVS)}, material=0)
    (shared,) = model["meshes"][0]["primitives"]
    model["meshes"][0]["primitives"] = [
        {"attributes": {}},
        shared | {"extensions": mappings((1, [0]))},
        shared | {"extensions": mappings((1, [1]))},
        shared | {"extensions": mappings((2, [0, 1]))},
    ]
    hidden = {"KHR_node_visibility": {"visible": False}}
    model["nodes"] += [{"name": "Box", "children": [2], "extensions": hidden}, {"name": "Spare", "mesh": 0}]
    return model


def with_twins():
    model = Gltf(extensionsUsed=list(TWINS), extensionsRequired=["KHR_texture_basisu"])
    model["images"] = [{"uri": name} for name in ("t.png", *TWINS.values())]
    model["textures"] = [
        {"source": 0, "extensions": {name: {"source": n} for n, name in enumerate(TWINS, 1)}}
    ]
    model["materials"] = [{"name": "M", "emissiveTexture": {"index": 0}}]
    return model


@pytest.fixture(scope="module")
def cooked(shared_project):
    shared_project.result = shared_project.write(
        {
            "shoe.glb": shoe().glb(),
            "pair.scene.json": {"entities": [{"mesh": "shoe.glb"}, {"mesh": "shoe.glb"}]},
            "twins.gltf": with_twins().gltf(),
            "t.png": solid((9, 9, 9)),
            **dict.fromkeys(TWINS.values(), b"never decoded"),
            "cook.toml": rule("shoe.glb", codec="meshopt"),
        }
    ).cook()
    return shared_project


def test_variants_name_each_primitives_material(cooked):
    assert {
        variant.name: [(*swap[:2], cooked.load(str(swap.material)).name) for swap in variant.swaps]
        for variant in cooked.load("shoe.glb").variants
    } == {
        "Gold": [(0, 0, "Gold"), (0, 2, "Bumpy"), (2, 0, "Gold"), (2, 2, "Bumpy")],
        "Worn": [(0, 1, "Gold"), (0, 2, "Bumpy"), (2, 1, "Gold"), (2, 2, "Bumpy")],
    }
    assert "extension" not in cooked.result.err


def test_a_variants_materials_are_dependencies_of_the_scene(cooked):
    assert cooked.records["shoe.glb#material/Gold"]["uuid"] in cooked.records["shoe.glb"]["dependencies"]


def test_primitives_with_variants_stay_apart_and_get_tangents_for_a_variants_normal_map(cooked):
    primitives = cooked.load("shoe.glb#mesh/Shoe").primitives
    assert [bool(primitive.attribute("tangent")) for primitive in primitives] == [False, False, True]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [([(1, [2])], "variant 2"), ([(3, [0])], "material 3"), ([(0, [0]), (1, [0])], "two materials")],
)
def test_a_wrong_mapping_is_refused(pairs, message):
    model = shoe()
    model["meshes"][0]["primitives"][1]["extensions"] = mappings(*pairs)
    with pytest.raises(CookError, match=message):
        drafts(model)


def test_a_hidden_node_is_marked(cooked):
    assert [entity.hidden for entity in cooked.load("shoe.glb").entities] == [False, True, False]


def test_a_scene_with_neither_has_only_the_first_ten_sections():
    assert struct.unpack_from("<H", encode_scene(drafts(rich_model())[0][""]), 6) == (10,)


def test_the_viewer_skips_all_beneath_a_hidden_entity(cooked):
    pytest.importorskip("moderngl")
    with Mount().add(cooked.pak) as mount:
        assert len(list(placed_primitives(mount, "shoe.glb"))) == 3


def test_export_writes_variants_and_visibility_back(cooked, tmp_path):
    with Mount().add(cooked.pak) as mount:
        (file := tmp_path / "pair.glb").write_bytes(export_glb(mount, mount.entry("pair.scene.json")))
    data = file.read_bytes()
    root = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    assert root["extensions"] == shoe()["extensions"]
    assert [material["name"] for material in root["materials"]] == ["Plain", "Gold", "Bumpy"]
    assert [primitive["extensions"] for mesh in root["meshes"] for primitive in mesh["primitives"]] == [
        primitive["extensions"] for primitive in shoe()["meshes"][0]["primitives"][1:]
    ]
    hidden = [item["extensions"] for item in root["nodes"] if "extensions" in item]
    assert hidden == [{"KHR_node_visibility": {"visible": False}}] * 2
    assert node("validate.js", file) == {}


def test_a_fallback_is_used_and_its_twins_are_part_of_the_model(cooked):
    assert cooked.path_of(cooked.load("twins.gltf#material/M").texture("emissive").texture) == "t.png"
    assert not set(TWINS.values()) & set(cooked.records)


def test_basis_with_no_fallback_is_refused_by_name():
    model = with_twins()
    model["textures"] = [{"extensions": {"KHR_texture_basisu": {"source": 1}}}]
    with pytest.raises(CookError, match="KHR_texture_basisu, which is not supported"):
        drafts(model)


def spec_gloss(core=None, **fields):
    model = Gltf()
    model.texture("T", solid((255, 0, 0)))
    model["materials"] = [
        {"name": "M", "pbrMetallicRoughness": core or {}, "extensions": {SPEC_GLOSS: fields}}
    ]
    parts, warnings = drafts(model)
    return parts["material/M"].material, warnings


@pytest.mark.parametrize(
    ("diffuse", "specular", "color", "metallic"),
    [
        ([1, 0, 0, 0.5], [0, 0, 0], [1, 0, 0, 0.5], 0),
        ([0, 0, 0, 1], [1, 0.8, 0.3], [1, 0.8, 0.3, 1], 1),
        ([0.48 * 0.5 / 0.73] * 3 + [1], [0.27] * 3, [0.5, 0.5, 0.5, 1], 0.5),
    ],
    ids=["paint", "gold", "half metal"],
)
def test_specular_glossiness_fills_the_core_fields(diffuse, specular, color, metallic):
    material, warnings = spec_gloss(diffuseFactor=diffuse, specularFactor=specular, glossinessFactor=0.2)
    assert [*material.base_color, material.metallic, material.roughness] == pytest.approx(
        [*color, metallic, 0.8]
    )
    assert SPEC_GLOSS in material.extensions
    assert not warnings


def test_a_diffuse_texture_alone_is_the_base_colour():
    material, _ = spec_gloss(diffuseTexture={"index": 0}, specularFactor=[0, 0, 0])
    assert material.texture("base_color").texture == material.texture(f"{SPEC_GLOSS}/diffuseTexture").texture


@pytest.mark.parametrize(
    ("core", "color"),
    [({"baseColorFactor": [0, 1, 0, 1]}, (0, 1, 0, 1)), ({"metallicFactor": 0}, (1, 0, 0, 1))],
)
def test_the_files_own_fallback_is_kept_if_it_has_the_colour(core, color):
    assert spec_gloss(core, diffuseFactor=[1, 0, 0, 1], specularFactor=[0, 0, 0])[0].base_color == color


def folding():
    """One target turns the triangle from facing Z to facing X, and the other only moves it."""
    model = Gltf()
    targets = [
        {"POSITION": model.accessor(moves)}
        for moves in ([[0, 0, 0], [-1, 0, -1], [0, 0, 0]], [[0, 0, 1]] * 3)
    ]
    model.mesh("M", TRIANGLE, {"TEXCOORD_0": model.accessor(UVS)}, targets=targets)
    return model


def test_each_morph_target_gets_flat_normals():
    model = folding()
    model["meshes"][0]["primitives"][0]["targets"][1]["NORMAL"] = model.accessor([[9, 9, 9]] * 3)
    primitive = only_primitive(model)
    assert primitive.attribute("normal", 0).values().tolist() == [[1, 0, -1]] * 3
    assert primitive.attribute("normal", 1) is None


def test_tangents_that_are_made_follow_each_morph_target():
    primitive = only_primitive(folding(), tangents=True)
    assert primitive.attribute("tangent", 0).values().tolist() == [[-1, 0, -1]] * 3
    assert primitive.attribute("tangent", 1) is None


def test_a_target_that_moves_one_vertex_turns_the_tangents_round_it():
    points = np.array([[x, y, 0] for y in range(6) for x in range(6)], float)
    indices = [n + step for n in range(29) if n % 6 < 5 for step in (0, 1, 6, 1, 7, 6)]
    model, moves = Gltf(), np.outer(np.arange(36) == 14, [0.2, 0.3, 0])
    attributes = {"NORMAL": model.accessor([[0, 0, 1]] * 36), "TEXCOORD_0": model.accessor(points[:, :2])}
    targets = [{"POSITION": model.accessor(moves)}]
    model.mesh("M", points, attributes, indices=model.accessor(indices, "u2"), targets=targets)
    primitive = only_primitive(model, tangents=True)
    moved, turned = (
        primitive.attribute(name).values()[:, :3] + primitive.attribute(name, 0).values()
        for name in ("position", "tangent")
    )
    expected = flat_tangents(moved[:, :2], primitive.attribute("uv0").values(), primitive.indices)
    assert turned[primitive.indices] == pytest.approx(expected[:, :3], abs=1e-5)


def test_a_clearcoats_normal_map_gets_tangents():
    model = Gltf()
    coat = {"KHR_materials_clearcoat": {"clearcoatNormalTexture": model.texture("T", solid((128, 128, 255)))}}
    model.mesh(
        "M",
        attributes={"TEXCOORD_0": model.accessor(UVS)},
        material=model.add("materials", {"extensions": coat}),
    )
    assert only_primitive(model).attribute("tangent")


def flat_tangents(points, uvs, indices):
    positions = np.column_stack([points, np.zeros(len(points))])
    return corner_tangents(
        positions, np.tile([0.0, 0, 1], (len(points), 1)), np.array(uvs), np.ravel(indices)
    )


def test_fans_that_share_only_a_vertex_keep_their_tangents_apart():
    points, uvs = [[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]], [[0, 0], [1, 0], [0, -1], [0, -1], [-1, 0]]
    tangents = flat_tangents(points, uvs, [0, 1, 2, 0, 3, 4])
    assert tangents.tolist() == [[1, 0, 0, 1]] * 3 + [[0, 1, 0, 1]] * 3


@pytest.mark.parametrize("count", [36, 37], ids=["open", "closed"])
def test_a_fan_shares_one_tangent_in_any_order(count):
    random, angles = np.random.default_rng(1), np.arange(37) * 2 * np.pi / 37
    points = np.vstack([np.column_stack([np.cos(angles), np.sin(angles)]), [0, 0]])
    triangles = [(37, n, (n + 1) % 37) for n in random.permutation(count)]
    tangents = flat_tangents(points, points * random.uniform(1, 2, (38, 1)), triangles)
    assert len(np.unique(tangents[::3], axis=0)) == 1


@pytest.mark.parametrize("make", [rich_model, shoe])
def test_every_integer_may_be_written_as_a_float(make):
    plain, floated = make(), make()
    floated.update(json.loads(json.dumps(plain), parse_int=float), scene=0.0)
    (expected, _), (found, _) = drafts(plain), drafts(floated)
    assert list(found) == list(expected)
    assert found[""].variants == expected[""].variants
    how = MeshSettings(), Workbench(1, len, len)
    for name in (name for name in found if name.startswith("mesh/")):
        assert cook_mesh(found[name], *how) == cook_mesh(expected[name], *how)


def test_extras_keep_their_floats_and_a_fraction_is_no_index():
    assert drafts(Gltf(nodes=[{"extras": {"mesh": 1.0}}]))[0][""].entities[0].extras == '{"mesh":1.0}'
    with pytest.raises(CookError, match="at `scene`"):
        drafts(Gltf(scene=0.5))


def test_a_later_version_is_read_unless_it_asks_for_a_later_reader():
    model = Gltf()
    model["asset"] = {"version": "2.1", "minVersion": "2.0"}
    drafts(model)
    model["asset"]["minVersion"] = "2.1"
    with pytest.raises(CookError, match=r"minVersion asks for a reader of glTF 2\.1"):
        drafts(model)


def test_top_level_extras_join_a_scenes_own():
    parts, warnings = drafts(Gltf(extras={"a": 1}, scenes=[{"extras": {"b": 2}}]))
    assert (parts[""].extras, warnings) == ('{"a":1,"b":2}', [])


def test_top_level_extras_that_a_scenes_own_displace_are_warned_about():
    (warning,) = drafts(Gltf(extras={"a": 1}, scenes=[{"extras": {"a": 2}}]))[1]
    assert "top-level extras are lost" in warning


def test_draco_data_gives_its_triangle():
    model = Gltf(extensionsUsed=[DRACO], extensionsRequired=[DRACO])
    data = DracoPy.encode(np.array(TRIANGLE, "f4"), np.array([[0, 1, 2]]), preserve_order=True)
    model.mesh("M", extensions={DRACO: {"bufferView": model.view(data), "attributes": {"POSITION": 0}}})
    model["accessors"][0].pop("bufferView")
    (primitive,) = drafts(model)[0]["mesh/M"].primitives
    assert primitive.attributes["position"][primitive.indices] == pytest.approx(np.array(TRIANGLE), abs=1e-3)
