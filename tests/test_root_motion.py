"""The setting `root_motion`, and a clip's clock in both readers."""

import json
from dataclasses import replace

import numpy as np
import pytest

from cook_rules.drafts.animation import AnimationDraft
from cook_rules.errors import CookError
from cook_rules.kinds.animation import AnimationSettings
from cook_rules.kinds.animation.cook import cook_animation
from cook_rules.kinds.kind import Workbench
from pakformat.payloads.animation import encode_animation, load_animation
from pakformat.posing.transforms import compose
from pakformat.schema.animation import INTERPOLATIONS, Animation, Event, RootKey
from pakformat.schema.scene import Entity
from tests.support.clips import as_glb, channel, posed, probing_times, rest_nodes, rig
from tests.support.project import run
from tests.support.samples import rule
from tests.support.tools import SANITIZE, compile_c, node, posix_only

HIPS = [Entity("rig:Hips", translation=(0, 1, 0)), Entity("Head", parent=0, node=1, translation=(0, 0.7, 0))]


def turns(axis, angles):
    halves = np.asarray(angles, float)[:, None] / 2
    return np.hstack([np.sin(halves) * axis, np.cos(halves)])


def walk(angles, axis=(0, 1, 0), start=0):
    """Two metres along Z in two seconds, with a hop."""
    places = channel("translation", "linear", [(0, 1, start), (0, 1.5, start + 1), (0, 1, start + 2)])
    return [places, channel("rotation", "linear", turns(axis, angles), np.linspace(0, 2, len(angles)))]


def cooked(entities, channels, joint, tolerance=0.0):
    draft = AnimationDraft(Animation("", "", channels), rest_nodes(entities))
    bench = Workbench(1, pytest.fail, pytest.fail)
    return load_animation(cook_animation(draft, AnimationSettings(tolerance, joint), bench))


def worst_error(entities, source, clip, nodes):
    """Of those nodes and of points 10 cm from them, with the root motion added back."""
    times = np.float32(probing_times(source, 3)).astype(float)
    roots = posed([Entity()], clip.root_channels(), times)
    wanted = posed(entities, source, times)[nodes]
    stray = (roots @ posed(entities, clip.channels, times))[nodes] - wanted
    stretch = np.linalg.norm(stray[..., :3, :3] @ np.linalg.inv(wanted[..., :3, :3]), 2, (-2, -1))
    return (np.linalg.norm(stray[..., :3, 3], axis=-1) + 0.1 * stretch).max()


def turn_of(clip):
    return np.unwrap([2 * np.arctan2(key.sine, key.cosine) for key in clip.root_motion])


@pytest.mark.parametrize("tolerance", [0, 0.001])
@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
@pytest.mark.parametrize(("metres", "mirror"), [(1, 1), (0.01, -1)])
def test_root_motion_added_back_gives_the_sources_pose(interpolation, tolerance, metres, mirror):
    """The joint lies beneath a tilted root and another joint, and the branches beside it move too."""
    entities, channels = rig(4, [interpolation], metres)
    entities[0] = replace(
        entities[0], rotation=turns((1, 0, 0), [1.5])[0], scale=(mirror * metres, metres, metres)
    )
    channels = [c for c in channels if c.path != "scale"]
    assert (entities[2].parent, entities[3].parent) == (1, 1)
    clip = cooked(entities, channels, "Bone2", tolerance)
    assert np.ptp(turn_of(clip)) > 0.1
    assert worst_error(entities, channels, clip, slice(2, None)) < (tolerance or 0.00015)


def test_the_joint_stays_over_its_place_at_rest_and_keeps_its_hop():
    clip = cooked(HIPS, walk(np.linspace(0, 7, 9), start=5), "Hips")
    hips = posed(HIPS, clip.channels, np.array([0, 0.3, 1, 2]))[0]
    assert hips[:, :3, 3] == pytest.approx(np.array([(0, y, 0) for y in (1, 1.15, 1.5, 1)]), abs=2e-4)
    assert hips[:, :3, :3] == pytest.approx(np.array([np.eye(3)] * 4), abs=2e-4)
    assert (clip.root_at(0)[2, 3], clip.root_at(2)[2, 3], turn_of(clip)[-1]) == pytest.approx((5, 7, 7))


