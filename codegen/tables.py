"""The tables in the docs. Each layout's go between `<!-- NAME -->` and `<!-- end -->`."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from codegen.naming import c_type, declarator, element_type, field_note, records_of, section_note
from pakformat.schema.fields import Choice, String
from pakformat.schema.records import Field, Layout, Record

_SHORT = {"uint8_t": "u8", "uint16_t": "u16", "uint32_t": "u32", "int32_t": "i32", "float": "f32"}


def with_tables(page: str, layouts: Sequence[Layout]) -> str:
    described: set[Record] = set()
    for layout in layouts:
        opening, tables = f"<!-- {layout.name} -->", "\n".join(_tables(layout, described))
        before, found, rest = page.partition(opening)
        if not found:
            raise SystemExit(f"docs/payload-formats.md lacks {opening} and <!-- end -->; add them")
        page = f"{before}{opening}\n{tables}\n{rest[rest.index('<!-- end -->') :]}"
    return page


def _tables(layout: Layout, described: set[Record]) -> Iterator[str]:
    yield f"Its magic is `{layout.magic.decode()}`, and its version {layout.version}.\n"
    yield "| Section | Bytes | Holds |\n|---|---|---|"
    for number, section in list(enumerate(layout.sections.values()))[1:]:
        holds = "; ".join(filter(None, (_short(element_type(section)), section_note(section))))
        yield f"| {number} `{section.name}` | {section.size} | {holds} |"
    for name, record in records_of(layout):
        if record not in described:
            described.add(record)
            yield f"\n**{_short(name)}.** {' '.join((record.cls.__doc__ or '').split())}\n"
            yield "| Offset | Field | Meaning |\n|---|---|---|"
            yield from _rows(record)


def _rows(record: Record) -> Iterator[str]:
    """Neighbours that are alike share a row."""
    for (type_name, note), group in groupby(record.fields, partial(_type_and_note, record)):
        first, *_ = fields = list(group)
        offset = f"tail + {first.offset - record.head_size}" if first.is_added else first.offset
        yield f"| {offset} | {type_name} `{', '.join(map(declarator, fields))}` | {note} |"


def _type_and_note(record: Record, field: Field) -> tuple[str, str]:
    note = field_note(record, field)
    if isinstance(field.stored, String):
        return "text", note.removeprefix("text").removeprefix("; ")
    if isinstance(choice := field.stored, Choice) and choice.c_type.startswith("zpkg_"):
        note = note.replace(choice.c_type, ", ".join(f"{n} {name}" for n, name in enumerate(choice.names)))
    return _short(c_type(field.stored)), note


def _short(type_name: str) -> str:
    return _SHORT.get(type_name, type_name.removeprefix("zpkg_"))
