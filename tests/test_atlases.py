"""What an `[[atlas]]` table makes of its sprites."""

import random

import numpy as np
import pytest

from cook_rules.errors import Misconfigured
from cook_rules.importers.atlas.packer import pack
from tests.support.containers import dx10
from tests.support.graphs import Tree
from tests.support.samples import atlas, image, pixels, radiance, rule, sidecar, solid
from tests.support.sprites import as_files, cooked_atlas, cut_out, mixed_sprites, sprite, untrimmed

ATLAS = atlas("ui.atlas", "ui/**")
EXACT = rule("ui.atlas", format="rgba8")
RED = solid((200, 0, 0))


def problems_of(tree, files):
    tree.write(files).update()
    return list(dict.fromkeys(tree.problems))


@pytest.mark.parametrize("seed", range(20))
def test_packed_rectangles_lie_on_their_pages_and_apart(seed):
    generator = random.Random(seed)
    limit, largest = (generator.randint(20, 60), generator.randint(20, 60)), generator.choice([2, 8, 20])
    sizes = tuple((generator.randint(1, largest), generator.randint(1, largest)) for _ in range(3 * seed))
    page_sizes, places = pack(sizes, limit)
    pages = [np.zeros(size, int) for size in page_sizes]
    for (width, height), (page, x, y) in zip(sizes, places, strict=True):
        pages[page][x : x + width, y : y + height] += 1
    assert all(width <= limit[0] and height <= limit[1] for width, height in page_sizes)
    assert sum(map(np.count_nonzero, pages)) == sum(width * height for width, height in sizes)


def test_mixed_sprites_fill_their_pages(tree):
    sizes = np.exp2(np.random.default_rng(2).uniform(3, 8, (120, 2))).astype(int)
    files = {f"ui/{n}.png": solid((n, 0, 0), tuple(size)) for n, size in enumerate(sizes)}
    table, _ = cooked_atlas(tree.write(files | {"cook.toml": atlas("ui.atlas", "ui/**", page_size=512)}))
    assert len(table.pages) > 1
    assert (sizes + 2 * table.padding).prod(1).sum() > 0.85 * sum(
        page.width * page.height for page in table.pages
    )


@pytest.mark.parametrize("trim", [True, False])
def test_each_sprite_comes_back_exactly_from_rgba8(tree, trim):
    sprites = mixed_sprites(30) | {"ui/clear.png": np.zeros((3, 5, 4), np.uint8)}
    settings = atlas("ui.atlas", "ui/**", page_size=64, trim=trim) + EXACT
    table, pages = cooked_atlas(tree.write(as_files(sprites) | {"cook.toml": settings}))
    assert [(page.width, page.height) for page in pages] == [page[1:] for page in table.pages]
    assert len(pages) > 1
    for name, texels in sprites.items():
        found = untrimmed(place := table.find(name), pages)
        assert (found * (found[..., 3:] > 0) == texels).all()
        kept = max(np.count_nonzero(texels[..., 3]), 1) if trim else texels[..., 3].size
        assert place.width * place.height == kept


def test_the_colour_under_alpha_0_is_bled_unless_it_is_no_transparency(tree):
    texels = np.uint8([[[9, 9, 9, 0], [200, 100, 50, 255], [7, 7, 7, 0]]])
    settings = atlas("ui.atlas", "ui/**", trim=False) + EXACT
    table, pages = cooked_atlas(tree.write({"ui/a.png": image(texels), "cook.toml": settings}))
    assert (untrimmed(table.sprites[0], pages)[..., :3] == (200, 100, 50)).all()
    table, pages = cooked_atlas(tree.write({"cook.toml": settings + "transparency = false"}))
    assert (untrimmed(table.sprites[0], pages) == texels).all()


