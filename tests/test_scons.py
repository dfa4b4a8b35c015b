"""The tool inside SCons: flags, variables, Builders, and leaving a host alone."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from pakformat import Pak
from tests.support.project import environment, run
from tests.support.samples import image, noise, rule, small_level, solid
from tests.support.tools import ROOT, posix_only, require


@pytest.mark.real_scons
def test_a_dry_run_lists_what_would_be_cooked_and_writes_nothing(project):
    assert len(project.write(small_level()).cook("-n", "cook").cooked) == 7
    assert not project.out.exists()
    project.cook("cook")
    before = {path: path.read_bytes() for path in project.out.rglob("*") if path.is_file()}
    assert project.write({"notes.txt": "new"}).cook("-n", "cook").cooked == ["notes.txt"]
    assert {path: path.read_bytes() for path in project.out.rglob("*") if path.is_file()} == before


@pytest.mark.real_scons
def test_a_question_exits_1_only_if_the_pak_would_change(project):
    project.write({"a.txt": "a"}).cook("-q", "cook", code=1)
    project.cook("cook")
    project.write({"a.txt": "a"}).cook("-q", "cook")
    (project.assets / "a.txt").rename(project.assets / "b.txt")
    project.cook("-q", "cook", code=1)


@pytest.mark.real_scons
def test_clean_removes_the_paks_the_manifests_and_the_store(project):
    project.write({"a.txt": "a", "b.txt": "b", "cook.toml": rule("b.txt", chunk="b")}).cook("cook")
    project.cook("-c", "cook")
    assert not list(project.out.iterdir())


def test_help_lists_the_variables(project):
    assert "platform=" in project.cook("-h").out


@pytest.mark.real_scons
def test_a_failed_cook_keeps_the_last_pak_and_what_did_cook(project):
    project.write(small_level()).cook()
    before = project.pak.read_bytes()
    result = project.write({"cut.png": image(noise(5))[:80], "good.png": image(noise(6))}).cook("-k", code=1)
    assert len(result.errors) == 1
    assert "cut.png: error: the image is damaged" in result.err
    assert project.pak.read_bytes() == before
    (project.assets / "cut.png").unlink()
    assert "8 assets, 0 re-cooked" in project.cook().summary


@pytest.mark.parametrize(
    ("variable", "message"),
    [
        ("platform=xbox", "platform must be one of pc, mobile"),
        ("filter=texture", "filter must be one of animations"),
        ("platfrom=pc", "did you mean platform?"),
        ("assets=nowhere", "nowhere: error: the asset folder cannot be read"),
    ],
)
def test_a_bad_variable_exits_2(tmp_path, variable, message):
    assert message in run("scons", variable, f"output={tmp_path}", "cook", cwd=ROOT, code=2).err


def test_a_filter_with_no_earlier_pak_leaves_the_other_kinds_out(project):
    project.write(small_level()).cook("filter=materials")
    assert list(project.records) == ["brick.mat.json"]


def test_a_filter_keeps_other_kinds_and_the_next_full_cook_is_clean(project):
    project.write(small_level()).cook()
    project.write({"notes.txt": "new", "other.png": solid((1, 2, 3))})
    assert project.cook("filter=Textures").cooked == ["other.png"]
    assert project.read("notes.txt") == small_level()["notes.txt"].encode()
    assert json.loads((project.out / "game.pak.manifest.json").read_bytes())["partial"] is True
    project.zpkg("verify")
    project.cook()
    assert project.pak.read_bytes() == project.clean_pak()


def test_another_compression_encodes_nothing(project):
    project.write(small_level()).cook()
    payload = project.read("notes.txt")
    for method, flags in (("zstd", 4), ("none", 0)):
        assert "0 re-cooked" in project.cook(f"compression={method}").summary
        assert (project.read("notes.txt"), project.records["notes.txt"].get("flags", 0)) == (payload, flags)
        assert project.pak.read_bytes() == project.clean_pak(f"compression={method}")


@pytest.mark.real_scons
def test_compressing_again_has_stack_enough_among_sconss_threads(project):
    project.write({"a.txt": "notes " * 50}).cook("compression=zstd")
    assert "0 re-cooked" in project.cook("-j2", "compression=lz4").summary


def test_a_note_goes_to_standard_output_and_does_not_fail_strict(project):
    result = project.write({"a.txt": "a", "cook.toml": rule("iu/**", mips=False)}).cook("strict=1")
    assert "cook.toml: note: the [[rule]] pattern 'iu/**' matches nothing" in result.out
    assert not result.err


def test_explain_says_why(project):
    assert "notes.txt: it is new" in project.write(small_level()).cook("explain=1").cooked
    project.write({"brick.png": solid((1, 2, 3)), "cook.toml": '[[rule]]\nmatch = "other.*"\nmips = false'})
    assert set(project.cook("explain=1").cooked) == {
        "brick.png: its source changed",
        "other.png: the setting mips changed from true to false",
        "brick.mat.json: it uses brick.png, which changed",
        "level.scene.json: it uses brick.mat.json, which changed",
    }


def test_a_host_build_is_left_alone(project):
    project.write(small_level())
    (project.root / "SConstruct").write_text("""
