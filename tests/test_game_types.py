"""A game's own types: inputs, named outputs, and handing an output to a built-in cooker."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from cook_rules import AssetType
from cook_rules.asset_type import describe_type
from cook_rules.errors import Misconfigured
from cook_rules.scons.tool import add_asset_type
from pakformat import Pak
from pakformat.payloads import load_material, load_texture
from tests.support.project import Project, run
from tests.support.samples import TRIANGLE_OBJ, pixels, psnr, rule, solid
from tests.support.tools import ROOT

LEVELS = """
import json
from cook_rules import AssetType, Output

def inputs(source):
    return json.loads(source.text()).get("inputs", [])

def references(source):
    return json.loads(source.text()).get("references", [])

def cook(source, settings, uuids):
    read = [source.read(name).text() for name in json.loads(source.text()).get("read", inputs(source))]
    return json.dumps([read, [str(uuid) for uuid in uuids.values()]]).encode()

def outputs(source, settings):
    given = json.loads(source.text()).get("outputs", {})
    return {
        name: Output(text[0].encode(), text[1]) if isinstance(text, list) else (text * settings["times"]).encode()
        for name, text in given.items()
    }

TYPE = AssetType(
    name="Level", extensions=[".level"], payload_extension="lvl", settings={"times": 1},
    cook=cook, inputs=inputs, references=references, outputs=outputs,
)
"""
CAVE = {
    "inputs": ["/tables/loot.csv"],
    "references": ["#nav", "#walls"],
    "outputs": {
        "nav": "ab",
        "notes": ["plain", "txt"],
        "walls": ["usemtl Rock\n" + TRIANGLE_OBJ, "obj"],
        "paint": ['{"normal_texture": "bump.png"}', "mat.json"],
    },
}


def with_levels(project):
    return project.use_types(levels=LEVELS).write(
        {"cave.level": CAVE, "tables/loot.csv": "\ufeffgold\r\n", "bump.png": solid((9, 9, 255))}
    )


@pytest.fixture(scope="module")
def cooked(tmp_path_factory):
    project = with_levels(Project(tmp_path_factory.mktemp("levels"), real_cooks=1))
    project.write({"cook.toml": rule("*.level", times=2)}).cook("strict=1")
    return project


def test_an_input_is_read_and_not_packed(cooked):
    assert json.loads(cooked.read("cave.level"))[0] == ["gold\n"]
    assert "tables/loot.csv" not in cooked.records


def test_named_outputs_are_assets_with_their_own_extensions(cooked):
    assert (cooked.read("cave.level#nav"), cooked.read("cave.level#notes")) == (b"abab", b"plain")
    assert [cooked.records[f"cave.level{name}"]["extension"] for name in ("", "#nav", "#notes")] == [
        "lvl",
        "lvl",
        "txt",
    ]


def test_a_type_can_refer_to_its_own_outputs(cooked):
    uuids = [cooked.records[f"cave.level#{name}"]["uuid"] for name in ("nav", "walls")]
    assert json.loads(cooked.read("cave.level"))[1] == cooked.records["cave.level"]["dependencies"] == uuids


def test_a_handed_model_has_its_parts_beneath_its_name(cooked):
    (entity,) = cooked.load("cave.level#walls").entities
    assert cooked.path_of(entity.mesh) == "cave.level#walls/mesh/Wall"
    assert cooked.path_of(entity.materials[0]) == "cave.level#walls/material/Rock"


def test_a_handed_material_implies_its_textures_usage(cooked):
    assert cooked.path_of(cooked.load("cave.level#paint").textures[0].texture) == "bump.png"
    assert not cooked.load("bump.png").srgb


def test_an_edit_recooks_only_the_outputs_that_it_changes(project):
    with_levels(project).cook()
    assert project.write({"tables/loot.csv": "silver"}).cook().cooked == ["cave.level"]
    edited = CAVE | {"outputs": CAVE["outputs"] | {"notes": ["other", "txt"]}}
    assert sorted(project.write({"cave.level": edited}).cook().cooked) == ["cave.level", "cave.level#notes"]


def test_each_misuse_is_one_clear_error(project):
    cases = {
        "it refers to gone.csv, which does not exist": {"inputs": ["gone.csv"]},
        "which is outside the asset folder": {"inputs": ["../levels.py"]},
        "reads bump.png; list that in the type's inputs": {"read": ["bump.png"]},
        "its type's inputs returned 'bump.png'": {"inputs": "bump.png"},
        "returned the name 'a/b'": {"outputs": {"a/b": "x"}},
        "another part has that name": {"outputs": {"a": "x", "A": "y"}},
        "pic: it is not an image": {"outputs": {"pic": ["x", "png"]}},
    }
    files = {f"{number}.level": level for number, level in enumerate(cases.values())}
    errors = sorted(with_levels(project).write(files).cook("-k", code=2).errors)
    assert [message in error for message, error in zip(cases, errors, strict=True)] == [True] * len(cases), (
        errors
    )


@pytest.mark.parametrize("name", ["chunk", "format", "when", "config"])
def test_a_types_setting_may_not_take_a_built_in_name(name):
    mine = AssetType(name="Table", extensions=[".table"], cook=solid, settings={name: "text"})
    with pytest.raises(Misconfigured, match=f"Table: the setting name {name} is taken"):
        add_asset_type({"COOK_TYPES": ()}, mine)


def test_two_types_share_a_setting_only_if_they_read_it_alike():
    env = {"COOK_TYPES": ()}
    for name, default in (("A", 1), ("B", 2)):
        add_asset_type(env, AssetType(name=name, extensions=[name], cook=solid, settings={"times": default}))
    with pytest.raises(Misconfigured, match="C: the setting name times is taken"):
        add_asset_type(env, AssetType(name="C", extensions=["c"], cook=solid, settings={"times": "text"}))


@pytest.mark.parametrize("extension", ["zatlas", "zreflect"])
def test_a_payload_with_a_built_in_extension_is_just_its_bytes(project, extension):
    module = f"""
