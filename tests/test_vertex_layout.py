"""`vertex_layout` gives every primitive the same buffers, whatever its source holds."""

import json
import struct

import meshopt
import numpy as np
import pytest

from cook_rules.errors import CookError
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.mesh import MeshSettings
from cook_rules.kinds.mesh.cook import cook_mesh
from cook_rules.kinds.mesh.layout import parse_layout
from pakformat.payloads import load_mesh
from tests.support.gltf import UVS, drafts
from tests.support.samples import TRIANGLE, TRIANGLE_OBJ, Gltf, rich_model, rule, sidecar, solid
from zpkg_tools.payload_facts import describe_mesh

FULL = [["position"], ["normal", "tangent", "uv0"], ["color", "joints", "weights"]]
HALVES = [
    ["uv0:rg16f", "position:rgba16f", "normal:rgba16_snorm", "tangent:rgba16f"],
    ["color:rgba16", "joints:rgba8_uint", "weights:rgba16"],
]
# Each attribute's semantic, VkFormat, buffer, offset and stride.
PLAIN_INPUT = [
    ("position", 106, 0, 0, 12),
    *[("normal", 106, 1, 0, 36), ("tangent", 109, 1, 12, 36), ("uv0", 103, 1, 28, 36)],
    *[("color", 109, 2, 0, 40), ("joints", 95, 2, 16, 40), ("weights", 109, 2, 24, 40)],
]
QUANTIZED_INPUT = [
    ("position", 91, 0, 0, 8),
    *[("normal", 38, 1, 0, 12), ("tangent", 38, 1, 4, 12), ("uv0", 77, 1, 8, 12)],
    *[("color", 37, 2, 0, 16), ("joints", 95, 2, 4, 16), ("weights", 37, 2, 12, 16)],
]


def model(positions=TRIANGLE, mode=4, **streams):
    made = Gltf()
    attributes = {
        name: made.accessor(rows, "u2" if "JOINTS" in name else "f4") for name, rows in streams.items()
    }
    made.mesh("M", positions, attributes, mode=mode)
    return made


def skinned(joint):
    return model(JOINTS_0=[[joint, 0, 0, 0]] * 3, WEIGHTS_0=[[1, 0, 0, 0]] * 3)


def cook(source, layout, part="mesh/M", **settings):
    chosen = MeshSettings(vertex_layout=parse_layout(layout), grid=-13, **settings)
    (primitive,) = load_mesh(cook_mesh(drafts(source)[0][part], chosen, Workbench(1, len, len))).primitives
    return primitive


def vertex_input(primitive):
    own = (a for a in primitive.attributes if a.target < 0)
    return [(a.semantic, a.format, a.buffer, a.buffer_offset, a.stride) for a in own]


def by_corner(primitive, semantic, target=-1):
    return primitive.attribute(semantic, target).values()[primitive.indices]


def exported(project, asset):
    project.zpkg("export", asset, "-o", project.root / "out.glb")
    data = (project.root / "out.glb").read_bytes()
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])


@pytest.mark.parametrize("codec", ["none", "meshopt"])
@pytest.mark.parametrize(("quantize", "expected"), [(False, PLAIN_INPUT), (True, QUANTIZED_INPUT)])
def test_the_vertex_input_follows_from_the_settings_alone(codec, quantize, expected):
    tiled = model(TEXCOORD_0=np.multiply(UVS, 9), TEXCOORD_1=UVS, COLOR_1=[[0, 1, 0]] * 3)
    for source in (model(), model(mode=0), model(mode=3), skinned(1), skinned(300), tiled):
        assert vertex_input(cook(source, FULL, quantize=quantize, codec=codec)) == expected


@pytest.mark.parametrize("codec", ["none", "meshopt"])
def test_a_buffer_is_its_attributes_side_by_side_in_the_declared_order(codec):
    source = model([[1, 2, 3]], mode=0, TEXCOORD_0=[[0.5, -4]], COLOR_0=[[1, 0, 0.2]])
    stream = cook(source, [["uv0:rg16f", "position", "color:rgba8"]], codec=codec).attributes[0].stream
    stored = meshopt.decode_vertex_buffer(stream, 1, 20, None) if codec == "meshopt" else stream
    assert bytes(stored) == struct.pack("<2e3f4B", 0.5, -4, 1, 2, 3, 255, 0, 51, 255)


@pytest.mark.parametrize("mode", [0, 1, 4])
@pytest.mark.parametrize(("layout", "quantize"), [(FULL, False), (FULL, True), (HALVES, False)])
def test_absent_attributes_have_the_documented_values(mode, layout, quantize):
    primitive = cook(model(mode=mode), layout, quantize=quantize)
    expected = {"normal": [0, 0, 1], "tangent": [1, 0, 0, 1], "uv0": [0, 0], "color": [1, 1, 1, 1]}
    for semantic, value in (expected | {"joints": [0, 0, 0, 0], "weights": [1, 0, 0, 0]}).items():
        assert (by_corner(primitive, semantic) == value).all(), semantic


