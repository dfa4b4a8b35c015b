"""Facts about a pak and its assets, for `zpkg list`, `info` and `report`."""

from collections import Counter
from typing import Any

from pakformat import Entry, Pak
from pakformat.container import layout

Facts = dict[str, Any]


def describe_entry(entry: Entry) -> Facts:
    return {
        "uuid": str(entry.uuid),
        "path": entry.path,
        "kind": entry.kind,
        "name": entry.name,
        "offset": entry.offset,
        "stored_size": entry.stored_size,
        "size": entry.size,
        "compression": layout.CODECS.get(layout.codec_flag(entry.flags), "unknown"),
        **({"streamed": True} if entry.flags & layout.BLOCKS else {}),
        **({"changed_blocks_only": True} if entry.flags & layout.BORROWS else {}),
    }


def describe_pak(pak: Pak) -> Facts:
    entries = list(pak)
    stored, decoded = sum(entry.stored_size for entry in entries), sum(entry.size for entry in entries)
    distinct = sum(size for _, size in {(entry.offset, entry.stored_size) for entry in entries})
    return {
        "version": layout.VERSION,
        "platform": pak.platform,
        "stamp": pak.stamp,
        "fingerprint": pak.fingerprint,
        "partial": pak.partial,
        **({"patches": pak.base, "removals": len(pak.index.removals)} if pak.base else {}),
        "chunks": pak.manifest.chunks,
        "assets": len(entries),
        "kinds": dict(sorted(Counter(entry.kind for entry in entries).items())),
        "size": pak.size,
        "decoded_size": decoded,
        "saved_by_compression": decoded - stored,
        "saved_by_sharing": stored - distinct,
    }


def describe_payload(kind: str, payload: bytes) -> Facts:
    from zpkg_tools import payload_facts  # it loads numpy, which `zpkg list` does without

    describe = getattr(payload_facts, f"describe_{kind}", None)
    return describe(payload) if describe else {}
