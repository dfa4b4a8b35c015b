"""Turns a cooked plan into paks, and publishes those that differ from what is on disk."""

import contextlib
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace

from cook_rules.core.errors import WARNING, Problem
from cook_rules.core.outputs import MANIFEST_SUFFIX, manifest_path, overlay_path
from cook_rules.core.request import Request
from cook_rules.core.toolchain import file_stamp
from cook_rules.planning.assets import Asset
from cook_rules.planning.chunks import BASE, assign_chunks
from cook_rules.planning.plan import Plan
from cook_rules.storage.store import BlobReader, Store, Stored
from pakformat import Pak, PakError, layout
from pakformat.chunks import chunk_path, published_chunks
from pakformat.compression import decompress
from pakformat.manifest import Manifest, Record
from pakformat.publish import Chunks, publish, require_space
from pakformat.stored import StoredBytes
from pakformat.unindexed import EXTENSIONS, payload_extension
from pakformat.writer import DamagedPayload, PakImage

Stamps = dict[str, list[int]]


def make_record(asset: Asset, stored: Stored) -> Record:
    blob, game_type = stored[1], asset.file.importer.game_type
    extension = EXTENSIONS.get(asset.kind) or (
        game_type.payload_extension if game_type else payload_extension(asset.kind, asset.path)
    )
    dependencies = [link.uuid for link in asset.links] if asset.links else ()
    if len(dependencies) > 1 and asset.kind != "mesh":  # a mesh's are its material slots, in order
        dependencies = list(dict.fromkeys(dependencies))
    return Record(
        asset.uuid,
        0,
        blob.size,
        asset.file.sha256,
        asset.kind,
        asset.path,
        dependencies,
        extension,
        blob.flags,
        blob.decoded_size,
        blob.crc32,
        blob.sha256,
        asset.root,
    )


class PakSet:
    """The base pak and its chunks, laid out and not yet written."""

    def __init__(
        self,
        request: Request,
        groups: dict[str, list[Record]],
        stored: list[Stored],
        kept: dict[str, StoredBytes],
    ) -> None:
        """By chunk: its records, and the old pak that supplies any that are not among `stored`."""
        self._target, options = Path(request.target), request.options
        self._stored = {pair[1].sha256: pair for pair in stored}
        self._kept = {chunk_path(self._target, chunk).name: old for chunk, old in kept.items()}
        self.images: dict[str, PakImage] = {}
        for chunk in sorted(groups, reverse=True):  # the base, which lists the chunks, is published last
            manifest = Manifest(
                version=layout.VERSION,
                platform=options.platform,
                stamp=options.stamp,
                partial=bool(options.filter),
                chunks=[] if chunk else sorted(filter(None, groups)),
                records=groups[chunk],
            )
            self.images[chunk_path(self._target, chunk).name] = PakImage(manifest)
        self.assets = sum(map(len, groups.values()))
        self.size = self.images[self._target.name].size
        fingerprints = "".join(image.manifest.fingerprint for image in self.images.values())
        self.signature = hashlib.sha256(fingerprints.encode()).hexdigest()

    def outdated(self, stamps: Stamps) -> list[Path]:
        """The files that need writing. One that still has the stamp that we gave it is not read again."""
        files = []
        for name, image in self.images.items():
            pak = self._target.with_name(name)
            current = _fingerprint(pak) == image.manifest.fingerprint
            current = current and (stamps.get(name) == file_stamp(pak) or image.is_at(pak))
            files += [] if current else [pak]
            if not current or not _holds(manifest_path(pak), image.text):
                files.append(manifest_path(pak))
        return files

    def publish(self, store: Store, stamps: Stamps, poll: Callable[[], None]) -> Stamps:
        outdated = self.outdated(stamps)
        names = [name for pak in self.images for name in (pak, pak + MANIFEST_SUFFIX)]
        sizes = [size for image in self.images.values() for size in (image.size, len(image.text))]
        needed = dict(zip(names, sizes, strict=True))
        require_space(self._target, sum(needed[file.name] for file in outdated))
        for file in outdated:
            if file.name in self.images:
                self._write(file, store, poll)
            else:
                publish(file, [self.images[file.name.removesuffix(MANIFEST_SUFFIX)].text], needed[file.name])
        for name in stamps.keys() - needed.keys():  # chunks that no rule names any more
            self._target.with_name(name).unlink(missing_ok=True)
        overlay_path(self._target).unlink(missing_ok=True)
        return {
            name: file_stamp(self._target.with_name(name))
            for name in (*names, overlay_path(self._target).name)
        }

    def _write(self, file: Path, store: Store, poll: Callable[[], None]) -> None:
        with (
            BlobReader(store) as reader,
            contextlib.closing(self._kept.get(file.name) or StoredBytes()) as old,
        ):

            def supply(record: Record) -> Chunks:
                stored = self._stored.get(record.stored_sha256)
                return reader.read(*stored) if stored else old(record)

            # Windows cannot replace a file that we still have open.
            self.images[file.name].write(file, supply, lambda _: old.close(), poll)


