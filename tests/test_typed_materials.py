"""glTF's ratified extensions as fields and slots, and a game's own shaders and parameters."""

import json
import math
from uuid import UUID

import numpy as np
import pytest

from cook_rules.graph.chunks import assign_chunks
from pakformat import Mount, Pak
from pakformat.payloads import load_material
from pakformat.schema.material import MATERIAL, SLOTS, Color
from tests.support.gltf import drafts
from tests.support.graphs import Tree
from tests.support.project import Project, run
from tests.support.samples import TRIANGLE_OBJ, Gltf, image, pixels, rule, solid
from tests.support.schema import with_field
from tests.support.tools import ROOT, SANITIZE, compile_c, node, posix_only, require
from zpkg_tools.export.glb import export_glb

# From each extension's document: the field, its place in a glTF, its default, and another value.
FACTORS = [
    ("anisotropy_strength", "anisotropy", "anisotropyStrength", 0, 0.5),
    ("anisotropy_rotation", "anisotropy", "anisotropyRotation", 0, -1.5),
    ("clearcoat", "clearcoat", "clearcoatFactor", 0, 0.75),
    ("clearcoat_roughness", "clearcoat", "clearcoatRoughnessFactor", 0, 0.125),
    ("dispersion", "dispersion", "dispersion", 0, 2.5),
    ("emissive_strength", "emissive_strength", "emissiveStrength", 1, 3),
    ("ior", "ior", "ior", 1.5, 1.25),
    ("iridescence", "iridescence", "iridescenceFactor", 0, 0.375),
    ("iridescence_ior", "iridescence", "iridescenceIor", 1.3, 1.75),
    ("iridescence_thickness_min", "iridescence", "iridescenceThicknessMinimum", 100, 50),
    ("iridescence_thickness_max", "iridescence", "iridescenceThicknessMaximum", 400, 600),
    ("sheen_color", "sheen", "sheenColorFactor", (0, 0, 0), (1, 0.5, 0)),
    ("sheen_roughness", "sheen", "sheenRoughnessFactor", 0, 0.625),
    ("specular_strength", "specular", "specularFactor", 1, 0),
    ("specular_color", "specular", "specularColorFactor", (1, 1, 1), (2, 1, 0.5)),
    ("transmission", "transmission", "transmissionFactor", 0, 0.875),
    ("thickness", "volume", "thicknessFactor", 0, 4),
    ("attenuation_distance", "volume", "attenuationDistance", math.inf, 8),
    ("attenuation_color", "volume", "attenuationColor", (1, 1, 1), (0, 0.25, 1)),
]
# The slot, its place in a glTF, and the asset that a picture becomes there.
MAPS = [
    ("anisotropy", "anisotropy", "anisotropyTexture", "#data"),
    ("clearcoat", "clearcoat", "clearcoatTexture", "#data"),
    ("clearcoat_roughness", "clearcoat", "clearcoatRoughnessTexture", "#data"),
    ("clearcoat_normal", "clearcoat", "clearcoatNormalTexture", "#normal"),
    ("iridescence", "iridescence", "iridescenceTexture", "#data"),
    ("iridescence_thickness", "iridescence", "iridescenceThicknessTexture", "#data"),
    ("sheen_color", "sheen", "sheenColorTexture", ""),
    ("sheen_roughness", "sheen", "sheenRoughnessTexture", "#data"),
    ("specular_strength", "specular", "specularTexture", "#data"),
    ("specular_color", "specular", "specularColorTexture", ""),
    ("transmission", "transmission", "transmissionTexture", "#data"),
    ("thickness", "volume", "thicknessTexture", "#data"),
]
VALUES = {field: value for field, *_, value in FACTORS}
TEXEL = (128, 128, 254, 60)
PICTURE = image(np.full((8, 8, 4), TEXEL, np.uint8))
# KHR_texture_transform's own example, which it says shows the image's lower left quarter, turned clockwise.
QUARTER = {"offset": [0, 1], "rotation": 1.57079632679, "scale": [0.5, 0.5]}
SHADERS = {
    "w.vert": "#version 450\nvoid main() { gl_Position = vec4(0); }",
    "w.frag": "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(1); }",
}
WATER = {
    "shader": {"vertex": "w.vert", "fragment": "w.frag#variant/cheap", "shadow": None},
    "parameters": {
        "foam": True,
        "speed": 2,
        "wind": [1, -0.5],
        "waves": {"int": -3},
        "grid": {"int": [4, 5.0, 6]},
        "shallow": "#FF800080",
        "deep": {"color": [0, 0.25, 2]},
        "normal": {"texture": "t.png", "usage": "normal", "wrap": "clamp_to_edge"},
        "ramp": "ramp.png",
        "unset": "",
    },
}


