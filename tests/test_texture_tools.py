"""Every uncompressed format, a volume and a sky, through the readers and `zpkg`."""

import json

import numpy as np
import pytest
from PIL import Image

from tests.support.paks import report_on
from tests.support.project import run
from tests.support.samples import image, noise, radiance, rule
from tests.support.tools import node, posix_only

# VkFormat, and the bits of each sample.
FORMATS = {
    "r8": (9, [8]),
    "rg8": (16, [8, 8]),
    "r16": (70, [16]),
    "rg16": (77, [16, 16]),
    "r16f": (76, [16]),
    "rg16f": (83, [16, 16]),
    "rgba16f": (97, [16] * 4),
    "r32f": (100, [32]),
    "b10g11r11": (122, [11, 11, 10]),
}
NAMES = [*(f"{name}.png" for name in FORMATS), "fog.png", "sky.hdr"]


@pytest.fixture(scope="module")
def cooked(shared_project):
    rules = "".join(rule(f"{name}.png", format=name) for name in FORMATS)
    rules += rule("fog.png", volume=True) + rule("sky.hdr", projection="cube", prefilter="ggx")
    files = {f"{name}.png": image(noise(1, 7)) for name in FORMATS}
    files |= {"fog.png": image(noise(2, 24)[:4]), "sky.hdr": radiance(noise(3, 64)[:32] / np.float32(50) + 1)}
    shared_project.write(files | {"cook.toml": rules}).cook("strict=1")
    return shared_project


def test_ktx_parse_reads_each(cooked, tmp_path):
    for name in NAMES:
        (tmp_path / name).write_bytes(cooked.read(name))
    *plain, fog, sky = node("ktx.js", *(tmp_path / name for name in NAMES))
    for parsed, (vk_format, bits) in zip(plain, FORMATS.values(), strict=True):
        assert (parsed["vkFormat"], parsed["sizes"]) == (vk_format, [n * sum(bits) // 8 for n in (49, 9, 1)])
        assert [sample["bitLength"] + 1 for sample in parsed["format"]["samples"]] == bits
    assert (fog["pixelDepth"], fog["sizes"]) == (6, [384, 48, 4])
    assert (sky["faceCount"], sky["sizes"]) == (6, [1536, 384])


@posix_only()
def test_c_views_each(cooked, c_views):
    printed = {name: run(c_views, "texture", input=cooked.read(name)).out for name in NAMES}
    for name, (vk_format, bits) in FORMATS.items():
        assert printed[f"{name}.png"] == f"{vk_format} 7 3 0 {49 * sum(bits) // 8}"
    harmonics = cooked.load("sky.hdr").harmonics
    assert printed["fog.png"] == "43 4 3 0 384 | 6 1 0 0"
    assert printed["sky.hdr"].endswith(f"| 0 1 {harmonics[0][0]:g} {harmonics[8][2]:g}")


def test_info_shows_depth_and_harmonics(cooked):
    assert json.loads(cooked.zpkg("info", "fog.png", "--json").out)["depth"] == 6
    assert "harmonics" in cooked.zpkg("info", "sky.hdr").out


@pytest.mark.parametrize("name", ["r8", "rg16", "r32f", "rgba16f"])
def test_export_gives_back_the_first_channel(cooked, name):
    cooked.zpkg("export", f"{name}.png", "-o", "back.png")
    assert (np.asarray(Image.open(cooked.root / "back.png"))[..., 0] == noise(1, 7)[..., 0]).all()


def test_export_takes_a_slice_of_a_volume(cooked):
    cooked.zpkg("export", "fog.png", "--layer", "5", "-o", "back.png")
    assert (np.asarray(Image.open(cooked.root / "back.png"))[..., :3] == noise(2, 24)[:4, 20:]).all()


def test_the_report_has_a_picture_of_each(cooked):
    with report_on(cooked.pak) as report:
        held = {asset.entry.path: report.contents(asset) for asset in report.build.assets}
    assert all(held[name].picture.startswith("data:image/webp") for name in NAMES)
    assert held["fog.png"][:2] == ("rgba8 sRGB 4×4×6", "volume, 3 mips")
    assert held["sky.hdr"].details == "sky cube, 2 mips"
