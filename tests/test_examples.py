import re
import shutil
import subprocess
import sys
import threading
from itertools import takewhile

import numpy as np
import pytest
from PIL import Image, ImageSequence

from pakformat import Pak
from tests.support.fbx_rigs import Rig, shifted
from tests.support.project import environment, run
from tests.support.samples import Gltf, image, psnr, radiance, rule
from tests.support.shaders import LIT_HLSL
from tests.support.tools import ROOT, missing, posix_only, require, require_compression_headers
from tests.support.viewer import VIEWER, draw, require_egl

QUARTERS = [[(220, 30, 30), (30, 200, 30)], [(30, 30, 220), (230, 230, 230)]]


def copy_of(name, tmp_path):
    return shutil.copytree(
        ROOT / "examples" / name, tmp_path / name, ignore=shutil.ignore_patterns("build", ".*")
    )


@pytest.fixture(scope="module")
def embedded_game(tmp_path_factory):
    require_compression_headers()
    game = copy_of("embedded_game", tmp_path_factory.mktemp("embedded"))
    run("scons", "-j2", "platform=android", "ship", cwd=game)
    return game


@posix_only()
def test_the_embedded_game_ships_and_streams_its_level_from_its_archive(embedded_game, tmp_path):
    assert Pak(embedded_game / "build/android/pak/game.pak").platform == "mobile"
    run(require("unzip"), "-q", embedded_game / "build/android/dist/Crates.zip", cwd=tmp_path)
    said = run(tmp_path / "Crates/bin/crates").out
    loaded = {"level.scene.json", "crate.obj", "crate.obj#mesh/Crate", "crate.mat.json", "crate.png"}
    assert set(re.findall("^load (.*)", said, re.M)) == loaded
    assert re.findall(r"mip (\d+)x", said) == [str(1 << n) for n in range(8)]
    assert (
        re.findall("entity (.*)", said)
        == (ROOT / "examples/embedded_game/crates.txt").read_text().splitlines()
    )


@posix_only()
def test_the_embedded_game_reloads_what_is_saved_under_watch(embedded_game):
    pipes = {"cwd": embedded_game, "stdout": subprocess.PIPE, "env": environment(), "encoding": "utf-8"}
    watch = subprocess.Popen(["scons", "platform=android", "watch"], **pipes)
    command = ["build/android/crates", "build/android/pak/game.pak", "level.scene.json", "-"]
    game = subprocess.Popen(command, stdin=watch.stdout, **pipes)
    (deadline := threading.Timer(90, watch.terminate)).start()

    def said():
        return list(takewhile("ready".__ne__, map(str.strip, game.stdout)))

    try:
        assert "load crate.png" in said()
        (embedded_game / "assets/crate.png").write_bytes(image(np.zeros((2, 2, 3), np.uint8)))
        assert said() == ["reload crate.png", "mip 1x1, 16 bytes", "mip 2x2, 16 bytes"]
        (embedded_game / "crates.txt").write_text("Last crate\n")
        assert said() == ["reload level.scene.json", "entity Last crate"]
    finally:
        deadline.cancel()
        watch.terminate()
        watch.wait(), game.wait()


def test_a_games_own_type_gets_gating_cascade_and_caching(tmp_path):
    from lupa.lua54 import LuaRuntime

    game = copy_of("lua_scripts", tmp_path)
    util = game / "assets/scripts/util.lua"

    def cook(*arguments, code=0):
        return run("scons", "cook", "cache=cache", *arguments, cwd=game, code=code)

    cook()
    with Pak(game / "build/pak/pc/game.pak") as pak:
        assert pak.entry("scripts/util.lua").extension == "luac"
        load = LuaRuntime(encoding=None).eval(b"function(code) return load(code, 'x', 'b')() end")
        assert load(pak.read("scripts/util.lua"))[b"double"](4) == 8
    assert "0 re-cooked, 2 from cache" in cook("output=other").summary
    util.write_text("return {}")
    assert cook().cooked == ["scripts/util.lua", "scripts/sword.lua"]
    (game / "assets/cook.toml").write_text(rule("sword.lua", lua_strip=False))
    assert cook().cooked == ["scripts/sword.lua"]
    (game / "lua_asset.py").write_text((game / "lua_asset.py").read_text() + "# edited\n")
    assert len(cook().cooked) == 2
    util.write_text("\nreturn {")
    assert "util.lua:2: error: unexpected symbol" in cook(code=1).err


