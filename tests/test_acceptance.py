"""The engine's six acceptance tests and its smoke test, and the container as the engine knows it."""

import hashlib
import json
import re
import struct
import uuid

import lz4.block
import pytest

from pakformat import Mount, WrongPak
from pakformat.container.manifest import decode_manifest, encode_manifest
from pakformat.payloads import load_scene
from tests.support.samples import TRIANGLE_OBJ, image, noise, sidecar, small_level

pytestmark = pytest.mark.real_scons


@pytest.mark.usefixtures("cold_start")
def test_an_asset_with_an_unchanged_hash_is_not_recooked(project):
    first = project.write(small_level()).cook()
    assert re.fullmatch(r"Cook complete — 7 assets, 7 re-cooked, game\.pak \([\d.]+ KB\)", first.summary)
    before = project.pak.stat()
    for _ in ("the same bytes saved again", "nothing touched"):
        assert "7 assets, 0 re-cooked" in project.cook().summary
        project.write(small_level())
    assert (project.pak.stat().st_mtime_ns, project.pak.stat().st_ino) == (before.st_mtime_ns, before.st_ino)


def test_a_texture_recooks_its_material_and_scene_and_nothing_else(project):
    project.write(small_level()).cook()
    result = project.write({"brick.png": image(noise(9))}).cook()
    assert result.cooked == ["brick.png", "brick.mat.json", "level.scene.json"]


def test_a_texture_is_cooked_before_a_mesh_that_depends_on_it(project):
    model = "mtllib a.mtl\nusemtl M\n" + TRIANGLE_OBJ
    files = {"a.obj": model, "a.mtl": "newmtl M\nmap_Kd z.png", "z.png": image(noise(1, 512))}
    assert project.write(files).cook("-j4").cooked == [
        "z.png",
        "a.obj#material/M",
        "a.obj#mesh/Wall",
        "a.obj",
    ]


def test_ordering_needs_no_recursion_and_a_cycle_is_spelled_out(project):
    chain = {f"{n}.scene.json": {"entities": [{"mesh": f"{n + 1}.scene.json"}]} for n in range(1500)}
    assert "1501 re-cooked" in project.write(chain | {"1500.scene.json": {"entities": []}}).cook().summary
    result = project.write({"1500.scene.json": {"entities": [{"mesh": "1499.scene.json"}]}}).cook(code=1)
    assert "1499.scene.json -> 1500.scene.json -> 1499.scene.json" in result.err


def test_deadbeef_lies_at_its_entrys_offset(project):
    project.write({"beef.dat": bytes.fromhex("DEADBEEF")}).cook()
    data = project.pak.read_bytes()
    assert data[:4] == b"GKPZ"
    assert struct.unpack_from("<IHHI", data) == (0x5A504B47, 1, 0, 1)
    offset, size, flags = struct.unpack_from("<QIH", data, 36)
    assert (data[offset : offset + size].hex(), flags, offset % 16) == ("deadbeef", 0, 0)


def test_an_unknown_importer_exits_2_and_is_named(project):
    result = project.write({"a.voxel": "x", "a.voxel.meta": sidecar(1, "VoxelImporter")}).cook(code=2)
    assert "'VoxelImporter' for a.voxel" in result.err
    assert not project.pak.exists()


def test_a_manifest_survives_save_and_load(project):
    project.write(small_level()).cook()
    text = (project.out / "game.pak.manifest.json").read_bytes()
    assert encode_manifest(decode_manifest(text, "it")) == text
    records = project.records
    assert records["brick.png"]["sha256"] == hashlib.sha256(small_level()["brick.png"]).hexdigest()
    assert records["brick.png"]["uuid"] == str(uuid.uuid5(uuid.NAMESPACE_URL, "brick.png"))
    assert records["brick.mat.json"]["dependencies"] == [records["brick.png"]["uuid"]]
    assert records["wall.obj#mesh/Wall"]["uuid"] == str(
        uuid.uuid5(uuid.UUID(records["wall.obj"]["uuid"]), "mesh/Wall")
    )
    with pytest.raises(WrongPak, match="version 2"):
        decode_manifest(text.replace(b'"version":1', b'"version":2'), "it")


@pytest.mark.usefixtures("cold_start")
def test_smoke_a_mounted_scene_has_its_entity_names(project):
    project.write(small_level()).cook("platform=Mobile_Vulkan")
    with Mount("/pak", platform="mobile").add(project.pak) as mount:
        (entity,) = load_scene(mount.read("/pak/level.scene.json")).entities
        assert (entity.name, mount.entry(entity.material).path) == ("Wall é", "brick.mat.json")


def test_a_reader_that_knows_only_header_table_and_manifest_reads_it_all(project):
    project.write(small_level() | {"copy.txt": small_level()["notes.txt"]}).cook()
    data = project.pak.read_bytes()
    count, manifest_offset = struct.unpack_from("<IQ", data, 8)
    assert data[manifest_offset:] == (project.out / "game.pak.manifest.json").read_bytes() + b"\0"
    records = {record["uuid"]: record for record in json.loads(data[manifest_offset:-1])["records"]}
    rows = list(struct.iter_unpack("<16sQIHH", data[20 : 20 + 32 * count]))
    assert rows == sorted(rows)
    payloads, offsets = {}, {}
    for raw, offset, size, flags, zero in rows:
        record = records[str(uuid.UUID(bytes=raw))]
        assert (record["offset"], record["size"], zero, offset % 16) == (offset, size, 0, 0)
        stored = data[offset : offset + size]
        payloads[record["path"]] = lz4.block.decompress(stored) if flags & 1 else stored
        offsets[record["path"]] = offset
        assert not flags or size <= 0.95 * len(payloads[record["path"]])
    assert payloads["notes.txt"] == b"notes " * 50
    assert payloads["brick.png"].startswith(b"\xabKTX 20")
    assert offsets["copy.txt"] == offsets["notes.txt"]
    assert str(project.root).encode() not in data


@pytest.mark.usefixtures("cold_start")
def test_jobs_and_the_checkouts_path_change_no_byte(project):
    project.write(small_level() | {"large.png": image(noise(3, 700, 4))}).cook("-j1")
    assert project.pak.read_bytes() == project.clean_pak("-j4")
