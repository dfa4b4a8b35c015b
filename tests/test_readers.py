"""The Python and C readers, held to the same answers."""

import io
import json
import random
import struct
import subprocess
import uuid
import zlib
from concurrent.futures import ThreadPoolExecutor

import lz4.block
import pytest

from pakformat import AssetNotFound, DamagedPak, Mount, Pak, PakError, WrongPak
from pakformat.payloads.scene import encode_scene, load_scene
from pakformat.schema.scene import Swap, Variant
from tests.support.catalogues import RUSSIAN, catalogue
from tests.support.catalogues import entry as message
from tests.support.fonts import font
from tests.support.mutation import mend, mutate
from tests.support.project import Project, zpkg
from tests.support.readers import exercise_pak, exercise_payload, read_in_c
from tests.support.samples import atlas, rich_model, rule, sidecar, solid
from tests.support.tools import SANITIZE, compile_c, posix_only
from zpkg_tools.payload_facts import describe_scene

pytestmark = posix_only()

FILES = {"ui/Écran Σ.txt": "screen " * 30, "a/b.txt": "inner", "b.txt": "outer", "empty": ""}
FOLDERS = ("out", "zstd", "gdeflate", "none")
NOT_FOUND = "no such asset"


@pytest.fixture(scope="module")
def cooked(shared_project):
    models = {"m.glb": rich_model().glb(), "packed.glb": rich_model().glb()}
    settings = rule("packed.glb", quantize=True, codec="meshopt", meshlets=True, tolerance=0.001, stream=True)
    settings += rule("*Grass", vertex_layout=[["position:rgba16f"], ["normal:rgba16_snorm", "uv0:rg16f"]])
    settings += rule("m.glb#mesh/Grass", collision="hull")
    settings += rule("{locale}.po", strings=True)
    models["ru.po"] = catalogue(
        message("Open", "Б", context="door"), message("coin", [*"абв"], "coins"), rule=RUSSIAN
    )
    settings += rule("a.ttf", font="sdf", font_size=8)
    models["a.ttf"] = font("AV", features="feature kern { pos A V -200; } kern;")
    sprites = {"a.png": solid((1, 2, 3)), "É.png": solid((4, 5, 6), (3, 9))}
    settings += atlas("s.atlas", "/*.png", page_size=16)
    shared_project.write(FILES | models | sprites | {"cook.toml": settings}).cook("stamp=v7")
    for method in ("zstd", "gdeflate", "none"):
        shared_project.cook(f"compression={method}", f"output={method}")
    return shared_project


def both(c_reader, paks, names):
    """What both readers give for each name, once they are seen to agree."""
    with Mount("/pak") as mount:
        for pak in paks:
            mount.add(pak)
        answers = [mount.read(name) if name in mount else NOT_FOUND for name in names]
    assert read_in_c(c_reader, paks, names) == read_in_c(c_reader, paks, names, "--callback") == answers
    return answers


def test_every_entry_reads_alike_by_each_of_its_names(c_reader, cooked):
    for folder in FOLDERS:
        with Pak(cooked.root / folder / "game.pak") as pak:
            names = [(str(entry.uuid), f"/pak/{entry.name}", entry.path) for entry in pak]
            expected = [cooked.read(name[0]) for name in names for _ in name]
        assert both(c_reader, [pak.path], [form for name in names for form in name]) == expected


def test_paths_ignore_case_and_slashes(c_reader, cooked):
    wrong_extension = f"assets/{cooked.records['b.txt']['uuid']}.png"
    cases = {
        "UI\\éCRAN σ.TXT": FILES["ui/Écran Σ.txt"].encode(),
        "/PAK/b.txt": b"outer",
        **dict.fromkeys(("/other/b.txt", "/pakb.txt", "b.tx", "xb.txt", "a/", wrong_extension), NOT_FOUND),
    }
    assert both(c_reader, [cooked.pak], list(cases)) == list(cases.values())


