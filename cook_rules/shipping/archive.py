"""Reproducible archives: sorted names, one fixed date, no owner, and only the run bit of each mode."""

import gzip
import os
import shutil
import stat
import tarfile
import zipfile
from pathlib import Path

from pakformat.publish import temporary_beside

_DATE = (1980, 1, 1, 0, 0, 0)  # the earliest that zip can hold
_UNIX = 3


def write_archive(folder: Path, root: str, target: Path) -> None:
    members = {
        f"{root}/{path.relative_to(folder).as_posix()}": path for path in folder.rglob("*") if path.is_file()
    }
    temporary = temporary_beside(target)
    try:
        (_write_zip if target.suffix == ".zip" else _write_tar)(temporary, sorted(members.items()))
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _mode(path: Path) -> int:
    return 0o755 if os.stat(path).st_mode & stat.S_IXUSR else 0o644


def _write_zip(target: Path, members: list[tuple[str, Path]]) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        for name, path in members:
            info = zipfile.ZipInfo(name, _DATE)
            info.create_system, info.external_attr = _UNIX, (stat.S_IFREG | _mode(path)) << 16
            info.file_size = path.stat().st_size
            # A stored pak can be mounted straight from the archive.
            info.compress_type = zipfile.ZIP_STORED if path.suffix == ".pak" else zipfile.ZIP_DEFLATED
            with open(path, "rb") as source, archive.open(info, "w") as member:
                shutil.copyfileobj(source, member)


def _write_tar(target: Path, members: list[tuple[str, Path]]) -> None:
    with (
        open(target, "wb") as file,
        gzip.GzipFile("", "wb", 6, file, mtime=0) as zipped,
        tarfile.open(fileobj=zipped, mode="w") as archive,
    ):
        for name, path in members:
            info = tarfile.TarInfo(name)
            info.size, info.mode = path.stat().st_size, _mode(path)
            with open(path, "rb") as source:
                archive.addfile(info, source)
