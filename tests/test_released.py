"""What was written against a release, or stored by it, keeps working; and its readers refuse a new payload.

Each folder of `released` is a project, and its `cooked` folder is what a release made of it: `zpkg1` is commit
5f5838c's, and `blocks` is 9821410's. `update.pak` patches `game.pak` to `updated.pak`. `contents.json` is what
9821410's loaders gave for each asset, with arrays as hashes. `differences` has a pak and its patch for each preset,
as 2.0.0 writes them. Never make these again.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
from uuid import UUID

import numpy as np
import pytest

from codegen.outputs import all_layouts
from pakformat import Mount, Pak, payloads
from pakformat.container.manifest import decode_manifest
from pakformat.schema.kinds import KINDS
from tests.support.clips import by_the_specification
from tests.support.paks import write_pak, write_release
from tests.support.project import environment, run, zpkg
from tests.support.readers import read_in_c
from tests.support.releases import mounted
from tests.support.schema import numbers_in_python
from tests.support.tools import ROOT, compile_c, missing, posix_only
from tests.support.watching import contents
from zpkg_tools.paks.chunks import base_of, family_of

RELEASED = ROOT / "tests/released"
LAST_RELEASE = "9821410"
PAKS = [("zpkg1", "game.pak"), ("zpkg1", "game.ice.pak"), ("zpkg1", "extra.pak"), ("blocks", "game.pak")]
FRAMED_KINDS = {"mesh", "material", "scene", "animation", "reflection", "atlas"}
each_pak = pytest.mark.parametrize(("project", "name"), PAKS)
each_project = pytest.mark.parametrize("project", ["zpkg1", "blocks"])


def stored(project, name):
    return RELEASED / project / "cooked" / name


def load(pak, path):
    return getattr(payloads, f"load_{pak.entry(path).kind}", bytes)(pak.read(path))


def recorded(project, name):
    return json.loads(stored(project, "contents.json").read_bytes())[name]


def as_recorded(value, record):
    """The attributes of a loaded value that a release's had, in the form of `contents.json`."""
    if isinstance(value, np.ndarray):
        return f"{value.shape} {hashlib.sha256(value.tobytes()).hexdigest()[:12]}"
    if isinstance(value, bytes | memoryview):
        return hashlib.sha256(value).hexdigest()[:12]
    if isinstance(record, dict):
        return {name: as_recorded(getattr(value, name), inner) for name, inner in record.items()}
    if isinstance(record, list):
        # A record gains fields at its end.
        value = value[: len(record)] if hasattr(value, "_fields") else value
        return [as_recorded(*pair) for pair in zip(value, record, strict=True)]
    return str(value) if isinstance(value, UUID) else value


@pytest.mark.parametrize("preset", ["default", "small"])
def test_stored_differences_mount_and_apply(c_reader, tmp_path, preset):
    """If this fails, a compressor has changed its bytes. Stored patches then need the earlier one."""
    paks = [stored("differences", name) for name in (f"{preset}.pak", f"{preset}-update.pak")]
    zpkg("apply", *paks, "-o", tmp_path / "new.pak")
    with Pak(tmp_path / "new.pak") as new:
        expected = {entry.path: new.read(entry.uuid) for entry in new}
    assert expected["whole.txt"].startswith(b"one more line")
    assert mounted(c_reader, paks, list(expected)) == expected


@each_pak
def test_a_stored_pak_and_its_manifest_are_undamaged(project, name):
    zpkg("verify", stored(project, name))
    with Pak(stored(project, name)) as pak:
        beside = decode_manifest(stored(project, f"{name}.manifest.json").read_bytes(), name)
        assert [(r.uuid, r.stored_sha256) for r in beside.records] == [
            (r.uuid, r.stored_sha256) for r in pak.manifest.records
        ]


@each_pak
def test_python_reads_what_the_release_read(project, name):
    expected = recorded(project, name)
    with Pak(stored(project, name)) as pak:
        found = {e.path: [e.kind, as_recorded(load(pak, e.path), expected[e.path][1])] for e in pak}
    assert found == expected


@posix_only()
@each_pak
def test_c_reads_the_same_entries_and_fields(c_reader, fields_in_c, project, name):
    with Pak(stored(project, name)) as pak:
        contents, kinds = {e.path: pak.read(e.uuid) for e in pak}, [e.kind for e in pak]
    assert read_in_c(c_reader, [pak.path], contents) == list(contents.values())
    codes = read_in_c(c_reader, [pak.path], [f"{path}\tkind" for path in contents])
    assert [KINDS[code] for (code,) in codes] == kinds
    layouts = {layout.magic + bytes([layout.first_version]): layout for layout in all_layouts()}
    for kind, payload in zip(kinds, contents.values(), strict=True):
        if kind in FRAMED_KINDS:
            layout = layouts[payload[:5]]
            assert fields_in_c.numbers(layout, payload) == numbers_in_python(layout, payload)