def test_hidden_entities_and_variants_read_back_and_are_described(cooked):
    scene = cooked.load("m.glb")
    scene.entities[1].hidden = True
    scene.variants = [Variant("Plain"), Variant("Gold", "", [Swap(2, 3, uuid.UUID(int=0xAB))])]
    payload = encode_scene(scene)
    assert load_scene(payload).variants == scene.variants
    assert describe_scene(payload).items() >= {"hidden": ["Bone0"], "variants": ["Plain", "Gold"]}.items()


def test_later_layers_win_and_a_patch_removes_and_moves(c_reader, project):
    project.write({"a.txt": "1", "b.txt": "1", "c.txt": "1", "d.txt": "d", "d.txt.meta": sidecar(4)}).cook(
        "output=old"
    )
    for name in ("b.txt", "d.txt", "d.txt.meta"):
        (project.assets / name).unlink()
    project.write({"a.txt": "2", "e.txt": "d", "e.txt.meta": sidecar(4)}).cook()
    dlc = Project(project.root / "dlc", real_cooks=0).write({"C.txt": "dlc", "z.txt": "z"})
    dlc.cook()
    old, patch = project.root / "old/game.pak", project.root / "patch.pak"
    zpkg("patch", old, project.pak, "-o", patch)
    answers = both(c_reader, [old, dlc.pak, patch], [f"{letter}.txt" for letter in "abcdez"])
    assert answers == [b"2", NOT_FOUND, b"dlc", NOT_FOUND, b"d", b"z"]
    assert "not mounted" in read_in_c(c_reader, [dlc.pak, patch], [])[0]
    with pytest.raises(WrongPak, match="not mounted"):
        Mount().add(dlc.pak).add(patch)


def test_an_inexact_lookup_matches_the_longest_end_of_a_path(c_reader, cooked):
    cases = {"C:\\Game\\Assets\\A\\b.txt": b"inner", "x/y/b.txt": b"outer", "xb.txt": NOT_FOUND}
    with Mount("/pak", exact=False).add(cooked.pak) as mount, Pak(cooked.pak, exact=False) as pak:
        for reader in (mount, pak):
            assert {name: reader.read(name) if name in reader else NOT_FOUND for name in cases} == cases
    assert read_in_c(c_reader, [cooked.pak], cases, "--by-suffix") == list(cases.values())


@pytest.mark.parametrize(
    "command", [["info"], ["why"], ["export", "-o", "a.glb"], ["extract", "-o", "x"]], ids=lambda c: c[0]
)
def test_zpkg_takes_no_other_asset_for_an_absent_one(cooked, command):
    assert "no asset ui/m.glb" in cooked.zpkg(command[0], "ui/m.glb", *command[1:], code=1).err


@pytest.mark.parametrize("options", [{}, {"exact": True}], ids=["by default", "when asked"])
def test_an_exact_lookup_drops_no_folders(c_reader, cooked, options):
    named = cooked.records["b.txt"]["uuid"]
    found = ("/PAK/B.txt", "b.txt", named, f"/pak/assets/{named}.txt")
    absent = ("/pak/ui/shield/b.txt", "ui/b.txt", f"ui/{named}", f"ui/assets/{named}.txt")
    expected = [b"outer"] * len(found) + [NOT_FOUND] * len(absent)
    with Mount("/pak", **options).add(cooked.pak) as mount, Pak(cooked.pak, **options) as pak:
        assert [mount.read(name) if name in mount else NOT_FOUND for name in found + absent] == expected
        assert [name in pak for name in ("A\\b.txt", "ui/b.txt")] == [True, False]
    assert read_in_c(c_reader, [cooked.pak], found + absent) == expected


def test_a_kind_of_a_later_release_is_plain_bytes(c_reader, cooked, tmp_path):
    data = bytearray(original := cooked.pak.read_bytes())
    with Pak(cooked.pak) as pak:
        data[pak.index.sections.details + 20 * pak.index.row("b.txt", exact=True) + 15] = 200
    (tmp_path / "a.pak").write_bytes(mend(data, original))
    assert both(c_reader, [tmp_path / "a.pak"], ["b.txt"]) == [b"outer"]
    assert json.loads(zpkg("info", tmp_path / "a.pak", "b.txt", "--json").out)["kind"] == "file"


