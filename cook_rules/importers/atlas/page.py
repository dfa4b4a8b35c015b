"""A page as a picture. Its sprites are read only when its texels are asked for."""

import hashlib
from collections.abc import Callable, Iterator
from itertools import groupby
from threading import Lock

import lz4.block
import msgspec
import numpy as np
from cachetools import LRUCache, cached

from cook_rules.drafts.source import Source
from cook_rules.drafts.texture import Picture
from cook_rules.importers.atlas.layout import Cell, PageLayout
from cook_rules.importers.images.opening import open_image
from cook_rules.versions import code_version
from pakformat.arrays import Array

_FRAME_CACHE_BYTES = 256 << 20


class PagePicture(Picture):
    may_have_alpha = True

    def __init__(self, source: Source, page: PageLayout, margin: int) -> None:
        self._source, self._cells, self._margin = source, page.cells, margin
        self.width, self.height = page.width, page.height
        made_of = (
            self.width,
            self.height,
            margin,
            [(cell.box, cell.digest, cell.fits) for cell in page.cells],
        )
        self.digest = hashlib.sha256(msgspec.msgpack.encode(made_of)).hexdigest() + code_version(__name__)

    def pixels(self, level: int = 0, warn: Callable[[str], None] = lambda _: None) -> Array:
        page, is_opaque = np.zeros((self.height, self.width, 4), np.uint8), True
        for cell, crop in self._crops():
            page[cell.box.slices] = texels = _filled(cell, crop, self._margin)
            is_opaque = is_opaque and texels[..., 3].min() == 255
        if is_opaque:  # or the gaps alone would give it alpha
            page[..., 3] = 255
        return page

    def _crops(self) -> Iterator[tuple[Cell, Array]]:
        """A file's cells are next to each other, so a sheet is decoded once. Its own scan has given its warnings."""
        for (path, is_still), cells in groupby(
            self._cells, lambda c: (c.texels.path, c.texels.frame is None)
        ):
            file = self._source.open("/" + path)
            picture = open_image(file.data, lambda _: None, file.sha256).pictures[0]
            if is_still:
                texels = picture.pixels()
                yield from ((cell, texels[cell.texels.box.slices]) for cell in cells)
                continue
            frames = _packed_frames(file)
            for cell in cells:
                frame = np.frombuffer(lz4.block.decompress(frames[cell.texels.frame]), np.uint8)
                yield cell, frame.reshape(picture.height, picture.width, 4)[cell.texels.box.slices]


def _filled(cell: Cell, crop: Array, margin: int) -> Array:
    """The crop's edges are repeated out to the sides of its cell, but with no alpha where its rectangle is larger."""
    for axis, fit, side in ((0, cell.fits[1], cell.box.height), (1, cell.fits[0], cell.box.width)):
        places = np.arange(side) - (margin + fit.shift + fit.before)
        crop = crop.take(places, axis, mode="clip")
        if fit.before:
            crop.swapaxes(0, axis)[places < 0, :, 3] = 0
        if fit.after:
            crop.swapaxes(0, axis)[places >= fit.crop, :, 3] = 0
    return crop


@cached(
    LRUCache(_FRAME_CACHE_BYTES, lambda own: sum(map(len, own.values()))), lambda file: file.sha256, Lock()
)
def _packed_frames(file: Source) -> dict[int | None, bytes]:
    """A frame is drawn over all those before it. So they are kept, or each of its pages would decode them again."""
    frames = open_image(file.data, lambda _: None, file.sha256).frames
    assert frames
    return {
        number: lz4.block.compress(picture.pixels().data) for number, picture in enumerate(frames.pictures)
    }
