"""Takes every field of a layout through both readers. All of it follows from the schema, so a new field is covered."""

import itertools
import re
import struct
import subprocess
from uuid import UUID

import numpy as np

from codegen.naming import declarator, element_type, enumerator, getter
from pakformat.schema.fields import Choice, Flag, Identifier, Index, Number, Span, String, Vector
from pakformat.schema.frame import HEADER, PLACE, Reader, Writer
from pakformat.schema.records import Record
from pakformat.schema.vertices import SemanticAndSet, semantic_code
from tests.support.tools import SANITIZE, compile_c

RUN = 2  # elements in each span, and in each section that no span points into


def stored_fields(element):
    return element.fields if isinstance(element, Record) else ()


def whole_sections(layout):
    """Those that no span points into."""
    fields = [field for section in layout.sections.values() for field in stored_fields(section.element)]
    fields += [inner for field in fields for inner in stored_fields(field.stored)]
    spanned = {field.stored.section for field in fields if isinstance(field.stored, Span)}
    return [section for section in layout.sections.values() if section.name not in {"text", *spanned}]


def sample(layout):
    """By name, each whole section, in which neighbouring fields have different values."""
    numbers, totals = itertools.count(1), dict.fromkeys(layout.sections, 0)

    def value(stored, position):
        number = next(numbers) % 250 + 1
        match stored:
            case Record():
                return stored.cls(**{field.name: value(field.stored, position) for field in stored.fields})
            case Number():
                return min(number, stored.most or number)
            case Vector():
                return tuple(value(Number("B"), 0) for _ in range(int(stored.code[:-1])))
            case Choice():
                return stored.names[(position + 1) % len(stored.names)]
            case Flag():
                return stored.bit % 2 == 1
            case Identifier():
                return UUID(int=number << 120 | number + 1)
            case String():
                return f"text{number}"
            case Index():
                is_there = stored.section in layout.sections
                return position - 1 if stored.earlier else number % RUN if is_there else -1
        return run(layout.sections[stored.section], RUN)

    def run(section, count):
        totals[section.name] += count
        if section.dtype is None:
            return [value(section.element, position) for position in range(count)]
        rows = [flatten(layout, section.element, value(section.element, 0)) for _ in range(count)]
        data = b"".join(section.struct.pack(*row) for row in rows)
        return np.frombuffer(data, section.dtype)

    runs = {}
    for section in whole_sections(layout):
        runs[section.name] = run(section, 1 if section.name == "info" else totals.get(section.one_for, RUN))
    return runs


def encode(layout, runs):
    return Writer(layout).finish(
        runs["info"][0], **{name: run for name, run in runs.items() if name != "info"}
    )


def flatten(layout, stored, value):
    match stored:
        case Record():
            return [x for f in stored.fields for x in flatten(layout, f.stored, getattr(value, f.name))]
        case Vector():
            return list(value)
        case SemanticAndSet():
            return [semantic_code(value)]
        case Choice():
            return [stored.names.index(value)]
        case Identifier():
            return list((value or UUID(int=0)).bytes)
        case String():
            return list(value.encode() + b"\0")
        case Span():
            return flatten_run(layout, layout.sections[stored.section], () if value is None else value)
    return [value]


