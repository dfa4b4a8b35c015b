"""The files of all inputs as one namespace of asset paths, in which references are resolved."""

import os
import posixpath
import re
import unicodedata
from functools import cached_property
from typing import NamedTuple

from cook_rules.core.errors import FAILED, MISCONFIGURED, WARNING, Misconfigured, Problem
from cook_rules.core.paths import is_url, locate, normalize
from cook_rules.core.request import Request
from cook_rules.core.scan import Lookup
from cook_rules.core.settings import known_settings
from cook_rules.planning.config import Config, load_config
from cook_rules.planning.globs import compile_globs
from cook_rules.planning.sidecar import SUFFIX
from cook_rules.planning.survey import CONFIG_NAME, Stamp, Survey

_LITTER = ("~", "#", ".bak", ".tmp", ".swp", ".orig", "/thumbs.db", "/ehthumbs.db", "/desktop.ini", ".pyc")
_AUTHORING = ".blend .blend1 .blend2 .xcf .kra .max .ma .mb .c4d .spp .sbs .ztl .zpr .ase .aseprite .aup3"
_LEFT_OUT = (*_LITTER, *_AUTHORING.split(), "/sconstruct", "/sconscript")
_UNUSUAL = re.compile(r"[^ -\[\]-~]").search  # anything but printable ASCII without a backslash


class Resolved(NamedTuple):
    path: str
    warning: str = ""


