"""Records and layouts, as they follow from the classes that describe them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter
from struct import Struct, calcsize
from typing import TYPE_CHECKING, Any, NamedTuple, get_type_hints

import numpy as np

from pakformat.schema.fields import ADDED, Flag, InC, Index, Number, Row, Stored, Vector

if TYPE_CHECKING:
    from pakformat.schema.frame import Reader, Writer


class Field(NamedTuple):
    name: str
    stored: Stored
    in_c: InC
    is_added: bool
    offset: int
    size: int
    numbers: slice  # its place in the row that `struct` gives


class Record(Stored):
    """Its *head* is the fields of its first release, which C uses in place. The added fields are its *tail*.

    A record that is a field of another cannot grow.
    """

    def __init__(self, cls: type) -> None:
        self.cls, self.code = cls, ""
        self.fields = list(self._lay_out())
        self.size = calcsize(f"<{self.code}")
        self.head_size = next((field.offset for field in self.fields if field.is_added), self.size)
        self._reader_of = cache(self._compile_reader)
        if not all(f.is_added and f.size % 4 == 0 for f in self.fields if f.offset >= self.head_size):
            raise TypeError(f"{cls.__name__}: added fields go last, and take multiples of 4 bytes")

    def _lay_out(self) -> Iterator[Field]:
        offset, numbers = 0, slice(0)
        for name, hint in get_type_hints(self.cls, include_extras=True).items():
            marks = getattr(hint, "__metadata__", ())
            if stored := next((mark for mark in marks if isinstance(mark, Stored)), None):
                in_c = next((mark for mark in marks if isinstance(mark, InC)), InC(name))
                own = Struct(f"<{stored.code}")
                if own.size:  # or else it is a further flag, in the word before it
                    padding = -calcsize(f"<{self.code}") % min(own.size, 4)  # as C aligns it
                    offset = calcsize(f"<{self.code}") + padding
                    numbers = slice(numbers.stop, numbers.stop + len(own.unpack(bytes(own.size))))
                    self.code += "x" * padding + stored.code
                yield Field(name, stored, in_c, ADDED in marks, offset, own.size or 4, numbers)

    def write(self, value: Any, out: Writer) -> Row:
        return self._writer(value, out)

    def read(self, numbers: Row, source: Reader, position: int) -> Any:
        """An older payload's row is short, and the fields that it lacks keep their defaults."""
        return self._reader_of(len(numbers))(numbers, source, position)

    # These two are one expression each, made as a dataclass makes its `__init__`. A loop takes twice as long.
    @cached_property
    def _writer(self) -> Callable[..., Row]:
        words = groupby(self.fields, attrgetter("offset"))  # only flags share one
        numbers = "".join(f"{' | '.join(map(_writing, fields))}, " for _, fields in words)
        return eval(
            f"lambda value, out: ({numbers})", {f"write_{f.name}": f.stored.write for f in self.fields}
        )

    def _compile_reader(self, length: int) -> Callable[..., Any]:
        present = [field for field in self.fields if field.numbers.stop <= length]
        arguments = ", ".join(f"{field.name}={_reading(field)}" for field in present)
        readers = {f"read_{field.name}": field.stored.read for field in present}
        return eval(f"lambda row, source, position: record({arguments})", {"record": self.cls, **readers})

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype([(field.name, f"<{field.stored.code}") for field in self.fields])


record_of = cache(Record)


def _writing(field: Field) -> str:
    match field.stored:
        case Number() | Index():
            return f"value.{field.name}"
        case Flag(bit):
            return f"value.{field.name} << {bit}"
    return f"*write_{field.name}(value.{field.name}, out)"


def _reading(field: Field) -> str:
    numbers = f"row[{field.numbers.start}:{field.numbers.stop}]"
    match field.stored:
        case Number(least=None, most=None):
            return f"row[{field.numbers.start}]"
        case Vector():
            return numbers
    return f"read_{field.name}({numbers}, source, position)"


@dataclass(eq=False, repr=False)
class Section:
    """An array in a payload. If the layout's root has a field of this name, that field is all of it."""

    name: str
    element: Stored
    c_count: str = ""  # what the C view calls its length
    c_type: str = ""  # if its record's C name is not the class's
    dtype: Any = None  # makes it a numpy array, which is never taken apart and whose elements never grow
    alignment: int = 1  # of each run, in elements
    one_for: str = ""  # it is empty, or has an element for each of that section's
    meaning: str = ""  # of elements that are no records

    def __post_init__(self) -> None:
        self.dtype = None if self.dtype is None else np.dtype(self.dtype)

    @cached_property
    def struct(self) -> Struct:
        return Struct(f"<{self.element.code}")

    @cached_property
    def size(self) -> int:
        return self.struct.size

    @cached_property
    def head_size(self) -> int:
        return self.element.head_size if isinstance(self.element, Record) else self.size


class Layout:
    """Section 0 is text, and section 1 the root's own record. New sections go last.

    `first_version` has the same sections, but does not state their records' sizes: they have only heads.
    """

    def __init__(
        self, name: str, magic: bytes, root: type, *sections: Section, first_version: int = 1
    ) -> None:
        self.name, self.magic, self.root = name, magic, record_of(root)
        self.first_version, self.version = first_version, first_version + 2
        text = Section(
            "text", Number("B"), "text_size", dtype="u1", meaning="UTF-8, each string with its NUL"
        )
        info = Section("info", self.root, c_type=f"zpkg_{name}_info")
        self.sections = {section.name: section for section in (text, info, *sections)}
        stored = {field.name for field in self.root.fields}
        self.whole = [s.name for s in sections if s.name in root.__annotations__.keys() - stored]
