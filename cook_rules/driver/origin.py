"""How a pak was asked for, so that zcook, which runs no SConstruct, never takes a build's pak for its own."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from cook_rules.config.outputs import private_file
from cook_rules.config.request import Request
from cook_rules.errors import Misconfigured
from cook_rules.graph.survey import Survey
from cook_rules.packing.paks import fingerprint_at
from cook_rules.parsing.paths import asset_path
from pakformat import Pak, PakError
from pakformat.container.manifest import Record
from pakformat.schema.kinds import payload_extension
from zpkg_tools.paks.chunks import family_of

_OPTIONS = (
    "platform",
    "config",
    "quality",
    "compression",
    "layout",
    "stamp",
    "roots",
    "always",
    "exclude",
    "astcenc",
    "bc7enc",
)


def record_origin(request: Request, fingerprint: str) -> None:
    with contextlib.suppress(OSError):
        origin = [fingerprint, request.from_sconstruct, _describe(request)]
        private_file(request.target, "origin").write_text(json.dumps(origin), "ascii")


def is_made_alike(request: Request) -> bool:
    origin = _recorded(request)
    return bool(origin and not origin[1])


def require_own(request: Request) -> None:
    if request.from_sconstruct:
        return
    origin = _recorded(request)
    differences = sorted(set(_signs_of_a_build(request))) if origin is None else origin[1] * origin[0]
    if differences and set(differences) <= set(_OPTIONS):
        flags = " and ".join(f"--{name}" for name in differences)
        message = f"an SConstruct cooked it with other {', '.join(differences)}; give zcook the same {flags}"
        raise Misconfigured(message, file=request.target)
    if differences:
        raise Misconfigured(
            f"an SConstruct cooked it with other {', '.join(differences)}; watch or check it from that build, "
            "with env.CookWatch or env.CookCheck, or give zcook another --output, or replace it by running zcook",
            file=request.target,
        )


def _recorded(request: Request) -> tuple[bool, list[str]] | None:
    """Whether an SConstruct made the pak, and how its request differed. None if that is not known."""
    with contextlib.suppress(OSError, ValueError, TypeError, AttributeError):
        fingerprint, from_sconstruct, described = json.loads(
            private_file(request.target, "origin").read_bytes()
        )
        if fingerprint == fingerprint_at(Path(request.target)):
            return from_sconstruct is True, [
                n for n, text in _describe(request).items() if described.get(n) != text
            ]
    return None


def _describe(request: Request) -> dict[str, str]:
    """With no absolute path, so that it holds in a checkout that has moved."""

    def from_target(folder: str) -> tuple[str, ...]:
        shared = next(
            (above for above in Path(request.target).parents if Path(folder).is_relative_to(above)), None
        )
        return (Path(folder).relative_to(shared) if shared else Path(folder)).parts

    inputs = request.inputs
    facts = {
        "asset types": [own.digest for own in request.types],
        "generated sources": [name for given in inputs for name, _ in given.elsewhere],
        "sources": [
            (from_target(given.folder), given.file, given.subfolders, given.settings) for given in inputs
        ],
        "settings": [pair for pair in request.settings if pair[0] not in _OPTIONS],
        **{name: getattr(request.options, name) for name in _OPTIONS},
    }
    return {name: hashlib.sha256(ascii(value).encode()).hexdigest()[:16] for name, value in facts.items()}


def _signs_of_a_build(request: Request) -> Iterator[str]:
    """Once the store is deleted, only the pak can tell. A source that is missing may just have been deleted."""
    atlases: set[str] = set()  # which have no source
    with contextlib.suppress(PakError):
        for member in family_of(Path(request.target)):
            with Pak(member) as pak:
                atlases.update(r.path for r in pak.records if r.kind == "atlas")
                records = [r for r in pak.records if r.path.partition("#")[0] not in atlases]
                if any(record.kind == "file" and not _is_a_copy(pak, record) for record in records):
                    yield "asset types"
            if os.path.exists("SConstruct"):
                sources = {asset_path(name) for (_, name), _ in Survey(request).files()}
                if any(sources.isdisjoint((r.path, r.path.partition("#")[0])) for r in records):
                    yield "sources, it seems"


def _is_a_copy(pak: Pak, record: Record) -> bool:
    digest = hashlib.sha256(pak.read(record.uuid)).hexdigest() if record.flags else record.stored_sha256
    return (digest, record.extension) == (record.sha256, payload_extension("file", record.path))
