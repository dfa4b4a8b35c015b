"""A glTF file and its binary data. Every range is checked here, before numpy or a codec sees it."""

import base64
import struct
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import unquote

import numpy as np

from cook_rules.drafts.source import DecodeBudget, Sibling, Source
from cook_rules.errors import CookError
from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.schema import broken, item
from cook_rules.importers.polygons import require_finite
from cook_rules.parsing.paths import UniqueNames
from cook_rules.parsing.text import decode_json
from pakformat.arrays import Array

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_UNDERSTOOD = {
    *_MESHOPT,
    *schema.IMAGE_EXTENSIONS,
    *schema.TWIN_EXTENSIONS,
    "KHR_materials_variants",
    "KHR_node_visibility",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_lights_punctual",
    "EXT_mesh_gpu_instancing",
}
# These may be required: a game gets all of their data, and decides for itself.
_KEPT_MATERIALS = "unlit emissive_strength ior transmission anisotropy clearcoat diffuse_transmission"
_KEPT_MATERIALS += " dispersion iridescence pbrSpecularGlossiness sheen specular volume"
_UNDERSTOOD |= {f"KHR_materials_{name}" for name in _KEPT_MATERIALS.split()}


class Document:
    def __init__(self, source: Source) -> None:
        self.source, self.budget = source, DecodeBudget(len(source.data))
        is_glb = source.data.startswith(b"glTF")
        text, self._chunk = _split_glb(source.data) if is_glb else (source.data, None)
        parsed = decode_json(text)
        asset = parsed.get("asset") if isinstance(parsed, dict) else None
        if not isinstance(asset, dict) or not str(asset.get("version")).startswith("2."):
            raise CookError("it is not a glTF 2.0 file; export it as glTF 2.0")
        if (needed := str(asset.get("minVersion", "2.0"))) != "2.0":
            raise CookError(f"its minVersion asks for a reader of glTF {needed}; export it as glTF 2.0")
        self.root = schema.parse(parsed, schema.Root)
        self._check_extensions()
        self._buffers = [self._load_buffer(number, buffer) for number, buffer in enumerate(self.root.buffers)]
        self._views: dict[int, memoryview] = {}
        self._arrays: dict[tuple[int, bool], Array] = {}
        unique = UniqueNames()

        def names(kind: str, items: Sequence[schema.Property]) -> list[Sibling]:
            return [Sibling(unique(kind, thing.name or "", number)) for number, thing in enumerate(items)]

        self.meshes, self.materials = names("mesh", self.root.meshes), names("material", self.root.materials)
        self.images, self.scenes = names("texture", self.root.images), names("scene", self.root.scenes)
        self.animations = names("animation", self.root.animations)

    @cached_property
    def parents(self) -> dict[int, int]:
        parents: dict[int, int] = {}
        for number, node in enumerate(self.root.nodes):
            for child in node.children:
                item(self.root.nodes, child, "node")
                parents[child] = number
        return parents

    def view(self, index: int) -> memoryview:
        if index not in self._views:
            view = item(self.root.buffer_views, index, "buffer view")
            packed = view.extension(schema.Meshopt, *_MESHOPT)
            span = packed or view
            buffer = item(self._buffers, span.buffer, "buffer")
            if span.byte_offset + span.byte_length > len(buffer):
                raise broken(f"buffer view {index} runs past the end of buffer {span.buffer}")
            data = buffer[span.byte_offset : span.byte_offset + span.byte_length]
            self._views[index] = self._unpack(index, packed, data) if packed else data
        return self._views[index]

    def floats(self, index: int, *widths: int) -> Array:
        return require_finite(self.unchecked_floats(index, *widths), f"accessor {index}")

    def unchecked_floats(self, index: int, *widths: int) -> Array:
        """For a caller that can mend numbers which are not finite."""
        return self._array(index, widths, as_floats=True)

    def integers(self, index: int, *widths: int) -> Array:
        return self._array(index, widths, as_floats=False)

    def _array(self, index: int, widths: tuple[int, ...], as_floats: bool) -> Array:
        accessor = item(self.root.accessors, index, "accessor")
        if _WIDTHS[accessor.type] not in widths:
            raise broken(f"accessor {index} is a {accessor.type}, which does not fit its use")
        # Each use is counted, as each will be copied: many primitives can name one huge accessor.
        self.budget.spend(4 * accessor.count * _WIDTHS[accessor.type], f"accessor {index}")
        if (index, as_floats) not in self._arrays:
            values = self._read(index, accessor)
            self._arrays[index, as_floats] = interpret(values, accessor, index, as_floats)
        return self._arrays[index, as_floats]

    def _read(self, index: int, accessor: schema.Accessor) -> Array:
        dtype, width = np.dtype(COMPONENTS[accessor.component_type]), _WIDTHS[accessor.type]

        def rows(view: int, offset: int, count: int, dtype: np.dtype, width: int) -> Array:
            data, size = self.view(view), dtype.itemsize * width
            stride = self.root.buffer_views[view].byte_stride or size
            if stride < size or offset + stride * max(count - 1, 0) + size * bool(count) > len(data):
                raise broken(f"accessor {index} runs past the end of buffer view {view}")
            found = np.ndarray((count, width), dtype, data, offset, (stride, dtype.itemsize))
            # If it can be, a view of the file.
            return np.require(found, requirements=("CONTIGUOUS", "ALIGNED"))

        if accessor.buffer_view is None:
            values = np.zeros((accessor.count, width), dtype)
        else:
            values = rows(accessor.buffer_view, accessor.byte_offset, accessor.count, dtype, width)
        if sparse := accessor.sparse:
            index_type = np.dtype(COMPONENTS[sparse.indices.component_type])
            where = rows(sparse.indices.buffer_view, sparse.indices.byte_offset, sparse.count, index_type, 1)
            if where.max() >= accessor.count:
                raise broken(f"accessor {index} has a sparse index past its count")
            values = values.copy()
            replacements = rows(
                sparse.values.buffer_view, sparse.values.byte_offset, sparse.count, dtype, width
            )
            values[where[:, 0]] = replacements
        return values

    def _unpack(self, index: int, packed: schema.Meshopt, data: memoryview) -> memoryview:
        import meshopt

        self.budget.spend(packed.count * packed.byte_stride, f"buffer view {index}")
        try:
            rows = meshopt.decode_gltf_buffer(
                bytes(data), packed.count, packed.byte_stride, packed.mode, packed.filter
            )
        except (ValueError, RuntimeError) as error:
            raise broken(f"the meshopt data of buffer view {index} does not decode ({error})") from None
        return memoryview(rows.tobytes())

    def _load_buffer(self, number: int, buffer: schema.Buffer) -> memoryview:
        if any(isinstance(e := buffer.extensions.get(name), dict) and e.get("fallback") for name in _MESHOPT):
            return memoryview(b"")
        if buffer.uri is None:
            return memoryview(self._chunk or b"" if number == 0 else b"")
        if is_data_uri(buffer.uri):
            return memoryview(decode_data_uri(buffer.uri, f"buffer {number}"))
        file = self.source.open(self.file_name(buffer.uri), exported=True)
        if len(file.data) < buffer.byte_length:
            raise broken(
                f"{file.path} has {len(file.data)} bytes, and buffer {number} needs {buffer.byte_length}"
            )
        self.budget.credit(len(file.data))
        return memoryview(file.data)

    def file_name(self, uri: str) -> str:
        """Some exporters do not escape a `%` that is really in a file's name."""
        name = unquote(uri)
        if name != uri and not self.source.find(name, exported=True, consume=False):
            return uri if self.source.find(uri, exported=True, consume=False) else name
        return name

    def _check_extensions(self) -> None:
        for name in self.root.extensions_required:
            if name not in _UNDERSTOOD:
                raise CookError(
                    f"it requires the extension {name}, which is not supported; export it without that"
                )
        on_materials = {name for material in self.root.materials for name in material.extensions}
        for name in self.root.extensions_used:
            if name not in _UNDERSTOOD and name not in on_materials:
                self.source.warn(
                    f"the optional extension {name} is not cooked; export without it, or use extras"
                )


