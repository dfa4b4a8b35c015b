"""What keeps a cook with little to do short, and that none of it changes a result."""

import os
import sys

import pytest

from cook_rules.config.options import Options
from cook_rules.config.request import Input, Request
from cook_rules.graph.survey import Survey
from cook_rules.system import stampers
from cook_rules.system.files import stat
from cook_rules.system.stamps import stamp_of
from tests.support.project import SCONSTRUCT
from tests.support.samples import image, noise, small_level

REPORT_AT_EXIT = """
import atexit, gc, sys

def report(phase, _):
    if phase == "stop" and sys.is_finalizing():
        gc.callbacks.remove(report)
        print("frozen", gc.get_freeze_count() > 1000, *sys.modules, flush=True)

gc.callbacks.append(report)
atexit.register(lambda: at_exit())
at_exit = lambda: None
"""


@pytest.fixture
def survey(tmp_path, monkeypatch):
    """Surveys a folder that is cut into several pieces, and a subfolder. Each batch of names hires a helper."""
    for module in ("system.stampers", "graph.survey"):
        monkeypatch.setattr(f"cook_rules.{module}.BATCH_NAMES", 4)
    monkeypatch.setattr(stampers, "_NAMES_A_HELPER", 4)
    monkeypatch.setattr(stampers, "usable_cores", lambda: 3)
    (tmp_path / "sub").mkdir()
    for name in (*(f"{number} é.bin" for number in range(20)), "sub/a.bin"):
        (tmp_path / name).write_text(name, "utf-8")
    return lambda: Survey(Request(str(tmp_path / "out/game.pak"), (Input(str(tmp_path)),), Options()))


def stamps_on_disk(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {(str(folder), path.relative_to(folder).as_posix()): stamp_of(stat(path)) for path in files}


def leave_all_to_helpers(monkeypatch):
    """This process would be done before one had started."""

    class Queue(stampers.queue.SimpleQueue):
        def get_nowait(self):
            raise stampers.queue.Empty

    monkeypatch.setattr(stampers.queue, "SimpleQueue", Queue)


def test_helpers_give_the_stamps_and_the_digest_that_one_process_gives(survey, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(stampers, "usable_cores", lambda: 1)
        alone = survey()
    leave_all_to_helpers(monkeypatch)
    monkeypatch.setattr(stampers, "stamp_files", None)
    helped = survey()
    assert dict(helped.files()) == stamps_on_disk(tmp_path)
    assert helped.digest() == alone.digest()


def test_the_batch_of_a_helper_that_dies_is_stamped_all_the_same(tmp_path, monkeypatch):
    (tmp_path / "a.bin").write_text("a")
    ready_then_gone = "import marshal, os; os.write(1, marshal.dumps([])); os.read(0, 1)"
    monkeypatch.setattr(stampers, "_BOOT", ready_then_gone)
    monkeypatch.setattr(stampers, "_NAMES_A_HELPER", 1)
    monkeypatch.setattr(stampers, "usable_cores", lambda: 2)
    leave_all_to_helpers(monkeypatch)
    surveyed = Survey(Request(str(tmp_path / "out/game.pak"), (Input(str(tmp_path)),), Options()))
    assert dict(surveyed.files()) == stamps_on_disk(tmp_path)


def test_a_survey_needs_no_helper_to_start(survey, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert dict(survey().files()) == stamps_on_disk(tmp_path)


def test_only_the_changed_files_differ_though_the_pieces_shift(survey, tmp_path):
    before, times = survey(), os.stat(tmp_path / "7 é.bin")
    (tmp_path / "3 é.bin").unlink()
    (tmp_path / "sub/new.bin").write_text("new")
    (tmp_path / "copy").write_text("7 é.BIN", "utf-8")
    os.utime(tmp_path / "copy", ns=(times.st_atime_ns, times.st_mtime_ns))
    os.replace(tmp_path / "copy", tmp_path / "7 é.bin")
    after = survey()
    assert {name for _, name in after.changes_since(before.packed())} == {"3 é.bin", "7 é.bin", "sub/new.bin"}
    assert after.digest() != before.digest()


def last_report(project, script):
    (project.root / "SConstruct").write_text(REPORT_AT_EXIT + SCONSTRUCT + script)
    return project.cook().out.splitlines()[-1].split()


@pytest.mark.real_scons
@pytest.mark.usefixtures("cold_start")
def test_a_cook_skips_its_teardown_and_imports_only_what_it_needs(project):
    script = 'Default(pak := env.Cook())\nenv.Ship("Game", pak)'
    for_workers_and_shipping = {"numpy", "PIL", "tarfile"}
    for_updates = {"msgspec", "sqlite3", "filelock"}
    for saved, needless in (
        (small_level(), for_workers_and_shipping - {"numpy"}),  # which measures the model that is placed
        ({"brick.png": image(noise(3))}, for_workers_and_shipping),
        ({}, for_workers_and_shipping | for_updates),
    ):
        report = last_report(project.write(saved), script)
        assert report[:2] == ["frozen", "True"]
        assert "cook_rules" in report
        assert not needless & set(report)


@pytest.mark.real_scons
@pytest.mark.parametrize("call", ["write_log()", "at_exit = write_log"])
@pytest.mark.usefixtures("cold_start")
def test_a_file_that_an_sconstruct_leaves_open_is_still_written(project, call):
    project.write({"a.bin": "a"})
    script = (
        f"env.Cook()\ndef write_log():\n  global log\n  (log := open('log.txt', 'w')).write('kept')\n{call}"
    )
    assert last_report(project, script)[:2] == ["frozen", "False"]
    assert (project.root / "log.txt").read_text() == "kept"
