"""What was written against a release, or stored by it, keeps working; and its readers read today's paks.

`released/zpkg1` is a project, and its `cooked` folder is what commit 5f5838c made of it. `updated.pak` is
that commit's cook after `notes.txt` was changed and `other.png` deleted. Never make these again.
"""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tarfile
from dataclasses import replace

import numpy as np
import pytest

from pakformat import Mount, Pak, payloads
from pakformat.container.manifest import decode_manifest
from pakformat.payloads.animation import Animation, Channel
from tests.support.clips import as_glb, by_the_specification, rig
from tests.support.project import Project, environment, run
from tests.support.readers import read_in_c
from tests.support.samples import atlas, rich_model, rule, solid
from tests.support.tools import ROOT, compile_c, missing, posix_only
from zpkg_tools.paks.verify import find_damage

RELEASE = "5f5838c"
PROJECT = ROOT / "tests/released/zpkg1"
STORED = PROJECT / "cooked"
PAKS = ("game.pak", "game.ice.pak", "extra.pak")
LOAD_ALL = """
import sys
from pakformat import Pak, payloads
assert payloads.__file__.startswith(sys.argv[1])
for entry in (pak := Pak(sys.argv[2])):
    getattr(payloads, f"load_{entry.kind}", bytes)(pak.read(entry.uuid))
print(len(pak))
"""
PRINT_CLIP = """
import json, sys
from pakformat import Pak, WrongPak, payloads
try:
    clip = payloads.load_animation(Pak(sys.argv[1]).read(sys.argv[2]))
    print(json.dumps([clip.duration, [[c.times.tolist(), c.values.ravel().tolist()] for c in clip.channels]]))
except WrongPak as error:
    print(error)
"""


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    """The released project, cooked and shipped by today's code."""
    root = shutil.copytree(PROJECT, tmp_path_factory.mktemp("today") / "game")
    said = run("scons", "strict=1", "cook", "ship", cwd=root).out
    assert "made file hello.dlg" in said
    assert "hero.glb: note: some vertices follow more than four joints" in said
    return root


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """A folder with the release's own `pakformat` and `zpkg.h`."""
    folder = tmp_path_factory.mktemp("release")
    archive = folder / "release.tar"
    if subprocess.run(["git", "archive", "-o", archive, RELEASE, "pakformat"], cwd=ROOT).returncode:
        missing(f"the commit {RELEASE} (run git fetch --unshallow)")
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    return folder


def released_python(release, code, *arguments):
    return run(sys.executable, "-c", code, *arguments, cwd=release, env=environment(PYTHONPATH=release))


def released_zpkg(release, *arguments):
    return released_python(release, "from pakformat.cli import main; exit(main())", *arguments)


def poses(clip):
    times = np.linspace(-1, clip.duration + 1, 41)
    channels = [
        (c.node_name, c.node, c.path, by_the_specification(c, times).round(9).tolist()) for c in clip.channels
    ]
    return clip.name, clip.extras, clip.duration, channels


def meaning(path):
    """All that a game sees of a pak. A texture's blocks may change, and a clip's keys but not its poses."""
    with Pak(path) as pak:
        assets = {}
        for record in pak.manifest.records:
            payload = pak.read(record.uuid)
            if record.kind == "texture" and (texture := payloads.load_texture(payload)).format != "rgba8":
                payload = (texture.vk_format, texture.alpha, texture.width, [*map(len, texture.levels)])
            if record.kind == "animation":
                payload = poses(payloads.load_animation(payload))
            assets[record.path] = (record.uuid, record.kind, record.extension, record.dependencies, payload)
        return pak.platform, pak.stamp, pak.manifest.chunks, assets


@pytest.mark.parametrize("name", PAKS)
def test_a_released_project_cooks_to_the_same_assets(today, name):
    assert meaning(today / "out" / name) == meaning(STORED / name)


@pytest.mark.parametrize("name", ["icon.ktx2", "body.mesh", "brick.mat", "level.scene", "empty.spv"])
def test_a_released_one_asset_builder_gives_the_same_file(today, name):
    assert (today / "out" / name).read_bytes() == (STORED / name).read_bytes()


def test_a_released_ship_call_stages_the_same_files(today):
    with tarfile.open(today / "dist/Game.tar.gz") as archive:
        assert archive.getnames() == ["Game/assets/output.ice.pak", "Game/assets/output.pak", "Game/game.cfg"]


@pytest.mark.parametrize("name", PAKS)
def test_a_released_pak_and_its_manifest_open_whole(name):
    assert "all sound" in run("zpkg", "verify", STORED / name).out
    beside = decode_manifest((STORED / f"{name}.manifest.json").read_bytes(), name)
    with Pak(STORED / name) as pak:
        assert beside == pak.manifest
        for record in beside.records:
            stored = (STORED / name).read_bytes()[record.offset :][: record.size]
            assert hashlib.sha256(stored).hexdigest() == record.stored_sha256
            assert getattr(payloads, f"load_{record.kind}", bytes)(pak.read(record.uuid)) is not None


def test_a_released_patch_applies(tmp_path):
    run("zpkg", "apply", STORED / "game.pak", STORED / "update.pak", "-o", tmp_path / "new.pak")
    assert (tmp_path / "new.pak").read_bytes() == (STORED / "updated.pak").read_bytes()


