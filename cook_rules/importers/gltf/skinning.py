"""The joints and weights of a glTF primitive."""

import numpy as np

from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.document import Document
from cook_rules.importers.gltf.schema import broken
from cook_rules.importers.influences import heaviest
from pakformat.arrays import Array

_MAX_JOINT = 65535


def read_influences(
    document: Document, given: schema.Primitive, unpacked: dict[str, Array]
) -> list[tuple[Array, Array]]:
    """Each set's joints and weights, as floats. `unpacked` has the attributes that Draco gave."""

    def read(name: str) -> Array:
        if name in unpacked:
            return unpacked[name]
        index = given.attributes[name]
        return (
            document.unscaled(index, 1, 2, 3, 4)
            if "JOINTS" in name
            else document.fractions(index, 1, 2, 3, 4)
        )

    filled = document.filled(given.attributes)
    sets = [
        (read(name), read(weights))
        for name in sorted(filled)
        if name.startswith("JOINTS_") and (weights := name.replace("JOINTS", "WEIGHTS")) in filled
    ]
    if any(joints.shape[1] != weights.shape[1] for joints, weights in sets):
        raise broken("its vertices have more joints than weights, or fewer")
    return sets


def skin_attributes(influences: list[tuple[Array, Array]]) -> tuple[dict[str, Array], int]:
    """Also gives the most joints that a vertex follows. A joint with no weight may be anything in the file."""
    count = min(len(array) for pair in influences for array in pair)
    joints, weights = (np.hstack([own[:count] for own in arrays]) for arrays in zip(*influences, strict=True))
    # Exporters get NaN by dividing weights of 0 by their sum.
    is_used = np.isfinite(weights) & (weights > 0)
    weights, counts = np.where(is_used, weights, np.float32(0)), np.count_nonzero(is_used, axis=1)
    is_joint = (joints >= 0) & (joints <= _MAX_JOINT) & (joints == np.floor(joints))
    if not is_joint[is_used].all():
        raise broken(f"a joint index is not a whole number from 0 to {_MAX_JOINT}")
    # A vertex without weights would collapse to the origin. Its first joint may be filler, such as 255.
    is_loose = counts == 0
    is_filler = ~is_joint[:, 0] | (joints[:, 0] > joints[is_used].max(initial=0))
    joints[is_loose & is_filler, 0], weights[is_loose, 0] = 0, 1
    return heaviest(joints, weights), int(counts.max(initial=0))