@pytest.mark.parametrize(
    ("platform", "name", "layout"),
    [
        ("pc", "bc7", []),
        ("mobile", "astc_4x4", [["color", "uv0", "position", "normal", "joints", "weights"]]),
        ("mobile", "etc2", [["position:rgba16f"], ["normal:rgba16_snorm", "uv0:rg16f"]]),
    ],
)
def test_the_viewer_shows_the_texture_right_way_up_in_its_own_colours(project, platform, name, layout):
    model = Gltf()
    base = {"baseColorTexture": model.texture("T", image(np.uint8(QUARTERS).repeat(32, 0).repeat(32, 1)))}
    model.add("materials", {"pbrMetallicRoughness": base, "extensions": {"KHR_materials_unlit": {}}})
    uvs = {"TEXCOORD_0": model.accessor([[0, 1], [1, 1], [0, 0], [1, 0]])}
    model.mesh("Card", [[5, 5, 0], [6, 5, 0], [5, 6, 0], [6, 6, 0]], uvs, material=0, mode=5)
    project.write(
        {"card.glb": model.glb(), "cook.toml": rule("*", format=name, quantize=True, vertex_layout=layout)}
    ).cook(f"platform={platform}")
    picture = draw(project.pak, "card.glb", project.root)
    assert picture[[[170], [430]], [360, 600]] == pytest.approx(np.array(QUARTERS), abs=5)


def framed():
    """Its one thin triangle fixes the view, whatever else it has."""
    rig = Rig()
    rig.node("frame", {}, rig.geometry("frame", [(-2, 0, -1), (2, 4, 1), (2, 4, 1)], [(0, 1, 2)]))
    return rig


def flag(shape, turn, with_mesh=True):
    """A ribbon on two bones. Its shape lifts a corner of the tip, and the take bends the tip."""
    rig = framed()
    tip = rig.bone("tip", {"Lcl Translation": (0, 2, 0)}, foot := rig.bone("foot"))
    if with_mesh:
        rig.node(
            "flag", {"Lcl Translation": (5, 5, 5), "Lcl Rotation": (0, 80, 0)}, ribbon := rig.ribbon("flag")
        )
        below, above = dict.fromkeys(range(6), 1), {6: 1, 7: 1}
        rig.skin(ribbon, [(foot, shifted(0, 0, 0), below), (tip, shifted(0, -2, 0), above)])
        rig.channel(rig.blend(ribbon), "flutter", {100: {7: (2, 0, 1)}}, percent=shape)
    rig.animate(rig.take("wave")[1], tip, "Lcl Rotation", {0: (0, 0, 0), 1: (0, 0, turn)})
    return rig.data()


@pytest.fixture(scope="module")
def flags(shared_project):
    pytest.importorskip("ufbx")
    statue = framed()
    # Half of the shape, and then a quarter turn about the tip's bone.
    points = [*((x, y, 0) for y in range(3) for x in (-0.5, 0.25)), (-1, 1.5, 0), (-1, 3.25, 0.5)]
    triangles = [corners for n in (0, 2, 4) for corners in ((n, n + 1, n + 3), (n, n + 3, n + 2))]
    statue.node("flag", {}, statue.geometry("flag", points, triangles))
    files = {"flag.fbx": flag(50, 0), "wave.fbx": flag(0, 180, with_mesh=False), "statue.fbx": statue.data()}
    shared_project.write(files | {"cook.toml": rule("*", quantize=True)}).cook()
    return shared_project


