"""The importers' view of the world: a Source in, Parts out.

A part is built twice. A scan builds it with placeholder links, to learn its references and to hash what
it is made of. A cook builds it with the real links. So a key covers exactly what a cooker is given.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from cook_rules.core.errors import CookError
from cook_rules.core.scan import Lookup

_DECODE_ALLOWANCE = 1 << 30
_DECODE_RATIO = 64


class Source:
    """A file's checked bytes, and the only way to the files that it names."""

    def __init__(
        self,
        path: str,
        data: bytes,
        sha256: str,
        opener: "Callable[[Lookup, bool, bool], Source | None]",
        warnings: list[str],
    ) -> None:
        self.path, self.data, self.sha256 = path, data, sha256
        self._opener, self._warnings = opener, warnings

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


class Link(NamedTuple):
    uuid: UUID
    kind: str
    materials: Sequence[UUID] = ()  # a mesh's own, by slot


class Linker:
    """Turns references into UUIDs. A reference is a path, a UUID, or a Sibling in the same file."""

    def __init__(self, links: Iterator[Link]) -> None:
        self._links = links
        self._seen: dict[tuple[object, ...], tuple[int, Link]] = {}

    def __call__(
        self,
        reference: "str | Lookup | Sibling",
        kind: str,
        *,
        usage: str = "",
        alpha_mode: str = "",
        cutoff: float = 0,
        wears: "str | None" = None,
    ) -> Link:
        worn = -1
        if wears is not None:
            self(wears, "material")
            worn = self._seen[wears, "material", "", "", 0, -1][0]
        request = (reference, kind, usage, alpha_mode, cutoff, worn)
        if request not in self._seen:
            self._seen[request] = len(self._seen), next(self._links)
        return self._seen[request][1]

    @property
    def requests(self) -> list[tuple[object, ...]]:
        return list(self._seen)


class Sibling(NamedTuple):
    """Another part of the same file."""

    name: str


@dataclass
class Part:
    kind: str
    name: str
    build: Callable[[Linker], object]
    uuid: str = ""


class Unhashed:
    """Rides along in a part's data without entering its key. For messages only."""

    def __init__(self, value: dict[str, str]) -> None:
        self.value = value


class DecodeBudget:
    """Caps what one model may decode to, so that a small hostile file cannot exhaust memory."""

    def __init__(self, source_size: int) -> None:
        self._left = _DECODE_ALLOWANCE
        self.credit(source_size)

    def credit(self, source_size: int) -> None:
        self._left += _DECODE_RATIO * source_size

    @property
    def left(self) -> int:
        return self._left

    def spend(self, size: int, part: str) -> None:
        self._left -= size
        if self._left < 0:
            raise CookError(
                f"{part} takes the model past its limit of 1 GiB plus 64 bytes for each byte of source; "
                "split the model, or export it again if it is damaged"
            )
