"""Constant channels, and the setting `tolerance`. Errors are measured by glTF's formulas, not by the cooker's."""

import json
from dataclasses import replace

import numpy as np
import pytest

from cook_rules.drafts.animation import AnimationDraft
from cook_rules.kinds.animation import AnimationSettings, fit, shrink
from cook_rules.kinds.animation.cook import cook_animation
from cook_rules.kinds.kind import Workbench
from pakformat.payloads.animation import load_animation
from pakformat.schema.animation import INTERPOLATIONS, Animation
from pakformat.schema.scene import Entity
from tests.support.clips import (
    as_glb,
    by_the_specification,
    channel,
    posed,
    probing_times,
    rest_nodes,
    rig,
    swaying,
    wild_channel,
    worst_error,
)
from tests.support.project import environment
from tests.support.samples import rule
from tests.support.tools import node
from zpkg_tools.payload_facts import describe_animation

MILLIMETRE = 0.001
CLIP = "rig.glb#animation/Move"


def cook(entities, channels, tolerance=0, note=pytest.fail):
    draft = AnimationDraft(Animation("", "", channels), rest_nodes(entities))
    return cook_animation(draft, AnimationSettings(tolerance), Workbench(1, pytest.fail, note))


def packed(entities, channels, tolerance=MILLIMETRE):
    payload = cook(entities, channels, tolerance)
    assert describe_animation(payload)["packed"]
    return load_animation(payload).channels


def error_of(entities, channels, tolerance=MILLIMETRE, between=7):
    """As a share of the tolerance."""
    found = packed(entities, channels, tolerance)
    return worst_error(entities, channels, found, probing_times(channels, between)) / tolerance


def spline(*keys):
    return [[number] * 3 for key in keys for number in key]


@pytest.mark.parametrize(
    ("given", "value"),
    [
        (channel("scale", "linear", [[1, 1, 1]] * 3), [1, 1, 1]),
        (channel("weights", "step", [[0.5, 0]] * 3), [0.5, 0]),
        (channel("rotation", "linear", [[0, 1, 0, 0], [0, -1, 0, 0], [0, 1, 0, 0]]), [0, 1, 0, 0]),
        (channel("translation", "cubicspline", spline((9, 3, 0), (0, 3, 0), (0, 3, 9))), [3, 3, 3]),
        (channel("rotation", "cubicspline", [[0] * 4, [0, 0, 2, 0], [0] * 4] * 3), [0, 0, 1, 0]),
    ],
)
def test_a_constant_channel_keeps_only_its_last_key(given, value):
    (found,) = load_animation(cook([Entity()], [given])).channels
    assert (found.times.tolist(), found.values.tolist()) == ([2], [value])


@pytest.mark.parametrize(
    "given",
    [
        channel("scale", "linear", [[1, 1, 1], [1, 1, 1 + 2**-23], [1, 1, 1]]),
        channel("translation", "linear", [[1, 0, 0], [-1, 0, 0], [1, 0, 0]]),
        channel("translation", "cubicspline", spline((0, 3, 1), (0, 3, 0), (0, 3, 0))),
        channel("translation", "cubicspline", spline((0, 3, 0), (0, 3, 0), (1, 3, 0))),
    ],
)
def test_a_channel_that_moves_at_all_keeps_every_key(given):
    (found,) = load_animation(cook([Entity()], [given])).channels
    assert (found.times.tolist(), found.values.tolist()) == (given.times.tolist(), given.values.tolist())


@pytest.mark.parametrize("interpolations", [*((how,) for how in INTERPOLATIONS), INTERPOLATIONS])
@pytest.mark.parametrize(
    ("metres", "tolerance"), [(1, MILLIMETRE), (0.01, MILLIMETRE), (30, 0.02), (-1, 1e-5)]
)
def test_a_rig_stays_within_the_tolerance_and_uses_it(interpolations, metres, tolerance):
    assert 0.2 < error_of(*rig(len(interpolations[0]), interpolations, metres), tolerance) <= 1


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_holds_between_keys_that_are_far_apart(seed):
    random = np.random.default_rng(seed)
    entities = [Entity(parent=n - 1, node=n, translation=(0, 1, 0)) for n in range(4)]
    forms = [("rotation", INTERPOLATIONS[1 + seed % 2]), ("translation", "cubicspline")]
    channels = [replace(wild_channel(random, *form, keys=3), node=n) for n in range(3) for form in forms]
    assert error_of(entities, channels, between=100) <= 1


