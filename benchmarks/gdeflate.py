"""GDeflate tiles beside zlib's level 9, on the same pieces of at most 64 KiB."""

import ctypes
import random
import time
import zlib
from collections import defaultdict
from pathlib import Path

from benchmarks.measure import ROOT, cook, corpus, judge, run, tool
from cook_rules.store.gdeflate import encode_tile
from pakformat import Pak
from pakformat.container.gdeflate import TILE_SIZE, decode_tile

SAMPLE = 150  # tiles of each set
ROUNDS = 3


def cut(data: bytes) -> list[bytes]:
    return [data[at : at + TILE_SIZE] for at in range(0, len(data), TILE_SIZE)]


def make_sets(folder: Path) -> dict[str, list[bytes]]:
    """A payload's last, short tile counts too. Payloads under one tile make a set of their own."""
    sets = defaultdict(list)
    for platform, texture_format in (("pc", "BC7"), ("mobile", "ASTC")):
        cook(corpus(), folder / platform, "compression=none", f"platform={platform}")
        with Pak(folder / platform / "game.pak") as pak:
            for entry in pak:
                payload = pak.read(entry.uuid)
                if entry.kind == "texture" and len(payload) >= TILE_SIZE:
                    origin = "scanned" if entry.path.startswith("scanned/") else "other"
                    sets[f"{origin} textures, {texture_format}"] += cut(payload)
                elif platform == "pc":
                    large = "meshes" if entry.kind == "mesh" else "clips and files"
                    sets[large if len(payload) >= TILE_SIZE else "payloads under 64 KiB"] += cut(payload)
    for name, root, pattern in (
        ("Python text", ROOT / "cook_rules", "*.py"),
        ("glTF text", corpus(), "*.gltf"),
    ):
        sets[name] = cut(b"".join(path.read_bytes() for path in sorted(root.rglob(pattern))))
    sets["noise"] = cut(random.Random(0).randbytes(32 * TILE_SIZE))
    sets["zeros"] = cut(bytes(32 * TILE_SIZE))
    return {name: random.Random(0).sample(sets[name], min(SAMPLE, len(sets[name]))) for name in sorted(sets)}


def build_c_decoder(folder: Path):
    header, library = ROOT / "pakformat/include/zpkg_gdeflate.h", folder / "decoder.so"
    (source := folder / "decoder.c").write_text(
        f'#include "{header}"\nvoid *decode = zpkg_gdeflate_decode;\n'
    )
    run(tool("cc"), "-O2", "-shared", "-fPIC", source, "-o", library)
    signature = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_char_p, ctypes.c_size_t] * 2)
    function = signature(ctypes.c_void_p.in_dll(ctypes.CDLL(str(library)), "decode").value)

    def decode(tile: bytes, size: int) -> bytes:
        out = ctypes.create_string_buffer(size)
        assert function(tile, len(tile), out, size)
        return out.raw

    return decode


def race(*steps) -> list[tuple[list[bytes], float]]:
    """Each step's results, and its least CPU time. A step is a function and the lists of its arguments."""
    outcomes = [([], float("inf"))] * len(steps)
    for _ in range(ROUNDS):
        for number, step in enumerate(steps):
            started = time.thread_time()
            results = list(map(*step))
            outcomes[number] = results, min(outcomes[number][1], time.thread_time() - started)
    return outcomes


def against_zlib(folder: Path) -> None:
    decode_in_c = build_c_decoder(folder)
    for name, pieces in make_sets(folder).items():
        sizes = list(map(len, pieces))
        (theirs, their_time), (ours, our_time) = race(
            (lambda piece: zlib.compress(piece, 9, -15), pieces), (encode_tile, pieces)
        )
        decodes = race(
            (lambda stored: zlib.decompress(stored, -15), theirs),
            (decode_in_c, ours, sizes),
            (decode_tile, ours, sizes),
        )
        assert all(decoded == pieces for decoded, _ in decodes)
        megabytes, their_size, our_size = sum(sizes) / 1e6, sum(map(len, theirs)), sum(map(len, ours))
        by_zlib, by_c, by_python = (megabytes / seconds for _, seconds in decodes)
        print(
            f"{name}: {len(pieces)} tiles to {our_size / sum(sizes):.1%}, at {megabytes / our_time:.0f} MB/s;",
            f"decoded at {by_c:.0f} MB/s in C and {by_python:.1f} in Python, beside zlib's {by_zlib:.0f}",
        )
        judge(f"{name}: size beside zlib 9", our_size / their_size, at_most=1.03)
        judge(f"{name}: speed beside zlib 9", their_time / our_time, at_least=0.5)