@posix_only()
def test_both_readers_list_what_a_stored_asset_uses(c_reader):
    with Pak(stored("blocks", "game.pak")) as pak:
        used = pak.dependencies("level.scene.json")
        assert {pak.entry(uuid).path for uuid in used} == {"hero.glb", "paint.mat.json", "step-pcm.wav"}
    assert read_in_c(c_reader, [pak.path], ["level.scene.json\tuses"]) == [b"".join(u.bytes for u in used)]


@each_project
def test_a_stored_patch_applies(project, tmp_path):
    zpkg("apply", stored(project, "game.pak"), stored(project, "update.pak"), "-o", tmp_path / "new")
    assert (tmp_path / "new").read_bytes() == stored(project, "updated.pak").read_bytes()


@posix_only()
@each_project
def test_a_stored_patch_mounts_in_both_readers(c_reader, project):
    chunks = [stored(project, "game.ice.pak")] if project == "zpkg1" else []
    layers = [stored(project, "game.pak"), *chunks, stored(project, "update.pak")]
    with Mount().add(stored(project, "updated.pak"), *chunks) as updated:
        expected = {entry.path: updated.read(entry.uuid) for entry in updated}
    with Mount("/pak", platform="pc", stamp="build-1").add(*layers) as mount:
        assert {entry.path: mount.read(entry.path) for entry in mount} == expected
    assert read_in_c(c_reader, layers, expected) == list(expected.values())


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    """The released projects, cooked by today's code."""
    root = shutil.copytree(RELEASED, tmp_path_factory.mktemp("today") / "released")
    said = run("scons", "strict=1", "cook", "ship", cwd=root / "zpkg1").out
    assert "made file hello.dlg" in said
    assert "hero.glb: note: mesh/Body: some vertices follow more than four joints" in said
    run("scons", "-j2", "cook", cwd=root / "blocks")
    return root


@each_project
@pytest.mark.parametrize("step", [1, -1], ids=["to today's", "and back"])
def test_a_patch_leads_from_a_stored_release(today, project, step, tmp_path):
    old, new = [stored(project, "game.pak"), today / project / "out/game.pak"][::step]
    zpkg("patch", old, new, "-o", patch := tmp_path / "patch")
    assert contents(*family_of(old), patch) == contents(*family_of(new))
    for pak in family_of(old):
        shutil.copyfile(pak, tmp_path / pak.name)
    zpkg("apply", tmp_path / "game.pak", patch, "-o", tmp_path / "game.pak")
    assert [pak.read_bytes() for pak in family_of(tmp_path / "game.pak")] == [
        pak.read_bytes() for pak in family_of(new)
    ]


def poses(clip):
    times = np.linspace(-1, clip.duration + 1, 41)
    channels = [
        (c.node_name, c.node, c.path, by_the_specification(c, times).round(9).tolist()) for c in clip.channels
    ]
    return clip.name, clip.extras, clip.duration, channels


def meaning(path, contents):
    """All that a game sees of a pak. A texture's blocks may change or be left off, and a clip's keys but not its poses."""
    with Pak(path) as pak:
        assets = {}
        for entry in pak:
            value = load(pak, entry.path)
            if entry.kind == "texture" and (was := contents[entry.path][1]["format"]) != "rgba8":
                name = was if value.format == "rgba8" else value.format
                value = (name, value.srgb, value.alpha, value.width, len(value.levels))
            elif entry.kind == "animation":
                value = poses(value)
            else:
                value = as_recorded(value, contents[entry.path][1])
            assets[entry.path] = (
                entry.uuid,
                entry.kind,
                entry.extension,
                pak.dependencies(entry.uuid),
                value,
            )
    with Pak(base_of(path)) as base:
        return base.platform, base.stamp, base.manifest.chunks, assets


@each_pak
def test_a_stored_project_cooks_to_the_same_assets(today, project, name):
    contents = recorded(project, name)
    assert meaning(today / project / "out" / name, contents) == meaning(stored(project, name), contents)


@pytest.mark.parametrize("name", ["icon.ktx2", "empty.spv"])
def test_a_released_one_asset_builder_gives_the_same_file(today, name):
    assert (today / "zpkg1/out" / name).read_bytes() == stored("zpkg1", name).read_bytes()


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("body.mesh", "hero.glb#mesh/Body"),
        ("brick.mat", "brick.mat.json"),
        ("level.scene", "level.scene.json"),
    ],
)
def test_a_released_one_asset_builder_gives_the_same_asset(today, name, path):
    kind, record = recorded("zpkg1", "game.pak")[path]
    for file in (today / "zpkg1/out" / name, stored("zpkg1", name)):
        assert as_recorded(getattr(payloads, f"load_{kind}")(file.read_bytes()), record) == record


