"""Atlases through real cooks, both readers and `zpkg`."""

import json
import shutil
import struct
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from pakformat import AssetNotFound, DamagedPak
from pakformat.payloads.atlas import encode_atlas, load_atlas
from tests.support.animations import FLAMES, animated, frames_by_ffmpeg, visible
from tests.support.project import run
from tests.support.samples import atlas, image, rule
from tests.support.sprites import as_files, mixed_sprites, sprite
from tests.support.tools import SANITIZE, compile_c, node, posix_only
from tests.support.watching import Watch

SPRITES = mixed_sprites(12) | {"ui/Épée #1.png": sprite(99, 6, 4, (2, 1, 0, 3))}
FILES = as_files(SPRITES) | {
    "cook.toml": atlas("ui.atlas", "ui/**", page_size=48)
    + atlas("mips.atlas", "ui/**", mip_levels=3)
    + rule("mips.atlas", format="bc7")
    + atlas("fx.atlas", "fx/**")
    + rule("fx/a/*", pivot="center", frame_rate=12)
    + rule("fire.gif", pivot=["1px", "2.5px"], outline_vertices=5)
    + rule(["ui.atlas", "fx.atlas", "loose.webp"], format="rgba8"),
    "mine.zatlas": "a game's own file",
    "fx/fire.gif": animated(FLAMES, "GIF", duration=[50, 200, 100], loop=1),
    "loose.webp": animated(FLAMES, "WEBP", duration=[50, 200, 100], loop=2, lossless=True),
    **as_files(
        {f"fx/{name}.png": sprite(7, 5, 4, (1, 2, 0, 0)) for name in ("a/run-1", "a/run-2", "b/run-1")}
    ),
}


@pytest.fixture(scope="module")
def cooked(shared_project):
    shared_project.write(FILES).cook("strict=1")
    return shared_project


@pytest.fixture(scope="module")
def c_sprites(tmp_path_factory):
    """What zpkg.h finds for each name, or why it refuses the table."""
    program = compile_c("sprites.c", tmp_path_factory.mktemp("c") / "sprites", "-std=c99", *SANITIZE)
    return lambda payload, *names: run(program, *names, input=payload).out.splitlines()


def change_sprites(project):
    """Each sort of change in turn. It yields after each."""
    project.write({"ui/0.png": image(~SPRITES["ui/0.png"])})
    yield
    project.write({"ui/new/big.png": image(sprite(50, 40, 40))})
    yield
    (project.assets / "ui/1.png").rename(project.assets / "ui/new/one.png")
    yield
    (project.assets / "ui/2.png").unlink()
    yield


def test_after_changes_and_a_filtered_cook_the_pak_is_a_clean_cooks(project):
    project.write(FILES).cook()
    list(change_sprites(project))
    project.cook("filter=textures")
    filtered = {path: project.read(path) for path in project.records}
    project.cook()
    assert filtered == {path: project.read(path) for path in project.records}
    assert project.pak.read_bytes() == project.clean_pak()


def test_zcook_checks_a_pak_whose_store_is_gone(cooked):
    shutil.rmtree(cooked.out / ".cook")
    run("zcook", "check", "--output=out", cwd=cooked.root)


@posix_only()
def test_watch_follows_each_change_and_outlasts_a_sprite_that_does_not_fit(project):
    with Watch(project.write(FILES)) as watch:
        watch.next("watching")
        for _ in change_sprites(project):
            watch.next("overlay")
        expected = project.clean_contents()
        watch.reaches(expected)
        project.write({"ui/0.png": image(sprite(1, 60, 60))})
        assert "need a page of 64" in watch.next("error")["message"]
        assert watch.live()["ui.atlas"] == expected["ui.atlas"]
        (project.assets / "ui/0.png").unlink()
        watch.reaches(project.clean_contents())


def test_the_table_is_an_atlas_that_depends_on_its_pages(cooked):
    record, table = cooked.records["ui.atlas"], cooked.load("ui.atlas")
    assert (record["kind"], record["extension"]) == ("atlas", "zatlas")
    assert record["dependencies"] == [str(page.texture) for page in table.pages]
    assert [cooked.path_of(page.texture) for page in table.pages[:2]] == [
        "ui.atlas#page/0",
        "ui.atlas#page/1",
    ]


