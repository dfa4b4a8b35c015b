"""The `Ship` Builder: build, cook, package."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

import SCons.Action
import SCons.Script

from cook_rules.driver.reporter import Reporter, shown_path, write_line
from cook_rules.errors import CookError, Misconfigured, nearest, problem_from
from cook_rules.parsing import values
from cook_rules.scons.node import CookedFile, is_pak
from cook_rules.scons.session import BuildFailed
from cook_rules.scons.sources import disk_path
from cook_rules.shipping.package import Package
from pakformat import PakError
from zpkg_tools.console import describe_error

_ARGUMENTS = {
    "start_scene": str,
    "loose": values.boolean,
    "archive": values.choice("zip", "tar.gz"),
    "steam_app": values.whole_number(1, 2**32),
    "steam_depot": values.whole_number(1, 2**32),
    "steam_user": str,
}


def ship(env: Any, target: Any = None, source: Any = None, **arguments: Any) -> list[Any]:
    """`target` is the folder to stage. `source` is one pak, and the files and folders for `bin/`."""
    if not target or not source:
        raise Misconfigured(
            'Ship needs a folder and its sources, as in env.Ship("dist/Game", [pak, program])'
        )
    folder = Path(env.arg2nodes(target, env.fs.Dir)[0].get_abspath())
    sources = env.arg2nodes(source, env.fs.Entry)
    paks = [node for node in sources if _is_any_pak(node)]
    if len(paks) != 1:
        raise Misconfigured(f"Ship takes one pak from Cook or Pak among its sources, not {len(paks)}")
    programs = [node for node in sources if node is not paks[0]]
    options = _parse({"loose": env.get("COOK_LOOSE") or False, **arguments})
    package = Package(folder, Path(paks[0].get_abspath()), **options)

    def stage(target: list[Any], source: list[Any], env: Any) -> Any:
        from cook_rules.shipping.stage import make_package

        try:
            files = [Path(disk_path(node)) for node in programs]
            make_package(package, files, partial(write_line, sys.stdout))
        except CookError as error:
            Reporter().problems([problem := problem_from(error)])
            return BuildFailed("shipping failed", problem.severity)
        except (PakError, OSError) as error:
            return BuildFailed(describe_error(error), 1)

    archive = env.fs.File(str(package.archive_path))
    action = SCons.Action.Action(stage, lambda *_: f"ship {shown_path(str(folder))}")
    nodes = env.Command(archive, sources, action)
    # Staging is a function of more than SCons can see, such as a folder that someone edited by hand.
    env.AlwaysBuild(env.Precious(env.NoCache(nodes)))
    if SCons.Script.GetOption("clean"):
        made = [package.marker_path, package.steam_script_path]
        if package.marker_path.exists():
            made.append(folder)
        env.Clean(nodes, [env.fs.Entry(os.fspath(path)) for path in made])
    return nodes


def _parse(arguments: dict[str, Any]) -> dict[str, Any]:
    parsed: dict[str, Any] = {}
    for name, value in arguments.items():
        if name not in _ARGUMENTS:
            raise Misconfigured(f"Ship has no argument {name}; did you mean {nearest(name, _ARGUMENTS)}?")
        try:
            parsed |= {name: _ARGUMENTS[name](value)} if value is not None else {}  # type: ignore[operator]
        except ValueError as error:
            raise Misconfigured(f"{name} must be {error}, not {value!r}") from None
    if "steam_app" not in parsed and (parsed.get("steam_user") or "steam_depot" in parsed):
        raise Misconfigured("Ship needs steam_app, the game's Steam app ID, to write or upload a Steam build")
    return parsed


def _is_any_pak(node: Any) -> bool:
    """One that this build cooks, or a ready-made file."""
    return is_pak(node) if isinstance(node, CookedFile) else node.name.endswith(".pak")
