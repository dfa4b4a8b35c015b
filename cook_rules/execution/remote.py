"""The functions that run on a Dask worker."""

import tempfile
from pathlib import Path
from typing import Any

from cook_rules.core.errors import Misconfigured
from cook_rules.core.toolchain import identify_tools, library_versions
from cook_rules.execution.cooking import cook_batch
from cook_rules.execution.jobs import BatchResult, CookBatch
from cook_rules.planning.catalog import FileRef

Need = tuple[str, dict[str, Any], dict[str, str]]


class Parcel:
    """A batch and its sources. Dask looks inside tuples and dicts for task names, but not inside this."""

    def __init__(self, batch: CookBatch, contents: dict[str, bytes]) -> None:
        self.batch, self.contents = batch, contents


def describe_codec(compression: str) -> dict[str, str]:
    """A worker reads sources and compresses too, so those libraries must match as well."""
    return library_versions(compression) | {name: v for name, v in library_versions("scan").items() if v}


def find_mismatch(needs: list[Need], compression: str, libraries: dict[str, str]) -> str:
    pairs = [(describe_codec(compression), libraries)]
    try:
        pairs += [(identify_tools(kind, settings), tools) for kind, settings, tools in needs]
    except Misconfigured as error:
        return str(error)
    for here, wanted in pairs:
        for name in sorted(here.keys() & wanted.keys()):
            if here[name] != wanted[name]:
                return f"it has {name} {here[name] or 'missing'}, and this cook has {wanted[name]}"
    return ""


def cook(parcel: Parcel) -> tuple[BatchResult, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        for sha256, data in parcel.contents.items():
            Path(folder, sha256).write_bytes(data)

        def localize(file: FileRef) -> FileRef:
            return file._replace(disk_path=str(Path(folder, file.sha256)))

        jobs = [
            job._replace(
                file=localize(job.file), reads={at: f and localize(f) for at, f in job.reads.items()}
            )
            for job in parcel.batch.jobs
        ]
        outcome = cook_batch(parcel.batch._replace(jobs=jobs, folder=folder, threads=1))
        return outcome, Path(folder, outcome.segment.name).read_bytes() if outcome.segment else b""
