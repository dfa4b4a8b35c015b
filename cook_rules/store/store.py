"""Cooked results by key. The index is only a cache of the segments' own lists."""

import contextlib
import os
import threading
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import msgspec
from zlib_ng.zlib_ng import crc32

from cook_rules.store.segment import SUFFIX, Blob, BlobReader, Segment, SegmentWriter, read_segment
from cook_rules.store.storage import Storage, codec_of

ResultName = tuple[str, Storage]  # with its key

_UNINDEXED_SEGMENTS = 64  # reading this many lists costs less than writing a large index again


class Store:
    def __init__(self, root: Path) -> None:
        self.folder = root / "store"
        self._index = root / "store.index"
        self._lock = threading.Lock()
        self._by_codec: defaultdict[str, dict[str, Blob]] = defaultdict(dict)
        self._segments = {segment.name: segment for segment in self._load_index()}
        self._indexed = set(self._segments)
        self._spared: list[ResultName] = []
        self._unreadable: set[str] = set()
        self._register(self._segments.values())
        self.refresh()

    def refresh(self) -> None:
        """Brings the index into line with the folder, which other cooks may have changed."""
        names = {n for n in os.listdir(self.folder) if n.endswith(SUFFIX)} if self.folder.is_dir() else set()
        self._forget(self._segments.keys() - names)
        unknown = sorted(names - self._segments.keys())
        self._register([segment for name in unknown if (segment := read_segment(self.folder / name))])
        self._unreadable = names - self._segments.keys()

    @property
    def segment_names(self) -> set[str]:
        return set(self._segments)

    @property
    def size(self) -> int:
        return sum(segment.size for segment in self._segments.values())

    def find(self, key: str, storage: Storage) -> Blob | None:
        return self._by_codec[codec_of(storage)].get(key)

    def find_any(self, key: str) -> Blob | None:
        return next((blobs[key] for blobs in list(self._by_codec.values()) if key in blobs), None)

    def add(self, segment: Segment | None) -> None:
        if segment:
            with self._lock:
                self._register([segment])

    def mark_used(self, names: Iterable[str]) -> None:
        """A segment's mtime is when a cook last used it."""
        for name in names:
            with contextlib.suppress(OSError):
                os.utime(self.folder / name)

    def spare(self, results: Iterable[ResultName]) -> None:
        """The next trim keeps these results, even above the cap."""
        self._spared += results

    def drop_damaged(self) -> None:
        """Only the damaged blobs of a segment are lost, and so cooked again."""
        for name in list(self._segments):
            with BlobReader(self.folder) as reader:
                intact = list(filter(reader.is_intact, self._segments[name].blobs))
            self._keep_only(name, intact)

    def trim_and_save(self, cap: int) -> None:
        """Drops the segments that were used longest ago, and then what is unused in the others."""
        spared, self._spared = self._spared, []
        for name in self._unreadable - self._segments.keys():
            (self.folder / name).unlink(missing_ok=True)
        if (excess := self.size - cap) > 0:
            kept: dict[str, dict[int, Blob]] = {}
            for blob in (self.find(*name) for name in spared):
                if blob:
                    kept.setdefault(blob.segment, {})[id(blob)] = blob
            for name in sorted(self._segments, key=lambda name: (name in kept, self._last_use(name))):
                if excess > 0:
                    excess -= self._keep_only(name, list(kept.get(name, {}).values()))
        if len(self._indexed ^ self._segments.keys()) > _UNINDEXED_SEGMENTS:
            listing = msgspec.msgpack.encode(list(self._segments.values()))
            self._index.write_bytes(crc32(listing).to_bytes(4, "little") + listing)
            self._indexed = set(self._segments)

    def _load_index(self) -> list[Segment]:
        try:
            data = memoryview(self._index.read_bytes())
            is_intact = data[:4] == crc32(data[4:]).to_bytes(4, "little")
            return msgspec.msgpack.decode(data[4:], type=list[Segment]) if is_intact else []
        except (OSError, msgspec.MsgspecError):
            return []

    def _keep_only(self, name: str, blobs: list[Blob]) -> int:
        """Writes a segment again with these of its blobs. Returns the bytes saved."""
        old, new = self._segments[name], None
        if len(blobs) == len(old.blobs):
            return 0
        with SegmentWriter(self.folder) as writer, BlobReader(self.folder) as reader:
            for b in filter(reader.is_intact, blobs):
                writer.add(b.key, b.codec, reader.read(b), b.flags, b.decoded_size, b.warnings)
            new = writer.finish()
        (self.folder / name).unlink(missing_ok=True)
        self._forget([name])
        self.add(new)
        return old.size - (new.size if new else 0)

    def _last_use(self, name: str) -> int:
        path = self.folder / name
        return path.stat().st_mtime_ns if path.exists() else 0

    def _register(self, segments: Iterable[Segment]) -> None:
        for segment in list(segments):
            self._segments[segment.name] = segment
            for blob in segment.blobs:
                self._by_codec[blob.codec][blob.key] = blob

    def _forget(self, names: Iterable[str]) -> None:
        with self._lock:
            for blob in (blob for name in names for blob in self._segments.pop(name).blobs):
                if self._by_codec[blob.codec].get(blob.key) is blob:
                    del self._by_codec[blob.codec][blob.key]
