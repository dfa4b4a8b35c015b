"""Compiles the kernel, with the clang that the ziglang package holds."""

import argparse
import ctypes
import os
import platform
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from cook_rules.native.files import LIBRARIES, SOURCES, VARIANTS, library_name

# The flags that decide what the C means. Any compiler of the kernel needs them.
LANGUAGE = ["-std=c17", "-ffreestanding", "-ffp-contract=off", "-fno-math-errno", "-fsigned-char"]
_CODE = ["-O2", "-g0", "-fPIC", "-fvisibility=hidden", "-fno-stack-protector", "-Wall", "-Wextra", "-Werror"]
_X86_64 = {
    "baseline": ["-mcpu=x86_64"],
    "avx2": ["-mcpu=x86_64_v3"],
    # Left to itself, clang splits each 512-bit vector in two.
    "avx512": ["-mcpu=x86_64_v4", "-mprefer-vector-width=512"],
}
_ARM64 = {"baseline": ["-mcpu=baseline"]}
# Zig keeps each object here, by a hash of its flags, source and headers. So only what changed is compiled.
_CACHE = SOURCES.parent.parent / "build" / "kernel"
_PROBE = SOURCES / "processor.c"


class Target(NamedTuple):
    triple: str
    variants: dict[str, list[str]]
    wheel_tag: str


def _linux(machine: str) -> str:
    """With no C library, one wheel suits glibc and musl."""
    return f"manylinux2014_{machine}.manylinux_2_17_{machine}.musllinux_1_1_{machine}"


TARGETS = {
    "linux-x86_64": Target("x86_64-linux-none", _X86_64, _linux("x86_64")),
    "linux-aarch64": Target("aarch64-linux-none", _ARM64, _linux("aarch64")),
    "win-amd64": Target("x86_64-windows-gnu", _X86_64, "win_amd64"),
    "win-arm64": Target("aarch64-windows-gnu", _ARM64, "win_arm64"),
    "macosx-x86_64": Target("x86_64-macos.10.13", _X86_64, "macosx_10_13_x86_64"),
    "macosx-arm64": Target("aarch64-macos.11.0", _ARM64, "macosx_11_0_arm64"),
}


def target_for(python_platform: str) -> Target:
    """Takes a name as `sysconfig.get_platform` gives it."""
    system, *_, machine = python_platform.replace("universal2", platform.machine()).split("-")
    if target := TARGETS.get(f"{system}-{machine}"):
        return target
    sys.exit(f"zcook cannot be built for {python_platform}; use a Python for one of {', '.join(TARGETS)}")


def build(target: Target, folder: Path, variants: Iterable[str]) -> None:
    """Puts these variants' libraries in the folder, and removes any that were built from other sources."""
    names = {variant: library_name(variant) for variant in variants}
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = {
            variant: [
                pool.submit(_compile, target, variant, source, Path(scratch, f"{variant}-{number}.o"))
                for number, source in enumerate(sorted(SOURCES.rglob("*.c")))
            ]
            for variant in names
        }
        try:
            for variant, name in names.items():
                _link(target, [job.result() for job in objects[variant]], Path(scratch, name))
        finally:
            pool.shutdown(cancel_futures=True)
        for name in names.values():
            os.replace(Path(scratch, name), folder / name)
    for library in folder.glob("*.so"):
        if library.name not in map(library_name, target.variants):
            library.unlink(missing_ok=True)


def build_missing(target: Target, variants: Iterable[str]) -> None:
    build(target, LIBRARIES, [name for name in variants if not (LIBRARIES / library_name(name)).is_file()])


def quickest_variant(target: Target) -> str:
    """Asks this processor, through a library that holds nothing else."""
    # Windows cannot delete a library that is loaded.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        probe = Path(scratch, "probe.so")
        sources = [_PROBE, SOURCES / "memory.c", SOURCES / "windows.c"]
        _link(target, [_compile(target, "baseline", c, Path(scratch, f"{c.stem}.o")) for c in sources], probe)
        return VARIANTS[ctypes.CDLL(str(probe)).best_variant()]


def _compile(target: Target, variant: str, source: Path, output: Path) -> Path:
    # Whichever variant was built, any processor can ask it what that processor runs.
    processor = target.variants["baseline" if source == _PROBE else variant]
    flags = [*LANGUAGE, *_CODE, *processor, f"-I{SOURCES}"]
    zig_cc(target.triple, *flags, "-c", source, "-o", output)
    return output


def _link(target: Target, objects: list[Path], output: Path) -> None:
    # Without a name of its own, a macOS library holds the path at which it was built.
    name = [f"-Wl,-install_name,{output.name}"] if "macos" in target.triple else []
    zig_cc(target.triple, "-shared", "-nostdlib", "-s", "-Wl,-z,defs", *name, *objects, "-o", output)


def zig_cc(triple: str, *arguments: str | Path) -> None:
    import ziglang  # only a build needs it

    command = [str(Path(ziglang.__file__).with_name("zig")), "cc", "-target", triple, *map(str, arguments)]
    caches = {"ZIG_LOCAL_CACHE_DIR": str(_CACHE), "ZIG_GLOBAL_CACHE_DIR": str(_CACHE)}
    result = subprocess.run(
        command, env=os.environ | caches, capture_output=True, text=True, errors="replace"
    )
    if result.returncode:
        sys.exit(f"{result.stderr}zcook's native kernel did not build for {triple}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Builds the kernel for this processor.")
    parser.add_argument("--all", action="store_true", help="build every variant, for other processors too")
    here = target_for(sysconfig.get_platform())
    build_missing(here, here.variants if parser.parse_args().all else [quickest_variant(here)])
