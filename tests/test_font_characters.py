"""Which characters a font gets, what is said of those that it lacks, and when it is cooked again."""

import random
import sys

import pytest

from cook_rules.drafts.source import Source
from cook_rules.importers.fonts import parts
from cook_rules.importers.fonts.parts import measure
from cook_rules.parsing.characters import parse_characters
from tests.support.catalogues import RUSSIAN, catalogue, entry
from tests.support.fonts import font
from tests.support.graphs import Tree, state_of
from tests.support.samples import rule

CYRILLIC = font("Aабвг")
BOTH = ["a.ttf", "a.ttf#page/0"]


def test_ranges_are_told_from_text():
    assert parse_characters(["U+0400-U+04FF", "ы-u+1f600"]) == (
        (45, 45),
        (0x400, 0x4FF),
        (0x44B, 0x44B),
        (0x1F600,) * 2,
    )
    assert parse_characters("U+0400-04FF") == parse_characters("U+0400..U+04FF") == ((0x400, 0x4FF),)


@pytest.mark.parametrize("written", ["U+04FF-U+0400", "U+110000", "U+400-U+4FF", "U+0400-U+4FF", 1024, [1]])
def test_a_mistaken_range_is_refused(written):
    with pytest.raises(ValueError, match="such as"):
        parse_characters(written)


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.json", rb'["\u044b\ud83d\ude00", "\\u0416", "\ud800"]', "ы😀"),
        ("a.xml", b"<a>&#x44B;&#1046;&eacute;&nothing; a&copy</a>", "éЖы"),
        ("a.lua", rb'"\u{1F600} C:\Users\u{FFFFFF}"', "😀"),
        ("a.txt", "ы😀".encode("utf-16"), "ы😀"),
        ("a.txt", "ы".encode("utf-32"), "ы"),
        ("a.txt", "ы".encode("utf-8-sig"), "ы"),
        (
            "a.po",
            catalogue(
                "# ж\n" + entry("à", "а", context="з"),
                entry("é", "и", flags="fuzzy"),
                entry("ö", ""),
                entry("ü", ["б", "в"], "ñ"),
                '#~ msgid "old"\n#~ msgstr "к"\n',
                rule=RUSSIAN,
            )
            .replace("Ana", "Яна")
            .encode(),
            "éñöüабв",
        ),
    ],
)
def test_a_file_gives_the_characters_that_a_game_would_show(name, data, expected):
    measured = measure(Source(name, data, "", lambda *_: None, []), ()).decode()
    assert "".join(character for character in measured if not character.isascii()) == expected


def tree_with(folder, files, **settings):
    rules = rule("a.ttf", **{"font": "sdf", "characters_from": "text/*"} | settings)
    tree = Tree(folder).write({"a.ttf": CYRILLIC, "cook.toml": rules} | files)
    tree.update()
    return tree


@pytest.mark.parametrize(("mode", "parts"), [("sdf", BOTH), ("subset", BOTH[:1])])
def test_only_a_new_character_cooks_it_again(tmp_path, mode, parts):
    tree = tree_with(tmp_path, {"text/1.txt": "аб", "text/2.txt": "в"}, font=mode)
    assert tree.write({"text/1.txt": "баба"}).update() == tree.scanned == ["text/1.txt"]
    assert tree.write({"text/1.txt": "a вб", "text/2.txt": None, "text/3.txt": "а"}).update() == [
        "text/1.txt",
        "text/3.txt",
    ]
    assert sorted(tree.write({"text/4.txt": "г"}).update()) == [*parts, "text/4.txt"]
    assert sorted(tree.write({"text/4.txt": None}).update()) == parts


def test_a_locale_chooses_each_fonts_text(tmp_path):
    rules = rule("{locale}.ttf", font="subset", characters_from="text/{locale}.txt")
    texts = {"text/ru.txt": "а", "text/pt_BR.txt": "ã"}
    tree = tree_with(tmp_path, {"cook.toml": rules, "ru.ttf": CYRILLIC, "pt-BR.ttf": font("ãé")} | texts)
    assert not tree.problems
    assert sorted(tree.write({"text/pt_BR.txt": "ãé"}).update()) == ["pt-BR.ttf", "text/pt_BR.txt"]


