"""Sounds, cooked in this process and played by others' decoders."""

import math
import os
import re
import struct
import tracemalloc
from io import BytesIO

import av
import miniaudio
import numpy as np
import pytest
import soundfile

from cook_rules.errors import CookError
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.sound import SoundSettings
from cook_rules.kinds.sound.cook import cook_sound
from cook_rules.store.compression import stays_raw
from pakformat.payloads import Sound, load_sound
from tests.support.sounds import (
    CODECS,
    cook,
    decibels_of_error,
    encoded,
    hiss,
    imported,
    played,
    tones,
    with_chunk,
    with_loop,
    written,
)

FRAMES = 11025
WAV = written(tones(FRAMES))
SOURCES = {
    "wav": lambda: WAV,
    "8-bit wav": lambda: written(tones(FRAMES), subtype="PCM_U8"),
    "24-bit extensible wav": lambda: written(tones(FRAMES), container="WAVEX", subtype="PCM_24"),
    "float wav": lambda: written(tones(FRAMES), subtype="FLOAT"),
    "µ-law wav": lambda: written(tones(FRAMES), subtype="ULAW"),
    "adpcm wav": lambda: written(tones(FRAMES), subtype="MS_ADPCM"),
    "big-endian wav": lambda: written(tones(FRAMES), endian="BIG"),
    "rf64": lambda: written(tones(FRAMES), container="RF64"),
    "piped wav": lambda: WAV[:4] + b"\xff" * 4 + WAV[8:40] + b"\xff" * 4 + WAV[44:],
    "tagged wav": lambda: WAV + b"TAG" + b"Title".ljust(125),
    "aiff": lambda: written(tones(FRAMES), container="AIFF"),
    "little-endian aifc": lambda: written(tones(FRAMES), container="AIFF", endian="LITTLE"),
    "float aifc": lambda: written(tones(FRAMES), container="AIFF", subtype="FLOAT"),
    "µ-law aifc": lambda: written(tones(FRAMES), container="AIFF", subtype="ULAW"),
    "flac": lambda: encoded("flac", WAV),
    "tagged flac": lambda: b"ID3\3\0\0\0\0\1\0" + bytes(128) + encoded("flac", WAV),
    "vorbis": lambda: encoded("vorbis", WAV),
    "opus": lambda: encoded("opus", WAV),
    "mp3": lambda: encoded("mp3", WAV),
    "mp3 among other bytes": lambda: bytes(700) + encoded("mp3", WAV) + b"APETAGEX" + bytes(3000),
    "tagged vbr mp3": lambda: encoded("mp3", WAV, "-V2", "--add-id3v2", "--tt", "Title"),
}


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("name", SOURCES)
def test_any_source_cooks_to_any_codec_to_the_sample(name, codec):
    payload, warnings, notes = cook(SOURCES[name](), codec, sample_rate=48000)
    samples, rate = played(payload)
    if (name, codec) == (
        "opus",
        "opus",
    ):  # it is kept, and opusdec plays it at the rate that it was made from
        assert (len(samples), rate) == (FRAMES, 44100)
    else:
        assert (samples.shape, rate) == ((12000, 2), 48000)
    assert decibels_of_error(samples, tones(len(samples), rate)) < -20
    assert (load_sound(payload), warnings) == (Sound(codec, 2, 48000, 12000), [])
    assert all("already lossy" in note for note in notes)


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("frames", [1, 2, 647, 648, 649, 960, 2036, 32768, 48001])
def test_any_length_is_exact(codec, frames):
    payload = cook(written(tones(frames, 48000), 48000, subtype="PCM_24"), codec).payload
    samples = played(payload)[0]
    assert len(samples) == load_sound(payload).frames == frames
    assert frames < 600 or decibels_of_error(samples[-100:], tones(frames, 48000)[-100:]) < -15


