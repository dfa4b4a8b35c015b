"""Kills, crashes, full disks and races. The test's own SConstruct injects each fault into a real run."""

import os
import re
import signal
import time

import psutil
import pytest

from pakformat import Pak
from tests.support.project import COOK_ALL, run, wait_until
from tests.support.samples import image, noise, small_level
from tests.support.tools import posix_only, require
from zpkg_tools.sizes import parse_size

pytestmark = posix_only()

KILL_AT_STEP = """
import os, signal
steps = [int(ARGUMENTS.get("kill", 0))]
def counted(function):
    def call(*arguments, **keywords):
        if "scons" not in str(arguments[-1]):
            steps[0] -= 1
        if not steps[0]:
            os.kill(os.getpid(), signal.SIGKILL)
        return function(*arguments, **keywords)
    return call
if steps[0]:
    os.fsync, os.replace = counted(os.fsync), counted(os.replace)
"""
UNRULY_TYPE = """
import ctypes, os, signal, time
from pathlib import Path
from cook_rules import AssetType

def cook(source, settings, uuids):
    if source.data == b"segfault":
        ctypes.string_at(0)
    if source.data == b"oom":
        os.kill(os.getpid(), signal.SIGKILL)
    if source.data == b"raise":
        raise KeyError("oops")
    if source.data.startswith(b"wait"):
        Path("started").touch()
        while not Path("go").exists():
            time.sleep(0.02)
    return source.data

TYPE = AssetType(name="Unruly", extensions=[".odd"], payload_extension="odd", cook=cook)
"""


@pytest.fixture
def unruly(project):
    (project.root / "unruly.py").write_text(UNRULY_TYPE)
    project.script("import unruly\nenv.CookAssetType(unruly.TYPE)\n" + COOK_ALL)
    return project.write(small_level())


def held_up(project, *arguments, size=0):
    """A cook that is in the middle of an asset."""
    cook = project.write({"slow.odd": "wait".ljust(size)}).start("scons", *arguments)
    wait_until((project.root / "started").exists)
    return cook


def leftovers(project):
    return list(project.out.rglob("*tmp"))


def test_kill_9_at_each_step_of_publishing_leaves_the_old_pak_or_the_new(project):
    project.script(KILL_AT_STEP + COOK_ALL)
    project.write(small_level()).cook()
    outcomes = []
    for step in range(1, 20):
        old = project.pak.read_bytes()
        killed = project.write({"notes.txt": f"step {step}"}).cook(f"kill={step}", code=None).code
        if not killed:
            break
        after_kill = project.pak.read_bytes()
        assert "0 re-cooked" in project.cook().summary
        assert project.read("notes.txt") == f"step {step}".encode()
        outcomes.append({old: "old", project.pak.read_bytes(): "new"}[after_kill])
        assert project.pak.read_bytes().endswith(
            (project.out / "game.pak.manifest.json").read_bytes() + b"\0"
        )
        assert not leftovers(project)
    assert outcomes[:3] == ["old"] * 3  # the syncs of the pak and its manifest, and the pak's rename
    assert set(outcomes[3:]) == {"new"}


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT] if os.name == "posix" else [])
@pytest.mark.usefixtures("cold_start")
def test_a_stopped_cook_orphans_no_worker_and_keeps_finished_assets(unruly, how):
    cook = held_up(unruly.write({"large.png": image(noise(1, 600))}), "-j2")
    assert "cook texture large.png\n" in cook.stdout
    workers = psutil.Process(cook.pid).children(recursive=True)
    cook.send_signal(how)
    assert "Traceback" not in cook.communicate(timeout=2)[1]
    assert workers
    wait_until(lambda: all(not w.is_running() or w.status() == psutil.STATUS_ZOMBIE for w in workers), 5)
    assert cook.returncode
    assert not unruly.pak.exists()
    (unruly.root / "go").touch()
    assert "large.png" not in unruly.cook().cooked
    assert not leftovers(unruly)


def test_a_worker_that_dies_is_named_and_the_others_still_cook(unruly):
    result = unruly.write({"a.odd": "segfault", "b.odd": "oom", "c.odd": "fine"}).cook(code=1)
    assert len(result.errors) == 2
    assert "the worker that cooked a.odd crashed (Segmentation fault" in result.err
    assert "the worker that cooked b.odd was killed, most likely for using too much memory" in result.err
    assert len(result.cooked) == 8
    result = unruly.write({"a.odd": "raise", "b.odd": "fine"}).cook(code=1)
    assert "a.odd: error: Unruly failed at unruly.py:12 with KeyError: 'oops'" in result.err


def test_a_source_saved_during_its_cook_never_lands_under_the_old_key(unruly):
    old, new = b"old" * 2_000_000, b"new" * 2_000_000
    cook = held_up(unruly.write({"z.odd": old}), "-j1", size=7_000_000)  # the larger goes first
    unruly.write({"z.odd": new})
    (unruly.root / "go").touch()
    assert cook.wait() == 0
    assert unruly.read("z.odd")[:3] == b"new"
    assert unruly.write({"z.odd": old}).cook().cooked == ["z.odd"]
    assert unruly.read("z.odd")[:3] == b"old"


