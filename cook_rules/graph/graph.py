"""The graph's tables, and the few ways into them that every step shares."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from cook_rules.config.outputs import private_file
from cook_rules.config.request import Request
from cook_rules.config.rulebook import VERBATIM, Chosen, Folder, Recipe, Rulebook
from cook_rules.config.sidecar import SUFFIX, Sidecar
from cook_rules.drafts.source import Use
from cook_rules.errors import Problem
from cook_rules.graph.database import Database
from cook_rules.graph.rows import Asset, Cage, Entry, File, Packable, Published, Totals
from cook_rules.graph.survey import Name, Survey
from cook_rules.importers.registry import Importer, Registry
from cook_rules.versions import code_version
from cook_rules.workers.messages import ScannedPart

FILE_NAMES = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()

Key = TypeVar("Key")
Value = TypeVar("Value")


@dataclass
class Dirty:
    """What each step has to look at again. Earlier steps add to it."""

    files: set[str] = field(default_factory=set)  # to examine
    links: set[str] = field(default_factory=set)
    implied: set[str] = field(default_factory=set)
    seeds: set[str] = field(default_factory=set)
    wanted: set[str] = field(default_factory=set)
    keys: set[str] = field(default_factory=set)
    lost_a_lookup: bool = False


class Graph:
    rulebook: Rulebook  # each update sets these two
    survey: Survey

    def __init__(self, request: Request, in_memory: bool = False) -> None:
        self.asked, self.importers = request, Registry(request.types)
        self.request = request  # each update adds cook.toml's variables to what was asked
        version = code_version(__name__, without=())  # rows hold plumbing's types too, such as Problem
        self.database = Database(private_file(request.target, "graph"), version, in_memory)
        table = self.database.table
        self.files, self.assets = table("files", File), table("assets", Asset)
        # Who looked up a folded path or a UUID: the files whose scans did, and whether they consume it,
        self.readers = table("readers", dict[str, bool])
        self.linkers = table("linkers", set[str])  # and the assets whose references did.
        self.claims = table("claims", list[str])  # the assets that have a UUID, or a path with `#`
        self.users = table("users", set[str])  # links, backwards
        self.uses = table("uses", dict[str, list[Use]])  # by target and user: what the references imply
        self.sets = table("sets", set[str])  # the paths of the files that have a kind's `set_name`
        self.cages = table("cages", Cage)  # of the assets that others place, by their envelopes' digests
        self.derived = list(self.database.tables)  # those above follow from the files, and can be made again
        self.entries = table("entries", Entry)  # by UUID
        self.blobs = table("blobs", bytes)  # the listing of the last survey, and what scanned
        self._totals, self._published = table("totals", Totals), table("published", Published)
        self.totals, self.published = self._totals.at(""), self._published.at("")
        self.dirty = Dirty()
        self.rule_problems: list[Problem] = []
        self.unlisted: set[Name] = set()  # what watch has taken in since the last whole survey
        self.refused: set[Name] = set()  # files that we were not allowed to read, for watch to try again
        self._recipes: dict[str, Recipe] = {}
        self.is_whole = False  # until an update has ended

    def start_over(self, setup: str) -> dict[str, File]:
        """Forgets all but the entries. Returns the files, whose hashes and scans may still be of use."""
        earlier, due = self.files.snapshot(), dict[str, set[str]]()
        for table in self.derived:
            table.clear()
        for uuid, entry in self.entries.snapshot().items():
            due.setdefault(entry.record.kind, set()).add(uuid)
        self.totals = self._totals[""] = Totals(setup, due=due)
        self.published.is_revisable = False
        self.dirty = Dirty()
        return earlier

    def load_all(self) -> None:
        """For a watch, whose first save should be as quick as the rest."""
        for table in (self.files, self.assets, self.entries):
            table.load_all()

    def all_entries(self) -> dict[str, Packable]:
        saved = {entry.record.uuid: entry for entry in self.entries.saved_starts(Packable)}
        return self.entries.refreshed(saved)

    def save(self) -> None:
        if self.is_whole and not self.unlisted:  # or its rows would be ahead of its listing
            self.database.save()

    def close(self) -> None:
        self.database.close()

    @property
    def wanted_count(self) -> int:
        return sum(count for kind, count in self.totals.wanted.items() if self.request.options.keeps(kind))

    def find(self, folded: str) -> File | None:
        return file if (file := self.files.get(folded)) and not file.is_left_out else None

    def sidecar_of(self, folded: str) -> Sidecar | None:
        """What it says now. A broken file's row has the one from when the file was last intact."""
        return meta.as_sidecar if (meta := self.find(folded + SUFFIX)) else None

    def existing(self, ids: Iterable[str]) -> list[Asset]:
        """Those of these assets that have not gone since they were noted."""
        return list(filter(None, self.assets.many(sorted(ids))))

    def links_of(self, asset: Asset) -> list[Asset]:
        return self.assets.many(asset.links)

    def consumers_of(self, own_id: str) -> list[str]:
        """The users that have it as an input, and do not just mention it."""
        return [user for user in self.users.get(own_id) or () if own_id not in self.assets[user].mentions]

    def part_of(self, asset: Asset) -> ScannedPart:
        scan = self.files[asset.file].scan
        assert scan
        return scan.parts[asset.part]

    def folder_of(self, file: File) -> Folder:
        return self.rulebook.folders[file.spellings[0][0]]

    def importer_of(self, file: File) -> Importer:
        return self.importers.all[file.importer]

    def chosen(self, asset: Asset) -> Chosen:
        return self.rulebook.chosen(asset.file, asset.rules, self.files[asset.file].sidecar)

    def make_recipe(self, asset: Asset) -> Recipe:
        """Raises Misconfigured if a tool is missing."""
        recipe, part = VERBATIM, self.part_of(asset)
        if not part.is_verbatim:
            game_type = self.importer_of(self.files[asset.file]).game_type
            recipe = self.chosen(asset).recipe(asset.kind, game_type, part.implied + asset.implied)
        self._recipes[asset.id] = recipe
        return recipe

    def recipe(self, asset: Asset) -> Recipe:
        """Of an asset that has its key."""
        return self._recipes.get(asset.id) or self.make_recipe(asset)

    def name_of(self, spelling: tuple[int, bytes]) -> Name:
        return self.rulebook.folders[spelling[0]].path, spelling[1].decode(*FILE_NAMES)

    def disk_path(self, file: File) -> str:
        return self.survey.disk_path(self.name_of(file.spellings[0]))

    def on_disk(self, path: str) -> str:
        """Where an asset path lies, for a message."""
        return self.disk_path(file) if (file := self.files.get(path.casefold())) else path

    def set_entry(self, uuid: str, entry: Entry | None) -> None:
        for counted, step in ((self.entries.get(uuid), -1), (entry, 1)):
            if counted:
                tally(self.published.segments, counted.segment, step)
        self.published.changed.add(uuid)
        if entry:
            self.entries[uuid] = entry
        else:
            self.entries.drop(uuid)

    def make_due(self, asset: Asset) -> None:
        self.totals.due.setdefault(asset.kind, set()).add(asset.uuid)

    def count_matches(self, old: tuple[int, ...], new: tuple[int, ...]) -> None:
        if old != new:
            for numbers, step in ((old, -1), (new, 1)):
                for number in numbers:
                    tally(self.totals.matches, number, step)


def tally(counts: dict[Key, int], key: Key, step: int) -> None:
    put(counts, key, counts.get(key, 0) + step)


def put(mapping: dict[Key, Value], key: Key, value: Value | None) -> None:
    """Keeps only what is not empty."""
    if value:
        mapping[key] = value
    else:
        mapping.pop(key, None)


def flag(members: set[str], member: str, is_in: object) -> None:
    if is_in:
        members.add(member)
    else:
        members.discard(member)
