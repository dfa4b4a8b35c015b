"""A glTF file and its binary data. Every range is checked here, before numpy or a codec sees it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal
from urllib.parse import unquote

import numpy as np

from cook_rules.drafts.source import DecodeBudget, Sibling, Source
from cook_rules.errors import CookError
from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.container import (
    MOST_PADDING,
    NOT_VERSION_2,
    decode_data_uri,
    is_data_uri,
    open_container,
)
from cook_rules.importers.gltf.schema import broken, item
from cook_rules.importers.polygons import require_finite
from cook_rules.parsing.paths import UniqueNames
from pakformat.arrays import Array

# As floats: scaled if the accessor says so, scaled if they are integers, or never scaled. Or as indices.
Reading = Literal["floats", "fractions", "unscaled", "indices"]

COMPONENTS = {
    5120: "i1",
    5121: "u1",
    5122: "<i2",
    5123: "<u2",
    5124: "<i4",
    5125: "<u4",
    5126: "<f4",
    5130: "<f8",
}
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
    "MSFT_lod",
}
# These may be required: a game gets all of their data, and decides for itself.
_KEPT_MATERIALS = "unlit emissive_strength ior transmission anisotropy clearcoat diffuse_transmission"
_KEPT_MATERIALS += " dispersion iridescence pbrSpecularGlossiness sheen specular volume"
_UNDERSTOOD |= {f"KHR_materials_{name}" for name in _KEPT_MATERIALS.split()}


class Document:
    def __init__(self, source: Source) -> None:
        self.source, self.budget = source, DecodeBudget(len(source.data))
        parsed, self._chunk = open_container(source.data, source.warn)
        asset = parsed.get("asset") if isinstance(parsed, dict) else None
        if not isinstance(asset, dict) or str(asset.get("version")).partition(".")[0] != "2":
            raise CookError(NOT_VERSION_2)
        if (needed := str(asset.get("minVersion") or "2")) not in ("2", "2.0", "2.0.0"):
            raise CookError(f"its minVersion asks for a reader of glTF {needed}; export it as glTF 2.0")
        self.root = schema.parse(parsed, schema.Root)
        self._check_extensions()
        self._buffers = [self._load_buffer(number, buffer) for number, buffer in enumerate(self.root.buffers)]
        self._views: dict[int, memoryview] = {}
        self._arrays: dict[tuple[int, Reading], Array] = {}
        self.unique = unique = UniqueNames()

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
            if span.byte_offset + span.byte_length > len(buffer) + MOST_PADDING:
                raise broken(f"buffer view {index} runs past the end of buffer {span.buffer}")
            data = buffer[span.byte_offset : span.byte_offset + span.byte_length]
            self._views[index] = self._unpack(index, packed, data) if packed else data
        return self._views[index]

    def floats(self, index: int, *widths: int) -> Array:
        return require_finite(self.unchecked_floats(index, *widths), f"accessor {index}")

    def unchecked_floats(self, index: int, *widths: int) -> Array:
        """For a caller that can mend numbers which are not finite."""
        return self._array(index, widths, "floats")

    def fractions(self, index: int, *widths: int) -> Array:
        """Unchecked too. Integers here can only be normalised, though some exporters do not say so."""
        return self._array(index, widths, "fractions")

    def unscaled(self, index: int, *widths: int) -> Array:
        return self._array(index, widths, "unscaled")

    def indices(self, index: int) -> Array:
        return self._array(index, (1,), "indices")[:, 0]

    @cached_property
    def moved_nodes(self) -> set[int | None]:
        targets = (channel.target for clip in self.root.animations for channel in clip.channels)
        return {target.node for target in targets if target.path != "weights"}

    def count(self, index: int | None) -> int:
        return 0 if index is None else item(self.root.accessors, index, "accessor").count

    def filled(self, attributes: dict[str, int]) -> dict[str, int]:
        """Without those whose accessors are empty."""
        return {name: index for name, index in attributes.items() if self.count(index)}

    def _array(self, index: int, widths: tuple[int, ...], reading: Reading) -> Array:
        accessor = item(self.root.accessors, index, "accessor")
        if _WIDTHS[accessor.type] not in widths:
            raise broken(f"accessor {index} is a {accessor.type}, which does not fit its use")
        # Each use is counted, as each will be copied: many primitives can name one huge accessor.
        self.budget.spend(4 * accessor.count * _WIDTHS[accessor.type], f"accessor {index}")
        if (index, reading) not in self._arrays:
            self._arrays[index, reading] = interpret(self._read(index, accessor), accessor, index, reading)
        return self._arrays[index, reading]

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
        if (sparse := accessor.sparse) and sparse.count:
            if not (sparse.indices and sparse.values):
                raise broken(f"accessor {index} is sparse, and lacks its indices or values")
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
        if not buffer.uri:
            return memoryview(self._chunk or b"" if number == 0 else b"")
        if is_data_uri(buffer.uri):
            return memoryview(decode_data_uri(buffer.uri, f"buffer {number}"))
        file = self.source.open(self.file_name(buffer.uri), exported=True)
        ends = (
            view.byte_offset + view.byte_length for view in self.root.buffer_views if view.buffer == number
        )
        if len(file.data) + MOST_PADDING < min(buffer.byte_length, max(ends, default=0)):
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


def interpret(values: Array, accessor: schema.Accessor, index: int, reading: Reading) -> Array:
    if reading == "indices":
        if values.dtype.kind == "u":
            return values
        if not ((values >= 0) & (values < 2**32) & (values == np.floor(values))).all():
            raise broken(f"accessor {index} must hold unsigned integers")
        return values.astype(np.uint32)
    is_scaled = reading == "fractions" or (reading == "floats" and accessor.normalized)
    if is_scaled and values.dtype.kind != "f":
        return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1).astype(np.float32)
    with np.errstate(over="ignore"):  # a double that is too large becomes infinite, which callers check for
        return values.astype(np.float32, copy=False)