def test_a_second_cook_waits_and_says_so(unruly):
    first = held_up(unruly)
    second = unruly.start("scons")
    assert "Waiting for another cook" in second.stderr.readline()
    (unruly.root / "go").touch()
    assert (first.wait(), second.wait()) == (0, 0)
    assert "8 assets, 0 re-cooked" in second.stdout.read()


@pytest.mark.real_scons
def test_a_game_keeps_reading_the_old_pak(project):
    project.write({"a.txt": "old"}).cook()
    with Pak(project.pak) as pak:
        project.write({"a.txt": "new"}).cook()
        assert (pak.read("a.txt"), project.read("a.txt")) == (b"old", b"new")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (
            "shutil.disk_usage = lambda path: types.SimpleNamespace(free=1000)",
            "KB, and the disk has 1.0 KB free",
        ),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))", "KB of room"),
        ("os.replace = lambda a, b, real=os.replace: refuse(b) or real(a, b)", "close the game"),
    ],
)
@pytest.mark.usefixtures("cold_start")
def test_a_pak_that_cannot_be_written_leaves_the_old_one(project, fault, message):
    project.write(small_level()).cook()
    old = project.pak.read_bytes()
    refuse = "def refuse(path):\n    if str(path).endswith('.pak'): raise PermissionError(13, 'Access is denied')\n"
    project.script(f"import os, resource, shutil, types\n{refuse}{fault}\n{COOK_ALL}")
    assert message in project.write({"notes.txt": "new"}).cook(code=1).err
    assert project.pak.read_bytes() == old
    assert not leftovers(project)


@pytest.mark.parametrize("cached", [False, True], ids=["cooked", "fetched"])
@pytest.mark.usefixtures("cold_start")
def test_a_disk_that_fills_with_results_says_how_much_the_cook_needs(project, cached):
    project.write({"notes.txt": "old"}).cook()
    old = project.pak.read_bytes()
    project.write({"a.jpg": image(noise(0, 1024), "JPEG"), "b.bin": noise(1, 700).tobytes()})
    cache = [f"cache={project.root / 'cache'}"] * cached
    project.cook("output=roomy", *cache)
    needed = sum(file.stat().st_size for file in (project.root / "roomy").rglob("*") if file.is_file())
    project.script(f"import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))\n{COOK_ALL}")
    result = project.cook(*cache, code=1)
    figure = re.search(
        r"with 2 results still to store, the cook needs about (.*?), and the disk has", result.err
    )
    assert 0.95 * needed < parse_size(figure[1]) < 1.3 * needed
    assert len(result.errors) == 1
    assert "warning" not in result.err
    assert project.pak.read_bytes() == old
    assert not leftovers(project)


@pytest.mark.real_scons
def test_an_output_that_is_no_folder_is_one_error(project):
    (project.root / "file").touch()
    (error,) = project.write(small_level()).cook("output=file/out", "cook", code=1).errors
    assert "the output cannot be written" in error


def test_the_store_drops_what_was_used_longest_ago(project):
    contents = [os.urandom(100_000) for _ in range(4)]

    def switch_to(branch):
        time.sleep(0.01)
        return project.write({"a.bank": contents[branch]}).cook("store_size=350KB").cooked

    assert [len(switch_to(branch)) for branch in (0, 1, 2, 0, 3, 0, 2, 1)] == [1, 1, 1, 0, 1, 0, 0, 1]
    assert project.store_size() < 350_000


def test_the_store_stays_under_its_cap_though_each_segment_holds_a_result_in_use(project):
    for number in range(5):
        project.write({"big.bank": os.urandom(100_000), f"{number}.txt": str(number)}).cook(
            "-j1", "store_size=250KB"
        )
    assert project.store_size() < 250_000
    assert project.write({"new.txt": "new"}).cook().cooked == ["new.txt"]


@pytest.mark.parametrize("mode", [0o644, 0o311], ids=["cannot be entered", "cannot be listed"])
def test_a_folder_that_cannot_be_read_is_an_error(project, mode):
    project.write({"a.txt": "a", "locked/b.txt": "b"})
    (project.assets / "locked").chmod(mode)
    as_a_user = (
        [require("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    )
    try:
        (error,) = run(*as_a_user, "scons", cwd=project.root, code=2).errors
    finally:
        (project.assets / "locked").chmod(0o755)
    assert "locked: error: the asset folder cannot be read (Permission denied)" in error


def test_one_damaged_blob_recooks_that_asset_alone(project):
    project.write({f"{n}.bank": bytes([n]) + os.urandom(50) for n in range(40)}).cook()
    clean, wanted = project.pak.read_bytes(), project.read("7.bank")
    for segment in (project.out / ".cook/store").iterdir():
        segment.write_bytes(segment.read_bytes().replace(wanted, wanted[::-1]))
    project.pak.unlink()
    assert project.cook("explain=1").cooked == [
        "7.bank: its cooked result is missing from the store or damaged"
    ]
    assert project.pak.read_bytes() == clean
