"""The kernel's ASTC blocks of every size, judged by other people's decoders and against Arm's encoder."""

import astc_encoder as astc
import numpy as np
import pytest
import texture2ddecoder
import zstandard
from PIL import Image

from cook_rules.kinds.texture.bands import Bands
from cook_rules.kinds.texture.blocks import to_blocks
from cook_rules.kinds.texture.kernel import ASTC_FORMATS, block_grid, encode_level
from cook_rules.native import texture as kernel
from pakformat.schema.texture_formats import FORMATS
from tests.support.mosaics import cut_out, mosaic, opaque, weathered
from tests.support.samples import image, noise, pixels, psnr, rule

SQUARES = ["astc_4x4", "astc_5x5", "astc_6x6", "astc_8x8"]
each_format = pytest.mark.parametrize("name", ASTC_FORMATS)
each_larger_square = pytest.mark.parametrize("name", SQUARES[1:])
each_way = pytest.mark.parametrize(
    ("quality", "rdo"), [("fast", 0), ("default", 0), ("best", 0), ("default", 4)]
)


def enlarged(texels, times):
    """Each channel by itself, as Pillow would weight colour by alpha."""
    size = (times * texels.shape[1], times * len(texels))
    planes = [Image.fromarray(texels[..., c]).resize(size, Image.Resampling.BICUBIC) for c in range(4)]
    return np.dstack(planes)


def with_detail_of_every_size(texels):
    return np.vstack([texels[:48], enlarged(texels[:24, :60], 2), enlarged(texels[:8, :40], 3)])


def normals(heights):
    slopes = np.dstack([*np.gradient(heights / 12), np.ones(heights.shape)])
    return opaque(
        np.rint(127.5 + 127.5 * slopes / np.linalg.norm(slopes, axis=2, keepdims=True)).astype(np.uint8)
    )


OPAQUE = with_detail_of_every_size(opaque(mosaic(120, 48, 3)))
BLENDED = with_detail_of_every_size(mosaic(120, 48, 4))
WEATHERED = weathered(120)
SPRITE = np.dstack([WEATHERED[..., :3], ((WEATHERED.swapaxes(0, 1)[..., 0] - 125.0) * 20).clip(0, 255)])
SPRITE = SPRITE.astype(np.uint8)
PICTURES = {
    "photograph": WEATHERED,
    "greys": WEATHERED[..., [0, 0, 0, 3]],
    "normals": normals(WEATHERED[..., 0]),
    "sprite": SPRITE,
    "edges": OPAQUE,
    "blended": BLENDED,
}


def footprint(name):
    return FORMATS[name].block_width, FORMATS[name].block_height


def encode(texels, name, quality="default", rdo=0, exact_alpha=kernel.NEITHER, errors=None):
    return encode_level(texels, name, quality, rdo, exact_alpha, Bands(1), errors).tobytes()


def arm(name, effort=0, profile=astc.ASTCProfile.LDR):
    return astc.ASTCContext(astc.ASTCConfig(profile, *footprint(name), 1, effort))


def decode(data, name, shape):
    bgra = texture2ddecoder.decode_astc(data, *shape[1::-1], *footprint(name))
    return np.frombuffer(bgra, np.uint8).reshape(shape)[..., [2, 1, 0, 3]]


def decode_by_arm(data, name, shape, profile=astc.ASTCProfile.LDR):
    picture = astc.ASTCImage(astc.ASTCType.U8, *shape[1::-1], 1)
    decoded = arm(name, 0, profile).decompress(data, picture, astc.ASTCSwizzle())
    return np.frombuffer(decoded.data, np.uint8).reshape(shape)


def round_trip(texels, name, *settings):
    return decode(encode(texels, name, *settings), name, texels.shape)


@each_format
@pytest.mark.parametrize(("quality", "rdo"), [("best", 0), ("default", 1)])
def test_both_decoders_find_the_error_that_the_kernel_reports_for_each_block(name, quality, rdo):
    source = np.vstack([OPAQUE, BLENDED])
    errors = np.empty(block_grid(source, name), np.float32)
    data = encode(source, name, quality, rdo, kernel.CLEAR, errors)
    headers = np.frombuffer(data, "<u2")[::8]
    assert len(np.unique(headers & 0x7FF)) > 15  # block modes
    # Further subsets.
    assert set(headers[headers & 0x1FF != 0x1FC] >> 11 & 3) == ({0, 1} if rdo else {0, 1, 2})
    for decoder in (decode, decode_by_arm):
        squares = np.square(decoder(data, name, source.shape).astype(int) - source)
        measured = to_blocks(squares, *footprint(name)).sum((1, 2, 3))
        assert errors.sum() == pytest.approx(measured.sum(), rel=0.01)
        rounding = np.sqrt(4 * np.prod(footprint(name)))  # of each value, by 1
        assert np.abs(np.sqrt(errors.ravel()) - np.sqrt(measured)).max() < rounding


