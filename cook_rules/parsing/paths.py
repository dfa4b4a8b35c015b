"""Asset paths, and the references that files make to them."""

import os
import posixpath
import re
import unicodedata

UUID_PATTERN = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
NIL_UUID = "00000000-0000-0000-0000-000000000000"
_FOREIGN = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:/|//")
_NEEDS_NORMALIZING = re.compile(r"^\.|/\.|//|/$|^$")
_URL = re.compile(r"(?!file:)[A-Za-z][A-Za-z0-9+.-]+://")


def normalize(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\\", "/")


def asset_path(name: str) -> str:
    """A name on disk is UTF-8, whatever the locale says."""
    if name.isascii():
        return name.replace("\\", "/")
    return normalize(os.fsencode(name).decode(errors="replace"))


def disk_name(path: str) -> str:
    return os.fsdecode(path.encode())


def is_url(reference: str) -> bool:
    return bool(_URL.match(reference))


def locate(base: str, reference: str) -> str | None:
    """The asset path that `reference` names from the file `base`, or None if it leaves the asset folder."""
    reference = normalize(reference)
    if _FOREIGN.match(reference):
        return None
    if not _NEEDS_NORMALIZING.search(reference):  # as nearly every reference is written
        return reference[1:] if reference[0] == "/" else base[: base.rfind("/") + 1] + reference
    start = "" if reference.startswith("/") else posixpath.dirname(base)
    path = posixpath.normpath(posixpath.join(start, reference.lstrip("/")))
    return None if path == ".." or path.startswith("../") else path


class UniqueNames:
    """Names the parts of one file. Lookups ignore letter case, so names must differ by more than that."""

    def __init__(self) -> None:
        self._taken: dict[str, int] = {}

    def __call__(self, kind: str, name: str, index: int = 0) -> str:
        label = "".join(c for c in normalize(name)[:200] if unicodedata.category(c) not in ("Cc", "Cs"))
        unique = stem = f"{kind}/{label or index}"
        while unique.casefold() in self._taken:
            self._taken[stem.casefold()] += 1
            unique = f"{stem}~{self._taken[stem.casefold()]}"
        self._taken[unique.casefold()] = 1
        return unique
