"""Builds a picture's mip chain. Each level comes from the unrounded one above it."""

import numpy as np

from cook_rules.drafts.texture import level_size
from cook_rules.kinds.texture.alpha import bleed, coverage, keep_coverage
from cook_rules.kinds.texture.light import Space, premultiply, srgb_curve
from cook_rules.native import texture as kernel
from pakformat.arrays import Array

Size = tuple[int, int]
_FLOATS = Space("data", False, is_float=True)


def complete_chain(given: list[Array], size: Size, count: int, space: Space, cutoff: float) -> list[Array]:
    """Levels that an author made are not filtered or bled. Those that are missing come from the last."""
    if space.is_float and (space.weighted or space.usage == "normal"):
        return _complete_floats(given, size, count, space)
    if len(given) == 1:
        levels = _build_levels(given[0], size, count, space, cutoff)
    elif count > len(given):
        height, width = given[-1].shape[:2]
        added = _build_levels(given[-1].copy(), (width, height), count - len(given) + 1, space, cutoff)
        levels = given + added[1:]
    else:
        levels = given
    for texels in levels if space.premultiply else ():
        premultiply(texels)
    return levels


def _complete_floats(given: list[Array], size: Size, count: int, space: Space) -> list[Array]:
    """The kernel takes a plain mean of floats, so weighting by alpha and renormalising are done round it."""
    levels = complete_chain(given, size, count, _FLOATS, 0)
    made = [number for number, level in enumerate(levels) if not any(level is own for own in given)]
    if space.weighted:
        weighted = [np.dstack([own[..., :3] * own[..., 3:], own[..., 3]]) for own in given]
        weighted = complete_chain(weighted, size, count, _FLOATS, 0)
        if space.premultiply:
            return weighted
        for number in made:
            colors, alphas = weighted[number][..., :3], weighted[number][..., 3:]
            np.divide(colors, alphas, out=levels[number][..., :3], where=alphas > 0)
    elif given[0].min() >= 0:  # otherwise they are signed, and left as they come
        for number in made:
            x, y, z = (directions := levels[number][..., :3] - 0.5).transpose(2, 0, 1)
            lengths = np.sqrt(x * x + y * y + z * z)[..., None]
            units = np.where(lengths > 0.01, directions / np.maximum(lengths, 0.01), (0, 0, 1))
            levels[number][..., :3] = np.clip(units / 2 + 0.5, 0, 1)
    return levels


def resize_floats(texels: Array, size: Size) -> Array:
    return texels if texels.shape[1::-1] == size else _filter(texels, [size], _FLOATS, 0)[0]


def _build_levels(texels: Array, size: Size, count: int, space: Space, cutoff: float) -> list[Array]:
    """`count` levels from `size` down. A `cutoff` above 0 keeps the coverage. May change `texels`."""
    bleeds = space.weighted and not space.premultiply
    # Bleeding draws on the small levels, even if they are not kept.
    sizes = [level_size(*size, level) for level in range(max(size).bit_length() if bleeds else count)]
    levels = [texels] if texels.shape[1::-1] == size else []
    if missing := sizes[len(levels) :]:
        levels += _filter(texels, missing, space, cutoff)
    for level in reversed(range(len(levels) - 1)) if bleeds else ():
        bleed(levels[level], levels[level + 1])
    return levels[:count]


def _filter(source: Array, sizes: list[Size], space: Space, cutoff: float) -> list[Array]:
    """The first size may be any, and each of the others is half the one before."""
    rows, columns = source.shape[:2]
    total = sum(width * height for width, height in sizes)
    stored = np.empty((total, 4), source.dtype)
    alphas = np.empty(total, kernel.FineAlpha) if cutoff else None
    scratch = np.empty(columns + 2 * sum(width for width, _ in sizes), kernel.Linear)
    chain = (*sizes[0], len(sizes), stored, alphas)
    kernel.build_mips(source, columns, rows, space.number, srgb_curve(), *chain, scratch)
    wanted = coverage(source, cutoff) if cutoff else 0
    levels, end = [], 0
    for width, height in sizes:
        start, end = end, end + width * height
        levels.append(stored[start:end].reshape(height, width, 4))
        if alphas is not None:
            keep_coverage(levels[-1], alphas[start:end], cutoff, wanted)
    return levels
