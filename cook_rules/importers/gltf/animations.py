"""glTF animations."""

import numpy as np

from cook_rules.drafts.animation import AnimationDraft, RestNode
from cook_rules.drafts.source import Linker, Note
from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.document import Document
from cook_rules.importers.gltf.schema import broken, item
from cook_rules.importers.polygons import require_finite
from cook_rules.importers.scenes import place, unit_quaternion
from cook_rules.parsing.text import encode_json
from pakformat.schema.animation import Animation, Channel
from pakformat.schema.scene import Entity

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "weights": 1}


def build_animation(document: Document, given: schema.Animation, _: Linker) -> AnimationDraft:
    channels = []
    for number, channel in enumerate(given.channels):
        path, target = channel.target.path, channel.target.node
        if target is None or path not in _WIDTHS:
            document.source.warn(
                f"the animation {given.name or ''!r} has a {path} channel on no node, which is not cooked"
            )
            continue
        node = item(document.root.nodes, target, "node")
        width = _target_count(document, node) if path == "weights" else _WIDTHS[path]
        if not width:  # Blender keeps the channel when applying modifiers removes the shape keys
            label = node.name or target
            document.source.warn(
                Note(f"the node {label!r} has no morph targets, so its weights are not played")
            )
            continue
        sampler = item(given.samplers, channel.sampler, "sampler")
        times = document.floats(sampler.input, 1)[:, 0]
        values = document.floats(sampler.output, _WIDTHS[path])
        keys = len(times) * (3 if sampler.interpolation == "CUBICSPLINE" else 1)
        if not keys or values.size != keys * width:
            raise broken(
                f"channel {number} has {len(times)} keys and {len(values)} values, which do not match"
            )
        if (np.diff(times) < 0).any():
            raise broken(f"the times of channel {number} go backwards")
        values = values.reshape(keys, width)
        # Quantising leaves them off unit length.
        if path == "rotation" and sampler.interpolation != "CUBICSPLINE":
            lengths = np.sqrt((values.astype(np.float64) ** 2).sum(1, keepdims=True))
            is_off = (np.abs(lengths - 1) > 1e-6) & (lengths > 0)
            values = (values / np.where(is_off, lengths, 1)).astype(np.float32)
        channels.append(Channel(node.name or "", target, path, sampler.interpolation.lower(), times, values))
    _start_no_earlier_than_zero(channels)
    animation = Animation(given.name or "", encode_json(given.extras), channels)
    return AnimationDraft(animation, _rest_nodes(document, {channel.node for channel in channels}))


def _start_no_earlier_than_zero(channels: list[Channel]) -> None:
    """A clip plays from 0, so earlier keys would never show. All channels move together, to stay in step."""
    start = min((float(channel.times[0]) for channel in channels), default=0)
    if start < 0:
        for channel in channels:
            channel.times = require_finite(channel.times.astype(np.float64) - start, "an animation")


def _rest_nodes(document: Document, driven: set[int]) -> dict[int, RestNode]:
    """No more than the clip needs, so that an edit elsewhere in the file does not cook it again."""
    nodes, parents = document.root.nodes, document.parents
    needed, pending = set(), list(driven)
    while pending:
        if (number := pending.pop()) not in needed:
            needed.add(number)
            pending += nodes[number].children
    for number in driven:
        while number in parents and (number := parents[number]) not in needed:
            needed.add(number)
    document.budget.spend(256 * len(needed), "the animations' nodes")
    return {number: _rest_node(nodes[number], parents.get(number, -1)) for number in sorted(needed)}


def _rest_node(node: schema.Node, parent: int) -> RestNode:
    if node.matrix is None:
        return RestNode(parent, node.translation, unit_quaternion(node.rotation), node.scale)
    place(entity := Entity(), node.matrix)
    return RestNode(parent, entity.translation, entity.rotation, entity.scale)


def _target_count(document: Document, node: schema.Node) -> int:
    primitives = [] if node.mesh is None else item(document.root.meshes, node.mesh, "mesh").primitives
    return max((len(primitive.targets) for primitive in primitives), default=0)