def test_a_released_ship_call_stages_the_same_files(today):
    with tarfile.open(today / "zpkg1/dist/Game.tar.gz") as archive:
        assert archive.getnames() == ["Game/assets/output.ice.pak", "Game/assets/output.pak", "Game/game.cfg"]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """A folder with the last release's readers and examples."""
    folder = tmp_path_factory.mktemp("release")
    command = ["git", "archive", "-o", folder / "release.tar", LAST_RELEASE, "pakformat", "examples"]
    if subprocess.run(command, cwd=ROOT).returncode:
        missing(f"the commit {LAST_RELEASE} (run git fetch --unshallow)")
    with tarfile.open(folder / "release.tar") as files:
        files.extractall(folder, filter="data")
    return folder


@posix_only()
@pytest.mark.parametrize("example", ["embedded_game", "lua_scripts", "packed_maps"])
def test_a_released_example_builds_unchanged(release, example):
    assert "Cook complete" in run("scons", "-j2", cwd=release / "examples" / example).out


@pytest.fixture(scope="module")
def new_payloads(today):
    with Pak(today / "blocks/out/game.pak") as pak:
        found = [(entry.kind, pak.read(entry.uuid)) for entry in pak if entry.kind in FRAMED_KINDS]
    assert {kind for kind, _ in found} == FRAMED_KINDS
    return found


LOAD_EACH = """
import json, sys
from pakformat import WrongPak, payloads
assert payloads.__file__.startswith(sys.argv[1])
for kind, payload in json.load(sys.stdin):
    try:
        print(getattr(payloads, f"load_{kind}")(bytes.fromhex(payload)))
    except WrongPak as error:
        print(error)
"""


@posix_only()
def test_the_releases_patches_of_single_paks_keep_an_asset_that_moves(release, c_reader, tmp_path):
    builds = [
        ({"stays": b"1", "moves": b"m"}, {"far": b"1"}),
        ({"stays": b"2"}, {"far": b"2", "moves": b"m"}),
    ]
    for number, (base, chunk) in enumerate(builds):
        write_pak(tmp_path / f"v{number}.pak", base, index=1, chunks=["dlc"])
        write_pak(tmp_path / f"v{number}.dlc.pak", chunk, index=1)
    script = "import sys; from pakformat.commands.main import main; sys.exit(main())"
    for ending in (".pak", ".dlc.pak"):
        old, new, patch = (tmp_path / f"{name}{ending}" for name in ("v0", "v1", "patch"))
        run(
            sys.executable,
            "-c",
            script,
            "patch",
            old,
            new,
            "-o",
            patch,
            cwd=release,
            env=environment(PYTHONPATH=release),
        )
    layers = [tmp_path / name for name in ("v0.pak", "v0.dlc.pak", "patch.dlc.pak", "patch.pak")]
    expected = builds[1][0] | builds[1][1]
    assert mounted(c_reader, layers, list(expected)) == expected
    today = write_release(tmp_path / "today", {"stays": b"3"}, dlc={"moves": b"m"})
    zpkg("patch", tmp_path / "v1.pak", today, "-o", latest := tmp_path / "latest.pak")
    assert mounted(c_reader, [*layers, latest], list(expected)) == {"stays": b"3", "moves": b"m"}


def test_the_released_pakformat_refuses_a_new_pak(release, today):
    script = (
        "import sys, pakformat\ntry: pakformat.Pak(sys.argv[1])\nexcept pakformat.WrongPak as e: print(e)"
    )
    env = environment(PYTHONPATH=release)
    said = run(sys.executable, "-c", script, today / "blocks/out/game.pak", cwd=release, env=env).out
    assert "index version 2 is not known here; cook it again" in said


def test_the_released_pakformat_refuses_a_new_payload(release, new_payloads):
    given = json.dumps([(kind, payload.hex()) for kind, payload in new_payloads]).encode()
    env = environment(PYTHONPATH=release)
    said = run(sys.executable, "-c", LOAD_EACH, release, cwd=release, env=env, input=given).out.splitlines()
    assert [line.partition(" is ")[2] for line in said] == ["not known here; cook it again"] * len(
        new_payloads
    )


@posix_only()
def test_the_released_header_refuses_a_new_payload(release, new_payloads):
    program = compile_c("released.c", release / "released", f"-I{release / 'pakformat/include'}")
    said = {run(program, kind, input=payload).out for kind, payload in new_payloads}
    assert said == {"it was cooked for another format version; cook it again"}