def test_the_gauge_holds_the_bound_however_bad_the_first_guess(monkeypatch):
    monkeypatch.setattr(shrink, "_MOVING_SHARE", 30)
    assert 0.5 < error_of(*rig(5, INTERPOLATIONS)) <= 1


def test_a_far_node_that_no_channel_drives_counts():
    entities = [Entity(), Entity(parent=0, node=1, translation=(0, 40, 0))]
    assert (
        error_of(entities, [swaying(np.random.default_rng(1), 0, "rotation", "linear", np.eye(4)[3], 0.3)])
        <= 1
    )


def test_a_joint_that_shrinks_keeps_its_precision():
    entities, channels = rig(2)
    assert error_of(entities, [*channels, channel("scale", "linear", spline((1, 0.03, 1.3)))]) <= 1


def test_a_joint_that_grows_from_nothing_is_packed():
    entities, channels = rig(2)
    channels.append(channel("scale", "linear", spline((0, 0, 1)), (0, 0.5, 1)))
    found, times = packed(entities, channels), probing_times(channels)
    assert worst_error(entities, channels, found, times[times > 0.51]) <= MILLIMETRE
    assert not posed(entities, found, np.array([0.25]))[..., :3, :].any()


def test_many_turns_and_either_sign_of_a_quaternion():
    halves = np.linspace(0, 20, 90)[:, None]
    turns = np.hstack([np.sin(halves) * [0.6, 0, 0.8], np.cos(halves)]) * np.random.default_rng(1).choice(
        [-1, 1], (90, 1)
    )
    given = [channel("rotation", "linear", turns, np.arange(90) / 30)]
    assert error_of([Entity()], given) <= 1
    assert len(packed([Entity()], given)[0].times) < 45


def test_a_jump_and_a_step_keep_their_exact_times():
    given = [
        channel("translation", "linear", spline((0, 1, 2, 7, 8, 9)), (-0.2, 0.1, 0.4, 0.4, 0.7, 1)),
        channel("scale", "step", spline((1, 1, 2, 2, 1)), (0, 0.1, 1 / 3, 0.5, 0.9)),
    ]
    assert [c.times.tolist() for c in packed([Entity()], given)] == [
        np.float32(times).tolist() for times in ([-0.2, 0.4, 0.4, 1], [0, 1 / 3, 0.9])
    ]


@pytest.mark.parametrize("interpolation", INTERPOLATIONS)
def test_a_morph_weight_stays_within_the_tolerance_as_a_number(interpolation, monkeypatch):
    monkeypatch.setattr(fit, "_STEP", 9)  # so that the gauge has to object
    given = swaying(np.random.default_rng(3), 0, "weights", interpolation, np.full(7, 0.5), 0.5)
    (found,), times = packed([Entity(scale=(0.01,) * 3)], [given]), probing_times([given])
    error = np.abs(by_the_specification(found, times) - by_the_specification(given, times)).max()
    assert 0.2 * MILLIMETRE < error <= MILLIMETRE


def test_a_rest_pose_with_rounding_noise_becomes_one_exact_key():
    (found,) = packed([Entity()], [channel("scale", "linear", spline((1, 1 + 2e-7, 1 - 1e-7)))])
    assert (found.times.tolist(), found.values.tolist()) == ([2], [[1, 1, 1]])


