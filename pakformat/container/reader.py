"""A memory-mapped pak. Opening reads the header and footer alone; each entry is checked when it is used."""

import mmap
import os
import struct
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, Self
from uuid import UUID

from msgspec.structs import replace
from zlib_ng.zlib_ng import crc32

from pakformat.container import layout
from pakformat.container.compression import decompress
from pakformat.container.index import footer_crc
from pakformat.container.manifest import Manifest, Record, decode_manifest
from pakformat.container.names import clean, parse_uuid_name, tails
from pakformat.container.platforms import platform_name
from pakformat.container.regions import Region, StoredEntry
from pakformat.container.unindexed import index_from_manifest
from pakformat.errors import AssetNotFound, DamagedPak, PakError, WrongPak
from pakformat.schema.kinds import KINDS, kind_in_older_pak

_PAIR = struct.Struct("<II")
_PATH_PLACE = struct.Struct("<8xIH")
_ENTRY = struct.Struct("<16xQIH2xIIIHBB")  # a row and its detail
_WORD = struct.Struct("<I")


class Entry(NamedTuple):
    uuid: UUID
    path: str
    kind: str
    extension: str
    offset: int
    stored_size: int
    size: int
    flags: int
    crc32: int = 0  # of the stored bytes

    @property
    def name(self) -> str:
        """`assets/<uuid>.<ext>`"""
        return f"assets/{self.uuid}.{self.extension}".removesuffix(".")


