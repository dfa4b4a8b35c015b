"""Writes and reads a payload of any layout. docs/payload-formats.md describes the frame.

A section is the heads of its records and then their tails, so the heads stay a plain C array however the
record grows. A reader passes over sections, and ends of tails, that it does not know.
"""

from collections import defaultdict
from struct import Struct
from typing import Any

import numpy as np

from pakformat.container.layout import ALIGNMENT, align
from pakformat.errors import WrongPak, damaged, require, require_kind, require_size
from pakformat.schema.records import Layout, Record, Section

HEADER = Struct("<4sHHII")  # magic, version, section count, size, zero
PLACE = Struct("<3I")  # a section's offset, element count and element size
_FIRST_PLACE = Struct("<2I")
_ABSENT = (0, 0, 0)
Span = tuple[int, int]  # a run's first element, and its count


class Writer:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._heads: dict[str, list[bytes | memoryview]] = defaultdict(list)
        self._tails: dict[str, list[bytes]] = defaultdict(list)
        self._counts = dict.fromkeys(layout.sections, 0)
        self._texts: dict[str, Span] = {}
        self._shared: dict[object, Span] = {}
        self.text("")

    def text(self, text: str) -> Span:
        if text not in self._texts:
            self._texts[text] = self.new_text(text)
        return self._texts[text]

    def new_text(self, text: str) -> Span:
        first, data = self._counts["text"], text.encode()
        self._heads["text"].append(data + b"\0")
        self._counts["text"] += len(data) + 1
        return first, len(data)

    def add(self, name: str, run: Any, shared: bool = False) -> Span:
        """Shared arrays are stored once if they are equal. A buffer is if it is the same one, and is not copied."""
        section, first = self._layout.sections[name], self._counts[name]
        if section.dtype is None:
            count = self._add_elements(section, run)
        else:
            data = run if isinstance(run, memoryview) else np.asarray(run, section.dtype.base).tobytes()
            count = len(data) // section.size
            if shared:
                identity = id(data) if data is run else data
                if (span := self._shared.setdefault(identity, (first, count))) != (first, count):
                    return span
            self._heads[name] += data, bytes(-count % section.alignment * section.size)
        self._counts[name] += align(count, section.alignment)
        return first, count

    def _add_elements(self, section: Section, run: Any) -> int:
        heads, tails, split = self._heads[section.name], self._tails[section.name], section.head_size
        for element in run:
            data = section.struct.pack(*section.element.write(element, self))
            heads.append(data[:split])
            tails.append(data[split:])
        return len(run)

    def finish(self, root: object, **runs: Any) -> bytes:
        """`runs` gives whole sections, in place of the root's fields."""
        self.add("info", [root])
        for name, run in ({name: getattr(root, name) for name in self._layout.whole} | runs).items():
            if len(run):
                self.add(name, run)
        sections = list(self._layout.sections.values())
        while not self._counts[sections[-1].name]:
            sections.pop()
        places, end = [], HEADER.size + PLACE.size * len(sections)
        body: list[bytes | memoryview] = []
        for section in sections:
            start, count = align(end), self._counts[section.name]
            places.append(PLACE.pack(start, count, section.size))
            body += (bytes(start - end), *self._heads[section.name], *self._tails[section.name])
            end = start + count * section.size
        header = HEADER.pack(self._layout.magic, self._layout.version, len(sections), end, 0)
        return b"".join([header, *places, *body])


class Reader:
    """Checks every range that the layout describes, as it is read."""

    def __init__(self, layout: Layout, payload: bytes) -> None:
        self._layout, self._payload = layout, memoryview(payload)
        self._places = _read_places(layout, self._payload)
        self._sections: dict[str, Any] = {}
        self._texts: dict[Span, str] = {}
        self._taken = dict.fromkeys(layout.sections, 0)  # by runs that may not overlap
        require(self.count("info") == 1, "it has no record of the whole")

    def root(self) -> Any:
        (root,) = self.section("info")
        for name in self._layout.whole:
            setattr(root, name, self.section(name) if self.count(name) else [])
        return root

    def count(self, name: str) -> int:
        return self._places.get(name, _ABSENT)[1]

    def text(self, first: int, size: int) -> str:
        if (text := self._texts.get((first, size))) is None:
            offset, length, _ = self._places["text"]
            self._taken["text"] += size + 1
            if first + size >= length or self._taken["text"] > length or self._payload[offset + first + size]:
                raise damaged("a string is out of bounds")
            data = self._payload[offset + first : offset + first + size]
            text = self._texts[first, size] = str(data, "utf-8", "replace")
        return text

    def run(self, name: str, first: int, count: int, shared: bool) -> Any:
        elements = self._sections[name] if name in self._sections else self.section(name)
        self._taken[name] += 0 if shared else count
        is_aligned = first % self._layout.sections[name].alignment == 0
        if first + count > len(elements) or self._taken[name] > len(elements) or not is_aligned:
            raise damaged(f"a run of its {name} is out of bounds")
        return elements[first : first + count]

    def section(self, name: str) -> Any:
        if name not in self._sections:
            section, (offset, count, size) = self._layout.sections[name], self._places.get(name, _ABSENT)
            if section.one_for and count not in (0, self.count(section.one_for)):
                raise damaged(f"its {name} are not one for each of its {section.one_for}")
            if section.dtype is not None:
                self._sections[name] = np.frombuffer(self._payload, section.dtype, count, offset)
            else:
                rows = enumerate(self._rows(section, offset, count, size) if count else ())
                self._sections[name] = [section.element.read(row, self, position) for position, row in rows]
        return self._sections[name]

    def _rows(self, section: Section, offset: int, count: int, size: int) -> list[tuple[Any, ...]]:
        head, tail = section.head_size, size - section.head_size
        heads, tails = self._payload[offset : offset + count * head], self._payload[offset + count * head :]
        if size == head == section.size:
            return list(section.struct.iter_unpack(heads))
        filler = bytes(max(section.size - size, 0))
        joined = (
            b"".join([heads[n * head :][:head], tails[n * tail :][:tail], filler]) for n in range(count)
        )
        fields = section.element.fields if filler and isinstance(section.element, Record) else ()
        first_lacking = next((f.numbers.start for f in fields if f.offset + f.size > size), None)
        return [section.struct.unpack_from(row)[:first_lacking] for row in joined]


def _read_places(layout: Layout, payload: memoryview) -> dict[str, tuple[int, int, int]]:
    """Each section's offset, element count and element size."""
    require_kind(payload, layout.magic, layout.name)
    require_size(payload, HEADER.size)
    _, version, count, size, _ = HEADER.unpack_from(payload)
    if version not in (layout.first_version, layout.version):
        raise WrongPak(f"payload version {version} is not known here; cook it again")
    require_size(payload, size)
    row = PLACE if version == layout.version else _FIRST_PLACE
    require(HEADER.size + row.size * count <= size, "its list of sections is cut short")
    places = {}
    for number, section in zip(range(count), layout.sections.values(), strict=False):
        offset, length, *stated = row.unpack_from(payload, HEADER.size + row.size * number)
        element_size = stated[0] if stated else section.head_size
        tail_size = element_size - section.head_size
        if tail_size < 0 or tail_size % 4 or offset % ALIGNMENT or offset + length * element_size > size:
            raise damaged(f"its section of {section.name} is out of bounds")
        places[section.name] = offset, length, element_size
    return places
