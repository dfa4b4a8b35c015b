"""The one-asset Builders, and `Pak` with files, nodes and repositories."""

import json

import pytest

from pakformat import Pak
from tests.support.project import COOK_ALL, Project
from tests.support.samples import SHADER, TRIANGLE_OBJ, rich_model, rule, sidecar, small_level, solid
from tests.support.tools import require

pytestmark = pytest.mark.real_scons

LAYOUT = [["position:rgba16"], ["normal", "uv0:rg16f"]]
CALLS = {
    "brick.png": 'CookTexture("b/0", "assets/brick.png")',
    "other.png": 'CookTexture("b/1", "assets/other.png")',
    "brick.mat.json": 'CookMaterial("b/2", "assets/brick.mat.json")',
    "wall.obj#mesh/Wall": 'CookMesh("b/3", "assets/wall.obj")',
    "level.scene.json": 'CookScene("b/4", "assets/level.scene.json")',
    "a.frag": 'CookShader("b/5", "assets/a.frag")',
    "m.glb#mesh/Body": 'CookMesh("b/6", "assets/m.glb", part="mesh/Body")',
    "n.obj#mesh/Wall": f'CookMesh("b/7", "assets/wall.obj", vertex_layout={LAYOUT})',
}
TEXTURES = 'for name in "abc":\n    env.CookTexture(f"{name}/t.ktx2", f"assets/{name}.png")\n'
THREE = {f"{name}.png": solid((ord(name), 0, 0)) for name in "abc"}
MIXED = """
def write(target, source, env):
    open(target[0].abspath, "w").write(source[0].read())
icon = env.CookTexture("out/icon.ktx2", "art/icon.png", mips=False)
text = '{"entities": [{"name": "%s", "mesh": "wall.obj"}]}' % ARGUMENTS.get("name", "One")
level = env.Command("gen/extra.scene.json", Value(text), write)
pak = env.Pak("out/game.pak", ["assets", icon, level])
env.Command("assets/made.txt", Value("made"), write)
Default(env.Install("installed", pak))
"""


@pytest.mark.usefixtures("cold_start")
def test_a_builder_gives_the_same_bytes_as_the_tree(project):
    require("glslc")
    project.write(small_level() | {"a.frag": SHADER, "m.glb": rich_model().glb()})
    project.write({"n.obj": TRIANGLE_OBJ, "n.obj.meta": sidecar(9, vertex_layout=json.dumps(LAYOUT))})
    project.script(COOK_ALL + "".join(f"env.{call}\n" for call in CALLS.values()))
    project.cook()
    for number, path in enumerate(CALLS):
        assert (project.root / f"b/{number}").read_bytes() == project.read(path)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('CookMesh("b/p", "assets/m.glb")', "'mesh/Body', 'mesh/Grass'"),
        ('CookTexture("b/t", "assets/m.glb", mipps=False)', "did you mean 'mips'?"),
        ('CookTexture("b/t", "assets/gone.png")', "gone.png: error: it does not exist"),
    ],
)
def test_a_call_that_names_no_one_asset_exits_2(project, call, message):
    project.write({"m.glb": rich_model().glb()}).script(f"env.{call}")
    assert message in project.cook(code=2).err


def test_builders_of_one_folder_share_one_graph(project):
    project.write(THREE).script(TEXTURES)
    assert sorted(project.cook().cooked) == sorted(THREE)
    assert project.write({"b.png": solid((1, 1, 1))}).cook().cooked == ["b.png"]
    assert len(list(project.root.rglob("*.graph"))) == 1


def test_only_the_builders_that_are_asked_for_are_cooked(project):
    project.write(THREE | {"a.png": "broken"}).script(TEXTURES + 'env.Alias("last", "c/t.ktx2")')
    assert sorted(project.cook("b", "last").cooked) == ["b.png", "c.png"]
    assert not (project.root / "a/t.ktx2").exists()


def test_with_k_a_broken_source_fails_its_own_builder_alone(project):
    project.write(THREE | {"b.png": "broken"}).script(TEXTURES)
    assert len(project.cook("-k", code=1).errors) == 1
    assert [(project.root / name / "t.ktx2").exists() for name in "abc"] == [True, False, True]


def test_two_builders_may_cook_one_source_with_different_settings(project):
    calls = (f'env.CookTexture("{mips}.ktx2", "assets/a.png", mips={mips})\n' for mips in (True, False))
    project.write(THREE).script("".join(calls))
    project.cook()
    assert (project.root / "True.ktx2").stat().st_size > (project.root / "False.ktx2").stat().st_size


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("mixed"))
    project.write(small_level() | {"../art/icon.png": solid((1, 2, 3)), "../art/unused.png": "no image"})
    project.script(MIXED)
    project.first = project.cook()
    return project


def test_a_pak_takes_a_builders_result_and_not_its_neighbours(mixed):
    assert mixed.first.cooked.count("icon.png") == 1
    assert mixed.read("icon.png") == (mixed.out / "icon.ktx2").read_bytes()
    assert len(mixed.load("icon.png").levels) == 1
    assert "unused.png" not in mixed.records


def test_a_file_generated_in_the_asset_folder_is_built_first(mixed):
    assert mixed.read("made.txt") == b"made"


def test_what_depends_on_a_pak_is_rebuilt_only_when_it_changes(mixed):
    assert "Install" not in mixed.cook().out
    assert mixed.cook("name=Two").cooked == ["extra.scene.json"]
    with Pak(mixed.root / "installed/game.pak") as pak:
        assert b"Two" in pak.read("extra.scene.json")


def test_a_repositorys_assets_are_cooked_beneath_the_local_ones(project):
    shared = {
        "a.txt": "theirs",
        "deep/b.txt": "b",
        "t.png": solid((1, 2, 3)),
        "cook.toml": rule("*", mips=False),
    }
    project.write({"a.txt": "ours"} | {f"../shared/assets/{name}": data for name, data in shared.items()})
    project.script(f'Repository("shared")\n{COOK_ALL}env.CookTexture("out/t.ktx2", "assets/t.png")')
    project.cook()
    assert (project.read("a.txt"), project.read("deep/b.txt"), len(project.load("t.png").levels)) == (
        b"ours",
        b"b",
        1,
    )
    assert (project.out / "t.ktx2").read_bytes() == project.read("t.png")
    assert project.write({"../shared/assets/deep/b.txt": "new"}).cook().cooked == ["deep/b.txt"]
