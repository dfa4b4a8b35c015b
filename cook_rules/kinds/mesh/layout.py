"""The setting `vertex_layout`: the attributes that every primitive gets, in which buffers and formats."""

import json
import re
from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

from cook_rules.drafts.mesh import JOINT_SETS
from cook_rules.errors import nearest

VertexLayout = Sequence[Sequence[str]]  # for each buffer, items such as "normal" and "uv0:rg16f"

GRID_FORMAT = "rgba16"  # positions in it are steps on their model's grid
_MAX_ATTRIBUTES = 16  # the least maxVertexInputAttributes that Vulkan allows
_SHAPE = 'a list of buffers, each a list of attributes, such as [["position"], ["normal", "uv0:rg16f"]]'
_NAME = re.compile(r"(position|normal|tangent)0?|(joints|weights)[01]?|(uv|color)[0-9]{0,3}")
_USUAL_NAMES = ("position", "normal", "tangent", "uv0", "uv1", "color", "color1", *chain(*JOINT_SETS))


class _Formats(NamedTuple):
    """Vulkan requires each of them for vertex buffers, and each is a multiple of four bytes."""

    plain: str
    quantized: str
    others: tuple[str, ...]


_FORMATS = {
    "position": _Formats("rgb32f", GRID_FORMAT, ("rgba16f",)),
    "normal": _Formats("rgb32f", "rgba8_snorm", ("rgba16f", "rgba16_snorm")),
    "tangent": _Formats("rgba32f", "rgba8_snorm", ("rgba16f", "rgba16_snorm")),
    "uv": _Formats("rg32f", "rg16", ("rg16f",)),
    "color": _Formats("rgba32f", "rgba8", ("rgba16f", "rgba16")),
    "joints": _Formats("rgba16_uint", "rgba16_uint", ("rgba8_uint",)),
    "weights": _Formats("rgba32f", "rgba8", ("rgba16",)),
}


class Item(NamedTuple):
    """How one attribute is stored."""

    semantic: str
    format: str
    is_named: bool = False  # the layout gave its format
    buffer: int = -1  # without a layout, it has one of its own


def usual_format(semantic: str, quantize: bool) -> str:
    formats = _formats_of(semantic)
    return formats.quantized if quantize else formats.plain


def items_of(layout: VertexLayout, quantize: bool) -> dict[str, Item]:
    """By semantic, in the layout's order."""
    items = {}
    for buffer, texts in enumerate(layout):
        for semantic, _, named in (text.partition(":") for text in texts):
            items[semantic] = Item(semantic, named or usual_format(semantic, quantize), bool(named), buffer)
    return items


def has_grid(layout: VertexLayout, quantize: bool) -> bool:
    return items_of(layout, quantize)["position"].format == GRID_FORMAT if layout else quantize


def weights_kept(declared: Collection[str], setting: int) -> int:
    """For each vertex. A layout decides, if there is one."""
    return (8 if "weights1" in declared else 4) if declared else setting


def parse_layout(value: object) -> VertexLayout:
    """Takes lists, or JSON text. An empty one means no layout."""
    layout = tuple(tuple(map(_parse_item, buffer)) for buffer in _buffers(value))
    semantics = [text.partition(":")[0] for buffer in layout for text in buffer]
    if len(semantics) > _MAX_ATTRIBUTES:
        raise ValueError(f"a layout of at most {_MAX_ATTRIBUTES} attributes, which every GPU takes")
    if repeated := [semantic for semantic in semantics if semantics.count(semantic) > 1]:
        raise ValueError(f"a layout that has {repeated[0]} only once")
    if layout and "position" not in semantics:
        raise ValueError("a layout that has position")
    for joints, weights in JOINT_SETS:
        if (joints in semantics) != (weights in semantics):
            raise ValueError(f"a layout that has both {joints} and {weights}, or neither")
    named = dict(text.partition(":")[::2] for buffer in layout for text in buffer)
    if "weights1" in named and named["weights1"] != named.get("weights"):  # or they could not sum to 1
        raise ValueError("a layout that has weights beside weights1, and names one format for both or none")
    return layout


def _buffers(value: object) -> VertexLayout:
    def is_buffer(items: object) -> bool:
        return isinstance(items, list | tuple) and bool(items) and all(isinstance(i, str) for i in items)

    try:
        buffers = json.loads(value.strip() or "[]") if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise ValueError(_SHAPE) from None
    if not isinstance(buffers, list | tuple) or not all(map(is_buffer, buffers)):
        raise ValueError(_SHAPE)
    return buffers


def _parse_item(text: str) -> str:
    """In one spelling, so that `Color0` and `color` give one key."""
    name, colon, named = (word.strip() for word in text.lower().partition(":"))
    if not _NAME.fullmatch(name):
        meant = nearest(name.replace("texcoord", "uv"), _USUAL_NAMES)
        raise ValueError(f"a layout of known attributes (did you mean {meant!r} for {name!r}?)")
    meaning = name.rstrip("0123456789")
    number = int(name.removeprefix(meaning) or 0)
    semantic = f"{meaning}{number}" if number or meaning == "uv" else meaning
    plain, quantized, others = _formats_of(semantic)
    if colon and named not in (allowed := dict.fromkeys((plain, *others, quantized))):
        raise ValueError(f"a layout that gives {semantic} one of the formats {', '.join(allowed)}")
    return semantic + colon + named


def _formats_of(semantic: str) -> _Formats:
    return _FORMATS[semantic.rstrip("0123456789")]
