"""Small msgpack files with a checksum. A damaged or outdated one reads as absent."""

from pathlib import Path
from typing import TypeVar

import msgspec
from zlib_ng.zlib_ng import crc32

from pakformat.publish import temporary_beside

T = TypeVar("T")


def load_checked(path: Path, schema: type[T]) -> T | None:
    try:
        data = memoryview(path.read_bytes())
        if data[:4] != crc32(data[4:]).to_bytes(4, "little"):
            return None
        return msgspec.msgpack.decode(data[4:], type=schema)
    except (OSError, msgspec.MsgspecError):
        return None


def save_checked(path: Path, value: object) -> None:
    data = msgspec.msgpack.encode(value)
    temporary = temporary_beside(path)
    try:
        with open(temporary, "wb") as file:
            file.write(crc32(data).to_bytes(4, "little"))
            file.write(data)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