@pytest.mark.parametrize("block_size", [0, 1, 2, 32])
def test_a_wrong_block_size_loses_no_sample_and_is_put_right(block_size):
    assert cook(WAV[:32] + struct.pack("<H", block_size) + WAV[34:], "pcm") == (WAV, [], [])


def test_an_mp3_with_no_table_of_its_frames_is_decoded_to_its_end():
    loud_then_quiet = np.concatenate([hiss(FRAMES), tones(8 * FRAMES)])
    samples = played(cook(encoded("mp3", written(loud_then_quiet), "-V4", "-t"), "pcm").payload)[0]
    assert 0 <= len(samples) - len(loud_then_quiet) < 2 * 1152


@pytest.mark.parametrize("codec", CODECS)
def test_two_cooks_give_the_same_bytes(codec):
    source = with_loop(written(hiss(FRAMES)), 5, 999)
    first, second = (cook(source, codec, sample_rate=24000, loudness=-20).payload for _ in range(2))
    assert first == second


def test_miniaudio_plays_vorbis_as_oggdec_does():
    payload = cook(with_loop(WAV, 5, 999), "vorbis").payload
    samples = np.reshape(miniaudio.vorbis_read(payload).samples, (-1, 2)) / 32768
    assert decibels_of_error(samples, played(payload)[0]) < -70


@pytest.mark.parametrize("codec", ["opus", "vorbis"])
def test_an_ogg_that_was_encoded_here_is_stored_raw_and_no_other(codec):
    silence = written(np.zeros((480000, 2)), 48000)
    ours, theirs = cook(silence, codec).payload, encoded(codec, silence)
    assert [stays_raw(ours, len(ours)), stays_raw(theirs, len(theirs))] == [True, False]
    assert stays_raw(theirs, 65 << 20)


def test_flac_to_pcm_loses_nothing():
    wav = written(np.random.default_rng(2).integers(-32768, 32768, (5000, 2), np.int16))
    assert cook(encoded("flac", wav), "pcm").payload == wav


@pytest.mark.parametrize("codec", ["opus", "vorbis"])
@pytest.mark.parametrize("bitrate", [64, 160])
def test_the_size_is_that_of_the_codecs_own_command_at_the_bitrate(codec, bitrate):
    wav = written(hiss(96000), 48000)
    flags = ("--bitrate", str(bitrate), *(["--padding", "0"] if codec == "opus" else []))
    ours, theirs = cook(wav, codec, bitrate=bitrate).payload, encoded(codec, wav, *flags)
    assert len(ours) == pytest.approx(len(theirs), rel=0.05)


@pytest.mark.parametrize(
    ("codec", "bitrate", "said"), [("vorbis", 16, "64 to 500"), ("opus", 900, "at most 512")]
)
def test_a_bitrate_that_the_codec_lacks_gets_a_note(codec, bitrate, said):
    (note,) = cook(WAV, codec, bitrate=bitrate).notes
    assert said in note


def test_opus_takes_the_next_rate_that_it_has_and_still_counts_at_48000():
    payload = cook(with_loop(WAV, 441, 881), "opus", sample_rate=22050).payload
    samples, rate = played(payload)
    assert (len(samples), rate, load_sound(payload)) == (
        6000,
        24000,
        Sound("opus", 2, 48000, 12000, (480, 960)),
    )


def test_the_steepest_rise_in_rate_does_not_crash_libvorbis():
    payload = cook(written(tones(16000, 1000, 1), 1000), "vorbis", sample_rate=192000).payload
    assert load_sound(payload).frames == 16 * 192000


def test_resampling_keeps_what_fits_and_folds_nothing_back():
    times = np.arange(48000)[:, None] / 48000
    both = 0.4 * (np.sin(2 * np.pi * 1000 * times) + np.sin(2 * np.pi * 15000 * times))
    samples = played(cook(written(both, 48000), "pcm", sample_rate=22050).payload)[0]
    wanted = 0.4 * np.sin(2 * np.pi * 1000 * np.arange(22050)[:, None] / 22050)
    assert decibels_of_error(samples[200:-200], wanted[200:-200]) < -75


