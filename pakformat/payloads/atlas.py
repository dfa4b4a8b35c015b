"""`.zatlas`: where each sprite lies on an atlas's pages."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise
from struct import Struct
from typing import NamedTuple
from uuid import UUID

from pakformat.container.names import clean
from pakformat.payloads.sections import SectionReader, SectionWriter, pick, require

_MAGIC = b"ZATL"
_INFO, _PAGES, _SPRITES = 1, 2, 3
_RECORDS = (Struct("<I"), Struct("<16sII"), Struct("<3I8H"))


class Page(NamedTuple):
    texture: UUID
    width: int
    height: int


class Sprite(NamedTuple):
    """In texels, from the top left. The offset is the rectangle's place in the untrimmed picture."""

    name: str
    page: int
    x: int
    y: int
    width: int
    height: int
    offset_x: int
    offset_y: int
    full_width: int
    full_height: int


@dataclass
class Atlas:
    padding: int  # texels of repeated edge on each side of a rectangle
    pages: list[Page]
    sprites: list[Sprite]

    def find(self, name: str) -> Sprite | None:
        """By its source path, with either slash, and with ASCII letters in any case."""
        wanted = _folded(clean(name))
        place = bisect_left(self.sprites, wanted, key=_order)
        return next((sprite for sprite in self.sprites[place : place + 1] if _order(sprite) == wanted), None)


def _folded(name: str) -> bytes:
    return name.encode(errors="surrogatepass").lower().replace(b"\\", b"/")


def _order(sprite: Sprite) -> bytes:
    return _folded(sprite.name)


def encode_atlas(atlas: Atlas) -> bytes:
    out = SectionWriter(_MAGIC, _RECORDS)
    out.add(_INFO, [(atlas.padding,)])
    out.add(_PAGES, [(page.texture.bytes, page.width, page.height) for page in atlas.pages])
    out.add(_SPRITES, [(*out.text(sprite.name), *sprite[1:]) for sprite in sorted(atlas.sprites, key=_order)])
    return out.finish()


def load_atlas(payload: bytes) -> Atlas:
    source = SectionReader(payload, _MAGIC, _RECORDS)
    pages = [Page(UUID(bytes=uuid), width, height) for uuid, width, height in source.rows(_PAGES)]
    require(all(page.width and page.height for page in pages), "a page has no size")
    rows = source.rows(_SPRITES)
    require(sum(row[1] for row in rows) <= len(source.sections[0]), "its names overlap")
    sprites = [Sprite(source.text(*row[:2]), *row[2:]) for row in rows]
    require(all(a < b for a, b in pairwise(map(_order, sprites))), "its names are out of order")
    for s in sprites:
        page = pick(pages, s.page)
        require(s.x + s.width <= page.width and s.y + s.height <= page.height, "a sprite is off its page")
        is_inside = s.offset_x + s.width <= s.full_width and s.offset_y + s.height <= s.full_height
        require(s.width and s.height and is_inside, "a sprite's rectangle is no part of its picture")
    return Atlas(source.info[0], pages, sprites)


def describe(payload: bytes) -> dict[str, object]:
    """`fill` is the share of all pages that the rectangles take with their padding, and `bare_fill` without."""
    atlas = load_atlas(payload)
    rectangles = {(s.page, s.x, s.y, s.width, s.height) for s in atlas.sprites}
    area = sum(page.width * page.height for page in atlas.pages)

    def fill(margin: int) -> float:
        return round(sum((w + margin) * (h + margin) for *_, w, h in rectangles) / area, 3) if area else 0

    return {
        "padding": atlas.padding,
        "fill": fill(2 * atlas.padding),
        "bare_fill": fill(0),
        "pages": [page._asdict() | {"texture": str(page.texture)} for page in atlas.pages],
        "sprites": [sprite._asdict() for sprite in atlas.sprites],
    }
