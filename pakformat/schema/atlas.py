"""`.zatlas`: where each sprite lies on an atlas's pages, and which sprites are the frames of an animation."""

from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Annotated, NamedTuple

from pakformat.container.names import clean
from pakformat.errors import AssetNotFound
from pakformat.frame_times import frame_number_at
from pakformat.schema.fields import ADDED, F32, U16, U32, Count, Index, Number, Span, Text, Uuid, Vec2, Vector
from pakformat.schema.records import Layout, Section, record_of
from pakformat.sprite_names import folded

Side = Annotated[int, Number("H", least=1)]


class Page(NamedTuple):
    """A texture that holds sprites."""

    texture: Uuid
    width: Count
    height: Count


class OutlinePoint(NamedTuple):
    """A corner of a texel of the untrimmed picture."""

    x: U16
    y: U16


class Sprite(NamedTuple):
    """In texels, from the top left. Sprites are in the order of their names' bytes, with ASCII lowered."""

    name: Text  # its source path; a file's later frames add #1, #2 and so on
    page: Annotated[int, Index("pages")]
    x: U16  # with the next three, its rectangle on the page
    y: U16
    width: Side  # a wholly clear sprite keeps one texel
    height: Side
    offset_x: U16  # with the next, the rectangle's place in the untrimmed picture
    offset_y: U16
    full_width: U16  # with the next, the untrimmed picture's size
    full_height: U16
    pivot: Annotated[Vec2, ADDED] = (0, 0)  # in the untrimmed picture
    # for nine slices: left, top, right and bottom; a sprite that has any is not trimmed
    borders: Annotated[tuple[int, ...], Vector("4H"), ADDED] = (0, 0, 0, 0)
    # none, or a clockwise polygon; one point if no texel is solid enough
    outline: Annotated[tuple[OutlinePoint, ...], Span("points", convert=tuple), ADDED] = ()

    def contains(self, x: float, y: float) -> bool:
        """Whether a point, in texels from its pivot, is within its outline, or if it has none, its rectangle."""
        x, y = x + self.pivot[0], y + self.pivot[1]
        if not self.outline:
            return 0 <= x - self.offset_x < self.width and 0 <= y - self.offset_y < self.height
        is_inside = False
        for a, b in pairwise((*self.outline, self.outline[0])):
            top, bottom = (a, b) if a.y < b.y else (b, a)
            if top.y <= y < bottom.y:
                is_inside ^= (x - top.x) * (bottom.y - top.y) < (y - top.y) * (bottom.x - top.x)
        return is_inside


class Frame(NamedTuple):
    """One picture of a sequence."""

    sprite: Annotated[Sprite, Index("sprites")]
    duration: F32  # in seconds, above 0


class Sequence(NamedTuple):
    """An animation."""

    name: Text  # the path of its files without their number and extension, or the whole path of its one file
    stem_size: U32  # how many bytes of its name come before an extension
    plays: U32  # how many times; 0 is for ever
    frames: Annotated[list[Frame], Span("frames", least=1)]

    @property
    def duration(self) -> float:
        """Of one play, in seconds."""
        return sum(frame.duration for frame in self.frames)

    def frame_at(self, seconds: float) -> Frame:
        """Once it has played, it stays at its last frame."""
        return self.frames[frame_number_at([frame.duration for frame in self.frames], self.plays, seconds)]


class Quad(NamedTuple):
    """Where to draw a sprite, in texels from its pivot with Y down, and those edges' UVs on its page."""

    left: float
    top: float
    right: float
    bottom: float
    u0: float
    v0: float
    u1: float
    v1: float


@dataclass
class Atlas:
    """A table of sprites. Its pages are its dependencies."""

    padding: U32  # texels of repeated edge on each side of a rectangle
    pages: list[Page] = field(default_factory=list)
    sprites: list[Sprite] = field(default_factory=list)
    sequences: list[Sequence] = field(default_factory=list)

    def find(self, name: str) -> Sprite | None:
        """By its source path, with either slash, and with ASCII letters in any case."""
        wanted = folded(clean(name))
        place = bisect_left(self.sprites, wanted, key=sprite_order)
        return next((s for s in self.sprites[place : place + 1] if sprite_order(s) == wanted), None)

    def sequence(self, name: str) -> Sequence:
        """By its whole name. Leading folders and an extension may be left out, if only one sequence then fits."""
        found = self._sequences_by_name.get(folded(clean(name)), [])
        if not found:
            raise AssetNotFound(f"the atlas has no sequence {name}; `zpkg info` lists their names")
        if len(found) > 1:
            raise AssetNotFound(f"{name} may be {found[0].name} or {found[1].name}; give the whole name")
        return found[0]

    def quad(self, sprite: Sprite) -> Quad:
        page = self.pages[sprite.page]
        left, top = sprite.offset_x - sprite.pivot[0], sprite.offset_y - sprite.pivot[1]
        u0, u1 = sprite.x / page.width, (sprite.x + sprite.width) / page.width
        v0, v1 = sprite.y / page.height, (sprite.y + sprite.height) / page.height
        return Quad(left, top, left + sprite.width, top + sprite.height, u0, v0, u1, v1)

    @cached_property
    def _sequences_by_name(self) -> dict[bytes, list[Sequence]]:
        by_ending: dict[bytes, list[Sequence]] = {}
        for sequence in self.sequences:
            whole = folded(sequence.name)
            paths = [path.split(b"/") for path in (whole, whole[: sequence.stem_size])]
            for ending in {b"/".join(path[start:]) for path in paths for start in range(len(path))}:
                by_ending.setdefault(ending, []).append(sequence)
        return by_ending | {folded(sequence.name): [sequence] for sequence in self.sequences}


def sprite_order(sprite: Sprite) -> bytes:
    return folded(sprite.name)


ATLAS = Layout(
    "atlas",
    b"ZATL",
    Atlas,
    Section("pages", record_of(Page), "page_count"),
    Section("sprites", record_of(Sprite), "sprite_count"),
    Section("sequences", record_of(Sequence), "sequence_count"),
    Section("frames", record_of(Frame)),
    Section("points", record_of(OutlinePoint)),
)
