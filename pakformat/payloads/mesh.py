"""`.mesh`: one vertex stream an attribute, and one index buffer a level of detail.

A mesh names no material. A primitive has a slot, which the scene fills, so that equal geometry is
cooked and stored once whatever it wears.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from struct import Struct
from typing import Any

import meshopt
import numpy as np

from pakformat.arrays import Array
from pakformat.errors import DamagedPak
from pakformat.payloads.meshlets import MESHLET_RECORDS, Meshlets, read_meshlets, write_meshlets
from pakformat.payloads.sections import BYTE, SectionReader, SectionWriter, Span, part, pick, require

# Positions are the values of VkPrimitiveTopology.
TOPOLOGIES = ("points", "lines", "line_strip", "triangles")
SEMANTICS = ("position", "normal", "tangent", "uv0", "uv1", "color", "joints", "weights")
CODECS = ("none", "meshopt")
# VkFormat: component type, component count, and whether the integers are normalised.
VERTEX_FORMATS = {
    37: ("u1", 4, True),  # R8G8B8A8_UNORM
    38: ("i1", 4, True),  # R8G8B8A8_SNORM
    41: ("u1", 4, False),  # R8G8B8A8_UINT
    77: ("<u2", 2, True),  # R16G16_UNORM
    91: ("<u2", 4, True),  # R16G16B16A16_UNORM
    95: ("<u2", 4, False),  # R16G16B16A16_UINT
    103: ("<f4", 2, False),  # R32G32_SFLOAT
    106: ("<f4", 3, False),  # R32G32B32_SFLOAT
    109: ("<f4", 4, False),  # R32G32B32A32_SFLOAT
}

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]  # as `map`, or an executor's

_MAGIC = b"ZMSH"
_INFO, _PRIMITIVES, _ATTRIBUTES, _LODS, _TARGETS, _DATA = range(1, 7)
_RECORDS = (Struct("<3I6f"), Struct("<Ii8I6f"), Struct("<Ii5I6f"), Struct("<3If"), Struct("<2If"), BYTE)
_SNORM8 = 38
_WIDTHS = {"position": 3, "normal": 3, "uv0": 2, "uv1": 2}
# The meshopt codecs shrink no further than this. It bounds what a forged count can allocate.
_MAX_CODEC_RATIO = 1024


@dataclass
class Attribute:
    semantic: str
    format: int
    data: Array  # a row a vertex, as the GPU takes it
    target: int = -1  # the morph target that it displaces, if any
    offset: tuple[float, ...] = (0, 0, 0)
    scale: tuple[float, ...] = (1, 1, 1)

    def values(self) -> Array:
        """What a shader sees, after `offset` and `scale`."""
        data = self.data[:, : 3 if self.target >= 0 else _WIDTHS.get(self.semantic, 4)]
        if not VERTEX_FORMATS[self.format][2]:
            return data
        values = np.maximum(data / np.float32(np.iinfo(data.dtype).max), -1)
        width = min(values.shape[1], 3)
        values[:, :width] = values[:, :width] * self.scale[:width] + self.offset[:width]
        return values


@dataclass
class Lod:
    indices: Array
    error: float = 0  # in the mesh's own units
    meshlets: Meshlets | None = None


@dataclass
class Primitive:
    topology: str
    material_slot: int
    attributes: list[Attribute]
    lods: list[Lod]  # the first is the full mesh
    bounds: tuple[float, ...]  # minimum, then maximum
    extras: str = ""

    @property
    def indices(self) -> Array:
        return self.lods[0].indices

    @property
    def vertex_count(self) -> int:
        return len(self.attributes[0].data)

    def attribute(self, semantic: str, target: int = -1) -> Attribute | None:
        return next((a for a in self.attributes if (a.semantic, a.target) == (semantic, target)), None)


@dataclass
class Mesh:
    primitives: list[Primitive]
    targets: list[tuple[str, float]] = field(default_factory=list)  # name and default weight
    extras: str = ""
    codec: str = "none"

    @property
    def bounds(self) -> tuple[float, ...]:
        columns = list(zip(*(primitive.bounds for primitive in self.primitives), strict=True)) or [(0,)] * 6
        return *map(min, columns[:3]), *map(max, columns[3:])

    @property
    def triangle_count(self) -> int:
        return sum(len(p.indices) // 3 for p in self.primitives if p.topology == "triangles")


def encode_mesh(mesh: Mesh, mapper: Mapper = map) -> bytes:
    """`mapper` may encode a primitive's streams side by side."""
    out = SectionWriter(_MAGIC, _RECORDS, MESHLET_RECORDS)
    packed = mesh.codec == "meshopt"

    def is_octahedral(a: Attribute) -> bool:
        return packed and a.format == _SNORM8

    def encode(topology: str, stream: Attribute | Lod) -> bytes | memoryview:
        if not packed:
            return (stream.indices if isinstance(stream, Lod) else stream.data).ravel().view(np.uint8).data
        if isinstance(stream, Lod):
            codec = meshopt.encode_index_buffer if topology == "triangles" else meshopt.encode_index_sequence
            return codec(stream.indices)
        data = stream.data
        if is_octahedral(stream):
            data = meshopt.encode_filter_oct(data / np.float32(127), 4, 8)
        return meshopt.encode_vertex_buffer_level(data, 2, 1)

    def place(data: bytes | memoryview) -> Span:
        span = out.raw(_DATA, data)
        out.raw(_DATA, bytes(-len(data) % 16))
        return span

    def attribute_row(a: Attribute, span: Span) -> tuple[object, ...]:
        layout = (a.format, a.data.shape[1] * a.data.itemsize, is_octahedral(a))
        return SEMANTICS.index(a.semantic), a.target, *layout, *span, *a.offset, *a.scale

    out.add(_INFO, [(*out.text(mesh.extras), CODECS.index(mesh.codec), *mesh.bounds)])
    out.add(_TARGETS, [(*out.text(name), weight) for name, weight in mesh.targets])
    for p in mesh.primitives:
        spans = map(place, mapper(partial(encode, p.topology), [*p.attributes, *p.lods]))
        attributes = out.add(_ATTRIBUTES, [attribute_row(a, next(spans)) for a in p.attributes])
        lods = out.add(_LODS, [(len(lod.indices), *next(spans), lod.error) for lod in p.lods])
        shape = (TOPOLOGIES.index(p.topology), p.material_slot, p.vertex_count, p.indices.itemsize)
        out.add(_PRIMITIVES, [(*shape, *attributes, *lods, *out.text(p.extras), *p.bounds)])
    write_meshlets(out, [lod.meshlets for p in mesh.primitives for lod in p.lods])
    return out.finish()