def test_the_viewer_draws_a_posed_character_as_it_draws_a_model_of_that_pose(flags):
    def outline(scene, *pose):
        picture = draw(flags.pak, scene, flags.root, *pose)
        return (picture != picture[0, 0]).any(2)

    expected = outline("statue.fbx")
    assert (outline("flag.fbx", "wave.fbx#animation/wave", 0.5) != expected).sum() < 0.01 * expected.sum()


@pytest.mark.parametrize(
    ("scene", "pose", "words"),
    [
        ("statue.fbx", ["wave.fbx#animation/wave"], "drives nothing"),
        ("flag.fbx", ["wave.fbx"], "is not a clip"),
        ("flag.fbx", ["wave.fbx#animation/wave", "soon"], "is not a time"),
    ],
)
def test_the_viewer_refuses_a_pose_that_it_cannot_draw(flags, scene, pose, words):
    assert words in run(sys.executable, VIEWER, flags.pak, scene, flags.root / "no.png", *pose, code=1).err


@pytest.mark.parametrize("name", ["bc6h", "e5b9g9r9", "b10g11r11", "rgba16f"])
def test_a_mirror_in_the_viewer_shows_the_sky_above_the_ground(project, name):
    sky = np.float32([[[0, 0, 1]], [[0.5, 0, 0]]]).repeat(16, 0).repeat(64, 1)
    files = {
        "sky.hdr": radiance(sky),
        "orb.obj": (ROOT / "examples/demo/models/orb.obj").read_text(),
        "mirror.mat.json": {"metallic": 1, "roughness": 0},
        "a.scene.json": {
            "environment": "sky.hdr",
            "entities": [{"mesh": "orb.obj", "material": "mirror.mat.json"}],
        },
        "cook.toml": rule("sky.hdr", projection="cube", prefilter="ggx", format=name),
    }
    project.write(files).cook()
    picture = draw(project.pak, "a.scene.json", project.root)
    assert picture[[250, 450], 480] == pytest.approx(np.array([[0, 0, 255], [188, 0, 0]]), abs=3)


@pytest.mark.parametrize("platform", ["pc", "mobile"])
def test_the_demo_looks_like_the_readmes_picture(tmp_path, platform):
    run("scons", f"platform={platform}", f"output={tmp_path}", cwd=ROOT)
    require_egl()
    run(sys.executable, VIEWER.with_name("demo.py"), tmp_path / "game.pak", tmp_path / "out.png")
    drawn, shown = (
        np.array([frame.convert("RGB") for frame in ImageSequence.Iterator(Image.open(path))])
        for path in (tmp_path / "out.png", ROOT / "docs/demo.png")
    )
    assert psnr(drawn[0], shown[0]) > 35
    assert psnr(drawn[:, :76], shown[:, :76]) > 35  # the captions, in every frame


def test_vulkan_draws_with_the_cooked_spirv_its_reflection_and_bc7(project):
    require("glslc"), require("slangc")
    shutil.copytree(ROOT / "examples/demo/shaders", project.assets, dirs_exist_ok=True)
    settings = rule("lit.*", reflect=True) + 'entries = {vs = "vert", ps = "frag"}\n'
    shaders = ["lit.vert", "lit.frag"]
    for language in ("hlsl", "slang"):
        project.write({f"lit.{language}": LIT_HLSL})
        settings += rule(f"*.{language}", language=language)
        shaders += [f"lit.{language}#entry/{entry}" for entry in ("vs", "ps")]
    project.write({"t.png": image(np.full((4, 4, 3), (200, 100, 50), np.uint8)), "cook.toml": settings})
    project.cook("strict=1")
    script = (sys.executable, "-m", "tests.support.vulkan_triangle")
    result = run(*script, project.pak, *shaders, cwd=ROOT, code=None)
    if result.code == 77:
        missing("a Vulkan driver")
    # The triangle faces the sun, so it has the texture's own colour.
    assert [int(value) for value in result.out.split()] == pytest.approx([200, 100, 50, 255] * 3, abs=2), (
        result.err
    )
