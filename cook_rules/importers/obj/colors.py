"""Vertex colours, which the format lacks: scanners add them to `v`, and ZBrush writes them in comments."""

import re
from collections.abc import Callable

import numpy as np

from cook_rules.importers.obj.bulk import Bulk
from pakformat.arrays import Array

_POLYPAINT = re.compile(rb"#MRGB[ \t]+((?:[0-9A-Fa-f]{8})+)")


def vertex_colors(bulk: Bulk, comments: list[bytes], warn: Callable[[str], None]) -> Array | None:
    """RGBA from 0 to 1 for each vertex, or None if the file has no colours."""
    if not len(given := bulk.colors):
        return _polypaint(comments, len(bulk.positions), warn) if comments else None
    colors = np.ones((len(bulk.positions), 4), np.float32)
    colors[given["vertex"], :3] = _fractions(given["rgba"][:, :3])
    if len(with_alpha := given[given["channels"] == 4]):
        colors[with_alpha["vertex"], 3] = _fractions(with_alpha["rgba"][:, 3])
    return colors


def _fractions(values: Array) -> Array:
    return np.clip(values / np.float32(255 if values.max() > 1.5 else 1), 0, 1)  # scanners write bytes


def _polypaint(comments: list[bytes], count: int, warn: Callable[[str], None]) -> Array | None:
    """Each vertex has MMRRGGBB, where MM is the sculpting mask. A mask alone comes with white."""
    digits = b"".join(_POLYPAINT.findall(b"\n".join(comments)))
    painted = np.frombuffer(bytes.fromhex(digits.decode()), np.uint8).reshape(-1, 4)[:, 1:]
    if (painted == 255).all():
        return None
    if len(painted) != count:
        warn(f"its polypaint has {len(painted)} colours for {count} vertices, so it is lost; export it again")
        return None
    return np.column_stack([painted / np.float32(255), np.ones(count, np.float32)])
