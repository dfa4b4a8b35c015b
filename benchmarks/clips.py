"""A character's clips with a tolerance of a millimetre, beside all that gltfpack makes of the character."""

import shutil
from pathlib import Path

from benchmarks.measure import Skipped, cold_cook, corpus, judge, medians, run
from pakformat import Pak
from pakformat.container.compression import compress
from pakformat.payloads import Animation, load_animation, load_scene
from tests.support.clips import probing_times, worst_error

MODEL = "gltf/KayKitCharacter/Knight.glb"
TOLERANCE = 0.001


def stored_clips(output: Path) -> tuple[list[Animation], int]:
    """The clips, and their stored bytes. Those that are alike count each time."""
    with Pak(output / "game.pak") as pak:
        entries = [entry for entry in pak if entry.kind == "animation"]
        return [load_animation(pak.read(e.uuid)) for e in entries], sum(e.stored_size for e in entries)


def against_gltfpack(folder: Path) -> None:
    if not (gltfpack := shutil.which("gltfpack")):
        raise Skipped("install Debian's gltfpack")
    for name, tolerance in (("exact", 0), ("packed", TOLERANCE)):
        (assets := folder / name).mkdir()
        model = shutil.copyfile(corpus() / MODEL, assets / "model.glb")
        (assets / "cook.toml").write_text(f'[[rule]]\nmatch = "*"\ntolerance = {tolerance}')
    exact_cook, packed_cook = medians(
        3,
        lambda: cold_cook(folder / "exact", folder / "exact-out", "compression=zstd"),
        lambda: cold_cook(folder / "packed", folder / "packed-out", "compression=zstd"),
    )
    print(
        f"the whole character: {exact_cook.seconds:.1f} s, and with the tolerance {packed_cook.seconds:.1f} s"
    )

    run(gltfpack, "-i", model, "-o", folder / "cc.glb", "-cc")
    written = (folder / "cc.glb").read_bytes()
    theirs = len(compress(written, "zstd")[0])
    (exact, exact_size), (packed, ours) = (
        stored_clips(folder / "exact-out"),
        stored_clips(folder / "packed-out"),
    )
    print(f"gltfpack -cc: {len(written)} bytes as written, {theirs} under Zstandard")
    print(f"{len(packed)} clips under Zstandard: {exact_size} bytes, and with the tolerance {ours}")
    print(f"the whole pak with the tolerance: {(folder / 'packed-out/game.pak').stat().st_size} bytes")
    judge("times gltfpack's bytes", ours / min(theirs, len(written)), at_most=1)

    with Pak(folder / "exact-out/game.pak") as pak:
        entities = load_scene(pak.read("model.glb")).entities
    worst = max(
        worst_error(entities, wanted.channels, found.channels, probing_times(wanted.channels))
        for wanted, found in zip(exact, packed, strict=True)
    )
    judge("worst error in millimetres", 1000 * worst, at_most=1000 * TOLERANCE)
