"""Paks and loose folders stacked at one mount point. Later layers win."""

import io
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Self
from uuid import UUID

from cachetools import LRUCache

from pakformat.errors import AssetNotFound, WrongPak
from pakformat.loose import LooseFolder
from pakformat.names import clean, parse_uuid_name, tails
from pakformat.reader import Entry, Pak, has_extension

_Layer = Pak | LooseFolder


class Mount:
    """Safe to read from many threads. Keeps up to `cache_size` bytes of decoded entries."""

    def __init__(
        self,
        point: str = "/",
        *,
        platform: str | None = None,
        stamp: str | None = None,
        cache_size: int = 64 << 20,
    ) -> None:
        self._point = clean(point).rstrip("/").lower() + "/"
        self._platform, self._stamp = platform, stamp
        self._layers: tuple[_Layer, ...] = ()  # newest first
        self._cache: LRUCache[tuple[_Layer, UUID], bytes] = LRUCache(cache_size, lambda data: len(data) + 1)
        self._lock = threading.Lock()

    def add(self, path: str | os.PathLike[str], *, offset: int = 0) -> Self:
        """Lays a pak, a patch or a folder of loose files over what is mounted."""
        layer: _Layer
        if os.path.isdir(path):
            layer = LooseFolder(Path(path), self._platform, self._stamp)
        else:
            layer = Pak(path, offset=offset, platform=self._platform, stamp=self._stamp)
        if layer.base and all(below.fingerprint != layer.base for below in self._layers):
            layer.close()
            raise WrongPak(f"{layer.path}: the pak that it patches is not mounted; mount that or cook again")
        with self._lock:
            self._layers = (layer, *self._layers)
        return self

    def close(self) -> None:
        for layer in self._layers:
            layer.close()
        self._layers = ()
        self._cache.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __contains__(self, asset: UUID | str) -> bool:
        return self._find(asset) is not None

    def __iter__(self) -> Iterator[Entry]:
        hidden: set[UUID] = set()
        for layer in self._layers:
            entries = [entry for entry in layer if entry.uuid not in hidden]
            hidden.update(layer._removals, (entry.uuid for entry in entries))
            yield from entries

    def entry(self, asset: UUID | str) -> Entry:
        """Looks up a UUID, `assets/<uuid>.<ext>` or a source path."""
        return self._require(asset)[1]

    def read(self, asset: UUID | str) -> bytes:
        layer, entry = self._require(asset)
        with self._lock:
            data = self._cache.get((layer, entry.uuid))
        if data is None:
            data = layer.read(entry.uuid)
            # A loose file can change under us, so only paks are cached.
            if isinstance(layer, Pak) and len(data) < self._cache.maxsize:
                with self._lock:
                    self._cache[layer, entry.uuid] = data
        return data

    def open(self, asset: UUID | str) -> BinaryIO:
        """A file object that reads and seeks."""
        return io.BytesIO(self.read(asset))

    def _require(self, asset: UUID | str) -> tuple[_Layer, Entry]:
        found = self._find(asset)
        if found is None:
            raise AssetNotFound(f"no asset {asset} is mounted at {self._point}")
        return found

    def _find(self, asset: UUID | str) -> tuple[_Layer, Entry] | None:
        if isinstance(asset, UUID):
            return self._by_uuid(asset)
        name = clean(asset)
        if name.startswith("/"):
            if not name.lower().startswith(self._point):
                return None
            name = name[len(self._point) :]
        for tail in tails(name):
            if found := self._by_path(tail):
                return found
            if (named := parse_uuid_name(tail)) and (found := self._by_uuid(named[0])):
                return found if has_extension(found[1], named[1]) else None
        return None

    def _by_uuid(self, uuid: UUID) -> tuple[_Layer, Entry] | None:
        for layer in self._layers:
            if entry := layer._entry_by_uuid(uuid):
                return layer, entry
            if uuid in layer._removals:
                break
        return None

    def _by_path(self, path: str) -> tuple[_Layer, Entry] | None:
        for layer in self._layers:
            if entry := layer._entry_by_path(path):
                # A later layer may have removed the asset, or moved it to another path.
                newest = self._by_uuid(entry.uuid)
                if newest and newest[1].path in ("", entry.path):
                    return newest
        return None