@each_larger_square
def test_quality_keeps_up_with_astcenc_on_each_kind_of_picture(name):
    context, gains = arm(name, 60), {}
    for kind, source in PICTURES.items():
        picture = astc.ASTCImage(astc.ASTCType.U8, *source.shape[1::-1], 1, source.tobytes())
        theirs = decode(context.compress(picture, astc.ASTCSwizzle()), name, source.shape)
        gains[kind] = psnr(round_trip(source, name), source) - psnr(theirs, source)
    assert min(gains.values()) > -1.2, gains
    assert np.mean(list(gains.values())) > -0.5, gains


@each_larger_square
def test_each_quality_does_better_than_the_one_before(name):
    fast, default, best = (psnr(round_trip(OPAQUE, name, q), OPAQUE) for q in ("fast", "default", "best"))
    assert fast < default < best


@each_larger_square
@each_way
@pytest.mark.parametrize(
    ("exact_alpha", "kept"), [(kernel.CLEAR, [0]), (kernel.CLEAR_AND_SOLID, [0, 255])], ids=["clear", "both"]
)
def test_alpha_stays_exact_beside_soft_edges_and_in_noise(name, quality, rdo, exact_alpha, kept):
    speckled = noise(1, 120, 4)[:24]
    speckled[..., 3] = ((speckled[..., 3] - 100.0) * 4).clip(0, 255)
    source = np.vstack([SPRITE[:48], cut_out(BLENDED[:24]), speckled])
    data, exact = encode(source, name, quality, rdo, exact_alpha), np.isin(source[..., 3], kept)
    for decoded in (
        decode(data, name, source.shape),
        decode_by_arm(data, name, source.shape, astc.ASTCProfile.LDR_SRGB),
    ):
        assert (decoded[..., 3] == source[..., 3])[exact].all()


@each_larger_square
@each_way
def test_opaque_stays_opaque_and_grey_stays_grey(name, quality, rdo):
    decoded = round_trip(np.vstack([OPAQUE[:24], PICTURES["greys"][:48]]), name, quality, rdo)
    assert (decoded[..., 3] == 255).all()
    assert rdo or (decoded[32:, :, :3] == decoded[32:, :, :1]).all()


@each_larger_square
def test_rdo_saves_15_percent_for_at_most_2_db(name):
    source = enlarged(WEATHERED, 3)
    plain, reused = encode(source, name), encode(source, name, rdo=1)
    assert len(zstandard.compress(reused, 9)) < 0.85 * len(zstandard.compress(plain, 9))
    before, after = (psnr(decode(data, name, source.shape), source) for data in (plain, reused))
    assert before - 2 < after < before


@each_larger_square
def test_a_faint_speck_of_alpha_does_not_spoil_the_colours_around_it(name):
    source = WEATHERED[:40].copy()
    source[..., 3] = noise(3, 120, 4)[:40, :, 0] > 230
    free, pinned = (round_trip(source, name, "default", 0, own) for own in (kernel.NEITHER, kernel.CLEAR))
    assert psnr(pinned, source) > psnr(free, source) - 0.2


@each_format
def test_a_block_of_one_colour_is_exact(name):
    width, height = footprint(name)
    source = noise(2, 8, 4).repeat(height, 0).repeat(width, 1)
    assert (round_trip(source, name, "fast") == source).all()


@each_format
def test_an_edge_block_repeats_the_last_texels(name):
    source, (width, height) = BLENDED[:9, :13], footprint(name)
    padded = np.pad(source, [(0, -9 % height), (0, -13 % width), (0, 0)], "edge")
    assert encode(source, name) == encode(padded, name)


@pytest.mark.parametrize("quality", ["default", "best"])
def test_a_cooked_sprite_has_exact_holes(project, quality):
    sprite = cut_out(SPRITE[:62, :77])
    project.write({"a.png": image(sprite), "cook.toml": rule("*.png", format="astc_6x6", quality=quality)})
    project.cook("platform=mobile")
    assert (pixels(project.load("a.png"))[..., 3] == sprite[..., 3]).all()
