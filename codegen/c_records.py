"""zpkg_records.h: the enums, structs and views that a game uses."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from codegen.naming import (
    NOTICE,
    added_fields,
    c_type,
    declarator,
    element_type,
    enumerator,
    field_note,
    getter,
    records_of,
    section_note,
)
from pakformat.schema.fields import Choice, Flag, Vector
from pakformat.schema.kinds import KINDS
from pakformat.schema.records import Field, Layout, Record, Section

_OPENING = f"""/* zpkg_records.h: the records in payloads, and the views that point at them. Include zpkg.h for it.
 * {NOTICE}
 *
 * Each struct is used in place, as an element of one of a view's arrays, and never changes. A field that is added
 * later has a function instead, which gives its default in a payload that is older than it.
 * A field that holds an enum may hold a later release's value, at or past its _COUNT. Skip such a record.
 * Space is glTF's: right-handed, with Y up. `extras` is JSON.
 */
/* clang-format off */
#ifndef ZPKG_RECORDS_H
#define ZPKG_RECORDS_H

#include <stdint.h>

#define ZPKG_ASSERT_SIZE_(type, size) typedef char type##_has_its_size_[sizeof(type) == (size) ? 1 : -1]

/* Its bytes are in the order of its text. Nil, which is all zeros, means none. */
typedef struct zpkg_uuid {{ uint8_t bytes[16]; }} zpkg_uuid;

/* A run of elements in one of a view's arrays. For text, `view.text + span.first` ends in a NUL. */
typedef struct zpkg_span {{ uint32_t first, count; }} zpkg_span;

typedef struct zpkg_tails_ {{ const uint8_t *data; uint32_t size; }} zpkg_tails_;
"""


def records_header(layouts: Sequence[Layout]) -> str:
    parts, declared = [_OPENING, _enum(Choice("zpkg_kind", KINDS))], {"zpkg_span"}
    for layout in layouts:
        parts.append(f"/* ---- {layout.name.replace('_', ' ').capitalize()} ".ljust(107, "-") + " */\n")
        records = dict(records_of(layout))
        inner = [field.in_c.struct for record in records.values() for field in record.fields]
        new = [name for name in records if name not in declared]
        for name in sorted(new, key=lambda name: name not in inner):
            parts += [*_enums(name, records[name]), _struct(name, records[name])]
        declared |= records.keys()
        parts.append(_view(layout))
        for section in layout.sections.values():
            for field in added_fields(section):
                assert isinstance(section.element, Record)
                note = _comment(field_note(section.element, field) or field.name)
                parts.append(f"{note}\n{getter_signature(layout, section, field)};\n")
    return "\n".join([*parts, "#endif\n"])


def getter_signature(layout: Layout, section: Section, field: Field) -> str:
    element = c_type(field.stored)
    result = f"const {element} *" if isinstance(field.stored, Vector) else f"{element} "
    arguments = f"const zpkg_{layout.name} *view, const {element_type(section)} *record"
    return f"static inline {result}{getter(section, field)}({arguments})"


def _enums(name: str, record: Record) -> Iterator[str]:
    for field in record.fields:
        if isinstance(field.stored, Choice) and field.stored.c_type.startswith("zpkg_"):
            yield _enum(field.stored)
    if flags := [(f.name, f.stored.bit) for f in record.fields if isinstance(f.stored, Flag)]:
        values = ", ".join(f"{enumerator('ZPKG_', flag)} = {1 << bit}" for flag, bit in flags)
        enum = f"{name.removesuffix('_info')}_flag"
        yield f"typedef enum {enum} {{ {values} }} {enum};\n"


def _enum(choice: Choice) -> str:
    names = ", ".join(enumerator(choice.c_prefix, name) for name in choice.names)
    body = textwrap.fill(names, 120, initial_indent="    ", subsequent_indent="    ")
    count = f"#define {choice.c_type.upper()}_COUNT {len(choice.names)}"
    return f"typedef enum {choice.c_type} {{\n{body}\n}} {choice.c_type};\n{count}\n"


def _struct(name: str, record: Record) -> str:
    members, end = [], 0
    head = (field for field in record.fields if not field.is_added)
    for member, group in groupby(head, lambda field: declarator(field).partition(".")[0]):
        first, *_ = fields = list(group)
        if first.offset > end:
            members.append((f"uint8_t zero_{end}_[{first.offset - end}];", ""))
        notes = dict.fromkeys(filter(None, (field_note(record, field) for field in fields)))
        members.append((f"{first.in_c.struct or c_type(first.stored)} {member};", "; ".join(notes)))
        end = fields[-1].offset + fields[-1].size
    declaration = _declare(name, record.cls.__doc__ or "", members)
    return f"{declaration}ZPKG_ASSERT_SIZE_({name}, {record.head_size});\n"


def _view(layout: Layout) -> str:
    members = []
    for section in layout.sections.values():
        note = section_note(section).replace("none, or", "NULL, or")
        members.append((f"const {element_type(section)} *{section.name};", note))
        members += [(f"uint32_t {section.c_count};", "")] if section.c_count else []
        members += [(f"zpkg_tails_ {section.name}_tails_;", "")] if added_fields(section) else []
    return _declare(f"zpkg_{layout.name}", "A view: it points into a payload.", members)


def _declare(name: str, meaning: str, members: list[tuple[str, str]]) -> str:
    width = max((len(member) for member, note in members if note), default=0)
    lines = [f"    {member:<{width}} /* {note} */" if note else f"    {member}" for member, note in members]
    return "\n".join([_comment(meaning), f"typedef struct {name} {{", *lines, f"}} {name};\n"])


def _comment(text: str) -> str:
    return textwrap.fill(f"/* {' '.join(text.split())} */", 120, subsequent_indent=" * ")
