"""Integrals over a cube map of light, whose faces' sides are a power of two."""

import math

import numpy as np

from cook_rules.kinds.texture.bands import Bands
from cook_rules.kinds.texture.panorama import FACES
from cook_rules.native import texture as kernel
from pakformat.arrays import Array

_FINEST_SIDE = 512  # the narrowest lobe is several of its texels wide
_HARMONICS_SIDE = 32
# Each harmonic's squared norm, times the share of its band that a cosine lobe keeps, over π.
_DIFFUSE_FACTORS = np.array([1, 2, 2, 2, 15 / 4, 15 / 4, 5 / 16, 15 / 4, 15 / 16]) / (4 * math.pi)


class SkyLight:
    """A quadtree on each face. A patch stands where its light is centred, so a sun stays in its place."""

    def __init__(self, cube: Array) -> None:
        cube = mean_levels(cube)[max(cube.shape[1] // _FINEST_SIDE, 1).bit_length() - 1]
        directions, angles = _texels_on_sphere(cube.shape[1])
        light = cube[..., :3].astype(np.float64) * angles
        brightness = light[..., :1] + light[..., 1:2] + light[..., 2:] + 1e-20 * angles
        sums = np.concatenate([directions * brightness, light, angles], -1)
        self._levels = [_patches(sums)]
        while sums.shape[1] > 1:
            self._levels.insert(0, _patches(sums := _sum_quads(sums)))
        self._tree = np.concatenate([level.ravel() for level in self._levels])

    def reflected(self, side: int, roughness: float, bands: Bands) -> Array:
        """A cube map of what a GGX surface reflects, seen along its normal."""
        cube, finest = np.empty((6, side, side, 4), np.float32), self._levels[-1].shape[1]

        def reflect(start: int, end: int) -> None:
            rows = (4 * start, min(4 * end, side))
            for face, texels in zip(FACES, cube, strict=True):
                kernel.reflect_sky(self._tree, finest, roughness * roughness, face, side, *rows, texels)

        bands.each(-(-side // 4), 64 * side, reflect)
        return cube

    def harmonics(self) -> list[tuple[float, ...]]:
        """The light that a white matte surface gives back, in the order that `zpkg_texture` has them."""
        level = self._levels[: _HARMONICS_SIDE.bit_length()][-1]
        patches = level.reshape(-1, *kernel.Patch.shape).astype(np.float64)
        x, y, z = patches[:, :3].T
        terms = np.array([x * 0 + 1, y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y])
        return [
            tuple(factor * math.fsum((term * light).tolist()) for light in patches[:, 3:6].T)
            for term, factor in zip(terms, _DIFFUSE_FACTORS.tolist(), strict=True)
        ]


def mean_levels(cube: Array) -> list[Array]:
    """The cube and its mips. A texel counts for its solid angle, so that each level has the same light."""
    angles = _texels_on_sphere(cube.shape[1])[1].astype(np.float32)
    levels, sums = [cube], cube * angles
    while sums.shape[1] > 1:
        sums, angles = _sum_quads(sums), _sum_quads(angles)
        levels.append(sums / angles)
    return levels


def _texels_on_sphere(side: int) -> tuple[Array, Array]:
    """Each texel's direction, and the solid angles of one face's."""
    across = ((2 * np.arange(side) + 1) / side - 1)[:, None]
    down, (middle, right, below) = across[:, None], FACES.swapaxes(0, 1)[:, :, None, None]
    lengths = np.sqrt(1 + across * across + down * down)
    angles = 1 / (lengths * lengths * lengths)
    angles *= 4 * math.pi / (6 * math.fsum(angles.ravel().tolist()))
    return (middle + across * right + down * below) / lengths, np.broadcast_to(angles, (6, side, side, 1))


def _sum_quads(cube: Array) -> Array:
    return (cube[:, ::2, ::2] + cube[:, ::2, 1::2]) + (cube[:, 1::2, ::2] + cube[:, 1::2, 1::2])


def _patches(sums: Array) -> Array:
    """As sky.c's `Patch`."""
    x, y, z = sums[..., :1], sums[..., 1:2], sums[..., 2:3]
    directions = sums[..., :3] / np.sqrt(x * x + y * y + z * z)
    return np.concatenate([directions, sums[..., 3:]], -1, dtype=np.float32)
