"""`min_psnr` gives the smallest encoding that keeps its floor, as other people's decoders find it."""

import json

import astc_encoder as astc
import imagecodecs
import numpy as np
import pytest
import zstandard

from cook_rules.drafts.texture import Box, TextureDraft
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.texture.cook import cook_texture
from cook_rules.kinds.texture.floor import Floor
from cook_rules.kinds.texture.settings import TextureSettings
from cook_rules.native import texture as kernel
from pakformat.payloads.texture import load_texture
from pakformat.schema.texture_formats import FORMATS
from tests.support.containers import dx10, opened
from tests.support.graphs import Tree
from tests.support.mosaics import cut_out, mosaic, opaque, weathered
from tests.support.samples import atlas, image, noise, pixels, psnr, radiance, rule
from tests.support.sprites import as_files, cooked_atlas
from tests.support.sprites import cut_out as sprite_on_page

FLOOR = 38
each_platform = pytest.mark.parametrize("platform", ["pc", "mobile"])
PHOTO = opaque(weathered(128)[..., :3] // 2 + 64)
Y, X = np.mgrid[:128, :128]
SOFT_ALPHA = (330 - 5 * np.hypot(X - 60, Y - 60)).clip(0, 255).astype(np.uint8)
SPRITE = np.dstack([PHOTO[..., :3], SOFT_ALPHA])
RAMP = 60 + X / 3 + Y / 5


def payload(source, threads=1, **settings):
    draft = (
        source
        if isinstance(source, TextureDraft)
        else opened(source if isinstance(source, bytes) else image(source))
    )
    bench = Workbench(threads, pytest.fail, print)
    return cook_texture(draft, TextureSettings(**{"mips": False, "min_psnr": FLOOR} | settings), bench)


def cook(source, **settings):
    return load_texture(payload(source, **settings))


def size(texture):
    return len(zstandard.compress(b"".join(texture.levels), 9))


def decodings(texture):
    """By texture2ddecoder, and by imagecodecs or astcenc. They round differently."""
    known, blocks, width, height = (
        FORMATS[texture.format],
        bytes(texture.image(0)),
        texture.width,
        texture.height,
    )
    yield pixels(texture)
    if texture.format.startswith("bc"):
        yield imagecodecs.bcn_decode(blocks, int(texture.format[2]), shape=(height, width, 4)).astype(int)
        return
    for profile in (astc.ASTCProfile.LDR, astc.ASTCProfile.LDR_SRGB):
        context = astc.ASTCContext(astc.ASTCConfig(profile, known.block_width, known.block_height, 1, 0))
        decoded = context.decompress(
            blocks, astc.ASTCImage(astc.ASTCType.U8, width, height), astc.ASTCSwizzle()
        )
        yield np.frombuffer(decoded.data, np.uint8).reshape(height, width, 4).astype(int)


def shown_psnr(source, decoded):
    shown = source[..., 3] > 0
    return min(psnr(source[shown], decoded[shown]), psnr(source[shown, :3], decoded[shown, :3]))


def block_means(values):
    return values.reshape(len(values) // 4, 4, -1, 4).mean((1, 3))


def root_mean_square(values):
    return np.sqrt(np.mean(np.square(values)))


def normal_map(heights):
    slopes = np.dstack([*np.gradient(heights), np.ones(heights.shape)])
    return opaque(
        np.rint(127.5 + 127.5 * slopes / np.linalg.norm(slopes, axis=2, keepdims=True)).astype(np.uint8)
    )


@each_platform
@pytest.mark.parametrize(("source", "floor"), [(PHOTO, FLOOR), (SPRITE, 36)], ids=["photograph", "sprite"])
def test_a_picture_shrinks_to_just_above_its_floor(platform, source, floor):
    usual, small = (cook(source, platform=platform, min_psnr=own) for own in (0, floor))
    assert (small.srgb, small.alpha) == (usual.srgb, usual.alpha)
    assert size(small) < 0.85 * size(usual)
    for decoded in decodings(small):
        assert floor <= shown_psnr(source, decoded) < floor + 1


@each_platform
def test_a_picture_that_is_under_its_floor_already_keeps_its_bytes(platform):
    source = mosaic(64, 64, 3)
    settings = {"platform": platform, "mips": True, "usage": "data", "implied_by": "a material uses"}
    assert psnr(pixels(cook(source, min_psnr=0, **settings))[..., :3], source) < 45
    assert payload(source, min_psnr=45, **settings) == payload(source, min_psnr=0, **settings)


def test_each_mip_is_held_to_the_floor():
    exact, usual, small = (
        cook(PHOTO, mips=True, **own) for own in ({"format": "rgba8"}, {"min_psnr": 0}, {})
    )
    for level in range(len(exact.levels)):
        found, before = (shown_psnr(pixels(exact, level), pixels(own, level)) for own in (small, usual))
        assert found >= min(FLOOR, before)
    assert small.levels[1] != usual.levels[1]


def test_mobile_takes_larger_blocks_for_a_softer_picture():
    soft = (PHOTO // 3 + 80) | np.uint8([0, 0, 0, 255])
    rough_area, soft_area = (FORMATS[cook(own, platform="mobile").format] for own in (PHOTO, soft))
    assert (
        16
        <= rough_area.block_width * rough_area.block_height
        < soft_area.block_width * soft_area.block_height
    )


def test_pc_takes_bc1_where_that_is_smaller():
    # Two that BC1 holds, for each block.
    colors = np.random.default_rng(1).integers(0, 32, (32, 32, 2, 3)) * 33 // 4
    source = np.where((noise(2, 128) > 127)[..., :1], *colors.repeat(4, 0).repeat(4, 1).transpose(2, 0, 1, 3))
    assert cook(source.astype(np.uint8)).format == "bc1_rgb"
    assert cook(source.astype(np.uint8), usage="normal").format == "bc7"


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"format": "bc7"}, "bc7"),
        ({"format": "bc3"}, "bc3"),
        ({"platform": "mobile", "format": "astc_4x4"}, "astc_4x4"),
        ({"platform": "mobile", "texture_format": "astc_5x4"}, "astc_5x4"),
    ],
)
def test_a_format_that_is_set_stays_and_still_shrinks(settings, name):
    usual, small = (cook(PHOTO, min_psnr=floor, **settings) for floor in (0, 34))
    assert (small.format, size(small) < 0.95 * size(usual)) == (name, True)
    assert all(shown_psnr(PHOTO, decoded) >= 34 for decoded in decodings(small))


