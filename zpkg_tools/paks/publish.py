"""Atomic publishing: a file is whole, or it is the old one."""

import contextlib
import errno
import os
import shutil
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from zlib_ng.zlib_ng import crc32

from pakformat.errors import PakError
from zpkg_tools.sizes import format_size

# Small enough to stay in the processor's cache between a read, its checksum and its write.
CHUNK_SIZE = 1 << 19
TEMPORARY_SUFFIX = ".zpkg-tmp"
_SYNC_INTERVAL = 64 << 20
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6) if os.name == "nt" else ()

Chunks = Iterable[bytes | memoryview]


def temporary_beside(target: Path) -> Path:
    """Its name is cut, as the target's may be as long as a name can be."""
    return target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}{TEMPORARY_SUFFIX}")


def is_full_disk(error: BaseException) -> bool:
    return getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def require_space(target: Path, size: int) -> None:
    free = shutil.disk_usage(target.parent).free
    if free < size:
        raise PakError(
            f"{target}: writing it needs {format_size(size)}, and the disk has {format_size(free)} free; "
            "make room or choose another output"
        )


def publish(
    target: Path,
    chunks: Chunks,
    size: int,
    check: Callable[[Path], None] | None = None,
    poll: Callable[[], None] = lambda: None,
) -> None:
    """Writes beside `target`, syncs, reads back, lets `check` object, and only then renames.

    `poll` is called now and then, and may raise to give up.
    """
    temporary = temporary_beside(target)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        require_space(target, size)
        if _write_and_sync(temporary, chunks, poll) != file_crc(temporary, poll):
            raise PakError(f"{target}: the disk gave back other bytes than were written; check the drive")
        if check:
            check(temporary)
        _rename(temporary, target)
    except OSError as error:
        full = is_full_disk(error)
        cure = f"it needs {format_size(size)} of room" if full else "check the folder and its permissions"
        raise PakError(f"{target}: cannot be written ({error.strerror}); {cure}") from None
    finally:
        if os.path.lexists(temporary):
            temporary.unlink()


def _write_and_sync(path: Path, chunks: Chunks, poll: Callable[[], None]) -> int:
    crc = unsynced = 0
    with open(path, "wb", buffering=CHUNK_SIZE // 2) as file, ThreadPoolExecutor(1) as syncer:
        # Syncing as we go keeps the disk busy while the next payloads are read and checked.
        syncing: Future[None] | None = None
        for chunk in chunks:
            crc = crc32(chunk, crc)
            unsynced += file.write(chunk)
            if unsynced > _SYNC_INTERVAL:
                poll()
                if syncing:
                    syncing.result()
                syncing, unsynced = syncer.submit(os.fsync, file.fileno()), 0
        if syncing:
            syncing.result()
        file.flush()
        os.fsync(file.fileno())
    return crc


def file_crc(path: Path, poll: Callable[[], None] = lambda: None) -> int:
    crc, buffer = 0, memoryview(bytearray(CHUNK_SIZE))
    with open(path, "rb", buffering=0) as file:
        while count := file.readinto(buffer):
            crc = crc32(buffer[:count], crc)
            poll()
    return crc


def move_into_place(source: Path, target: Path) -> None:
    """On Windows, a virus scanner or the indexer holds a new file for a moment, and so forbids a rename."""
    for seconds in _PAUSES:
        with contextlib.suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(seconds)
    os.replace(source, target)


def _rename(temporary: Path, target: Path) -> None:
    try:
        move_into_place(temporary, target)
    except PermissionError:
        # Windows refuses to replace a file that is mapped or open.
        raise PakError(
            f"{target}: cannot be replaced, as another program has it open or it is read-only; "
            "close the game and try again"
        ) from None
    if os.name == "posix":
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
