"""Writes a pak's payloads as loose files, which mount as the pak does."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pakformat import Entry, Pak, PakError
from zpkg_tools.paks.publish import move_into_place, temporary_beside
from zpkg_tools.paks.stored import stream_entry

_MAX_NAME_SIZE = 255  # in bytes, on most file systems
_NOT_ON_WINDOWS = re.compile(r'[\x01-\x1f"*<>?|]| $')


def extract(pak: Pak, entries: Iterable[Entry], folder: Path) -> Iterator[str]:
    """Writes the entries that are intact, and yields an error for each of the others."""
    (folder / "assets").mkdir(parents=True, exist_ok=True)
    for entry in entries:
        target = folder / entry.name
        is_too_long = len(os.fsencode(target.name)) > _MAX_NAME_SIZE
        if is_too_long or (os.name == "nt" and _NOT_ON_WINDOWS.search(entry.extension)):
            target = folder / "assets" / str(entry.uuid)
        if any(character in entry.extension for character in "/\\:\0"):
            yield f"{pak.path}: {entry.path} has an extension that is no file name; cook it again"
            continue
        temporary = temporary_beside(target)
        try:
            with open(temporary, "wb") as file:
                file.writelines(stream_entry(pak, entry))
            move_into_place(temporary, target)
        except PakError as error:
            yield str(error)
        finally:
            temporary.unlink(missing_ok=True)
