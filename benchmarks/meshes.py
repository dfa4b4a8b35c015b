"""Meshes beside gltfpack, the use of the cores on real models, and how OBJ time grows."""

import json
import shutil
import struct
from collections import deque
from pathlib import Path

import lz4.block
import meshopt
import numpy as np
import zstandard

from benchmarks.measure import CORES, cold_cook, corpus, judge, medians, run, tool
from pakformat import Pak
from pakformat.payloads import load_mesh

MODEL = "gltf/MetalRoughSpheresNoTextures/glTF-Binary/MetalRoughSpheresNoTextures.glb"


def cores(folder: Path) -> None:
    for name in ("gltf", "obj"):
        shutil.copytree(corpus() / name, folder / "assets" / name, copy_function=shutil.copyfile)
    result = cold_cook(folder / "assets", folder / "out")
    print(f"{result.last_line}, {result.seconds:.1f} s")
    judge("% of all cores busy", 100 * result.cpu / result.seconds / CORES, at_least=85)


def cache_misses(indices: np.ndarray) -> int:
    """In a first-in, first-out cache of 16 vertices."""
    cache: deque[int] = deque(maxlen=16)
    misses = 0
    for index in indices.tolist():
        if index not in cache:
            cache.append(index)
            misses += 1
    return misses


def miss_ratio(index_lists: list[np.ndarray]) -> float:
    counts = {
        indices.tobytes(): cache_misses(indices) for indices in {i.tobytes(): i for i in index_lists}.values()
    }
    return sum(counts[i.tobytes()] for i in index_lists) / sum(len(i) // 3 for i in index_lists)


def read_packed_glb(path: Path) -> tuple[bytes, list[np.ndarray]]:
    """The binary chunk, and the indices of each primitive."""
    data = path.read_bytes()
    (size,) = struct.unpack_from("<I", data, 12)
    document, binary = json.loads(data[20 : 20 + size]), data[28 + size :]
    lists = []
    for mesh in document["meshes"]:
        for primitive in mesh["primitives"]:
            accessor = document["accessors"][primitive["indices"]]
            packed = next(iter(document["bufferViews"][accessor["bufferView"]]["extensions"].values()))
            stream = binary[packed.get("byteOffset", 0) :][: packed["byteLength"]]
            indices = meshopt.decode_gltf_buffer(
                stream, packed["count"], packed["byteStride"], packed["mode"]
            )
            lists.append(
                indices[accessor.get("byteOffset", 0) // packed["byteStride"] :][: accessor["count"]]
            )
    return binary, lists


def compare_misses(label: str, output: Path, glb: Path) -> None:
    with Pak(output / "game.pak") as pak:
        meshes = [load_mesh(pak.read(entry.uuid)) for entry in pak if entry.kind == "mesh"]
    ours, theirs = (
        miss_ratio([p.indices for m in meshes for p in m.primitives]),
        miss_ratio(read_packed_glb(glb)[1]),
    )
    print(f"misses a triangle with {label}: gltfpack {theirs:.3f}, cook {ours:.3f}")
    judge(f"times gltfpack's miss ratio with {label}", ours / theirs, at_most=1.02)


def against_gltfpack(folder: Path) -> None:
    (assets := folder / "assets").mkdir()
    model = shutil.copyfile(corpus() / MODEL, assets / "model.glb")
    (assets / "cook.toml").write_text('[[rule]]\nmatch = "*"\nquantize = true\ncodec = "meshopt"')
    theirs, ours = medians(
        7,
        lambda: run(tool("gltfpack"), "-i", model, "-o", folder / "cc.glb", "-cc"),
        lambda: cold_cook(assets, folder / "out"),
    )
    print(f"gltfpack -cc {theirs.seconds:.2f} s, cook {ours.seconds:.2f} s")
    judge("times gltfpack's time", ours.seconds / theirs.seconds, at_most=1)
    with Pak(folder / "out/game.pak") as pak:
        payloads = [pak.read(entry.uuid) for entry in pak if entry.kind == "mesh"]
    # Both tools order triangles for size with -cc or the codec, and otherwise for the cache.
    compare_misses("the codec and -cc", folder / "out", folder / "cc.glb")
    (assets / "cook.toml").unlink()
    cold_cook(assets, folder / "out")
    run(tool("gltfpack"), "-i", model, "-o", folder / "c.glb", "-c")
    compare_misses("the defaults and -c", folder / "out", folder / "c.glb")
    binary = read_packed_glb(folder / "cc.glb")[0]
    for name, compress in (
        ("LZ4", lambda data: lz4.block.compress(data, mode="high_compression")),
        ("Zstandard", lambda data: zstandard.compress(data, 9)),
    ):
        # As in a pak: equal meshes are stored once, and each is compressed alone.
        our_size, their_size = sum(len(compress(payload)) for payload in set(payloads)), len(compress(binary))
        print(f"under {name}: gltfpack {their_size} bytes, cook {our_size}")
        judge(f"times gltfpack's mesh bytes under {name}", our_size / their_size, at_most=1.1)


def obj_growth(folder: Path) -> None:
    (assets := folder / "assets").mkdir()
    seconds = []
    for side in (250, 750):
        vertices = (f"v {x} {y} {x * y % 7}\n" for y in range(side) for x in range(side))
        corners = (y * side + x + 1 for y in range(side - 1) for x in range(side - 1))
        faces = (f"f {n} {n + 1} {n + side + 1} {n + side}\n" for n in corners)
        (assets / "grid.obj").write_text("".join([*vertices, "s 1\n", *faces]))
        seconds.append(cold_cook(assets, folder / "out").seconds)
        print(f"{2 * (side - 1) ** 2} triangles: {seconds[-1]:.1f} s")
    judge("times the time for 9 times the size", seconds[1] / seconds[0], at_most=9 * 1.2)