@pytest.mark.parametrize(
    ("channels", "mix"),
    [
        (1, [[1, 1]]),
        (2, [[0.5], [0.5]]),
        (6, np.array([[2**0.5, 0], [0, 2**0.5], [1, 1], [0, 0], [1, 0], [0, 1]]) / (2 + 2**0.5)),
    ],
)
def test_channels_are_mixed(channels, mix):
    source = tones(2000, channels=channels)
    samples = played(cook(written(source), "pcm", channels=len(mix[0])).payload)[0]
    assert decibels_of_error(samples, source @ mix) < -70


@pytest.mark.parametrize("channels", range(3, 9))
@pytest.mark.parametrize("codec", ["opus", "vorbis"])
def test_surround_channels_keep_their_speakers(channels, codec):
    """libsndfile gives them in Ogg's order. oggdec gets more than four wrong."""
    source = tones(9600, 48000, channels)
    source[:, 3:4] = tones(9600, 96000, 1)  # it may be the subwoofer's
    wav = written(source, 48000)
    ours, theirs = cook(wav, codec).payload, encoded(codec, wav)
    assert decibels_of_error(soundfile.read(BytesIO(ours))[0], soundfile.read(BytesIO(theirs))[0]) < -15
    assert decibels_of_error(played(cook(theirs, "pcm").payload)[0], source) < -15


def test_speakers_that_ogg_lacks_are_kept_in_pcm_and_refused_in_ogg():
    wav = bytearray(written(tones(500, channels=4), container="WAVEX", subtype="PCM_24"))
    wav[40:44] = mask = struct.pack("<I", 0x107)
    assert cook(bytes(wav), "pcm").payload[40:44] == mask
    with pytest.raises(CookError, match=r"no layout for its speakers \(FL FR FC BC\); set channels = 2"):
        cook(bytes(wav), "opus")


def lufs(payload):
    """By FFmpeg's meter."""
    with av.open(BytesIO(payload)) as container:
        graph, stream = av.filter.Graph(), container.streams.audio[0]
        nodes = (
            graph.add_abuffer(template=stream),
            graph.add("ebur128", "metadata=1"),
            graph.add("abuffersink"),
        )
        graph.link_nodes(*nodes).configure()
        for frame in container.decode(stream):
            graph.push(frame)
        found = []
        with pytest.raises(av.BlockingIOError):
            while True:
                found.append(graph.pull().metadata["lavfi.r128.I"])
    return float(found[-1])


@pytest.mark.parametrize(
    ("samples", "rate"),
    [
        (hiss(48000), 48000),
        (hiss(22050, 1), 22050),
        (np.sin(np.arange(44100)[:, None] * 2 * np.pi * 43.7 / 44100) / 2, 44100),
        (np.concatenate([hiss(44100), hiss(88200) / 30, np.zeros((44100, 2))]), 44100),
        (hiss(48000, 6) * [0.2, 0.2, 0.5, 1, 1, 1], 48000),
    ],
    ids=["stereo", "mono", "bass", "gated", "surround"],
)
def test_loudness_is_what_another_meter_reads(samples, rate):
    payload, _, notes = cook(written(samples, rate, subtype="FLOAT"), "pcm", loudness=-27)
    assert (lufs(payload), notes) == (pytest.approx(-27, abs=0.2), [])


@pytest.mark.parametrize("frames", [2400, 14000, 48000])
def test_a_sine_of_any_length_gets_the_standards_level(frames):
    """A full-scale 997 Hz in one channel is -3.01 LUFS."""
    sine = 0.5 * np.sin(np.arange(frames) * 2 * np.pi * 997 / 48000)
    samples = played(cook(written(sine, 48000), "pcm", loudness=-23.01).payload)[0]
    assert np.abs(samples).max() == pytest.approx(0.1, rel=0.005)