@posix_only()
def test_a_released_base_chunk_and_patch_mount_in_both_readers(tmp_path, c_reader):
    layers = [STORED / name for name in ("game.pak", "game.ice.pak", "update.pak")]
    with Mount("/pak", platform="pc", stamp="build-1") as mount:
        for layer in layers:
            mount.add(layer)
        contents = {entry.path: mount.read(entry.path) for entry in mount}
    assert contents["notes.txt"] == b"patched"
    assert "other.png" not in contents
    assert "ice/floor.png" in contents
    assert read_in_c(c_reader, layers, contents) == list(contents.values())


@pytest.mark.parametrize("name", PAKS[:2])
def test_the_released_pakformat_reads_todays_pak(today, release, name):
    pak = today / "out" / name
    assert "all sound" in released_zpkg(release, "verify", pak).out
    records = json.loads((STORED / f"{name}.manifest.json").read_bytes())["records"]
    assert int(released_python(release, LOAD_ALL, release, pak).out) == len(records)


def test_the_released_pakformat_applies_todays_patch(today, release, tmp_path):
    new = today / "out/game.pak"
    run("zpkg", "patch", STORED / "updated.pak", new, "-o", tmp_path / "patch")
    released_zpkg(release, "apply", STORED / "updated.pak", tmp_path / "patch", "-o", tmp_path / "new")
    with Pak(tmp_path / "new") as applied, Pak(new) as pak:  # it leaves out the index's lists of dependencies
        assert (applied.manifest, find_damage(applied)) == (pak.manifest, [])
        assert [applied.dependencies(e.uuid) for e in pak] == [pak.dependencies(e.uuid) for e in pak]


def test_the_released_pakformat_skips_meshlets_and_takes_an_atlas_for_a_file(project, release):
    settings = rule("*", meshlets=True) + atlas("s.atlas", "*.png")
    project.write({"a.glb": rich_model().glb(), "b.png": solid((1, 2, 3)), "cook.toml": settings}).cook()
    assert project.load("s.atlas").sprites
    assert project.load("a.glb#mesh/Body").primitives[0].lods[0].meshlets
    assert int(released_python(release, LOAD_ALL, release, project.pak).out) > 0


@pytest.fixture(scope="module")
def reader(release):
    """The driver is the release's too, as today's may call what that header lacks."""
    for name in ("read.c", "exercise.h"):
        source = subprocess.check_output(["git", "show", f"{RELEASE}:tests/c/{name}"], cwd=ROOT)
        (release / name).write_bytes(source)
    return compile_c(release / "read.c", release / "read", f"-I{release / 'pakformat/include'}")


@posix_only()
def test_the_released_readers_skip_references(project, release, reader):
    named = {"references": {"next": "a.scene.json", "paint": "b.mat.json"}}
    files = {"a.scene.json": named | {"entities": [named]}, "b.mat.json": named}
    project.write(files).cook()
    assert int(released_python(release, LOAD_ALL, release, project.pak).out) == 2
    assert read_in_c(reader, [project.pak], files) == [*map(project.read, files)]


@posix_only()
def test_the_released_header_reads_todays_paks(today, reader):
    layers = [today / "out" / name for name in PAKS[:2]]
    with Mount().add(layers[0]).add(layers[1]) as mount:
        contents = {entry.path: mount.read(entry.path) for entry in mount}
    assert read_in_c(reader, layers, contents) == list(contents.values())


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """One clip, cooked plain and packed. Its longest channel is constant."""
    entities, channels = rig(1, joints=3)
    channels.append(Channel("Root", 0, "translation", "linear", np.float32([0, 4, 9]), np.ones((3, 3), "f4")))
    files = dict.fromkeys(("plain.glb", "packed.glb"), as_glb(entities, channels))
    project = Project(tmp_path_factory.mktemp("clips")).write(
        files | {"cook.toml": rule("packed*", tolerance=0.001)}
    )
    project.cook()
    return project, Animation("Move", "", channels)


@pytest.fixture(scope="module", params=["pakformat", pytest.param("zpkg.h", marks=posix_only())])
def released_clip_reader(request, clips, release):
    """Prints a clip's duration and keys as JSON, or why it is refused."""
    project, _ = clips
    if request.param == "pakformat":
        return lambda path: released_python(release, PRINT_CLIP, project.pak, path).out
    program = compile_c("keys.c", release / "keys", f"-I{release / 'pakformat/include'}")
    return lambda path: run(program, input=project.read(path)).out


def test_a_released_reader_gets_the_same_poses_from_collapsed_channels(clips, released_clip_reader):
    _, source = clips
    duration, keys = json.loads(released_clip_reader("plain.glb#animation/Move"))
    channels = [
        replace(channel, times=np.float32(times), values=np.float32(values).reshape(len(times), -1))
        for channel, (times, values) in zip(source.channels, keys, strict=True)
    ]
    assert (duration, len(channels[-1].times)) == (9, 1)
    assert poses(replace(source, channels=channels)) == poses(source)


def test_a_released_reader_refuses_a_packed_clip(released_clip_reader):
    assert re.fullmatch(r".* version.*; cook it again\s*", released_clip_reader("packed.glb#animation/Move"))
