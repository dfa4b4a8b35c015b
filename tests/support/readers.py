"""Drives both readers."""

import contextlib
import subprocess
from functools import lru_cache

from pakformat import Pak, PakError, payloads
from zpkg_tools.paks.verify import find_damage

LOADERS = [getattr(payloads, name) for name in payloads.__all__ if name.startswith("load_")]


@lru_cache(64)  # damage to a pak leaves most of its payloads as they were
def exercise_payload(data):
    """Anything but a result or a PakError escapes."""
    loaded = 0
    for load in LOADERS:
        with contextlib.suppress(PakError):
            load(data)
            loaded += 1
    return loaded


def exercise_pak(path):
    """The payloads that could be read, and the faults that verify found."""
    read = {}
    try:
        with Pak(path) as pak:
            with contextlib.suppress(PakError):
                for entry in pak:
                    with contextlib.suppress(PakError):
                        read[entry.uuid] = pak.read(entry.uuid)
                        exercise_payload(read[entry.uuid])
                        pak.entry("É/" + entry.path.upper())
                    with contextlib.suppress(PakError):
                        pak.read_range(entry.uuid, entry.size // 3, entry.size // 2)
                        pak.dependencies(entry.uuid)
            return read, find_damage(pak)
    except PakError as error:
        return read, [str(error)]


def read_in_c(program, paks, names, *flags):
    """For each name, the payload that zpkg.h reads from the mounted paks, or its message."""
    lines = "".join(f"{name}\n" for name in names).encode()
    output = subprocess.run([program, *flags, *paks], input=lines, stdout=subprocess.PIPE, check=True).stdout
    answers, position = [], 0
    while position < len(output):
        end = output.index(b"\n", position)
        line = output[position:end].decode()
        position = end + 1 + (int(line) if line.isdigit() else 0)
        answers.append(output[end + 1 : position] if line.isdigit() else line)
    return answers