def test_loudness_stops_short_of_clipping_and_says_so():
    payload, _, (note,) = cook(written(hiss(44100)), "pcm", loudness=-3)
    assert np.abs(played(payload)[0]).max() == pytest.approx(10 ** (-1 / 20), rel=0.002)
    assert f"allow only {lufs(payload):.0f}" in re.sub(r"-[\d.]+", lambda m: f"{float(m[0]):.0f}", note)


def test_silence_is_left_alone():
    wav = written(np.zeros(30000))
    assert cook(wav, "pcm", loudness=-16) == (wav, [], ["it is silent, so its loudness is left as it is"])


def test_clipping_is_a_warning():
    (warning,) = cook(written(tones(500, level=2), subtype="FLOAT"), "pcm").warnings
    assert "6.0 dB over full scale" in warning


def aiff_with_markers(names, sustain=None):
    markers = b"".join(
        struct.pack(">hIB", number, place, len(name)) + name + bytes(1 - len(name) % 2)
        for number, place, name in zip((4, 9), (441, 4851), names, strict=True)
    )
    aiff = with_chunk(written(tones(FRAMES), container="AIFF"), b"MARK", b"\0\2" + markers)
    return with_chunk(aiff, b"INST", struct.pack(">8x3h6x", *sustain)) if sustain else aiff


LOOPED = {
    "smpl": lambda: with_loop(WAV, 441, 4850),
    "smpl after no pad byte": lambda: with_loop(
        written(tones(FRAMES, channels=1), subtype="PCM_U8")[:-1], 441, 4850
    ),
    "instrument": lambda: aiff_with_markers((b"a", b"bb"), (1, 4, 9)),
    "named markers": lambda: aiff_with_markers((b"beg loop", b"Loop End!")),
    "vorbis": lambda: encoded("vorbis", WAV, "-c", "LOOPSTART=441", "-c", "LOOPLENGTH=4410"),
    "flac": lambda: encoded("flac", WAV, "-T", "loop_start=441", "-T", "LoopEnd= 4851"),
    "opus": lambda: encoded("opus", WAV, "--comment", "LOOPSTART=480", "--comment", "LOOPLENGTH=4800"),
}


def loop_by_others(payload):
    if payload.startswith(b"OggS"):
        with av.open(BytesIO(payload)) as container:
            comments = container.streams.audio[0].metadata
        return int(comments["LOOPSTART"]), int(comments["LOOPSTART"]) + int(comments["LOOPLENGTH"])
    log = soundfile.info(BytesIO(payload), verbose=True).extra_info
    start, last = re.search(r"Type : +0 +Start : +(\d+) +End : +(\d+)", log).groups()
    return int(start), int(last) + 1


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("name", LOOPED)
def test_a_loop_survives_resampling(name, codec):
    payload, warnings, _ = cook(LOOPED[name](), codec, sample_rate=48000)
    assert (loop_by_others(payload), load_sound(payload).loop, warnings) == ((480, 5280), (480, 5280), [])


