"""`.spv`: a SPIR-V module as the compiler wrote it."""

import numpy as np

from pakformat.arrays import Array
from pakformat.payloads.sections import require

SPIRV_MAGIC = b"\x03\x02\x23\x07"


def load_shader(payload: bytes) -> Array:
    """The module's 32-bit words, as `vkCreateShaderModule` takes them."""
    require(payload[:4] == SPIRV_MAGIC and len(payload) >= 20 and len(payload) % 4 == 0, "it is not SPIR-V")
    return np.frombuffer(payload, "<u4")


def describe(payload: bytes) -> dict[str, object]:
    return {"words": len(load_shader(payload))}
