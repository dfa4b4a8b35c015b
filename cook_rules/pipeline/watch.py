"""Re-cooks on save, and publishes the changes as a small overlay on the pak, which stays as it is."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from cook_rules.core.errors import missing_extra
from cook_rules.core.outputs import STORE_FOLDER, overlay_path
from cook_rules.core.toolchain import file_stamp
from cook_rules.pipeline.cook import Cook, CookFailed
from cook_rules.pipeline.packing import make_record
from cook_rules.pipeline.reporter import Reporter
from cook_rules.planning.assets import Asset
from cook_rules.planning.revise import Reviser
from cook_rules.planning.survey import Survey, restamp, take_survey
from cook_rules.storage.store import BlobReader
from pakformat import Pak, layout
from pakformat.chunks import family_of
from pakformat.manifest import Manifest, Record
from pakformat.writer import PakImage

# Saves are gathered until the folder has been quiet for this long.
_QUIET_MILLISECONDS = 80
_MAX_GATHER_MILLISECONDS = 500


class Watcher:
    def __init__(self, cook: Cook, reporter: Reporter) -> None:
        self._cook, self._reporter, self._request = cook, reporter, cook.request
        self._target = Path(self._request.target)
        self._survey = take_survey(self._request)
        self._reviser: Reviser | None = None
        self._base_stamp: list[int] | None = None
        self._fingerprint = ""
        self._base: dict[str, tuple[str, str]] = {}  # by UUID: path and payload hash
        self._live: dict[str, tuple[str, str]] = {}  # the same, with the overlay on
        self._overlay: dict[str, Asset] = {}
        # Files saved since the last round that succeeded. None if the project must be planned again.
        self._saved: set[str] | None = set()

    def run(self) -> None:
        """Outlives every error. Ends only on Ctrl-C."""
        with self._cook.reporting():
            changes = self._changes()
            next(changes)  # the watch is set before the first cook, so that no save can fall between them
        self._round(set())
        self._reporter.watching()
        for paths in changes:
            if paths:
                self._round(paths)

    def _changes(self) -> Iterator[set[str]]:
        try:
            import watchfiles
        except ImportError:
            raise missing_extra("zcook watch", "watch") from None
        folders = {given.folder for given in self._request.inputs}
        outputs = (STORE_FOLDER, self._target.name, overlay_path(self._target).name)

        def matters(_: object, path: str) -> bool:
            is_ours = os.path.dirname(path) == str(
                self._target.parent
            ) and self._target.stem in os.path.basename(path)
            return not is_ours and not any(part in outputs or part == ".git" for part in path.split(os.sep))

        timing = {"step": _QUIET_MILLISECONDS, "debounce": _MAX_GATHER_MILLISECONDS, "rust_timeout": 100}
        for batch in watchfiles.watch(*folders, watch_filter=matters, yield_on_timeout=True, **timing):  # type: ignore[arg-type]
            yield {path for _, path in batch}

    def _round(self, paths: set[str]) -> None:
        try:
            if file_stamp(self._target) != self._base_stamp:  # the first round, or another cook has been here
                self._cook_base()
            else:
                self._restamp(paths)
                self._cook.attempt(self._survey, self._update)
            self._saved = set()
        except CookFailed as failure:
            self._reporter.failed(failure.exit_code)

    def _cook_base(self) -> None:
        self._survey = take_survey(self._request)
        outcome = self._cook.run(self._survey, plan_everything=True)
        self._base, self._overlay = {}, {}
        for member in family_of(self._target):
            with Pak(member) as pak:
                self._base |= {
                    record.uuid: (record.path, record.stored_sha256) for record in pak.manifest.records
                }
                self._fingerprint = pak.fingerprint
        self._live, self._base_stamp = dict(self._base), file_stamp(self._target)
        self._reviser = Reviser(self._cook.last_plan)
        self._cook.warm_up()
        self._reporter.done(self._request.target, outcome)

    def _restamp(self, paths: set[str]) -> None:
        """Notes the saves of known files. If a file may have come or gone, it surveys everything."""
        survey = self._survey = self._survey._replace(started=time.time_ns())
        for path in paths:
            folder = next((folder for folder in survey.listings if path.startswith(folder + os.sep)), "")
            name, files = (
                path.removeprefix(folder + os.sep).replace(os.sep, "/"),
                survey.listings.get(folder, {}),
            )
            if name in files and os.path.isfile(path) and self._saved is not None:
                restamp(files, name, path)
                self._saved.add(path)
            # What is left is an editor's temporary file, which has come and gone.
            elif name in files or os.path.lexists(path) or any(file.startswith(name + "/") for file in files):
                self._survey, self._saved = take_survey(self._request), None
                return

    def _update(self, survey: Survey) -> None:
        assert self._reviser
        if survey is not self._survey:  # the cook has had to look again
            self._survey, self._saved = survey, None
        touched = None if self._saved is None else self._reviser.revise(survey, self._saved)
        removed: set[str] = set()
        if touched is None:
            self._saved, self._reviser = None, Reviser(self._cook.plan(survey))
            touched = self._reviser.plan.assets
            if not self._request.options.filter:
                removed = self._live.keys() - {asset.uuid for asset in touched}
        self._cook.fill_store(self._reviser.plan, touched)
        self._publish(touched, removed)

    def _publish(self, touched: list[Asset], removed: set[str]) -> None:
        blobs, options = self._cook.blobs, self._request.options
        live = (
            {uuid: state for uuid, state in self._live.items() if uuid not in removed}
            if removed
            else self._live
        )
        now = {asset.uuid: (asset.path, blobs[asset.key][1].sha256) for asset in touched}
        changed = {uuid: state for uuid, state in now.items() if live.get(uuid) != state}
        if not changed and not removed:
            return
        overlay = {
            uuid: asset for uuid, asset in self._overlay.items() if uuid not in removed and uuid not in now
        }
        overlay |= {asset.uuid: asset for asset in touched if self._base.get(asset.uuid) != now[asset.uuid]}
        stored = {uuid: blobs[asset.key] for uuid, asset in overlay.items()}
        manifest = Manifest(
            version=layout.VERSION,
            fingerprint=self._fingerprint,
            platform=options.platform,
            stamp=options.stamp,
            partial=True,
            base=self._fingerprint,
            records=[make_record(asset, stored[uuid]) for uuid, asset in overlay.items()],
        )
        gone = [bytes.fromhex(uuid.replace("-", "")) for uuid in self._base.keys() - live.keys() - now.keys()]
        with BlobReader(self._cook.store) as reader:

            def supply(record: Record) -> Iterator[bytes]:
                yield from reader.read(*stored[record.uuid])

            PakImage(manifest, gone).write(overlay_path(self._target), supply)
        lost = [(uuid, self._live[uuid][0]) for uuid in sorted(removed)]
        self._overlay, self._live = overlay, live | changed
        self._reporter.overlay(str(overlay_path(self._target)), [(u, s[0]) for u, s in changed.items()], lost)
