"""./dev installs what a command needs, once. The installer is a stand-in that notes what it is asked for."""

import runpy
import shutil

import pytest

from cook_rules.errors import missing_extra
from tests.support.project import environment, run
from tests.support.tools import ROOT, posix_only

pytestmark = posix_only()

PYTHON = """#!/bin/sh
case $1 in *install.py) shift && echo "asked for [$*]" && exit ${PIP_CODE:-0} ;; esac
"""


@pytest.fixture
def dev(tmp_path):
    shutil.copy(ROOT / "dev", tmp_path)
    (tmp_path / "setup.cfg").write_text("first")
    (tmp_path / ".venv/bin").mkdir(parents=True)
    for name in ("python", "pip", "zpkg", "ruff", "scons", "zcook"):
        (tmp_path / ".venv/bin" / name).write_text(PYTHON)
        (tmp_path / ".venv/bin" / name).chmod(0o755)

    def run_dev(*command, code=0, **variables):
        return run("./dev", *command, cwd=tmp_path, code=code, env=environment(**variables)).err.strip()

    return run_dev


def test_the_demo_gets_only_the_extra_that_it_needs(dev):
    assert dev("scons", "platform=mobile", "cook") == "asked for [text]"


@pytest.mark.parametrize("command", ["scons assets=mine cook", "scons watch", "scons -C game", "zcook"])
def test_any_other_cook_gets_the_extras_that_need_no_compiler(dev, command):
    assert dev(*command.split()) == "asked for [prebuilt]"


def test_reading_a_pak_gets_the_core_and_a_tool_gets_the_rest(dev):
    commands = ("zpkg", "zpkg", "ruff", "ruff", "zpkg")
    assert [dev(command) for command in commands] == ["asked for []", "", "asked for [dev]", "", ""]


def test_added_extras_follow_a_change_of_the_requirements(dev, tmp_path):
    assert dev("--add", "fbx", "exr") == "asked for [exr fbx]"
    (tmp_path / "setup.cfg").write_text("second")
    assert dev("zpkg") == "asked for [exr fbx]"


def test_an_install_that_failed_is_forgotten(dev):
    dev("--add", "lods", code=1, PIP_CODE=1)
    assert dev("zpkg") == "asked for []"


def test_a_borrowed_environment_is_left_alone(dev, tmp_path):
    assert dev("ruff", COOK_VENV=tmp_path / ".venv") == ""
    assert "only borrowed" in dev("--add", "fbx", code=2, COOK_VENV=tmp_path / ".venv")


def test_a_missing_extra_says_how_to_add_it(dev, monkeypatch):
    monkeypatch.setenv("COOK_ADD_EXTRA", dev("sh", "-c", "echo $COOK_ADD_EXTRA >&2").splitlines()[-1])
    assert str(missing_extra("an FBX model", "fbx")).endswith("run: ./dev --add fbx")


def test_the_core_leaves_out_the_extras_and_dev_has_them_all():
    requirements = runpy.run_path(ROOT / ".ci/install.py")["requirements"]
    core, everything = ({*requirements(extras)} for extras in ([], ["dev"]))
    assert not {"pytest", "ufbx==0.0.5"} & core
    assert everything > {*requirements(["all"])} > {*requirements(["prebuilt"])} > core
