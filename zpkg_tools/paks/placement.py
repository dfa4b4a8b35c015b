"""Decides where in a pak each payload lies. It follows from the manifest, so a patch can repeat it."""

from operator import attrgetter

from pakformat.container import layout
from pakformat.container.manifest import Manifest, Record


def place_payloads(manifest: Manifest) -> tuple[list[Record], int]:
    """Sets the offsets. Returns the records whose payloads are written, in order, and where those end.

    Path order keeps a folder's assets together on disk. Equal payloads are placed once.
    """
    records = manifest.records
    records.sort(key=attrgetter("path"))
    alignments: dict[str, int] = {}
    for record in filter(attrgetter("align"), records):
        alignments[record.stored_sha256] = max(record.align, alignments.get(record.stored_sha256, 0))
    position = layout.align(layout.table_end(len(records)))
    placed: dict[tuple[str, int], Record] = {}
    for record in _by_roots(records) if manifest.layout == "roots" else records:
        first = placed.setdefault((record.stored_sha256, record.flags), record)
        if first is record:
            if record.stored_sha256 in alignments:
                position = layout.align(position, alignments[record.stored_sha256])
            record.offset = position
            position += (record.size + layout.ALIGNMENT - 1) & -layout.ALIGNMENT
        else:
            record.offset = first.offset
    return list(placed.values()), position


def _by_roots(records: list[Record]) -> list[Record]:
    """Payloads that the same roots reach lie together, so a root is one run, and one for each way it shares."""
    by_uuid = {record.uuid: record for record in records}
    used = {uuid for record in records for uuid in record.dependencies}
    roots = [r.uuid for r in records if r.root == "roots" or (r.dependencies and r.uuid not in used)]
    every_root = set(roots)
    reached_by: dict[str, list[int]] = {}
    for number, root in enumerate(roots):
        seen, pending = {root}, [root]
        while pending:
            record = by_uuid[pending.pop()]
            reached_by.setdefault(record.stored_sha256, []).append(number)
            # A level that names the next one does not own that one's assets.
            fresh = {u for u in record.dependencies if u in by_uuid and u not in seen and u not in every_root}
            seen |= fresh
            pending += fresh
    groups = {payload: sorted(set(numbers)) for payload, numbers in reached_by.items()}
    return sorted(records, key=lambda record: groups.get(record.stored_sha256, [len(roots)]))
