"""Works out the inputs of a cook from the folders, files and nodes that an SConstruct gave."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import SCons.Errors
import SCons.Node.FS

from cook_rules.config.options import Options
from cook_rules.config.request import Input, Request
from cook_rules.graph.survey import CONFIG_NAME, Survey
from cook_rules.scons.node import CompanionFile, CookedFile
from cook_rules.scons.session import session
from zpkg_tools.console import slashed


def disk_path(node: Any) -> str:
    """In a variant folder, a source lies where the SConscript does and a generated file where it is built."""
    return (node if node.has_explicit_builder() else node.srcnode()).get_abspath()


def is_folder(node: Any) -> bool:
    if isinstance(node, SCons.Node.FS.File):
        return False
    if isinstance(node, SCons.Node.FS.Dir) or os.path.isdir(disk_path(node)):
        return True
    is_missing = not node.has_builder() and not os.path.exists(disk_path(node))
    return is_missing and not os.path.splitext(node.name)[1]


def folder_input(node: Any) -> tuple[Input, list[Any]]:
    """Also returns the generated nodes in the folder, which must be built first."""
    node.must_be_same(SCons.Node.FS.Dir)
    folder = disk_path(node)
    generated, elsewhere = [], dict(_from_repositories(node.srcnode()))
    for root in dict.fromkeys((node, node.srcnode())):
        for path, child in _generated_below(root):
            generated.append(child)
            elsewhere.pop(path, None)
            if child.get_abspath() != os.path.join(folder, *path.split("/")):
                elsewhere[path] = child.get_abspath()
    return Input(folder, elsewhere=tuple(elsewhere.items())), generated + [node] * node.has_explicit_builder()


def file_input(node: Any, asset_folder: str) -> tuple[Input, list[Any]]:
    """A file's asset folder is the one that was named, or that is cooked whole, or that has a cook.toml."""
    file = disk_path(node)
    folder = _asset_folder(os.path.dirname(file), asset_folder)
    root = node.fs.Dir(folder or os.path.dirname(file))
    name = file[len(os.path.join(root.get_abspath(), "")) :].replace(os.sep, "/")
    given = Input(root.get_abspath(), name, is_asset_folder=bool(folder), elsewhere=_from_repositories(root))
    # What the file refers to may be generated too.
    neighbours = [child for _, child in _generated_below(root)] if folder else []
    return given, neighbours + [node] * (node.has_builder() and node not in neighbours)


@cache
def _asset_folder(parent: str, named: str) -> str:
    parents = [Path(parent), *Path(parent).parents]
    folder = next((f for f in map(Path, filter(None, (named, *session.asset_folders))) if f in parents), None)
    return str(folder or next((above for above in parents if (above / CONFIG_NAME).is_file()), ""))


@cache
def _generated_below(folder: Any, prefix: str = "") -> list[tuple[str, Any]]:
    found = []
    for name, child in list(folder.entries.items()):
        if name in (".", "..") or isinstance(child, CookedFile):
            continue
        if child.has_explicit_builder():
            # What is made from a pak, such as its package, cannot also be its source.
            if not any(isinstance(source, CookedFile | CompanionFile) for source in child.sources):
                found.append((prefix + child.name, child))
        elif isinstance(child, SCons.Node.FS.Dir):
            found += _generated_below(child, f"{prefix}{child.name}/")
    return found


@cache
def _from_repositories(folder: Any) -> tuple[tuple[str, str], ...]:
    """The files that a `Repository()` has and the folder lacks."""
    found: dict[str, str] = {}
    for other in (repository.get_abspath() for repository in reversed(folder.get_all_rdirs()[1:])):
        if os.path.isdir(other):
            survey = Survey(Request(other, (Input(other),), Options()))
            for problem in survey.problems.values():
                raise SCons.Errors.UserError(f"{slashed(problem.file)}: {problem.message}")
            found |= {name[1]: survey.disk_path(name) for name, _ in survey.files()}
    own = folder.get_abspath()
    return tuple(item for item in sorted(found.items()) if not os.path.lexists(os.path.join(own, item[0])))
