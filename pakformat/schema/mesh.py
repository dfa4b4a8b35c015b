"""`.mesh`: vertex buffers, and an index buffer for each level of detail.

A mesh names no material. A primitive has a slot, which the scene fills, so that equal geometry is
cooked and stored once whatever it wears.
"""

from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import numpy as np

from pakformat.arrays import Array
from pakformat.schema.fields import (
    ADDED,
    F32,
    U32,
    Bounds,
    Choice,
    Count,
    InC,
    Index,
    Json,
    Number,
    Span,
    Text,
    Vec3,
)
from pakformat.schema.records import Layout, Section, record_of
from pakformat.schema.vertices import SEMANTICS, VERTEX_FORMATS, SemanticAndSet, split_semantic

Semantic = Annotated[str, SemanticAndSet("zpkg_semantic", SEMANTICS)]
Topology = Annotated[str, Choice("VkPrimitiveTopology", ("points", "lines", "line_strip", "triangles"))]
Target = Annotated[int, Index("targets", optional=True)]
VertexBuffer = Annotated[memoryview, Span("data", shared=True, convert=memoryview), InC("data")]
IndexBuffer = Annotated[memoryview, Span("data", convert=memoryview), InC("data")]

_NOTHING = memoryview(b"")
_WIDTHS = {"position": 3, "normal": 3, "uv": 2}


@dataclass
class Attribute:
    """One value for each vertex of a primitive. A shader's value is what it fetches * scale + offset."""

    semantic: Semantic  # plus 65536 times any further set
    target: Target = field(default=-1, kw_only=True)  # the morph target that it displaces
    format: Annotated[U32, InC("vk_format")]
    stride: Count = field(default=1, kw_only=True)
    octahedral: U32 = field(
        default=0, kw_only=True
    )  # under the codec: whether meshopt_decodeFilterOct follows
    stream: VertexBuffer = field(default=_NOTHING, kw_only=True)  # its buffer
    data: Array = field(default_factory=lambda: np.zeros(0))  # a row a vertex, as the GPU takes it
    offset: Vec3 = (0, 0, 0)
    scale: Vec3 = (1, 1, 1)
    # A primitive's attributes that have one number share an interleaved buffer. With -1, it has its own.
    buffer: Annotated[int, Number("i", least=-1), ADDED] = -1
    # Where its bytes start, within each `stride` of its buffer.
    buffer_offset: Annotated[U32, ADDED] = field(default=0, kw_only=True)

    @property
    def set(self) -> int:
        return split_semantic(self.semantic)[1]

    def values(self) -> Array:
        """What a shader sees, after `offset` and `scale`."""
        data = self.data[:, : 3 if self.target >= 0 else _WIDTHS.get(split_semantic(self.semantic)[0], 4)]
        if not VERTEX_FORMATS[self.format].is_normalised:
            return data.astype(np.float32) if data.dtype == np.float16 else data
        values = np.maximum(data / np.float32(np.iinfo(data.dtype).max), -1)
        width = min(values.shape[1], 3)
        values[:, :width] = values[:, :width] * self.scale[:width] + self.offset[:width]
        return values


class Meshlet(NamedTuple):
    """A cluster, laid out for std430. Cull it if dot(normalize(cone_apex - camera), cone_axis) >= cone_cutoff."""

    first_vertex: Annotated[U32, InC("vertices.first", "zpkg_span")]  # from the start of its LOD's vertices
    vertex_count: Annotated[U32, InC("vertices.count", "zpkg_span")]
    first_corner: U32  # from the start of its LOD's corners, and a multiple of 4
    triangle_count: U32
    center: Vec3  # of the mesh at rest, after `scale` and `offset`
    radius: F32
    cone_axis: Vec3
    cone_cutoff: F32
    cone_apex: Vec3
    zero: Annotated[U32, InC("zero_")]


MESHLET = record_of(Meshlet).dtype


@dataclass
class Meshlets:
    """A LOD's triangles as clusters, each of which follows the last. The codec leaves them alone."""

    records: Annotated[Array, Span("meshlets"), InC("meshlets")]
    vertices: Annotated[Array, Span("meshlet_vertices")]
    corners: Annotated[Array, Span("meshlet_corners")]


@dataclass
class Lod:
    """A level of detail: indices of its primitive's vertices. There are none if that level does not draw it."""

    indices: Array = field(default_factory=lambda: np.zeros(0))
    index_count: U32 = field(default=0, kw_only=True)
    stream: IndexBuffer = field(default=_NOTHING, kw_only=True)
    error: F32 = 0  # in the mesh's own units
    meshlets: Meshlets | None = None


@dataclass
class Primitive:
    """One draw."""

    topology: Topology
    material_slot: Annotated[int, Number("i", least=-1)]  # in the entity's materials, if they reach; -1: none
    vertex_count: Count = field(default=1, kw_only=True)
    index_size: U32 = field(default=0, kw_only=True)  # 2 or 4 bytes
    attributes: Annotated[list[Attribute], Span("attributes", least=1)]
    lods: Annotated[list[Lod], Span("lods", least=1)]  # the first is the full mesh
    extras: Json = field(default="", kw_only=True)
    bounds: Bounds

    @property
    def indices(self) -> Array:
        return self.lods[0].indices

    @property
    def looks_skinned(self) -> bool:
        """Joints of all 0 in a declared layout are taken for a static mesh's filling."""
        joints = self.attribute("joints")
        return joints is not None and (joints.buffer < 0 or bool(joints.data.any()))

    def attribute(self, semantic: str, target: int = -1) -> Attribute | None:
        """A semantic ends in its set, as `uv0`, `uv2` and `color1` do. Only UVs spell out set 0."""
        return next((a for a in self.attributes if (a.semantic, a.target) == (semantic, target)), None)


class MorphTarget(NamedTuple):
    """Its attributes hold displacements."""

    name: Text
    weight: F32  # where the entity gives none


@dataclass
class Mesh:
    """Geometry that is drawn together."""

    primitives: list[Primitive] = field(default_factory=list)
    targets: list[MorphTarget] = field(default_factory=list)
    extras: Json = ""
    codec: Annotated[str, Choice("zpkg_codec", ("none", "meshopt"), "ZPKG_CODEC_")] = "none"
    bounds: Bounds = field(default=(0,) * 6, kw_only=True)

    @property
    def triangle_count(self) -> int:
        return sum(len(p.indices) // 3 for p in self.primitives if p.topology == "triangles")


MESH = Layout(
    "mesh",
    b"ZMSH",
    Mesh,
    Section("primitives", record_of(Primitive), "primitive_count"),
    Section("attributes", record_of(Attribute), "attribute_count"),
    Section("lods", record_of(Lod), "lod_count"),
    Section("targets", record_of(MorphTarget), "target_count"),
    Section("data", Number("B"), "data_size", dtype="u1", alignment=16, meaning="every buffer"),
    Section("lod_meshlets", record_of(Meshlets), "lod_meshlets_count", "zpkg_lod_meshlets", one_for="lods"),
    Section("meshlets", record_of(Meshlet), "meshlet_count", dtype=MESHLET),
    Section(
        "meshlet_vertices",
        Number("I"),
        "meshlet_vertex_count",
        dtype="<u4",
        meaning="numbers of the primitive's vertices",
    ),
    Section(
        "meshlet_corners",
        Number("B"),
        "meshlet_corner_count",
        dtype="u1",
        meaning="three a triangle, each a place among its meshlet's vertices",
    ),
)
