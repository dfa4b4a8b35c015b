"""A key covers all of our code that can change a payload, and no other."""

import ast
import importlib.util
import itertools
import sys
from uuid import UUID

import pytest

from cook_rules import code_digests
from cook_rules.code_digests import c_digest, keep_all
from cook_rules.drafts.source import Envelope, Link, Linker, Packing, Source
from cook_rules.importers.registry import Registry
from cook_rules.importers.settings import ImportSettings
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.registry import KINDS
from cook_rules.versions import code_version, reachable
from tests.support.project import environment
from tests.support.samples import TRIANGLE_OBJ, image, noise, rich_model
from tests.support.tools import copy_packages

FAMILIES = sorted({kind.family for kind in KINDS.values()})
COOKERS = [f"cook_rules.kinds.{name}.cook" for name in FAMILIES]
ASSETS = {"a.png": image(noise(0, 8)), "b.obj": TRIANGLE_OBJ}


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    return copy_packages(tmp_path_factory.mktemp("site"))


@pytest.fixture
def site(copy):
    site = Site(copy)
    yield site
    for file, content in site.originals.items():
        file.write_bytes(content)


class Site:
    """A copy of our code, whose edits are undone after each test."""

    def __init__(self, root):
        self.root, self.originals, self.env = root, {}, environment(PYTHONPATH=root)

    def change(self, name, change):
        file = self.root / name
        text = file.read_text("utf-8") if file.exists() else ""
        self.originals.setdefault(file, text.encode())
        assert change(text) != text
        file.write_text(change(text), "utf-8", newline="")

    def add_statement(self, name):
        self.change(name, lambda text: f"{text}len('')\n")

    def versions(self, modules=COOKERS):
        """As a new process would find them."""
        spec = importlib.util.spec_from_file_location("versions", self.root / "cook_rules/versions.py")
        spec.loader.exec_module(versions := importlib.util.module_from_spec(spec))
        return list(map(versions.code_version, modules))

    def rekeyed(self):
        pairs = zip(FAMILIES, self.versions(), map(code_version, COOKERS), strict=True)
        return [name for name, new, old in pairs if new != old]


@pytest.mark.parametrize(
    ("file", "rekeyed"),
    [
        ("cook_rules/importers/obj/parse.py", []),
        ("cook_rules/graph/keys.py", []),
        ("cook_rules/errors.py", []),
        ("cook_rules/versions.py", []),
        ("cook_rules/system/files.py", []),
        ("cook_rules/native/library.py", []),
        ("cook_rules/native/files.py", []),
        ("pakformat/container/reader.py", []),
        ("zpkg_tools/paks/publish.py", []),
        ("cook_rules/kinds/mesh/tangents.py", ["mesh"]),
        ("cook_rules/kinds/texture/mips.py", ["texture"]),
        ("cook_rules/kinds/animation/fit.py", ["animation"]),
        ("pakformat/schema/mesh.py", ["mesh"]),
        (
            "pakformat/schema/frame.py",
            ["animation", "collision", "font", "material", "mesh", "scene", "shader"],
        ),
    ],
)
def test_a_new_statement_rekeys_only_the_kinds_whose_bytes_it_can_change(site, file, rekeyed):
    site.add_statement(file)
    assert site.rekeyed() == rekeyed


@pytest.mark.parametrize(
    ("file", "old", "new", "rekeyed"),
    [
        ("pakformat/container/layout.py", 'b"ZPKGINDX"', 'b"ZPKGINDY"', []),
        ("pakformat/container/layout.py", "MAX_ENTRY_SIZE = 2", "MAX_ENTRY_SIZE = 3", ["sound", "texture"]),
        ("cook_rules/native/mesh/tangents.c", "3.14159", "3.14158", ["collision", "mesh"]),
        ("cook_rules/native/store/lz4.c", "ATTEMPTS 4", "ATTEMPTS 5", []),
        (
            "cook_rules/native/kernel.h",
            "((int)(sizeof",
            "((long)(sizeof",
            ["collision", "material", "mesh", "texture"],
        ),
        (
            "cook_rules/native/build.py",
            "contract=off",
            "contract=on",
            ["collision", "material", "mesh", "texture"],
        ),
    ],
)
def test_a_constant_rekeys_the_kinds_that_use_it(site, file, old, new, rekeyed):
    site.change(file, lambda text: text.replace(old, new))
    assert site.rekeyed() == rekeyed