from cook_rules import AssetType
def cook(source, settings, uuids):
    return b"mine"
TYPE = AssetType(name="Mine", extensions=[".mine"], payload_extension="{extension}", cook=cook)
"""
    project.use_types(mine=module).write({"a.mine": ""}).cook()
    assert json.loads(project.zpkg("info", "a.mine", "--json").out)["kind"] == "file"
    assert "is a file; use `zpkg extract`" in project.zpkg("export", "a.mine", "-o", "a.png", code=1).err
    assert json.loads(project.zpkg("report", "--json").out)["assets"][0]["format"] == extension


def test_a_type_needs_a_function_that_makes_something():
    with pytest.raises(Misconfigured, match="give it a cook function, or outputs alone"):
        describe_type(AssetType(name="Idle", extensions=[".idle"]))


def test_the_example_packs_three_grey_maps_into_a_materials_texture(tmp_path):
    game = shutil.copytree(
        ROOT / "examples/packed_maps", tmp_path / "game", ignore=shutil.ignore_patterns("build")
    )
    run("scons", "cook", cwd=game)
    Image.new("L", (32, 32), 40).save(game / "assets/maps/plate_metallic.png")
    assert run("scons", "cook", cwd=game).cooked == ["plate.orm.json", "plate.mat.json"]
    with Pak(game / "build/pak/pc/game.pak") as pak:
        assert sorted(entry.path for entry in pak) == ["plate.mat.json", "plate.orm.json"]
        texture = load_texture(pak.read(load_material(pak.read("plate.mat.json")).textures[0].texture))
    maps = [Image.open(game / f"assets/maps/plate_{name}.png") for name in ("ao", "roughness", "metallic")]
    assert (texture.format, texture.srgb) == ("bc7", False)
    assert psnr(pixels(texture)[..., :3], np.dstack(maps)) > 38