@pytest.mark.parametrize("flags", [2, 3, 64, 64 | 8, 128 | 8, 1 | 4, 32])
def test_an_entry_with_unknown_flags_is_refused_alone_and_not_as_damage(cooked, tmp_path, flags):
    data = bytearray(original := cooked.pak.read_bytes())
    with Pak(cooked.pak) as pak:
        data[20 + 32 * pak.index.row("b.txt", exact=True) + 28] = flags
    (later := tmp_path / "a.pak").write_bytes(mend(data, original))
    cause = "it is encrypted" if flags & 2 else f"it has the flags {flags}, of a later release"
    with Pak(later) as pak, Mount().add(later) as mount:
        assert pak.read("a/b.txt") == b"inner"
        for use in (pak.read, pak.regions, mount.read, mount.open, lambda name: pak.read_range(name, 1, 1)):
            with pytest.raises(WrongPak, match=f"b.txt cannot be read: {cause}"):
                use("b.txt")
    said = zpkg("verify", later, code=1).err
    assert cause in said
    assert "damaged" not in said


@pytest.mark.parametrize(
    ("data", "offset"), [(b"", 0), (b"text " * 9, 0), *((None, n) for n in (-1, 1, 2**40))]
)
def test_a_file_without_the_magic_says_to_check_the_file_and_the_offset(cooked, tmp_path, data, offset):
    (path := tmp_path / "a.pak").write_bytes(cooked.pak.read_bytes() if data is None else data)
    with pytest.raises(PakError, match=f"magic is not at offset {offset}; check the file and the offset"):
        Pak(path, offset=offset)


def test_a_patch_to_another_stamp_mounts_with_its_base_under_the_new_one(c_reader, cooked, tmp_path):
    cooked.cook("stamp=v8", "output=v8")
    pair = [cooked.pak, tmp_path / "patch.pak"]
    zpkg("patch", cooked.pak, cooked.root / "v8/game.pak", "-o", pair[1])
    with Mount(stamp="v8").add(*pair) as mount:
        assert mount.read("b.txt") == b"outer"
    assert read_in_c(c_reader, pair, ["b.txt"], "--stamp=v8", "--together") == [b"outer"]
    with pytest.raises(WrongPak, match="stamp 'v8', not 'v7'"):
        (mount := Mount(stamp="v7")).add(*pair)
    assert not list(mount)
    assert "another stamp" in read_in_c(c_reader, pair, [], "--stamp=v7", "--together")[0]


def test_a_loose_folder_is_a_layer_and_files_seek(cooked, tmp_path):
    cooked.zpkg("extract", "b.txt", "-o", tmp_path)
    (file,) = (tmp_path / "assets").iterdir()
    file.write_bytes(b"edited by hand")
    with Mount("/pak").add(cooked.pak).add(tmp_path) as mount, mount.open("/pak/b.txt") as opened:
        assert (opened.seek(-4, io.SEEK_END), opened.read()) == (10, b"hand")
        assert len(list(mount)) == len(cooked.records)
        with pytest.raises(AssetNotFound):
            mount.read(uuid.UUID(int=1))


def test_the_longest_extensions_are_extracted(project):
    files = {f"a.{'x' * size}": str(size) for size in (200, 250)}
    project.write(files).cook()
    project.zpkg("extract", "-o", "loose")
    with Mount().add(project.root / "loose") as mount:
        assert {name: mount.read(project.records[name]["uuid"]).decode() for name in files} == files


def test_the_cache_is_bounded_and_threads_share_a_mount(cooked):
    expected = {path: cooked.read(path) for path in cooked.records}
    with Mount(cache_size=1500).add(cooked.pak) as mount, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(mount.read, [*expected] * 100)) == [*expected.values()] * 100
        assert mount.read("ui/écran σ.txt") is mount.read("ui/écran σ.txt")
        assert 0 < sum(map(len, mount._cache.values())) <= 1500


