"""The files that a cook leaves beside its pak."""

from pathlib import Path

from pakformat import Pak, PakError

STORE_FOLDER = ".cook"
MANIFEST_SUFFIX = ".manifest.json"


def chunk_path(target: Path, chunk: str) -> Path:
    return target.with_name(f"{target.stem}.{chunk}{target.suffix}") if chunk else target


def overlay_path(target: Path) -> Path:
    return target.with_name(f"{target.stem}-overlay{target.suffix}")


def manifest_path(pak: Path) -> Path:
    return pak.with_name(pak.name + MANIFEST_SUFFIX)


def published_chunks(target: Path) -> list[str]:
    try:
        with Pak(target) as pak:
            return pak.manifest.chunks
    except PakError:
        return []
