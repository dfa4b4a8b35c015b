"""WAV: 16-bit PCM, or Microsoft's ADPCM through libsndfile. miniaudio would pad IMA's to a whole block."""

import struct
from collections.abc import Iterator
from typing import IO

import numpy as np

from cook_rules.errors import CookError
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.sound.signal import Signal
from cook_rules.kinds.sound.speakers import mask_of
from pakformat.arrays import Array
from pakformat.payloads.sound.wav import EXTENSIBLE, PCM, SUBFORMAT_END

_FULL_SCALE = 32768
_AUDIBLE_CLIPPING = 1  # dB. Resampling and lossy sources overshoot a little
_MIDDLE_C = 60


def encode_pcm(out: IO[bytes], signal: Signal, _bitrate: int, bench: Workbench) -> None:
    frame_size, is_surround = 2 * signal.channels, signal.channels > 2
    tag = EXTENSIBLE if is_surround else PCM
    bytes_a_second = signal.rate * frame_size
    described = struct.pack("<2H2I2H", tag, signal.channels, signal.rate, bytes_a_second, frame_size, 16)
    if is_surround:
        described += struct.pack("<2H2I", 22, 16, mask_of(signal.speakers), PCM) + SUBFORMAT_END
    start = out.write(_chunk(b"RIFF", b"WAVE" + _chunk(b"fmt ", described) + _chunk(b"data", b"")))
    for block in _to_16_bits(signal, bench):  # `writelines` would hold a spooled file in memory to its end
        out.write(block.tobytes())
    _write_size(out, start)
    _finish(out, signal)


def encode_adpcm(out: IO[bytes], signal: Signal, _bitrate: int, bench: Workbench) -> None:
    import soundfile

    if signal.channels > 2:
        raise CookError(f"ADPCM holds two channels, and it has {signal.channels}; set channels = 2")
    with soundfile.SoundFile(out, "w", signal.rate, signal.channels, "MS_ADPCM", format="WAV") as sound:
        for block in _to_16_bits(signal, bench):
            sound.write(block)
    _finish(out, signal)


def _to_16_bits(signal: Signal, bench: Workbench) -> Iterator[Array]:
    peak = 1.0
    for block in signal.blocks():
        peak = max(peak, float(np.abs(block).max()))
        yield np.rint(block * _FULL_SCALE).clip(-_FULL_SCALE, _FULL_SCALE - 1).astype("<i2")
    if (excess := 20 * np.log10(peak)) > _AUDIBLE_CLIPPING:
        bench.warn(
            f"its peaks are {excess:.1f} dB over full scale, and are clipped; set loudness, or lower it"
        )


def _finish(out: IO[bytes], signal: Signal) -> None:
    out.seek(0, 2)
    if signal.loop:
        start, end = signal.loop
        sampler = struct.pack("<8x2I12xI4x", round(1e9 / signal.rate), _MIDDLE_C, 1)
        out.write(_chunk(b"smpl", sampler + struct.pack("<8x2I8x", start, end - 1)))
    _write_size(out, 8)


def _chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body


def _write_size(out: IO[bytes], start: int) -> None:
    """Of the chunk whose body runs from `start` to here."""
    size = out.tell() - start
    out.seek(start - 4)
    out.write(struct.pack("<I", size))
