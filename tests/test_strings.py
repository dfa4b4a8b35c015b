"""The setting `strings`: from a .po to a .mo."""

import codecs
import random

import pytest

from cook_rules.drafts.game_type import SourceFile
from cook_rules.errors import CookError, at_line
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.strings import StringsSettings
from cook_rules.kinds.strings.cook import cook_strings
from tests.support.catalogues import RUSSIAN, by_msgfmt, catalogue, entry, messages_in
from tests.support.mutation import mutate
from tests.support.samples import rule, sidecar

ENTRIES = (
    entry("Open", "Открыть"),
    entry("Open", "Открыта", context="door"),
    entry("Open", "Открыто", context=""),
    entry("%d coin", ["%d монета", "%d монеты", "%d монет"], "%d coins", flags="c-format"),
    entry("Guess", "Догадка", flags="fuzzy"),
    entry("Later", ""),
    entry('a "b"\\\n\t', 'а "б"\\\n\t'),
)
CLEAN = catalogue(*ENTRIES, rule=RUSSIAN)


def cooked(po, warnings=None):
    bench = Workbench(1, pytest.fail if warnings is None else warnings.append, pytest.fail)
    return cook_strings(SourceFile("", po.encode() if isinstance(po, str) else po), StringsSettings(), bench)


@pytest.mark.parametrize(
    "more",
    [
        "",
        "# a comment at the end\n",
        '#, fuzzy\n#~ msgctxt "x"\n#~ msgid ""\n#~ "Old"\n#~ msgstr "Старый"\n\n' + entry("New", "Новый"),
        '#~ msgid "a"\n#~ msgid_plural "b"\n#~ msgstr[0] "c"\n#~ msgstr[1] "d"\n' + entry("New", "Новый"),
        '#,fuzzy\n#|msgid "was"\n' + entry("A", "B") + "#note\n" + entry("C", "D"),
        'msgid"a"\n  "b"\nmsgstr\t"c"\n\n"d" # why',
        'msgid "a"\nmsgstr "\\a\\33[1m\\x41 \\320\\257 \\\\101 \\42\\134"',
        entry("a\u2028b", "c\u2028d\x85e\u2029"),
        'msgid "last"\nmsgstr "ends in a backslash \\\\"',
    ],
)
def test_it_agrees_with_msgfmt(more):
    po = (CLEAN + more).encode()
    assert messages_in(cooked(po)) == by_msgfmt(po)


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("UTF-8", "windows-1251").encode("cp1251"),
        CLEAN.replace("UTF-8", "Shift_JIS").encode("sjis"),
        CLEAN.replace("UTF-8", "KOI8-R").replace("\n", "\r\n").encode("koi8_r"),
        CLEAN.replace("UTF-8", "KOI8-R").encode("utf-8-sig"),
        CLEAN.replace("UTF-8", "CHARSET").encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("plural=", "plural = ")
        .replace('Ana\\n"', 'Ana\\n"\n"POT-Creation-Date: today\\n"')
        .encode(),
    ],
    ids=lambda _: "",
)
def test_a_catalogue_as_tools_save_it_gives_the_clean_files_bytes(saved):
    assert cooked(saved) == cooked(CLEAN)


@pytest.mark.parametrize(
    ("po", "line", "message"),
    [
        (catalogue('msgid "a"\nmsgstr "not closed\n'), 9, "check its quotes"),
        (catalogue('msgid "a"\nmsgstr "C:\\games"\n'), 9, "check its quotes"),
        (catalogue("<<<<<<< HEAD\n"), 8, "resolve the merge conflict"),
        (catalogue('msgid "cut short"'), 8, "cut short or out of order"),
        (catalogue('msgid "a"\nmsgid_plural "b"\nmsgstr "c"'), 10, "cut short or out of order|msgstr.0."),
        (catalogue('msgid "a"\nmsgstr[0] "c"'), 9, "only a message with a msgid_plural"),
        (catalogue(entry("a", "b"), entry("a", "c")), 12, "also translated on line 9"),
        (catalogue() + catalogue(), 10, "second header"),
        (catalogue('msgid "a"\nmsgstr "\\0"'), 9, "cannot hold the bytes"),
        (catalogue('msgid "a"\nmsgstr "\\377"'), 9, "numbered escapes are not UTF-8"),
        (catalogue(entry("a", "é")).encode("latin-1"), 9, "not UTF-8 text"),
        (
            catalogue(entry("a", "é"), charset="ISO-8859-1"),
            0,
            "saved as UTF-8, but its header says ISO-8859-1",
        ),
        (catalogue(charset="base64"), 0, "charset base64 is not known"),
        *(
            (catalogue(entry("a", ["b", "c"], "d"), rule=rule), 0, "Plural-Forms cannot be used")
            for rule in (
                "nplurals=INTEGER; plural=EXPRESSION;",
                "nplurals=2; plural=n;",
                "nplurals=2; plural=1/n;",
            )
        ),
        (b"\x89PNG\r\n", 1, "not UTF-8 text"),
    ],
    ids=lambda _: "",
)
def test_damage_is_one_clear_error_with_its_line(po, line, message):
    with pytest.raises(CookError, match=message) as caught:
        cooked(po)
    assert caught.value.line == line


