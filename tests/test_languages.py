"""`{locale}` in rules, a release's list of languages, and both readers' lookups."""

import json

import pytest

from cook_rules.config.globs import Globs, locale_in
from pakformat import Mount, Pak
from pakformat.payloads import load_languages, load_strings
from tests.support.catalogues import RUSSIAN, catalogue, entry
from tests.support.graphs import Tree, state_of
from tests.support.project import Project, run
from tests.support.samples import atlas, rule, solid
from tests.support.tools import SANITIZE, compile_c, posix_only

ARABIC = "nplurals=6; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5;"
EVERY_OPERATOR = "nplurals=6; plural=!(n%7) || !!(n/3*2 - n/3 + 1 < 4) ? n > 500 ? 5 : 4 : (2 + n*3) % 4;"
FORMS = entry("coin", list("012345"), "coins")
FILES = {
    "locale/pt.po": catalogue(
        entry("Train", "Comboio"), entry("Door", "Porta"), entry("Door", "Portão", context="big")
    ),
    "locale/pt_BR.po": catalogue(entry("Train", "Trem"), entry("Door", ""), entry("Door", "", context="big")),
    "locale/ru.po": catalogue(entry("coin", list("012"), "coins"), rule=RUSSIAN),
    "locale/ar.po": catalogue(FORMS, rule=ARABIC),
    "locale/sr@latin.po": catalogue(FORMS, rule=EVERY_OPERATOR),
    "levels/pt.po": catalogue(entry("Cave", "Gruta")),
    "voices/pt-BR/hello.dat": "olá",
    "voices/zh-Hant/hello.dat": "你好",
    "voices/english/hello.dat": "hello",
    "voices/common/beep.dat": "beep",
    "ui/title_pt_BR.png": solid((0, 255, 0)),
    "ui/door_open.png": solid((0, 0, 255)),
    "cook.toml": rule("{locale}.po", strings=True, chunk="{locale}")
    + rule("voices/{locale}/**", chunk="voice-{locale}")
    + rule("voices/english/**", locale="en")
    + rule("ui/*_{locale}.png", chunk="{locale}"),
}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("languages"))
    project.write(FILES).cook("strict=1")
    return project


@pytest.fixture(scope="module")
def mount(release):
    with Mount().add(release.pak, *release.out.glob("game.*.pak")) as mounted:
        yield mounted


@pytest.fixture(scope="module")
def ask_c(release, built_once):
    program = built_once("languages", lambda path: compile_c("languages.c", path, "-std=c99", *SANITIZE))

    def ask(*questions):
        lines = "".join("\t".join(map(str, question)) + "\n" for question in questions)
        return run(program, release.pak, *release.out.glob("game.*.pak"), input=lines.encode()).out.split(
            "\1"
        )[:-1]

    return ask


@pytest.mark.parametrize(
    ("pattern", "path", "matched"),
    [
        ("locale/{locale}.po", "locale/pt_BR.po", "pt_BR"),
        ("{locale}.po", "a/b/ast_ES.po", "ast_ES"),
        ("{locale}.po", "zh-Hant-TW.po", "zh-Hant-TW"),
        ("{locale}.po", "es_419.po", "es_419"),
        ("{locale}.po", "en_menu.po", ""),
        ("{locale}/LC_MESSAGES/*.po", "sr@latin/LC_MESSAGES/a.po", "sr@latin"),
        ("voices/{locale}", "voices/nds/deep/a.wav", "nds"),
        ("voices/{locale}/**", "voices/common/a.wav", ""),
        ("voices/{locale}/**", "voices/fx/a.wav", ""),
        ("*_{locale}.png", "big_title_pt_BR.png", "pt_BR"),
        ("*_{locale}.png", "lamp_on.png", ""),
        ("*_{locale}.png", "lamp_off.png", ""),
        ("*{locale}.png", "side.png", ""),
        ("{locale}_*.png", "de_title.png", "de"),
        ("{locale}/text_{locale}.po", "de/text_de.po", "de"),
        ("{locale}/text_{locale}.po", "de/text_fr.po", ""),
    ],
)
def test_the_placeholder_matches_a_locale_and_no_other_word(pattern, path, matched):
    assert (locale_in(pattern, path), bool(Globs([(0, pattern)]).matching(path))) == (matched, bool(matched))


