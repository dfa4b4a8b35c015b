"""BC1 blocks with holes, which ispc does not write. They have three colours, and the fourth index is clear."""

import numpy as np

from pakformat.arrays import Array

_STEPS = np.array([31, 63, 31])
_CLEAR = 3


def punch_holes(encoded: bytes, blocks: Array) -> bytes:
    """Encodes again those of the blocks that have an alpha under a half."""
    texels = blocks.reshape(-1, 16, 4)
    rows = np.frombuffer(bytearray(encoded), "<u4")[: 2 * len(texels)].reshape(-1, 2)
    has_holes = (texels[..., 3] < 128).any(1)
    colors, is_solid = texels[has_holes, :, :3].astype(np.int32), texels[has_holes, :, 3] >= 128
    # The ends are the two solid texels that are furthest apart.
    distances = np.square(colors[:, :, None] - colors[:, None]).sum(-1) + 1
    pairs = (distances * (is_solid[:, :, None] & is_solid[:, None])).reshape(-1, 256).argmax(1)
    ends = np.take_along_axis(colors, np.stack(np.divmod(pairs, 16), 1)[..., None], 1)
    # It is the order of the ends that selects this mode.
    words = np.sort(((ends * _STEPS + 127) // 255 << np.array([11, 5, 0])).sum(-1), 1)
    decoded = (words[..., None] >> np.array([11, 5, 0]) & _STEPS) * 255 / _STEPS
    palette = np.concatenate([decoded, decoded.mean(1, keepdims=True)], 1)
    indices = np.where(is_solid, np.square(colors[:, :, None] - palette[:, None]).sum(-1).argmin(-1), _CLEAR)
    rows[has_holes] = np.stack([words[:, 0] | words[:, 1] << 16, (indices << 2 * np.arange(16)).sum(1)], 1)
    return rows.tobytes()
