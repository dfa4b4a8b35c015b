"""`CookWatch` and `CookCheck`: watch and check with a build's own types, settings and generated sources."""

import contextlib
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import SCons.Action
import SCons.Node.Alias
import SCons.Node.FS
import SCons.SConsign
import SCons.Script

from cook_rules.errors import Misconfigured
from cook_rules.scons.node import is_pak
from cook_rules.scons.session import BuildFailed, poll_interrupt
from cook_rules.scons.sources import disk_path
from cook_rules.versions import file_stamp


class _Step(SCons.Node.Alias.Alias):
    """Runs once the paks' generated sources are built. It does not need the paks, which it cooks or checks."""

    def scan(self) -> None:
        if self.implicit is None:
            self.add_dependency([n for pak in self.attributes.paks for n in pak.attributes.cook.resolve(pak)])
        super().scan()


def cook_watch(env: Any, paks: Any) -> list[Any]:
    def run(nodes: list[Any]) -> None:
        from cook_rules.driver.watch import watch

        generators = _Generators(env, [n for node in nodes for n in node.attributes.cook.generated])
        with contextlib.ExitStack() as stack:
            watch([stack.enter_context(node.attributes.cook.cook()) for node in nodes], generators.tick)

    return _declare(env, "watch", paks, run)


def cook_check(env: Any, paks: Any) -> list[Any]:
    def run(nodes: list[Any]) -> None:
        from cook_rules.driver.check import check

        for node in nodes:
            with node.attributes.cook.cook() as cook:
                check(cook)

    return _declare(env, "check", paks, run)


def _declare(env: Any, verb: str, paks: Any, run: Callable[[list[Any]], None]) -> list[Any]:
    nodes = env.arg2nodes(paks, env.fs.Entry)
    if not nodes or not all(map(is_pak, nodes)):
        raise Misconfigured(f"Cook{verb.title()} takes what Cook or Pak returned")

    def action(target: list[Any], source: list[Any], env: Any) -> Any:
        try:
            run(nodes)
        except BuildFailed as failure:
            return failure

    name = f"{verb} {' '.join(node.get_path(env.fs.Top) for node in nodes)}"
    alias = env.Alias(name.replace("$", "$$"), [], SCons.Action.Action(action, lambda *_: name))
    (step,) = env.AlwaysBuild(alias)
    step.__class__, step.attributes.paks = _Step, nodes
    return [step]


class _Generators:
    """When a file that a source is generated from is saved, another run of SCons makes that source again."""

    def __init__(self, env: Any, generated: list[Any]) -> None:
        own = [word for word in sys.argv[1:] if word not in SCons.Script.COMMAND_LINE_TARGETS]
        targets = [node.get_abspath() for node in generated]
        self._command = [sys.executable, "-m", "SCons", "-s", *own, *targets]
        self._folder = env.GetLaunchDir()
        reached, pending = set(), list(generated)
        while pending:
            if (node := pending.pop()) not in reached:
                reached.add(node)
                pending += node.children()
        files = (node for node in reached if isinstance(node, SCons.Node.FS.File))
        leaves = (node for node in files if not node.has_explicit_builder())
        self._built = self._seen = {path: file_stamp(path) for path in map(disk_path, leaves)}

    def tick(self) -> None:
        poll_interrupt()
        earlier, self._seen = self._seen, {path: file_stamp(path) for path in self._seen}
        if self._seen == earlier != self._built:  # the save is finished
            self._built = self._seen
            # This run's signatures are written now, or at its exit they would replace the newer ones.
            SCons.SConsign.write()
            SCons.SConsign.Reset()
            subprocess.run(self._command, cwd=self._folder, stdin=subprocess.DEVNULL)