def model_with(extensions, textured=True):
    model = Gltf(extensionsUsed=[*extensions, "KHR_texture_transform"])
    if textured:
        model.texture("T", PICTURE)
    attributes = {"TEXCOORD_0": model.accessor([[0, 0], [1, 0], [0, 1]])}
    model.mesh(
        "M", attributes=attributes, material=model.add("materials", {"name": "M", "extensions": extensions})
    )
    return model


def every_extension():
    extensions = {}
    for _, name, key, _, value in FACTORS:
        extensions.setdefault(f"KHR_materials_{name}", {})[key] = value
    for number, (_, name, key, _) in enumerate(MAPS):
        transform = {"KHR_texture_transform": {"offset": [number + 1, 0]}}
        extensions[f"KHR_materials_{name}"][key] = {"index": 0, "extensions": transform}
    extensions["KHR_materials_clearcoat"]["clearcoatNormalTexture"]["scale"] = 0.5
    return extensions


def every_field():
    maps = {
        f"{slot}_texture": {"texture": "t.png", "offset": [n + 1, 0]} for n, (slot, *_) in enumerate(MAPS)
    }
    maps["clearcoat_normal_texture"]["strength"] = 0.5
    return VALUES | maps


def scene_in(material):
    return {"entities": [{"mesh": "wall.obj", "material": material}]}


def json_in(glb):
    return json.loads(glb[20 : 20 + int.from_bytes(glb[12:16], "little")])


@pytest.fixture(scope="module")
def cooked(tmp_path_factory):
    require("glslc")
    flawed = {
        "KHR_materials_clearcoat": {"clearcoatFactor": -1, "clearcoatRoughnessFactor": 7},
        "KHR_materials_volume": {"attenuationDistance": 0, "attenuationColor": [2, 0, 0, 1]},
    }
    files = SHADERS | {
        "all.glb": model_with(every_extension()).glb(),
        "flawed.glb": model_with(flawed, textured=False).glb(),
        "all.mat.json": every_field(),
        "all.scene.json": scene_in("all.mat.json"),
        "maps.mat.json": {f"{slot}_texture": "t.png" for slot, *_ in MAPS},
        "plain.mat.json": {"shader": "w.frag"},
        "placed.mat.json": {
            "emissive_texture": QUARTER | {"texture": "t.png"},
            "base_color_texture": {"texture": "t.png", "rotation": math.pi / 2, "scale": [2, 3]},
        },
        "water.mat.json": WATER,
        "wall.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n",
        "t.png": PICTURE,
        "ramp.png": solid((9, 99, 9)),
        "cook.toml": rule("w.frag") + 'variants = { cheap = ["CHEAP"] }\n',
    }
    project = Project(tmp_path_factory.mktemp("typed")).write(files)
    project.said = project.cook("strict=1")
    return project


@pytest.fixture(scope="module")
def ask_c(tmp_path_factory):
    program = compile_c("material.c", tmp_path_factory.mktemp("c") / "material", *SANITIZE, "-lm")

    def ask(payload, *questions):
        words = [str(word) for question in questions for word in question]
        return [line.strip() for line in run(program, *words, input=payload).out.splitlines()]

    return ask


def exported(project, path):
    with Mount().add(project.pak) as mount:
        return export_glb(mount, mount.entry(path))


