"""The assets of a catalog: their identities, and the links between them."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import msgspec

from cook_rules.core.errors import FAILED, WARNING, Misconfigured, Problem, nearest, problem_from
from cook_rules.core.paths import UUID_PATTERN, normalize
from cook_rules.core.scan import Reference, ScannedPart
from cook_rules.planning.catalog import Catalog, File

if TYPE_CHECKING:
    from cook_rules.planning.settings_resolver import Chosen, Pairs, Recipe

# RFC 4122's namespace for URLs. Released paks hold UUIDs made with it, so it never changes.
_PATH_NAMESPACE = "6ba7b811-9dad-11d1-80b4-00c04fd430c8"
_ACCEPTS = {"model": ("mesh", "scene")}


class Asset(msgspec.Struct, eq=False, gc=False):
    uuid: str
    path: str
    kind: str
    file: File
    part: ScannedPart
    chosen: "Chosen"
    links: "Sequence[Asset]" = ()  # one for each reference
    implied: "Pairs" = ()
    recipe: "Recipe | None" = None
    key: str = ""  # stays empty if the asset cannot be cooked
    root: str = ""

    @property
    def is_linked(self) -> bool:
        return len(self.links) == len(self.part.references)


def uuid5(namespace: str, name: str) -> str:
    """As `uuid.uuid5`, in a third of the time."""
    text = hashlib.sha1(bytes.fromhex(namespace.replace("-", "")) + name.encode()).hexdigest()
    return (
        f"{text[:8]}-{text[8:12]}-5{text[13:16]}-{'89ab'[int(text[16], 16) & 3]}{text[17:20]}-{text[20:32]}"
    )


def path_uuid(path: str) -> str:
    return uuid5(_PATH_NAMESPACE, path)


class AssetGraph:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.by_path: dict[str, Asset] = {}
        self.by_uuid: dict[str, Asset] = {}
        # Files that failed to scan, by the assets that refer to them.
        self.needs_broken: dict[Asset, list[str]] = {}
        self.problems: dict[Asset, list[Problem]] = {}
        for path in sorted(catalog.files):
            self._add_file(catalog.files[path])
        for asset in self.by_path.values():
            if asset.part.references:
                self._link(asset)

    def add(self, asset: Asset) -> None:
        first = self.by_uuid.setdefault(asset.uuid, asset)
        twin = self.by_path.setdefault(asset.path, asset)
        if first is twin is asset:
            return
        # The parts of a copied model clash too, but one message is enough.
        if first is not asset and not (asset.part.name and first.part.name and not asset.part.uuid):
            cure = "delete the copy's sidecar, or give one of them a new UUID"
            self._clash(asset, first, f"the UUID {asset.uuid}; {cure}")
        elif twin is not asset:
            self._clash(asset, twin, f"the path {asset.path}; rename one of them")

    def report(self, asset: Asset, problem: Problem) -> None:
        self.problems.setdefault(asset, []).append(problem)

    def _clash(self, asset: Asset, other: Asset, what: str) -> None:
        message = f"it and {other.file.path} both have {what}"
        for path in (asset.file.path, other.file.path):
            self.catalog.report(path, Problem(self.catalog.on_disk(asset.file.path), message, FAILED))

    def _add_file(self, file: File) -> None:
        parts, sidecar = file.scan.parts, file.sidecar
        declared = parts[0].uuid
        if sidecar and declared and sidecar.uuid != declared:
            message = f"it holds the UUID {declared}, but its sidecar says {sidecar.uuid}; make them agree"
            self.catalog.report(file.path, Problem(self.catalog.on_disk(file.path), message))
        uuid = declared or (sidecar.uuid if sidecar else path_uuid(file.path))
        self.add(Asset(uuid, file.path, parts[0].kind, file, parts[0], file.chosen))
        for part in parts[1:]:
            path = f"{file.path}#{part.name}"
            chosen = self.catalog.settings.chosen(file.path, path, sidecar.settings if sidecar else ())
            self.add(Asset(part.uuid or uuid5(uuid, part.name), path, part.kind, file, part, chosen))

    def _link(self, asset: Asset) -> None:
        links = []
        for reference in asset.part.references:
            target = self.by_path.get(reference.target) or self.by_uuid.get(reference.target)
            try:
                target = target or self._search(asset, reference)
                if (
                    target
                    and reference.kind
                    and target.kind not in _ACCEPTS.get(reference.kind, (reference.kind,))
                ):
                    raise Misconfigured(
                        f"it uses {target.path} as a {reference.kind}, but that is a {target.kind}; "
                        "correct the reference"
                    )
            except Misconfigured as error:
                self.report(asset, problem_from(error, self.catalog.on_disk(reference.lookup.base)))
            else:
                links += [target] if target else []
        asset.links = links

    def _search(self, asset: Asset, reference: Reference) -> Asset | None:
        """For a reference that is not spelled exactly. None if what it names is known to be broken."""
        catalog, lookup = self.catalog, reference.lookup
        if UUID_PATTERN.fullmatch(reference.target):
            if owner := self._broken_owner(reference.target):
                self.needs_broken.setdefault(asset, []).append(owner)
                return None
            raise Misconfigured(
                f"it refers to the UUID {reference.target}, which no asset has; "
                "restore that asset and its sidecar, or correct the reference"
            )
        path, name, warning = catalog.split_reference(lookup)
        if path in catalog.broken:
            self.needs_broken.setdefault(asset, []).append(path)
            return None
        if path not in catalog.files:
            raise Misconfigured(f"it refers to {path}, which is no asset; correct the reference")
        names = {part.name.casefold(): part.name for part in catalog.files[path].scan.parts}
        if (found := names.get(normalize(name).casefold())) is None:
            meant = nearest(name, names.values()) or "the whole file"
            raise Misconfigured(
                f"it refers to {lookup.text}, but {path} has no such part; did you mean {meant}?"
            )
        if warning:
            self.report(asset, Problem(catalog.on_disk(lookup.base), warning, WARNING))
        return self.by_path[f"{path}#{found}" if found else path]

    def _broken_owner(self, uuid: str) -> str | None:
        catalog = self.catalog
        for path in catalog.broken:
            state = catalog.index.states.get(catalog.tree.folded.get(path.casefold() + ".meta", ""))
            if uuid == (state.sidecar.uuid if state and state.sidecar else path_uuid(path)):
                return path
        return None


def dependency_order(seeds: Iterable[Asset]) -> tuple[list[Asset], list[list[Asset]]]:
    """All that the seeds reach, each after its links, and any cycles. No recursion: chains can be deep."""
    order: list[Asset] = []
    cycles: list[list[Asset]] = []
    finished: dict[Asset, bool] = {}
    for seed in seeds:
        if seed in finished:
            continue
        finished[seed] = not seed.links
        if not seed.links:
            order.append(seed)
            continue
        trail, pending = [seed], [iter(seed.links)]
        while trail:
            for link in pending[-1]:
                if link not in finished:
                    finished[link] = False
                    trail.append(link)
                    pending.append(iter(link.links))
                    break
                if not finished[link] and len(cycles) < 20:
                    cycles.append([*trail[trail.index(link) :], link])
            else:
                pending.pop()
                finished[trail[-1]] = True
                order.append(trail.pop())
    return order, cycles
