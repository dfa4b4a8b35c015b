"""Writes and reads a shader's reflection."""

from dataclasses import replace
from struct import Struct

from pakformat.errors import require
from pakformat.schema.fields import UNKNOWN
from pakformat.schema.frame import Reader, Writer
from pakformat.schema.reflection import REFLECTION, Constant, PushConstants, Reflection

_VALUES = {
    ("bool", 4): Struct("<?"),
    **{("int", Struct(code).size): Struct(code) for code in ("<b", "<h", "<i", "<q")},
    **{("uint", Struct(code).size): Struct(code) for code in ("<B", "<H", "<I", "<Q")},
    **{("float", Struct(code).size): Struct(code) for code in ("<e", "<f", "<d")},
}


def constant_value(type_name: str, size: int, raw: bytes) -> float:
    require((type_name, size) in _VALUES, "a constant's size does not suit its type")
    return _VALUES[type_name, size].unpack_from(raw)[0]


def _with_bytes(constant: Constant) -> Constant:
    raw = _VALUES[constant.type, constant.size].pack(constant.default)
    return replace(constant, value=tuple(raw.ljust(8, b"\0")))


def encode_reflection(shader: Reflection) -> bytes:
    shader = replace(shader, push_constants=shader.push_constants or PushConstants("", 0, 0, []))
    return Writer(REFLECTION).finish(shader, constants=[_with_bytes(c) for c in shader.constants])


def load_reflection(payload: bytes) -> Reflection:
    shader: Reflection = Reader(REFLECTION, payload).root()
    if shader.push_constants and not shader.push_constants.size:
        shader.push_constants = None
    shader.constants = [constant for constant in shader.constants if constant.type != UNKNOWN]
    for constant in shader.constants:
        constant.default = constant_value(constant.type, constant.size, bytes(constant.value))
    return shader
