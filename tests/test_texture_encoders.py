"""Ready-made blocks, studios' own encoders, and the search for distinct blocks."""

import struct
import sys

import etcpak
import numpy as np
import pytest
from PIL import Image

from cook_rules.kinds.texture import blocks
from cook_rules.kinds.texture.bands import Bands
from pakformat.schema.texture_formats import FORMATS
from tests.support.mosaics import cut_out, mosaic
from tests.support.project import environment
from tests.support.samples import image, noise, pixels, psnr, rule
from tests.support.tools import require
from zpkg_tools.pixels import decode_pixels

SMOOTH = np.dstack(
    [*np.meshgrid(np.arange(32) * 7, np.arange(32) * 5), *[np.full((32, 32), 255)] * 2]
).astype("u1")
# bc7enc's command line and output, around etcpak's copy of its encoder.
BC7ENC = """
import os, sys, etcpak
from PIL import Image
*flags, source, target = sys.argv[1:]
if flags != ["-q", "-g", "-u2", "-z1.5"]:
    sys.exit(f"bc7enc: unrecognized options {flags}")
assert os.environ["OMP_NUM_THREADS"] == "1"
picture = Image.open(source)
open(target, "wb").write(bytes(148) + etcpak.compress_bc7(picture.tobytes(), *picture.size, None))
"""


def test_blocks_that_suit_the_platform_are_kept_and_others_are_encoded_again(project):
    bc7 = etcpak.compress_bc7(SMOOTH.tobytes(), 32, 32, None)
    header = struct.pack(
        "<4s7I44xII4s20xI16x5I", b"DDS ", 124, 0x1007, 32, 32, 0, 0, 1, 32, 4, b"DX10", 0x1000, 99, 3, 0, 1, 0
    )
    dxt5 = image(SMOOTH, "DDS", pixel_format="DXT5")
    project.write({"a.dds": header + bc7, "old.dds": dxt5, "b.png": image(SMOOTH)}).cook("platform=mobile")
    assert project.load("a.dds").format == "astc_4x4"
    assert psnr(pixels(project.load("a.dds")), SMOOTH) > 35
    astc = project.read("b.png")
    project.write({"b.ktx2": astc}).cook("platform=mobile", "quality=fast")
    assert project.read("b.ktx2") == astc
    project.cook()
    kept = project.load("a.dds")
    assert (bytes(kept.levels[0]), len(kept.levels), kept.vk_format) == (bc7, 6, 146)
    assert bytes(project.load("old.dds").levels[0]) == dxt5[128:]
    assert project.load("b.ktx2").format == "bc7"
    assert psnr(pixels(project.load("b.ktx2")), SMOOTH) > 33


def test_a_native_astcenc_is_used_keyed_and_quoted(project):
    astcenc = require("astcenc")
    project.write({"a.png": image(SMOOTH[:30, :27])}).cook("platform=mobile")
    assert project.cook("platform=mobile", env=environment(COOK_ASTCENC=astcenc)).cooked == ["a.png"]
    assert psnr(pixels(project.load("a.png")), SMOOTH[:30, :27]) > 38
    assert project.cook("platform=mobile", f"astcenc={astcenc} -thorough").cooked == ["a.png"]
    assert "-nonsense" in project.cook("platform=mobile", f"COOK_ASTCENC={astcenc} -nonsense", code=1).err
    assert "no program here" in project.cook("platform=mobile", "astcenc=absent-astcenc", code=2).err


def test_bc7enc_gets_its_flags_and_a_changed_tool_recooks(project):
    tool = project.root / "bc7enc.py"
    tool.write_text(BC7ENC)
    variable = f"bc7enc={sys.executable} bc7enc.py"
    project.write({"a.png": image(SMOOTH)}).cook(f"{variable} -z1.5")
    assert psnr(pixels(project.load("a.png")), SMOOTH) > 35
    tool.write_text(BC7ENC + "# a new build")
    assert project.cook(f"{variable} -z1.5").cooked == ["a.png"]
    assert "bc7enc: unrecognized options" in project.cook(variable, code=1).err


@pytest.mark.parametrize("source", [mosaic(64, 64, 3), cut_out(mosaic(64, 64, 4))], ids=["opaque", "cut-out"])
def test_blocks_of_bc7enc_that_miss_an_exact_alpha_are_encoded_again(project, source):
    (project.root / "bc7enc.py").write_text(BC7ENC)
    rgba = np.asarray(Image.fromarray(source).convert("RGBA"))
    theirs = decode_pixels(etcpak.compress_bc7(rgba.tobytes(), 64, 64, None), "bc7", 64, 64)
    assert (theirs[..., 3] != rgba[..., 3]).any()
    project.write({"a.png": image(source), "cook.toml": rule("*.png", transparency=False)})
    project.cook(f"bc7enc={sys.executable} bc7enc.py -z1.5")
    mended = pixels(project.load("a.png"))
    assert (mended[..., 3] == rgba[..., 3]).all()
    assert psnr(mended, rgba) > psnr(theirs, rgba) - 0.1


def test_rdo_warns_that_it_does_not_reach_a_studios_encoder(project):
    project.write({"a.png": image(SMOOTH), "cook.toml": rule("*.png", rdo=1)})
    assert (
        "rdo does not reach astcenc" in project.cook("platform=mobile", f"astcenc={require('astcenc')}").err
    )


def test_blocks_that_share_a_hash_are_told_apart_by_their_bytes(monkeypatch):
    monkeypatch.setattr(blocks, "_HASH_FACTORS", np.zeros(144, np.uint64))
    level = np.tile(noise(1, 32, 4), (2, 2, 1))

    def first_row(distinct):
        return distinct[:, 0].reshape(-1, 16)

    assert blocks.encode_levels([level], FORMATS["bc7"], first_row, Bands(1)) == [level[::4].tobytes()]
