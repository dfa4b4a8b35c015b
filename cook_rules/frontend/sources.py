"""Works out the inputs of a cook from the folders, files and nodes that an SConstruct gave."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import SCons.Node.FS

from cook_rules.core.request import Input
from cook_rules.frontend.node import CookedFile
from cook_rules.frontend.session import session
from cook_rules.planning.survey import CONFIG_NAME


def disk_path(node: Any) -> str:
    """In a variant folder, a source lies where the SConscript does and a generated file where it is built."""
    return (node if node.has_explicit_builder() else node.srcnode()).get_abspath()


def is_folder(node: Any) -> bool:
    if isinstance(node, SCons.Node.FS.File):
        return False
    if isinstance(node, SCons.Node.FS.Dir) or os.path.isdir(disk_path(node)):
        return True
    return (
        not node.has_builder() and not os.path.exists(disk_path(node)) and not os.path.splitext(node.name)[1]
    )


def folder_input(node: Any, target: Any) -> tuple[Input, list[Any]]:
    """Also returns the generated nodes in the folder, which must be built first."""
    node.must_be_same(SCons.Node.FS.Dir)
    folder = disk_path(node)
    generated, elsewhere = [], []
    for root in dict.fromkeys((node, node.srcnode())):
        for path, child in _generated_below(root, "", target):
            generated.append(child)
            if child.get_abspath() != os.path.join(folder, *path.split("/")):
                elsewhere.append((path, child.get_abspath()))
    return Input(folder, generated=tuple(elsewhere)), generated + [node] * node.has_explicit_builder()


def file_input(node: Any, asset_folder: str) -> tuple[Input, list[Any]]:
    """A file's asset folder is the one that was named, or that is cooked whole, or that has a cook.toml."""
    file = Path(disk_path(node))
    named = [Path(folder) for folder in (asset_folder, *session.asset_folders) if folder]
    folder = next((folder for folder in named if folder in file.parents), None)
    folder = folder or next((parent for parent in file.parents if (parent / CONFIG_NAME).is_file()), None)
    root = folder or file.parent
    given = Input(str(root), file.relative_to(root).as_posix(), is_asset_folder=bool(folder))
    # What the file refers to may be generated too.
    neighbours = _generated_below(node.fs.Dir(str(folder)), "", None) if folder else ()
    return given, [*(child for _, child in neighbours), *([node] if node.has_builder() else [])]


def _generated_below(folder: Any, prefix: str, target: Any) -> Iterator[tuple[str, Any]]:
    for name, child in list(folder.entries.items()):
        if name in (".", "..") or child is target or isinstance(child, CookedFile):
            continue
        if child.has_explicit_builder():
            # What is made from a pak, such as its package, cannot also be its source.
            if not any(isinstance(source, CookedFile) for source in child.sources):
                yield prefix + child.name, child
        elif isinstance(child, SCons.Node.FS.Dir):
            yield from _generated_below(child, f"{prefix}{child.name}/", target)