@pytest.mark.parametrize(
    ("channels", "tolerance"),
    [
        (rig(1)[1], 1e-12),
        ([channel("translation", "linear", spline((0, 1e30, 3e38)))], MILLIMETRE),
        (
            [channel("rotation", "cubicspline", np.outer([0, 1, 0, 0, -1, 0], [0.6, 0, 0, 0.8]), (0, 1))],
            MILLIMETRE,
        ),
        ([], MILLIMETRE),
    ],
    ids=["finer than floats", "beyond any grid", "a spline through zero", "no channels"],
)
def test_a_clip_that_cannot_be_packed_stays_exact(channels, tolerance):
    notes = []
    assert cook(rig(1)[0], channels, tolerance, notes.append) == cook(rig(1)[0], channels)
    assert len(notes) == bool(channels)


@pytest.fixture(scope="module")
def cooked(shared_project):
    """A centimetre rig, with and without the setting."""
    files = dict.fromkeys(("rig.glb", "plain.glb"), as_glb(*rig(7, INTERPOLATIONS, 0.01)))
    shared_project.write(files | {"cook.toml": rule("rig.glb", tolerance=MILLIMETRE)}).cook("strict=1")
    return shared_project


def test_a_rule_gives_a_small_clip_within_the_tolerance(cooked):
    plain, small = cooked.load("plain.glb#animation/Move"), cooked.load(CLIP)
    entities, times = cooked.load("rig.glb").entities, probing_times(plain.channels)
    assert 0.2 * MILLIMETRE < worst_error(entities, plain.channels, small.channels, times) <= MILLIMETRE
    assert small.duration == plain.duration
    assert len(cooked.read(CLIP)) < len(cooked.read("plain.glb#animation/Move")) / 2


def test_zpkg_describes_verifies_and_reports_a_packed_clip(cooked, tmp_path):
    keys = sum(len(channel.times) for channel in cooked.load(CLIP).channels)
    assert (
        json.loads(cooked.zpkg("info", CLIP, "--json").out).items() >= {"packed": True, "keys": keys}.items()
    )
    assert "all sound" in cooked.zpkg("verify").out
    cooked.zpkg("report", "-o", tmp_path / "report.html")
    assert CLIP in (tmp_path / "report.html").read_text("utf-8")


def test_an_export_has_the_packed_clips_keys(cooked, project):
    cooked.zpkg("export", "rig.glb", "-o", project.assets / "rig.glb")
    project.cook()
    for exported, own in zip(project.load(CLIP).channels, cooked.load(CLIP).channels, strict=True):
        assert (exported.times.tolist(), exported.values.tolist()) == (
            own.times.tolist(),
            own.values.tolist(),
        )


def test_an_export_of_a_packed_clip_passes_the_validator(cooked, tmp_path):
    cooked.zpkg("export", "rig.glb", "-o", tmp_path / "rig.glb")
    assert node("validate.js", tmp_path / "rig.glb") == {}


def test_numpys_choice_of_instructions_changes_no_byte(cooked):
    extensions = np.show_config("dicts")["SIMD Extensions"].get("found")
    if not extensions:
        pytest.skip("numpy uses only its baseline here")
    assert (
        cooked.clean_pak(env=environment(NPY_DISABLE_CPU_FEATURES=" ".join(extensions)))
        == cooked.pak.read_bytes()
    )


def test_a_longer_bone_cooks_a_clip_again_and_an_unrelated_node_does_not(project):
    entities, channels = rig(1)
    entities.append(Entity("Lamp"))
    project.write(
        {"rig.glb": as_glb(entities, channels), "cook.toml": rule("*", tolerance=MILLIMETRE)}
    ).cook()
    before = project.read(CLIP)
    entities[-1].translation = (0, 9, 0)
    assert CLIP not in project.write({"rig.glb": as_glb(entities, channels)}).cook().cooked
    entities[-2].translation = (0, 9, 0)
    project.write({"rig.glb": as_glb(entities, channels)}).cook()
    assert len(project.read(CLIP)) > len(before)


def test_a_tolerance_with_a_unit_is_refused(project):
    project.write({"cook.toml": rule("*", tolerance="1mm")})
    assert "tolerance must be a distance in metres" in project.cook(code=2).err
