"""Baked fonts: their pages beside FreeType's pictures, their spacing beside HarfBuzz's, and both readers."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from PIL import Image

from pakformat import DamagedPak
from pakformat.payloads import load_font
from pakformat.payloads.font import encode_font
from tests.support.fonts import (
    CROSS,
    collection,
    colored,
    dejavu,
    drawn_by_freetype,
    drawn_from_pages,
    font,
    shaped,
    spoiled,
    texels_of,
    with_kern_table,
    without,
    woff,
)
from tests.support.graphs import Tree
from tests.support.project import Project, run
from tests.support.samples import rule
from tests.support.tools import SANITIZE, compile_c, posix_only

LINE = "AVATAR, fly: Съешь ещё"
KERNING = """
@round = [O Q];
lookup classes useExtension { pos @round [A V] -70; } classes;
feature kern { pos A V -200; pos V <0 0 -40 0> A <30 0 0 0>; pos f i 50; lookup classes; } kern;
feature liga { sub f i by f_i; } liga;
"""


FONTS = {
    "gpos.ttf": font("AVOQfiы😀\u0301", KERNING, ["f_i"]),
    "kern.ttf": with_kern_table(font("AVOQfi")),
    "cross.ttf": font("A", shapes={"A": CROSS}),
    "cross.otf": font("A", shapes={"A": CROSS}, is_cff=True),
    "cross.woff": woff(font("A", shapes={"A": CROSS})),
    "cross.ttc": collection(font("B"), font("A", shapes={"A": CROSS})),
    "once.ttf": font("A", shapes={"A": [(110, 0, 485, 610)]}),
    "thrice.ttf": font("A", shapes={"A": [(110, 0, 485, 300), (110, 100, 485, 610), (110, 200, 485, 400)]}),
    "bold.ttf": font("A", is_variable=True),
    "borrower.ttf": font("A"),
    "lender.otf": font("AЖ", shapes={"A": CROSS, "u0416": CROSS}, is_cff=True),
}


@pytest.fixture(scope="module")
def cooked(tmp_path_factory):
    rules = rule(["*.?tf", "*.woff", "*.ttc"], font="sdf", font_size=32)
    rules += rule("gpos.ttf", characters="ы😀\u0301\u200d\xa0", max_size=64)
    rules += rule("*.ttc", font_face=1) + rule("bold.ttf", font_axes={"wght": 900})
    rules += rule("lender.otf", font="copy") + rule("bold.ttf", fallbacks="kern.ttf")
    rules += rule("borrower.ttf", characters="Ж", fallbacks="lender.otf")
    rules += rule("sans.ttf", characters=LINE, font_size=48) + rule("small.ttf", font="bitmap", font_size=14)
    project = Project(tmp_path_factory.mktemp("fonts"), real_cooks=0)
    project.write(FONTS | {"sans.ttf": dejavu(), "small.ttf": dejavu(), "cook.toml": rules})
    project.cook("strict=1", "preset=small", "platform=mobile")
    return project


def drawn(project, name, text, size):
    baked = project.load(name)
    return drawn_from_pages(
        baked, [texels_of(project.load(page.texture)) for page in baked.pages], text, size
    )


def error_of(ours, theirs):
    """As a share of the ink."""
    return np.abs(ours - theirs).sum() / theirs.sum()


@pytest.mark.parametrize(("size", "most"), [(16, 0.05), (48, 0.02), (144, 0.015)])
def test_a_line_from_the_distance_field_is_freetypes_picture(cooked, size, most):
    assert error_of(drawn(cooked, "sans.ttf", LINE, size), drawn_by_freetype(dejavu(), LINE, size)) < most


def test_a_bitmap_is_freetypes_on_whole_pixels(cooked):
    for character in "g@W":
        assert np.allclose(
            drawn(cooked, "small.ttf", character, 14), drawn_by_freetype(dejavu(), character, 14)
        )
    baked = cooked.load("small.ttf")
    assert (baked.mode, baked.glyph("A").advance, baked.kerning("A", "V")) == ("bitmap", 10, -1)


def test_no_preset_or_platform_spoils_a_page(cooked):
    page = cooked.load("sans.ttf#page/0")
    assert (page.format, page.srgb, len(page.levels)) == ("r8", False, 1)


@pytest.mark.parametrize("name", ["cross.ttf", "cross.otf", "cross.woff", "cross.ttc"])
def test_contours_that_overlap_leave_no_seam(cooked, name):
    ours, theirs = drawn(cooked, name, "A", 128), drawn_by_freetype(FONTS["cross.ttf"], "A", 128)
    assert ours[82:110, 40:120].min() == 1 and error_of(ours, theirs) < 0.03


def test_edges_that_lie_on_one_another_leave_no_lump(cooked):
    assert error_of(*(drawn(cooked, name, "A", 256) for name in ("thrice.ttf", "once.ttf"))) < 0.015


@pytest.mark.parametrize("name", ["gpos.ttf", "kern.ttf"])
def test_every_pair_is_kerned_as_harfbuzz_does(cooked, name):
    baked = cooked.load(name)
    for first, second in product("AVOQfi ", repeat=2):
        (_, one), (_, other) = shaped(FONTS[name], first + second, {"liga": False})
        ours = baked.glyph(first).advance + baked.kerning(first, second)
        assert ours == pytest.approx((one[2] + other[0]) * 0.032)
    assert baked.kerning("A", "V") < -4


def test_metrics_and_characters_that_draw_nothing(cooked):
    baked = cooked.load("gpos.ttf")
    assert (baked.ascent, baked.descent, baked.line_height) == pytest.approx((25.6, 6.4, 35.2))
    assert baked.glyph("ы").width == baked.glyph("😀").width == baked.replacement.width == 12 + 2 * 4
    assert baked.glyph("\xa0")[1:] == baked.glyph(" ")[1:] and baked.glyph(" ").advance == pytest.approx(19.2)
    assert baked.glyph("\u200d").advance == baked.glyph("\u200d").width == baked.glyph("\u0301").advance == 0
    assert baked.glyph("Z") is None and len(baked.pages) > 1


def test_axes_choose_the_instance(cooked):
    glyph = cooked.load("bold.ttf").glyph("A")
    assert (glyph.width, glyph.advance) == (20 + 2 * 4, pytest.approx(27.2))


def test_a_fallback_gives_only_what_is_lacking_and_is_packed_only_if_it_is_cooked_too(cooked):
    assert cooked.load("borrower.ttf").glyph("A").width == 12 + 2 * 4
    assert np.allclose(drawn(cooked, "borrower.ttf", "Ж", 32), drawn(cooked, "cross.otf", "A", 32))
    assert "lender.otf" not in cooked.records and "kern.ttf" in cooked.records


def test_zpkg_shows_and_exports_a_font(cooked):
    facts = json.loads(cooked.zpkg("info", "borrower.ttf", "--json").out)
    assert (facts["kind"], facts["mode"], facts["characters"]) == ("font", "sdf", " AЖ")
    cooked.zpkg("export", "gpos.ttf", "--layer", "1", "-o", "page.png")
    page = np.asarray(Image.open(cooked.root / "page.png").convert("RGB"))[..., 0]
    assert np.array_equal(page, texels_of(cooked.load("gpos.ttf#page/1")))
    assert "sdf font, 48 px" in cooked.zpkg("report", "--json").out


def quads_for(baked, text, size):
    scale, pen, before, numbers = size / baked.size, 0, "\1", []
    for glyph in (
        baked.glyph(character) or baked.replacement for character in text if character.isprintable()
    ):
        if glyph.advance:
            pen, before = pen + baked.kerning(before, chr(glyph.character)), chr(glyph.character)
        if glyph.width:
            page, extent = baked.pages[glyph.page], np.array([0, 0, glyph.width, glyph.height])
            numbers += [*(extent + 2 * [pen + glyph.left, glyph.top]) * scale]
            numbers += [*(extent + 2 * [glyph.x, glyph.y]) / (2 * [page.width, page.height]), glyph.page]
        pen += glyph.advance
    return [len(numbers) // 9, pen * scale, *numbers]


@posix_only()
def test_c_lays_lines_out_whatever_their_bytes_and_its_room(cooked, tmp_path):
    program, baked = (
        compile_c("font_line.c", tmp_path / "line", "-std=c99", *SANITIZE),
        cooked.load("gpos.ttf"),
    )
    (tmp_path / "font").write_bytes(cooked.read("gpos.ttf"))
    lines = [text.encode() for text in ("AVA ы😀", "", "A\u0301V", "A\tZ\x85V\r")]
    lines += [
        b"A\xd1",
        b"\xf0\x9f\x98",
        b"\xc0\x80\xed\xa0\x80V",
        b"\xf4\x90\x80\x80\xff\xe0\x9f\xbf\xf0\x8fA",
    ]
    for capacity in (0, 2, 20):
        answers = run(
            program, tmp_path / "font", 20, capacity, input=b"\n".join(lines) + b"\n"
        ).out.splitlines()
        for line, answer in zip(lines, answers, strict=True):
            expected = quads_for(baked, line.decode(errors="replace"), 20)[: 2 + 9 * capacity]
            assert json.loads(answer) == pytest.approx(expected, abs=1e-4)


def test_a_table_that_would_lead_a_game_astray_is_damaged(cooked):
    baked = cooked.load("gpos.ttf")
    off_its_page = [baked.replacement._replace(x=60)]
    for change in ({"glyphs": baked.glyphs[1:]}, {"glyphs": off_its_page}, {"kernings": 2 * [(1, 2, 3.0)]}):
        with pytest.raises(DamagedPak):
            load_font(encode_font(replace(baked, **change)))


TINY = font("AB")


def emptied(data, tag):
    length = data.index(tag.encode()) + 12
    return data[:length] + bytes(4) + data[length + 4 :]


@pytest.mark.parametrize(
    ("data", "settings", "said"),
    [
        (b"", {}, "it is no TrueType or OpenType font"),
        (b"wOF2" + bytes(99), {}, "WOFF2 is not read"),
        (woff(TINY)[:-40], {}, "its tables cannot be unpacked"),
        (TINY[:30], {}, "its list of tables is cut short"),
        (TINY.replace(b"post", b"p\xffst"), {}, "its list of tables or of axes cannot be read"),
        (TINY[:-40], {}, "the font is damaged: it is cut short"),
        (spoiled(TINY, "glyf"), {}, "its glyph 0 cannot be read"),
        (spoiled(TINY, "glyf"), {"font": "subset"}, "cannot be read"),
        (spoiled(TINY, "cmap"), {}, "its cmap table gives no"),
        (without(TINY, "glyf", "loca"), {}, "it has no outlines to bake"),
        (emptied(TINY, "glyf"), {}, 'it has no outlines to bake; pack it whole with font = "copy"'),
        (emptied(TINY, "glyf"), {"font": "subset"}, "it has no outlines or colour bitmaps"),
        (colored(), {}, 'its U+0041 is in colour, and a page has one channel; set font = "subset"'),
        (font("A", fsType=0x100), {"font": "subset"}, "its maker forbids subsetting"),
        (FONTS["cross.ttc"], {"font_face": 2}, "it has no face 2; set font_face to 0 for Tiny, 1 for Tiny"),
        (FONTS["bold.ttf"], {"font_axes": {"wght": 100}}, "choose within wght from 400 to 900"),
        (TINY, {"font_size": 200, "font_page_size": 64}, "lower font_size, or raise font_page_size"),
        (TINY, {"fallbacks": "b.ttf"}, "its fallback b.ttf is no file"),
        (spoiled(FONTS["gpos.ttf"], "GPOS"), {}, "its GPOS table is damaged, so it is left out"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_font_that_will_not_do_gets_one_message(tmp_path, data, settings, said):
    tree = Tree(tmp_path).write({"a.ttf": data, "cook.toml": rule("a.ttf", **{"font": "sdf"} | settings)})
    tree.update()
    (problem,) = tree.problems
    assert problem.startswith("a.ttf: ") and said in problem


def test_without_the_setting_even_a_damaged_font_is_copied(project):
    stored = {"uuid": "7d0c5e1e-0000-4000-8000-000000000001", "importer": "FileImporter"}
    files = {
        "a.ttf": TINY[:-40],
        "b.ttf": TINY,
        "b.ttf.meta": stored,
        "cook.toml": rule("b.ttf", font="bitmap"),
    }
    files["a.ttf.meta"] = {
        "uuid": stored["uuid"][:-1] + "2",
        "settings": {"font_size": "12pt"},
    }
    project.write(files).cook("strict=1")
    assert (project.read("a.ttf"), project.records["a.ttf"]["kind"]) == (TINY[:-40], "file")
    assert project.load(stored["uuid"]).glyph("B")


def test_a_rule_sets_the_pages_format_and_filter_keeps_a_font_with_them(project):
    rules = rule("a.ttf", font="sdf", format="bc4")
    project.write({"a.ttf": font("Aé"), "cook.toml": rules}).cook("strict=1")
    assert project.load("a.ttf#page/0").format == "bc4"
    project.write({"cook.toml": rules + rule("a.ttf", characters="é")})
    assert project.cook("filter=files").cooked == []
    assert sorted(project.cook("filter=textures").cooked) == ["a.ttf", "a.ttf#page/0"]
