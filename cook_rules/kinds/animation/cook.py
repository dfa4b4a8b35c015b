"""Takes out root motion, collapses constant channels, packs the clip if it has a tolerance, and measures its bounds."""

from dataclasses import replace

import numpy as np

from cook_rules.drafts.animation import AnimationDraft
from cook_rules.kinds.animation import AnimationSettings
from cook_rules.kinds.animation.root_motion import in_place
from cook_rules.kinds.animation.shrink import shrink
from cook_rules.kinds.bounds.clips import clip_bounds
from cook_rules.kinds.kind import Workbench
from pakformat.payloads.animation import encode_animation
from pakformat.payloads.packed_clip import encode_packed
from pakformat.schema.animation import Channel

# In metres: how closely root motion keeps the pose, unless a share of the tolerance is less.
_ROOT_MOTION_ERROR = 1e-4
_ROOT_MOTION_SHARE = 0.2


def cook_animation(draft: AnimationDraft, settings: AnimationSettings, bench: Workbench) -> bytes:
    clip, tolerance = draft.animation, settings.tolerance
    if settings.root_motion:
        error = min(_ROOT_MOTION_SHARE * tolerance, _ROOT_MOTION_ERROR) or _ROOT_MOTION_ERROR
        clip = in_place(clip, draft.nodes, settings.root_motion, tolerance or error, error)
        tolerance = max(tolerance - error, 0)
    clip = replace(clip, channels=[_collapse(channel) for channel in clip.channels])
    is_wanted = tolerance and clip.channels
    packed = shrink(clip.channels, draft.nodes, tolerance) if is_wanted else None
    if is_wanted and not packed:
        bench.note("it stays exact, as no packed form keeps within its tolerance; raise that to shrink it")
    played = [channel.unpack() for channel in packed] if packed else clip.channels
    clip.bounds = clip_bounds(played, bench.envelopes)
    return encode_packed(clip, packed) if packed else encode_animation(clip)


def _collapse(channel: Channel) -> Channel:
    """A constant keeps its last key, as readers take the clip's duration from the last keys."""
    times, values = channel.times[-1:], channel.values
    if channel.interpolation == "cubicspline":
        arriving, values, leaving = values[0::3], values[1::3], values[2::3]
        if arriving[1:].any() or leaving[:-1].any() or (values != values[-1]).any():
            return channel
        # glTF has no spline of one key. Sampling makes a rotation's length 1.
        constant = channel.sample(times).astype(np.float32)
        return replace(channel, interpolation="linear", times=times, values=constant)
    is_same = (values == values[-1]).all(1)
    if channel.path == "rotation":
        is_same |= (values == -values[-1]).all(1)
    return replace(channel, times=times, values=values[-1:]) if is_same.all() else channel
