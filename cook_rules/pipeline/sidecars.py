"""Writes the sidecars that are missing, pinning the UUIDs that the assets have already."""

from collections.abc import Iterator

from cook_rules.planning.assets import path_uuid
from cook_rules.planning.plan import Plan
from cook_rules.planning.selection import is_never_alone
from cook_rules.planning.sidecar import SUFFIX, format_sidecar


def write_missing_sidecars(plan: Plan) -> Iterator[str]:
    """Also for assets that `roots` leaves out today, but not for files that are only part of another."""
    catalog, reached = plan.catalog, {asset.file.path for asset in plan.order}
    for path, file in sorted(catalog.files.items()):
        if path not in reached and (path in catalog.consumed or is_never_alone(file)):
            continue
        # The engine keeps a scene's UUID inside it, and has no importer to name.
        if file.sidecar is None and file.importer.module != "zengine.scene":
            sidecar = plan.catalog.on_disk(path) + SUFFIX
            with open(sidecar, "x", encoding="ascii", newline="\n") as out:
                out.write(format_sidecar(file.scan.parts[0].uuid or path_uuid(path), file.importer.name))
            yield sidecar
