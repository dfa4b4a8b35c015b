"""The setting `clips`."""

import itertools
import json

import numpy as np
import pytest

from pakformat.schema.animation import INTERPOLATIONS, PATHS
from pakformat.schema.scene import Entity
from tests.support.clips import as_glb, by_the_specification, channel, rig, wild_channel
from tests.support.fbx_rigs import Rig
from tests.support.samples import TRIANGLE_OBJ, rule, sidecar

MODEL = as_glb(*rig(1))  # its take Move lasts 1.625 seconds
FALL = {"from": "Move", "start": 0.1, "end": 0.5}


def cook_with(project, clips, model=MODEL, code=0, **settings):
    return project.write({"a.glb": model, "cook.toml": rule("a.glb", clips=clips, **settings)}).cook(
        code=code
    )


def clips_of(project, scene="a.glb"):
    return [project.path_of(uuid).partition("#animation/")[2] for uuid in project.load(scene).animations]


@pytest.mark.parametrize(("path", "interpolation"), [*itertools.product(PATHS[:3], INTERPOLATIONS)])
def test_a_cut_plays_as_its_take_does_from_its_start(project, path, interpolation):
    wild = wild_channel(np.random.default_rng(3), path, interpolation)
    first, second, *_, last = wild.times.tolist()
    spans = [
        (0, first / 2),
        (0, second),
        (second, second + 0.01),
        (first + 0.02, last - 0.02),
        (last - 0.1, 8),
        (7, 8),
    ]
    lasting = channel("scale", "linear", [[1, 1, 1], [2, 2, 2]], (0, 9), node=1)
    clips = {f"c{n}": {"start": start, "end": end} for n, (start, end) in enumerate(spans)}
    cook_with(project, clips, as_glb([Entity("A"), Entity("B", node=1)], [wild, lasting]))
    for name, span in clips.items():
        clip = project.load(f"a.glb#animation/{name}")
        times = np.linspace(0, clip.duration, 97)[:-1]
        assert (clip.name, clip.duration) == (name, pytest.approx(span["end"] - span["start"], abs=1e-6))
        expected = by_the_specification(wild, times + np.float32(span["start"]))
        assert by_the_specification(clip.channels[0], times) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("tolerance", [0, 0.001])
def test_a_clip_has_its_loop_and_its_events_in_order(project, tolerance):
    events = {"step": [0.3, 0.1], "left_foot": 0.2, "end": 0.4}
    cook_with(project, {"fall": FALL | {"loop": True, "events": events}}, tolerance=tolerance)
    facts = json.loads(project.zpkg("info", "a.glb#animation/fall", "--json").out)
    assert (facts["loop"], facts["packed"]) == (True, bool(tolerance))
    assert [event["name"] for event in facts["events"]] == ["step", "left_foot", "step", "end"]
    assert [event["time"] for event in facts["events"]] == pytest.approx([0.1, 0.2, 0.3, 0.4])
    assert not project.load("a.glb#animation/Move").loop


@pytest.mark.parametrize(
    ("clips", "listed"),
    [
        ({"fall": FALL, "all": {}}, ["Move", "fall", "all"]),
        ({"Move": False, "fall": FALL}, ["fall"]),
        ({"move": {"end": 0.2}, "fall": FALL}, ["Move", "fall"]),
    ],
)
def test_a_take_stays_unless_it_is_replaced_or_dropped(project, clips, listed):
    cook_with(project, clips)
    assert clips_of(project) == listed
    assert sum("#animation/" in path for path in project.records) == len(listed)
    assert project.load("a.glb#animation/fall").duration == pytest.approx(0.4)


def test_editing_one_cut_cooks_no_other_clip(project):
    cook_with(project, {"fall": FALL, "rise": {"start": 1}})
    assert cook_with(project, {"fall": FALL, "rise": {"start": 1.1}}).cooked == [
        "a.glb#animation/rise",
        "a.glb",
    ]


def test_a_sidecar_cuts_an_fbx_take(project):
    model = Rig()
    model.animate(
        model.take("Take 001", 0, 2)[1], model.bone("Hips"), "Lcl Translation", {0: (0, 0, 0), 2: (8, 0, 0)}
    )
    project.write(
        {"a.fbx": model.data(), "a.fbx.meta": sidecar(1, clips=json.dumps({"half": {"start": 1}}))}
    ).cook()
    whole, half = (project.load(f"a.fbx#animation/{name}") for name in clips_of(project, "a.fbx"))
    assert half.duration == 1
    assert half.channels[0].sample(0.5) == pytest.approx(whole.channels[0].sample(1.5))


def test_an_end_that_was_rounded_up_is_the_takes_own(project):
    cook_with(project, {"all": {"end": 1.63}})
    assert project.load("a.glb#animation/all").duration == 1.625


@pytest.mark.parametrize(
    ("clips", "message"),
    [
        (
            {"fall": {"from": "Moves"}},
            "no take 'Moves' for the clip 'fall' of the setting clips; did you mean 'Move'",
        ),
        ({"Moves": False}, "did you mean 'Move'"),
        (
            {"fall": {"end": 30}},
            "its end is at 30, but the take 'Move' lasts 1.625 seconds; give an earlier time",
        ),
        ({"fall": {"start": 2}}, "its start is at 2"),
        ({"fall": FALL | {"events": {"land": 0.45}}}, "its event 'land' is at 0.45, but the clip"),
        ({"fall": {"start": 1, "end": 0.5}}, "'fall' starts before it ends"),
        ({"fall": {"start": -1}}, "the start of 'fall' is a time in seconds"),
        ({"fall": {"ende": 1}}, "'fall' has 'ende', for 'end'"),
        ({"fall": {"root_motion": "Hips"}}, "which goes beside clips"),
        ({"fall": {"events": [1]}}, "a table of names and times"),
        ({"fall": {}, "Fall": {}}, "differ by more than letter case"),
        (["fall"], "a table of clips"),
    ],
)
def test_a_mistake_is_one_clear_error(project, clips, message):
    (error,) = cook_with(project, clips, code=2).errors
    assert message in error


def test_a_model_with_no_take_says_so(project):
    project.write({"a.obj": TRIANGLE_OBJ, "cook.toml": rule("*", clips={"fall": FALL})})
    assert "it has none, so narrow the rule" in project.cook(code=2).errors[0]


def test_clips_for_one_part_are_refused_and_not_ignored(project):
    project.write({"a.glb": MODEL, "cook.toml": rule("a.glb#animation/Move", clips={"fall": FALL})})
    assert "clips holds for a whole model" in project.cook(code=2).errors[0]
