"""A base pak with its chunks: their assets, and what each byte on disk is for."""

import hashlib
import os
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from pakformat import Entry, Pak, PakError
from pakformat.container import layout
from pakformat.container.manifest import Record
from zpkg_tools.paks.chunks import base_of, chunk_path, published_chunks


@dataclass(slots=True, eq=False)
class Asset:
    file: "PakFile"
    entry: Entry
    record: Record
    counted: int = 0  # its stored size, or 0 if its payload is counted under a twin


class PakFile:
    def __init__(self, pak: Pak, chunk: str) -> None:
        self.pak, self.chunk, self.name = pak, chunk, os.path.basename(pak.path)
        self.size = os.path.getsize(pak.path)
        records = {record.uuid.lower(): record for record in pak.records}
        self.assets: list[Asset] = []
        self.payloads: dict[tuple[int, int], list[Asset]] = {}  # the assets that lie at each place
        for entry in sorted(pak, key=lambda entry: entry.path):
            uuid = str(entry.uuid)
            record = records.get(uuid) or Record(uuid, 0, 0, "", entry.kind, entry.path, ())
            record.uuid, place = uuid, (entry.offset, entry.stored_size)
            if not record.stored_sha256:  # another writer's manifest
                record.stored_sha256 = hashlib.sha256(pak.file.read(*place)).hexdigest()
            self.assets.append(asset := Asset(self, entry, record))
            if entry.stored_size:
                self.payloads.setdefault(place, []).append(asset)

    def parts(self) -> dict[str, int]:
        """They add up to the file's size. `alignment` is the padding that rules ask for, past the usual."""
        pak, table = self.pak, layout.ROW.size * len(self.pak)
        position, padding, alignment = layout.HEADER.size + table, 0, 0
        for offset, size in [*sorted(self.payloads), (pak.file.payloads_end, 0)]:
            if offset < position:
                raise pak.file.damaged("its payloads overlap")
            padding += (usual := (offset - position) % layout.ALIGNMENT)
            alignment += offset - position - usual
            position = offset + size
        return {
            "header": layout.HEADER.size,
            "table": table,
            "payloads": sum(size for _, size in self.payloads),
            "padding": padding,
            "alignment": alignment,
            "index": pak.file.manifest_offset - pak.file.payloads_end,
            "manifest": pak.size - pak.file.manifest_offset,
            "trailing": self.size - pak.size,
        }


class Build:
    """Opened by any one of its files. A patch stands alone, though its manifest lists its base's chunks."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        given = stack.enter_context(Pak(path))
        base = path if given.base else base_of(path)
        chunks = [] if given.base else published_chunks(base)
        self.files: list[PakFile] = []
        self.left_out: list[str] = []
        for chunk in ("", *(name for name in chunks if "/" not in name)):
            if (member := chunk_path(base, chunk)) == path:
                self.given = PakFile(given, chunk)
                self.files.append(self.given)
                continue
            try:
                self.files.append(PakFile(stack.enter_context(Pak(member)), chunk))
            except PakError:
                self.left_out.append(member.name)
        self.assets = [asset for file in self.files for asset in file.assets]
        self.by_uuid = {asset.record.uuid: asset for asset in self.assets}
        self.size = sum(file.size for file in self.files)

    def count_payloads(self, other: "Build | None") -> None:
        """Counts each payload under one of its assets.

        The one that is most alike in the other build is chosen, so that a twin that comes or goes moves no bytes.
        """

        def likeness(asset: Asset) -> tuple[bool, bool]:
            match = other.by_uuid.get(asset.record.uuid) if other else None
            if not match or match.file.chunk != asset.file.chunk:
                return False, False
            return True, match.record.stored_sha256 == asset.record.stored_sha256

        for file in self.files:
            for twins in file.payloads.values():
                owner = max(twins, key=likeness) if len(twins) > 1 else twins[0]
                owner.counted = owner.entry.stored_size

    def parts(self) -> dict[str, int]:
        totals = Counter[str]()
        for file in self.files:
            totals.update(file.parts())
        return dict(totals)
