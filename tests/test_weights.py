"""`weights = 8` keeps eight of a vertex's joints."""

import runpy

import numpy as np
import pytest

from pakformat import Mount, Pak
from tests.support.bounds import Poser, joint_corners, looseness
from tests.support.gltf import cooked_mesh, drafts
from tests.support.project import run
from tests.support.samples import TRIANGLE, Gltf, rule
from tests.support.tools import ROOT, node

# By joint. The lightest of the first vertex's eight rounds to 0 in a byte, and the last vertex has ten.
WEIGHTS = np.array([[30, 9, 25, 11, 13, 5, 7, 0.01, 0, 0], [1] + [0] * 9, np.arange(10, 0, -1)])
EIGHT = WEIGHTS[:, :8] / WEIGHTS[:, :8].sum(1, keepdims=True)
LAYOUT = [["position"], ["joints", "weights:rgba16", "joints1", "weights1:rgba16"]]
RULES = {
    "four": {},
    "eight": {"weights": 8},
    "small": {"weights": 8, "quantize": True, "codec": "meshopt"},
    "declared": {"vertex_layout": LAYOUT},
    "narrow": {"weights": 8, "vertex_layout": [["position", "joints", "weights"]]},
}


def rigged(weights=WEIGHTS):
    """Joint 6, which is among no vertex's heaviest four, is far up, and a clip takes it further."""
    model, rows = Gltf(), np.pad(weights, ((0, 0), (0, 2)))
    attributes = {}
    for n in range(3):
        attributes[f"JOINTS_{n}"] = model.accessor([np.arange(4 * n, 4 * n + 4)] * 3, "u1")
        attributes[f"WEIGHTS_{n}"] = model.accessor(rows[:, 4 * n : 4 * n + 4])
    model.mesh("M", attributes=attributes)
    joints = [model.add("nodes", {"name": f"J{n}", "translation": [0, 100 * (n == 6), 0]}) for n in range(10)]
    model.add("nodes", {"children": joints})
    model["nodes"][0]["skin"] = model.add("skins", {"joints": joints})
    sampler = {"input": model.accessor([0, 1]), "output": model.accessor([[0, 100, 0], [0, 0, 500]])}
    channel = {"sampler": 0, "target": {"node": joints[6], "path": "translation"}}
    model.add("animations", {"name": "A", "samplers": [sampler], "channels": [channel]})
    return model


@pytest.fixture(scope="module")
def cooked(shared_project):
    shared_project.real_cooks = 0
    rules = "".join(rule(f"{name}.glb#mesh/M", **settings) for name, settings in RULES.items() if settings)
    shared_project.write({f"{name}.glb": rigged().glb() for name in RULES} | {"cook.toml": rules})
    shared_project.said = shared_project.cook("strict=1").out
    return shared_project


@pytest.mark.parametrize(
    ("name", "whole", "slack"), [("eight", 1, 1e-7), ("small", 255, 0.01), ("declared", 65535, 1e-4)]
)
def test_eight_weights_are_kept_and_sum_to_one(cooked, name, whole, slack):
    (primitive,) = cooked.load(f"{name}.glb#mesh/M").primitives
    joints, weights = (
        np.hstack([primitive.attribute(semantic + suffix).data for suffix in ("", "1")])
        for semantic in ("joints", "weights")
    )
    assert weights.sum(1) == pytest.approx(whole, abs=1e-6)
    by_joint = np.array([np.bincount(*row, 8) for row in zip(joints, weights / whole, strict=True)])
    assert by_joint == pytest.approx(EIGHT, abs=slack)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("four", "four heaviest; set weights = 8"),
        ("eight", "eight heaviest"),
        ("narrow", '"weights1" to vertex_layout'),
    ],
)
def test_a_note_says_what_is_lost(cooked, name, words):
    (line,) = (
        line for line in cooked.said.splitlines() if line.startswith(f"assets/{name}.glb") and "note" in line
    )
    assert words in line


def test_a_mesh_that_needs_only_four_has_no_second_set_and_no_note():
    mesh, said = cooked_mesh(drafts(rigged(WEIGHTS * (np.arange(10) < 4)))[0]["mesh/M"], weights=8)
    assert (mesh.primitives[0].attribute("joints1"), said) == (None, [])


def test_a_layout_fills_the_second_set_with_nothing():
    model = Gltf()
    model.mesh("M")
    (primitive,) = cooked_mesh(drafts(model)[0]["mesh/M"], vertex_layout=LAYOUT)[0].primitives
    assert [primitive.attribute(name).values().sum() for name in ("weights", "weights1")] == [3, 0]


@pytest.mark.parametrize("name", RULES)
def test_bounds_count_just_the_joints_that_are_kept(cooked, name):
    scene = cooked.load(f"{name}.glb")
    assert (scene.skins[0].joint_bounds[6] is None) == (name in ("four", "narrow"))
    with Pak(cooked.pak) as pak:
        poser, corners = Poser(pak), joint_corners(scene)[:, :3]
        poser.scene_looseness(f"{name}.glb")
        poser.clip_looseness(f"{name}.glb#animation/A", f"{name}.glb", 3)
        looseness((*corners.min(0), *corners.max(0)), poser.points(scene))


def test_the_viewer_poses_with_all_eight(cooked):
    placed_primitives = runpy.run_path(ROOT / "examples/viewer/posing.py")["placed_primitives"]
    with Mount().add(cooked.pak) as mount:
        (placed,) = placed_primitives(mount, "eight.glb")
    assert placed.deformed["position"] == pytest.approx(TRIANGLE + np.outer(EIGHT[:, 6], (0, 100, 0)))


def test_an_export_has_both_sets_and_passes_the_validator(cooked):
    for name in ("eight", "small", "declared"):
        cooked.zpkg("export", f"{name}.glb", "-o", f"{name}.glb")
        assert b'"JOINTS_1"' in (cooked.root / f"{name}.glb").read_bytes()
    assert node("validate.js", *cooked.root.glob("*.glb")) == {}


def test_c_finds_the_second_four_as_set_1(cooked, c_views):
    found = run(c_views, "attributes", input=cooked.read("declared.glb#mesh/M")).out.splitlines()
    assert [line.split()[:3] for line in found[1:]] == [[semantic, n, "1"] for semantic in "67" for n in "01"]


def test_weights_is_4_or_8(project):
    project.write({"m.glb": rigged().glb(), "cook.toml": rule("*", weights=6)})
    assert "weights must be 4 or 8" in project.cook(code=2).err
