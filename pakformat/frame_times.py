"""Which frame of an animation shows at a time. zpkg/sprites.h gives the same."""

from collections.abc import Sequence
from itertools import accumulate

# Durations are 32-bit floats, so three of 0.1 add up to a hair over 0.3. This gives that moment to the fourth frame.
_NUDGE = 1 + 2**-22
_MAX_TURNS = 2**53


def frame_number_at(durations: Sequence[float], plays: int, seconds: float) -> int:
    """The first frame before the start, and the last once it has played `plays` times, unless that is 0."""
    ends, time = list(accumulate(durations)), seconds * _NUDGE
    if not (ends and ends[-1] > 0 and time > 0):
        return 0
    if not (turns := time / ends[-1]) < (plays or _MAX_TURNS):
        return len(ends) - 1
    time -= ends[-1] * int(turns)
    return sum(end <= time for end in ends[:-1])
