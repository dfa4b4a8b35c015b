"""What the other tests rely on: a cook or `zpkg` in their process, or a warm start, does what the real command does."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import warnings

import pytest

from tests.support import in_process, warm_start
from tests.support.project import Project, environment, run, zpkg
from tests.support.samples import atlas, image, noise, rich_model, rule, sidecar, small_level
from tests.support.sounds import tones, written
from tests.support.tools import posix_only

pytestmark = posix_only()

FILES = small_level() | {
    "model.glb": rich_model().glb(),
    "a.say": "",
    "tone.wav": written(tones(2000)),
    "ui/icon.png": image(noise(3, 8, 4)),
    "orphan.png.meta": sidecar(1),
    "cook.toml": rule("*.txt", chunk="text") + atlas("ui.atlas", "ui/*"),
}
SAYING = """
from cook_rules import AssetType

def cook(source, settings, uuids):
    return b"{}"

TYPE = AssetType(name="Saying", extensions=[".say"], cook=cook)
"""
# Each is an edit, the arguments of the cook that follows, and its exit code.
STEPS = (
    ({}, ("platform=mobile", "cook"), 0),
    ({}, ("platform=mobile", "cook"), 0),
    ({"brick.png": image(noise(4))}, ("platform=mobile", "explain=1", "compression=zstd"), 0),
    ({"cut.png": image(noise(5))[:80], "good.png": image(noise(6))}, ("platform=mobile", "-k"), 1),
    ({"cook.toml": rule("*", mipz=False)}, (), 2),
)


def without_scons_lines(text):
    """Sorted, as workers finish in any order."""
    return sorted(line for line in text.splitlines() if not line.startswith("scons: "))


def outcomes(project):
    project.use_types(saying=SAYING.format("hello")).write(FILES)
    for edit, arguments, code in STEPS:
        result = project.write(edit).cook(*arguments, code=code)
        published = {path.name: path.read_bytes() for path in project.out.glob("game*")}
        assert ("scons: " in result.out) == (project.real_cooks > 0)
        yield without_scons_lines(result.out), without_scons_lines(result.err), published


def test_an_in_process_cook_and_a_warm_start_give_the_paks_and_the_output_of_scons(tmp_path, request):
    ours = list(outcomes(Project(tmp_path / "ours", real_cooks=0)))
    warm = list(outcomes(Project(tmp_path / "warm")))
    request.getfixturevalue("cold_start")
    expected = list(outcomes(Project(tmp_path / "cold")))
    assert ours == expected
    assert warm == expected


@pytest.mark.skipif(sys.platform != "linux", reason="every start is cold")
def test_warm_starts_change_the_hash_seed_and_give_way_to_another_environment(project):
    project.script('import sys\nprint("numpy" in sys.modules, hash("text"))')

    def started(**variables):
        return project.cook("-s", env=environment(**variables)).out.split()

    (is_warm, seed), (_, next_seed) = started(), started()
    assert (is_warm, seed != next_seed) == (str(warm_start.COLD_START not in os.environ), True)
    assert started(LC_ALL="POSIX")[0] == "False"


def test_zpkg_in_process_says_what_its_process_says(project):
    project.write(small_level()).cook()
    for arguments, code in ((("list", project.pak), 0), (("list", "absent.pak"), 1)):
        assert zpkg(*arguments, code=code) == run("zpkg", *arguments, code=code)


def test_a_cook_remembers_nothing_of_the_one_before(project):
    cooked = project.write(small_level()).cook().cooked
    shutil.rmtree(project.out)
    assert sorted(project.cook().cooked) == sorted(cooked)


def test_two_games_may_each_have_a_type_module_of_one_name(tmp_path):
    for said in ("one", "two"):
        game = Project(tmp_path / said, real_cooks=0).use_types(saying=SAYING.format(said))
        game.write({"a.say": ""}).cook()
        assert game.read("a.say") == said.encode()


def test_a_cook_leaves_the_process_as_it_was(project, monkeypatch):
    def state():
        handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        streams = [sys.stdout, sys.stderr, os.fstat(1).st_ino, os.fstat(2).st_ino]
        return (
            os.getcwd(),
            dict(os.environ),
            [*sys.argv, *sys.path],
            handlers,
            streams,
            threading.active_count(),
        )

    monkeypatch.setenv("COOK_CACHE", "which a cook of ours must not see")
    before = state()
    project.write(small_level()).cook()
    project.write({"brick.png": "broken"}).cook(code=1)
    assert state() == before


def test_what_a_library_or_a_child_prints_is_in_the_result():
    def main():
        warnings.warn("overflow", RuntimeWarning, stacklevel=1)
        return subprocess.call(["sh", "-c", "echo from a child; exit 3"])

    done = in_process.run(main, ["noisy"], None, environment())
    assert (done.returncode, done.stdout) == (3, b"from a child\n")
    assert b"RuntimeWarning: overflow" in done.stderr
