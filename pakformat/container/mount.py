"""Paks and loose folders stacked at one mount point. Later layers win."""

import contextlib
import io
import os
import threading
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import BinaryIO, Self
from uuid import UUID

from cachetools import LRUCache

from pakformat.container import layout
from pakformat.container.entry_file import EntryFile
from pakformat.container.layers import Found, Layers, Source
from pakformat.container.lookup import Entry, has_extension
from pakformat.container.loose import LooseFolder
from pakformat.container.names import clean, parse_uuid_name, tails
from pakformat.container.reader import Pak, payload_id_in
from pakformat.container.regions import Region, StoredEntry, require_range
from pakformat.errors import AssetNotFound, BadSignature, PakError
from pakformat.locales import PLACEHOLDER, fallbacks

_CHECKED_AT_OPEN = 1 << 20  # a raw entry up to this size is read whole


class Mount:
    """Safe to read from many threads. Keeps up to `cache_size` bytes of decoded entries.

    With a minisign public `key`, or its file, only paks that it has signed are mounted.
    With `exact=False`, leading folders are dropped from a name until it matches.
    """

    def __init__(
        self,
        point: str = "/",
        *,
        platform: str | None = None,
        stamp: str | None = None,
        cache_size: int = 64 << 20,
        exact: bool = True,
        key: str | os.PathLike[str] | None = None,
    ) -> None:
        self._point = clean(point).rstrip("/").lower() + "/"
        self._platform, self._stamp, self._exact, self._key = platform, stamp, exact, key
        self._layers = Layers()
        self._cache: LRUCache[Hashable, bytes] = LRUCache(cache_size, lambda data: len(data) + 1)
        self._lock = threading.Lock()

    def add(self, path: str | os.PathLike[str], *more: str | os.PathLike[str], offset: int = 0) -> Self:
        """Lays paks, patches or folders of loose files over what is mounted: all of them in order, or none.

        They must be of one build. One that a mounted patch supersedes may have another stamp.
        `offset` is the first one's.
        """
        with contextlib.ExitStack() as opened:
            added: list[Source] = []
            for each in (path, *more):
                added.append(self._open_layer(each, 0 if added else offset))
                opened.callback(added[-1].close)
            with self._lock:
                self._layers = self._layers.with_added(added, self._stamp)
            opened.pop_all()
        return self

    def close(self) -> None:
        for layer in self._layers.sources:
            layer.close()
        self._layers = Layers()
        self._cache.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __contains__(self, asset: UUID | str) -> bool:
        return self._find(asset) is not None

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._layers)

    def entry(self, asset: UUID | str) -> Entry:
        """Looks up a UUID, `assets/<uuid>.<ext>` or a source path."""
        return self._require(asset).entry

    def localized(self, path: str, locale: str) -> list[Entry]:
        """What a path with `{locale}` gives for a player's locale, the best first: for pt_BR, that and then pt."""
        entries = []
        for name in fallbacks(locale):
            spellings = (self._find(path.replace(PLACEHOLDER, own)) for own in (name, name.replace("_", "-")))
            entries += [found.entry for found in spellings if found][:1]
        return entries

    def read(self, asset: UUID | str) -> bytes:
        layer, entry = self._require(asset)
        if isinstance(layer, LooseFolder):  # its files can change under us, so they are not cached
            return layer.read(entry.uuid)
        payload_id = payload_id_in(layer, entry)
        with self._lock:
            data = self._cache.get(payload_id)
        if data is None:
            if entry.flags & layout.BORROWS:
                data = self._stored(layer, entry).read_range(0, entry.size)
            else:
                data = layer.read(entry.uuid)
            if len(data) < self._cache.maxsize:
                with self._lock:
                    self._cache[payload_id] = data
        return data

    def payload_id(self, asset: UUID | str) -> Hashable:
        """Equal for assets of one kind that share a payload: key a cache by it, and each is loaded once."""
        layer, entry = self._require(asset)
        return payload_id_in(layer, entry) if isinstance(layer, Pak) else (layer, entry.uuid)

    def open(self, asset: UUID | str) -> BinaryIO:
        """A file object that reads and seeks, and fetches only what it needs of a streamed or large raw entry."""
        layer, entry = self._require(asset)
        if isinstance(layer, LooseFolder):
            return layer.open(entry.uuid)
        if entry.flags & layout.BLOCKS or (not entry.flags and entry.size > _CHECKED_AT_OPEN):
            # A buffered read of a block's last bytes stops at its end, so a damaged neighbour is not met.
            return io.BufferedReader(EntryFile(self._stored(layer, entry)))
        return io.BytesIO(self.read(entry.uuid))

    def read_range(self, asset: UUID | str, offset: int, size: int) -> bytes:
        """Up to `size` bytes of the payload, from only the regions that hold them."""
        layer, entry = self._require(asset)
        if isinstance(layer, Pak):
            return self._stored(layer, entry).read_range(offset, size)
        require_range(entry, offset, size)
        with layer.open(entry.uuid) as file:
            file.seek(offset)
            return file.read(size)

    def regions(self, asset: UUID | str) -> list[Region]:
        """The entry's blocks in order. Under a patch they may lie in several paks."""
        layer, entry = self._require(asset)
        if isinstance(layer, LooseFolder):
            raise PakError(f"{layer.path}: {entry.name} is a loose file, which has no regions; use `open`")
        return self._stored(layer, entry).regions()

    def dependencies(self, asset: UUID | str) -> list[UUID]:
        """The assets that it uses directly."""
        uuid = self._require(asset).entry.uuid
        # Loose files without a listing take those of the layers below, as they do their paths.
        known = (layer.dependencies(uuid) for layer, _ in self._layers.versions(uuid))
        return next((uuids for uuids in known if uuids is not None), [])

    def _open_layer(self, path: str | os.PathLike[str], offset: int) -> Source:
        if not os.path.isdir(path):
            return Pak(path, offset=offset, platform=self._platform, key=self._key)
        if self._key is not None:
            raise BadSignature(f"{path}: loose files cannot be signed; mount a pak, or give no key")
        return LooseFolder(Path(path), self._platform, self._stamp)

    def _stored(self, pak: Pak, entry: Entry) -> StoredEntry:
        def before(uuid: UUID) -> StoredEntry | None:
            found = self._layers.before(pak, uuid)
            return found and self._stored(*found)

        return StoredEntry(pak, entry, before)

    def _require(self, asset: UUID | str) -> Found:
        found = self._find(asset)
        if found is None:
            raise AssetNotFound(f"no asset {asset} is mounted at {self._point}")
        return found

    def _find(self, asset: UUID | str) -> Found | None:
        if isinstance(asset, UUID):
            return self._layers.by_uuid(asset)
        name = clean(asset)
        if name.startswith("/"):
            if not name.lower().startswith(self._point):
                return None
            name = name[len(self._point) :]
        for tail in tails(name, self._exact):
            if found := self._layers.by_path(tail):
                return found
            if (named := parse_uuid_name(tail)) and (found := self._layers.by_uuid(named[0])):
                return found if has_extension(found.entry, named[1]) else None
        return None