def assert_defaults(material, but=()):
    for field, _, _, default, _ in FACTORS:
        assert field in but or getattr(material, field) == pytest.approx(default), field


@pytest.mark.parametrize(
    ("path", "picture"), [("all.glb#material/M", "all.glb#texture/T"), ("all.mat.json", "t.png")]
)
def test_every_factor_is_a_field_and_every_map_a_slot(cooked, path, picture):
    material = cooked.load(path)
    assert {field: getattr(material, field) for field in VALUES} == VALUES
    for number, (slot, _, _, usage) in enumerate(MAPS):
        binding = material.texture(slot)
        assert (cooked.path_of(binding.texture), binding.offset) == (picture + usage, (number + 1, 0))
    assert material.texture("clearcoat_normal").strength == 0.5


def test_a_map_of_data_is_linear_and_keeps_its_alpha(cooked):
    texture = cooked.load("t.png#data")
    assert not texture.srgb
    assert pixels(texture)[0, 0].tolist() == pytest.approx(TEXEL, abs=2)


def test_what_is_not_given_has_gltfs_default(cooked):
    assert_defaults(cooked.load("plain.mat.json"))


def test_a_map_with_no_factor_shows(cooked):
    material = cooked.load("maps.mat.json")
    fields = (
        "anisotropy_strength clearcoat clearcoat_roughness iridescence sheen_roughness transmission thickness"
    )
    assert {getattr(material, field) for field in fields.split()} | {*material.sheen_color} == {1}


def test_a_stored_material_has_the_defaults_and_exports_its_json():
    with Pak(stored := ROOT / "tests/released/blocks/cooked/game.pak") as pak:
        material = load_material(pak.read("hero.glb#material/Fur"))
    assert_defaults(material, but=("ior", "transmission", "emissive_strength"))
    assert (material.shaders, material.parameters) == ({}, {})
    with Mount().add(stored) as mount:
        root = json_in(export_glb(mount, mount.entry("hero.glb")))
    (fur,) = (item for item in root["materials"] if item["name"] == "Fur")
    sheen = fur["extensions"]["KHR_materials_sheen"]
    assert (sheen["sheenRoughnessFactor"], "sheenColorTexture" in sheen) == (0.25, True)


def test_factors_out_of_range_are_clamped_in_the_fields_and_the_json(cooked):
    material = cooked.load("flawed.glb#material/M")
    assert (material.clearcoat, material.clearcoat_roughness, material.attenuation_distance) == (
        0,
        1,
        math.inf,
    )
    assert json.loads(material.extensions) == {
        "KHR_materials_clearcoat": {"clearcoatFactor": 0, "clearcoatRoughnessFactor": 1},
        "KHR_materials_volume": {"attenuationColor": [1, 0, 0]},
    }
    assert "range in clearcoatFactor, clearcoatRoughnessFactor" in cooked.said.out + cooked.said.err


@pytest.mark.parametrize("path", ["all.glb", "all.scene.json"])
def test_an_export_has_every_factor_and_map(cooked, path):
    (written,) = (item["extensions"] for item in json_in(exported(cooked, path))["materials"])
    for _, name, key, _, value in FACTORS:
        assert written[f"KHR_materials_{name}"][key] == pytest.approx(value)
    for number, (_, name, key, _) in enumerate(MAPS):
        transform = written[f"KHR_materials_{name}"][key]["extensions"]["KHR_texture_transform"]
        assert transform["offset"] == [number + 1, 0]
    assert written["KHR_materials_clearcoat"]["clearcoatNormalTexture"]["scale"] == 0.5


def test_the_exports_pass_the_validator(cooked, tmp_path):
    files = [tmp_path / f"{number}.glb" for number in range(3)]
    for file, path in zip(files, ("all.glb", "all.scene.json", "flawed.glb"), strict=True):
        file.write_bytes(exported(cooked, path))
    assert node("validate.js", *files) == {}


