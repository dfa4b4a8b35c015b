"""In watch mode, the pak and its overlay always read as a clean cook does."""

import os
import shutil

import pytest

from tests.support.project import Project, run, wait_until
from tests.support.samples import image, noise, rule, small_level
from tests.support.tools import posix_only
from tests.support.watching import Watch

pytestmark = pytest.mark.real_scons

SHOUTING = """
from cook_rules import AssetType

def cook(source, settings, uuids):
    return source.data.upper()

TYPE = AssetType(name="Shout", extensions=[".say"], payload_extension="say", cook=cook)
"""
HELD_UP_SHOUTING = """
import time
from pathlib import Path
from cook_rules import AssetType

def cook(source, settings, uuids):
    Path("started").touch()
    while not Path("go").exists():
        time.sleep(0.02)
    return source.data.upper()

TYPE = AssetType(name="Shout", extensions=[".say"], payload_extension="say", cook=cook)
"""
OWN_TYPE = "import shout\nenv.CookAssetType(shout.TYPE)\npak = env.Cook()\n"
GENERATED = """
made = env.Command("made/credits.txt", "credits.in", Copy("$TARGET", "$SOURCE"))
pak = env.Pak("out/game.pak", ["assets", made])
"""
ALIASES = """
env.Alias("cook", pak)
env.Alias("watch", env.CookWatch(pak))
env.Alias("check", env.CookCheck(pak))
"""


@pytest.fixture
def watching(project):
    """Starts `zcook watch` on these files."""
    started = []

    def start(files, *arguments):
        started.append(Watch(project.write(files), "zcook", "watch", "--json", "--output=out", *arguments))
        started[-1].next("watching")
        return started[-1]

    yield start
    for watch in started:
        watch.__exit__()


@pytest.fixture(scope="module")
def level(tmp_path_factory):
    """One watch for the tests that each make one change of their own."""
    project = Project(tmp_path_factory.mktemp("level")).write(small_level())
    with Watch(project) as project.watch:
        project.watch.next("watching")
        base = project.pak.read_bytes()
        yield project
        assert project.pak.read_bytes() == base


def payload(watch, path):
    return watch.live()[path][1]


def test_an_edit_names_only_the_asset_whose_bytes_changed(level):
    level.write({"brick.png": image(noise(8))})
    assert level.watch.next("overlay")["changed"] == [level.records["brick.png"]["uuid"]]


def test_a_deleted_file_is_named_as_removed(level):
    (level.assets / "notes.txt").unlink()
    assert level.watch.next("overlay")["removed"] == [level.records["notes.txt"]["uuid"]]


@pytest.mark.parametrize(
    "files",
    [
        {"brick.mat.json": {"normal_texture": "other.png"}},
        {"cook.toml": rule("*.png", mips=False)},
        {"more/deeper/a.txt": "a", "more/b.png": image(noise(3))},
    ],
    ids=["a reference", "a rule", "a new folder"],
)
def test_a_change_reads_as_a_clean_cook(level, files):
    level.write(files).watch.reaches(level.clean_contents())


@pytest.mark.parametrize(
    "broken", [b"not an image", image(noise(9))[:80]], ids=["in the scan", "in the cook"]
)
def test_a_broken_file_keeps_its_last_good_bytes_while_its_users_are_published(project, watching, broken):
    watch = watching(small_level())
    before = watch.live()
    project.write({"brick.png": broken})
    assert watch.next("error")["file"].endswith("brick.png")
    project.write({"brick.mat.json": {"base_color_texture": "brick.png", "roughness": 0.1}})
    assert watch.next("overlay")["changed"] == [str(before["brick.mat.json"][0])]
    assert watch.live()["brick.png"] == before["brick.png"]
    watch.reaches(project.write({"brick.png": image(noise(4))}).clean_contents())


def test_a_broken_file_that_the_roots_do_not_reach_is_no_error(project, watching):
    watch = watching(small_level(), "--roots=level.scene.json")
    project.write({"other.png": "broken", "brick.png": image(noise(5))})
    watch.reaches(project.clean_contents("roots=level.scene.json"))
    assert "error" not in [event["event"] for event in watch.seen]