@pytest.mark.parametrize("start", [0, 882])
@pytest.mark.parametrize("rate", [8000, 48000])
def test_a_loop_that_reaches_an_end_of_the_file_gains_no_click(start, rate):
    payload = cook(with_loop(WAV, start, FRAMES - 1), "pcm", sample_rate=rate).payload
    samples, (first, end) = played(payload)[0], load_sound(payload).loop
    assert (first, end) == (start * rate // 44100, len(samples))
    assert np.abs(samples - tones(end, rate))[first:].max() < 1e-3


@pytest.mark.parametrize(
    ("source", "loop", "said"),
    [
        (lambda: with_loop(WAV, 0, FRAMES), (0, FRAMES), None),
        (lambda: encoded("flac", WAV, "-T", "LOOPSTART=7"), (7, FRAMES), None),
        (lambda: with_loop(WAV, 5, 2 * FRAMES), None, "is not within its 11025 samples"),
        (lambda: with_loop(WAV, 5, 9, direction=1), (5, 10), "it plays forwards"),
        (lambda: with_loop(WAV, 0, 0), None, None),
        (lambda: encoded("flac", WAV, "-T", "LOOPSTART=0:00.1", "-T", "LOOPEND=0.2"), (4410, 8820), None),
        (lambda: encoded("flac", WAV, "-T", "LOOPSTART=7", "-T", "LOOPLENGTH=0:0:0.1"), (7, 4417), None),
        (lambda: encoded("flac", WAV, "-T", "LOOPSTART=1:01"), None, "its loop from 2690100 to"),
        (lambda: encoded("flac", WAV, "-T", "LOOPSTART=intro"), None, "LOOPSTART='intro' is no whole number"),
    ],
)
def test_an_odd_loop_is_understood_or_warned_about(source, loop, said):
    payload, warnings, _ = cook(source(), "vorbis")
    assert load_sound(payload).loop == loop
    assert [said in warning for warning in warnings] == [True] * bool(said)


AS_ASKED = {
    "opus": lambda: encoded("opus", written(tones(88200)), "--bitrate", "96"),
    "vorbis": lambda: encoded("vorbis", written(hiss(88200)), "-b", "96"),
    "adpcm": lambda: written(tones(FRAMES, channels=1), 8000, subtype="IMA_ADPCM"),
    "pcm": lambda: WAV,
}


@pytest.mark.parametrize("codec", CODECS)
def test_a_source_that_is_as_asked_is_not_encoded_again(codec):
    source = AS_ASKED[codec]()
    sound, kept = load_sound(source), cook(source, codec).payload
    assert np.array_equal(played(kept)[0], played(source)[0])
    same = {"bitrate": 320, "channels": sound.channels, "sample_rate": sound.sample_rate}
    for settings in ({"bitrate": 96}, same):
        assert cook(source, codec, **settings).payload == kept
    for settings in ({"channels": 3 - sound.channels}, {"sample_rate": 24000}, {"loudness": -40}):
        assert cook(source, codec, **settings).payload != kept


@pytest.mark.parametrize("codec", CODECS)
def test_a_payload_cooks_to_itself(codec):
    settings = {"bitrate": 96, "loudness": -20, "channels": 1, "sample_rate": 48000}
    payload = cook(written(tones(44100)), codec, **settings).payload
    assert cook(payload, codec, **settings).payload == payload


@pytest.mark.parametrize("codec", ["opus", "vorbis"])
def test_a_source_of_a_much_higher_bitrate_is_encoded_again(codec):
    source = encoded(codec, written(hiss(88200)), "--bitrate", "256")
    assert len(cook(source, codec, bitrate=64).payload) < len(source) / 2


def test_a_long_result_is_never_held_whole():
    (part,), _ = imported(written(np.zeros(1 << 24, np.int16), subtype="PCM_U8"), "pcm")
    tracemalloc.start()
    with cook_sound(part.build(None), SoundSettings(channels=2), Workbench(1, print, print)) as file:
        size, (_, peak) = file.seek(0, os.SEEK_END), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size > 1 << 26
    assert peak < size / 2


@pytest.mark.parametrize("name", ["coin", "jump", "walking"])
def test_the_corpus_cooks_to_what_oggdec_plays(name):
    if not (corpus := os.environ.get("COOK_CORPUS")):
        pytest.skip("COOK_CORPUS is not set")
    with open(f"{corpus}/audio/{name}.ogg", "rb") as file:
        source = file.read()
    wanted, rate = played(source)
    assert np.abs(played(cook(source, "pcm").payload)[0] - wanted).max() <= 1 / 32768
    assert len(played(cook(source, "opus").payload)[0]) == math.floor(len(wanted) * 48000 / rate + 0.5)
