"""Which files are shaders, and for which stage."""

import pytest

from cook_rules.errors import CookError
from tests.support.graphs import Tree
from tests.support.samples import SHADER, rule
from tests.support.shaders import Shaders, use_compiler
from tests.support.tools import require

HELPER = "float glow() { return 1.0; } // call it from main()\n"


@pytest.mark.parametrize(
    ("name", "stage"),
    [
        ("lit_vert.glsl", "vert"),
        ("lit.vs.glsl", "vert"),
        ("vertexShader.glsl", "vert"),
        ("mesh-fragment.glsl", "frag"),
        ("fs_lit.glsl", "frag"),
        ("cull.CS.GLSL", "comp"),
        ("grass.mesh.glsl", "mesh"),
        ("LitPS.hlsl", "frag"),
    ],
)
def test_a_name_gives_the_stage(name, stage):
    assert Shaders({name: SHADER}).draft("").entry.stage == stage


@pytest.mark.parametrize("compiler", ["glslc", "glslangValidator"])
def test_a_pragma_gives_the_stage_whatever_the_name(compiler, monkeypatch, tmp_path):
    use_compiler(compiler, monkeypatch, tmp_path)
    cooked = Shaders({"blur_vert.glsl": SHADER.replace("\n", "\n#pragma shader_stage(fragment)\n", 1)})
    assert (cooked[""], cooked.warnings) == (Shaders({"a.frag": SHADER})[""], [])


def test_main_may_be_in_an_include(tmp_path):
    require("glslc")
    files = {"a_frag.glsl": '#version 450\n#include "body.glsl"\n', "body.glsl": "void main() {}\n"}
    tree = Tree(tmp_path).write(files)
    assert (tree.update(), tree.problems) == (["a_frag.glsl"], [])


@pytest.mark.parametrize("name", ["sky.glsl", "skinned_mesh.glsl", "vertex_colors.glsl"])
def test_a_main_with_no_stage_is_packed_as_text_with_its_includes_and_a_note(tmp_path, name):
    tree = Tree(tmp_path).write({name: SHADER + '#include "a.glsl"\n', "a.glsl": HELPER})
    assert sorted(tree.update()) == ["a.glsl", name]
    (note,) = tree.problems
    assert "it has a main and no stage" in note


@pytest.mark.parametrize("name", ["a.glsl", "common_vert.glsl", "common.frag.glsl", "a.hlsli"])
def test_an_include_that_nothing_uses_is_left_out(tmp_path, name):
    tree = Tree(tmp_path).write({name: HELPER + '#include "../../engine.h"\n', "b.txt": "b"})
    assert (tree.update(), tree.problems) == (["b.txt"], [])


def test_an_include_that_gains_a_main_is_compiled(tmp_path):
    require("glslc")
    tree = Tree(tmp_path).write({"a_frag.glsl": HELPER})
    tree.update()
    assert tree.write({"a_frag.glsl": SHADER}).update() == ["a_frag.glsl"]
    tree.write({"a_frag.glsl": HELPER}).update()
    assert tree.wanted == []


def test_a_rule_ships_includes_as_text(tmp_path):
    files = {"a.glsl": HELPER, "a.hlsli": HELPER, "cook.toml": rule("a.*", importer="FileImporter")}
    assert sorted(Tree(tmp_path).write(files).update()) == ["a.glsl", "a.hlsli"]


def test_source_text_keeps_its_header_though_another_is_out_of_reach(tmp_path):
    files = {"a.hlsl": '#include "../../engine.h"\n#include "b.hlsli"\n', "b.hlsli": HELPER}
    assert sorted(Tree(tmp_path).write(files).update()) == ["a.hlsl", "b.hlsli"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("crate.mesh", b"RSRC\0\0\0\0ArrayMesh\0gl_X" + bytes(range(256))),
        ("crate.vert", bytes(48)),
        ("crate.mesh", b"MeshVersionFormatted 1\nDimension 3\n"),
        ("quest.task", b'\xef\xbb\xbf{"script": "void main() {}"}'),
        ("door.comp", b'[\n  {"on_open": "main()"}]'),
        ("door.comp", '{"open": true}'.encode("utf-16")),
        ("door.comp", b"<component/>"),
    ],
)
def test_another_programs_file_with_a_stages_extension_is_plain(name, content):
    cooked = Shaders({name: content})
    assert (cooked.parts[""].kind, cooked[""], cooked.warnings) == ("file", content, [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.comp", "#version 450\n{"),
        ("a.comp", "void mian() {}"),
        ("a.mesh", "#verison 450\nlayout(points) out"),
        ("a.task", SHADER.encode("utf-16")),
        ("a.comp", SHADER + "\0\1 x"),
        ("a.comp", ""),
        ("a.frag", "oops"),
    ],
)
def test_a_shader_with_mistakes_is_still_an_error(name, content):
    require("glslc")
    with pytest.raises(CookError, match=r"does not compile|not UTF-8"):
        Shaders({name: content})[""]


@pytest.mark.parametrize("compiler", ["glslc", "glslangValidator"])
@pytest.mark.parametrize(
    ("start", "is_opengl"),
    [
        ("#version 330 core\nin vec2 p;", True),
        ("#version 450\nuniform mat4 m;", True),
        ("varying vec2 uv;", True),
        ("#version 450\noops", False),
    ],
)
def test_only_an_opengl_shaders_error_names_the_rule_that_ships_it(
    compiler, start, is_opengl, monkeypatch, tmp_path
):
    use_compiler(compiler, monkeypatch, tmp_path)
    with pytest.raises(CookError) as caught:
        Shaders({"gl/a.vert": start + "\nvoid main() {}\n"})[""]
    assert ('match = "gl/a.vert" and importer = "FileImporter"' in str(caught.value)) == is_opengl