def test_info_shows_factors_shaders_and_parameters(cooked):
    assert "iridescence_thickness_max" in cooked.zpkg("info", "all.mat.json").out
    shown = cooked.zpkg("info", "water.mat.json").out
    uuids = [cooked.records[path]["uuid"] for path in ("w.frag#variant/cheap", "ramp.png")]
    assert all(word in shown for word in ("fragment", "wind", "-0.5", *uuids))
    assert "iridescence" not in shown


def test_anisotropy_gives_a_gltf_mesh_tangents():
    model = model_with({"KHR_materials_anisotropy": {"anisotropyStrength": 1}}, textured=False)
    assert drafts(model)[0]["mesh/M"].primitives[0].normal_map_uv == 0


@pytest.mark.parametrize(
    ("material", "has_tangents"),
    [
        ({"anisotropy_strength": 0.5}, True),
        ({"parameters": {"ripples": {"texture": "t.png", "usage": "normal"}}}, True),
        ({"parameters": {"normal": {"texture": "t.png", "usage": "data"}}}, False),
    ],
)
def test_an_override_asks_for_tangents_but_a_parameter_for_no_uvs(tmp_path, material, has_tangents):
    files = {"a.scene.json": scene_in("a.mat.json"), "a.mat.json": material, "t.png": PICTURE}
    tree = Tree(tmp_path).write(files | {"wall.obj": TRIANGLE_OBJ})
    tree.update()
    assert (bool(tree.settings("wall.obj#mesh/Wall")["tangents"]), tree.problems) == (has_tangents, [])


def test_python_has_parameters_and_shaders_as_mappings(cooked):
    material = cooked.load("water.mat.json")
    values = dict(material.parameters)
    normal, ramp, shallow = (values.pop(name) for name in ("normal", "ramp", "shallow"))
    expected = {"foam": True, "speed": 2.0, "wind": (1.0, -0.5), "waves": -3, "grid": (4, 5, 6)}
    assert repr(values) == repr(expected | {"deep": Color(0.0, 0.25, 2.0)})
    assert shallow == pytest.approx((1, 0.21586, 0, 128 / 255), abs=1e-5)
    assert (cooked.path_of(normal.texture), normal.wrap_u) == ("t.png#normal", "clamp_to_edge")
    assert (cooked.path_of(ramp.texture), material.texture("normal")) == ("ramp.png", None)
    shaders = {name: cooked.path_of(uuid) for name, uuid in material.shaders.items()}
    assert shaders == {"vertex": "w.vert", "fragment": "w.frag#variant/cheap"}


@posix_only()
def test_c_finds_them_by_name_and_type(cooked, ask_c):
    uuid = {path: UUID(record["uuid"]).hex for path, record in cooked.records.items()}
    answers = {
        ("ints1", "foam"): "1",
        ("floats1", "speed"): "2",
        ("floats2", "wind"): "1 -0.5",
        ("ints1", "waves"): "-3",
        ("ints3", "grid"): "4 5 6",
        ("floats4", "shallow"): "1 0.2159 0 0.502",
        ("floats3", "deep"): "0 0.25 2",
        ("texture", "normal"): uuid["t.png#normal"],
        ("shader", "fragment"): uuid["w.frag#variant/cheap"],
    }
    absent = [("floats3", "wind"), ("ints1", "speed"), ("floats1", "waves"), ("floats1", "spee")]
    absent += [("texture", "foam"), ("shader", "shadow"), ("slot", SLOTS.index("normal"))]
    assert ask_c(cooked.read("water.mat.json"), *answers, *absent) == [*answers.values(), *[""] * len(absent)]
    assert ask_c(cooked.read("plain.mat.json"), ("shader", "")) == [uuid["w.frag"]]
    coat = ("slot", SLOTS.index("clearcoat_normal"))
    assert ask_c(cooked.read("all.glb#material/M"), coat) == [uuid["all.glb#texture/T#normal"]]


@posix_only()
def test_both_readers_pass_over_a_parameter_of_a_later_type(cooked, ask_c):
    payload = with_field(MATERIAL, cooked.read("water.mat.json"), "parameters", "type", 200)
    assert list(load_material(payload).parameters)[:2] == ["speed", "wind"]
    assert ask_c(payload, ("ints1", "foam"), ("floats1", "speed")) == ["", "2"]