def test_each_language_goes_to_its_chunks(release):
    held = {}
    for file in release.out.glob("game*.pak"):
        with Pak(file) as pak:
            held[pak.manifest.chunk or ""] = sorted(entry.path for entry in pak)
    assert held == {
        "": ["languages.zlang", "ui/door_open.png", "voices/common/beep.dat", "voices/english/hello.dat"],
        "ar": ["locale/ar.po"],
        "pt": ["levels/pt.po", "locale/pt.po"],
        "pt_br": ["locale/pt_BR.po", "ui/title_pt_BR.png"],
        "ru": ["locale/ru.po"],
        "sr-latin": ["locale/sr@latin.po"],
        "voice-pt_br": ["voices/pt-BR/hello.dat"],
        "voice-zh_hant": ["voices/zh-Hant/hello.dat"],
    }


def test_the_base_alone_lists_the_languages(release):
    assert json.loads(release.zpkg("info", "languages.zlang", "--json").out)["languages"] == {
        "ar": ["ar"],
        "en": [],
        "pt": ["pt"],
        "pt_BR": ["pt_br", "voice-pt_br"],
        "ru": ["ru"],
        "sr@latin": ["sr-latin"],
        "zh_Hant": ["voice-zh_hant"],
    }


SERVED = {
    "pt_BR": ["pt_BR", "pt"],
    "PT-br.UTF-8": ["pt_BR", "pt"],
    "pt_PT": ["pt"],
    "zh-Hant-TW-u-co-pinyin": ["zh_Hant"],
    "sr_RS.UTF-8@latin": ["sr@latin"],
    "sr": [],
    "C": [],
    "": [],
    "pt@" + 99 * "x": ["pt"],
}


@posix_only()
def test_both_readers_fall_back_among_the_languages(mount, ask_c):
    languages = load_languages(mount.read("languages.zlang"))
    assert {locale: [own.locale for own in languages.serving(locale)] for locale in SERVED} == SERVED
    answers = ask_c(*(("list", locale) for locale in SERVED))
    assert [[word for word in answer.split() if word[0] != "+"] for answer in answers] == [*SERVED.values()]
    assert answers[0] == "pt_BR +pt_br +voice-pt_br pt +pt "


@posix_only()
@pytest.mark.parametrize(
    ("path", "locale", "found"),
    [
        ("locale/{locale}.po", "pt-br", ["locale/pt_BR.po", "locale/pt.po"]),
        ("levels/{locale}.po", "pt_BR", ["levels/pt.po"]),
        ("voices/{locale}/hello.dat", "zh_Hant_HK", ["voices/zh-Hant/hello.dat"]),
        ("voices/{locale}/hello.dat", "ru", []),
    ],
)
def test_both_readers_find_a_path_for_a_locale(mount, ask_c, path, locale, found):
    assert [entry.path for entry in mount.localized(path, locale)] == found
    assert ask_c(("find", path, locale))[0].split() == found


@posix_only()
def test_c_refuses_a_path_that_is_too_long(ask_c):
    assert "too small" in ask_c(("find", 1020 * "a" + "{locale}", "pt_BR"))[0]


@posix_only()
def test_a_message_falls_back_to_the_language_and_then_to_its_source(mount, ask_c):
    brazilian, portuguese = (
        load_strings(mount.read(e.uuid)) for e in mount.localized("locale/{locale}.po", "pt_BR")
    )
    brazilian.add_fallback(portuguese)
    asked = {
        ("-", "Train"): "Trem",
        ("-", "Door"): "Porta",
        ("big", "Door"): "Portão",
        ("bi", "Door"): "Door",
    }
    asked |= {("big", "Train"): "Train", ("-", "Zoo"): "Zoo", ("-", "A"): "A"}
    in_python = [
        brazilian.gettext(text) if context == "-" else brazilian.pgettext(context, text)
        for context, text in asked
    ]
    in_c = ask_c(*(("say", "locale/{locale}.po", "pt_BR", *question, "", 0) for question in asked))
    assert in_python == in_c == [*asked.values()]


@posix_only()
@pytest.mark.parametrize("locale", ["ru", "ar", "sr@latin", "pt"])
def test_c_chooses_the_plural_that_gettext_does(mount, ask_c, locale):
    strings, numbers = load_strings(mount.read(f"locale/{locale}.po")), [*range(130), 511, 1001, 2**40 + 1]
    in_c = ask_c(*(("say", "locale/{locale}.po", locale, "-", "coin", "coins", n) for n in numbers))
    assert in_c == [strings.ngettext("coin", "coins", n) for n in numbers]
    assert len(set(in_c)) == {"ru": 3, "pt": 2}.get(locale, 6)


