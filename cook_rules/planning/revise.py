"""Brings a plan up to date after a few files were saved, without planning the whole project again.

That is sound only while the graph keeps its shape. For any other change, it says so and gives up.
"""

from msgspec.structs import replace

from cook_rules.core.errors import CookError
from cook_rules.core.scan import Scan
from cook_rules.planning.assets import Asset
from cook_rules.planning.implied import grid_exponent
from cook_rules.planning.plan import Plan, assign_key
from cook_rules.planning.survey import Survey


class Reviser:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        tree = plan.catalog.tree
        self._paths = {tree.disk_path(path): path for path in plan.catalog.files}
        self._scans = {path: file.scan for path, file in plan.catalog.files.items()}
        self._readers: dict[str, list[str]] = {}
        for file in plan.catalog.files.values():
            for read in file.scan.reads:
                self._readers.setdefault(read.path, []).append(file.path)
        self._rank = {asset: number for number, asset in enumerate(plan.order)}
        self._wanted = set(plan.assets)
        self._by_file: dict[str, list[Asset]] = {}
        self._users: dict[Asset, list[Asset]] = {}
        for asset in plan.order:
            self._by_file.setdefault(asset.file.path, []).append(asset)
            for link in asset.links:
                self._users.setdefault(link, []).append(asset)

    def revise(self, survey: Survey, saved: set[str]) -> list[Asset] | None:
        """The wanted assets whose keys may have changed, in order. None if the plan is now of no use."""
        if not all(disk_path in self._paths for disk_path in saved):  # a sidecar or cook.toml
            return None
        catalog = self.plan.catalog
        edited = [self._paths[disk_path] for disk_path in saved]
        paths = sorted({*edited, *(reader for path in edited for reader in self._readers.get(path, ()))})
        catalog.index.look_again(edited, survey)
        catalog.broken.difference_update(paths)
        catalog.load(paths)
        for path in sorted(catalog.broken.intersection(paths)):
            # Most likely a save that is not finished. The plan stays, for when it is.
            problem = catalog.problems[path][-1]
            raise CookError(problem.message, file=problem.file, line=problem.line)
        if any(shape_of(catalog.files[path].scan) != shape_of(self._scans[path]) for path in paths):
            return None
        touched = set()
        for path in paths:
            file = catalog.files[path]
            parts = {part.name: part for part in file.scan.parts}
            for asset in self._by_file.get(path, ()):
                asset.file, asset.part = file, parts[asset.part.name]
                touched.add(asset)
        pending = list(touched)
        while pending:
            users = set(self._users.get(pending.pop(), ())) - touched
            touched |= users
            pending += users
        order = sorted(touched, key=self._rank.__getitem__)
        for asset in order:
            if asset.recipe:
                assign_key(asset)
        return [asset for asset in order if asset in self._wanted]


def shape_of(scan: Scan) -> Scan:
    parts = tuple(
        replace(part, digest="", cost=0, memory=0, extent=grid_exponent(part.extent)) for part in scan.parts
    )
    return replace(scan, parts=parts, reads=tuple(replace(read, sha256="") for read in scan.reads))
