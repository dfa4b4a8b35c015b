"""`font = "subset"`: the font that is left shapes its text as the whole one did."""

import json

import pytest

from tests.support.fonts import (
    collection,
    colored,
    dejavu,
    font,
    opened,
    saved,
    shaped,
    spoiled,
    with_kern_table,
    woff,
)
from tests.support.project import Project
from tests.support.samples import rule

TEXTS = ["AVATAR office", "Съешь AV ещё", "مرحبا «لا»", "שָׁלוֹם", "e\u0323\u0302 ế", "non\u2011stop\xa0"]
FEATURES = """
languagesystem DFLT dflt;
languagesystem hani dflt;
languagesystem hani ZHS;
feature locl { script hani; language ZHS; sub u9AA8 by chinese; } locl;
feature vert { sub u300C by upright; } vert;
feature ss03 { sub A by fancy; } ss03;
"""


def symbols():
    tables = opened(font("\uf041\uf042\uf0e9"))
    (table, *_) = tables["cmap"].tables
    table.platformID, table.platEncID, tables["cmap"].tables = 3, 0, [table]
    return saved(tables)


FONTS = {
    "cjk.otf": font("A骨「山한\u1112\u1161\u11ab", FEATURES, ["chinese", "upright", "fancy"], is_cff=True),
    "pieces.ttf": font("e\u0301\u0e01\u0e33\u0e4d\u0e32"),
    "kern.ttf": with_kern_table(font("ЖAVO")),
    "symbols.ttf": symbols(),
    "colored.ttf": colored(),
    "flawed.ttf": spoiled(font("AV", "feature kern { pos A V -200; } kern;"), "GPOS"),
    "bold.ttf": font("A", is_variable=True),
    "variable.ttf": font("A", is_variable=True),
    "two.ttc": collection(font("A"), font("BЖ", name="Second", is_cff=True)),
    "web.woff": woff(font("AЖ")),
}


@pytest.fixture(scope="module")
def cooked(tmp_path_factory):
    rules = rule(["*.?tf", "*.ttc", "*.woff"], font="subset") + rule("sans.ttf", characters=TEXTS)
    rules += rule("cjk.otf", characters="骨「\u1112\u1161\u11abé", fallbacks="pieces.ttf")
    rules += rule("pieces.ttf", characters="é\u0e01\u0e33")
    rules += rule("bold.ttf", font_axes={"wght": 900}) + rule("two.ttc", font_face=1)
    project = Project(tmp_path_factory.mktemp("subsets"), real_cooks=0)
    result = project.write(FONTS | {"sans.ttf": dejavu(), "cook.toml": rules}).cook()
    assert result.err.count("warning:") == 1 and "flawed.ttf: warning: its GPOS" in result.err
    return project


@pytest.mark.parametrize("text", TEXTS)
def test_a_real_font_shrinks_and_shapes_as_before(cooked, text):
    assert len(cut := cooked.read("sans.ttf")) < len(dejavu()) / 10
    assert shaped(cut, text) == shaped(dejavu(), text)


@pytest.mark.parametrize(
    ("name", "text", "how"),
    [
        ("cjk.otf", "骨", {"language": "zh-CN"}),
        ("cjk.otf", "「骨", {"direction": "ttb"}),
        ("cjk.otf", "A", {"features": {"ss03": True}}),
        ("cjk.otf", "\u1112\u1161\u11ab", {}),
        ("pieces.ttf", "é", {}),
        ("pieces.ttf", "\u0e01\u0e33", {}),
        ("kern.ttf", "OAV", {}),
        ("symbols.ttf", "AB", {}),
        ("flawed.ttf", "AV", {}),
    ],
)
def test_every_form_that_a_shaper_may_ask_for_is_kept(cooked, name, text, how):
    assert shaped(cooked.read(name), text, **how) == shaped(FONTS[name], text, **how)


def test_it_keeps_its_notices_and_date_and_loses_what_no_text_has(cooked):
    for name, unused in (("cjk.otf", "山"), ("kern.ttf", "Ж")):
        cut = opened(cooked.read(name))
        assert [cut["name"].getDebugName(number) for number in (0, 13)] == ["© Tiny", "Use it freely"]
        assert cut["head"].modified == opened(FONTS[name])["head"].modified
        assert ord(unused) not in cut.getBestCmap()
    assert "COLR" in opened(cooked.read("colored.ttf"))


def test_only_the_axes_that_are_named_are_fixed(cooked):
    assert "fvar" in opened(cooked.read("variable.ttf")) and "fvar" not in opened(cooked.read("bold.ttf"))
    assert shaped(cooked.read("bold.ttf"), "A")[0][1][2] == 850


def test_a_collection_or_woff_gives_one_plain_font(cooked):
    assert [cooked.records[name]["extension"] for name in ("two.ttc", "web.woff")] == ["otf", "ttf"]
    assert cooked.load("web.woff").glyph_count == 3
    facts = json.loads(cooked.zpkg("info", "two.ttc", "--json").out)
    assert (facts["kind"], facts["characters"]) == ("typeface", "2 of 3")
    cooked.zpkg("export", "two.ttc", "-o", "second.otf")
    assert opened((cooked.root / "second.otf").read_bytes())["name"].getDebugName(1) == "Second"
