"""What changed between two builds, asset by asset."""

from typing import NamedTuple

from zpkg_tools.paks.patch import differs
from zpkg_tools.report.build import Asset, Build

GROUPS = ("added", "removed", "grown", "shrunk", "changed")


class Change(NamedTuple):
    group: str
    was: Asset | None
    now: Asset | None
    growth: int  # in counted bytes


def find_changes(older: Build, build: Build) -> list[Change]:
    """Their growths add up to that of the payloads."""
    changes, before = [], older.by_uuid.copy()
    matched = set()
    for now in build.assets:
        if not (was := before.pop(now.record.uuid, None)):
            changes.append(Change("added", None, now, now.counted))
            continue
        matched.add(was)
        growth = now.counted - was.counted
        # A twin grows with its payload, though those bytes are counted under another.
        if direction := growth or now.entry.stored_size - was.entry.stored_size:
            changes.append(Change("grown" if direction > 0 else "shrunk", was, now, growth))
        elif differs(was.record, now.record) or was.file.chunk != now.file.chunk:
            changes.append(Change("changed", was, now, 0))
    removed = [Change("removed", was, None, -was.counted) for was in older.assets if was not in matched]
    return changes + removed
