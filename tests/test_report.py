"""The report's figures and pictures. `test_report_page.py` uses its page."""

import base64
import io
import json
import random
import struct
import uuid

import numpy as np
import pytest
from PIL import Image

from pakformat import Pak
from pakformat.payloads.mesh import encode_mesh
from pakformat.payloads.texture import Texture, encode_texture
from pakformat.schema.mesh import Attribute, Lod, Mesh, Primitive
from tests.support.paks import report_on, write_pak
from tests.support.tools import ROOT
from zpkg_tools.paks.patch import write_patch
from zpkg_tools.report import pictures
from zpkg_tools.report.changes import GROUPS
from zpkg_tools.report.page import render

RELEASED = ROOT / "tests/released/zpkg1/cooked"
A, B = b"a" * 1000, b"b" * 300


def facts_of(pak, older=None):
    with report_on(pak, older) as report:
        assert "</html>" in render(report)
        return json.loads(json.dumps(report.facts())) | {"warnings": report.warnings()}


def changes_in(facts):
    changes = facts["changes"]
    return {a["path"]: (group, a["growth"]) for group in GROUPS for a in changes[group]["assets"]}


def picture_of(pak, path):
    with report_on(pak) as report:
        url = report.contents(next(a for a in report.build.assets if a.entry.path == path)).picture
    return url and Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGBA")


def plain_texture(pixels):
    return encode_texture(Texture("rgba8", True, pixels.shape[1], pixels.shape[0], [pixels.tobytes()]))


def test_each_part_is_what_the_file_holds(tmp_path):
    pak = write_pak(tmp_path / "a.pak", {"a": A, "b": B, "twin": A, "empty": b""}, align=4096)
    data = pak.read_bytes()
    pak.write_bytes(data + b"signature")
    (manifest,), (index,) = (
        struct.unpack_from("<Q", data, 12),
        struct.unpack_from("<Q", data, data.index(b"ZPKGINDX") + 16),
    )
    assert facts_of(pak)["build"]["parts"] == {
        "header": 20,
        "table": 128,
        "payloads": 1300,
        "padding": 12 + 8 + 4,
        "alignment": index - 160 - 1008 - 304,
        "index": manifest - index,
        "manifest": len(data) - manifest,
        "trailing": 9,
    }


@pytest.mark.parametrize("seed", range(20))
def test_parts_and_changes_add_up_over_random_builds(tmp_path, seed):
    generator, sizes = random.Random(seed), []
    for folder in (tmp_path / "old", tmp_path / "new"):
        chunks = generator.sample(["ice", "lava"], generator.randrange(3))
        files = {name: {} for name in ("game.pak", *(f"game.{chunk}.pak" for chunk in chunks))}
        for name in generator.sample("abcdefghijkl", generator.randrange(13)):
            files[generator.choice(list(files))][name] = generator.choice([A, A.upper(), B, b"c", b""])
        for name, payloads in files.items():
            write_pak(
                folder / name, payloads, generator.choice([0, 256]), chunks=chunks * (name == "game.pak")
            )
        sizes.append(sum(file.stat().st_size for file in folder.iterdir()))
    facts = facts_of(tmp_path / "new/game.pak", tmp_path / "old/game.pak")
    build, changes = facts["build"], facts["changes"]
    assert build["size"] == sum(build["parts"].values()) == sizes[1]
    assert (
        sum(a["counted_size"] for a in facts["assets"] + build["other_assets"]) == build["parts"]["payloads"]
    )
    assert changes["growth"] == sum(changes["parts"].values()) == sizes[1] - sizes[0]
    assert sum(changes[group]["growth"] for group in GROUPS) == changes["parts"]["payloads"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"m": A}, {"a": A, "m": A}, {"a": ("added", 0)}),
        ({"a": A, "m": A}, {"m": A}, {"a": ("removed", 0)}),
        ({}, {"a": A, "m": A}, {"a": ("added", 1000), "m": ("added", 0)}),
        ({"a": B, "m": B}, {"a": A, "m": A}, {"a": ("grown", 700), "m": ("grown", 0)}),
        ({"a": A, "m": A}, {"a": A.upper(), "m": A}, {"a": ("grown", 1000)}),
        ({"a": B, "m": A}, {"a": A, "m": A}, {"a": ("shrunk", -300)}),
        ({"a": A, "m": B}, {"a": A.upper(), "m": B}, {"a": ("changed", 0)}),
    ],
    ids=["a twin comes", "one goes", "both come", "both grow", "they part", "they meet", "same size"],
)
def test_a_shared_payload_counts_once_in_the_changes(tmp_path, old, new, expected):
    facts = facts_of(write_pak(tmp_path / "new.pak", new), write_pak(tmp_path / "old.pak", old))
    assert changes_in(facts) == expected


def test_the_released_keys_are_of_the_given_files_alone(tmp_path):
    write_pak(tmp_path / "old/game.ice.pak", {})
    write_pak(tmp_path / "new/game.ice.pak", {"moved": B})
    old = write_pak(tmp_path / "old/game.pak", {"m": A, "moved": B}, chunks=["ice"])
    facts = facts_of(new := write_pak(tmp_path / "new/game.pak", {"a": A, "m": A}, chunks=["ice"]), old)
    released = [(a["path"], a["shared"], a["growth"], a["new"]) for a in facts["assets"]]
    assert released == [("a", False, 1000, True), ("m", True, 0, False)]
    assert (facts["pak"]["size"], [a["path"] for a in facts["removed"]]) == (new.stat().st_size, ["moved"])
    assert changes_in(facts) == {"a": ("added", 0), "moved": ("changed", 0)}


