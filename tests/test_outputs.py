"""What a cook writes beside its pak, and how the rest of a build sees it."""

import shutil

import pytest

from tests.support.project import COOK_ALL
from tests.support.samples import rule, sidecar

CHUNKED = {"a.txt": "a", "far.txt": "far", "cook.toml": rule("far.txt", chunk="dlc")}


def test_a_pak_in_its_own_asset_folder_is_not_packed_once_the_store_is_deleted(project):
    def cook(platform):
        project.cook("assets=.", f"output=build/{platform}", f"platform={platform}", "cook")

    project.write(CHUNKED | {"../cook.toml": CHUNKED["cook.toml"]})
    for platform in ("pc", "mobile"):
        cook(platform)
    before = (project.root / "build/pc/game.pak").read_bytes()
    for store in project.root.glob("build/*/.cook"):
        shutil.rmtree(store)
    cook("pc")
    assert (project.root / "build/pc/game.pak").read_bytes() == before


def test_a_chunk_goes_with_its_rule_though_the_store_is_deleted(project):
    project.write(CHUNKED).cook()
    shutil.rmtree(project.out / ".cook")
    project.write({"cook.toml": ""}).cook()
    assert sorted(path.name for path in project.out.glob("game*")) == ["game.pak", "game.pak.manifest.json"]


@pytest.mark.parametrize(
    "other",
    ['env.Pak("out/game.dlc.pak", "assets/a.txt")', 'env.Command("out/game.dlc.pak", [], Touch("$TARGET"))'],
)
def test_a_chunk_may_not_take_the_name_of_another_target(project, other):
    project.write(CHUNKED).script(f"{COOK_ALL}{other}\n")
    (error,) = project.cook("cook", code=2).errors
    assert "game.dlc.pak: error: the build makes it, and so does the cook of game.pak" in error


@pytest.mark.parametrize("named_first", [False, True], ids=["after the cook", "before it"])
def test_a_chunk_and_a_manifest_are_nodes(project, named_first):
    names = ["game.dlc.pak", "game.dlc.pak.manifest.json", "game.pak.manifest.json"]
    lines = [COOK_ALL, f'Default(env.Install("dist", ["out/" + name for name in {names}]))\n']
    project.write({"a.txt": "a", "far.txt.meta": sidecar(1, chunk="dlc")}).script(
        "".join(lines[:: -1 if named_first else 1])
    )
    for text in ("old", "new"):
        project.write({"a.txt": text, "far.txt": text}).cook()
        assert all((project.root / "dist" / n).read_bytes() == (project.out / n).read_bytes() for n in names)
    assert project.write({"a.txt": "newer"}).cook().out.count("Install file") == 1


def test_a_hosts_own_file_beside_the_pak_is_built_as_any_other(project):
    project.write(CHUNKED).script(
        'pak = env.Cook()\nenv.Command("out/game.copy.pak", pak, Copy("$TARGET", "$SOURCE"))'
    )
    project.cook()
    assert (project.out / "game.copy.pak").read_bytes() == project.pak.read_bytes()


def test_a_trace_replaces_no_other_file(project):
    project.write({"a.txt": "precious"})
    assert "which is no trace" in project.cook("trace=assets/a.txt", code=2).errors[0]
    assert (project.assets / "a.txt").read_text() == "precious"
