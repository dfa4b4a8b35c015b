"""Adds skin weights and morph targets to the primitives of a mesh."""

from typing import Any

import numpy as np

from cook_rules.drafts.mesh import MeshDraft, PrimitiveDraft
from cook_rules.drafts.source import DecodeBudget, Source
from cook_rules.importers.fbx.blend_channels import Target, read_targets
from cook_rules.importers.fbx.blend_shapes import Morpher
from cook_rules.importers.fbx.skins import Skinning
from pakformat.arrays import Array


def add_deformers(
    source: Source,
    scene: Any,
    mesh: Any,
    draft: MeshDraft,
    points: list[Array],
    skinning: Skinning | None,
    budget: DecodeBudget,
) -> None:
    """Each primitive comes with a vertex for each corner, and its `points` say which of FBX's vertices that is."""
    targets, primitives = read_targets(scene, mesh), draft.primitives
    if not (skinning or targets):
        return
    points = [_weld(primitive, own) for primitive, own in zip(primitives, points, strict=True)]
    if skinning:
        for primitive, own in zip(primitives, points, strict=True):
            primitive.attributes |= {semantic: rows[own] for semantic, rows in skinning.attributes.items()}
            primitive.most_joints = int(skinning.counts[own].max())
    if targets:
        budget.spend(24 * sum(map(len, points)) * len(targets), "its blend shapes")
        _add_targets(source, mesh, draft, points, targets)


def _add_targets(
    source: Source, mesh: Any, draft: MeshDraft, points: list[Array], targets: list[Target]
) -> None:
    primitives = draft.primitives
    starts = np.cumsum([0, *map(len, points)])
    positions = np.vstack([p.attributes["position"] for p in primitives])
    normals = np.vstack([p.attributes["normal"] for p in primitives])
    triangles = np.concatenate([p.indices + start for p, start in zip(primitives, starts, strict=False)])
    morpher = Morpher(mesh, np.concatenate(points), positions, normals, triangles.reshape(-1, 3))
    for target in targets:
        draft.targets.append((target.name, target.weight))
        moves = morpher.displacements(source, target.shape, target.name)
        for primitive, start, end in zip(primitives, starts, starts[1:], strict=False):
            own = {name: rows[start:end] for name, rows in moves.items()}
            primitive.targets.append({name: rows for name, rows in own.items() if rows.any()})


def _weld(primitive: PrimitiveDraft, points: Array) -> Array:
    """A vertex has about six corners, and each target would otherwise have a row for each."""
    rows = np.hstack([points[:, None], *(rows.view(np.uint32) for rows in primitive.attributes.values())])
    whole_rows = rows.view(f"V{4 * rows.shape[1]}").ravel()
    _, first, primitive.indices = np.unique(whole_rows, return_index=True, return_inverse=True)
    primitive.attributes = {semantic: rows[first] for semantic, rows in primitive.attributes.items()}
    return points[first]
