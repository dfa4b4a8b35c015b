"""The cooker's own measure of a clip's error, given errors that hide from a simpler one."""

from dataclasses import replace

import numpy as np
import pytest

from cook_rules.kinds.animation.gauge import Gauge
from cook_rules.kinds.animation.levers import extents_of
from cook_rules.kinds.animation.pieces import cut_into_pieces
from cook_rules.kinds.animation.skeleton import Skeleton
from cook_rules.kinds.animation.tracks import by_form
from pakformat.schema.animation import INTERPOLATIONS
from pakformat.schema.scene import Entity
from tests.support.clips import channel, probing_times, rest_nodes, unit, wild_channel, worst_error

TILTED = channel("rotation", "step", [[0.005, 0, 0, 1]], [0])  # by a hundredth of a radian
UPRIGHT = channel("rotation", "step", [[0, 0, 0, 1]], [0])


def measure(entities, channels, others):
    skeleton, groups = Skeleton(rest_nodes(entities)), by_form(dict(enumerate(channels)))
    gauge = Gauge(groups, skeleton, extents_of(groups, skeleton), cut_into_pieces(groups, skeleton))
    return gauge.measure(by_form(dict(enumerate(others))))


@pytest.mark.parametrize("seed", range(12))
def test_it_finds_what_dense_sampling_finds_between_wild_keys(seed):
    random = np.random.default_rng(seed)
    entities = [Entity(parent=n - 1, node=n, translation=(0, 30, 0)) for n in range(4)]
    forms = [(path, INTERPOLATIONS[seed % 3]) for path in ("rotation", "translation")]
    channels = [replace(wild_channel(random, *form, keys=2), node=n) for n in range(3) for form in forms]
    channels = [replace(c, times=np.float32([0, 1])) for c in channels]
    others = []
    for c in channels:
        values = c.values + random.normal(size=c.values.shape) * 1e-3
        others.append(replace(c, values=unit(values) if c.path == "rotation" else values))
    sampled = worst_error(entities, channels, others, probing_times(channels, 1000))
    assert 0.99 * sampled <= measure(entities, channels, others).by_joint.max() <= 1.05 * sampled


@pytest.mark.parametrize(
    ("rest", "scales", "metres"),
    [(1, (1, 1), 0.1), (0.01, (0.01, 0.01), 0.1), (1, (0.05, 0.05), 0.1), (1, (1, 20), 2)],
    ids=["unscaled", "in centimetres", "shrunk", "grown"],
)
def test_it_reaches_10_cm_from_a_joint_at_the_time_and_at_rest(rest, scales, metres):
    scaling = channel("scale", "step", np.outer(scales, [1, 1, 1]), (0, 1))
    (error,) = measure([Entity(scale=(rest,) * 3)], [scaling, UPRIGHT], [scaling, TILTED]).by_joint
    assert 0.01 * metres <= error <= 0.015 * metres


@pytest.mark.parametrize("key", [0, 300, -1])
def test_it_finds_one_bad_key_anywhere_in_a_long_clip(key):
    entities = [Entity(parent=-1 if n == 0 else 0, node=n) for n in range(256)]
    given = channel("translation", "step", np.zeros((600, 3)), np.arange(600))
    other = replace(given, values=given.values.copy())
    other.values[key, 1] = 0.25
    assert measure(entities, [given], [other]).by_joint.tolist() == [0.25] * 256


def test_it_finds_a_morph_weights_error_between_keys():
    given = channel("weights", "cubicspline", np.zeros((6, 2)), (0, 1))
    other = replace(given, values=np.outer([0, 0, 1, 0, 0, 0], [0, 1]))
    assert measure([Entity()], [given], [other]).by_morph_channel == {0: pytest.approx(4 / 27, rel=0.03)}