def test_a_deleted_texture_stays_for_as_long_as_a_last_good_material_uses_it(project, watching):
    watch = watching(small_level())
    for name in ("brick.png", "notes.txt"):
        (project.assets / name).unlink()
    assert watch.next("overlay")["removed"] == [project.records["notes.txt"]["uuid"]]
    assert "brick.png" in watch.live()
    watch.reaches(project.write({"brick.mat.json": {}}).clean_contents())


def test_a_broken_cook_toml_keeps_the_last_good_rules(project, watching):
    watch = watching({"a.txt": "a", "b.txt": "b", "cook.toml": 'exclude = "b.txt"'})
    project.write({"cook.toml": "exclude = ", "a.txt": "new"})
    watch.next("overlay")
    assert {path: data for path, (_, data, _) in watch.live().items()} == {"a.txt": b"new"}


def test_a_watch_that_starts_on_a_broken_file_publishes_over_the_last_pak(project, watching):
    project.write({"a.txt": "a", "m.mat.json": {}}).cook()
    (project.out / ".cook/game.pak.graph").unlink()
    watch = watching({"a.txt": "new", "m.mat.json": "{"})
    assert (payload(watch, "a.txt"), payload(watch, "m.mat.json")) == (b"new", project.read("m.mat.json"))


def test_an_earlier_watchs_overlay_is_replaced_though_the_first_cook_fails(project, watching):
    earlier = watching({"a.txt": "a"})
    project.write({"a.txt": "abandoned"})
    earlier.next("overlay")
    earlier.__exit__()
    assert payload(watching({"a.txt": "a", "m.mat.json": "{"}), "a.txt") == b"a"


def test_it_outlives_a_deleted_store(project, watching):
    watch = watching({"a.txt": "a", "b.txt": "b"})
    project.write({"a.txt": "first"})
    watch.next("overlay")
    shutil.rmtree(project.out / ".cook")
    project.write({"b.txt": "second"})
    watch.next("overlay")
    assert (payload(watch, "a.txt"), payload(watch, "b.txt")) == (b"first", b"second")


def test_a_cap_evicts_old_saves_and_no_untouched_result(project, watching):
    watch = watching({f"{n}.bank": os.urandom(100_000) for n in range(3)}, "--store-size=450KB")
    for _ in range(4):
        project.write({"0.bank": os.urandom(100_000)})
        watch.next("overlay")
    assert project.cook("store_size=450KB").cooked == []
    assert project.store_size() < 450_000


def test_a_save_after_an_ordinary_cook_gives_an_event(project, watching):
    watch = watching({"a.txt": "a", "b.txt": "b"})
    project.write({"a.txt": "first"})
    watch.next("overlay")
    project.cook()
    project.write({"b.txt": "second"})
    assert watch.next("overlay")["changed"] == [project.records["b.txt"]["uuid"]]


def test_an_edit_in_a_chunk_can_be_undone_after_an_ordinary_cook(project, watching):
    watch = watching({"a.txt": "a", "far.txt": "old", "cook.toml": rule("far.txt", chunk="far")})
    project.write({"far.txt": "new"})
    watch.next("overlay")
    project.cook()
    project.write({"far.txt": "old"})
    watch.next("overlay")
    assert payload(watch, "far.txt") == b"old"


@posix_only()
@pytest.mark.parametrize(("link", "target", "path"), [("a.txt", "a.txt", "a.txt"), ("in", "", "in/a.txt")])
def test_a_save_behind_a_link_is_seen(project, watching, link, target, path):
    project.write({"../outside/a.txt": "old"})
    (project.assets / link).symlink_to(project.root / "outside" / target)
    watch = watching({})
    project.write({"../outside/a.txt": "new"})
    watch.next("overlay")
    assert payload(watch, path) == b"new"


@pytest.mark.parametrize(
    "remove", [shutil.rmtree, lambda old: old.rename(old.with_name("old"))], ids=["deleted", "moved"]
)
def test_an_asset_folder_that_is_replaced_is_still_watched(project, watching, remove):
    watch = watching({"a.txt": "a"})
    uuid = watch.live()["a.txt"][0]
    remove(project.assets)
    for text in (b"replaced", b"saved"):
        project.write({"a.txt": text})
        watch.reaches({"a.txt": (uuid, text, [])})


@posix_only()
@pytest.mark.usefixtures("cold_start")
def test_the_next_ordinary_cook_removes_the_overlay(project, watching):
    watch = watching({"a.txt": "a"})
    project.write({"a.txt": "new"})
    watch.next("overlay")
    watch.process.terminate()
    assert watch.process.wait() == 0
    project.cook()
    assert not (project.out / "game-overlay.pak").exists()


