"""Records the calls that our Python makes to the kernel, and has tests/c/replay.c make them again."""

import hashlib
import io
import multiprocessing
import re
import struct
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np

from cook_rules.native import library
from cook_rules.native.files import SOURCES

# Each function's name, and the type that it returns.
EXPORTS = {
    name: returned
    for source in SOURCES.rglob("*.c")
    for returned, name in re.findall(r"^EXPORT\s([^(]*?)\s*(\w+)\(", source.read_text("utf-8"), re.M)
}


class Call(NamedTuple):
    function: str
    arguments: bytes  # as replay.c reads them
    buffer_size: int  # of all its buffers together


def record(work):
    """Each distinct call that `work` makes on its own thread, with its outcome."""
    # In this process, an earlier test may have cached the tables that a call fills.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(_record_here, work).result()


def _record_here(work):
    outcomes, begun = {}, []

    def watch(frame, event, result):
        if frame.f_code is not library.call.__code__ or event not in ("call", "return"):
            return
        function, arguments = frame.f_locals["function"], frame.f_locals["arguments"]
        buffers = _buffers(arguments)
        contents = b"".join(buffer.tobytes() for buffer in buffers.values())
        if event == "call":
            begun.append(Call(function, b"".join(_encode(arguments, buffers)), len(contents)))
        else:
            outcomes[begun.pop()] = _outcome(function, result, contents)

    sys.setprofile(watch)
    work()
    sys.setprofile(None)
    return outcomes


def replay(command, calls):
    """Each call's outcome."""
    script = b"".join(struct.pack("64s", call.function.encode()) + call.arguments + b"." for call in calls)
    done = subprocess.run(command, input=script, capture_output=True, timeout=500)
    assert done.returncode == 0, done.stderr.decode(errors="replace")[:4000]
    answers = io.BytesIO(done.stdout)
    return {
        call: _outcome(call.function, *struct.unpack("<q", answers.read(8)), answers.read(call.buffer_size))
        for call in calls
    }


def functions_that_differ(command, recorded):
    replayed = replay(command, recorded)
    return {call.function for call, outcome in recorded.items() if replayed[call] != outcome}


def _outcome(function, result, buffers):
    return None if EXPORTS[function] == "void" else result, hashlib.sha256(buffers).digest()


def _as_array(argument):
    if isinstance(argument, bytes | bytearray | memoryview):
        return np.asarray(memoryview(argument))
    return argument if isinstance(argument, np.ndarray) else None


def _owner(view):
    """What holds a view's memory."""
    parent = view.obj if isinstance(view, memoryview) else getattr(view, "base", None)
    return view if _as_array(parent) is None else _owner(parent)


def _buffers(arguments):
    """By the id of its owner. A view stands alone, so that its ends are guarded, unless another shares its memory."""
    buffers = {}
    for argument in arguments:
        if _as_array(argument) is not None:
            owner = _owner(argument)
            buffers[id(owner)] = _as_array(owner if id(owner) in buffers else argument)
    return buffers


def _encode(arguments, buffers):
    for buffer in buffers.values():
        yield struct.pack("<cqq", b"b", buffer.nbytes, buffer.ctypes.data % 16) + buffer.tobytes()
    for argument in arguments:
        if (array := _as_array(argument)) is not None:
            owner = id(_owner(argument))
            offset = array.ctypes.data - buffers[owner].ctypes.data
            yield struct.pack("<cqq", b"p", list(buffers).index(owner), offset)
        elif isinstance(argument, float):
            yield struct.pack("<cd", b"d", argument)
        else:
            yield struct.pack("<cq", b"w", argument or 0)