@pytest.mark.parametrize("padding", [0, 1, 5])
def test_edges_are_repeated_through_the_padding(tree, padding):
    settings = atlas("ui.atlas", "ui/**", padding=padding) + EXACT
    table, pages = cooked_atlas(tree.write(as_files(mixed_sprites(8)) | {"cook.toml": settings}))
    assert table.padding == padding
    for place in table.sprites:
        extruded = np.pad(cut_out(place, pages), [(padding, padding)] * 2 + [(0, 0)], "edge")
        assert np.array_equal(cut_out(place, pages, padding), extruded)


def bilinear_reach(start, length, level):
    """The texels of a level that a sampler weighs anywhere within a rectangle."""
    first, last = start / 2**level - 0.5, (start + length) / 2**level - 0.5
    assert first >= 0
    return slice(int(first), int(np.ceil(last)) + 1)


@pytest.mark.parametrize(
    ("settings", "levels"),
    [
        (rule("*.atlas", format="bc7"), 3),
        (rule("*.atlas", format="rgba8"), 4),
        (rule("*.atlas", format="astc_6x5"), 2),
        (rule("*.atlas", format="etc2", premultiply=True), 2),
        (rule("*.atlas", format="bc3") + rule("*#page/1", format="astc_5x5"), 2),
        (rule("**", when={"alpha": "blended", "usage": "color"}, format="astc_5x5"), 2),
    ],
    ids=["bc7", "rgba8", "astc", "etc2", "one page", "when"],
)
def test_no_sprite_sways_what_is_sampled_of_another_at_any_level(tree, settings, levels):
    sprites = mixed_sprites(9, 14)
    for texels in sprites.values():
        texels[2:-3, 2:-3, 3] *= texels[2:-3, 2:-3, 3] > 100  # holes, for colour to bleed into
    settings += atlas("ui.atlas", "ui/**", padding=0, mip_levels=levels, page_size=80, trim=False)
    table, before = cooked_atlas(tree.write(as_files(sprites) | {"cook.toml": settings}))
    repainted = {name: ~texels for name, texels in list(sprites.items())[::2]}
    same_table, after = cooked_atlas(tree.write(as_files(repainted)))
    assert (same_table, {len(page.levels) for page in after}) == (table, {levels})
    for place in table.sprites:
        for level in range(levels):
            reach = bilinear_reach(place.y, place.height, level), bilinear_reach(place.x, place.width, level)
            old, new = (pixels(pages[place.page], level)[reach] for pages in (before, after))
            assert np.array_equal(old, new) == (place.name not in repainted)


