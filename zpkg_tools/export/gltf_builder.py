"""Collects a glTF document and its binary chunk."""

import json
import struct
from typing import Any

import numpy as np

from pakformat.arrays import Array

Json = dict[str, Any]

VERTICES, INDICES = 34962, 34963
_COMPONENTS = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def labels(name: str, extras: str) -> Json:
    return ({"name": name} if name else {}) | ({"extras": json.loads(extras)} if extras else {})


class GltfBuilder:
    def __init__(self) -> None:
        self.root: Json = {"asset": {"version": "2.0", "generator": "zpkg"}}
        self._binary = bytearray()

    def add(self, array: str, item: Json) -> int:
        self.root.setdefault(array, []).append(item)
        return len(self.root[array]) - 1

    def extend(self, item: Json, name: str, extension: Json) -> None:
        item.setdefault("extensions", {})[name] = extension
        if name not in self.root.setdefault("extensionsUsed", []):
            self.root["extensionsUsed"].append(name)

    def view(self, data: bytes, target: int = 0) -> int:
        view = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(data)}
        self._binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def accessor(self, values: Array, target: int = 0, bounded: bool = False) -> int:
        values = values.reshape(len(values), -1)
        values = values.astype(np.float32) if values.dtype.kind == "f" else values
        accessor = {
            "bufferView": self.view(values.tobytes(), target),
            "componentType": _COMPONENTS[values.dtype.name],
            "count": len(values),
            "type": _TYPES[values.shape[1]],
        }
        bounds = {"min": values.min(0).tolist(), "max": values.max(0).tolist()} if bounded else {}
        return self.add("accessors", accessor | bounds)

    def finish(self) -> bytes:
        buffers = {"buffers": [{"byteLength": len(self._binary)}]} if self._binary else {}
        text = json.dumps(self.root | buffers, separators=(",", ":")).encode()
        chunks = ((b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self._binary))
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks if data)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
