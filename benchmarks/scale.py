"""Iteration speed on large projects. Every figure is of whole processes."""

import json
import os
import random
import shutil
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.generate import generate, generate_chain, png
from benchmarks.measure import Run, cold_cook, cook, judge, medians, run, tool
from pakformat import Pak
from pakformat.patch import compare

TEXTURE = "area0/set0/u1_t0.png"


def expect(result: Run, recooked: int) -> Run:
    assert f" {recooked} re-cooked" in result.last_line, result.last_line
    return result


def edit_and_cook(assets: Path, output: Path, path: str, data: bytes, recooked: int) -> Run:
    (assets / path).write_bytes(data)
    return expect(cook(assets, output), recooked)


def iteration(folder: Path) -> None:
    assets, output = generate(folder, 50_000), folder / "out"
    run(tool("ninja"), cwd=folder)
    cook(assets, output)
    ninja, null, changed = medians(
        7,
        lambda: run(tool("ninja"), cwd=folder),
        lambda: expect(cook(assets, output), 0),
        lambda: edit_and_cook(assets, output, TEXTURE, png(random.Random()), 3),
    )
    print(
        f"ninja {ninja.seconds:.2f} s, nothing to do {null.seconds:.2f} s, one texture {changed.seconds:.2f} s"
    )
    judge("nothing to do, times ninja", null.seconds / ninja.seconds, at_most=2)
    judge("nothing to do, MB", null.megabytes, at_most=300)
    judge("one texture changed, times nothing to do", changed.seconds / null.seconds, at_most=3)
    print(f"one texture changed: {changed.megabytes:.0f} MB")
    add_bulk(assets)
    watch(assets, output)


def add_bulk(assets: Path) -> None:
    """2 GB that does not compress, in 400 files."""
    (assets / "bulk").mkdir()
    for number in range(400):
        (assets / f"bulk/{number}.bank").write_bytes(np.random.default_rng(number).bytes(5_000_000))


def watch(assets: Path, output: Path) -> None:
    command = ["zcook", "watch", "--json", f"--assets={assets}", f"--output={output}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watcher:
        events = (json.loads(line)["event"] for line in watcher.stdout)
        assert "watching" in events
        delays = []
        for number in range(7):
            time.sleep(1)
            noise = np.random.default_rng(number).integers(0, 256, (128, 128, 3), np.uint8)
            Image.fromarray(noise).resize((512, 512)).save(assets / TEXTURE)
            saved = time.perf_counter()
            assert "overlay" in events
            delays.append(time.perf_counter() - saved)
        watcher.terminate()
    print(f"watch: median {statistics.median(delays):.2f} s")
    judge("slowest save to overlay, s", max(delays), at_most=1)


def large_pak(folder: Path) -> None:
    assets, output = generate(folder, 1000), folder / "out"
    add_bulk(assets)
    print(cook(assets, output).last_line)
    pak, copy = output / "game.pak", folder / "copy.pak"

    def copy_and_sync() -> Run:
        os.sync()  # it replaces the last copy, as the cook replaces the last pak
        return run("sh", "-c", 'cp "$0" "$1" && sync "$1"', pak, copy)

    def change_one() -> Run:
        os.sync()
        return edit_and_cook(assets, output, "bulk/7.bank", os.urandom(5_000_000), 1)

    copied, changed = medians(5, copy_and_sync, change_one)
    print(f"cp and sync {copied.seconds:.1f} s, one asset changed {changed.seconds:.1f} s")
    judge("one asset changed, times cp and sync", changed.seconds / copied.seconds, at_most=2)
    judge("one asset changed, MB", changed.megabytes, at_most=300)
    run("zpkg", "patch", copy, pak, "-o", folder / "update.pak")
    with Pak(copy) as old, Pak(pak) as new:
        payloads = sum(now.size for _, now in compare(old.manifest.records, new.manifest.records).changed)
    judge("patch bytes", (folder / "update.pak").stat().st_size, at_most=1.05 * payloads + 64_000)
    copy.unlink()

    def fresh_checkout() -> Run:
        for name in ("assets", "out"):
            shutil.rmtree(folder / "fresh" / name, ignore_errors=True)
            shutil.copytree(folder / name, folder / "fresh" / name, copy_function=shutil.copyfile)
        os.sync()
        return expect(cook(folder / "fresh/assets", folder / "fresh/out"), 0)

    hashing = ("find", assets, "-type", "f", "-exec", "sha256sum", "{}", "+")
    restored, hashed = medians(1, fresh_checkout, lambda: run(*hashing))
    print(f"sha256sum {hashed.seconds:.1f} s, fresh checkout {restored.seconds:.1f} s")
    judge("fresh checkout, times sha256sum", restored.seconds / hashed.seconds, at_most=1.5)


def growth(folder: Path) -> None:
    for name, make, sizes in (
        ("assets", generate, (10_000, 100_000)),
        ("deep", generate_chain, (1_000, 10_000)),
    ):
        results = []
        for size in sizes:
            assets, output = make(folder / f"{name}{size}", size), folder / f"{name}{size}/out"
            os.sync()
            results.append((cold := expect(cold_cook(assets, output), size), null := cook(assets, output)))
            print(
                f"{size} {name}: cold {cold.seconds:.1f} s, {cold.megabytes:.0f} MB; null {null.seconds:.2f} s"
            )
        for step, small, large in zip(("cold", "null"), *results, strict=True):
            judge(f"{step}, 10 times the {name}: times the time", large.seconds / small.seconds, at_most=10)
            judge(
                f"{step}, 10 times the {name}: times the memory",
                large.megabytes / small.megabytes,
                at_most=10,
            )
        if name == "assets":
            judge("cold, assets a second", sizes[1] / cold.seconds, at_least=2000)