def test_ktx_parse_reads_the_pages(cooked, tmp_path):
    for name in ("ui", "mips"):
        (tmp_path / name).write_bytes(cooked.read(f"{name}.atlas#page/0"))
    plain, mipped = node("ktx.js", tmp_path / "ui", tmp_path / "mips")
    (_, width, height), (_, across, down) = (cooked.load(f"{name}.atlas").pages[0] for name in ("ui", "mips"))
    assert (plain["vkFormat"], plain["pixelWidth"], plain["sizes"]) == (43, width, [4 * width * height])
    assert (mipped["vkFormat"], mipped["sizes"]) == (146, [across * down // n for n in (1, 4, 16)])


@posix_only()
def test_both_readers_find_the_same_sprites(cooked, c_sprites):
    table, absent = cooked.load("ui.atlas"), ["", "ui/1", "ui/1.png2", "a", "z"]
    names = [*SPRITES, "UI\\10.PNG"]
    found = [table.find(name) for name in names]
    assert [place.name for place in found] == [*SPRITES, "ui/10.png"]
    assert not any(map(table.find, absent))
    rows = [
        (*place[:10], *table.pages[place.page][1:], table.pages[place.page].texture.bytes[15], 2)
        for place in found
    ]
    expected = [" ".join(map(str, row)) for row in rows] + ["no such asset"] * len(absent)
    assert c_sprites(cooked.read("ui.atlas"), *names, *absent) == expected


@posix_only()
@pytest.mark.parametrize(
    "damage",
    [
        {"page": 99},
        {"x": 48},
        {"y": 65535},
        {"width": 0},
        {"offset_y": 99},
        {"full_width": 0},
        {"name": "UI/1.png"},
        {"borders": (0, 99, 0, 0)},
    ],
    ids=str,
)
def test_both_readers_refuse_a_sprite_out_of_range(cooked, c_sprites, damage):
    table = cooked.load("ui.atlas")
    sprites = [table.sprites[0]._replace(**damage), *table.sprites[1:]]
    payload = encode_atlas(replace(table, sprites=sprites, sequences=[]))
    assert "damaged" in c_sprites(payload)[0]
    with pytest.raises(DamagedPak):
        load_atlas(payload)


TIMES = [-1, 0, 0.049, 0.05, 1 / 12, 0.25, 0.35, 0.4, 0.7, 100, float("inf"), float("nan")]


@posix_only()
def test_both_readers_find_the_same_sequences(cooked, c_sprites):
    table, payload = cooked.load("fx.atlas"), cooked.read("fx.atlas")
    fits = dict.fromkeys(["fx/fire.gif", "fx/fire", "FIRE.gif", "fire"], "fx/fire.gif")
    fits |= {"fx/a/run": "fx/a/run", "A\\run": "fx/a/run", "b/run": "fx/b/run"}
    assert {name: table.sequence(name).name for name in fits} == fits
    absent = {"run": "may be fx/a/run or fx/b/run"} | dict.fromkeys(
        ["", "ire", "fx/a", "gif"], "has no sequence"
    )
    for name, said in absent.items():
        with pytest.raises(AssetNotFound, match=said):
            table.sequence(name)
    for name in (*fits, *absent):
        assert c_sprites(payload, "--sequence", name)[0] == fits.get(name, "no such asset")


@posix_only()
@pytest.mark.parametrize(
    ("name", "shown"),
    [("fire", [0, 0, 0, 1, 1, 2, 0, 1, 2, 2, 2, 0]), ("a/run", [0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0])],
)
def test_both_readers_show_the_same_frame_at_each_time(cooked, c_sprites, name, shown):
    sequence = cooked.load("fx.atlas").sequence(name)
    frames = [sequence.frames[number] for number in shown]
    assert list(map(sequence.frame_at, TIMES)) == frames
    in_c = c_sprites(cooked.read("fx.atlas"), "--sequence", name, *TIMES)[1:]
    assert in_c == [f"{frame.sprite.name} {frame.duration:.6f}" for frame in frames]


@posix_only()
@pytest.mark.parametrize("name", ["fx/fire.gif#1", "fx/a/run-1.png"])
def test_both_readers_give_the_same_quad_and_hits(cooked, c_sprites, name):
    table = cooked.load("fx.atlas")
    place, steps = table.find(name), np.arange(-8, 8, 0.5)
    quad, hits = c_sprites(cooked.read("fx.atlas"), "--shape", name)
    assert list(map(float, quad.split())) == pytest.approx(table.quad(place), abs=1e-6)
    assert hits == "".join("01"[int(place.contains(x, y))] for y in steps for x in steps)
    assert 40 < hits.count("1") <= 4 * place.width * place.height


@posix_only()
@pytest.mark.parametrize("damage", [0, -1, float("nan"), float("inf"), "stem"])
def test_both_readers_refuse_a_sequence_out_of_range(cooked, c_sprites, damage):
    table = cooked.load("fx.atlas")
    first = table.sequences[0]
    change = (
        {"stem_size": 99} if damage == "stem" else {"frames": [first.frames[0]._replace(duration=damage)]}
    )
    payload = encode_atlas(replace(table, sequences=[first._replace(**change)]))
    assert "damaged" in c_sprites(payload)[0]
    with pytest.raises(DamagedPak):
        load_atlas(payload)


@posix_only()
def test_both_readers_give_an_animated_textures_times(cooked, c_sprites):
    texture, shown = cooked.load("loose.webp"), [0, 0, 0, 1, 1, 2, 0, 1, 2, 2, 2, 0]
    assert (texture.durations, texture.plays) == (pytest.approx([0.05, 0.2, 0.1]), 2)
    assert list(map(texture.layer_at, TIMES)) == shown
    expected = ["3 frames, 2 plays", *(f"{layer} {texture.durations[layer]:.6f}" for layer in shown)]
    assert c_sprites(cooked.read("loose.webp"), "--flipbook", *TIMES) == expected
    assert c_sprites(cooked.read("fx.atlas#page/0"), "--flipbook", 1) == ["0 frames, 0 plays", "0 0.000000"]


def test_ktx_parse_reads_an_animated_texture(cooked, tmp_path):
    (tmp_path / "a").write_bytes(cooked.read("loose.webp"))
    (read,) = node("ktx.js", tmp_path / "a")
    assert (read["layerCount"], read["sizes"][0]) == (3, np.size(FLAMES))
    assert read["keys"] == ["KTXanimData", "KTXwriter", "ZPKGalpha", "ZPKGseconds"]
    value = cooked.read("loose.webp").partition(b"KTXanimData\0")[2]  # ktx-parse takes it for text
    ticks, ticks_a_second, plays = struct.unpack_from("<3I", value)
    assert (3 * ticks / ticks_a_second, plays) == (0.35, 2)


def test_info_lists_pages_and_sprites_and_leaves_a_games_own_file_alone(cooked):
    facts, table = json.loads(cooked.zpkg("info", "ui.atlas", "--json").out), cooked.load("ui.atlas")
    assert facts["sprites"] == [dict(list(place._asdict().items())[:10]) for place in table.sprites]
    seen = sum(np.count_nonzero(texels[..., 3]) for texels in SPRITES.values())
    area = sum(page["width"] * page["height"] for page in facts["pages"])
    assert facts["bare_fill"] == pytest.approx(seen / area, abs=0.001)
    assert (
        cooked.zpkg("info", "ui.atlas").out.splitlines()[-3].strip().startswith('{"name": "ui/Épée #1.png"')
    )
    assert "sprites" not in cooked.zpkg("info", "mine.zatlas").out


def test_the_report_sums_an_atlas_up(cooked):
    assets = json.loads(cooked.zpkg("report", "-o", "report.html", "--json").out)["assets"]
    formats = {asset["path"]: asset["format"] for asset in assets}
    assert formats["ui.atlas"].startswith("atlas of 13 sprites, ")
    assert (formats["mine.zatlas"], formats["mips.atlas#page/0"][:8]) == ("zatlas", "bc7 sRGB")


def test_export_writes_a_sprite_or_a_page(cooked, tmp_path):
    cooked.zpkg("export", "ui.atlas", "--sprite", "ui/Épée #1.png", "-o", png := tmp_path / "a.png")
    assert np.array_equal(Image.open(png), SPRITES["ui/Épée #1.png"])
    cooked.zpkg("export", "ui.atlas", "--layer=1", "-o", png)
    assert Image.open(png).tobytes() == cooked.load("ui.atlas#page/1").levels[0]
    assert "has no sprite x" in cooked.zpkg("export", "ui.atlas", "--sprite=x", "-o", png, code=1).err
    assert "has no page 9" in cooked.zpkg("export", "ui.atlas", "--layer=9", "-o", png, code=1).err


def test_info_and_the_report_show_animations(cooked):
    facts, loose = (
        json.loads(cooked.zpkg("info", name, "--json").out) for name in ("fx.atlas", "loose.webp")
    )
    frames = ["fx/fire.gif", "fx/fire.gif#1", "fx/fire.gif#2"]
    assert facts["sequences"][2] == {
        "name": frames[0],
        "plays": 2,
        "frames": frames,
        "durations": [0.05, 0.2, 0.1],
    }
    assert (facts["sprites"][0]["pivot"], loose["durations"], loose["plays"]) == ([3, 3], [0.05, 0.2, 0.1], 2)
    report = cooked.zpkg("report", "-o", "report.html", "--json").out
    assert "3 sequences, 1 page" in report and "3 frames, 0.35 s" in report


@pytest.mark.parametrize(
    "asset", [["fx.atlas", "--sequence=fire"], ["loose.webp"]], ids=["sequence", "texture"]
)
def test_export_writes_an_animated_picture(cooked, tmp_path, asset):
    cooked.zpkg("export", *asset, "-o", png := tmp_path / "a.png")
    assert np.array_equal(visible(frames_by_ffmpeg(png.read_bytes())), FLAMES)
    with Image.open(png) as picture:
        assert (picture.info["loop"], picture.info["duration"]) == (2, 50)