def interpret(values: Array, accessor: schema.Accessor, index: int, as_floats: bool) -> Array:
    if not as_floats:
        if values.dtype.kind != "u":
            raise broken(f"accessor {index} must hold unsigned integers")
        return values
    if accessor.normalized and values.dtype.kind != "f":
        return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1).astype(np.float32)
    return values.astype(np.float32, copy=False)


def is_data_uri(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def decode_data_uri(uri: str, what: str) -> bytes:
    header, _, body = uri.partition(",")
    try:
        if header.endswith(";base64"):
            return base64.b64decode(body, validate=True)
    except ValueError:
        pass
    raise broken(f"the data URI of {what} is not valid base64")


def _split_glb(data: bytes) -> tuple[bytes, memoryview | None]:
    if len(data) < 20 or int.from_bytes(data[8:12], "little") > len(data):
        raise broken("the GLB is cut short")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise CookError("it is not a glTF 2.0 file; export it as glTF 2.0")
    chunks: dict[bytes, memoryview] = {}
    position = 12
    while position + 8 <= length:
        size, kind = struct.unpack_from("<I4s", data, position)
        position += 8 + size
        if position > length:
            raise broken("a chunk of the GLB runs past its end")
        chunks.setdefault(kind, memoryview(data)[position - size : position])
    if b"JSON" not in chunks:
        raise broken("the GLB has no JSON chunk")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")