@posix_only()
def test_the_uv_transform_is_that_of_the_extensions_example(cooked, ask_c):
    questions = [("uv", SLOTS.index(slot)) for slot in ("emissive", "base_color")]
    quarter, stretched = (
        np.float64(line.split()).reshape(3, 2) for line in ask_c(cooked.read("placed.mat.json"), *questions)
    )
    corners = np.array([[0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]])  # clockwise from the top left
    assert corners @ quarter == pytest.approx(np.array([[0, 1], [0, 0.5], [0.5, 0.5], [0.5, 1]]), abs=1e-6)
    assert corners[2] @ stretched == pytest.approx([3, -2], abs=1e-6)  # it scales before it turns


@pytest.fixture
def water(tmp_path):
    require("glslc")
    tree = Tree(tmp_path).write(SHADERS | {"a.mat.json": {"shader": "w.frag"}})
    tree.write({"cook.toml": 'roots = ["a.mat.json"]\n' + rule("a.mat.json", chunk="lake")})
    assert sorted(tree.update()) == ["a.mat.json", "w.frag"]
    return tree


def test_a_materials_shader_is_its_dependency(cooked):
    with Pak(cooked.pak) as pak:
        used = {pak.entry(uuid).path for uuid in pak.dependencies("water.mat.json")}
    assert used == {"w.vert", "w.frag#variant/cheap", "t.png#normal", "ramp.png"}


def test_a_shader_follows_its_material_into_a_chunk(water):
    chunks = assign_chunks(water.graph)
    paths = {asset.path for asset in water.graph.assets.snapshot().values() if asset.uuid in chunks}
    assert paths == {"a.mat.json", "w.frag"}


def test_an_edited_shader_cascades(water):
    edited = SHADERS["w.frag"].replace("(1)", "(2)")
    assert sorted(water.write({"w.frag": edited}).update()) == ["a.mat.json", "w.frag"]


def test_a_change_of_type_alone_cooks_again(tmp_path):
    tree = Tree(tmp_path)
    for value in ([1, 1, 1, 1], {"color": [1, 1, 1, 1]}, {"int": [1, 1, 1, 1]}, 1, {"int": 1}, True):
        assert tree.write({"a.mat.json": {"parameters": {"p": value}}}).update() == ["a.mat.json"]


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ({"shader": "absent.frag"}, "absent.frag, which does not exist"),
        ({"shader": "t.png"}, "uses t.png as a shader, but its kind is texture"),
        ({"shader": "w.frag#variant/chep"}, "did you mean variant/cheap?"),
        ({"clearcoat": 2}, "<= 1.0 - at `clearcoat`"),
        ({"parameters": {"p": "#ff"}}, "'p' is '#ff', which is no colour"),
        ({"parameters": {"p": [1, 2, 3, 4, 5]}}, "correct the parameter 'p'"),
        ({"parameters": {"p": {"int": 0.5}}}, "correct the parameter 'p'"),
        ({"parameters": {"p": {"int": 2**31}}}, "correct the parameter 'p'"),
        ({"parameters": {"p": {"flaot": 1}}}, "'p' has no known type"),
        ({"parameters": {"p": {"texture": "t.png", "usage": "bump"}}}, "one of color, normal, data"),
        ({"parameters": {"p": {"texture": "t.png", "usge": "data"}}}, "did you mean 'usage'?"),
        ({"parameters": {"p": "w.frag"}}, "uses w.frag as a texture"),
    ],
)
def test_a_mistake_gets_one_clear_error(tmp_path, written, cause):
    require("glslc")
    rules = rule("w.frag") + 'variants = { cheap = ["CHEAP"] }\n'
    tree = Tree(tmp_path).write(SHADERS | {"a.mat.json": written, "t.png": PICTURE, "cook.toml": rules})
    tree.update()
    [problem] = tree.problems
    assert cause in problem
