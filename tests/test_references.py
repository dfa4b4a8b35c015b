"""The `references` key of scenes, entities and materials."""

import json
from uuid import UUID

import pytest

from cook_rules.graph.chunks import assign_chunks
from pakformat import DamagedPak
from pakformat.payloads import load_material, load_scene
from tests.support.graphs import Tree
from tests.support.project import Project, run
from tests.support.samples import TRIANGLE_OBJ, rule, sidecar, solid
from tests.support.tools import SANITIZE, compile_c, posix_only


def scene(references=None, *entities):
    return {"entities": entities, "references": references}


LEVELS = {
    "town.scene.json": scene(
        {"music": "sfx/theme.bin"},
        {"name": "Street", "material": "stone.mat.json"},
        {
            "name": "Gate",
            "children": [{"name": "Door", "references": {"to": "cave.scene.json", "key": None}}],
        },
    ),
    "cave.scene.json": scene(["town.scene.json", " /scripts/bat.lua ", ""]),
    "stone.mat.json": {"references": {"steps": ["sfx/left.bin", str(UUID(int=7))]}},
    "sfx/right.bin.meta": sidecar(7),
    "cook.toml": 'roots = ["town.scene.json"]\n',
} | {
    name: name for name in ("sfx/theme.bin", "sfx/left.bin", "sfx/right.bin", "scripts/bat.lua", "spare.txt")
}


@pytest.fixture(scope="module")
def cooked(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("references"), real_cooks=1).write(LEVELS)
    project.cook("strict=1")
    return project


@pytest.fixture
def levels(tmp_path):
    tree = Tree(tmp_path).write(LEVELS)
    tree.update()
    return tree


@pytest.fixture(scope="module")
def c_references(tmp_path_factory):
    program = compile_c("references.c", tmp_path_factory.mktemp("c") / "references", *SANITIZE)
    return lambda payload: run(program, input=payload).out.split()


def test_roots_keep_what_is_referred_to_though_two_levels_refer_to_each_other(cooked):
    assert cooked.records.keys() == LEVELS.keys() - {"spare.txt", "cook.toml", "sfx/right.bin.meta"}
    chain = cooked.zpkg("why", "scripts/bat.lua").out.splitlines()
    assert chain == ["town.scene.json (it is a root)", "  -> cave.scene.json", "  -> scripts/bat.lua"]


def test_python_finds_the_targets_in_the_payloads(cooked):
    def paths(owner):
        return [(name, cooked.path_of(target)) for name, target in owner.references]

    town = cooked.load("town.scene.json")
    assert paths(town) == [("music", "sfx/theme.bin")]
    assert [*map(paths, town.entities)] == [[], [], [("to", "cave.scene.json")]]
    assert paths(cooked.load("cave.scene.json")) == [("", "town.scene.json"), ("", "scripts/bat.lua")]
    assert paths(cooked.load("stone.mat.json")) == [("steps", "sfx/left.bin"), ("steps", "sfx/right.bin")]


@posix_only()
def test_c_finds_the_targets_in_the_payloads(cooked, c_references):
    uuid = {path: UUID(record["uuid"]).hex for path, record in cooked.records.items()}
    town, stone = (c_references(cooked.read(path)) for path in ("town.scene.json", "stone.mat.json"))
    assert town == [f"-1:music:{uuid['sfx/theme.bin']}", f"2:to:{uuid['cave.scene.json']}"]
    assert stone == [f"-1:steps:{uuid['sfx/left.bin']}", f"-1:steps:{uuid['sfx/right.bin']}"]


@posix_only()
@pytest.mark.parametrize(
    ("path", "load"), [("town.scene.json", load_scene), ("stone.mat.json", load_material)]
)
@pytest.mark.parametrize(("back", "value"), [(4, 3), (4, -2), (8, 999)])
def test_both_readers_refuse_a_wild_owner_or_name(cooked, c_references, path, load, back, value):
    payload = bytearray(cooked.read(path))
    payload[len(payload) - back : len(payload) - back + 4] = value.to_bytes(4, "little", signed=True)
    assert c_references(bytes(payload)) == ["damaged"]
    with pytest.raises(DamagedPak):
        load(bytes(payload))


def test_info_lists_them(cooked):
    listed = json.loads(cooked.zpkg("info", "town.scene.json", "--json").out)["references"]
    assert listed[1] == {"entity": "Door", "name": "to", "target": cooked.records["cave.scene.json"]["uuid"]}


def test_a_missing_target_is_an_error(levels):
    levels.write({"scripts/bat.lua": None}).update()
    (problem,) = levels.problems
    assert problem.startswith("cave.scene.json: ")
    assert "scripts/bat.lua" in problem


def test_a_value_that_is_no_reference_is_an_error(levels):
    levels.write({"stone.mat.json": {"references": {"steps": 3}}}).update()
    assert "stone.mat.json: Expected `str | array | null`, got `int` - at `references" in levels.problems[0]


def test_an_edit_of_a_target_cooks_only_the_target(levels):
    assert levels.write({"sfx/left.bin": "louder"}).update() == ["sfx/left.bin"]


def test_a_targets_new_uuid_cooks_what_names_it(levels):
    changed = levels.write({"sfx/theme.bin.meta": sidecar(9)}).update()
    assert sorted(changed) == ["sfx/theme.bin", "town.scene.json"]


def test_scenes_that_place_each_other_are_a_cycle_though_they_refer_to_each_other_too(tmp_path):
    files = {
        f"{a}.scene.json": scene([f"{b}.scene.json"], {"mesh": f"{b}.scene.json"}) for a, b in ("ab", "ba")
    }
    tree = Tree(tmp_path).write(files)
    tree.update()
    assert "dependency cycle: a.scene.json -> b.scene.json -> a.scene.json" in tree.problems[0]


def test_a_normal_map_gives_no_tangents_to_a_model_that_is_only_referred_to(tmp_path):
    tree = Tree(tmp_path).write(
        {
            "top.scene.json": scene(None, {"mesh": "inner.scene.json", "material": "m.mat.json"}),
            "inner.scene.json": scene(["spawned.obj"], {"mesh": "placed.obj"}),
            "m.mat.json": {"normal_texture": "n.png"},
            "n.png": solid((128, 128, 255), (1, 1)),
        }
        | dict.fromkeys(("placed.obj", "spawned.obj"), TRIANGLE_OBJ)
    )
    tree.update()
    placed, spawned = (tree.settings(f"{name}.obj#mesh/Wall") for name in ("placed", "spawned"))
    assert placed["tangents"]
    assert not spawned["tangents"]


@pytest.mark.parametrize(
    ("rules", "in_chunk"),
    [
        (rule("town*", chunk="a"), {"town.scene.json", "cave.scene.json", "scripts/bat.lua"}),
        (rule("town*", chunk="a") + rule("cave*", chunk="b"), set()),
        (rule("*.lua", chunk="a"), set()),
    ],
)
def test_chunks_follow_references_round_a_cycle(levels, rules, in_chunk):
    levels.write({"cook.toml": rules, "town.scene.json": scene(["cave.scene.json"])}).update()
    chunks = assign_chunks(levels.graph)
    assert {a.path for a in levels.graph.assets.snapshot().values() if a.uuid in chunks} == in_chunk
