"""A folder of loose cooked files, `assets/<uuid>.<ext>`, as a layer of a mount."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from uuid import UUID

import msgspec

from pakformat.container.lookup import Entry
from pakformat.container.names import parse_uuid_name
from pakformat.container.reader import require_match
from pakformat.errors import DamagedPak, PakError
from pakformat.schema.kinds import EXTENSIONS, STORED_AS_FILES, kind_in_older_pak

LISTING = "assets/paths.json"
_KINDS = {
    extension: kind for kind, extension in EXTENSIONS.items() if extension not in ("", *STORED_AS_FILES)
}


class Listing(msgspec.Struct):
    """Gives loose files their source paths, dependencies and kinds.

    Without one they take the paths and dependencies of the layers below, and the kinds that their extensions suggest.
    """

    platform: str
    stamp: str
    paths: dict[UUID, str]
    dependencies: dict[UUID, list[UUID]] = {}
    kinds: dict[UUID, str] = {}


def _guess_kind(extension: str, path: str) -> str:
    return kind_in_older_pak(_KINDS.get(extension, "file"), extension, path)


class LooseFolder:
    base = fingerprint = ""
    removals: frozenset[UUID] = frozenset()

    def __init__(self, folder: Path, platform: str | None, stamp: str | None) -> None:
        self.path, self.index = str(folder), self  # it answers the lookups that a pak's Index does
        listing = Listing("", "", {})
        try:
            if (folder / LISTING).exists():
                listing = msgspec.json.decode((folder / LISTING).read_bytes(), type=Listing)
                require_match(self.path, (listing.platform, listing.stamp), platform, stamp)
            files = list(os.scandir(folder / "assets"))
        except OSError as error:
            raise PakError(
                f"{error.filename}: {error.strerror}; `zpkg extract` makes such a folder"
            ) from None
        except msgspec.MsgspecError as error:
            raise DamagedPak(f"{folder / LISTING}: {error}; ship it again") from None
        self._dependencies = listing.dependencies
        self._entries: dict[UUID, Entry] = {}
        self._files: dict[UUID, str] = {}
        for file in files:
            if named := parse_uuid_name(file.name):
                uuid, extension, size = named[0], named[1] or "", file.stat().st_size
                path = listing.paths.get(uuid, "")
                kind = listing.kinds.get(uuid) or _guess_kind(extension.lower(), path)
                self._entries[uuid] = Entry(uuid, path, kind, extension, 0, size, size, 0)
                self._files[uuid] = file.path
        self._by_path = {entry.path.casefold(): entry for entry in self._entries.values()}

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.values())

    def read(self, uuid: UUID) -> bytes:
        with self.open(uuid) as file:
            return file.read()

    def dependencies(self, uuid: UUID) -> list[UUID] | None:
        return self._dependencies[uuid].copy() if uuid in self._dependencies else None

    def open(self, uuid: UUID) -> BinaryIO:
        try:
            return open(self._files[uuid], "rb")
        except OSError as error:
            raise PakError(f"{error.filename}: {error.strerror}; mount the folder again") from None

    def close(self) -> None:
        self._entries.clear()

    def by_uuid(self, uuid: UUID) -> Entry | None:
        return self._entries.get(uuid)

    def by_path(self, path: str) -> Entry | None:
        return self._by_path.get(path.casefold())