def _reworded_python(text):
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef):
            has_docstring = ast.get_docstring(node) is not None
            node.body[:has_docstring] = ast.parse('"Other words."').body
    return f"# a comment\n{ast.unparse(tree)}".replace("\n", "\r\n")


def _reworded_c(text):
    text = text.replace("// ", "// so ").replace("    ", "\t").replace(" = ", " /**/ = ")
    return f"// a comment\n\n{text}".replace("\n", "\r\n")


def test_comments_docstrings_formatting_and_line_ends_rekey_nothing(site):
    for folder in ("cook_rules/kinds", "cook_rules/native", "pakformat/schema"):
        for pattern, reword in (("*.py", _reworded_python), ("*.[ch]", _reworded_c)):
            for file in (site.root / folder).rglob(pattern):
                site.change(file, reword)
    assert site.rekeyed() == []


@pytest.mark.parametrize(
    ("user", "helper"),
    [
        ("from cook_rules.helper import f as g\ng()", "def f(): return _g()\ndef _g(): return 1"),
        ("from cook_rules import helper\nhelper.A", "A = 1"),
        ("from cook_rules import helper\ngetattr(helper, 'a')", "a = 1"),
        ("import cook_rules.helper\ncook_rules.helper.A", "A = 1"),
        ("def f():\n from cook_rules.helper import A\n return A", "A = 1"),
        ("from cook_rules.helper import A\ndef f(a: 'list[A]'): pass", "class A:\n def f(self): return 1"),
        ("from cook_rules import helper", "print(1)"),
        ("from cook_rules.helper import A\nA", "A = {}\nA['a'] = 1"),
        ("from cook_rules.helper import A\nA", "A = []\n@A.append\ndef _listed(): return 1"),
        ("from cook_rules.helper import A\nA", "A = []\n_ = A.append(1)"),
        ("from cook_rules.helper import A\nA", "try: A = 1\nexcept OSError: pass"),
        ("from cook_rules.helper import A\nA", "def __getattr__(name): return 1"),
        ("from cook_rules.helper import A\nA", "from math import log1p as A"),
    ],
)
def test_a_change_is_found_however_it_is_reached(site, user, helper):
    site.change("cook_rules/user.py", lambda _: user)
    site.change("cook_rules/helper.py", lambda _: helper)
    before = site.versions(["cook_rules.user"])
    site.change("cook_rules/helper.py", lambda text: text.replace("1", "2"))
    assert site.versions(["cook_rules.user"]) != before


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("#define F(x) x\n", "#define F (x) x\n"),
        ("#define A 1\n+ 2", "#define A 1 + 2\n"),
        ("a - -b", "a --b"),
        ('"a // b"', '"a // c"'),
        ('"a b"', '"a  b"'),
        ("int a", "inta"),
    ],
)
def test_c_that_means_something_else_has_another_digest(tmp_path, one, other):
    def digest(text):
        (tmp_path / "a.c").write_text(text)
        return c_digest(tmp_path, tmp_path)

    assert digest(one) != digest(other)