class Pak:
    """One pak, which starts `offset` bytes into the file. A given `platform` or `stamp` must match.

    Leading folders are dropped from a name until it matches, unless `exact`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        offset: int = 0,
        platform: str | None = None,
        stamp: str | None = None,
        exact: bool = False,
    ) -> None:
        self.path = os.fspath(path)
        self._start, self._exact = offset, exact
        try:
            with open(path, "rb") as file:
                if not 0 <= offset <= os.fstat(file.fileno()).st_size - layout.HEADER.size:
                    raise self._damaged("it is too short to be a pak")
                self._file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            raise PakError(f"{self.path}: cannot be opened ({error.strerror}); check the path") from None
        try:
            self._open_index()
            require_match(self.path, (self.platform, self.stamp), platform, stamp)
        except PakError:
            self.close()
            raise

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Entry]:
        return map(self._entry, range(self._count))

    def __contains__(self, asset: UUID | str) -> bool:
        return self._row(asset) >= 0

    def entry(self, asset: UUID | str) -> Entry:
        """Looks up a UUID, `assets/<uuid>.<ext>` or a source path."""
        return self._entry(self._required_row(asset))

    def read(self, asset: UUID | str) -> bytes:
        """The asset's payload, checked and decompressed."""
        row = self._required_row(asset)
        offset, stored_size, flags, size, crc, _, _ = self._fields(row)
        if flags & layout.BLOCKS:
            return StoredEntry(self, self._entry(row)).read_range(0, size)
        stored = self._file[self._start + offset : self._start + offset + stored_size]
        try:
            if self._indexed and crc32(stored) != crc:
                raise DamagedPak("its checksum does not match")
            return stored if not flags and size == stored_size else decompress(stored, flags, size)
        except DamagedPak as error:
            raise self._damaged(f"{self._entry(row).path} cannot be read: {error}") from None

    def read_range(self, asset: UUID | str, offset: int, size: int) -> bytes:
        """Up to `size` bytes of the payload, from only the regions that hold them."""
        return StoredEntry(self, self.entry(asset)).read_range(offset, size)

    def regions(self, asset: UUID | str) -> list[Region]:
        """The entry's blocks in order. An entry that is stored whole is one region."""
        return StoredEntry(self, self.entry(asset)).regions()

    def dependencies(self, asset: UUID | str) -> list[UUID]:
        """The assets that it uses directly."""
        row = self._required_row(asset)
        entry = self._entry(row)
        if not self._footer.flags & layout.LISTS_DEPENDENCIES:
            return self._dependencies_in_manifest.get(entry.uuid, []).copy()
        text, _ = _PATH_PLACE.unpack_from(self._index, self._sections.details + layout.DETAIL_SIZE * row)
        start = self._sections.text + text + len(self._fields(row)[-1])
        end = start + 4 + 16 * int.from_bytes(self._index[start : start + 4], "little")
        if end + 4 > self._sections.end or (
            crc32(listed := self._index[start:end]) != _WORD.unpack_from(self._index, end)[0]
        ):
            raise self._damaged(f"the list of what {entry.path} uses is damaged")
        return [UUID(bytes=listed[at : at + 16]) for at in range(4, len(listed), 16)]

    @cached_property
    def _dependencies_in_manifest(self) -> dict[UUID, list[UUID]]:
        try:
            return {UUID(r.uuid): list(map(UUID, r.dependencies)) for r in self.manifest.records}
        except ValueError:
            raise self._damaged("the manifest is damaged") from None

    @cached_property
    def manifest(self) -> Manifest:
        text = self._file[self._start + self._manifest_offset : self._start + self.size]
        if self._indexed and crc32(text) != self._footer.manifest_crc:
            raise self._damaged("the manifest is damaged")
        return decode_manifest(text[:-1], self.path)

    @property
    def records(self) -> list[Record]:
        """The manifest's, but with the kinds that their entries have."""
        if self._footer.flags & layout.KINDS_AS_WRITTEN:
            return self.manifest.records
        return [
            replace(r, kind=kind_in_older_pak(r.kind, r.extension, r.path)) for r in self.manifest.records
        ]

    def _open_index(self) -> None:
        file, start = self._file, self._start
        header = file[start : start + layout.HEADER.size]
        magic, version, flags, count, manifest_offset = layout.HEADER.unpack(header)
        if magic != layout.MAGIC:
            raise self._damaged("it is not a ZPKG pak")
        if version != layout.VERSION or flags:
            raise WrongPak(
                f"{self.path}: version {version} with flags {flags} is not known here; cook it again"
            )
        self._count: int = count
        self._manifest_offset: int = manifest_offset
        table_end = layout.HEADER.size + count * layout.ROW.size
        if not table_end <= manifest_offset < len(file) - start:
            raise self._damaged("it is cut short, or its header is damaged")
        footer = self._read_footer(header, table_end)
        self._indexed = footer is not None
        self._index: mmap.mmap | bytes
        if footer is None:
            self._index, footer = index_from_manifest(file, start, count, manifest_offset, self.path)
            self._table, self._data_end = 0, manifest_offset
            self._sections = layout.locate_sections(count * layout.ROW.size, count, footer)
        else:
            self._index, self._table, self._data_end = file, start + layout.HEADER.size, footer.index_offset
            self._sections = layout.locate_sections(start + footer.index_offset, count, footer)
            if self._sections.end != start + manifest_offset - layout.FOOTER.size:
                raise self._damaged("its index is damaged")
        self._footer = footer
        self._shift = 32 - footer.bucket_bits
        self.size: int = manifest_offset + footer.manifest_size
        if start + self.size > len(file):
            raise self._damaged("it is cut short")
        self.fingerprint = footer.fingerprint.hex()
        self.platform = footer.platform.rstrip(b"\0").decode(errors="replace")
        self.stamp = footer.stamp.rstrip(b"\0").decode(errors="replace")
        self.partial = bool(footer.flags & layout.PARTIAL)
        self.base = footer.base.hex() if footer.flags & layout.PATCH else ""

    def _read_footer(self, header: bytes, table_end: int) -> layout.Footer | None:
        if self._manifest_offset - layout.FOOTER.size < table_end:
            return None
        end = self._start + self._manifest_offset
        raw = self._file[end - layout.FOOTER.size : end]
        footer = layout.Footer._make(layout.FOOTER.unpack(raw))
        marks = (footer.magic == layout.FOOTER_MAGIC, footer.crc == footer_crc(header, raw))
        if not any(marks):
            return None
        if not all(marks) or footer.bucket_bits > 31 or footer.index_offset < table_end:
            raise self._damaged("its header or footer is damaged")
        if footer.version != layout.INDEX_VERSION:
            raise WrongPak(f"{self.path}: index version {footer.version} is not known here; cook it again")
        return footer

    def _required_row(self, asset: UUID | str) -> int:
        row = self._row(asset)
        if row < 0:
            raise AssetNotFound(f"{self.path}: no asset {asset}; `zpkg list` shows what is there")
        return row

    def _row(self, asset: UUID | str) -> int:
        if not isinstance(asset, str):
            return self._row_of_uuid(asset.bytes)
        if asset.isascii() and (row := self._row_of_path(asset)) >= 0:  # as it is usually spelled
            return row
        for tail in tails(clean(asset), self._exact):
            if (row := self._row_of_path(tail)) >= 0:
                return row
            named = parse_uuid_name(tail)
            if named and (row := self._row_of_uuid(named[0].bytes)) >= 0:
                return row if has_extension(self._entry(row), named[1]) else -1
        return -1

    def _bucket(self, section: int, key: int) -> tuple[int, int]:
        low, high = _PAIR.unpack_from(self._index, section + 4 * (key >> self._shift))
        if not low <= high <= self._count:
            raise self._damaged("its index is damaged")
        return low, high

    def _row_of_uuid(self, uuid: bytes) -> int:
        low, high = self._bucket(self._sections.uuid_buckets, int.from_bytes(uuid[:4]))
        while low < high:
            middle = (low + high) >> 1
            start = self._table + 32 * middle
            found = self._index[start : start + 16]
            if found == uuid:
                return middle
            if found < uuid:
                low = middle + 1
            else:
                high = middle
        return -1

    def _row_of_path(self, path: str) -> int:
        index, sections = self._index, self._sections
        folded = self._fold(path.encode(errors="replace"))
        for slot in range(*self._bucket(sections.path_buckets, crc32(folded))):
            (row,) = _WORD.unpack_from(index, sections.path_order + 4 * slot)
            if row >= self._count:
                raise self._damaged("its index is damaged")
            offset, size = _PATH_PLACE.unpack_from(index, sections.details + layout.DETAIL_SIZE * row)
            found = index[sections.text + offset : sections.text + offset + size]
            if found == folded or self._fold(found) == folded:
                return row
        return -1

    def _fold(self, path: bytes) -> bytes:
        if not path.isascii():
            path = path.decode(errors="replace").translate(self._folds).encode(errors="replace")
        return path.lower()

    @cached_property
    def _folds(self) -> dict[int, int]:
        pairs = _PAIR.iter_unpack(self._index[self._sections.folds : self._sections.removals])
        return {letter: folded for letter, folded in pairs if folded < 0x110000}

    @cached_property
    def _removals(self) -> frozenset[UUID]:
        starts = range(self._sections.removals, self._sections.text, 16)
        return frozenset(UUID(bytes=self._index[start : start + 16]) for start in starts)

    def _fields(self, row: int) -> tuple[int, int, int, int, int, int, bytes]:
        index, sections = self._index, self._sections
        start, detail = self._table + 32 * row, sections.details + 20 * row
        raw = index[start : start + 32] + index[detail : detail + 16]
        offset, stored_size, flags, size, crc, text, path_size, extension_size, kind = _ENTRY.unpack(raw)
        text += sections.text
        names = index[text : text + path_size + extension_size + 2]
        is_sound = crc32(raw + names) == _WORD.unpack_from(index, detail + 16)[0]
        if not is_sound or offset + stored_size > self._data_end:
            raise self._damaged(f"the index entry of {UUID(bytes=raw[:16])} is damaged")
        return offset, stored_size, flags, size, crc, kind, names

    def _entry(self, row: int) -> Entry:
        offset, stored_size, flags, size, crc, kind, names = self._fields(row)
        path, _, extension = names[:-1].decode(errors="replace").rpartition("\0")
        start = self._table + 32 * row
        uuid = UUID(bytes=self._index[start : start + 16])
        name = KINDS[kind] if kind < len(KINDS) else KINDS[0]  # a later release's kind is plain bytes here
        if not self._footer.flags & layout.KINDS_AS_WRITTEN:
            name = kind_in_older_pak(name, extension, path)
        return Entry(uuid, path, name, extension, offset, stored_size, size, flags, crc)

    def _entry_by_uuid(self, uuid: UUID) -> Entry | None:
        row = self._row_of_uuid(uuid.bytes)
        return self._entry(row) if row >= 0 else None

    def _entry_by_path(self, path: str) -> Entry | None:
        row = self._row_of_path(path)
        return self._entry(row) if row >= 0 else None

    def _bytes(self, offset: int, size: int) -> bytes:
        return self._file[self._start + offset : self._start + offset + size]

    def _damaged(self, cause: str) -> DamagedPak:
        return DamagedPak(f"{self.path}: {cause}; cook or download it again")


def has_extension(entry: Entry, extension: str | None) -> bool:
    return extension is None or extension.lower() == entry.extension.lower()


def require_match(origin: str, found: tuple[str, str], platform: str | None, stamp: str | None) -> None:
    wanted = (platform and platform_name(platform), stamp)
    for what, has, wants in zip(("platform", "stamp"), found, wanted, strict=True):
        if wants is not None and has != wants:
            raise WrongPak(f"{origin}: cooked for {what} {has!r}, not {wants!r}; cook it again")
