"""Builds the table and the index, which let a runtime mount a pak without parsing JSON."""

from binascii import unhexlify
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, repeat
from operator import attrgetter
from struct import iter_unpack, pack

from zlib_ng.zlib_ng import crc32

from pakformat.container import layout
from pakformat.container.manifest import Manifest
from pakformat.container.names import fold_table
from pakformat.schema.kinds import KINDS

_KIND_CODES = {kind: code for code, kind in enumerate(KINDS)}


def _dependency_list(uuids: Sequence[str]) -> bytes:
    listed = len(uuids).to_bytes(4, "little") + unhexlify("".join(uuids).replace("-", ""))
    return listed + crc32(listed).to_bytes(4, "little")


_NO_DEPENDENCIES = _dependency_list(())


def build_index(
    manifest: Manifest, removals: Sequence[bytes], index_flags: int
) -> tuple[bytes, bytes, layout.Footer]:
    """Returns the table, the index, and a footer that still lacks its offsets and checksums."""
    records = sorted(manifest.records, key=attrgetter("uuid"))
    bits = max(len(records) - 1, 1).bit_length() - 1
    folds = fold_table(map(attrgetter("path"), manifest.records))
    table, details, text = bytearray(), bytearray(), bytearray()
    path_buckets, shift = [], 32 - bits
    # One pass, and no object kept for an entry: a pak may have a million, and memory is what is slow.
    for record in records:
        path, extension = record.path.encode(), record.extension.encode()
        names = b"%b\0%b\0" % (path, extension)
        uuid = unhexlify(record.uuid.replace("-", ""))
        row = layout.ROW.pack(uuid, record.offset, record.size, record.flags, 0)
        kind = _KIND_CODES.get(record.kind, 0)
        detail = layout.DETAIL.pack(
            record.decoded_size, record.crc32, len(text), len(path), len(extension), kind
        )
        table += row
        details += detail + crc32(row + detail + names).to_bytes(4, "little")
        text += names
        if index_flags & layout.LISTS_DEPENDENCIES:
            text += _dependency_list(record.dependencies) if record.dependencies else _NO_DEPENDENCIES
        folded = record.path.translate(folds).encode() if folds else path
        path_buckets.append(crc32(folded.lower()) >> shift)
    uuid_buckets = [start >> shift for (start,) in iter_unpack(">I28x", table)]
    sections: tuple[bytes | bytearray, ...] = (
        details,
        _bucket_starts(uuid_buckets, bits),
        _bucket_starts(path_buckets, bits),
        _words(sorted(range(len(records)), key=path_buckets.__getitem__)),
        _words([code for pair in sorted(folds.items()) for code in pair]),
        *sorted(removals),
        text,
    )
    footer = layout.Footer(
        flags=layout.PARTIAL * manifest.partial | layout.PATCH * bool(manifest.base) | index_flags,
        bucket_bits=bits,
        fold_count=len(folds),
        removal_count=len(removals),
        text_size=len(text),
        fingerprint=bytes.fromhex(manifest.fingerprint),
        base=bytes.fromhex(manifest.base),
        platform=manifest.platform.encode(),
        stamp=manifest.stamp.encode(),
    )
    return bytes(table), b"".join(sections), footer


def footer_crc(header: bytes, footer: bytes) -> int:
    """Leaves the magic out, so that a footer with a damaged magic is not taken for no footer."""
    return crc32(footer[len(layout.FOOTER_MAGIC) : -4], crc32(header))


def _bucket_starts(buckets: list[int], bits: int) -> bytes:
    return _words([0, *accumulate(map(Counter(buckets).get, range(1 << bits), repeat(0)))])


def _words(values: list[int]) -> bytes:
    return pack(f"<{len(values)}I", *values)