def test_a_mip_is_its_sprites_own(tree):
    colors = {f"ui/{n}.png": (40 * n, 255 - 40 * n, 7) for n in range(5)}
    files = {name: solid(color, (3 + color[0] // 8, 9)) for name, color in colors.items()}
    settings = atlas("ui.atlas", "ui/**", mip_levels=3) + EXACT
    table, (page,) = cooked_atlas(tree.write(files | {"cook.toml": settings}))
    assert page.alpha == "opaque"
    for place in table.sprites:
        reach = bilinear_reach(place.y, place.height, 2), bilinear_reach(place.x, place.width, 2)
        assert (pixels(page, 2)[reach] == (*colors[place.name], 255)).all()


@pytest.mark.parametrize("name", ["bc7", "astc_4x4"])
def test_a_soft_sprite_makes_its_page_blended_and_leaves_a_cut_out_exact(tree, name):
    cutout = sprite(1, 40, 40)
    cutout[..., 3] = np.where(cutout[..., 3] > 100, 255, 0)
    files = as_files({"ui/leaf.png": cutout, "ui/glow.png": sprite(2, 4, 4)})
    table, pages = cooked_atlas(tree.write(files | {"cook.toml": ATLAS + rule("*.atlas", format=name)}))
    assert pages[0].alpha == "blended"
    assert (untrimmed(table.find("ui/leaf.png"), pages)[..., 3] == cutout[..., 3]).all()


def test_a_tiers_format_and_max_size_shape_the_pages(tmp_path):
    tier = '[platform.low]\nbase = "mobile"\ntexture_format = "astc_6x6"\n'
    settings = tier + ATLAS + rule("*.atlas", platform="low", max_size=50)
    tree = Tree(tmp_path, platform="low", quality="fast")
    table, pages = cooked_atlas(tree.write(as_files(mixed_sprites(12)) | {"cook.toml": settings}))
    assert {page.format for page in pages} == {"astc_6x6"}
    assert max(side for page in pages for side in (page.width, page.height)) == 48
    assert {(place.x % 6, place.y % 6) for place in table.sprites} == {(2, 2)}


def test_equal_sprites_share_a_rectangle(tree):
    sprites = {"ui/a.png": sprite(1, 5, 4), "ui/b.tga": sprite(1, 5, 4, (3, 1, 0, 0))}
    files = {name: image(texels, name[-3:]) for name, texels in sprites.items()}
    table, (page,) = cooked_atlas(tree.write(files | {"cook.toml": ATLAS}))
    a, b = table.sprites
    assert a[1:6] == b[1:6] == (0, 2, 2, 5, 4)
    assert (a[6:10], b[6:10], page.width, page.height) == ((0, 0, 5, 4), (3, 1, 8, 5), 12, 8)


def test_a_repainted_sprite_is_all_that_is_read_and_only_its_page_is_cooked(tree):
    settings = atlas("ui.atlas", "ui/**", page_size=12)
    tree.write({f"ui/{n}.png": solid((n, 0, 0)) for n in range(3)} | {"cook.toml": settings}).update()
    assert tree.write({"ui/1.png": RED}).update() == ["ui.atlas#page/1", "ui.atlas"]
    assert tree.scanned == ["ui/1.png", "ui.atlas"]
    assert tree.write({"ui/1.png": None, "ui/1b.png": RED}).update() == ["ui.atlas"]


@pytest.mark.parametrize(
    ("settings", "more", "loose"),
    [
        (ATLAS, {}, []),
        (ATLAS, {"ui/read me.txt": "x"}, ["ui/read me.txt"]),
        (ATLAS + 'exclude = "a.png"', {}, ["ui/a.png"]),
        (ATLAS + rule("a.png", importer="FileImporter"), {}, ["ui/a.png"]),
        (ATLAS, {"m.mat.json": {"base_color_texture": "ui/a.png"}}, ["m.mat.json", "ui/a.png"]),
        ('always = ["ui/a.png"]\n' + ATLAS, {}, ["ui/a.png"]),
        ('roots = ["ui*"]\n' + ATLAS, {"other.png": RED}, []),
    ],
    ids=["alone", "no image", "excluded", "importer", "used", "asked for", "with its atlas"],
)
def test_a_sprite_is_packed_loose_only_if_something_else_wants_it(tree, settings, more, loose):
    assert problems_of(tree, {"ui/a.png": RED, "ui/b.png": RED, "cook.toml": settings} | more) == []
    assert tree.wanted == sorted(["ui.atlas", "ui.atlas#page/0", *loose])


def test_without_its_table_an_atlas_goes_and_its_sprites_are_textures_again(tree):
    tree.write({"ui/a.png": RED, "cook.toml": ATLAS}).update()
    tree.write({"cook.toml": ""}).update()
    assert [entry.record.path for entry in tree.graph.entries.snapshot().values()] == ["ui/a.png"]


def test_a_sidecar_pins_an_atlas_and_sets_its_pages(tree):
    tree.write({"ui/a.png": RED, "cook.toml": ATLAS})
    before, _ = cooked_atlas(tree)
    table, (page,) = cooked_atlas(tree.write({"ui.atlas.meta": sidecar(7, format="astc_8x8")}))
    assert (page.format, page.width, table.pages[0].texture != before.pages[0].texture) == (
        "astc_8x8",
        16,
        True,
    )


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (
            {"ui/big.png": solid((1, 1, 1), (2045, 3))},
            "big.png: its 2045x3 texels, padded and aligned, need a",
        ),
        (
            {"cook.toml": ATLAS + rule("**", max_size=8)},
            "page of 12, but those of ui.atlas have 8; raise the",
        ),
        ({"ui/sun.hdr": radiance(np.ones((2, 2, 3)))}, "sun.hdr: a sprite cannot be HDR"),
        ({"ui/two.dds": dx10(28, bytes(8), layers=2)}, "two.dds: a sprite cannot have layers"),
        ({"ui/dark.dds": dx10(28, bytes(4), alpha_mode=2)}, "alpha cannot be premultiplied"),
        ({"ui/cut.png": image(sprite(1, 9, 9))[:-60]}, "cut.png: "),
        ({"ui/lfs.png": "version https://git-lfs.github.com/spec/v1"}, "lfs.png: it is a Git LFS pointer"),
        ({"m.mat.json": {"base_color_texture": "ui.atlas"}}, "as a texture, but its kind is atlas"),
        ({"UI.atlas": "mine"}, "a file and the atlas both have this path"),
        ({"x.array.json": {"layers": ["ui.atlas"]}}, "it reads the atlas ui.atlas"),
        ({"cook.toml": ATLAS + atlas("UI.atlas", "*")}, "two tables have the path UI.atlas"),
        ({"cook.toml": atlas("ui.atlas", "iu/**")}, "the atlas ui.atlas matches no image"),
        ({"cook.toml": atlas("ui.atlas", ["ui/", "x"])}, "the pattern 'x' of ui.atlas matches no image"),
        ({"cook.toml": ATLAS + rule("ui/**", format="rgba8")}, "a.png: its format does not reach its page"),
        (
            {"cook.toml": ATLAS + "paddin = 1"},
            "[[atlas]] 1: an atlas has no key 'paddin'; did you mean 'padding'",
        ),
        ({"cook.toml": ATLAS + "mips = 3"}, "did you mean 'mip_levels'"),
        ({"cook.toml": ATLAS + "format = 'bc7'"}, "use it in a [[rule]] whose match is the atlas's path"),
        ({"cook.toml": ATLAS + "padding = -1"}, "padding must be a whole number from 0 to 256"),
        ({"cook.toml": '[[atlas]]\nmatch = "*"'}, "it has no path"),
        ({"cook.toml": '[[atlas]]\npath = "a"'}, "it has no pattern"),
        *(
            ({"cook.toml": atlas(path, "*")}, "must be an asset's path in this folder")
            for path in ("", " ", "..", "../a", "ui/", "a#b", "C:/a", "a.meta", 3)
        ),
    ],
)
def test_what_does_not_fit_is_said_once(tree, files, said):
    (problem,) = problems_of(tree, {"ui/a.png": RED, "cook.toml": ATLAS} | files)
    assert said in problem


def test_a_sprite_that_fits_only_when_trimmed_is_taken(tree):
    files = {"ui/a.png": image(sprite(1, 12, 12, (40, 0, 0, 0)))}
    assert problems_of(tree, files | {"cook.toml": atlas("ui.atlas", "ui/**", page_size=16)}) == []


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        (rule("*.atlas", lut=True), "a sky or a volume"),
        (rule("**", when={"usage": "normal"}, format="astc_8x8"), "it was not laid out for"),
        (rule("**", when={"usage": "normal"}, max_size=4), "it was not laid out for"),
    ],
)
def test_a_page_is_not_cooked_with_settings_that_would_move_its_sprites(tree, settings, said):
    material = {"normal_texture": "ui.atlas#page/0"}
    tree.write({"ui/a.png": RED, "m.mat.json": material, "cook.toml": ATLAS + settings})
    with pytest.raises(Misconfigured, match=said):
        cooked_atlas(tree)
