"""The ways in which a field is stored. Each turns a value into the numbers of a `struct` row, and back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple
from uuid import UUID

from pakformat.errors import damaged

if TYPE_CHECKING:
    from pakformat.schema.frame import Reader, Writer

Row = tuple[Any, ...]
UNKNOWN = "unknown"  # what a choice from a later release reads as
ADDED = "added"  # marks a field that came after its record's first release
_NIL = bytes(16)


class InC(NamedTuple):
    """What C calls a field, where that differs. A name with a dot is inside a member of the type `struct`."""

    name: str
    struct: str = ""


class Stored:
    code: str  # in `struct`'s notation

    def write(self, value: Any, out: Writer) -> Row:
        return (value,)

    def read(self, numbers: Row, source: Reader, position: int) -> Any:
        """`position` is the record's, in its section."""
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class Number(Stored):
    code: str
    least: int | None = None
    most: int | None = None

    def read(self, numbers: Row, source: Reader, position: int) -> Any:
        (value,) = numbers
        if (self.least is not None and value < self.least) or (self.most is not None and value > self.most):
            raise damaged(f"{value} is out of range")
        return value


@dataclass(eq=False, repr=False)
class Vector(Stored):
    code: str

    def write(self, value: Any, out: Writer) -> Row:
        return tuple(value)


@dataclass(eq=False, repr=False)
class Choice(Stored):
    """A name, stored as its place among `names`. New ones go last."""

    c_type: str  # an enum that is generated, or else one of Vulkan's
    names: tuple[str, ...]
    c_prefix: str = "ZPKG_"
    code: str = "I"

    def write(self, value: str, out: Writer) -> Row:
        return (self.names.index(value),)

    def read(self, numbers: Row, source: Reader, position: int) -> str:
        return self.names[numbers[0]] if numbers[0] < len(self.names) else UNKNOWN


@dataclass(eq=False, repr=False)
class Flag(Stored):
    """A bit of a word called `flags`. Bit 0 begins the word, and the others follow it."""

    bit: int

    @property
    def code(self) -> str:  # type: ignore[override]
        return "" if self.bit else "I"

    def read(self, numbers: Row, source: Reader, position: int) -> bool:
        return bool(numbers[0] >> self.bit & 1)


@dataclass(eq=False, repr=False)
class Identifier(Stored):
    optional: bool = False  # then all zeros is None
    code = "16s"

    def write(self, value: UUID | None, out: Writer) -> Row:
        return (value.bytes if value else _NIL,)

    def read(self, numbers: Row, source: Reader, position: int) -> UUID | None:
        return None if self.optional and numbers[0] == _NIL else UUID(bytes=numbers[0])


class String(Stored):
    code = "2I"

    def write(self, value: str, out: Writer) -> Row:
        return out.text(value)

    def read(self, numbers: Row, source: Reader, position: int) -> str:
        return source.text(*numbers)


@dataclass(eq=False, repr=False)
class Index(Stored):
    """A position in a section. `earlier` is for its own section, and rules out a cycle."""

    section: str
    optional: bool = False  # then -1 is none
    earlier: bool = False

    @property
    def code(self) -> str:  # type: ignore[override]
        return "i" if self.optional else "I"

    def read(self, numbers: Row, source: Reader, position: int) -> int:
        end = position if self.earlier else source.count(self.section)
        if not -1 <= numbers[0] < end:
            raise damaged(f"it names one of its {self.section} that is not there")
        return numbers[0]


@dataclass(eq=False, repr=False)
class Span(Stored):
    """A run of a section's elements. Unless `shared`, runs do not overlap, so no payload loads as a larger one."""

    section: str
    least: int = 0
    shared: bool = False
    convert: Callable[[Any], Any] = lambda run: run
    code = "2I"

    def write(self, value: Any, out: Writer) -> Row:
        return (0, 0) if value is None or not len(value) else out.add(self.section, value, self.shared)

    def read(self, numbers: Row, source: Reader, position: int) -> Any:
        first, count = numbers
        if count < self.least:
            raise damaged(f"it lacks {self.section}")
        return self.convert(source.run(self.section, first, count, self.shared))


U16 = Annotated[int, Number("H")]
U32 = Annotated[int, Number("I")]
Count = Annotated[int, Number("I", least=1)]
F32 = Annotated[float, Number("f")]
Vec2 = Annotated[tuple[float, ...], Vector("2f")]
Vec3 = Annotated[tuple[float, ...], Vector("3f")]
Vec4 = Annotated[tuple[float, ...], Vector("4f")]
Bounds = Annotated[tuple[float, ...], Vector("6f"), InC("min[3], max[3]")]
Text = Annotated[str, String()]
Json = Annotated[str, String()]
Uuid = Annotated[UUID, Identifier()]
OptionalUuid = Annotated[UUID | None, Identifier(optional=True)]