class Tree:
    def __init__(self, request: Request, survey: Survey) -> None:
        self.known_settings = known_settings(request.types)
        self.problems = list(survey.problems)
        self.stamps: dict[str, Stamp] = {}
        self.configs: dict[str, Config] = {}
        self.folder_of: dict[str, str] = {}
        self.folded: dict[str, str] = {}
        self.left_out: set[str] = set()  # folded
        self.clashes: dict[str, Problem] = {}
        self._disk_paths: dict[str, str] = {}  # only where it is not the folder joined with the path
        self._request = request
        # Whole folders come first: the neighbours of a single file yield to them.
        for folder in dict.fromkeys(i.folder for i in sorted(request.inputs, key=lambda i: bool(i.file))):
            self._add_folder(folder, survey.listings[folder])

    def disk_path(self, path: str) -> str:
        return self._disk_paths.get(path) or f"{self.folder_of[path]}{os.sep}{path}"

    def resolve(self, lookup: Lookup) -> Resolved | None:
        """The file that a reference names, alike on every system. None if there is none."""
        path = locate(lookup.base, lookup.text)
        if path in self.stamps:
            return Resolved(path)
        if path and (found := self.folded.get(path.casefold())):
            return Resolved(
                found, f"it refers to {lookup.text}, which is {found} on disk; correct the letter case"
            )
        if lookup.exported and not is_url(lookup.text) and (found := self._nearby(lookup)):
            return Resolved(
                found, f"it refers to {lookup.text}, so {found} is used; export with relative paths"
            )
        if path is None:
            raise Misconfigured(
                f"it refers to {lookup.text}, which is outside the asset folder; "
                "move that file in and refer to it by a relative path"
            )
        return None

    def not_found(self, lookup: Lookup) -> Misconfigured:
        path = locate(lookup.base, lookup.text) or lookup.text
        if path.casefold() in self.left_out:
            return Misconfigured(
                f"it refers to {path}, which is left out; see include and exclude in cook.toml"
            )
        named = path if path == lookup.text else f"{lookup.text} ({path})"
        return Misconfigured(f"it refers to {named}, which does not exist; add it or correct the reference")

    @cached_property
    def orphan_sidecars(self) -> list[Problem]:
        """A folder's own sidecar, which some editors write, is no orphan."""
        owners = (
            (folded[: -len(SUFFIX)], path) for folded, path in self.folded.items() if folded.endswith(SUFFIX)
        )
        return [
            Problem(
                self.disk_path(path), "its asset is gone; delete the sidecar or restore the asset", WARNING
            )
            for owner, path in owners
            if owner not in self.folded
            and owner not in self.left_out
            and not os.path.isdir(self.disk_path(path)[: -len(SUFFIX)])
        ]

    def _nearby(self, lookup: Lookup) -> str | None:
        """An exporter's path, cut down until what is left lies beside the model."""
        pieces = [piece for piece in normalize(lookup.text).split("/") if piece not in ("", ".", "..")]
        folder = posixpath.dirname(lookup.base)
        candidates = (posixpath.join(folder, *pieces[start:]).casefold() for start in range(len(pieces)))
        return next(filter(None, map(self.folded.get, candidates)), None)

    def _add_folder(self, folder: str, listing: dict[str, Stamp]) -> None:
        inputs = [given for given in self._request.inputs if given.folder == folder]
        generated = {path: disk for given in inputs for path, disk in given.generated}
        named = {given.file for given in inputs}
        absent = [name for name in named if name and name not in listing]
        config_names = [
            name for name in listing if len(name) == len(CONFIG_NAME) and name.lower() == CONFIG_NAME
        ]
        config = self.configs[folder] = self._load_config(folder, config_names, generated)
        exclude = (*config.exclude, *self._request.options.exclude)
        excluded, included = compile_globs(exclude), compile_globs(config.include)
        stamps, folder_of, all_folded = self.stamps, self.folder_of, self.folded
        plain_names = not generated and not _UNUSUAL("".join(listing))
        if plain_names and not exclude and not stamps:
            listing = self._add_ordinary_files(folder, listing)
        for name, stamp in listing.items():
            path = name if plain_names else self._asset_path(folder, name)
            folded = path.casefold()
            rooted = "/" + folded
            if ("/." in rooted or rooted.endswith(_LEFT_OUT)) and not included(path.removesuffix(SUFFIX)):
                left_out = True
            else:
                left_out = folded == CONFIG_NAME or bool(exclude and excluded(path))
            if left_out and name not in named:
                self.left_out.add(folded)
            elif folded in all_folded:
                if "" in named or name in named:
                    self._clash(all_folded[folded], os.path.join(folder, name))
            else:
                stamps[path], folder_of[path], all_folded[folded] = stamp, folder, path
                if not plain_names and (path != name or name in generated):
                    self._disk_paths[path] = generated.get(name) or os.path.join(folder, name)
        for name in absent:
            message = "it does not exist; add it or correct the SConstruct"
            self.problems.append(Problem(os.path.join(folder, name), message, MISCONFIGURED))

    def _add_ordinary_files(self, folder: str, listing: dict[str, Stamp]) -> dict[str, Stamp]:
        """Adds in bulk what needs no decision, which is nearly everything. Returns the rest."""
        folded = dict(zip(map(str.lower, listing), listing, strict=True))
        if len(folded) < len(listing):
            return listing
        special = [n for n in folded if "/" not in n or n[0] == "." or "/." in n or n.endswith(_LEFT_OUT)]
        self.stamps.update(listing)
        rest = {name: self.stamps.pop(name) for name in map(folded.pop, special)}
        self.folded.update(folded)
        self.folder_of.update(dict.fromkeys(self.stamps, folder))
        return rest

    def _load_config(self, folder: str, names: list[str], generated: dict[str, str]) -> Config:
        if not names:
            return Config()
        file = generated.get(names[0]) or os.path.join(folder, names[0])
        return load_config(file, self._request.options.platform, self.known_settings, self.problems)

    def _asset_path(self, folder: str, name: str) -> str:
        """Names are UTF-8 whatever the locale says."""
        try:
            return asset_path(name)
        except UnicodeError:
            message = "its name is not UTF-8; rename it"
            self.problems.append(Problem(os.path.join(folder, name), message, FAILED))
            return name.encode(errors="replace").decode()

    def _clash(self, path: str, other: str) -> None:
        first, second = sorted((self.disk_path(path), other))
        message = f"it has the same asset path as {second}, as lookups ignore letter case; rename one of them"
        self.clashes[path] = Problem(first, message, FAILED)


def asset_path(name: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(name).decode()).replace("\\", "/")