def test_a_templates_rule_does_no_harm_without_plurals():
    assert messages_in(cooked(catalogue(entry("a", "b"), rule="nplurals=INTEGER; plural=EXPRESSION;"))) == {
        "a": "b"
    }


def test_a_mutated_catalogue_is_refused_or_gives_one_that_loads():
    generator, loaded = random.Random(1), 0
    for _ in range(300):
        try:
            mo = cooked(mutate(CLEAN.encode(), generator), [])
        except CookError:
            continue
        loaded += isinstance(messages_in(mo), dict)
    assert 10 < loaded < 290


@pytest.mark.parametrize(
    ("source", "translation", "flags", "agrees"),
    [
        ("%s has %d", "%2$i gehört %1$s", "", True),
        ("%s has %d", "%d gehört %s", "", False),
        ("%d", "%ld", "", False),
        ("%5.1f%%", "%g %%", "", True),
        ("%*d", "%d", "", False),
        ("Hello", "Hallo %s", "", False),
        ("100% done", "zu 100% sicher, 50%ig", "", True),
        ("Half", "%50", "", True),
        ("%s", "% s", "", False),
        ("%s", "x", "no-c-format", True),
        ("%(name)s", "%(Name)s", "", False),
        ("{} and {}", "{1} und {0}", "", True),
        ("{} and {}", "{}", "", False),
        ("{name:>8} {{", "{name}", "", True),
        ("{name}", "{nom}", "", False),
        ("%1 of %2", "%2 von %1", "", True),
        ("%1 of %2", "%1", "", False),
        ("%1 of %2.", "%2 von %1.", "", True),
        ("Open %1.", "Öffnen.", "", False),
        ("From %1", "%1es", "", True),
        ("%1s left", "noch %1 s", "qt-format", True),
        ("%d%% done", "%d% fertig", "c-format", False),
        ("%d percent", "%d %", "", False),
        ("%s: 100%", "%s: 100 %", "", True),
        ("100% zoom", "100%-os", "", True),
        ("%Y-%m-%d", "%e. %B %Y", "", True),
        ("Page 1: %s", "第1%s页", "", True),
    ],
)
def test_placeholders_that_differ_get_a_warning(source, translation, flags, agrees):
    cooked(catalogue(entry(source, translation, flags=flags)), warnings := [])
    assert len(warnings) == (not agrees)


def test_only_a_form_for_few_numbers_may_spell_its_number_out():
    coins = entry("%d coin", ["a coin", "%d coins", "%d coins"], "%d coins")
    cooked(catalogue(coins, rule="nplurals=3; plural=n>2 ? 2 : n!=1;"))
    cooked(catalogue(coins, rule=RUSSIAN), warnings := [])
    cause = "the placeholders of plural form 0 are none, but its source's are %d"
    assert warnings == [at_line(10, f"{cause}; make them agree")]


@pytest.mark.parametrize(
    ("forms", "said", "kept"), [(["a", "", "c"], "is empty", 0), (["a", "b"], "2 of the 3", 2)]
)
def test_a_missing_plural_form_gets_a_warning_and_is_never_blank(forms, said, kept):
    mo = cooked(catalogue(entry("x", forms, "y"), rule=RUSSIAN), warnings := [])
    assert (said in warnings[0], len(messages_in(mo))) == (True, kept)


def test_a_warning_names_its_line_again_from_the_store(project):
    project.write({"de.po": catalogue(entry("%s", "%d")), "cook.toml": rule("*.po", strings=True)})
    for _ in range(2):
        assert "de.po:9: warning: the placeholders of its translation are %d" in project.cook().err


@pytest.mark.parametrize("settings", [{}, {"strings": True}])
def test_a_catalogue_is_copied_unless_the_setting_is_on_whatever_an_old_sidecar_says(project, settings):
    project.write(
        {"ru.po": CLEAN, "ru.po.meta": sidecar(1, "FileImporter"), "cook.toml": rule("*", **settings)}
    ).cook()
    assert project.read("ru.po") == (cooked(CLEAN) if settings else CLEAN.encode())