def load_mesh(payload: bytes) -> Mesh:
    source = SectionReader(payload, _MAGIC, _RECORDS, MESHLET_RECORDS)
    targets = [(source.text(*row[:2]), row[2]) for row in source.rows(_TARGETS)]
    mesh = Mesh([], targets, source.text(*source.info[:2]), pick(CODECS, source.info[2]))
    attribute_rows, lod_rows = source.rows(_ATTRIBUTES), source.rows(_LODS)
    for row in source.rows(_PRIMITIVES):
        topology, count, index_size = pick(TOPOLOGIES, row[0]), row[2], row[3]
        require(index_size in (2, 4) and count and row[5] and row[7], "a primitive is malformed")
        try:
            attributes = [_attribute(source, mesh, r, count) for r in part(attribute_rows, *row[4:6])]
            lods = [_lod(source, mesh, r, topology, index_size) for r in part(lod_rows, *row[6:8])]
        except (ValueError, RuntimeError):
            raise DamagedPak("the payload is damaged: a meshopt stream does not decode") from None
        require(all(lod.indices.max(initial=0) < count for lod in lods), "an index is out of range")
        for number, lod in enumerate(lods, row[6]):
            lod.meshlets = read_meshlets(source, number, count)
        mesh.primitives.append(
            Primitive(topology, row[1], attributes, lods, row[10:16], source.text(*row[8:10]))
        )
    return mesh


def _stream(source: SectionReader, mesh: Mesh, first: int, size: int, decoded: int) -> memoryview:
    fits = decoded <= size * _MAX_CODEC_RATIO if mesh.codec == "meshopt" else decoded == size
    require(fits and first % 16 == 0, "a stream has the wrong size")
    return source.raw(_DATA, first, size)


def _attribute(source: SectionReader, mesh: Mesh, row: tuple[Any, ...], count: int) -> Attribute:
    semantic, target, vk_format, stride, octahedral, first, size = row[:7]
    require(vk_format in VERTEX_FORMATS and -1 <= target < len(mesh.targets), "an attribute is malformed")
    dtype, width, _ = VERTEX_FORMATS[vk_format]
    require(stride == np.dtype(dtype).itemsize * width, "a stride is wrong")
    data: Any = _stream(source, mesh, first, size, count * stride)
    if mesh.codec == "meshopt":
        data = meshopt.decode_vertex_buffer(data, count, stride, "OCTAHEDRAL" if octahedral else None)
    rows = np.frombuffer(data, dtype).reshape(count, width)
    return Attribute(pick(SEMANTICS, semantic), vk_format, rows, target, row[7:10], row[10:13])


def _lod(source: SectionReader, mesh: Mesh, row: tuple[Any, ...], topology: str, index_size: int) -> Lod:
    count, first, size, error = row
    data: Any = _stream(source, mesh, first, size, count * index_size)
    if mesh.codec == "meshopt":
        decode = meshopt.decode_index_buffer if topology == "triangles" else meshopt.decode_index_sequence
        data = decode(data, count, index_size)
    return Lod(np.frombuffer(data, f"<u{index_size}"), error)


def describe(payload: bytes) -> dict[str, object]:
    mesh = load_mesh(payload)
    arrays = [
        a for p in mesh.primitives for a in (*(a.data for a in p.attributes), *(n.indices for n in p.lods))
    ]
    clusters = [lod.meshlets for p in mesh.primitives for lod in p.lods if lod.meshlets]
    arrays += [a for m in clusters for a in (m.records, m.vertices, m.corners)]
    return {
        "primitives": len(mesh.primitives),
        "triangles": mesh.triangle_count,
        "vertices": sum(primitive.vertex_count for primitive in mesh.primitives),
        "attributes": list(dict.fromkeys(a.semantic for p in mesh.primitives for a in p.attributes)),
        "lods": max((len(primitive.lods) for primitive in mesh.primitives), default=0),
        "meshlets": sum(len(m.records) for p in mesh.primitives if (m := p.lods[0].meshlets)),
        "morph_targets": [name for name, _ in mesh.targets],
        "bounds": mesh.bounds,
        "codec": mesh.codec,
        "gpu_size": sum(array.nbytes for array in arrays),
    }
