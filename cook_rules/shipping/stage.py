"""Stages `<Game>/bin`, `<Game>/assets` and `game.cfg`, then archives them."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec

from cook_rules.errors import CookError, Misconfigured
from cook_rules.shipping.archive import write_archive
from cook_rules.shipping.package import Package
from cook_rules.shipping.steam import upload, write_build_script
from pakformat import Pak
from pakformat.container.loose import LISTING, Listing
from pakformat.container.names import printable
from zpkg_tools.console import slashed
from zpkg_tools.paks.chunks import chunk_path
from zpkg_tools.paks.extract import extract
from zpkg_tools.paks.publish import move_into_place, temporary_beside
from zpkg_tools.paks.verify import find_damage

_TOOLS = ("panzerfaust", "tetragrama", "pluginsdk")  # ZEngine's launcher, editor and SDK
_NEVER_FOLDERS = ("source", "scripts", "cache", *_TOOLS, ".cook", ".git")
_NEVER_NAMES = (
    "steam_appid.txt",
    *_TOOLS,
    *(f"{tool}.*" for tool in _TOOLS),
    *(f"lib{tool}.*" for tool in _TOOLS),
    "*.manifest.json",
    "cook*manifest*",
    "*.pzf",
    "*.spv",
    ".sconsign*",
)


def make_package(package: Package, programs: list[Path], say: Callable[[str], None]) -> None:
    folder = package.folder
    if folder.exists() and any(folder.iterdir()) and not package.marker_path.exists():
        raise Misconfigured(
            "it holds files that Ship did not put there; name another folder", file=str(folder)
        )
    staging, aside = temporary_beside(folder), temporary_beside(folder)
    try:
        (staging / "bin").mkdir(parents=True)
        (staging / "assets").mkdir()
        _stage_assets(package, staging)
        _stage_programs(programs, staging / "bin", say)
        write_archive(staging, folder.name, package.archive_path)
        package.marker_path.touch()
        if folder.exists():
            _move_aside(folder, aside)
        move_into_place(staging, folder)
    finally:
        for leftover in (staging, aside):
            shutil.rmtree(leftover, ignore_errors=True)
    if package.steam_app:
        write_build_script(package)
    if package.steam_user:
        upload(package)


def _move_aside(folder: Path, aside: Path) -> None:
    """Whole or not at all. Windows refuses while the game runs from it."""
    try:
        move_into_place(folder, aside)
    except PermissionError:
        message = "it cannot be replaced, as another program has it open; close the game and ship again"
        raise CookError(message, file=str(folder)) from None


def _stage_assets(package: Package, staging: Path) -> None:
    with Pak(package.pak) as base:
        chunks, listing = base.manifest.chunks, Listing(base.platform, base.stamp, {})
    names = {chunk_path(Path("assets/output.pak"), chunk).as_posix(): chunk for chunk in ("", *chunks)}
    start_scene = ""
    for name, chunk in names.items():
        path = chunk_path(package.pak, chunk)
        with Pak(path) as pak:
            if pak.partial or pak.base:
                raise CookError(
                    "it is a partial pak, which must not ship; cook without filter", file=str(path)
                )
            if faults := find_damage(pak):
                raise CookError(f"it is damaged ({faults[0]}); cook again", file=str(path))
            if package.start_scene in pak and pak.entry(package.start_scene).kind == "scene":
                start_scene = start_scene or pak.entry(package.start_scene).path
            if package.loose:
                listing.paths.update((entry.uuid, entry.path) for entry in pak)
                listing.kinds.update((entry.uuid, entry.kind) for entry in pak)
                listing.dependencies.update((entry.uuid, pak.dependencies(entry.uuid)) for entry in pak)
                for error in extract(pak, pak, staging):
                    raise CookError(slashed(error))
            else:
                shutil.copyfile(path, staging / name)
    if package.start_scene and not start_scene:
        message = f"it has no scene {package.start_scene}; correct start_scene"
        raise Misconfigured(message, file=str(package.pak))
    if package.loose:
        (staging / LISTING).write_bytes(msgspec.json.encode(listing))
    main, *others = names
    paks = [("pak", main), *(("chunk", name) for name in others)]
    lines = [("loose", "assets")] if package.loose else paks
    lines += [("start_scene", start_scene), ("platform", listing.platform), ("stamp", listing.stamp)]
    text = "".join(f"{key}={printable(value)}\n" for key, value in lines)
    (staging / "game.cfg").write_bytes(text.encode())


def _stage_programs(programs: list[Path], folder: Path, say: Callable[[str], None]) -> None:
    for program in programs:
        for source, name in _files(program):
            if _never_ships(name):
                say(f"left out {printable(slashed(source))}: it never ships")
                continue
            if (folder / name).exists():
                raise Misconfigured(
                    f"two sources would both be bin/{name.as_posix()}; rename one", file=str(source)
                )
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name)
            # Perforce keeps files read-only, and Windows would not delete such a copy.
            (folder / name).chmod(source.stat().st_mode | stat.S_IWUSR)


def _files(program: Path) -> Iterator[tuple[Path, Path]]:
    """A folder's contents go straight into `bin`."""
    if not program.is_dir():
        yield program, Path(program.name)
    elif program.name.lower() in _NEVER_FOLDERS:
        yield program, Path(program.name, "*")
    else:
        for parent, _, names in os.walk(program):
            for name in sorted(names):
                yield Path(parent, name), Path(parent, name).relative_to(program)


def _never_ships(name: Path) -> bool:
    parts = [part.lower() for part in name.parts]
    is_in_never_folder = any(part in _NEVER_FOLDERS for part in parts[:-1])
    return is_in_never_folder or any(fnmatchcase(part, never) for part in parts for never in _NEVER_NAMES)
