"""A base pak's chunks lie beside it: `game.pak`, `game.dlc1.pak`."""

from pathlib import Path

from pakformat import Pak, PakError


def chunk_path(target: Path, chunk: str) -> Path:
    return target.with_name(f"{target.stem}.{chunk}{target.suffix}") if chunk else target


def published_chunks(target: Path) -> list[str]:
    try:
        with Pak(target) as pak:
            return pak.manifest.chunks
    except PakError:
        return []


def base_of(path: Path) -> Path:
    """The pak that lists this one as a chunk, or else this one."""
    stem, _, chunk = path.stem.rpartition(".")
    base = path.with_name(stem + path.suffix) if stem else path
    return base if chunk in published_chunks(base) else path


def family_of(path: Path) -> list[Path]:
    """The base and those chunks that are present, given any one of them. The given one comes last."""
    base = base_of(path)
    members = [chunk_path(base, name) for name in ("", *published_chunks(base)) if "/" not in name]
    return [*(member for member in members if member != path and member.exists()), path]