def _functions_run_by(function, *arguments):
    """Ours, each as its module and its top-level name."""
    run = set()

    def note(frame, event, _):
        module, name = frame.f_globals.get("__name__", ""), frame.f_code.co_qualname.partition(".")[0]
        is_written = name.isidentifier() and frame.f_code.co_filename.endswith(".py")  # not by `dataclass`
        if event == "call" and module.startswith(code_digests.PACKAGES) and is_written:
            run.add((module, name))

    function(*arguments)  # what only an import runs is left out
    sys.setprofile(note)
    try:
        function(*arguments)
    finally:
        sys.setprofile(None)
    return run


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("texture", {}),
        ("mesh", {"quantize": True, "codec": "meshopt", "tangents": True, "grid": -6}),
        ("material", {}),
        ("scene", {}),
        ("animation", {}),
        ("animation", {"tolerance": 0.001}),
    ],
)
def test_a_key_covers_every_function_that_its_cooker_runs(kind, settings):
    source = Source("a.glb", rich_model().glb(), "", lambda *_: None, [])
    parts = reversed(Registry().for_path("a.glb").read(source, ImportSettings()))
    drafts = {part.kind: part.build(Linker(itertools.repeat(Link(UUID(int=1), "mesh")))) for part in parts}
    # Every entity shows the first mesh.
    envelopes = [
        Envelope(name, KINDS[name].envelope(drafts[name]), Packing(is_rounded=True), [0])
        for name in ("mesh", "scene")
    ]
    draft, bench = drafts[kind], Workbench(1, len, len, envelopes=envelopes)
    cooker = importlib.import_module(f"cook_rules.kinds.{kind}.cook")
    cook = getattr(cooker, f"cook_{kind}")
    run = _functions_run_by(cook, draft, KINDS[kind].settings(**settings), bench)
    reached = reachable(cooker.__name__)
    keyed = {(module, name) for module, own in reached.items() for s in own.values() for name in s.names}
    # A picture's digest stands for its decoder, and the loader is plumbing.
    elsewhere = ("cook_rules.importers.images.", "cook_rules.native.images", "cook_rules.native.library")
    assert (cooker.__name__, cook.__name__) in run
    assert {(module, name) for module, name in run - keyed if not module.startswith(elsewhere)} == set()


def test_damaged_digests_are_made_again(site):
    site.versions()
    for file in site.root.glob("cook_rules/digests/*texture*"):
        site.change(file, lambda text: text[:20])
    assert site.rekeyed() == []


def test_a_wheels_digests_spare_all_parsing(site, monkeypatch):
    keep_all(site.root)
    with monkeypatch.context() as patch:
        patch.setattr(ast, "parse", None)
        patch.setattr(code_digests, "_c_tokens", None)
        versions = site.versions()
    assert versions == list(map(code_version, COOKERS))


def test_a_version_is_the_same_in_every_python(site):
    function = 'def f(a, /, *b: int, c=None):\n return f"{a!r:>{c}}{b}", [*b][1:], 1e3, b"", "é"\n'
    site.change("cook_rules/user.py", lambda _: f"{function}class A(f): x: int = 0")
    assert site.versions(["cook_rules.user"]) == ["08cbb76436976a78"]


def test_an_edit_to_plumbing_cooks_nothing(project, site):
    project.write(ASSETS).cook(env=site.env)
    site.add_statement("cook_rules/system/windows_files.py")
    assert project.cook(env=site.env).cooked == []


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (["kinds/texture/mips.py"], "zcook's texture code changed"),
        (["importers/images/png.py"], "zcook's code or a library that reads it changed"),
        (["kinds/texture/mips.py", "graph/rows.py"], "it is new, or zcook's code changed"),
    ],
)
def test_explain_says_that_code_changed(project, site, files, reason):
    project.write(ASSETS).cook(env=site.env)
    for file in files:
        site.add_statement(f"cook_rules/{file}")
    [cooked] = project.cook("explain=1", env=site.env).cooked
    assert cooked.startswith(f"a.png: {reason}")


def test_explain_names_a_library_whose_version_changed(project, tmp_path):
    project.write(ASSETS).cook()
    (tmp_path / "newer/etcpak-99.dist-info").mkdir(parents=True)
    result = project.cook("explain=1", env=environment(PYTHONPATH=tmp_path / "newer"))
    assert result.cooked == ["a.png: etcpak changed"]