def test_a_rename_that_changes_only_letter_case_leaves_one_asset(project, watching):
    watch = watching({"ui/icon.txt": "a"})
    for old, new, path in (("ui/icon.txt", "ui/Icon.txt", "ui/Icon.txt"), ("ui", "UI", "UI/Icon.txt")):
        # Wine ignores such a rename if it is made in one step.
        (project.assets / old).rename(project.root / "aside").rename(project.assets / new)
        while list(watch.live()) != [path]:
            watch.next("overlay")
    assert "error" not in [event["event"] for event in watch.seen]


def test_a_burst_of_saves_is_published_whole(project, watching):
    watch = watching({"a.txt": "a"})
    project.write({f"{n}.txt": str(n) for n in range(300)})
    while len(watch.live()) < 301:
        watch.next("overlay")


def own_build(project, script):
    project.write({"a.say": "hello", "../shout.py": SHOUTING, "../credits.in": "Ann"}).script(
        script + ALIASES
    )
    return project


def test_scons_watch_cooks_with_the_builds_own_type(project):
    with Watch(own_build(project, OWN_TYPE), "scons", "watch") as watch:
        watch.next("watching")
        project.write({"a.say": "again"})
        watch.next("overlay")
        assert (project.read("a.say"), payload(watch, "a.say")) == (b"HELLO", b"AGAIN")


def test_scons_watch_generates_a_source_again_and_leaves_true_signatures(project):
    with Watch(own_build(project, GENERATED), "scons", "watch") as watch:
        watch.next("watching")
        project.write({"../credits.in": "Ann and Bo"})
        watch.next("overlay")
        assert payload(watch, "credits.txt") == b"Ann and Bo"
    project.write({"../credits.in": "Ann"}).cook("cook")
    assert project.read("credits.txt") == b"Ann"


def test_scons_check_passes_a_right_pak_and_fails_a_stale_one(project):
    own_build(project, OWN_TYPE).cook("cook")
    assert "all as a fresh cook makes them" in project.cook("check").out
    assert "a.say differs from a fresh cook" in project.write({"a.say": "new"}).cook("check", code=1).err
    assert project.read("a.say") == b"HELLO"


@pytest.mark.parametrize(
    ("script", "keeps_store", "difference"),
    [
        (OWN_TYPE, True, "asset types"),
        (OWN_TYPE, False, "asset types"),
        (GENERATED, True, "sources"),
        (GENERATED, False, "sources"),
        ('pak = env.Cook(mips=False, stamp="7")', True, "settings, stamp"),
    ],
    ids=["type", "type, no store", "generated", "generated, no store", "settings"],
)
def test_zcook_refuses_a_pak_that_an_sconstruct_made_differently(project, script, keeps_store, difference):
    own_build(project, script).cook("cook")
    before = project.pak.read_bytes()
    if not keeps_store:
        shutil.rmtree(project.out / ".cook")
    for command in ("watch", "check"):
        (error,) = run("zcook", command, "--output=out", cwd=project.root, code=2).errors
        assert f"an SConstruct cooked it with other {difference}" in error
    assert project.pak.read_bytes() == before


def test_a_running_zcook_watch_leaves_a_builds_pak_alone(project, watching):
    watch = watching({"a.txt": "a"})
    own_build(project, OWN_TYPE).cook("cook")
    project.write({"a.txt": "new"})
    assert "an SConstruct cooked it" in watch.next("error")["message"]
    assert payload(watch, "a.say") == b"HELLO"


def test_a_zcook_watch_that_waited_for_a_build_leaves_its_pak_alone(project, watching):
    watch = watching({"a.txt": "a", "a.say": "hello"})
    project.write({"../shout.py": HELD_UP_SHOUTING}).script(OWN_TYPE + ALIASES)
    with project.start("scons", "cook") as build:
        try:
            wait_until((project.root / "started").exists)
            project.write({"a.txt": "new"})
            assert "Waiting for another cook" in watch.next("note")["message"]
        finally:
            (project.root / "go").touch()
        build.communicate()
    assert "an SConstruct cooked it" in watch.next("error")["message"]
    assert payload(watch, "a.say") == b"HELLO"
