"""An equirectangular picture as a cube map. Its top is +Y, its middle +X, and +Z is a quarter to the right."""

import math

import numpy as np

from cook_rules.kinds.texture.bands import Bands
from cook_rules.kinds.texture.mips import resize_floats
from cook_rules.native import texture as kernel
from pakformat.arrays import Array

# For each of Vulkan's faces: the direction of its middle, and of its columns and rows as they increase.
FACES = np.array(
    [
        [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
        [(-1, 0, 0), (0, 0, 1), (0, -1, 0)],
        [(0, 1, 0), (1, 0, 0), (0, 0, 1)],
        [(0, -1, 0), (1, 0, 0), (0, 0, -1)],
        [(0, 0, 1), (1, 0, 0), (0, -1, 0)],
        [(0, 0, -1), (-1, 0, 0), (0, -1, 0)],
    ],
    np.float32,
)


def project_to_cube(panorama: Array, side: int, bands: Bands) -> Array:
    """No texel of the panorama may fall between the samples, or a sun would lose or gain light."""
    if panorama.shape[1] > (enough := max(8 * side, 256)):
        panorama = resize_floats(panorama, (enough, enough // 2))
    height, width = panorama.shape[:2]
    for y, row in enumerate(panorama):
        _widen(row, 1 / math.sin(math.pi * (y + 0.5) / height) - 0.5)
    samples = math.ceil(2 * width / (math.pi * side))  # along a texel's side: two for each of the panorama's
    cube = np.empty((6, side, side, 4), np.float32)

    def project(start: int, end: int) -> None:
        for face, rows in zip(FACES, cube[:, start:end], strict=True):
            kernel.project_panorama(panorama, width, height, face, side, samples, start, end, rows)

    bands.each(side, side, project)
    return cube


def _widen(row: Array, width: float) -> None:
    """Towards the poles a row's texels are narrow. This spreads each over `width` of them, three times."""
    count = len(row)
    reach = round(32 * (min(width, count) - 1)) / 64  # rounded, so that no libm's last bit matters
    if reach <= 0:
        return
    whole, part = int(reach), reach % 1
    values = row.astype(np.float64)
    for _ in range(3):
        sums = np.pad(values, [(whole + 2, whole + 1), (0, 0)], "wrap").cumsum(0)
        inner = sums[2 * whole + 2 :][:count] - sums[1:][:count]
        outer = sums[2 * whole + 3 :] - sums[:count]
        values = (inner * (1 - part) + outer * part) / (2 * reach + 1)
    row[:] = np.maximum(values, 0)
