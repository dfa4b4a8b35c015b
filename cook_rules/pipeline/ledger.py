"""Lets a large project plan only the neighbourhood of the files that were edited.

After a full cook, the ledger records each file's stamp, its neighbours, and how its assets were wired. When
only the contents of files have changed since, the ordinary planner runs on those files, their users, and
all that these reach. If every scan keeps its shape and every asset its UUID, recipe and links, the keys
are the full plan's, and no other asset can have changed. At any doubt, the whole project is planned.
"""

import hashlib
import marshal
import os
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from cook_rules.core.errors import Problem
from cook_rules.core.request import Request
from cook_rules.core.toolchain import file_stamp
from cook_rules.pipeline.receipt import Outcome, private_file, setup_digest
from cook_rules.planning.assets import Asset
from cook_rules.planning.file_index import FileState
from cook_rules.planning.plan import Plan
from cook_rules.planning.revise import shape_of
from cook_rules.planning.sidecar import SUFFIX
from cook_rules.planning.survey import CONFIG_NAME, LARGE_PROJECT, UNREADABLE, Stamp, Survey
from cook_rules.planning.tree import asset_path
from cook_rules.storage.checked_file import load_checked, save_checked

_MAX_SHARE = 0.25  # of the files; above it, planning everything is as quick


class _Entry(msgspec.Struct, array_like=True, gc=False):
    name: str  # in the folder's listing
    state: FileState
    needs: list[str]
    users: list[str]
    wiring: dict[str, str]  # for each of its assets that is in the pak


class _Ledger(msgspec.Struct, array_like=True):
    setup: str
    listing: bytes
    outputs: dict[str, list[int]]
    warnings: list[Problem]
    segments: set[str]
    entries: dict[str, msgspec.Raw]  # by path; only the neighbourhood's are ever decoded


def _applies(request: Request, survey: Survey) -> bool:
    given, *others = request.inputs
    is_one_tree = not (others or given.file or given.generated or request.options.filter)
    return is_one_tree and len(survey.listings[given.folder]) > LARGE_PROJECT


def _wiring(asset: Asset) -> str:
    assert asset.recipe
    text = " ".join([asset.uuid, asset.recipe.digest, *[link.uuid for link in asset.links]])
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _settled(survey: Survey, folder: str) -> bytes:
    """A stamp too young to trust is blanked, and so counts as an edit next time."""
    listing = survey.listings[folder]
    young = dict.fromkeys(survey.unsettled(folder), UNREADABLE)
    return marshal.dumps(listing | young if young else listing, 2)  # version 2 looks for no shared objects


def save_ledger(request: Request, survey: Survey, plan: Plan, outcome: Outcome, segments: set[str]) -> None:
    if not _applies(request, survey):
        return
    catalog, folder = plan.catalog, request.inputs[0].folder
    start = len(folder + os.sep)
    entries = {
        p: _Entry(catalog.tree.disk_path(p)[start:], s, [], [], {}) for p, s in catalog.index.states.items()
    }
    for path, file in catalog.files.items():
        entries[path].needs += [read.path for read in file.scan.reads if read.path]
        if file.sidecar:
            entries[path].needs.append(catalog.tree.folded[path.casefold() + SUFFIX])
    for asset in plan.order:
        entry = entries[asset.file.path]
        entry.wiring[asset.path] = _wiring(asset)
        entry.needs += [link.file.path for link in asset.links if link.file is not asset.file]
    for path, entry in entries.items():
        for need in entry.needs:
            entries[need].users.append(path)
    encoded = dict(zip(entries, map(msgspec.Raw, map(msgspec.msgpack.encode, entries.values())), strict=True))
    setup = setup_digest(request)
    ledger = _Ledger(setup, _settled(survey, folder), outcome.outputs, outcome.warnings, segments, encoded)
    save_checked(private_file(request, "ledger"), ledger)


