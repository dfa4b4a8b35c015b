"""The facts behind the report, and the form in which `--json` prints them."""

from collections.abc import Collection

from zpkg_tools.describe import Facts, describe_entry, describe_pak
from zpkg_tools.report.build import Build
from zpkg_tools.report.changes import Comparison
from zpkg_tools.report.contents import Contents, read_contents
from zpkg_tools.report.languages import language_facts
from zpkg_tools.report.pak_file import Asset
from zpkg_tools.report.pictures import choose_sides


class Report:
    def __init__(self, build: Build, older: Build | None, with_pictures: bool) -> None:
        self.build, self.older = build, older
        self.comparison: Comparison | None = None
        # All that a patch does not carry would seem to have been removed.
        if older and bool(older.given.pak.base) == bool(build.given.pak.base):
            for one, other in ((build, older), (older, build)):
                one.recognise_lone_chunk(other)
            for one, other in ((build, older), (older, build)):
                one.count_payloads(other)
            self.comparison = Comparison(older, build)
        else:
            build.count_payloads(None)
        changes = self.comparison.changes if self.comparison else []
        self.changes = {change.now or change.was: change for change in changes}
        self.former = [change.was for change in changes if change.was and not change.now]
        self._sides = choose_sides([*build.assets, *self.former]) if with_pictures else {}
        self._contents: dict[tuple[str, str, str, str], Contents] = {}

    def contents(self, asset: Asset) -> Contents:
        """Twins are read once. Another file's copy is read too, as one of the two may be damaged."""
        payload, entry = asset.record.stored_sha256, asset.entry
        key = (asset.file.pak.path, payload, asset.entry.kind, entry.extension)
        if not (found := self._contents.get(key)):
            found = self._contents[key] = read_contents(asset, self._sides.get(payload, 0))
        return found

    def warnings(self) -> list[str]:
        lines = []
        if self.build.left_out:
            effect = "neither counted nor compared" if self.comparison else "not counted"
            lines.append(_left_out(self.build.left_out.values(), effect))
        if self.comparison and (left_out := self.comparison.older.left_out):
            lines.append("the older " + _left_out(left_out.values(), "not compared"))
        if self.older and not self.comparison:
            lines.append(
                "a patch and a whole pak are not compared; use `zpkg apply`, and report on its result"
            )
        if unread := [asset.entry.path for asset in self.build.assets if self.contents(asset).fault]:
            lines.append(f"{_first_of(unread, 1)} cannot be read; `zpkg verify` names all that is damaged")
        return lines

    def facts(self) -> Facts:
        """`build` and `changes` cover the base and its chunks. The other keys list only the given files' assets."""
        given, build = self.build.given, self.build
        other_assets = [self._asset(a) for file in build.files if file is not given for a in file.assets]
        facts: Facts = {
            "pak": describe_pak(given.pak),
            "assets": list(map(self._asset, given.assets)),
            "build": build.facts() | {"other_assets": other_assets},
        }
        if languages := language_facts(build.assets):
            facts["languages"] = languages
        if self.older:
            removed = [a for a in self.former if a.file is self.older.given and self._group(a) == "removed"]
            removed.sort(key=lambda asset: asset.record.uuid)
            facts["older"] = describe_pak(self.older.given.pak)
            facts["removed"] = [describe_entry(asset.entry) for asset in removed]
        if self.comparison:
            facts["changes"] = self.comparison.facts()
        return facts

    def _group(self, asset: Asset) -> str:
        return change.group if (change := self.changes.get(asset)) else ""

    def _asset(self, asset: Asset) -> Facts:
        entry, record, contents = asset.entry, asset.record, self.contents(asset)
        twins = asset.file.payloads.get((entry.offset, entry.stored_size), [asset])
        return describe_entry(entry) | {
            "format": contents.format,
            "gpu_size": contents.gpu_size,
            "shared": twins[0] is not asset,
            "file": asset.file.name,
            "counted_size": asset.counted,
            "stored_sha256": record.stored_sha256,
            "details": contents.details,
            "dependencies": record.dependencies,
            **({"root": record.root} if record.root else {}),
            **({"unused": True} if asset in self.build.unused else {}),
            **({"decisions": record.decisions} if record.decisions else {}),
            **({"fault": contents.fault} if contents.fault else {}),
            **(self._growth(asset, self.older) if self.older else {}),
        }

    def _growth(self, asset: Asset, older: Build) -> Facts:
        """By stored size, with each twin in full."""
        if was := older.by_uuid.get(asset.record.uuid):
            return {"growth": asset.entry.stored_size - was.entry.stored_size, "new": False}
        is_new = not older.left_out
        return {"growth": asset.entry.stored_size if is_new else 0, "new": is_new}


def _left_out(names: Collection[str], effect: str) -> str:
    verb, owner, cure = ("is", "its", "an intact one") if len(names) == 1 else ("are", "their", "intact ones")
    cause = f"{_first_of(names, 3)} {verb} missing, damaged or of another build"
    return f"{cause}, so {owner} assets are {effect}; put {cure} beside the base"


def _first_of(names: Collection[str], count: int) -> str:
    return ", ".join(list(names)[:count]) + (
        f" and {len(names) - count:,} more" if len(names) > count else ""
    )
