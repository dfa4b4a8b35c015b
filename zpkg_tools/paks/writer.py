"""Lays a pak out from its manifest, and streams it to disk."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from zlib_ng.zlib_ng import crc32

from pakformat.container import layout
from pakformat.container.index import build_index, footer_crc
from pakformat.container.manifest import Manifest, Record, encode_manifest
from pakformat.errors import DamagedPak
from zpkg_tools.paks.placement import place_payloads
from zpkg_tools.paks.publish import CHUNK_SIZE, Chunks, publish
from zpkg_tools.paks.stored import read_range

_BLANK_FINGERPRINT = "0" * 64


class DamagedPayload(DamagedPak):
    """The bytes supplied for a record do not match its checksum."""

    def __init__(self, record: Record) -> None:
        super().__init__(f"{record.path}: the stored bytes do not match their checksum")
        self.record = record


def fingerprint_of(text: bytes, fingerprint: str) -> str:
    """The SHA-256 of a manifest's text with its own fingerprint blanked."""
    return hashlib.sha256(text.replace(fingerprint.encode(), _BLANK_FINGERPRINT.encode(), 1)).hexdigest()


class PakImage:
    """A pak that is laid out and not yet written. Sets the manifest's offsets and fingerprint."""

    def __init__(
        self, manifest: Manifest, removals: Sequence[bytes] = (), index_flags: int = layout.INDEX_FLAGS
    ) -> None:
        self.manifest = manifest
        self._payloads, self._index_offset = place_payloads(manifest)
        if manifest.base:  # a patch bears the fingerprint of the pak that it leads to
            self.text = encode_manifest(manifest)
        else:
            manifest.fingerprint = _BLANK_FINGERPRINT
            text = encode_manifest(manifest)
            manifest.fingerprint = hashlib.sha256(text).hexdigest()
            self.text = text.replace(_BLANK_FINGERPRINT.encode(), manifest.fingerprint.encode(), 1)
        self._head, self._tail = self._frame(removals, index_flags)
        self.size = self._index_offset + len(self._tail) + len(self.text) + 1

    def write(
        self,
        target: Path,
        supply: Callable[[Record], Chunks],
        check: Callable[[Path], None] | None = None,
        poll: Callable[[], None] = lambda: None,
    ) -> None:
        """`supply` gives a record's stored bytes, which are checked as they are copied."""
        publish(target, self._chunks(supply), self.size, check, poll)

    def is_at(self, path: Path) -> bool:
        """Whether the file is this pak, byte for byte. Payloads are judged by their checksums."""
        with open(path, "rb") as payloads, open(path, "rb") as file:
            chunks = self._chunks(lambda record: read_range(payloads, record.offset, record.size))
            try:
                return all(file.read(len(chunk)) == chunk for chunk in chunks) and not file.read(1)
            except DamagedPayload:
                return False

    def _frame(self, removals: Sequence[bytes], index_flags: int) -> tuple[bytes, bytes]:
        table, index, footer = build_index(self.manifest, removals, index_flags)
        manifest_offset = self._index_offset + len(index) + layout.FOOTER.size
        count = len(self.manifest.records)
        header = layout.HEADER.pack(layout.MAGIC, layout.VERSION, 0, count, manifest_offset)
        footer = footer._replace(
            index_offset=self._index_offset,
            manifest_size=len(self.text) + 1,
            index_crc=crc32(index, crc32(table, crc32(header))),
            manifest_crc=crc32(b"\0", crc32(self.text)),
        )
        footer = footer._replace(crc=footer_crc(header, layout.FOOTER.pack(*footer)))
        return header + table, index + layout.FOOTER.pack(*footer)

    def _chunks(self, supply: Callable[[Record], Chunks]) -> Iterator[bytes | memoryview]:
        yield self._head
        position = len(self._head)
        gathered = bytearray()  # tiny payloads are passed on by the thousand
        for record in self._payloads:
            gathered += bytes(record.offset - position)
            crc, position = 0, record.offset
            for chunk in supply(record):
                crc = crc32(chunk, crc)
                position += len(chunk)
                if len(gathered) + len(chunk) < CHUNK_SIZE:
                    gathered += chunk
                else:
                    yield from (memoryview(gathered), chunk)
                    gathered = bytearray()
            if crc != record.crc32 or position != record.offset + record.size:
                raise DamagedPayload(record)
        yield memoryview(gathered)
        yield from (bytes(self._index_offset - position), self._tail, self.text, b"\0")
