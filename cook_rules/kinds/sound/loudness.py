"""Integrated loudness, as ITU-R BS.1770 defines it, and the gain that brings a sound to a target."""

import math
from collections.abc import Callable

import numpy as np

from cook_rules.kinds.sound.signal import Signal
from pakformat.arrays import Array

# The two biquads of the K-weighting, for 48 kHz: a shelf for the head, and a high pass.
_FILTER_RATE = 48000
_FILTERS = (
    ((1.53512485958697, -2.69169618940638, 1.19839281085285), (1, -1.69065929318241, 0.73248077421585)),
    ((1, -2, 1), (1, -1.99004745483398, 0.99007225036621)),
)
_OFFSET = -0.691
_WEIGHTS = {"LFE": 0, "SL": 1.41, "SR": 1.41}
_STEPS_A_SECOND, _STEPS_A_WINDOW = 10, 4
_ABSOLUTE_GATE, _RELATIVE_GATE = 10 ** ((-70 - _OFFSET) / 10), 0.1
_CEILING = -1  # dB of full scale, which leaves room for a codec to overshoot


def gain_to(target: float, signal: Signal, note: Callable[[str], None]) -> float:
    """In dB. It is rounded, so that no processor's last bit shows in a payload."""
    power, peak = _measure(signal)
    if not power:
        note("it is silent, so its loudness is left as it is")
        return 0
    wanted, room = target - _OFFSET - 10 * math.log10(power), _CEILING - 20 * math.log10(peak)
    if wanted - room >= 0.1:
        reached = target - wanted + room
        note(
            f"its peaks allow only {reached:.1f} of the {target:g} LUFS asked for; compress it, or ask for less"
        )
    return round(min(wanted, room), 2)


def _measure(signal: Signal) -> tuple[float, float]:
    """The gated mean power, and the peak. Only powers matter, so the filters weight each step's spectrum."""
    step = round(signal.rate / _STEPS_A_SECOND)
    weights = np.outer(_bin_weights(step, signal.rate), _speaker_weights(signal.speakers))

    def powers_of(frames: Array) -> Array:
        spectra = np.fft.rfft(frames.reshape(-1, step, signal.channels), axis=1)
        return np.einsum("sbc,bc->s", np.square(spectra.real) + np.square(spectra.imag), weights)

    steps, peak, rest = [], 0.0, np.zeros((0, signal.channels), np.float32)
    for block in signal.blocks():
        peak, rest = max(peak, float(np.abs(block).max())), np.concatenate([rest, block])
        whole = len(rest) // step * step
        steps += powers_of(rest[:whole]).tolist()
        rest = rest[whole:]
    if len(steps) >= _STEPS_A_WINDOW:
        windows = np.lib.stride_tricks.sliding_window_view(steps, _STEPS_A_WINDOW).mean(1)
    else:  # the standard gives so short a sound no loudness, so it counts as one window
        last = powers_of(np.pad(rest, ((0, step - len(rest)), (0, 0))))
        windows = (sum(steps) + last) / (len(steps) + len(rest) / step)
    if not len(windows := windows[windows > _ABSOLUTE_GATE]):
        return 0, peak
    return float(windows[windows > _RELATIVE_GATE * windows.mean()].mean()), peak


def _bin_weights(size: int, rate: int) -> Array:
    """From the squared bins of a real transform to the mean square of the filtered samples."""
    turns = np.minimum(np.fft.rfftfreq(size, 1 / rate) / _FILTER_RATE, 0.5)
    z = np.exp(2j * np.pi * turns)
    response = np.prod([np.polyval(zeros, z) / np.polyval(poles, z) for zeros, poles in _FILTERS], 0)
    return 2 * np.abs(response) ** 2 / size**2


def _speaker_weights(speakers: tuple[str, ...]) -> list[float]:
    """The back pair stands where the side pair would, if there is no side pair."""
    weights = _WEIGHTS if "SL" in speakers else _WEIGHTS | {"BL": _WEIGHTS["SL"], "BR": _WEIGHTS["SR"]}
    return [weights.get(name, 1) for name in speakers]
