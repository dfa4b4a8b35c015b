import json
import sys

import pytest

from tests.support.project import run
from tests.support.samples import image, noise, small_level
from tests.support.tools import ROOT


def zcook(project, *arguments, **options):
    return run("zcook", *arguments, cwd=project.root, **options)


def test_it_cooks_the_assets_folder_as_scons_does(project):
    (project.write(small_level()).root / "SConstruct").unlink()
    command = ("--cook", "--platform", "mobile", "--output", "build/pak/mobile/")
    assert "2 assets, 2 re-cooked" in zcook(project, *command, "--filter", "textures,shaders").summary
    zcook(project, *command)
    assert (project.root / "build/pak/mobile/game.pak").read_bytes() == project.clean_pak("platform=mobile")
    assert sorted(path.name for path in project.root.iterdir()) == ["assets", "build"]
    assert "platform must be one of" in zcook(project, "--platform", "n64", code=2).err


@pytest.mark.usefixtures("cold_start")
def test_json_gives_one_event_a_line(project):
    project.write(small_level() | {"gone.png.meta": "{}"})
    events = [json.loads(line) for line in zcook(project, "--json", "--output=out").out.splitlines()]
    assert [event["event"] for event in events] == ["plan", *["cooked"] * 7, "warning", "done"]
    assert {(e["uuid"], e["ms"] >= 0) for e in events[1:8]} == {
        (r["uuid"], True) for r in project.records.values()
    }
    project.write({"bad.mat.json": "\n{"})
    *_, error, done = map(json.loads, zcook(project, "--json", "--output=out", code=1).out.splitlines())
    assert (error["event"], error["line"], done) == ("error", 2, {"event": "done", "exit_code": 1})


def test_the_spawning_example(project):
    lines = run(
        sys.executable, ROOT / "examples/spawn_zcook.py", cwd=project.write(small_level()).root
    ).out.splitlines()
    assert (lines[6][:5], lines[7][:6]) == ("[7/7]", "ready:")


def test_init_writes_a_build_that_works_and_overwrites_nothing(project):
    (project.root / "SConstruct").unlink()
    zcook(project, "init")
    assert "7 re-cooked" in project.write(small_level()).cook("platform=mobile", "cook").summary
    project.write({"cook.toml": "# mine"})
    assert zcook(project, "init").out.count("kept") == 2
    assert (project.assets / "cook.toml").read_text() == "# mine"


def test_meta_pins_the_uuids_that_assets_have(project):
    project.write(small_level()).cook()
    before = project.pak.read_bytes()
    assert zcook(project, "meta").summary == "6 sidecars written"
    assert zcook(project, "meta").summary == "0 sidecars written"
    pinned = {"uuid": project.records["brick.png"]["uuid"], "importer": "TextureImporter", "settings": []}
    assert json.loads((project.assets / "brick.png.meta").read_text()) == pinned
    assert "0 re-cooked" in project.cook().summary
    assert project.pak.read_bytes() == before


def test_check_names_what_differs_and_touches_nothing(project):
    project.write(small_level()).cook()
    assert "7 assets, all as a fresh cook" in zcook(project, "check", "--output=out").summary
    before = project.write({"other.png": image(noise(7)), "new.txt": ""}).pak.read_bytes()
    errors = zcook(project, "check", "--output=out", code=1).errors
    assert [error.split("error: ")[1] for error in errors] == [
        "other.png differs from a fresh cook; cook again",
        "new.txt is missing; cook again",
    ]
    assert project.pak.read_bytes() == before
