"""Cooked results by key. The index is only a cache of the segments' own lists."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO, Self

from zlib_ng.zlib_ng import crc32

from cook_rules.core.toolchain import library_versions
from cook_rules.storage.checked_file import load_checked, save_checked
from cook_rules.storage.segment import SUFFIX, Blob, Segment, SegmentWriter, read_segment
from pakformat.compression import compress, decompress
from pakformat.publish import CHUNK_SIZE
from pakformat.stored import read_range

Stored = tuple[str, Blob]  # a segment's name and a blob in it
_OPEN_SEGMENTS = 128


def codec_of(compression: str) -> str:
    return "-".join([compression, *library_versions(compression).values()])


class Store:
    def __init__(self, root: Path) -> None:
        self.folder = root / "store"
        self._index = root / "store.index"
        self._lock = threading.Lock()
        self._by_codec: dict[str, dict[str, Stored]] = {}
        self._segments: dict[str, Segment] = {}
        self._in_use: set[str] = set()
        self._unreadable: list[str] = []
        self._dirty = False
        self.refresh(load_checked(self._index, list[Segment]) or [])

    def refresh(self, indexed: Iterable[Segment] = ()) -> None:
        """Brings the index into line with the folder, which other cooks may have changed."""
        known = self._segments | {segment.name: segment for segment in indexed}
        names = (
            sorted(n for n in os.listdir(self.folder) if n.endswith(SUFFIX)) if self.folder.is_dir() else []
        )
        self._dirty |= known.keys() != set(names)
        if self._segments.keys() - names:
            self._segments, self._by_codec = {}, {}
        for name in names:
            if name not in self._segments:
                if segment := known.get(name) or read_segment(self.folder / name):
                    self._register(segment)
                else:
                    self._unreadable.append(name)

    @property
    def segment_names(self) -> set[str]:
        return set(self._segments)

    def blobs(self, codec: str) -> dict[str, Stored]:
        """A live view, by key."""
        return self._by_codec.setdefault(codec, {})

    def find_any(self, key: str) -> Stored | None:
        return next((blobs[key] for blobs in list(self._by_codec.values()) if key in blobs), None)

    def add(self, segment: Segment | None) -> None:
        if segment:
            with self._lock:
                self._register(segment)
                self._in_use.add(segment.name)
                self._dirty = True

    def mark_used(self, names: set[str]) -> None:
        """A segment's mtime is when a cook last used it."""
        for name in names:
            with contextlib.suppress(OSError):
                os.utime(self.folder / name)
        self._in_use |= names

    def recompress(self, stored: list[Stored], compression: str, poll: Callable[[], None]) -> None:
        """Changing `compression` encodes nothing. A damaged blob is skipped, and so cooked again."""
        with SegmentWriter(self.folder) as writer, BlobReader(self) as reader:
            for name, blob in stored:
                poll()
                if not reader.is_sound(name, blob):
                    continue
                payload = decompress(b"".join(reader.read(name, blob)), blob.flags, blob.decoded_size)
                data, flags = compress(payload, compression)
                writer.add(blob.key, codec_of(compression), [data], flags, blob.decoded_size, blob.warnings)
            self.add(writer.finish())

    def drop_damaged(self, names: Iterable[str]) -> None:
        """Rewrites each damaged segment with its sound blobs, so that only the others are cooked again."""
        for name in names:
            blobs = self._segments[name].blobs if name in self._segments else []
            with BlobReader(self) as reader:
                sound = [blob for blob in blobs if reader.is_sound(name, blob)]
                if len(sound) == len(blobs):
                    continue
                with SegmentWriter(self.folder) as writer:
                    for b in sound:
                        writer.add(b.key, b.codec, reader.read(name, b), b.flags, b.decoded_size, b.warnings)
                    writer.finish()
            (self.folder / name).unlink(missing_ok=True)
        with self._lock:
            self.refresh()

    def trim_and_save(self, cap: int) -> None:
        """Drops what was used longest ago. What this cook used stays, even above the cap."""
        sizes = {
            n: s.blobs[-1].offset + s.blobs[-1].size + 200 * len(s.blobs) for n, s in self._segments.items()
        }
        excess = sum(sizes.values()) - cap
        doomed = [name for name in self._unreadable if name not in self._segments]
        if excess > 0:
            for name in sorted(sizes.keys() - self._in_use, key=self._last_use):
                if excess > 0:
                    doomed.append(name)
                    excess -= sizes[name]
        for name in doomed:
            (self.folder / name).unlink(missing_ok=True)
        self._in_use, self._unreadable = set(), []
        if doomed:
            self.refresh()
        if self._dirty:
            save_checked(self._index, list(self._segments.values()))
            self._dirty = False

    def _last_use(self, name: str) -> int:
        path = self.folder / name
        return path.stat().st_mtime_ns if path.exists() else 0

    def _register(self, segment: Segment) -> None:
        name = segment.name
        self._segments[name] = segment
        self.blobs(segment.blobs[0].codec).update({blob.key: (name, blob) for blob in segment.blobs})


class BlobReader:
    """Keeps segments open, as a pak's tiny blobs come from a few hundred of them. For one thread."""

    def __init__(self, store: Store) -> None:
        self._folder = store.folder
        self._open: dict[str, bytes | BinaryIO] = {}  # a small segment is held whole

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for segment in self._open.values():
            _close(segment)

    def read(self, name: str, blob: Blob) -> Iterable[bytes]:
        """Unchecked. A lost segment reads as empty, which no checksum will match."""
        if (segment := self._open.get(name)) is None:
            segment = self._load(name)
        if isinstance(segment, bytes):
            return (segment[blob.offset : blob.offset + blob.size],)
        return read_range(segment, blob.offset, blob.size)

    def _load(self, name: str) -> bytes | BinaryIO:
        if len(self._open) >= _OPEN_SEGMENTS:
            _close(self._open.pop(next(iter(self._open))))
        path = self._folder / name
        try:
            self._open[name] = path.read_bytes() if path.stat().st_size <= CHUNK_SIZE else path.open("rb")
        except OSError:
            self._open[name] = b""
        return self._open[name]

    def is_sound(self, name: str, blob: Blob) -> bool:
        crc = size = 0
        for chunk in self.read(name, blob):
            crc, size = crc32(chunk, crc), size + len(chunk)
        return (crc, size) == (blob.crc32, blob.size)


def _close(segment: bytes | BinaryIO) -> None:
    if not isinstance(segment, bytes):
        segment.close()
