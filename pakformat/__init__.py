"""Reads ZPKG paks. The names below and `pakformat.payloads` are the public API."""

from pakformat.errors import AssetNotFound, DamagedPak, PakError, WrongPak
from pakformat.mount import Mount
from pakformat.reader import Entry, Pak

__all__ = ["AssetNotFound", "DamagedPak", "Entry", "Mount", "Pak", "PakError", "WrongPak"]
