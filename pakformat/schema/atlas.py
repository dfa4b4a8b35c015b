"""`.zatlas`: where each sprite lies on an atlas's pages."""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from pakformat.container.names import clean
from pakformat.schema.fields import U16, U32, Count, Index, Number, Text, Uuid
from pakformat.schema.records import Layout, Section, record_of

Side = Annotated[int, Number("H", least=1)]


class Page(NamedTuple):
    """A texture that holds sprites."""

    texture: Uuid
    width: Count
    height: Count


class Sprite(NamedTuple):
    """In texels, from the top left. Sprites are in the order of their names' bytes, with ASCII lowered."""

    name: Text  # its source path
    page: Annotated[int, Index("pages")]
    x: U16  # with the next three, its rectangle on the page
    y: U16
    width: Side  # a wholly clear sprite keeps one texel
    height: Side
    offset_x: U16  # with the next, the rectangle's place in the untrimmed picture
    offset_y: U16
    full_width: U16  # with the next, the untrimmed picture's size
    full_height: U16


@dataclass
class Atlas:
    """A table of sprites. Its pages are its dependencies."""

    padding: U32  # texels of repeated edge on each side of a rectangle
    pages: list[Page] = field(default_factory=list)
    sprites: list[Sprite] = field(default_factory=list)

    def find(self, name: str) -> Sprite | None:
        """By its source path, with either slash, and with ASCII letters in any case."""
        wanted = _folded(clean(name))
        place = bisect_left(self.sprites, wanted, key=sprite_order)
        return next((s for s in self.sprites[place : place + 1] if sprite_order(s) == wanted), None)


def _folded(name: str) -> bytes:
    return name.encode(errors="surrogatepass").lower().replace(b"\\", b"/")


def sprite_order(sprite: Sprite) -> bytes:
    return _folded(sprite.name)


ATLAS = Layout(
    "atlas",
    b"ZATL",
    Atlas,
    Section("pages", record_of(Page), "page_count"),
    Section("sprites", record_of(Sprite), "sprite_count"),
)
