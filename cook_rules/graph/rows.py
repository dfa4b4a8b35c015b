"""What the graph remembers.

A file is known by its folded path, which is its asset path in one letter case. An asset's ID is its file's
folded path, `//`, and its folded name within the file. No row holds a path on disk, but the listing's.
"""

from typing import Any

import msgspec

from cook_rules.config.sidecar import Sidecar
from cook_rules.errors import Problem
from cook_rules.graph.survey import Stamp
from cook_rules.store.storage import Storage
from cook_rules.workers.messages import Scan, ScannedPart
from pakformat.container.manifest import Record


class File(msgspec.Struct, array_like=True, gc=False, omit_defaults=True):
    path: str = ""
    # The folder's number and the name on disk of each file with this folded path. The first one counts.
    spellings: list[tuple[int, bytes]] = []
    is_left_out: bool = False
    is_included: bool = False  # by name, as a secret must be
    patterns: tuple[int, ...] = ()  # the numbers of those that match it
    name_fault: Problem | None = None

    stamp: Stamp | None = None  # None while the file is too young for its stamp to be trusted
    size: int = 0
    sha256: str | None = None  # None until it is read
    read_fault: Problem | None = None
    secret: str = ""  # what sort it is, if it is one
    as_sidecar: Sidecar | None = None  # what it says, if it is one

    # These four are from when the file was last intact, so that watch can go on using them.
    importer: int = 0  # its place in the registry
    sidecar: Sidecar | None = None
    scan: Scan | None = None
    scanned: str = ""  # a digest of the bytes, importer and settings behind `scan`

    is_examined: bool = False  # false for a sidecar, and for a neighbour that nothing refers to
    looked_up: list[str] = []
    assets: list[str] = []
    disputed_uuid: str = ""  # the one inside it, while its sidecar says another
    shape: str = ""  # a digest of all that linking sees of it
    counted_size: int = 0  # what it adds to the sources' size
    made: bytes = b""  # a gathered asset's source
    listed: list[
        tuple[str, str, bytes]
    ] = []  # the path, hash and measure of each file that its settings list

    @property
    def parts(self) -> tuple[ScannedPart, ...]:
        return self.scan.parts if self.scan else ()


class Asset(msgspec.Struct, array_like=True, gc=False, omit_defaults=True):
    """Each group of fields is written by the step that it names, and only read by the others.

    What most assets lack comes last, as defaults at the end of a row are not stored.
    """

    # assets.py: what it is
    id: str
    file: str
    kind: str
    uuid: str = ""
    path: str = ""
    part: int = 0  # its place in the file's scan
    # The numbers of the patterns that choose its settings. implied.py adds those that test its usage.
    rules: tuple[int, ...] = ()

    # selection.py: whether and how it is packed
    patterns: tuple[int, ...] = ()  # the numbers of all that match it
    chunk: str | None = None
    storage: Storage = Storage()
    align: int = 0
    root: str = ""  # "roots" or "always", if such a pattern matches it
    is_seed: bool = False

    # wanted.py
    is_wanted: bool = False

    # keys.py
    key: str = ""  # names its cooked bytes; empty if it cannot be cooked
    signature: str = ""  # what its users' keys take from it; empty if they cannot be cooked
    depth: int = 0  # more than that of each of its inputs

    # implied.py: what follows from how it is used
    implied: tuple[tuple[str, Any], ...] = ()
    variants: list[str] = []  # the usages for which it is cooked again, as assets of their own
    is_variant: bool = False

    # links.py: what it uses
    looked_up: list[str] = []
    targets: list[str] = []  # what each reference names; empty where it names nothing
    used: list[str] = []  # those whose settings it may sway
    links: list[str] = []  # the targets, but with the variant that suits each use, and no gaps
    mentions: frozenset[str] = frozenset()  # the links of which it takes only the UUID

    # keys.py, for what has bounds
    envelope: str = ""  # a digest of all that its bounds are measured from

    @property
    def inputs(self) -> list[str]:
        """The links that it is cooked after, and so that must make no cycle."""
        return [link for link in self.links if link not in self.mentions] if self.mentions else self.links

    def taken_from(self, link: "Asset") -> str:
        return link.uuid if link.id in self.mentions else link.signature


class Cage(msgspec.Struct, array_like=True, gc=False):
    """All that the bounds of an asset's users need of it."""

    data: bytes


class Packable(msgspec.Struct, array_like=True, gc=False):
    """As much of an entry as packing needs, which has to load them all."""

    record: Record
    segment: str = ""  # where the store had it
    offset: int = 0


class Entry(Packable, array_like=True, gc=False):
    """A wanted asset's latest good result."""

    key: str = ""
    storage: Storage = Storage()
    given: str = ""  # a digest of what its cooker was given, if a cascade may repeat that
    ingredients: str = ""  # of its key, for `explain` to compare


class Totals(msgspec.Struct, array_like=True):
    """What is small, or seldom there, and so is loaded whole."""

    setup: str = ""  # a digest of all that goes into the rows but the files
    broken: set[str] = set()  # files
    doubted: set[str] = set()  # files whose stamps cannot be trusted, mostly as they were too young
    secrets: set[str] = set()  # files that are left out as such
    orphans: set[str] = set()  # sidecars without a file
    unused_libraries: set[str] = set()  # assets whose importer warns if nothing reads them
    listers: dict[str, tuple[str, ...]] = {}  # the files whose settings list others, with those patterns
    woken: set[str] = set()  # the neighbours of a single file that are examined as something refers to them
    clashes: set[str] = set()  # UUIDs and paths that several assets claim
    cyclic: set[str] = set()  # assets on a cycle, or above one
    file_problems: dict[str, list[Problem]] = {}
    link_problems: dict[str, list[Problem]] = {}
    recipe_problems: dict[str, Problem] = {}
    # By asset: the broken files and unknown UUIDs that it refers to, and the file that names each.
    needs: dict[str, dict[str, str]] = {}
    matches: dict[int, int] = {}  # how many rows each pattern matches
    source_size: int = 0  # of the examined files
    chunked: int = 0  # how many assets are given a chunk
    are_chunks_settled: bool = False  # nothing that sends assets to chunks has changed since the last pak
    wanted: dict[str, int] = {}  # how many assets of each kind
    due: dict[str, set[str]] = {}  # by kind: the UUIDs whose entries may be out of date
    cook_warnings: dict[str, list[Problem]] = {}  # by UUID


class Published(msgspec.Struct, array_like=True):
    """What has left this graph. Unlike the totals, it outlasts a change of setup."""

    stamps: dict[str, list[int]] = {}  # of the output files, by name
    changed: set[str] = set()  # the UUIDs whose entries may differ from what those files hold
    chunk_of: dict[str, str] = {}  # by UUID: the chunk that holds it
    is_revisable: bool = False  # this setup's code wrote them, with every entry and in path order
    segments: dict[str, int] = {}  # how many entries each holds
    cache: str = ""  # a hash of the shared cache's location
    shared: set[str] = set()  # the segments whose blobs that cache has
    recipes: dict[str, tuple[dict[str, Any], dict[str, str]]] = {}  # each one's settings and tools


def asset_id(file: str, name: str) -> str:
    return f"{file}//{name.casefold()}"