def test_tangents_are_made_from_uvs_even_if_those_are_dropped():
    source = model(TEXCOORD_0=[[0, 0], [0, 1], [1, 0]])  # U runs along +Y
    primitive = cook(source, [["position", "tangent"]], tangents=False)
    assert [a.semantic for a in primitive.attributes] == ["position", "tangent"]
    assert by_corner(primitive, "tangent")[:, :3].tolist() == [[0, 1, 0]] * 3


@pytest.mark.parametrize(("layout", "quantize"), [(FULL, False), (FULL, True), (HALVES, True)])
def test_values_and_morph_targets_are_those_of_a_cook_with_no_layout(layout, quantize):
    usual = cook(rich_model(), [], "mesh/Body", tangents=True)
    declared = cook(rich_model(), layout, "mesh/Body", quantize=quantize, codec="meshopt")
    assert declared.attribute("position", 0).buffer == -1
    assert declared.bounds == pytest.approx(usual.bounds)
    for name in ((a.semantic, a.target) for a in declared.attributes):
        assert by_corner(declared, *name) == pytest.approx(by_corner(usual, *name), abs=0.005), name


def test_a_dropped_attribute_no_longer_splits_vertices():
    folded = model([*TRIANGLE, [0, 1, 0], [1, 0, 0], [1, 1, 1]], COLOR_0=np.eye(6, 3))
    assert cook(folded, [["position", "normal"]]).vertex_count == 6
    assert cook(folded, [["position"]]).vertex_count == 4


