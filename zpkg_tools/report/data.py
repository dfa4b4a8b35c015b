"""The facts behind the report, and the form in which `--json` prints them."""

from zpkg_tools.describe import Facts, describe_entry, describe_pak
from zpkg_tools.report.build import Asset, Build
from zpkg_tools.report.changes import GROUPS, Change, find_changes
from zpkg_tools.report.contents import Contents, read_contents
from zpkg_tools.report.pictures import choose_sides


class Report:
    def __init__(self, build: Build, older: Build | None, with_pictures: bool) -> None:
        self.build, self.older = build, older
        # All that a patch does not carry would seem to have been removed.
        is_comparable = older and bool(older.given.pak.base) == bool(build.given.pak.base)
        self.compared = older if is_comparable else None
        build.count_payloads(self.compared)
        self.changes: list[Change] = []
        if self.compared:
            self.compared.count_payloads(build)
            self.changes = find_changes(self.compared, build)
        self.removed = [change.was for change in self.changes if change.was and not change.now]
        self._sides = choose_sides([*build.assets, *self.removed]) if with_pictures else {}
        self._contents: dict[tuple[str, str, str, str], Contents] = {}

    def contents(self, asset: Asset) -> Contents:
        """Twins are read once. Another file's copy is read too, as one of the two may be damaged."""
        payload, entry = asset.record.stored_sha256, asset.entry
        key = (asset.file.pak.path, payload, asset.entry.kind, entry.extension)
        if not (found := self._contents.get(key)):
            found = self._contents[key] = read_contents(asset, self._sides.get(payload, 0))
        return found

    def warnings(self) -> list[str]:
        lines = [
            f"{name} is missing or damaged, so its bytes are left out; put an intact one beside the base"
            for name in self.build.left_out
        ]
        lines += [
            f"the older {name} is missing or damaged, so its assets count as added; put an intact one beside its base"
            for name in (self.compared.left_out if self.compared else ())
        ]
        if self.older and not self.compared:
            lines.append(
                "a patch and a whole pak are not compared; use `zpkg apply`, and report on its result"
            )
        if unread := [asset for asset in self.build.assets if self.contents(asset).fault]:
            others = f" and {len(unread) - 1:,} more" if len(unread) > 1 else ""
            lines.append(
                f"{unread[0].entry.path}{others} cannot be read; `zpkg verify` names all that is damaged"
            )
        return lines

    def facts(self) -> Facts:
        """`build` and `changes` cover the base and its chunks. The other keys are of the given files alone."""
        given, build = self.build.given, self.build
        other_assets = [self._asset(a) for file in build.files if file is not given for a in file.assets]
        facts: Facts = {
            "pak": describe_pak(given.pak),
            "assets": list(map(self._asset, given.assets)),
            "build": describe_build(build) | {"other_assets": other_assets},
        }
        if self.older:
            before = {asset.record.uuid: asset.entry for asset in self.older.given.assets}
            for asset in facts["assets"]:
                was = before.pop(asset["uuid"], None)
                asset |= {"growth": asset["stored_size"] - (was.stored_size if was else 0), "new": not was}
            removed = [describe_entry(before[uuid]) for uuid in sorted(before)]
            facts |= {"older": describe_pak(self.older.given.pak), "removed": removed}
        if self.compared:
            facts["changes"] = self._changes(self.compared)
        return facts

    def _asset(self, asset: Asset) -> Facts:
        entry, contents = asset.entry, self.contents(asset)
        twins = asset.file.payloads.get((entry.offset, entry.stored_size), [asset])
        return describe_entry(entry) | {
            "format": contents.format,
            "gpu_size": contents.gpu_size,
            "shared": twins[0] is not asset,
            "file": asset.file.name,
            "counted_size": asset.counted,
            "stored_sha256": asset.record.stored_sha256,
            "details": contents.details,
            "dependencies": asset.record.dependencies,
            **({"root": asset.record.root} if asset.record.root else {}),
            **({"fault": contents.fault} if contents.fault else {}),
        }

    def _changes(self, older: Build) -> Facts:
        groups: Facts = {group: {"growth": 0, "assets": []} for group in GROUPS}
        for group, was, now, growth in self.changes:
            asset = now or was
            assert asset
            groups[group]["growth"] += growth
            row = {"uuid": asset.record.uuid, "path": asset.entry.path, "growth": growth}
            groups[group]["assets"].append(row)
        before = older.parts()
        parts = {part: size - before[part] for part, size in self.build.parts().items()}
        growth = self.build.size - older.size
        return {"older": describe_build(older), "growth": growth, "parts": parts, **groups}


def describe_build(build: Build) -> Facts:
    files = [
        {"name": f.name, "chunk": f.chunk, "assets": len(f.assets), "size": f.size, "parts": f.parts()}
        for f in build.files
    ]
    return {"size": build.size, "parts": build.parts(), "files": files, "left_out": build.left_out}
