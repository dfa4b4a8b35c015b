"""The importers' view of the world: a Source in, Parts out.

A part is built twice. A scan builds it with placeholder links, to learn its references and to hash what
it is made of. A cook builds it with the real links. So a key covers exactly what a cooker is given.
Both may build the very same Part, so nothing of one build may show in the next.
A part whose draft is `bytes` is packed as it is. Any object in a draft that has a `digest` is hashed by that.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from itertools import count
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from cook_rules.errors import CookError
from pakformat.container.names import printable

if TYPE_CHECKING:
    from uuid import UUID

CHUNK_SIZE = 1 << 20
# In place of a kind: any asset, of which only the UUID is taken. So two assets may mention each other.
MENTION = "mention"
# In place of a kind: any of these.
KIND_GROUPS = {"model": ("mesh", "scene")}
PLAIN_KIND = "file"  # of bytes that only the game understands
_DECODE_ALLOWANCE = 1 << 30
_DECODE_RATIO = 64


class Lookup(NamedTuple):
    """A path as a file wrote it. `exported` marks one that may be left over from an artist's machine."""

    base: str
    text: str
    exported: bool = False


class Note(str):
    """Given to `Source.warn`, it is advice about a documented conversion, which `strict` ignores."""


class Unread(NamedTuple):
    """Ways to read a large file. Each raises SourceChanged by its end, if the bytes are not those hashed."""

    whole: Callable[[], bytes]
    chunks: Callable[[], Iterator[bytes]]
    stream: Callable[[], AbstractContextManager[BinaryIO]]


class Source:
    """A file's checked bytes, and the only way to the files that it names."""

    def __init__(
        self,
        path: str,
        data: bytes | Unread,
        sha256: str,
        opener: "Callable[[Lookup, bool, bool], Source | None]",
        warnings: list[str],
    ) -> None:
        self.path, self._data, self.sha256 = path, data, sha256
        self.name = path.rpartition("/")[2]  # its extension may say more about the format
        self._opener, self._warnings = opener, warnings

    @cached_property
    def data(self) -> bytes:
        return self._data.whole() if isinstance(self._data, Unread) else self._data

    def chunks(self) -> Iterator[bytes]:
        """Its bytes, for an importer that need not hold them all at once."""
        if isinstance(self._data, Unread):
            return self._data.chunks()
        return (self.data[start : start + CHUNK_SIZE] for start in range(0, len(self.data), CHUNK_SIZE))

    def stream(self) -> AbstractContextManager[BinaryIO]:
        """The same, for one that must seek."""
        return self._data.stream() if isinstance(self._data, Unread) else BytesIO(self._data)

    def made(self, data: bytes, extension: str) -> "Source":
        """Bytes that were made from this file. They refer to other files as it does."""
        source = Source(self.path, data, hashlib.sha256(data).hexdigest(), self._opener, self._warnings)
        source.name = f"{self.name}.{extension}"
        return source

    def open(self, reference: str, *, exported: bool = False) -> "Source":
        """A file that is part of this asset, and so is not packed by itself."""
        found = self._opener(Lookup(self.path, reference, exported), True, True)
        assert found is not None
        return found

    def find(self, reference: str, *, exported: bool = False, consume: bool = True) -> "Source | None":
        return self._opener(Lookup(self.path, reference, exported), False, consume)

    def warn(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.append(message)


class Sibling(NamedTuple):
    """Another part of the same file."""

    name: str


class Use(NamedTuple):
    """How a material uses a texture, or a mesh."""

    usage: str
    alpha_mode: str = ""
    cutoff: float = 0.0
    uv_set: int = 0  # of a mesh: one that is sampled, or that its tangents must follow
    is_height: bool = False
    is_y_up: bool = False  # the material's format says so of its normal map, whatever that is called


class Link(NamedTuple):
    uuid: "UUID"
    kind: str
    materials: "Sequence[UUID]" = ()  # a mesh's own, by slot


def placeholder_links() -> Iterator[Link]:
    from uuid import UUID

    return (Link(UUID(int=number), "mesh") for number in count(1))


def request_number(placeholder: "UUID") -> int:
    return placeholder.int - 1


class Packing(NamedTuple):
    """How a mesh's settings make its payload differ from its draft, as far as its bounds go."""

    is_rounded: bool = False  # its positions lose precision
    has_joints: bool | None = None  # whether every primitive has them, or none; None: as in the draft
    weights: int = 4  # the most joints that a vertex keeps


CAGE = "cage"  # in place of a kind, for an envelope that holds what a kind's `cage` gave


class Envelope(NamedTuple):
    """One of a list that bounds are measured from. `data` is what its kind's `envelope` gave."""

    kind: str
    data: bytes
    packing: Packing
    links: list[int | None]  # for each of its requests, the place in the list of what that names


class LinkRequest(NamedTuple):
    reference: str | Lookup | Sibling  # text is a path or a UUID
    kind: str  # what it must name: a kind, one of KIND_GROUPS, "" for anything, or MENTION
    use: Use | None
    wears: int  # the request for the material that overrides this model's, or -1


class Linker:
    """Turns references into UUIDs. Each distinct request takes the next of the links."""

    def __init__(self, links: Iterator[Link]) -> None:
        self._links = links
        self.requests: dict[LinkRequest, tuple[int, Link]] = {}

    def __call__(
        self,
        reference: str | Lookup | Sibling,
        kind: str,
        use: Use | None = None,
        *,
        wears: str | None = None,
    ) -> Link:
        worn = -1 if wears is None else self._take(LinkRequest(wears, "material", None, -1))[0]
        return self._take(LinkRequest(reference, kind, use, worn))[1]

    def _take(self, request: LinkRequest) -> tuple[int, Link]:
        if request not in self.requests:
            self.requests[request] = len(self.requests), next(self._links)
        return self.requests[request]


@dataclass
class Part:
    kind: str
    name: str  # what follows `#` in its path; empty for the file's main asset
    build: Callable[[Linker], object]
    uuid: str = ""  # one that the file itself declares
    extension: str = ""  # in the pak, for the kind `file`
    scope: str = ""  # what the names of its siblings start with
    implied: tuple[tuple[str, str | int], ...] = ()  # settings that follow from its file
    is_library: bool = False  # it is there for other files to read, and is left out even if none does


def parts_by_name(parts: Iterable[Part]) -> dict[str, Part]:
    firsts: dict[str, Part] = {}
    for part in parts:
        if firsts.setdefault(part.name.casefold(), part) is not part:
            cause = "another part has that name, as lookups ignore letter case; rename one"
            raise CookError(f"{printable(part.name)}: {cause}")
    return {part.name: part for part in firsts.values()}


class DecodeBudget:
    """Caps what one file may decode to, so that a small hostile file cannot exhaust memory."""

    def __init__(self, source_size: int) -> None:
        self.left = _DECODE_ALLOWANCE
        self.credit(source_size)

    def credit(self, source_size: int) -> None:
        self.left += _DECODE_RATIO * source_size

    def spend(self, size: int, part: str) -> None:
        self.left -= size
        if self.left < 0:
            raise CookError(
                f"{part} takes the file past its limit of 1 GiB plus 64 bytes for each byte of source; "
                "split the file, or export it again if it is damaged"
            )