def test_lods_and_meshlets_find_the_positions_wherever_they_lie():
    pytest.importorskip("meshoptimizer")
    corners = ((0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1))
    sheet = model([[x + right, y + up, 5] for x in range(8) for y in range(8) for right, up in corners])
    primitive = cook(sheet, HALVES, lods=1, meshlets=True)
    assert [len(lod.indices) // 3 for lod in primitive.lods] == [128, 64]
    assert primitive.bounds == (0, 0, 5, 8, 8, 5)
    assert primitive.lods[1].meshlets.records["center"][:, 2] == pytest.approx(5)


@pytest.mark.parametrize(
    ("source", "item", "words"),
    [
        (skinned(256), "joints:rgba8_uint", "joints has the value 256, .* 0 to 255; .*joints:rgba16_uint"),
        (model(TEXCOORD_0=np.multiply(UVS, 2)), "uv0:rg16", "uv0 has the value 2, .* 0 to 1; .*uv0:rg32f"),
        (model(TEXCOORD_0=np.subtract(UVS, 0.5)), "uv0:rg16", "uv0 has the value -0.5"),
        (model(TEXCOORD_0=np.multiply(UVS, 70000)), "uv0:rg16f", "-65504 to 65504"),
        (model(COLOR_0=[[3, 0, 0]] * 3), "color", "color has the value 3, and the format rgba8"),
    ],
)
def test_a_value_that_does_not_fit_is_an_error(source, item, words):
    with pytest.raises(CookError, match=words):
        cook(source, [["position", item, *["weights"] * ("joints" in item)]], quantize=True)


@pytest.mark.parametrize(("red", "stored"), [(3, "f4"), (-0.5, "f4"), (1, "u1")])
def test_without_a_layout_quantize_keeps_a_colour_outside_0_to_1(red, stored):
    color = cook(model(COLOR_0=[[red, 0, 0]] * 3), [], quantize=True).attribute("color")
    assert (color.values()[0].tolist(), color.data.dtype) == ([red, 0, 0, 1], stored)


def test_a_named_uv_format_needs_no_scale_or_offset():
    uvs = cook(model(TEXCOORD_0=np.multiply(UVS, 0.2)), [["position", "uv0:rg16"]]).attribute("uv0")
    assert (uvs.data.max(), uvs.scale, uvs.offset) == (13107, (1, 1, 1), (0, 0, 0))


@pytest.mark.parametrize(
    ("layout", "words"),
    [
        (["position", "normal"], "a list of buffers"),
        ("position", "a list of buffers"),
        ([["position"], []], "a list of buffers"),
        ([["position", 3]], "a list of buffers"),
        ([["normal"]], "that has position"),
        ([["position", "color"], ["color0"]], "color only once"),
        ([["position", "colour"]], "did you mean 'color' for 'colour'"),
        ([["position", "TEXCOORD_1"]], "did you mean 'uv1'"),
        ([["position", "uv0:rgba8"]], "one of the formats rg32f, rg16f, rg16"),
        ([["position", "joints"]], "both joints and weights"),
        ([["position", "joints", "weights", "joints1"]], "both joints1 and weights1"),
        ([["position", "joints1", "weights1"]], "weights beside weights1"),
        ([["position", "joints", "weights:rgba8", "joints1", "weights1"]], "one format for both"),
        ([["position", "joints2"]], "known attributes"),
        ([["position", *(f"uv{n}" for n in range(16))]], "at most 16"),
    ],
)
def test_a_bad_layout_is_refused(layout, words):
    with pytest.raises(ValueError, match=words):
        parse_layout(layout)


def test_spellings_of_one_layout_are_one_value():
    assert parse_layout('[["Position", " UV : RG16F"], ["color0"]]') == (
        ("position", "uv0:rg16f"),
        ("color",),
    )


@pytest.mark.parametrize("value", [[["position:rgba16", "uv0"]], '[["position:rgba16", "uv0"]]'])
def test_a_sidecar_gives_a_layout_and_info_shows_it(project, value):
    meta = sidecar(1) | {"settings": [{"key": "vertex_layout", "value": value}]}
    project.write({"m.obj": TRIANGLE_OBJ, "m.obj.meta": meta}).cook()
    assert '[["position:rgba16","uv0:rg32f"]]' in "".join(
        project.zpkg("info", "m.obj#mesh/Wall", "--json").out.split()
    )
    assert project.load("m.obj#mesh/Wall").primitives[0].attribute("position").data.max() == 2**13


def test_a_rule_tells_skinned_meshes_from_static_ones(project):
    rules = rule("**", when={"skinned": False}, vertex_layout=[["position"]])
    rules += rule("**", when={"skinned": True}, vertex_layout=FULL)
    project.write({"m.glb": model().glb(), "cook.toml": 'preset = "small"\n' + rules}).cook()
    assert vertex_input(project.load("m.glb#mesh/M").primitives[0]) == QUANTIZED_INPUT[:1]
    said = project.write({"m.glb": skinned(1).glb()}).cook("explain=1").out
    assert vertex_input(project.load("m.glb#mesh/M").primitives[0]) == QUANTIZED_INPUT
    assert "[[rule]] 2 now holds, as it is skinned" in said


@pytest.mark.parametrize("other", [{"kind": "texture"}, {"bits": 8}])
def test_a_rule_that_asks_for_a_skinned_texture_is_refused(project, other):
    project.write({"cook.toml": rule("**", when={"skinned": True, **other}, lods=1)})
    assert "never holds, as only meshes are skinned" in project.cook(code=2).err


def test_a_misfit_names_its_file_and_mesh(project):
    project.write({"m.glb": skinned(300).glb(), "cook.toml": rule("*", vertex_layout=HALVES)})
    (error,) = project.cook(code=1).errors
    assert "m.glb: error: mesh/M: its attribute joints has the value 300" in error


def test_a_dropped_skin_or_sampled_uv_set_is_warned_of_and_the_export_stays_whole(project):
    layout = [["position", "uv0", "color1"]]
    said = (
        project.write({"m.glb": rich_model().glb(), "cook.toml": rule("*", vertex_layout=layout)}).cook().err
    )
    assert [words in said for words in ("its skin", "its UV set 1", "its UV set 0")] == [True, True, False]
    root = exported(project, "m.glb")
    assert not any("skin" in node for node in root["nodes"])
    assert "COLOR_0" in root["meshes"][0]["primitives"][0]["attributes"]


def test_a_dropped_uv_set_that_an_override_samples_is_warned_of_until_it_does_not(project):
    files = {"m.glb": model(TEXCOORD_0=UVS, TEXCOORD_1=UVS).glb(), "t.png": solid((1, 2, 3))}
    files["a.mat.json"] = {"base_color_texture": {"texture": "t.png", "uv_set": 1}}
    files["s.scene.json"] = {"entities": [{"mesh": "m.glb", "material": "a.mat.json"}]}
    assert (
        "drops its UV set 1" in project.write(files | {"cook.toml": rule("*", vertex_layout=FULL)}).cook().err
    )
    project.write({"a.mat.json": {"base_color_texture": "t.png"}}).cook("strict=1")


def test_only_a_skinned_mesh_is_exported_and_described_as_one(project):
    project.write({"m.glb": rich_model().glb(), "cook.toml": rule("*", vertex_layout=HALVES)}).cook()
    meshes = exported(project, "m.glb")["meshes"]
    has_joints = {mesh["name"]: "JOINTS_0" in mesh["primitives"][0]["attributes"] for mesh in meshes}
    assert has_joints == {"Body": True, "Grass": False}
    assert {
        name: describe_mesh(project.read(f"m.glb#mesh/{name}"))["skinned"] for name in has_joints
    } == has_joints
