"""The frames of GIF, APNG and WebP files, and the layers that a loose one becomes."""

import numpy as np
import pytest

from cook_rules.config.request import Input
from cook_rules.errors import CookError
from cook_rules.importers.images import gif as gif_reader
from cook_rules.importers.images.opening import open_image
from tests.support.animations import (
    FLAMES,
    animated,
    apng,
    frames_by_ffmpeg,
    gif,
    random_apng,
    random_gif,
    visible,
)
from tests.support.containers import cook, ktx2, opened
from tests.support.graphs import Tree
from tests.support.samples import pixels, rule

DOT = np.full((1, 1, 4), 255, np.uint8)
FIRE = animated(FLAMES, "PNG", duration=[50, 200, 100])


def frames_of(data):
    return [picture.pixels() for picture in opened(data).frames.pictures]


def dots(delays, extension=b"", size=(1, 1)):
    return gif(size, [(0, 0, [[1 + n % 9]], 1, delay) for n, delay in enumerate(delays)], extension)


@pytest.mark.parametrize(
    ("data", "count"),
    [
        (random_gif(1), 10),
        (random_gif(2), 10),
        (random_apng(1), 13),
        (random_apng(2, np.tile(DOT, (8, 9, 1))), 13),
    ],
    ids=["gif", "another gif", "apng", "apng with a default image"],
)
def test_frames_are_blended_and_disposed_of_as_ffmpeg_does(data, count):
    ours, theirs = visible(frames_of(data)), visible(frames_by_ffmpeg(data))
    assert len(ours) == len(theirs) == count
    assert np.abs(ours - theirs).max() <= (0 if data.startswith(b"GIF") else 2)


@pytest.mark.parametrize(
    ("form", "options"),
    [("GIF", {"disposal": 2}), ("PNG", {}), ("WEBP", {"lossless": True, "minimize_size": True})],
)
def test_saved_frames_come_back_with_their_times(form, options):
    data = animated(FLAMES[::-1], form, duration=[50, 200, 100], loop=0, **options)
    assert np.array_equal(visible(frames_of(data)), FLAMES[::-1])
    assert (opened(data).frames.durations, opened(data).frames.plays) == ([0.05, 0.2, 0.1], 0)


@pytest.mark.parametrize(
    ("data", "durations", "plays"),
    [
        (dots([0, 1, 2]), [0.1, 0.1, 0.02], 1),
        (dots([5, 5], b"!\xff\x0bNETSCAPE2.0\x03\x01\x02\x00\x00"), [0.05, 0.05], 3),
        (
            apng((1, 1), [(0, 0, DOT, 0, 0, delay) for delay in [(0, 1), (3, 0), (1, 60)]], 2),
            [0.1, 0.03, 1 / 60],
            2,
        ),
    ],
    ids=["gif", "gif that repeats", "apng"],
)
def test_delays_and_repeats_are_taken_as_browsers_take_them(data, durations, plays):
    assert (opened(data).frames.durations, opened(data).frames.plays) == (durations, plays)


def test_each_frame_is_decoded_once_for_all_layers(monkeypatch):
    decoded, decode = [], gif_reader._decode
    monkeypatch.setattr(gif_reader, "_decode", lambda pieces: decoded.append(1) or decode(pieces))
    assert cook(opened(dots([5] * 30)), format="rgba8").layers == len(decoded) == 30


def flipped_bit(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (dots([5])[:-1] + dots([5])[397:-1] * 100_000, "more than 2048 frames"),
        (dots([5] * 70, size=(2048, 2048)), "more than 64 frames, the limit at 2048x2048"),
        (random_gif(1)[:-5], "cut short"),
        (random_apng(1)[:-30], "damaged"),
        (random_apng(1)[:600], "damaged"),
        (flipped_bit(random_apng(1), -20), "checksum"),
        (apng((1, 1), [(0, 0, DOT, 0, 0, (1, 1)), (1, 0, DOT, 0, 0, (1, 1))]), "frame 1 does not fit"),
    ],
    ids=["many", "large", "cut gif", "cut apng", "half an apng", "flipped bit", "outside"],
)
def test_frames_that_cannot_be_read_are_an_error_only_if_they_are_wanted(data, said):
    with pytest.raises(CookError, match=said):
        cook(opened(data), format="rgba8")
    assert cook(opened(data), format="rgba8", max_size=1, mips=False, all_frames=False).layers == 0


def test_a_loose_picture_keeps_its_frames_as_layers():
    texture = cook(opened(FIRE), format="rgba8")
    assert np.array_equal(visible([pixels(texture, 0, layer) for layer in range(texture.layers)]), FLAMES)
    assert (len(texture.levels), texture.durations) == (3, pytest.approx([0.05, 0.2, 0.1]))


def test_what_takes_one_picture_gets_the_first_frame_and_a_warning(project):
    files = dict.fromkeys(["used.png", "quiet.png", "layered.png", "listed.png"], FIRE)
    files |= {
        f"{name}.mat.json": {"base_color_texture": f"{name}.png"} for name in ("used", "quiet", "layered")
    }
    files["a.array.json"] = {"layers": ["listed.png"]}
    files["cook.toml"] = rule("quiet.png", all_frames=False) + rule("layered.png", all_frames=True)
    warnings = [line for line in project.write(files).cook().err.splitlines() if "warning: " in line]
    layers = [project.load(name).layers for name in ("used.png", "quiet.png", "layered.png", "a.array.json")]
    assert layers == [0, 0, 3, 1]
    assert len(warnings) == 2
    assert any("used.png" in line and "a material gets only its first frame" in line for line in warnings)
    assert any("listed.png is animated" in line for line in warnings)


def test_a_ktx2_files_own_times_get_a_note():
    open_image(ktx2(37, [bytes(4)], KTXanimData="\1" * 11), (said := []).append)
    assert "not the times in its KTXanimData" in said[0]


@pytest.mark.parametrize("is_one_asset", [False, True])
def test_a_builders_sprite_setting_with_no_atlas_gets_a_note(tmp_path, is_one_asset):
    settings = (("frame_rate", 12.0),)
    one = Input(str(tmp_path / "assets"), "a.png", kind="texture", settings=settings)
    tree = Tree(tmp_path, (one,) if is_one_asset else None).write({"a.png": FIRE})
    tree.graph.asked = tree.request._replace(settings=() if is_one_asset else settings)
    tree.update()
    (problem,) = tree.problems
    assert "the Builder's frame_rate does nothing" in problem
