"""The SCons nodes of what a cook writes.

A node for each asset costs SCons over a millisecond on every run, so a whole tree is one node, which asks
the cook whether it is current. It keeps out of `.sconsign`, which is written only when a run ends well,
and out of the host's decider, hash format and CacheDir.
"""

import os
import re
from typing import Any

import SCons.Action
import SCons.Builder
import SCons.Node
import SCons.Node.FS
import SCons.Script

from cook_rules.scons.session import BuildFailed
from cook_rules.scons.singles import Singles
from cook_rules.scons.target import Target
from pakformat.container.layout import MANIFEST_SUFFIX
from zpkg_tools.console import slashed


class CookedFile(SCons.Node.FS.File):
    __slots__ = ()

    def scan(self) -> None:
        if self.implicit is None:
            self.add_dependency(self.attributes.cook.resolve(self))
        super().scan()

    def is_up_to_date(self) -> bool:
        return self.attributes.cook.is_current(self)

    def prepare(self) -> None:
        SCons.Node.Node.prepare(self)  # File's would make the folder, and fail less clearly than the cook

    def get_csig(self) -> str:
        """What depends on a pak must not make SCons hash gigabytes."""
        self.get_ninfo().csig = " ".join(self.attributes.cook.signatures(self).values())
        return self.get_ninfo().csig

    def get_max_drift_csig(self) -> str:
        return self.get_csig()


class CompanionFile(SCons.Node.FS.File):
    """A chunk or a manifest, which is written with its pak. It is an ordinary file if the host builds it."""

    __slots__ = ()

    def scan(self) -> None:
        if self.implicit is None and not self.has_builder():
            self.add_dependency([self.attributes.pak])
        super().scan()

    def make_ready(self) -> None:
        self.clear_memoized_values()  # what SCons knew of the file is from before the cook
        super().make_ready()

    def get_csig(self) -> str:
        pak = self.attributes.pak
        signature = pak.attributes.cook.signatures(pak).get(self.name.removesuffix(MANIFEST_SUFFIX))
        if signature and not self.has_builder():
            self.get_ninfo().csig = signature
        return super().get_csig()


class _Entries(dict[str, Any]):
    """An output folder's nodes. Only the cook knows its chunks, so each is recognised when the build names it."""

    def __init__(self, nodes: dict[str, Any]) -> None:
        super().__init__(nodes)
        self.paks: dict[re.Pattern[str], Any] = {}

    def __setitem__(self, name: str, node: Any) -> None:
        super().__setitem__(name, node)
        self.adopt(node)

    def adopt(self, node: Any) -> None:
        # Of game.pak and game.dlc.pak, the second has the better claim to game.dlc.pak.manifest.json.
        owners = [pak for names, pak in self.paks.items() if names.fullmatch(node.name)]
        if owners and type(node) in (SCons.Node.FS.Entry, SCons.Node.FS.File, CompanionFile):
            node.must_be_same(SCons.Node.FS.File)
            node.__class__, node.attributes.pak = CompanionFile, max(owners, key=lambda pak: len(pak.name))


def is_pak(node: Any) -> bool:
    return isinstance(node, CookedFile) and not hasattr(node.attributes, "cook_input")


def adopt_companions(pak: Any) -> None:
    stem, suffix = map(re.escape, os.path.splitext(pak.name))
    if not isinstance(pak.dir.entries, _Entries):
        pak.dir.entries = _Entries(pak.dir.entries)
    pak.dir.entries.paks[re.compile(rf"{stem}(\.[a-z0-9_-]+)?{suffix}({re.escape(MANIFEST_SUFFIX)})?")] = pak
    for node in list(pak.dir.entries.values()):
        pak.dir.entries.adopt(node)


def _build(target: list[Any], source: list[Any], env: Any) -> Any:
    try:
        target[0].attributes.cook.build(target[0])
    except BuildFailed as failure:
        return failure


def _describe(target: list[Any], source: list[Any], env: Any) -> str:
    return f"write {slashed(str(target[0]))}" if SCons.Script.GetOption("no_exec") else ""


_BUILDER = SCons.Builder.Builder(action=SCons.Action.Action(_build, _describe))


def declare(env: Any, node: Any, target: Target | Singles) -> list[Any]:
    nodes = _BUILDER(env, node, [])
    node.__class__ = CookedFile
    node.attributes.cook = target
    node.attributes.keep_targetinfo = True
    node.store_info = 0
    env.Precious(node)
    env.NoCache(node)
    return nodes