class Neighbourhood:
    """The edited files and their users, and all that these need, as a small project of its own."""

    def __init__(self, request: Request, survey: Survey, ledger: _Ledger, edited: list[str]) -> None:
        self._request, self._survey, self._ledger = request, survey, ledger
        self._entries: dict[str, _Entry] = {}
        self._affected = self._closure(edited, lambda entry: entry.users)
        self._closure(self._affected, lambda entry: entry.needs)
        self._scans = {path: entry.state.scan for path, entry in self._entries.items()}
        given = request.inputs[0]
        listing = survey.listings[given.folder]
        names = [entry.name for entry in self._entries.values()]
        names += [name for name in listing if len(name) == len(CONFIG_NAME) and name.lower() == CONFIG_NAME]
        wanted = (self._entries[path] for path in sorted(self._affected))
        inputs = tuple(given._replace(file=entry.name) for entry in wanted if entry.wiring)
        self.is_worthwhile = bool(inputs) and len(names) <= _MAX_SHARE * len(listing)
        self.request = request._replace(inputs=inputs)
        self.survey = survey._replace(listings={given.folder: {name: listing[name] for name in names}})
        self.states = {path: entry.state for path, entry in self._entries.items()}
        self.outputs, self.segments = ledger.outputs, ledger.segments

    def changed_assets(self, plan: Plan) -> list[Asset] | None:
        """The assets whose records may differ. None unless the plan is shown to be part of the full one."""
        if plan.catalog.broken or any(problem.exit_code for problem in plan.problems):
            return None
        for path, before in self._scans.items():
            now = self.states[path].scan if path in self.states else None
            if path not in self.states or (now and shape_of(now)) != (before and shape_of(before)):
                return None
        if any(self._entries[a.file.path].wiring.get(a.path) != _wiring(a) for a in plan.order):
            return None
        assets = [asset for asset in plan.order if asset.file.path in self._affected]
        return assets if len(assets) == sum(len(self._entries[p].wiring) for p in self._affected) else None

    def other_warnings(self, plan: Plan) -> list[Problem]:
        """Those about the affected files are found again, or have been mended."""
        affected = {plan.catalog.on_disk(path) for path in self._affected}
        return [warning for warning in self._ledger.warnings if warning.file not in affected]

    def save(self, outcome: Outcome, segments: set[str]) -> None:
        ledger = self._ledger
        for path, entry in self._entries.items():
            entry.state = self.states[path]
            ledger.entries[path] = msgspec.Raw(msgspec.msgpack.encode(entry))
        ledger.listing = _settled(self._survey, self._request.inputs[0].folder)
        ledger.outputs, ledger.warnings = outcome.outputs, outcome.warnings
        ledger.segments |= segments
        save_checked(private_file(self._request, "ledger"), ledger)

    def _closure(self, start: Iterable[str], neighbours: Callable[[_Entry], list[str]]) -> set[str]:
        reached, pending = set(start), list(start)
        for path in pending:
            if path not in self._entries:
                self._entries[path] = msgspec.msgpack.decode(self._ledger.entries[path], type=_Entry)
            fresh = set(neighbours(self._entries[path])) - reached
            reached |= fresh
            pending += fresh
        return reached


def find_neighbourhood(request: Request, survey: Survey) -> Neighbourhood | None:
    if request.options.explain or survey.problems or not _applies(request, survey):
        return None
    ledger = load_checked(private_file(request, "ledger"), _Ledger)
    if ledger is None or ledger.setup != setup_digest(request):
        return None
    if any(
        file_stamp(Path(request.target).with_name(name)) != stamp for name, stamp in ledger.outputs.items()
    ):
        return None
    before: dict[str, Stamp] = marshal.loads(ledger.listing)
    listing = survey.listings[request.inputs[0].folder]
    changed = [name for name, stamp in listing.items() if before.get(name) != stamp]
    if (
        len(listing) != len(before)
        or len(changed) > _MAX_SHARE * len(listing)
        or not before.keys() >= set(changed)
    ):
        return None
    edited = list(map(asset_path, changed))
    if any(path not in ledger.entries or path.lower().endswith(SUFFIX) for path in edited):
        return None
    neighbourhood = Neighbourhood(request, survey, ledger, edited)
    return neighbourhood if neighbourhood.is_worthwhile else None
