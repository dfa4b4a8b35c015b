"""Writes each C folder's `__init__.py`, which is Python's typed view of that C. Run it after changing any of these:

- an `EXPORT` function, which becomes a function that checks its arguments;
- a `SHARED` enum, whose members become constants;
- a type that an argument points at, which becomes a numpy dtype. That of a `SHARED` struct has its fields.

The compiler gives all the numbers. A test fails if what is written is out of date.
"""

import re
import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cook_rules.native.build import LANGUAGE, TARGETS, zig_cc
from cook_rules.native.files import SOURCES

_OPENING = '''"""Generated from this folder's C by `python -m cook_rules.native.declare`. The C documents each part."""

# fmt: off
# ruff: noqa: E501
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cook_rules.native.library import call, readable, writable
'''
_SCALARS = {"float": "float32", "double": "float64"} | {
    f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}
_UNTYPED = ("void", "Word")  # they stand for any array
_MARK = b"numbers:"


def declarations(folder: Path) -> str:
    texts = {file: re.sub(r"//.*", "", file.read_text("utf-8")) for file in sorted(folder.glob("*.[ch]"))}
    code, constants, functions = "".join(texts.values()), dict[str, object](), list[str]()
    for file, text in texts.items():
        exports = re.findall(r"^EXPORT (\w+) (\w+)\(([^{;]*)\) \{", text, re.M)
        enums = re.findall(r"^SHARED (?:typedef )?enum \{(.*?)\}", text, re.M | re.S)
        constants |= _evaluate(file, re.findall(r"(?:^|,)\s*([A-Z]\w*)", ",".join(enums)))
        types = re.findall(r"([A-Z]\w*) \*", " ".join(parameters for _, _, parameters in exports))
        for size_of, size in _evaluate(file, [f"sizeof({name})" for name in types]).items():
            if (name := size_of.removeprefix("sizeof(").removesuffix(")")) not in _UNTYPED:
                constants[f"{name}: np.dtype[Any]"] = _dtype(name, size, code)
        functions += [_function(returned, name, parameters, code) for returned, name, parameters in exports]
    assignments = "".join(f"{name} = {value}\n" for name, value in constants.items())
    return "\n\n".join([f"{_OPENING}\n{assignments}", *functions])


def _evaluate(file: Path, expressions: list[str]) -> dict[str, int]:
    """Compiles the file with an array of their values at its end, and finds that in the object."""
    if not expressions:
        return {}
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "numbers.c"), Path(scratch, "numbers.o")
        array = f"const int64_t numbers[] = {{{int.from_bytes(_MARK, 'little')}, {', '.join(expressions)}}};"
        source.write_text(f'#include "{file.relative_to(SOURCES).as_posix()}"\n{array}\n', "utf-8")
        flags = [*LANGUAGE, "-O0", "-g0", "-w", "-Dalways_inline=unused", f"-I{SOURCES}"]
        zig_cc(TARGETS["linux-x86_64"].triple, *flags, "-c", source, "-o", output)
        values = struct.unpack_from(f"<{len(expressions)}q", output.read_bytes().partition(_MARK)[2])
    return dict(zip(expressions, values, strict=True))


def _fields(name: str, code: str) -> Iterator[tuple[str, str, str]]:
    """The type, name and length of each of a struct's fields. Another typedef counts as one field."""
    if body := re.search(rf"typedef struct \{{([^{{}}]*)\}} {name};", code):
        for field_type, names in re.findall(r"(\w+) ([^;]+);", body[1]):
            yield from ((field_type, *field) for field in re.findall(r"(\w+)(\[[^,]*\])?", names))
    elif alias := re.search(rf"typedef (\w+) {name}\b", code):
        yield alias[1], "", ""


def _element(name: str, code: str) -> str:
    """The numpy type of which all of a C type is made. If there is none, it is taken as bytes."""
    if name in _SCALARS:
        return f"np.{_SCALARS[name]}"
    if re.search(rf"SHARED typedef struct \{{[^{{}}]*\}} {name};", code):
        return "np.void"
    elements = {_element(field_type, code) for field_type, _, _ in _fields(name, code)}
    return elements.pop() if len(elements) == 1 else "np.uint8"


def _dtype(name: str, size: int, code: str) -> str:
    if (element := _element(name, code)) == "np.void":
        fields = [
            (field, _SCALARS[own], *map(int, re.findall(r"\d+", length)))
            for own, field, length in _fields(name, code)
        ]
        assert np.dtype(fields).itemsize == size, f"{name} is SHARED, so it may have no padding"
        return f"np.dtype({fields})"
    count = size // np.dtype(element.removeprefix("np.")).itemsize
    return f"np.dtype(({element}, {count}))" if count > 1 else f"np.dtype({element})"


def _function(returned: str, name: str, parameters: str, code: str) -> str:
    declared, passed = zip(*(_parameter(text.strip(), code) for text in parameters.split(",")), strict=True)
    result, start = {"void": ("None", ""), "int64_t": ("int", "return ")}[returned]
    return f'def {name}({", ".join(declared)}) -> {result}:\n    {start}call("{name}", {", ".join(passed)})\n'


def _parameter(text: str, code: str) -> tuple[str, str]:
    """How Python declares it, and how it passes it on."""
    words = re.findall(r"\w+", re.sub(r"\[.*", "", text))
    c_type, *_, name = (word for word in words if word not in ("const", "NULLABLE"))
    if "*" not in text:
        python_type, convert = {"int64_t": ("int", "index"), "double": ("float", "float")}[c_type]
        return f"{name}: {python_type}", f"{convert}({name})"
    element = "Any" if c_type in _UNTYPED else _element(c_type, code)
    dtype = "None" if c_type in _UNTYPED else element if c_type in _SCALARS else c_type
    annotation = f"NDArray[{element}]"
    if c_type == "uint8_t":
        annotation += " | bytes | memoryview" if "const" in words else " | memoryview"
    checked = f'{"readable" if "const" in words else "writable"}("{name}", {name}, {dtype})'
    if "NULLABLE" in words:
        return f"{name}: {annotation} | None", f"None if {name} is None else {checked}"
    return f"{name}: {annotation}", checked


def c_folders() -> list[Path]:
    return sorted({file.parent for file in SOURCES.glob("*/*.c")})


if __name__ == "__main__":
    for c_folder in c_folders():
        (c_folder / "__init__.py").write_text(declarations(c_folder), "utf-8", newline="\n")