def lay_out_paks(request: Request, plan: Plan, blobs: dict[str, Stored], problems: list[Problem]) -> PakSet:
    stored = [blobs[asset.key] for asset in plan.assets]
    records = list(map(make_record, plan.assets, stored))
    groups: dict[str, list[Record]] = {BASE: records}
    if chunk_of := assign_chunks(plan.order):
        groups = {BASE: []}
        for asset, record in zip(plan.assets, records, strict=True):
            groups.setdefault(chunk_of.get(asset, BASE), []).append(record)
    kept = {}
    if kinds := request.options.filter:
        taken = {name for record in records for name in (record.uuid, record.path.casefold())}
        for chunk, pak in _sound_old_paks(request, problems):
            kept[chunk] = StoredBytes(pak)
            for record in pak.manifest.records:
                if (
                    record.kind not in kinds
                    and record.uuid not in taken
                    and record.path.casefold() not in taken
                ):
                    groups.setdefault(chunk, []).append(record)
    return PakSet(request, groups, stored, kept)


def amend_paks(request: Request, assets: list[Asset], blobs: dict[str, Stored]) -> PakSet:
    """The published paks, with new records for these assets."""
    stored = [blobs[asset.key] for asset in assets]
    changed = {record.uuid: record for record in map(make_record, assets, stored)}
    groups, kept, chunks = {}, {}, [BASE]
    for chunk in chunks:
        with Pak(chunk_path(Path(request.target), chunk)) as pak:
            kept[chunk], records = StoredBytes(pak), pak.manifest.records
            groups[chunk] = [
                replace(changed[r.uuid], root=r.root) if r.uuid in changed else r for r in records
            ]
            chunks += pak.manifest.chunks
    return PakSet(request, groups, stored, kept)


def _sound_old_paks(request: Request, problems: list[Problem]) -> Iterator[tuple[str, Pak]]:
    for chunk in (BASE, *published_chunks(Path(request.target))):
        if (path := chunk_path(Path(request.target), chunk)).exists():
            try:
                with Pak(path, platform=request.options.platform) as pak:
                    if pak.fingerprint and pak.manifest:
                        yield chunk, pak
            except PakError:
                message = "it is damaged or for another platform, so none of it is kept; cook without filter"
                problems.append(Problem(str(path), message, WARNING))


class BareFile:
    """One asset's payload as a file of its own. It answers as a PakSet does."""

    def __init__(self, request: Request, plan: Plan, blobs: dict[str, Stored], store: Store) -> None:
        self._target = Path(request.target)
        name, blob = stored = blobs[plan.assets[0].key]
        with BlobReader(store) as reader:
            if not reader.is_sound(name, blob):
                raise DamagedPayload(make_record(plan.assets[0], stored))
            self._payload = decompress(b"".join(reader.read(name, blob)), blob.flags, blob.decoded_size)
        self.images: dict[str, PakImage] = {}
        self.assets, self.size, self.signature = (
            1,
            len(self._payload),
            hashlib.sha256(self._payload).hexdigest(),
        )

    def outdated(self, stamps: Stamps) -> list[Path]:
        return [] if _holds(self._target, self._payload) else [self._target]

    def publish(self, store: Store, stamps: Stamps, poll: Callable[[], None]) -> Stamps:
        for file in self.outdated(stamps):
            publish(file, [self._payload], self.size)
        return {self._target.name: file_stamp(self._target)}


def _fingerprint(path: Path) -> str:
    try:
        with Pak(path) as pak:
            return pak.fingerprint
    except PakError:
        return ""


def _holds(path: Path, data: bytes) -> bool:
    return file_stamp(path)[:1] == [len(data)] and path.read_bytes() == data