def test_a_chunk_stands_for_its_whole_build():
    base, chunk = facts_of(RELEASED / "game.pak"), facts_of(RELEASED / "game.ice.pak")
    on_disk = sum((RELEASED / name).stat().st_size for name in ("game.pak", "game.ice.pak"))
    assert base["build"]["size"] == sum(chunk["build"]["parts"].values()) == on_disk
    assert (base["build"]["other_assets"], base["warnings"]) == (chunk["assets"], [])


def test_a_released_update_names_its_changes_and_its_missing_chunk():
    facts = facts_of(RELEASED / "updated.pak", RELEASED / "game.pak")
    assert changes_in(facts)["other.png"][0] == "removed"
    assert "notes.txt" in changes_in(facts)
    assert facts["warnings"][0].startswith("updated.ice.pak is missing")


def test_a_patch_stands_alone_and_is_not_compared_with_its_base(tmp_path):
    old = write_pak(tmp_path / "old.pak", {"a": A, "kept": B, "gone": b"x"})
    with (
        Pak(old) as before,
        Pak(write_pak(tmp_path / "new.pak", {"a": A * 2, "kept": B}, chunks=["ice"])) as after,
    ):
        write_patch(before, after, patch := tmp_path / "update.pak")
    facts = facts_of(patch, old)
    assert (sum(facts["build"]["parts"].values()), facts["build"]["left_out"]) == (patch.stat().st_size, [])
    assert "changes" not in facts
    assert "zpkg apply" in facts["warnings"][0]


def test_a_pak_with_no_index_or_padding_adds_up(tmp_path):
    names = [uuid.UUID(int=0xA), uuid.UUID(int=0xB)]
    rows = b"".join(struct.pack("<16sQIHH", name.bytes, 84, 3, 0, 0) for name in names)
    record = {"offset": 84, "size": 3, "sha256": "", "kind": "file", "path": "a.bin", "dependencies": []}
    manifest = (
        json.dumps({"version": 1, "records": [record | {"uuid": str(names[0]).upper()}]}).encode() + b"\0"
    )
    (pak := tmp_path / "a.pak").write_bytes(
        struct.pack("<IHHIQ", 0x5A504B47, 1, 0, 2, 87) + rows + b"abc" + manifest
    )
    parts = {part: size for part, size in facts_of(pak)["build"]["parts"].items() if size}
    assert parts == {"header": 20, "table": 64, "payloads": 3, "manifest": len(manifest)}


def test_a_damaged_payload_is_named_and_the_rest_is_described(tmp_path):
    textures = {f"{n}.tex": plain_texture(np.full((4, 4, 4), n, np.uint8)) for n in (1, 2)}
    pak = write_pak(tmp_path / "a.pak", textures)
    pak.write_bytes(pak.read_bytes().replace(b"\1" * 64, b"\3" * 64))
    facts = facts_of(pak)
    damaged, sound = facts["assets"]
    assert ("checksum" in damaged["fault"], sound["format"], "fault" in sound) == (
        True,
        "rgba8 sRGB 4×4",
        False,
    )
    assert facts["warnings"] == ["1.tex cannot be read; `zpkg verify` names all that is damaged"]


def test_a_large_texture_without_mips_keeps_its_shape_and_colours(tmp_path):
    pixels = np.full((1030, 2100, 4), 255, np.uint8)
    pixels[:515, :1050, 1:3] = 0
    picture = picture_of(write_pak(tmp_path / "a.pak", {"a.tex": plain_texture(pixels)}), "a.tex")
    assert picture.size == (256, 126)
    corners = [picture.getpixel(place)[:3] for place in ((120, 55), (136, 55), (120, 70))]
    assert np.allclose(corners, [(255, 0, 0), (255, 255, 255), (255, 255, 255)], atol=12)


def test_the_largest_textures_get_the_largest_pictures(tmp_path, monkeypatch):
    monkeypatch.setitem(pictures._SIDES, "texture", ((1, 32), (2, 16), (3, 8)))
    textures = {f"{n}.tex": plain_texture(np.full((n, n, 4), 255, np.uint8)) for n in (40, 50, 60, 70)}
    pak = write_pak(tmp_path / "a.pak", textures | {"twin.tex": textures["70.tex"]})
    assert [(p := picture_of(pak, name)) and p.width for name in textures] == ["", 8, 16, 32]


@pytest.mark.parametrize("cells", [1, 400], ids=["two triangles", "smaller than pixels"])
def test_a_mesh_is_drawn_upright_and_without_holes(tmp_path, cells):
    x, y = np.meshgrid(*[np.linspace(0, 1, cells + 1, dtype=np.float32)] * 2)
    steeple = np.dstack([(x - 0.5) * (1 - y), y, 0 * x]).reshape(-1, 3)
    firsts = np.arange(len(steeple)).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    indices = (firsts + np.array([0, 1, cells + 1, 1, cells + 2, cells + 1])).astype("<u4").ravel()
    primitive = Primitive("triangles", 0, [Attribute("position", 106, steeple)], [Lod(indices)], (0,) * 6)
    pak = write_pak(tmp_path / "a.pak", {"a.mesh": encode_mesh(Mesh([primitive]))})
    cover = np.asarray(picture_of(pak, "a.mesh"))[..., 3]
    assert cover[40].sum() < cover[180].sum() / 3
    assert cover[120:190, 105:150].min() > 180
