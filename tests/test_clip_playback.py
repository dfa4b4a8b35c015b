"""Sampling a clip, and binding it to a scene, in Python and in C."""

import itertools
import random
import uuid

import numpy as np
import pytest

from pakformat import DamagedPak
from pakformat.payloads.animation import encode_animation, load_animation
from pakformat.payloads.packed_clip import PackedChannel, encode_packed
from pakformat.payloads.scene import encode_scene
from pakformat.schema.animation import INTERPOLATIONS, PATHS, Animation, Channel
from pakformat.schema.scene import Entity, Scene
from tests.support.clips import WIDTHS, by_the_specification, wild_channel
from tests.support.mutation import mutate
from tests.support.project import run
from tests.support.tools import SANITIZE, compile_c, posix_only

FORMS = list(itertools.product(PATHS, INTERPOLATIONS))
JUMP = Channel("", 0, "weights", "linear", np.float32([0, 1, 1, 2]), np.float32([[0], [2], [6], [8]]))


@pytest.mark.parametrize(("path", "interpolation"), FORMS)
def test_python_samples_as_gltf_specifies(path, interpolation):
    for seed, keys in enumerate((1, 2, 40)):
        channel = wild_channel(np.random.default_rng(seed), path, interpolation, keys)
        times = np.float32([*np.linspace(-1, channel.times[-1] + 1, 300), *channel.times]).astype(float)
        expected = by_the_specification(channel, times)
        assert channel.sample(times) == pytest.approx(expected, abs=1e-9)
        assert channel.sample(times[150]) == pytest.approx(expected[150], abs=1e-9)


def test_a_frames_time_falls_on_its_key():
    channel = Channel("", 0, "weights", "step", np.float32([0, 1 / 30]), np.float32([[0], [1]]))
    assert channel.sample(1 / 30).tolist() == [1]


def test_the_later_of_two_keys_at_one_time_holds_from_then():
    assert JUMP.sample(np.array([0.5, 1, 1.5])).tolist() == [[1], [6], [7]]


# A clip's channels, a scene's entities, and the binding. A star marks a morph channel or a mesh.
BINDINGS = {
    "by name, whatever the numbers": (["Hips 0", "Arm 1", "Tail 2"], ["Arm 0", "Hips 1"], [1, 0, -1]),
    "repeated names, in its own scene": (["Bone 7", "Bone 3"], ["Bone 3", "Bone 5", "Bone 7"], [2, 0]),
    "empty names, in its own scene": ([" 2", " 1", " 9"], [" 1", " 2"], [1, 0, -1]),
    "an empty name to no other": ([" 1", "rig: 2"], [" 0", "Hips 1", "other: 3"], [-1, -1]),
    "not to one of two namesakes": (["Bone 0"], ["Bone 1", "Bone 2"], [-1]),
    "not to what another scene's namesake drives": (["Cube 0", "Cube 1"], ["Cube 0"], [0, -1]),
    "across namespaces": (
        ["mixamorig:Hips 0", "Armature|Arm 1", "Leg 2", "a:b|Toe 3"],
        ["Toe 0", "mixamorig1:Leg 1", "x:Arm 2", "mixamorig1:Hips 3"],
        [3, 2, 1, 0],
    ),
    "the exact name first": (["a:Hips 5"], ["b:Hips 0", "a:Hips 1", "Hips 2"], [1]),
    "not to one of two namespaces": (["a:Hips 0"], ["b:Hips 0", "c:Hips 1"], [-1]),
    "not two characters to one": (["a:Hips 0", "b:Hips 1"], ["c:Hips 0"], [-1, -1]),
    "one of two characters to itself": (["a:Hips 5", "b:Hips 6"], ["b:Hips 0"], [-1, 0]),
    "each channel of one bone": (["a:Hips 5", "a:Hips 5"], ["b:Hips 0"], [0, 0]),
    "not by the end of a name": (["Hips 5"], ["LeftHips 0", "hips 1"], [-1]),
    "a bone and a mesh of one name": (["Head 5", "Head 6*"], ["Head 0*", "Head 1"], [1, 0]),
    "a mesh that moves": (["Door 5"], ["Door 0*"], [0]),
    "a morph to no bone": (["Head 5*"], ["Head 0"], [-1]),
}


def clip_and_scene(channels, entities):
    def parse(text):
        name, node = text.rstrip("*").split(" ")
        return name, int(node), text.endswith("*")

    key = np.float32([0]), np.float32([[1, 1, 1]])
    clip = [
        Channel(n, node, "weights" if star else "scale", "step", *key)
        for n, node, star in map(parse, channels)
    ]
    scene = [
        Entity(n, node=node, mesh=uuid.UUID(int=1) if star else None)
        for n, node, star in map(parse, entities)
    ]
    return Animation("", "", clip), Scene(entities=scene)


@pytest.mark.parametrize("case", BINDINGS)
def test_a_clip_binds(case):
    *given, expected = BINDINGS[case]
    clip, scene = clip_and_scene(*given)
    assert clip.bind(scene) == expected