@pytest.mark.parametrize("mode", ["sdf", "subset"])
def test_a_missing_character_is_named_with_its_file_until_a_fallback_has_it(tmp_path, mode):
    files = {"text/1.txt": "аЖ\n\t\u200d\ufe0f\xad\xa0\u2009", "b.ttf": font("Ж")}
    tree = tree_with(tmp_path, files, font=mode, characters=["U+0400-U+0415", "U+0417-U+04FF"])
    assert [problem.partition(";")[0] for problem in tree.problems] == [
        "a.ttf: it lacks all of U+0400-U+0415, from the setting characters",
        "a.ttf: it lacks Ж (U+0416), from text/1.txt",
    ]
    assert not tree_with(tmp_path / "helped", files, font=mode, fallbacks="b.ttf").problems


def test_thousands_of_missing_characters_are_a_few_lines(tmp_path):
    files = {f"text/{n}.txt": "".join(chr(0x4E00 + 250 * n + i) for i in range(250)) for n in range(8)}
    problems = tree_with(tmp_path, files).problems
    assert len(problems) == 6 and "and 742 more, from text/5.txt and 2 more;" in "".join(problems)


def test_a_script_that_needs_shaping_is_pointed_to_subset(tmp_path):
    files = {"a.ttf": font("Aبก"), "text/1.txt": "بก"}
    (problem,) = tree_with(tmp_path, files).problems
    assert "Arabic, Thai, as in text/1.txt, needs shaping" in problem and 'font = "subset"' in problem
    assert not tree_with(tmp_path / "cut", files, font="subset").problems


def test_a_pattern_must_match_text(tmp_path):
    tree = tree_with(tmp_path, {})
    assert "the pattern 'text/*' of characters_from matches no file" in tree.problems[0]
    tree.write({"text/1.dat": b"\xff\0"}).update()
    (problem,) = tree.problems
    assert problem.startswith("1.dat: a font's characters_from lists it, but it is not Unicode text")


def test_any_history_ends_as_a_cold_update_does(tmp_path):
    sidecar = {"uuid": "7d0c5e1e-0000-4000-8000-000000000001", "settings": {"characters_from": "*.txt,*.po"}}
    usual = rule("a.ttf", font="bitmap", characters_from="text/*", fallbacks="b.ttf")
    choices = {
        "a.ttf": [CYRILLIC, CYRILLIC, font("а"), b"bad", None],
        "b.ttf": [font("Ж"), font("Жб"), font("в"), b"bad", None],
        "a.ttf.meta": [None, None, sidecar, "{"],
        "text/1.txt": ["аб", "ба", "Ж", b"\xff", None],
        "text/2.po": [catalogue(entry("a", "в")), catalogue(entry("a", "г")), "msgid", None],
        "other.txt": ["г", None],
        "cook.toml": [
            usual,
            usual + rule("*.ttf", font="subset", characters_from="*.txt"),
            'exclude = "1.txt"\n' + usual,
            usual + rule("b.ttf", font="bitmap", fallbacks="a.ttf"),
            "",
        ],
    }
    chance, tree = random.Random(1), tree_with(tmp_path, {})
    for _ in range(40):
        tree.write({name: chance.choice(choices[name]) for name in chance.sample(sorted(choices), 2)})
        (tree.reopen() if chance.random() < 0.2 else tree).update()
        assert state_of(tree.graph) == state_of(tree.cold())


def test_a_missing_extra_is_one_error_however_many_catalogues_are_listed(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "polib", None)
    monkeypatch.setattr(parts, "library_versions", lambda *names: dict.fromkeys(names, ""))
    (problem,) = tree_with(tmp_path, {"text/de.po": "", "text/fr.po": ""}, font="sdf").problems
    assert problem.startswith("a.ttf: the setting font needs")
