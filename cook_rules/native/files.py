"""The kernel's sources, and the names of the libraries that are built from them."""

from functools import cache
from pathlib import Path

from cook_rules.code_digests import short_hash
from cook_rules.errors import Misconfigured

SOURCES = Path(__file__).parent
LIBRARIES = SOURCES / "lib"
# A processor that runs one of these runs those before it. `processor.c` gives a place in this list.
VARIANTS = ("baseline", "avx2", "avx512")
REBUILD = "install zcook again, or in its folder run: pip install --editable ."


class KernelUnusable(Misconfigured):
    """No asset is to blame, so all that meet it give the same problem, which is shown once."""

    def __init__(self, message: str) -> None:
        super().__init__(message, file=str(LIBRARIES))


def library_name(variant: str) -> str:
    """It holds a hash of the sources, so a stale library is never found. Every system loads a `.so`."""
    return f"{variant}-{_build_version()}.so"


def built_libraries() -> dict[str, Path]:
    """By variant, with the quickest last. A wheel has them all, and a checkout may have only its processor's."""
    paths = {variant: LIBRARIES / library_name(variant) for variant in VARIANTS}
    if built := {variant: path for variant, path in paths.items() if path.is_file()}:
        return built
    raise KernelUnusable(f"zcook's native kernel is missing, or older than its C; {REBUILD}")


@cache
def _build_version() -> str:
    files = [SOURCES / "build.py", *SOURCES.rglob("*.[ch]")]
    return short_hash(
        sorted((file.relative_to(SOURCES).as_posix(), file.read_text("utf-8")) for file in files)
    )
