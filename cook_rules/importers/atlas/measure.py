"""Measures the sprites of a file: its one picture, its frames, or the cells of its grid."""

import hashlib
from collections.abc import Callable

import numpy as np

from cook_rules.drafts.picture_appearance import COLORS, appearance_of
from cook_rules.drafts.source import Note, Source
from cook_rules.drafts.texture import Box, Frames, Picture
from cook_rules.errors import CookError
from cook_rules.importers.atlas.layout import Crop, Measure, Shape
from cook_rules.importers.atlas.outline import outline_of
from cook_rules.importers.atlas.settings import Grid, SpriteSettings
from cook_rules.importers.images.opening import open_image
from pakformat.arrays import Array

_LEAVE_OUT = "or add it to the atlas's exclude"
# A larger picture is measured by its header, so that one which fits no page is refused before it takes gigabytes.
_MAX_TRIMMED_TEXELS = 8192**2


def measure_file(source: Source, settings: SpriteSettings, all_frames: bool) -> Measure:
    """Its header's warnings have been given already."""
    draft = open_image(source.data, lambda _: None, source.sha256)
    _check(draft.pictures, source.warn)
    if draft.frames and all_frames:
        return _measure_frames(draft.frames, settings)
    (picture,) = draft.pictures
    if settings.grid:
        return _measure_sheet(picture, settings.grid, settings, source.warn)
    if picture.width * picture.height > _MAX_TRIMMED_TEXELS:
        untrimmed = Crop(Box(0, 0, picture.width, picture.height), picture.digest)
        return Measure([Shape(untrimmed, untrimmed)], COLORS, picture.is_lossy)
    texels = picture.pixels(0, source.warn)
    return Measure([_shape(texels, settings)], appearance_of(texels), picture.is_lossy)


def _check(pictures: list[Picture], warn: Callable[[str], None]) -> None:
    picture, *others = pictures
    if others:
        raise CookError(f"a sprite cannot have layers, faces or slices; save one image, {_LEAVE_OUT}")
    if picture.is_hdr:
        raise CookError(f"a sprite cannot be HDR; save it with 8 bits a channel, {_LEAVE_OUT}")
    if picture.alpha_meaning != "straight":
        raise CookError(
            f"a sprite's alpha cannot be {picture.alpha_meaning}; save it as straight, {_LEAVE_OUT}"
        )
    if picture.bits > 8:
        warn(Note("as a sprite it keeps 8 of its 16 bits a channel"))


def _measure_frames(frames: Frames, settings: SpriteSettings) -> Measure:
    if settings.grid:
        raise CookError(
            "it is animated, and a grid cuts one picture; take its grid off, or set all_frames = false"
        )
    if frames.fault:
        raise CookError(frames.fault)
    first = frames.pictures[0]
    appearance = appearance_of(first.peek())
    shapes = [_shape(own.pixels(), settings)._replace(frame=n) for n, own in enumerate(frames.pictures)]
    return Measure(shapes, appearance, first.is_lossy, tuple(frames.durations), frames.plays)


def _measure_sheet(
    sheet: Picture, grid: Grid, settings: SpriteSettings, warn: Callable[[str], None]
) -> Measure:
    cells, texels = grid.cells(sheet.width, sheet.height), sheet.pixels(0, warn)
    while not grid.frames and len(cells) > 1 and not texels[cells[-1].slices][..., 3].any():
        cells.pop()
    shapes = [_shape(texels[cell.slices], settings)._replace(origin=(cell.x, cell.y)) for cell in cells]
    return Measure(shapes, appearance_of(texels), sheet.is_lossy)


def _shape(texels: Array, settings: SpriteSettings) -> Shape:
    alphas, (height, width, _) = texels[..., 3], texels.shape
    whole, visible = _crop(texels, Box(0, 0, width, height)), _visible_box(alphas)
    trimmed = whole if visible == whole.box else _crop(texels, visible)
    if not settings.outline_vertices:
        return Shape(whole, trimmed)
    solid = alphas > min(int(255 * settings.outline_alpha), 254)
    return Shape(whole, trimmed, outline_of(solid, _visible_box(solid), settings.outline_vertices))


def _visible_box(alphas: Array) -> Box:
    """A picture with nothing to see keeps one texel, so that no rectangle is empty."""
    columns, rows = (np.flatnonzero(alphas.any(axis)) for axis in (0, 1))
    if not len(rows):
        return Box(0, 0, 1, 1)
    left, right, top, bottom = map(int, (columns[0], columns[-1], rows[0], rows[-1]))
    return Box(left, top, right + 1 - left, bottom + 1 - top)


def _crop(texels: Array, box: Box) -> Crop:
    return Crop(box, hashlib.sha256(b"%d " % box.width + texels[box.slices].tobytes()).hexdigest())