def test_a_format_of_two_channels_is_measured_on_those():
    source = normal_map(20 * np.sin(X / 40) * np.cos(Y / 30))
    usual, small = (cook(source, format="bc5", usage="normal", min_psnr=floor) for floor in (0, FLOOR))
    assert size(small) < size(usual)
    assert psnr(pixels(small)[..., :2], source[..., :2]) >= FLOOR


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        (dx10(98, cook(PHOTO[:16, :16], min_psnr=0).levels[0], side=16), {}),
        (radiance(np.exp2(noise(1, 16) / np.float32(64))), {}),
        (imagecodecs.png_encode(PHOTO[:16, :16, 0] * np.uint16(257)), {"usage": "data"}),
        (image(PHOTO[:4, :16]), {"lut": True}),
        (image(PHOTO[:16, :32]), {"projection": "cube"}),
        (image(PHOTO[:16, :16]), {"format": "etc2", "platform": "mobile"}),
    ],
    ids=["kept blocks", "HDR", "16-bit data", "LUT", "sky", "ETC2"],
)
def test_what_has_no_ladder_is_left_as_it_is(source, settings):
    assert payload(source, min_psnr=20, **settings) == payload(source, min_psnr=0, **settings)


@each_platform
def test_each_layer_keeps_the_floor(platform):
    layers = [opaque(PHOTO[:64, :64, :3] // 4), PHOTO[64:, 64:].copy()]
    draft = TextureDraft([opened(image(layer)).pictures[0] for layer in layers], layers=2)
    texture = cook(draft, platform=platform, mips=True)
    assert all(shown_psnr(layer, pixels(texture, 0, n)) >= FLOOR for n, layer in enumerate(layers))
    assert size(texture) < 0.85 * size(cook(draft, platform=platform, mips=True, min_psnr=0))


@each_platform
@pytest.mark.parametrize(
    "colors", [noise(1, 4).reshape(-1, 3), np.arange(90, 138).reshape(3, -1).T], ids=["bright", "close"]
)
def test_pixel_art_gets_no_worse(platform, colors):
    source = colors[np.random.default_rng(1).integers(0, 16, (32, 32))].astype(np.uint8)
    assert payload(source, platform=platform, min_psnr=20) == payload(source, platform=platform, min_psnr=0)


def test_a_lower_floor_lets_blocks_take_what_the_default_stores_whole():
    source = mosaic(64, 64, 4)
    assert [cook(source, min_psnr=floor).format for floor in (0, FLOOR, 25)] == ["rgba8", "rgba8", "bc7"]


@each_platform
def test_a_normal_map_is_held_by_angle(platform):
    source = normal_map(PHOTO[..., 0] / 80)

    def degrees(usage):
        a, b = (
            own[..., :3] - 127.5 for own in (source, pixels(cook(source, platform=platform, usage=usage)))
        )
        cosines = (a * b).sum(2) / np.linalg.norm(a, axis=2) / np.linalg.norm(b, axis=2)
        return root_mean_square(np.degrees(np.arccos(cosines.clip(-1, 1))))

    assert degrees("normal") < 2.1 < degrees("data")


@each_platform
@pytest.mark.parametrize("tint", [(0, 0, 0), (-30, 10, 70)], ids=["grey", "sky"])
def test_a_gradient_gets_no_bands_and_no_tint(platform, tint):
    source = np.rint(RAMP[..., None] + tint).astype(np.uint8)
    decoded = pixels(cook(image(source, "JPEG", quality=100, subsampling=0), platform=platform))[..., :3]
    missed = decoded - source
    assert psnr(decoded, source) > FLOOR + 6
    assert root_mean_square([block_means(missed[..., c]) for c in range(3)]) < 0.8
    assert any(tint) or np.abs(missed[..., 0] - missed[..., 1]).max() <= 1


def keeps_floor(colors, errors):
    source, decoded, known = opaque(colors), opaque((colors + errors).astype(np.uint8)), FORMATS["bc7"]
    assert shown_psnr(source, decoded) > FLOOR + 1
    floor = Floor(FLOOR, "color", hides=False, passing_alpha=0)
    return floor.holds(floor.measure(source, decoded, Box(0, 0, 128, 128), known).sum(0), known)


def test_a_tint_on_grey_breaks_the_floor_where_more_brightness_does_not():
    grainy = (120 + noise(1, 128)[..., :1] // 20).repeat(3, 2)
    assert (keeps_floor(grainy, np.array([2, 0, 2])), keeps_floor(grainy, 2)) == (False, True)


def test_an_error_in_one_place_breaks_the_floor_where_as_much_spread_out_does_not():
    together, apart = ((X < 16) & (Y < 16))[..., None], ((X % 8 == 0) & (Y % 8 == 0))[..., None]
    busy = noise(1, 128) // 2
    assert (keeps_floor(busy, 20 * together), keeps_floor(busy, 20 * apart)) == (False, True)


@each_platform
def test_alpha_keeps_its_holes_and_a_cut_out_its_coverage(platform):
    hard = np.dstack([PHOTO[..., :3], (80 * (50 - np.hypot(X - 60, Y - 60))).clip(0, 255).astype(np.uint8)])
    for source in (SPRITE, hard):
        texture, wanted = cook(source, platform=platform, min_psnr=30), source[..., 3]
        assert all((decoded[wanted == 0, 3] == 0).all() for decoded in decodings(texture))
    found = pixels(texture)[..., 3]
    assert (texture.alpha, (found[wanted == 255] == 255).all()) == ("cutout", True)
    assert np.count_nonzero((found >= 128) != (wanted >= 128)) < 0.005 * np.count_nonzero(wanted)


@pytest.mark.parametrize("bit_worth", [0.1, 20, 1000])
def test_the_coarse_encoder_keeps_exact_alphas_in_any_block(bit_worth):
    for source in (
        mosaic(272, 24, 4),
        cut_out(mosaic(64, 64, 4)),
        noise(1, 64, 4) // 85 * 85,
        opaque(noise(2, 32)),
    ):
        (height, width), blocks = source.shape[:2], np.empty(source.size // 4, np.uint8)
        kernel.encode_bc7_coarsely(source, width, height, kernel.CLEAR_AND_SOLID, bit_worth, blocks)
        found, wanted = (
            imagecodecs.bcn_decode(blocks.tobytes(), 7, shape=source.shape)[..., 3],
            source[..., 3],
        )
        assert (found == wanted)[(wanted == 0) | (wanted == 255)].all()


@pytest.mark.parametrize("name", ["bc7", "rgba8"])
def test_hidden_colour_goes_but_for_what_a_sampler_blends(name):
    source = np.dstack([PHOTO[:64, :64, :3], np.zeros((64, 64), np.uint8)])
    source[:32, 16:48, 3] = 255
    decoded = pixels(cook(source, format=name))
    assert not decoded[40:56].any()
    assert decoded[[32, -1], 16:48, :3].min() > 10  # below it, and above it if the picture repeats
    assert psnr(pixels(cook(source, format=name, transparency=False)), source) >= FLOOR


def test_threads_change_nothing():
    source = image(np.tile(PHOTO, (2, 9, 1)), "BMP")
    settings = {"platform": "mobile", "quality": "fast"}
    assert payload(source, threads=3, **settings) == payload(source, **settings)


def test_a_dab_changes_few_bytes():
    source = weathered(1024)[..., :3]
    dabbed = source.copy()
    dabbed[505:521, 249:265] = 200, 30, 40
    before, after = (
        np.frombuffer(payload(image(own, "BMP"), mips=True), np.uint8) for own in (source, dabbed)
    )
    assert 0 < np.mean(before != after) < 0.03


@each_platform
def test_a_sprite_keeps_the_floor_and_its_texels_wherever_it_lies(platform, tmp_path):
    sprites = {"ui/soft.png": SPRITE[:45, :70].copy(), "ui/solid.png": PHOTO[:30, :50].copy()}
    rules = atlas("ui.atlas", "ui/**", trim=False, mip_levels=2) + rule("*.atlas", min_psnr=36)
    tree, seen = Tree(tmp_path, platform=platform), []
    for more in ({}, {"ui/large.png": PHOTO // np.uint8([4, 4, 4, 1])}):
        table, pages = cooked_atlas(tree.write(as_files(sprites | more) | {"cook.toml": rules}))
        places = {place.name: place for place in table.sprites}
        seen.append([(places[name][2:4], sprite_on_page(places[name], pages)) for name in sprites])
    for source, (place, texels), (other_place, other_texels) in zip(sprites.values(), *seen, strict=True):
        assert (place != other_place, np.array_equal(texels, other_texels)) == (True, True)
        assert 36 <= shown_psnr(source, texels) < 40


def test_the_pak_says_what_was_chosen_and_measured(project):
    project.write(
        {"a.png": image(PHOTO), "b.png": image(noise(1)), "cook.toml": rule("*.png", min_psnr=FLOOR)}
    )
    explained = project.cook("explain=1").out
    assets = {
        own["path"]: own["decisions"] for own in json.loads(project.zpkg("report", "--json").out)["assets"]
    }
    said = assets["a.png"]["psnr"]
    measured = shown_psnr(PHOTO, pixels(load_texture(project.read("a.png"))))
    assert (assets["a.png"]["encoding"], said) == ("bc7, shrunk", f"{int(10 * measured) / 10} dB")
    assert (assets["b.png"]["encoding"], assets["b.png"]["psnr"]) == ("rgba8, unchanged", "exact")
    assert (f"psnr: {said}" in explained, said in project.zpkg("info", "a.png").out) == (True, True)
