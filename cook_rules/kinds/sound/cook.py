"""Decodes, mixes, resamples, levels and encodes a sound, unless its source is already as asked."""

import contextlib
import os
import shutil
from tempfile import SpooledTemporaryFile
from typing import IO

from cook_rules.drafts.sound import SoundDraft, serial_of
from cook_rules.errors import CookError
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.sound import SoundSettings
from cook_rules.kinds.sound.decoding import decoded
from cook_rules.kinds.sound.loudness import gain_to
from cook_rules.kinds.sound.opus import encode_opus, opus_rate
from cook_rules.kinds.sound.paging import write_ogg
from cook_rules.kinds.sound.resampling import resampled
from cook_rules.kinds.sound.signal import Signal
from cook_rules.kinds.sound.spans import samples_of
from cook_rules.kinds.sound.speakers import mixed
from cook_rules.kinds.sound.vorbis import encode_vorbis
from cook_rules.kinds.sound.wav import copy_wav, encode_adpcm, encode_pcm
from pakformat.container.layout import MAX_ENTRY_SIZE

_ENCODERS = {"opus": encode_opus, "vorbis": encode_vorbis, "adpcm": encode_adpcm, "pcm": encode_pcm}
_BYTES_A_SAMPLE = {"adpcm": 0.512, "pcm": 2}  # the others have a bitrate
_MAX_IN_MEMORY = 16 << 20
_LOSSY = ("opus", "vorbis", "adpcm", "mp3")
_SHARES_OF_BITRATE = (1, 0.85, 0.7)
_LOWEST_BITRATE = 6
_NEAR_ENOUGH = 0.5  # dB of gain
_WORTH_A_GENERATION = 0.8  # of the source's size


def cook_sound(draft: SoundDraft, settings: SoundSettings, bench: Workbench) -> IO[bytes]:
    """A file, as an hour of PCM is 600 MB."""
    with contextlib.ExitStack() as on_failure:
        out = on_failure.enter_context(SpooledTemporaryFile(_MAX_IN_MEMORY))
        _write_sound(out, draft, settings, bench)
        on_failure.pop_all()
    return out


def _write_sound(out: IO[bytes], draft: SoundDraft, settings: SoundSettings, bench: Workbench) -> None:
    header, size = draft.header, draft.recording.size
    rate = settings.sample_rate or header.sample_rate
    if draft.codec == "opus":
        rate = opus_rate(settings.sample_rate)
    signal = resampled(mixed(decoded(draft), settings.channels or header.channels), rate)
    if header.seconds * rate * signal.channels * _BYTES_A_SAMPLE.get(draft.codec, 0) > MAX_ENTRY_SIZE - 1000:
        raise CookError("it would cook to more than 4 GiB, the limit for one entry; split it, or use Opus")
    gain = gain_to(settings.loudness, signal, bench.note) if settings.loudness else 0
    has_form = (header.codec, header.sample_rate, header.channels) == (draft.codec, rate, signal.channels)
    is_as_asked = header.is_standard and has_form and abs(gain) <= _NEAR_ENOUGH
    bitrate = 0 if draft.codec in _BYTES_A_SAMPLE else settings.bitrate
    if is_as_asked and not (bitrate and size > 125 * bitrate * header.seconds):
        _copy(out, draft)
        return
    factor = 10 ** (gain / 20)
    signal = signal.mapped(lambda block: block * factor)
    _ENCODERS[draft.codec](out, signal, bitrate, bench)
    cooked_size = out.seek(0, os.SEEK_END)
    if is_as_asked:
        # A variable rate strays far from its target, so only a trial tells whether the source was made for it.
        if cooked_size > _WORTH_A_GENERATION * size:
            _copy(out, draft)
    elif cooked_size > size and header.codec in _LOSSY and draft.codec in _LOSSY:
        is_rate_free = header.codec == draft.codec and header.container == "ogg" and not bitrate
        if not (is_rate_free and _encode_no_larger(out, draft, signal, bench)):
            bench.note(
                f"it is already lossy, and encoding it as {draft.codec} loses more and takes it from {size} to "
                f'{cooked_size} bytes; cook it from a lossless file, or set audio = "copy"'
            )


def _encode_no_larger(out: IO[bytes], draft: SoundDraft, signal: Signal, bench: Workbench) -> bool:
    """Replaces `out` if a bitrate near the source's own fits in the source's size."""
    size = draft.recording.size
    # The user did not ask for these bitrates.
    quiet = Workbench(bench.threads, lambda _: None, lambda _: None)
    for share in _SHARES_OF_BITRATE:
        bitrate = max(int(share * size / 125 / draft.header.seconds), _LOWEST_BITRATE)
        with SpooledTemporaryFile(_MAX_IN_MEMORY) as trial:
            _ENCODERS[draft.codec](trial, signal, bitrate, quiet)
            if trial.seek(0, os.SEEK_END) <= size:
                out.truncate(out.seek(trial.seek(0)))
                shutil.copyfileobj(trial, out)
                return True
    return False


def _copy(out: IO[bytes], draft: SoundDraft) -> None:
    """The source's samples and loop, without its tags."""
    header = draft.header
    out.truncate(out.seek(0))
    with draft.recording.stream() as source:
        if header.container == "wav":
            copy_wav(out, samples_of(source, header), header)
            return
        source.seek(header.streams[0])
        serial = serial_of(source.read(18))
        source.seek(header.streams[0])
        write_ogg(out, source, header.loop, serial)
