"""What a name says about collision, by Unreal's prefixes and Godot's suffixes."""

import re
from typing import NamedTuple

_PREFIXES = {"UCX": "hull", "UBX": "box", "USP": "sphere", "UCP": "capsule"}
# USP is also a pistol, and UCP a camouflage. Those two are sure only with the number that Unreal's guide gives a proxy.
_CERTAIN = re.compile(r"UCX_|UBX_|(USP|UCP)_.+_\d\d(\.\d+)?$", re.S)
_UNREAL = re.compile(f"({'|'.join(_PREFIXES)})_(.*)", re.I | re.S)
# Godot looks past what numbers a copy. It takes `_col` too, which too many ordinary names end in.
_GODOT = re.compile(r"-(conv)?col(only)?([\d._ ]*)$", re.I)
_COPY = re.compile(r"(.*?)(\.\d{3,})?", re.S)  # as Blender numbers one
_LOD = re.compile(r"_lod\d+")


class Mark(NamedTuple):
    name: str
    stem: str  # the name without its mark
    shape: str
    is_drawn: bool
    is_unreal: bool  # then its shape belongs to the entity that its stem names
    is_certain: bool  # or else it counts only if there is such an entity


def mark_of(name: str) -> Mark | None:
    if found := _UNREAL.match(name):
        shape, is_certain = _PREFIXES[found[1].upper()], bool(_CERTAIN.match(name))
        return Mark(name, found[2], shape, is_drawn=False, is_unreal=True, is_certain=is_certain)
    if found := _GODOT.search(name):
        stem, shape = name[: found.start()] + found[3], "hull" if found[1] else "mesh"
        return Mark(name, stem, shape, is_drawn=not found[2], is_unreal=False, is_certain=True)
    return None


def label_of(mesh: str) -> str:
    """What the file calls the mesh of this part."""
    return re.sub(r"~\d+$", "", mesh.removeprefix("mesh/"))


def owner_key(name: str) -> str:
    """All the LODs of a mesh are one owner."""
    return _LOD.sub("", name.casefold())


def owner_keys(mark: Mark) -> list[str]:
    """Those that it may mean, the likeliest first: `UCX_Tree_01` is for `Tree_01`, or else for `Tree`."""
    found = _COPY.fullmatch(owner_key(mark.stem))
    assert found
    stem, copy = found[1], found[2] or ""
    stems = (stem, stem.rpartition("_")[0], stem.rstrip("0123456789")) if mark.is_unreal else (stem,)
    return [own + ending for ending in (copy, "") for own in stems if own]