def test_a_pak_inside_a_bigger_file_tells_its_length(c_reader, cooked, tmp_path):
    data = cooked.pak.read_bytes()
    (tmp_path / "game.exe").write_bytes(b"x" * 1001 + data + b"y" * 99)
    with Pak(tmp_path / "game.exe", offset=1001) as pak:
        assert (pak.size, pak.read("b.txt")) == (len(data), b"outer")
    answers = read_in_c(c_reader, [tmp_path / "game.exe"], ["?size", "b.txt"], "--offset=1001")
    assert answers == [f"size {len(data)}", b"outer"]


def test_another_version_platform_or_stamp_says_to_cook_again(c_reader, cooked, tmp_path):
    (newer := tmp_path / "newer.pak").write_bytes(b"GKPZ\2\0" + cooked.pak.read_bytes()[6:])
    for path, wanted in ((newer, {}), (cooked.pak, {"platform": "mobile"}), (cooked.pak, {"stamp": "v8"})):
        with pytest.raises(WrongPak, match="cook it again"):
            Mount(**wanted).add(path)
        assert (
            "cook it again" in read_in_c(c_reader, [path], [], *(f"--{k}={v}" for k, v in wanted.items()))[0]
        )
    assert read_in_c(c_reader, [cooked.pak], ["b.txt"], "--platform=PC_Vulkan", "--stamp=v7") == [b"outer"]


@pytest.mark.parametrize("gaps", [(0, 0, 0), (2**31, 2**31, 0)], ids=["unpadded", "sparse past 4 GiB"])
def test_a_pak_with_only_the_engines_parts(c_reader, tmp_path, gaps):
    stored = [(b"abc", 0), (lz4.block.compress(b"z" * 99), 1), (b"secret", 2)]
    rows, records, position = [], [], 20 + 32 * 3
    with open(tmp_path / "a.pak", "wb") as file:
        for number, ((data, flags), gap) in enumerate(zip(stored, gaps, strict=True), 1):
            file.seek(position := position + gap)
            rows.append(struct.pack("<16sQIHH", uuid.UUID(int=number).bytes, position, len(data), flags, 0))
            known = {"uuid": str(uuid.UUID(int=number)), "offset": position, "size": len(data), "sha256": ""}
            records.append(known | {"kind": "file", "path": f"{number}.bin", "dependencies": []})
            position += file.write(data)
        file.write(json.dumps({"version": 1, "records": records}).encode() + b"\0")
        file.seek(0)
        file.write(struct.pack("<IHHIQ", 0x5A504B47, 1, 0, 3, position) + b"".join(rows))
    names = [f"assets/{uuid.UUID(int=number)}.bin" for number in (1, 2, 4)]
    assert both(c_reader, [file.name], names) == [b"abc", b"z" * 99, NOT_FOUND]
    assert "encrypted" in read_in_c(c_reader, [file.name], [uuid.UUID(int=3)])[0]
    with pytest.raises(WrongPak, match=r"3\.bin cannot be read: it is encrypted"):
        Pak(file.name).read("3.bin")


def test_an_indexed_pak_with_offsets_past_4_gib(c_reader, project):
    project.write({"far.txt": "far away"}).cook()
    data, gap = bytearray(project.pak.read_bytes()), 2**32
    (manifest,), (index,) = (
        struct.unpack_from("<Q", data, 12),
        struct.unpack_from("<Q", data, data.index(b"ZPKGINDX") + 16),
    )
    for place in (12, 36, manifest - 184):
        struct.pack_into("<Q", data, place, struct.unpack_from("<Q", data, place)[0] + gap)
    struct.pack_into(
        "<I", data, index + 16, zlib.crc32(data[20:52] + data[index : index + 16] + b"far.txt\0txt\0")
    )
    struct.pack_into("<I", data, manifest - 4, zlib.crc32(data[:20] + data[manifest - 192 : manifest - 4]))
    with open(project.pak, "wb") as file:
        file.write(data[:52])
        file.seek(52 + gap)
        file.write(data[52:])
    assert both(c_reader, [project.pak], ["far.txt"]) == [b"far away"]


