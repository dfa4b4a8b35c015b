"""Which speaker each channel feeds, and mixing to fewer."""

import numpy as np

from cook_rules.errors import CookError
from cook_rules.kinds.sound.signal import Signal
from pakformat.arrays import Array

# By their bits in WAV's channel mask: front, back, side and top; left, right and centre.
_ALL = "FL FR FC LFE BL BR FCL FCR BC SL SR TC TFL TFC TFR TBL TBC TBR".split()  # noqa: SIM905
# By the number of channels, in the order of Vorbis and Opus. FLAC and WAV have these by default, in `_ALL`'s order.
_USUAL = (
    "FC",
    "FL FR",
    "FL FC FR",
    "FL FR BL BR",
    "FL FC FR BL BR",
    "FL FC FR BL BR LFE",
    "FL FC FR SL SR BC LFE",
    "FL FC FR SL SR BL BR LFE",
)
_HALF_POWER = 0.5**0.5


def ogg_order(channels: int) -> list[str]:
    return _USUAL[channels - 1].split()


def speakers_of(channels: int, mask: int = 0) -> tuple[str, ...]:
    named = tuple(name for bit, name in enumerate(_ALL) if mask >> bit & 1)
    return named if len(named) == channels > 2 else tuple(sorted(ogg_order(channels), key=_ALL.index))


def mask_of(speakers: tuple[str, ...]) -> int:
    return sum(1 << _ALL.index(name) for name in speakers)


def require_ogg_speakers(signal: Signal) -> None:
    """One pair of surround speakers is the same, whether it is called side or back."""
    as_back = tuple({"SL": "BL", "SR": "BR"}.get(name, name) for name in signal.speakers)
    if speakers_of(signal.channels) not in (signal.speakers, as_back):
        raise CookError(
            f'Ogg has no layout for its speakers ({" ".join(signal.speakers)}); set channels = 2, or audio = "pcm"'
        )


def mixed(signal: Signal, channels: int) -> Signal:
    """To mono or stereo, as ITU-R BS.775 does, but scaled so that nothing can clip."""
    if channels == signal.channels:
        return signal
    weights = np.array([_to_stereo(name) for name in signal.speakers])
    weights = weights if channels == 2 else weights.sum(1, keepdims=True)
    weights = (weights / weights.sum(0).max()).astype(np.float32)

    def mix(block: Array) -> Array:
        """Not a matrix product, whose rounding depends on the processor."""
        return np.sum([block[:, [number]] * row for number, row in enumerate(weights)], 0)

    return signal.mapped(mix)._replace(speakers=speakers_of(channels))


def _to_stereo(name: str) -> tuple[float, float]:
    level = {"FL": 1, "FR": 1, "LFE": 0}.get(name, _HALF_POWER)
    return level * (not name.endswith("R")), level * (not name.endswith("L"))
