"""The graph, the workers and the driver serve every kind alike."""

import ast
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import cook_rules
from cook_rules.config import cook_toml
from cook_rules.config.gathered import Gathered
from cook_rules.drafts.source import Part
from cook_rules.graph.entries import Jobs
from cook_rules.importers import registry
from cook_rules.kinds.registry import KINDS
from cook_rules.workers.inside.open_files import OpenFiles
from pakformat.schema.kinds import EXTENSIONS
from tests.support.graphs import Tree
from tests.support.samples import atlas, solid

KIND_WORDS = {*KINDS, *(kind.plural for kind in KINDS.values()), "atlases", "sprite", "sprites"}
# These are plain English too, so they count only as whole strings, as extensions do.
AMBIGUOUS = {"file", "files", "sound"}
ENDINGS = {*filter(None, EXTENSIONS.values()), *(e for i in registry.Registry().all for e in i.extensions)}


def kinds_named(source):
    """Comments and docstrings may give examples."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    found = set()
    for node in (node for node in nodes if node not in docstrings):
        for text in (value for _, value in ast.iter_fields(node) if isinstance(value, str)):
            found |= {word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)} & (
                KIND_WORDS - AMBIGUOUS
            )
            if isinstance(node, ast.Constant):
                found |= {text.lower().lstrip("*.")} & (KINDS.keys() | ENDINGS)
    return found


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("is_sprite = IMAGE", {"sprite"}),
        ("from a.atlases import MeshDraft", {"atlases", "mesh"}),
        ("path.endswith(('.mtl', '.glsl'))", {"mtl", "glsl"}),
        ("kind == 'sound'", {"sound"}),
        ("def is_sound(file):\n  'As a mesh is.'", set()),
    ],
)
def test_a_named_kind_or_extension_is_found(source, named):
    assert kinds_named(source) == named


@pytest.mark.parametrize("package", ["graph", "workers", "driver"])
def test_generic_code_names_no_kind_or_extension(package):
    files = list((Path(cook_rules.__file__).parent / package).rglob("*.py"))
    named = {file.name: found for file in files if (found := kinds_named(file.read_text("utf-8")))}
    assert files and not named


class Font(Gathered):
    """Its source lists its glyphs' paths and sizes."""

    importer = registry.Importer("FontImporter", "font", (), ("file",))
    member_importer, noun, member_noun = registry.IMAGE, "font", "glyph"

    def compose(self, members, part_settings):
        return b"".join(b"%b %b\n" % (glyph.path.encode(), glyph.measure) for glyph in members), []

    def paths_read(self, source, part):
        return source.decode().split()[::2]


def read_font(source, settings):
    return [Part("file", "", lambda _: source.data, extension="font")]


def test_a_second_sort_of_gathered_asset_needs_only_its_class_and_its_importer(tmp_path, monkeypatch):
    importer = SimpleNamespace(read=read_font, measure=lambda source, _: b"%d" % len(source.data))
    monkeypatch.setitem(sys.modules, "cook_rules.importers.font", importer)
    monkeypatch.setattr(registry, "_BUILT_IN", (*registry._BUILT_IN, Font.importer))
    parse_atlas = cook_toml.parse_atlas
    font = Font("a.font", ("*.png",), ())
    monkeypatch.setattr(
        cook_toml, "parse_atlas", lambda t: font if t["path"] == font.path else parse_atlas(t)
    )
    glyph, tables = solid((1, 2, 3)), atlas("a.font", "*.png") + atlas("b.atlas", "a.png")
    tree = Tree(tmp_path).write({"cook.toml": tables, "a.png": glyph})
    assert sorted(tree.update()) == ["a.font", "b.atlas", "b.atlas#page/0"]
    assert tree.write({"b.png": glyph}).update() == ["a.font"]
    job = Jobs(tree.graph, None).of(tree.graph.assets["a.font//"])
    assert [file.path for file in job.reads.values()] == ["a.png", "b.png"]
    assert OpenFiles().draft(job) == b"a.png %d\nb.png %d\n" % (len(glyph), len(glyph))
