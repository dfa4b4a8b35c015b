import shutil
import sys

import numpy as np
import pytest
from PIL import Image

from pakformat import Pak
from tests.support.project import run
from tests.support.samples import Gltf, image, psnr, rule
from tests.support.tools import ROOT, missing, posix_only, require, require_compression_headers

QUARTERS = [[(220, 30, 30), (30, 200, 30)], [(30, 30, 220), (230, 230, 230)]]


def copy_of(name, tmp_path):
    return shutil.copytree(
        ROOT / "examples" / name, tmp_path / name, ignore=shutil.ignore_patterns("build", ".*")
    )


def draw(pak, scene, tmp_path):
    probe = "import moderngl; moderngl.create_context(standalone=True, backend='egl')"
    if run(sys.executable, "-c", f"try: exec({probe!r})\nexcept Exception: exit(1)", code=None).code:
        missing("Mesa's EGL driver")
    run(sys.executable, ROOT / "examples/viewer/viewer.py", pak, scene, tmp_path / "out.png")
    return np.asarray(Image.open(tmp_path / "out.png")).astype(int)


@posix_only()
def test_the_embedded_game_builds_ships_and_runs_from_its_archive(tmp_path):
    require_compression_headers()
    game, names = copy_of("embedded_game", tmp_path), (ROOT / "examples/embedded_game/crates.txt").read_text()
    run("scons", "-j2", "platform=android", "ship", cwd=game)
    assert Pak(game / "build/android/pak/game.pak").platform == "mobile"
    run(require("unzip"), "-q", game / "build/android/dist/Crates.zip", cwd=tmp_path)
    assert run(tmp_path / "Crates/bin/crates").out == names
    (game / "crates.txt").write_text("Last crate\n")
    assert run("scons", "platform=android", cwd=game).cooked == ["level.scene.json"]
    assert (
        run("build/android/crates", "build/android/pak/game.pak", "level.scene.json", cwd=game).out
        == "Last crate\n"
    )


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


@pytest.mark.parametrize(("platform", "name"), [("pc", "bc7"), ("mobile", "astc_4x4"), ("mobile", "etc2")])
def test_the_viewer_shows_the_texture_right_way_up_in_its_own_colours(project, platform, name):
    model = Gltf()
    base = {"baseColorTexture": model.texture("T", image(np.uint8(QUARTERS).repeat(32, 0).repeat(32, 1)))}
    model.add("materials", {"pbrMetallicRoughness": base, "extensions": {"KHR_materials_unlit": {}}})
    uvs = {"TEXCOORD_0": model.accessor([[0, 1], [1, 1], [0, 0], [1, 0]])}
    model.mesh("Card", [[5, 5, 0], [6, 5, 0], [5, 6, 0], [6, 6, 0]], uvs, material=0, mode=5)
    project.write({"card.glb": model.glb(), "cook.toml": rule("*", format=name, quantize=True)}).cook(
        f"platform={platform}"
    )
    picture = draw(project.pak, "card.glb", project.root)
    assert picture[[[170], [430]], [360, 600]] == pytest.approx(np.array(QUARTERS), abs=5)


@pytest.mark.parametrize("platform", ["pc", "mobile"])
def test_the_demo_looks_like_the_readmes_picture(tmp_path, platform):
    run("scons", f"platform={platform}", f"output={tmp_path}", cwd=ROOT)
    assert (
        psnr(
            draw(tmp_path / "game.pak", "courtyard.scene.json", tmp_path), Image.open(ROOT / "docs/demo.png")
        )
        > 35
    )


def test_vulkan_draws_with_the_cooked_spirv_and_bc7(project):
    require("glslc")
    shutil.copytree(ROOT / "examples/demo/shaders", project.assets, dirs_exist_ok=True)
    project.write({"t.png": image(np.full((4, 4, 3), (200, 100, 50), np.uint8))}).cook()
    result = run(sys.executable, "-m", "tests.support.vulkan_triangle", project.pak, cwd=ROOT, code=None)
    if result.code == 77:
        missing("a Vulkan driver")
    # The triangle faces the sun, so it has the texture's own colour.
    assert [int(value) for value in result.out.split()] == pytest.approx([200, 100, 50, 255], abs=2)
