import numpy as np
import pytest

from cook_rules.graph.problems import find_problems
from tests.support.graphs import Tree
from tests.support.samples import rule, sidecar, solid
from tests.support.sounds import written

FILES = {"a.png": solid((1, 2, 3)), "a.wav": written(np.zeros((99, 1), np.int16)), "a.txt": "text"}


def tree_with(folder, name, meta, config=""):
    tree = Tree(folder).write({name: FILES[name], name + ".meta": meta, "cook.toml": config})
    tree.update()
    return tree


@pytest.mark.parametrize(
    ("name", "pair"),
    [
        ("a.png", {"mips": "often"}),
        ("a.png", {"mipps": "1"}),
        ("a.png", {"mobil.rdo": "1"}),
        ("a.wav", {"audio": "opsu"}),
        ("a.txt", {"chunk": "no name"}),
    ],
)
def test_a_slip_in_a_setting_for_such_a_file_is_an_error(tmp_path, name, pair):
    (problem,) = find_problems(tree_with(tmp_path, name, sidecar(1, "", **pair)).graph)
    assert problem.is_error and problem.file.endswith(".meta")
    assert next(iter(pair)) in problem.message


@pytest.mark.parametrize(
    ("name", "pair"),
    [
        ("a.png", {"compression": "BC7"}),
        ("a.png", {"streaming": "1"}),
        ("a.wav", {"volume": "0.8"}),
        ("a.txt", {"language": "en"}),
    ],
)
def test_an_editors_key_that_is_like_another_setting_is_passed_over_with_a_note(tmp_path, name, pair):
    tree = tree_with(tmp_path, name, sidecar(1, "", **pair, stream="on"))
    (problem,) = find_problems(tree.graph)
    assert not problem.is_error and repr(*pair) in problem.message
    assert tree.graph.assets[name + "//"].storage.stream


def test_a_stored_sidecar_with_such_keys_still_cooks_strictly(project):
    project.write({"a.png": solid((1, 2, 3)), "a.png.meta": sidecar(1, compression="High", editor_zoom=2)})
    said = project.cook("strict=1").out
    assert "a.png: note: its sidecar's key 'compression' is passed over" in said
    assert "editor_zoom" not in said


@pytest.mark.parametrize(
    ("in_sidecar", "in_rule", "kind"),
    [
        ("", {"importer": "FileImporter"}, "file"),
        ("FileImporter", {}, "sound"),
        ("SoundImporter", {}, "sound"),
    ],
)
def test_only_a_rules_file_importer_keeps_a_sound_from_being_cooked(tmp_path, in_sidecar, in_rule, kind):
    tree = tree_with(tmp_path, "a.wav", sidecar(1, in_sidecar), rule("*.wav", audio="pcm", **in_rule))
    assert tree.graph.assets["a.wav//"].kind == kind