@pytest.fixture(scope="module")
def play_in_c(tmp_path_factory):
    """Gives the binding and each channel's samples, or the message."""
    folder = tmp_path_factory.mktemp("c")
    program = compile_c("play.c", folder / "play", "-std=c99", *SANITIZE)

    def play(payload, scene=None, times=()):
        (folder / "clip").write_bytes(payload)
        (folder / "scene").write_bytes(encode_scene(scene or Scene()))
        result = run(program, folder / "clip", folder / "scene", *times, code=None)
        assert (result.code in (0, 1), result.err) == (True, "")
        return (
            result.out.strip()
            if result.code
            else [[*map(float, line.split())] for line in result.out.split("\n")]
        )

    return play


def packed_clip():
    """Of every form, with keys at some of its times, and integers of every size."""
    generator, channels = np.random.default_rng(1), []
    timeline = np.float32([-0.5, 0, 0.25, 0.25, 1 / 3, 1, 2.5])
    for number, (path, interpolation) in enumerate(FORMS):
        is_cubic = interpolation == "cubicspline"
        rows = 3 * WIDTHS[path] if is_cubic else WIDTHS[path] - (path == "rotation")
        times = timeline[np.sort(generator.choice(7, 1 + (number + 2) % 7, replace=False))]
        bits = (31, 20, 7, 12, 26)[number % 5]
        integers = generator.integers(-(2**bits), 2**bits, (rows, len(times)), np.int32)
        grids = tuple(4 * bits - n for n in (9, 12, 14)[: 1 + 2 * is_cubic])
        name = ("", "Hips", "Bône")[number // 2 % 3]
        channels.append(PackedChannel(name, number // 2 * 99, path, interpolation, times, grids, integers))
    return channels


def test_a_packed_clip_loads_as_it_was_written():
    def contents(channels):
        return [
            (c.node_name, c.node, c.path, c.interpolation, c.times.tolist(), c.values.tolist())
            for c in channels
        ]

    clip = load_animation(encode_packed(Animation("Run", "[1]"), packed_clip()))
    assert (clip.name, clip.extras, clip.duration) == ("Run", "[1]", 2.5)
    assert contents(clip.channels) == contents(channel.unpack() for channel in packed_clip())


@posix_only()
@pytest.mark.parametrize("is_packed", [False, True])
def test_c_samples_as_python_does(play_in_c, is_packed):
    wild = [wild_channel(np.random.default_rng(keys), *form, keys) for form in FORMS for keys in (1, 6)]
    payload = (
        encode_packed(Animation("", ""), packed_clip())
        if is_packed
        else encode_animation(Animation("", "", [*wild, JUMP]))
    )
    channels = load_animation(payload).channels
    times = np.array([-np.inf, *np.linspace(-1, 5, 61), *np.concatenate([c.times for c in channels]), np.inf])
    for channel, samples in zip(channels, play_in_c(payload, times=times)[1:], strict=True):
        assert samples == pytest.approx(channel.sample(times).ravel(), rel=3e-7, abs=3e-7)


@posix_only()
@pytest.mark.parametrize("case", BINDINGS)
def test_a_clip_binds_in_c(play_in_c, case):
    *given, expected = BINDINGS[case]
    clip, scene = clip_and_scene(*given)
    assert play_in_c(encode_animation(clip), scene)[0] == expected


@posix_only()
def test_both_readers_bind_a_muddle_of_names_alike(play_in_c):
    generator, bound = random.Random(1), []

    def muddle(count):
        parts = (
            ["", "a:", "b:", "a|", "|a:"],
            ["", "Hip", "ip", "é"],
            [" 0", " 1", " 2", " 3"],
            ["", "", "*"],
        )
        return ["".join(map(generator.choice, parts)) for _ in range(count)]

    for _ in range(40):
        clip, scene = clip_and_scene(muddle(8), muddle(6))
        bound += (expected := clip.bind(scene))
        assert play_in_c(encode_animation(clip), scene)[0] == expected
    assert 50 < bound.count(-1) < len(bound) - 50


@posix_only()
def test_both_readers_refuse_the_same_damage_to_a_packed_clip(play_in_c):
    generator, payload, refused = random.Random(2), encode_packed(Animation("Run", ""), packed_clip()[:5]), 0
    for _ in range(80):
        damaged = payload[:6] + mutate(payload[6:], generator, keep_size=True)
        try:
            expected = len(load_animation(damaged).channels)
        except DamagedPak:
            refused += 1
            assert "damaged" in play_in_c(damaged)
        else:
            assert len(play_in_c(damaged)[0]) == expected
    assert 10 < refused < 70


@posix_only()
def test_a_channel_wider_than_the_callers_buffer_is_refused(play_in_c):
    wide = Channel("", 0, "weights", "step", np.zeros(1), np.zeros((1, 6)))
    assert "too small" in play_in_c(encode_animation(Animation("", "", [wide])), times=[0])


@posix_only()
@pytest.mark.parametrize("language", [("cc", "-std=c99"), ("c++", "-std=c++17", "-x", "c++")])
def test_playing_needs_no_libm(tmp_path, language):
    """Unoptimised, as an optimiser turns some of libm's functions into instructions."""
    program = compile_c(
        "play.c",
        tmp_path / "play",
        *language[1:],
        "-O0",
        "-nodefaultlibs",
        "-Wl,--no-as-needed",
        "-lc",
        compiler=language[0],
    )
    (clip := tmp_path / "clip").write_bytes(encode_animation(Animation("", "", [JUMP])))
    (scene := tmp_path / "scene").write_bytes(encode_scene(Scene()))
    assert run(program, clip, scene, 1.5).out.split() == ["-1", "7"]
