"""Checks every byte of a pak."""

import hashlib
import os
from collections.abc import Iterator
from typing import BinaryIO
from uuid import UUID

from zlib_ng.zlib_ng import crc32

from pakformat.container import layout
from pakformat.container.manifest import Record
from pakformat.container.reader import Entry, Pak
from pakformat.container.regions import block_table, region_of
from pakformat.errors import PakError
from zpkg_tools.paks.stored import read_range, stream_entry, stream_regions
from zpkg_tools.paks.writer import fingerprint_of


def find_damage(pak: Pak, decode: bool = True) -> list[str]:
    """One line for each damaged asset or part. Without `decode`, payloads are judged by their hashes alone."""
    faults = []
    try:
        records = {record.uuid.lower(): record for record in pak.manifest.records}
    except PakError:
        faults.append("the manifest is damaged")
        records = {}
    if not pak._start and os.path.getsize(pak.path) != pak.size:
        faults.append("there are bytes after the manifest")
    with open(pak.path, "rb") as file:
        entries = []
        for row in range(len(pak)):
            try:
                entries.append(pak._entry(row))
            except PakError:
                start = pak._table + layout.ROW.size * row
                uuid = str(UUID(bytes=pak._index[start : start + 16]))
                faults.append(
                    f"{records[uuid].path if uuid in records else uuid}: its index entry is damaged"
                )
        for entry in entries:
            if fault := _entry_fault(pak, file, entry, records.get(str(entry.uuid)), decode):
                faults.append(f"{entry.path} ({entry.uuid}): {fault}")
        if len(entries) == len(pak):
            faults += _padding_faults(pak, file, entries)
        if records and len(records) != len(pak):
            faults.append("the manifest and the table list different assets")
        if pak._indexed:
            faults += _index_faults(pak, file)
    return faults


def _entry_fault(pak: Pak, file: BinaryIO, entry: Entry, record: Record | None, decode: bool) -> str | None:
    if record and (record.offset, record.size, record.path) != (entry.offset, entry.stored_size, entry.path):
        return "the manifest disagrees with the table"
    try:
        for _ in _own_bytes(pak, entry) if decode else ():
            pass
    except PakError:
        return "its payload is damaged"
    if record and record.stored_sha256:
        digest = hashlib.sha256()
        for chunk in read_range(file, pak._start + entry.offset, entry.stored_size):
            digest.update(chunk)
        if digest.hexdigest() != record.stored_sha256:
            return "its payload is not the one in the manifest"
    return None


def _own_bytes(pak: Pak, entry: Entry) -> Iterator[bytes]:
    if not entry.flags & layout.BORROWS:
        return stream_entry(pak, entry)
    return stream_regions(pak, (region_of(pak, entry, block) for block in block_table(pak, entry).rows()))


def _padding_faults(pak: Pak, file: BinaryIO, entries: list[Entry]) -> Iterator[str]:
    position = layout.HEADER.size + layout.ROW.size * len(pak)
    for offset, size in [*sorted((entry.offset, entry.stored_size) for entry in entries), (pak._data_end, 0)]:
        if any(chunk.strip(b"\0") for chunk in read_range(file, pak._start + position, offset - position)):
            yield f"the padding before offset {offset} is not zero"
        position = max(position, offset + size)


def _index_faults(pak: Pak, file: BinaryIO) -> Iterator[str]:
    sections, crc = pak._sections, 0
    for offset, size in (
        (pak._start, layout.HEADER.size + layout.ROW.size * len(pak)),
        (sections.details, sections.end - sections.details),
    ):
        for chunk in read_range(file, offset, size):
            crc = crc32(chunk, crc)
    if crc != pak._footer.index_crc:
        yield "the table or the index is damaged"
    text = b"".join(read_range(file, pak._start + pak._manifest_offset, pak._footer.manifest_size - 1))
    if not pak.base and fingerprint_of(text, pak.fingerprint) != pak.fingerprint:
        yield "the fingerprint does not match the manifest"