def test_a_clip_that_starts_turned_keeps_facing_that_way():
    clip = cooked(HIPS, walk([0.8, 0.8]), "Hips")
    assert turn_of(clip) == pytest.approx([0, 0])
    assert clip.channels[1].sample(1) == pytest.approx(turns((0, 1, 0), [0.8])[0])


def test_a_somersault_is_no_turn():
    source = walk(np.linspace(0, 2 * np.pi, 24), axis=(0.9998, 0.02, 0))
    clip = cooked(HIPS, source, "Hips")
    assert np.abs(turn_of(clip)).max() < 0.1
    assert worst_error(HIPS, source, clip, slice(None)) < 0.00015


def test_a_clip_that_goes_nowhere_keeps_its_channels():
    source = [channel("translation", "step", [(0, 1, 0), (0, 2, 0), (0, 3, 0)])]
    clip = cooked(HIPS, source, "Hips")
    assert (clip.channels[0].interpolation, clip.root_at(1).tolist()) == ("step", np.eye(4).tolist())


@pytest.mark.parametrize(
    ("entities", "joint", "message"),
    [
        (HIPS, "Haed", "no joint of what it moves; name one such as 'Head'"),
        ([Entity("A"), Entity("B", parent=0, node=1), Entity("B", parent=0, node=2)], "B", "as 2 joints are"),
        ([Entity("Top", node=1, scale=(1, 1, 3)), Entity("B", parent=1)], "B", "is scaled unevenly"),
    ],
)
def test_a_joint_that_cannot_be_followed_is_refused(entities, joint, message):
    with pytest.raises(CookError, match=message):
        cooked(entities, walk([0, 1, 2]), joint)


def test_the_knights_dodge_fall_and_spin_come_back_within_a_millimetre(project, corpus):
    model = (corpus / "gltf/KayKitCharacter/Knight.glb").read_bytes()
    takes = ("Dodge_Left", "Death_A", "2H_Melee_Attack_Spinning")
    document = json.loads(model[20:][: int.from_bytes(model[12:16], "little")])
    clips = {take["name"]: False for take in document["animations"] if take["name"] not in takes}
    clips |= {f"{form}_{take}": {"from": take} for take in takes for form in ("exact", "packed")}
    settings = rule("*", clips=clips, format="rgba8", max_size=4) + rule("*/packed_*", tolerance=0.001)
    settings += rule(["*/exact_*", "*/packed_*"], root_motion="hips")
    project.write({"k.glb": model, "cook.toml": settings}).cook()
    entities = project.load("k.glb").entities
    for name, cut in clips.items():
        if cut:
            source, clip = (project.load(f"k.glb#animation/{own}") for own in (cut["from"], name))
            driven = {c.node for c in source.channels}
            bones = [n for n, e in enumerate(entities) if e.node in driven and e.name != "root"]
            assert np.ptp(clip.root_motion, axis=0)[1:4].max() > 0.2
            assert worst_error(entities, source.channels, clip, bones) < 0.001


@pytest.mark.real_scons
def test_info_and_export_show_root_motion(project):
    settings = rule("*", root_motion="Hips", clips={"Move": {"loop": True, "events": {"hop": 1}}})
    project.write({"a.glb": as_glb(HIPS, walk([0, np.pi / 2])), "cook.toml": settings}).cook()
    facts = json.loads(project.zpkg("info", "a.glb#animation/Move", "--json").out)
    assert facts["root_motion"] == {"keys": 2, "travel": [0, 0, 2], "turn": 90}
    project.zpkg("export", "a.glb", "-o", project.assets / "b.glb")
    assert node("validate.js", project.assets / "b.glb") == {}
    project.write({"cook.toml": ""}).cook()
    entities, clip, times = (
        project.load("b.glb").entities,
        project.load("b.glb#animation/Move"),
        np.arange(3.0),
    )
    assert json.loads(clip.extras) == {"loop": True, "events": [{"time": 1, "name": "hop"}]}
    assert posed(entities, clip.channels, times)[1:] == pytest.approx(
        posed(HIPS, walk([0, np.pi / 2]), times), abs=1e-4
    )


