"""`.spv`: a SPIR-V module as the compiler wrote it."""

import numpy as np

from pakformat.arrays import Array
from pakformat.errors import require_kind, require_size

SPIRV_MAGIC = b"\x03\x02\x23\x07"
_HEADER_SIZE = 20


def load_shader(payload: bytes) -> Array:
    """The module's 32-bit words, as `vkCreateShaderModule` takes them."""
    require_kind(payload, SPIRV_MAGIC, "shader")
    require_size(payload, max(len(payload) + -len(payload) % 4, _HEADER_SIZE))
    return np.frombuffer(payload, "<u4")
