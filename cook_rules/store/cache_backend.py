"""Where a shared cache keeps its entries: a folder, or any fsspec URL."""

import contextlib
import io
import logging
import os
import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from cook_rules.errors import Misconfigured, missing_extra
from cook_rules.store.pace import Pace

LAYOUT = "zcook-1"
_CONNECT_SECONDS = 3
_READ_SECONDS = 20
_STEP = 1 << 16
_S3 = ("s3", "s3a")
_OBJECT_STORES = ("gs", "gcs", "az", "abfs")


class Listed(NamedTuple):
    name: str
    size: int
    used: float


class Backend(Protocol):
    writable: bool

    def download(self, name: str, file: Path, pace: Pace) -> None:
        """Raises FileNotFoundError for a miss."""

    def upload(self, file: Path, name: str, pace: Pace) -> None:
        """Readers see all of the entry or none."""

    def entries(self) -> Iterator[Listed]: ...

    def remove(self, name: str) -> None: ...


def redact(location: str) -> str:
    """A URL without its user, password and query, any of which may be a secret."""
    if "://" not in location:
        return location
    return re.sub(r"[?#].*", "", re.sub(r"://.*@", "://", location, flags=re.S), flags=re.S)


def open_backend(location: str) -> Backend:
    return UrlBackend(location) if "://" in location else FolderBackend(Path(location, LAYOUT))


def _temporary_name(name: str) -> str:
    return f"{name}.{os.urandom(8).hex()}.tmp"


def _may_hide_a_miss(error: Exception) -> bool:
    """S3 says 403 for a missing key to those who may not list the bucket, and a CDN passes that on.

    S3's other 403s, as for a wrong or expired key, have codes of their own.
    """
    s3_answer = getattr(error.__cause__, "response", None)
    if isinstance(s3_answer, dict):
        return s3_answer.get("Error", {}).get("Code") in ("AccessDenied", "403")
    return getattr(error, "status", None) == 403


class _PacedFile(io.FileIO):
    """What is read from it counts as progress."""

    def __init__(self, path: Path, pace: Pace) -> None:
        super().__init__(path)
        self._pace = pace

    def read(self, size: int | None = -1) -> bytes:
        self._pace.moved(len(data := super().read(size)))
        return data


class FolderBackend:
    writable = True

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def download(self, name: str, file: Path, pace: Pace) -> None:
        with _PacedFile(self._folder / name, pace) as source, open(file, "wb") as copy:
            shutil.copyfileobj(source, copy, _STEP)

    def touch(self, name: str) -> None:
        with contextlib.suppress(OSError):
            os.utime(self._folder / name)

    def upload(self, file: Path, name: str, pace: Pace) -> None:
        temporary = self._folder / _temporary_name(name)
        temporary.parent.mkdir(parents=True, exist_ok=True)
        try:
            with _PacedFile(file, pace) as source, open(temporary, "wb") as copy:
                shutil.copyfileobj(source, copy, _STEP)
                with pace.unseen(copy.tell()):  # a network folder may send it all only now
                    copy.close()
            temporary.replace(self._folder / name)
        finally:
            temporary.unlink(missing_ok=True)

    def entries(self) -> Iterator[Listed]:
        os.stat(self._folder.parent)
        for path in self._folder.glob("*/*"):
            with contextlib.suppress(FileNotFoundError):
                status = path.stat()
                yield Listed(path.relative_to(self._folder).as_posix(), status.st_size, status.st_mtime)

    def remove(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)


class UrlBackend:
    def __init__(self, url: str) -> None:
        try:
            import fsspec
        except ImportError:
            raise missing_extra("a cache at a URL", "cache") from None
        self._protocol = url.partition("://")[0].lower()
        self.writable = self._protocol not in ("http", "https")
        # These libraries log whole URLs and headers.
        for name in ("fsspec", "s3fs", "gcsfs", "aiohttp", "botocore", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            fsspec.get_filesystem_class(self._protocol)
        except (ImportError, ValueError) as error:
            raise Misconfigured(f"the cache {redact(url)} cannot be used: {error}") from None
        self._url, _, query = url.partition("?")
        self._query = query and f"?{query}"
        self._connection: tuple[Any, str] | None = None

    def _connect(self) -> tuple[Any, str]:
        import fsspec

        if self._connection is None:
            system, root = fsspec.url_to_fs(self._url, **self._options())
            if self._protocol in _S3:
                system.retries = 1  # botocore's own retries rewind a file, and these would not
            self._connection = system, f"{root.rstrip('/')}/{LAYOUT}/"
        return self._connection

    def _options(self) -> dict[str, Any]:
        if not self.writable:
            import aiohttp

            timeout = aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS, sock_read=_READ_SECONDS)
            return {"client_kwargs": {"timeout": timeout}}
        if self._protocol in _S3:
            limits = {"connect_timeout": _CONNECT_SECONDS, "read_timeout": _READ_SECONDS}
            # A download in parallel parts would show no progress until a part was whole.
            return {"config_kwargs": limits | {"retries": {"max_attempts": 3}}, "max_concurrency": 1}
        return {}

    def download(self, name: str, file: Path, pace: Pace) -> None:
        from fsspec.callbacks import Callback

        system, root = self._connect()
        path = root + name + self._query
        if self.writable and self._protocol not in _S3:
            with pace.unseen(system.size(path)):
                system.get_file(path, str(file))
        else:
            progress = Callback()
            progress.relative_update = pace.moved
            try:
                system.get_file(path, str(file), callback=progress)
            except Exception as error:  # each fsspec backend raises its own
                if _may_hide_a_miss(error):
                    raise FileNotFoundError(name) from None
                raise

    def upload(self, file: Path, name: str, pace: Pace) -> None:
        """In S3 and the other object stores, an object appears only once it is whole."""
        system, root = self._connect()
        if self._protocol in _S3:  # put_file would show no progress until its end
            bucket, key, _ = system.split_path(root + name)
            with _PacedFile(file, pace) as body:
                system.call_s3("put_object", Bucket=bucket, Key=key, Body=body)
            return
        with pace.unseen(file.stat().st_size):
            if self._protocol in _OBJECT_STORES:
                system.put_file(str(file), root + name)
            else:
                temporary = root + _temporary_name(name)
                system.makedirs(temporary.rpartition("/")[0], exist_ok=True)
                system.put_file(str(file), temporary)
                system.mv(temporary, root + name)

    def entries(self) -> Iterator[Listed]:
        system, root = self._connect()
        for path, details in system.find(root, detail=True).items():
            stamp = details.get("LastModified") or details.get("mtime") or system.modified(path)
            used = stamp if isinstance(stamp, int | float) else stamp.timestamp()
            yield Listed(path.partition(f"{LAYOUT}/")[2], details["size"], used)

    def remove(self, name: str) -> None:
        system, root = self._connect()
        system.rm_file(root + name)


def prune(backend: Backend, max_age: float | None, max_size: int | None) -> tuple[list[Listed], list[Listed]]:
    """Removes the entries used longest ago. Returns those removed and those kept."""
    entries = sorted(backend.entries(), key=lambda entry: entry.used, reverse=True)
    oldest = time.time() - max_age if max_age is not None else float("-inf")
    removed, kept, total = [], [], 0
    for entry in entries:
        total += entry.size
        if entry.used < oldest or (max_size is not None and total > max_size):
            backend.remove(entry.name)
            removed.append(entry)
        else:
            kept.append(entry)
    return removed, kept
