"""The built-in platforms. A project's `cook.toml` may define more, each on one of these."""

from typing import NamedTuple

ENGINE_SUFFIX = "_vulkan"  # the engine says PC_Vulkan


class Platform(NamedTuple):
    texture_format: str
    hdr_format: str

    @property
    def block_formats(self) -> tuple[str, ...]:
        """How the names of the compressed formats that its GPUs sample start. Those with ASTC have ETC2."""
        families = (("bc",), ("astc", "etc2"), ("etc2",))
        return next((family for family in families if self.texture_format.startswith(family[0])), ())


PLATFORMS = {"pc": Platform("bc7", "bc6h"), "mobile": Platform("astc_4x4", "e5b9g9r9")}


def platform_name(written: str) -> str:
    """As a pak holds it."""
    return written.lower().removesuffix(ENGINE_SUFFIX)
