"""Loads the kernel, and calls its functions. Other threads run meanwhile."""

import ctypes
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from cook_rules.native.files import REBUILD, VARIANTS, KernelUnusable, built_libraries

_BUILD_ALL = "with the Python that cooks, run: python -m cook_rules.native.build --all"
Buffer = np.ndarray | bytes | memoryview


def readable(name: str, buffer: Buffer, pointed_at: DTypeLike | None) -> np.ndarray:
    """Refuses what is not a run of whole values of the type that C points at. None stands for any type."""
    array = buffer if isinstance(buffer, np.ndarray) else np.asarray(memoryview(buffer))
    if pointed_at is not None:
        value = np.dtype(pointed_at)
        if array.dtype != value.base or array.nbytes % value.itemsize:
            raise TypeError(f"the kernel takes {name} as {value}, not as {array.shape} of {array.dtype}")
    if not array.flags.c_contiguous:
        raise ValueError(f"the kernel takes {name} as a contiguous array")
    return array


def writable(name: str, buffer: Buffer, pointed_at: DTypeLike | None) -> np.ndarray:
    if not (array := readable(name, buffer, pointed_at)).flags.writeable:
        raise ValueError(f"the kernel writes to {name}, which is read-only")
    return array


def call(function: str, *arguments: np.ndarray | int | float | None) -> int:
    """Only for the functions that `declare.py` writes. If the C function is `void`, the result means nothing."""
    return _function(function)(*map(_to_c, arguments))


def _to_c(argument: np.ndarray | int | float | None) -> object:
    if isinstance(argument, np.ndarray):
        return ctypes.c_void_p(argument.ctypes.data)
    if argument is None:
        return None
    return ctypes.c_double(argument) if isinstance(argument, float) else ctypes.c_int64(argument)


@cache
def _function(name: str) -> Callable[..., int]:
    function = _library()[name]
    function.restype = ctypes.c_int64
    return function


@cache
def _library() -> ctypes.CDLL:
    runnable = runnable_variants()
    variant = os.environ.get("COOK_KERNEL") or runnable[-1]
    if variant in runnable:
        return _load(built_libraries()[variant])
    if variant in _variants_of_processor():
        raise KernelUnusable(f"COOK_KERNEL is {variant}, which was not built; {_BUILD_ALL}")
    cure = f"unset it, or use one of {', '.join(runnable)}"
    raise KernelUnusable(f"COOK_KERNEL is {variant}, which is no kernel that this processor runs; {cure}")


def runnable_variants() -> list[str]:
    """Those that were built, and that this processor runs. The quickest comes last."""
    if runnable := [variant for variant in _variants_of_processor() if variant in built_libraries()]:
        return runnable
    raise KernelUnusable(f"zcook's native kernel was built for a newer processor; {_BUILD_ALL}")


def _variants_of_processor() -> tuple[str, ...]:
    plainest, *_ = built_libraries().values()
    return VARIANTS[: _load(plainest).best_variant() + 1]


def _load(library: Path) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(library))
    except OSError as error:
        raise KernelUnusable(f"zcook's native kernel does not load ({error}); {REBUILD}") from None