def quarter_circle(loop):
    """It starts a metre to the side. Four laps bring it home."""
    keys = [RootKey(0, 1, 0, 0, 1), RootKey(0.5, 1, 1, 0, 1), RootKey(2, 3, 2, 0.5**0.5, 0.5**0.5)]
    events = [Event(0, "start"), Event(0.5, "step"), Event(2, "end")]
    return encode_animation(Animation("", "", walk([0, 0]), loop=loop, events=events, root_motion=keys))


def test_a_loop_adds_its_laps_up():
    clip, once = (load_animation(quarter_circle(loop)) for loop in (True, False))
    assert (clip.time_at(4.5), once.time_at(4.5), clip.time_at(-1)) == (0.5, 2, 0)
    assert clip.root_at(2.5)[:3, 3] == pytest.approx([4, 0, 2])
    assert clip.root_at(8000.5) == pytest.approx(clip.root_at(0.5), abs=1e-6)
    assert once.root_at(9) == pytest.approx(clip.root_at(2))


@pytest.fixture(scope="module")
def clock_in_c(built_once, tmp_path_factory):
    program = built_once("clock", lambda path: compile_c("clock.c", path, "-std=c99", *SANITIZE))

    def answers(payload, clocks):
        (path := tmp_path_factory.mktemp("clock") / "clip").write_bytes(payload)
        return np.array([line.split() for line in run(program, path, *clocks).out.splitlines()], float)

    return answers


@posix_only()
@pytest.mark.parametrize("loop", [True, False])
def test_c_moves_the_root_as_python_does(clock_in_c, loop):
    payload, clocks = quarter_circle(loop), [0, 0.2, 1.3, 2, 2.1, 7.9, 3, 80_001.2, 80_001.3]
    clip = load_animation(payload)
    for before, clock, row in zip(clocks, clocks[1:], clock_in_c(payload, clocks), strict=False):
        place, step = (compose(own[:3], own[3:7], own[7:]) for own in (row[1:11], row[11:21]))
        assert row[0] == pytest.approx(clip.time_at(clock))
        assert place == pytest.approx(clip.root_at(clock), abs=1e-5)
        assert step == pytest.approx(np.linalg.inv(clip.root_at(before)) @ clip.root_at(clock), abs=1e-5)


@posix_only()
@pytest.mark.parametrize(
    ("loop", "counts"),
    [
        (True, [[1, 0, 0], [0, 1, 0], [1, 0, 1], [3, 4, 3], [0, 0, 0]]),
        (False, [[1, 0, 0], [0, 1, 0], [0, 0, 1]] + [[0] * 3] * 2),
    ],
)
def test_c_counts_each_event_once_a_lap(clock_in_c, loop, counts):
    assert clock_in_c(quarter_circle(loop), [0, 0.5, 2, 2.1, 9, 1])[:, 21:].tolist() == counts


@posix_only()
def test_c_takes_any_clock_and_a_packed_clip(clock_in_c):
    draft = AnimationDraft(Animation("", "", walk([0, 1]), loop=True), rest_nodes(HIPS))
    payload = cook_animation(draft, AnimationSettings(0.001, "Hips"), Workbench(1, pytest.fail, pytest.fail))
    rows = clock_in_c(payload, ["nan", "inf", "-1e300", "1e300", 0, 3])
    assert rows[-1, 1:4] == pytest.approx(load_animation(payload).root_at(3)[:3, 3], abs=1e-5)
