"""Writes and reads an atlas. A frame is stored with its sprite's position, and is given with the sprite itself."""

import math
from itertools import pairwise
from typing import Any

from pakformat.errors import require
from pakformat.schema.atlas import ATLAS, Atlas, sprite_order
from pakformat.schema.frame import Reader, Writer


def encode_atlas(atlas: Atlas) -> bytes:
    sprites = sorted(atlas.sprites, key=sprite_order)
    positions: dict[str, Any] = {sprite.name: position for position, sprite in enumerate(sprites)}
    sequences = [
        own._replace(frames=[frame._replace(sprite=positions[frame.sprite.name]) for frame in own.frames])
        for own in atlas.sequences
    ]
    return Writer(ATLAS).finish(atlas, sprites=sprites, sequences=sequences)


def load_atlas(payload: bytes) -> Atlas:
    atlas = Reader(ATLAS, payload).root()
    require(all(a < b for a, b in pairwise(map(sprite_order, atlas.sprites))), "its names are out of order")
    for s in atlas.sprites:
        page = atlas.pages[s.page]
        require(s.x + s.width <= page.width and s.y + s.height <= page.height, "a sprite is off its page")
        is_inside = s.offset_x + s.width <= s.full_width and s.offset_y + s.height <= s.full_height
        require(is_inside, "a sprite's rectangle is no part of its picture")
        left, top, right, bottom = s.borders
        require(left + right <= s.full_width and top + bottom <= s.full_height, "a sprite's borders overlap")
    for sequence in atlas.sequences:
        require(
            sequence.stem_size <= len(sequence.name.encode()), "a sequence's stem is longer than its name"
        )
        require(all(0 < frame.duration < math.inf for frame in sequence.frames), "a frame has no duration")
        sequence.frames[:] = [frame._replace(sprite=atlas.sprites[frame.sprite]) for frame in sequence.frames]
    return atlas
