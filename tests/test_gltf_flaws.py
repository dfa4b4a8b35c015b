"""glTF that exporters write against the specification, and that still has one clear meaning."""

import numpy as np
import pytest

from cook_rules.drafts.source import Note
from cook_rules.errors import CookError
from tests.support.gltf import UVS, drafts, only_primitive
from tests.support.samples import Gltf

NAN = float("nan")


def animated(*channels):
    """Each channel is a path and its times."""
    model = Gltf()
    model.mesh("M")
    clip = {"name": "A", "channels": [], "samplers": []}
    for number, (path, times) in enumerate(channels):
        values = [[n + 1] * (1 if path == "weights" else 3) for n in range(len(times))]
        clip["samplers"].append({"input": model.accessor(times), "output": model.accessor(values)})
        clip["channels"].append({"sampler": number, "target": {"node": 0, "path": path}})
    model["animations"] = [clip]
    return model


def clip_times(model):
    return {c.path: c.times.tolist() for c in drafts(model)[0]["animation/A"].animation.channels}


def test_weights_with_no_morph_targets_leave_the_other_channels():
    model = animated(("weights", [0, 1]), ("scale", [0, 2]))
    assert clip_times(model) == {"scale": [0, 2]}
    assert [type(warning) for warning in drafts(model)[1]] == [Note]


def test_a_clip_of_nothing_but_such_weights_cooks(project):
    project.write({"m.glb": animated(("weights", [0, 1])).glb()}).cook()
    assert not project.load("m.glb#animation/A").channels


def test_keys_before_zero_move_the_whole_clip():
    model = animated(("translation", [-0.5, 0.5]), ("scale", [0, 0.25]))
    assert clip_times(model) == {"translation": [0, 1], "scale": [0.5, 0.75]}


def test_a_clip_that_starts_late_keeps_its_times():
    assert clip_times(animated(("scale", [1, 2]))) == {"scale": [1, 2]}


def with_tangents(first, uvs=UVS, moves=None, **primitive):
    """A triangle that faces +Z, with U along +X. Its other two tangents are sound, and along +Y."""
    model = Gltf()
    streams = {"NORMAL": [[0, 0, 1]] * 3, "TANGENT": [first, [0, 1, 0, -1], [0, 1, 0, -1]], "TEXCOORD_0": uvs}
    if moves:
        primitive["targets"] = [{"TANGENT": model.accessor(moves)}]
    model.mesh("M", attributes={n: model.accessor(v) for n, v in streams.items() if v}, **primitive)
    return model


@pytest.mark.parametrize(
    "flawed",
    [[NAN] * 4, [np.inf, 0, 0, 1], [0, 1, 0, NAN], [0, 0, 0, 0], [0, 0, 1, 1], [0.001, 0, -2, -1]],
)
def test_only_a_flawed_tangent_is_made_again(flawed):
    tangents = only_primitive(with_tangents(flawed)).attribute("tangent").values()
    assert sorted(tangents.tolist()) == [[0, 1, 0, -1], [0, 1, 0, -1], [1, 0, 0, 1]]


@pytest.mark.parametrize("shape", [{"uvs": None}, {"uvs": [[0, 0]] * 3}, {"mode": 0}])
def test_a_tangent_that_uvs_cannot_give_still_lies_across_the_normal(shape):
    tangents = only_primitive(with_tangents([0, 0, 0, 1], **shape)).attribute("tangent").values()
    assert np.hypot(tangents[:, 0], tangents[:, 1]) == pytest.approx(1)


def test_a_tangent_whose_displacement_is_not_a_number_is_made_again():
    primitive = only_primitive(with_tangents([0, 1, 0, 1], moves=[[NAN] * 3, [1, 0, 0], [1, 0, 0]]))
    assert sorted(primitive.attribute("tangent", 0).values().tolist()) == [[0, 0, 0], [1, 0, 0], [1, 0, 0]]


def test_a_position_that_is_not_a_number_is_still_refused():
    model = Gltf()
    model.mesh("M", [[NAN, 0, 0], [1, 0, 0], [0, 1, 0]])
    with pytest.raises(CookError, match="not a number"):
        drafts(model)