def test_the_report_holds_each_language_to_the_fullest_catalogues(release):
    languages = json.loads(release.zpkg("report", "--json").out)["languages"]
    counts = {own["locale"]: (own["translated"], own["messages"], own["catalogues"]) for own in languages}
    assert counts == {
        "pt": (4, 4, 2),
        "ar": (1, 4, 1),
        "pt_BR": (1, 4, 1),
        "ru": (1, 4, 1),
        "sr@latin": (1, 4, 1),
    }


def test_the_list_follows_the_files_and_is_kept_under_roots(tmp_path):
    rules = rule("{locale}.txt", chunk="{locale}")
    tree = Tree(tmp_path).write({"cook.toml": rules, "de.txt": "a", "notes.txt": "b"})
    steps = [
        ({}, ["de"]),
        ({"fr.txt": "c"}, ["de", "fr"]),
        ({"de.txt": None}, ["fr"]),
        ({"it.txt": "d", "cook.toml": 'roots = "notes.txt"\nalways = "it.txt"\n' + rules}, ["it"]),
    ]
    for files, locales in steps:
        assert "languages.zlang" in tree.write(files).update()
        assert [*json.loads(tree.graph.files["languages.zlang"].made)] == locales
        assert state_of(tree.graph) == state_of(tree.cold())
    assert tree.write({"it.txt": "e"}).update() == ["it.txt"]
    assert tree.wanted == ["it.txt", "languages.zlang", "notes.txt"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (rule(["{locale}.po", "*.txt"], chunk="{locale}"), "not all of its patterns hold {locale}"),
        (rule("*.po", chunk="{locale}"), "only in a rule whose patterns hold it"),
        (rule("{locale}.po", chunk="a b {locale}"), "chunk must be a name"),
        (rule("*.glb#mesh/{locale}", chunk="{locale}"), "put it before the #"),
        (rule("*.po", locale="German"), 'locale must be a locale such as "de"'),
    ],
)
def test_a_mistake_in_a_rule_is_one_error(tmp_path, table, message):
    tree = Tree(tmp_path).write({"cook.toml": table})
    tree.update()
    (problem,) = tree.problems
    assert message in problem


def test_a_catalogue_with_no_locale_in_its_path_is_held_to_itself(project):
    files = {
        f"{name}.po": catalogue(entry("a", "b"), entry("c", "")).replace(
            "Last-Translator: Ana", f"Language: {locale}"
        )
        for name, locale in (("german", "de"), ("french", "fr-ca"))
    }
    project.write(files | {"cook.toml": rule("*.po", strings=True)}).cook()
    languages = json.loads(project.zpkg("report", "--json").out)["languages"]
    assert [(own["locale"], own["translated"], own["messages"]) for own in languages] == [
        ("de", 1, 2),
        ("fr_CA", 1, 2),
    ]
    assert "languages.zlang" not in project.records


PICTURE, BY_LOCALE = solid((1, 2, 3)), rule("*_{locale}.*", chunk="{locale}")


@pytest.mark.parametrize(
    ("files", "rules", "listed"),
    [
        ({"a_de.png": PICTURE}, atlas("a.atlas", "*.png") + BY_LOCALE, {}),
        ({"a.png": PICTURE}, atlas("a_de.atlas", "*.png") + BY_LOCALE, {"de": ["de"]}),
        (
            {"a.scene.json": {"references": ["a_de.txt"], "entities": []}, "a_de.txt": "a", "a_fr.txt": "b"},
            'roots = "a.scene.json"\n' + BY_LOCALE,
            {"de": []},
        ),
    ],
    ids=["a sprite", "an atlas", "what a root reaches, which stays in the base"],
)
def test_the_list_has_only_and_all_that_ships(tmp_path, files, rules, listed):
    tree = Tree(tmp_path).write(files | {"cook.toml": rules})
    tree.update()
    assert (json.loads(tree.graph.files["languages.zlang"].made), tree.problems) == (listed, [])


def test_no_rule_sends_the_list_to_a_chunk(project):
    project.write({"a_de.txt": "a", "cook.toml": rule("**", chunk="main") + BY_LOCALE}).cook()
    assert [own.locale for own in project.load("languages.zlang").languages] == ["de"]