import SCons.Util, cook_rules
env = Environment(tools=[])
before, facts = set(env.Dictionary()), lambda: (SCons.Util.get_hash_format(), GetOption("num_jobs"), env.decide_source)
known = facts()
env.Tool(cook_rules.generate)
env.Alias("cook", env.Cook("out/game.pak", "assets"))
assert facts() == known and not DEFAULT_TARGETS
assert all(name.startswith("COOK_") for name in set(env.Dictionary()) - before)
Default(env.Command("copy.txt", "assets/notes.txt", Copy("$TARGET", "$SOURCE")))
""")
    project.cook("platform=windows")
    assert not project.out.exists()
    project.cook("platform=windows", "cook")
    assert json.loads(project.zpkg("info", "--json").out)["platform"] == "pc"
    assert "is up to date" in project.cook("platform=windows").out


def test_the_demo_has_most_kinds_and_needs_no_compiler(tmp_path):
    require("glslc")
    run("scons", "platform=mobile", f"output={tmp_path}", "strict=1", "cook", cwd=ROOT)
    with Pak(tmp_path / "game.pak") as pak:
        assert len({entry.kind for entry in pak}) == 11
    bare = environment(PATH=os.path.dirname(sys.executable), VULKAN_SDK="")
    assert "shaders are left out" in run(shutil.which("scons"), f"output={tmp_path}", cwd=ROOT, env=bare).err
    with Pak(tmp_path / "game.pak") as pak:
        assert len({entry.kind for entry in pak}) == 10


@posix_only()
def test_a_terminal_gets_a_bar_and_a_log_gets_lines(project):
    project.write(small_level())
    script = "import pty; pty.spawn(['sh', '-c', 'stty cols 100 rows 30; scons -Q'])"
    shown = run(sys.executable, "-c", script, cwd=project.root, stdin=subprocess.DEVNULL).out
    assert "Cooking:" in shown
    assert "cook texture" not in shown
    assert shown.rstrip().splitlines()[-1].lstrip("\r ").startswith("Cook complete")


def test_a_trace_has_the_stages_and_each_job(project):
    project.write(small_level()).cook("trace=t.json")
    events = json.loads((project.root / "t.json").read_text())["traceEvents"]
    assert {"plan", "cook", "pack", *project.records} <= {
        event["name"] for event in events if event["ph"] == "X"
    }


def test_github_actions_gets_annotations(project):
    project.write({"a,b.mat.json": '{\n"roughness": }'})
    result = project.cook(code=1, env=environment(GITHUB_ACTIONS="true", GITHUB_WORKSPACE=project.root))
    assert "::error file=assets/a%2Cb.mat.json,line=2::it is not valid JSON" in result.out


@posix_only()
def test_interactive_mode_sees_an_edit_between_two_builds(project):
    project.write({"a.txt": "old", "../new.txt": "new"})
    commands = "build cook\nshell cp new.txt assets/a.txt\nbuild cook\nexit\n"
    project.cook("--interactive", input=commands.encode())
    assert project.read("a.txt") == b"new"