def test_a_bad_entry_fails_alone_and_by_name(c_reader, cooked, tmp_path):
    (bad := tmp_path / "bad.pak").write_bytes(cooked.pak.read_bytes().replace(b"inner", b"innex"))
    with Pak(bad) as pak:
        assert pak.read("b.txt") == b"outer"
        with pytest.raises(DamagedPak, match=r"a/b\.txt cannot be read"):
            pak.read("a/b.txt")
    damaged, sound = read_in_c(c_reader, [bad], ["a/b.txt", "b.txt"])
    assert ("damaged" in damaged, sound) == (True, b"outer")
    assert "a/b.txt" in zpkg("verify", bad, code=1).err
    assert "a/b.txt" in zpkg("extract", bad, "-o", tmp_path, code=1).err
    assert len(list((tmp_path / "assets").iterdir())) == len(cooked.records) - 1


def test_verify_catches_any_changed_byte_and_cuts(project):
    rules = rule("t.png", stream=True) + rule("tiled.txt", compression="gdeflate")
    more = {
        "t.png": solid((1, 2, 3)),
        "tiled.txt": "tile " * 99,
        "m.mat.json": {"base_color_texture": "t.png"},
    }
    project.write(FILES | more | {"cook.toml": rules}).cook()
    data, (sound, faults) = project.pak.read_bytes(), exercise_pak(project.pak)
    assert (len(sound), faults) == (7, [])
    flips = (data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :] for at in range(len(data)))
    for damaged in (*flips, *(data[:size] for size in range(len(data) - 1, 0, -7)), data + b"\0"):
        project.pak.unlink()
        project.pak.write_bytes(damaged)
        read, faults = exercise_pak(project.pak)
        assert faults
        assert read.items() <= sound.items()


def test_both_readers_survive_cuts_and_mutations_with_mended_checksums(cooked, tmp_path):
    generator, inputs = random.Random(1), []
    for folder in FOLDERS:
        data = (cooked.root / folder / "game.pak").read_bytes()
        manifest = data.index(b'{"version"')
        assert mend(data, data) == data
        for number in range(80):
            damaged = mutate(data[:manifest], generator, keep_size=True) + data[manifest:]
            inputs.append(mend(damaged, data) if number % 4 else damaged)
            (tmp_path / "a.pak").unlink(missing_ok=True)
            (tmp_path / "a.pak").write_bytes(inputs[-1])
            exercise_pak(tmp_path / "a.pak")
    inputs += [data[:size] for size in range(len(data))]
    for payload in {
        cooked.read(path) for path in cooked.records if "glb" in path or "atlas" in path or path == "a.ttf"
    }:
        assert exercise_payload(payload) == 1
        cuts = [payload[:size] for size in range(len(payload))]
        assert not any(map(exercise_payload, cuts))
        mutations = [mutate(payload, generator, keep_size=True) for _ in range(150)]
        assert 0 < sum(map(exercise_payload, mutations)) < len(mutations)
        inputs += cuts + mutations
    program = compile_c("fuzz.c", tmp_path / "fuzz", "-std=c99", *SANITIZE)
    stream = b"".join(struct.pack("<I", len(data)) + data for data in inputs)
    taken, entries = map(
        int, subprocess.run([program], input=stream, stdout=subprocess.PIPE, check=True).stdout.split()
    )
    assert (taken, entries > 5000) == (len(inputs), True)


def test_zpkg_says_plainly_what_is_wrong(cooked, tmp_path):
    assert "no asset nothing.png" in cooked.zpkg("info", "nothing.png", code=1).err
    assert "cannot be opened" in zpkg("list", tmp_path / "absent.pak", code=1).err
    assert [row["path"] for row in json.loads(cooked.zpkg("list", "--json").out)] == list(cooked.records)
    assert json.loads(cooked.zpkg("info", "--json").out)["stamp"] == "v7"
