"""Writes and reads an atlas."""

from itertools import pairwise

from pakformat.errors import require
from pakformat.schema.atlas import ATLAS, Atlas, sprite_order
from pakformat.schema.frame import Reader, Writer


def encode_atlas(atlas: Atlas) -> bytes:
    return Writer(ATLAS).finish(atlas, sprites=sorted(atlas.sprites, key=sprite_order))


def load_atlas(payload: bytes) -> Atlas:
    atlas: Atlas = Reader(ATLAS, payload).root()
    require(all(a < b for a, b in pairwise(map(sprite_order, atlas.sprites))), "its names are out of order")
    for s in atlas.sprites:
        page = atlas.pages[s.page]
        require(s.x + s.width <= page.width and s.y + s.height <= page.height, "a sprite is off its page")
        is_inside = s.offset_x + s.width <= s.full_width and s.offset_y + s.height <= s.full_height
        require(is_inside, "a sprite's rectangle is no part of its picture")
    return atlas