def flatten_run(layout, section, run):
    if section.dtype is None:
        return [len(run), *(x for element in run for x in flatten(layout, section.element, element))]
    data = np.ascontiguousarray(run, np.dtype(section.dtype).base).tobytes()
    return [len(data) // section.size, *(x for row in section.struct.iter_unpack(data) for x in row)]


def numbers_of(layout, runs):
    return [x for s in whole_sections(layout) for x in flatten_run(layout, s, runs[s.name])]


def numbers_in_python(layout, payload):
    source = Reader(layout, payload)
    return numbers_of(layout, {s.name: source.section(s.name) for s in whole_sections(layout)})


def place_of(layout, payload, section, field, position=0):
    """Where a field of one of a section's records lies."""
    number = list(layout.sections).index(section.name)
    offset, count, size = PLACE.unpack_from(payload, HEADER.size + PLACE.size * number)
    head = section.head_size
    if field.is_added:
        return offset + count * head + position * (size - head) + field.offset - head
    return offset + position * head + field.offset


def with_field(layout, payload, section_name, field_name, *numbers, position=0):
    section = layout.sections[section_name]
    (field,) = (field for field in section.element.fields if field.name == field_name)
    changed = bytearray(payload)
    struct.pack_into(
        f"<{field.stored.code}", changed, place_of(layout, payload, section, field, position), *numbers
    )
    return bytes(changed)


_PROGRAM = """#include <stdio.h>
#include <stdlib.h>
#include <zpkg.h>
#define PRINT(number) printf("%.17g ", (double)(number))
#define PRINT_ALL(array, count) for (size_t at = 0; at < (count); at++) PRINT((array)[at])
FUNCTIONS
int main(void) {
    uint32_t head[2];
    while (fread(head, sizeof head, 1, stdin)) {
        void *payload = malloc(head[1]);
        size_t size = fread(payload, 1, head[1], stdin);
        zpkg_result result = ZPKG_OK;
CASES
        puts(result ? zpkg_message(result) : "");
        free(payload);
    }
}
"""


def build_printer(layouts, target, *flags, compiler="cc"):
    """A program that prints every field of a payload, in the order of `numbers_of`."""
    functions = "\n".join(line for layout in layouts for line in _printers(layout))
    cases = "\n".join(line for number, layout in enumerate(layouts) for line in _case(number, layout))
    source = target.with_suffix(".c")
    source.write_text(_PROGRAM.replace("FUNCTIONS", functions).replace("CASES", cases))
    return compile_c(source, target, *SANITIZE, *flags, compiler=compiler)


class FieldsInC:
    def __init__(self, layouts, program):
        self._names, self._program = [layout.name for layout in layouts], program

    def numbers(self, layout, payload):
        """Or why it is refused."""
        given = struct.pack("<II", self._names.index(layout.name), len(payload)) + payload
        line = subprocess.run(self._program, input=given, stdout=subprocess.PIPE, check=True).stdout.decode()
        return [float(word) for word in line.split()] if line[0].isdigit() else line.strip()


def _case(number, layout):
    yield f"if (head[0] == {number}) {{ zpkg_{layout.name} view;"
    yield f"if (!(result = zpkg_open_{layout.name}_(&view, payload, size))) {{"
    for section in whole_sections(layout):
        count = f"view.{section.c_count}" if section.c_count else 1
        yield f"{layout.name}_{section.name}(&view, 0, {count});"
    yield "} }"


def _printers(layout):
    sections = list(layout.sections.values())[1:]
    signatures = [
        f"static void {layout.name}_{s.name}(const zpkg_{layout.name} *view, uint32_t first, uint32_t count)"
        for s in sections
    ]
    yield from (f"{signature};" for signature in signatures)
    for section, signature in zip(sections, signatures, strict=True):
        yield f"{signature} {{ PRINT(count); for (uint32_t n = first; n < first + count; n++) {{"
        yield f"const {element_type(section)} *r = view->{section.name} + n;"
        for field in stored_fields(section.element):
            value = f"{getter(section, field)}(view, r)" if field.is_added else None
            yield from _print_field(layout, field, "r->", value)
        if not isinstance(section.element, Record):
            yield "PRINT_ALL(r->bytes, 16);" if isinstance(section.element, Identifier) else "PRINT(*r);"
        yield "} }"


def _print_field(layout, field, owner, value=None):
    value = value or owner + declarator(field).partition("[")[0]
    match stored := field.stored:
        case Record():
            yield from (line for inner in stored.fields for line in _print_field(layout, inner, f"{value}."))
        case Vector() if field.is_added:
            yield f"PRINT_ALL({value}, {stored.code[:-1]});"
        case Vector():
            arrays = re.findall(r"([\w.]+)\[(\d+)\]", declarator(field))
            yield from (f"PRINT_ALL({owner}{name}, {length});" for name, length in arrays)
        case Flag():
            yield f"PRINT(({value} & {enumerator('ZPKG_', field.name)}) != 0);"
        case Identifier():
            yield f"{{ zpkg_uuid uuid = {value}; PRINT_ALL(uuid.bytes, 16); }}"
        case String():
            yield f"PRINT_ALL((const uint8_t *)view->text + {value}.first, {value}.count + 1);"
        case Span():
            yield f"{layout.name}_{stored.section}(view, {value}.first, {value}.count);"
        case _ if bits := re.findall(r"(\w+) : 1", value):
            yield f"PRINT({' + '.join(f'({owner}{name} << {n})' for n, name in enumerate(bits))});"
        case _:
            yield f"PRINT({value});"
