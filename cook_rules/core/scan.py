"""What a scan learns about a file. It is cached for as long as the file and those that it read stay."""

import msgspec


class Lookup(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A path as a file wrote it. `exported` marks one that may be left over from an artist's machine."""

    base: str
    text: str
    exported: bool = False


class Read(msgspec.Struct, array_like=True, gc=False):
    """Another file that an importer asked for. `path` is empty if there was none."""

    lookup: Lookup
    path: str
    sha256: str
    consumed: bool


class Reference(msgspec.Struct, array_like=True, gc=False, omit_defaults=True):
    target: str  # the path or UUID that it names if it is spelled exactly, which is the common case
    lookup: Lookup
    kind: str  # what it must name: a kind, "model" for a mesh or a scene, or "" for anything
    usage: str = ""
    alpha_mode: str = ""
    cutoff: float = 0
    wears: int = -1  # the reference, of the same asset, to the material that overrides this model's


class ScannedPart(msgspec.Struct, array_like=True, gc=False, omit_defaults=True):
    kind: str
    name: str  # what follows `#` in its path; empty for the file's main asset
    digest: str  # of this part's own input
    references: tuple[Reference, ...] = ()
    cost: float = 0  # roughly, milliseconds to cook
    memory: int = 0
    uuid: str = ""  # one that the file itself declares
    extent: float = 0  # a mesh's longest side


class Scan(msgspec.Struct, array_like=True, gc=False, omit_defaults=True):
    recipe: str  # the importer and settings that made it
    parts: tuple[ScannedPart, ...]
    reads: tuple[Read, ...] = ()
    warnings: tuple[str, ...] = ()
