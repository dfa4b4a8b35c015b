"""glTF animations."""

import numpy as np

from cook_rules.drafts.animation import AnimationDraft, RestNode
from cook_rules.drafts.source import Linker, Note
from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.document import Document
from cook_rules.importers.gltf.meshes import target_count
from cook_rules.importers.gltf.schema import broken, item
from cook_rules.importers.gltf.transforms import node_entities
from cook_rules.importers.polygons import require_finite
from cook_rules.parsing.text import encode_json
from pakformat.arrays import Array
from pakformat.schema.animation import Animation, Channel

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "weights": 1}


def build_animation(document: Document, given: schema.Animation, _: Linker) -> AnimationDraft:
    by_target: dict[tuple[int, str], Channel] = {}
    for number in range(len(given.channels)):
        if channel := _channel(document, given, number):
            earlier = by_target.get((channel.node, channel.path), channel)
            if not (
                np.array_equal(earlier.times, channel.times)
                and np.array_equal(earlier.values, channel.values)
            ):
                document.source.warn(
                    f"the animation {given.name or ''!r} drives the {channel.path} of node {channel.node} twice, "
                    "and only the last is played; export one action for each node"
                )
            by_target[channel.node, channel.path] = channel
    channels = list(by_target.values())
    _start_no_earlier_than_zero(channels)
    animation = Animation(given.name or "", encode_json(given.extras), channels)
    return AnimationDraft(animation, _rest_nodes(document, {channel.node for channel in channels}))


def _channel(document: Document, clip: schema.Animation, number: int) -> Channel | None:
    """None if it drives nothing that is cooked."""
    given, subject, warn = clip.channels[number], f"the animation {clip.name or ''!r}", document.source.warn
    path, target = given.target.path, given.target.node
    if path and path not in _WIDTHS:
        warn(
            f"{subject} has a {path} channel, which is not cooked; animate only transforms and morph weights"
        )
        return None
    sampler = (
        schema.AnimationSampler() if given.sampler is None else item(clip.samplers, given.sampler, "sampler")
    )
    if (
        target is None
        or not path
        or sampler.input is None
        or sampler.output is None
        or not document.count(sampler.input)
    ):
        warn(Note(f"{subject} has a channel with no target or no keyframes, which is left out"))
        return None
    node = item(document.root.nodes, target, "node")
    width = target_count(document, node) if path == "weights" else _WIDTHS[path]
    if not width:  # Blender keeps the channel when applying modifiers removes the shape keys
        warn(Note(f"the node {node.name or target!r} has no morph targets, so its weights are not played"))
        return None
    times = document.floats(sampler.input, 1)[:, 0]
    values = document.unchecked_floats(sampler.output, _WIDTHS[path], width)
    interpolation, keys = _keyframes(sampler.interpolation.lower(), len(times), values, width, number)
    if (np.diff(times) < 0).any():
        warn(Note(f"{subject} has keyframes out of order, which are sorted by time"))
        order = np.argsort(times, kind="stable")
        times, keys = times[order], keys[order]
    values = keys.reshape(-1, width)
    if interpolation == "cubicspline" and not np.isfinite(values[[0, -1]]).all():
        values = values.copy()
        values[[0, -1]] = 0  # the tangents into the first keyframe and out of the last are never used
    require_finite(values, f"accessor {sampler.output}")
    if path == "rotation" and interpolation != "cubicspline":
        values = _unit_rotations(values)
    return Channel(node.name or "", target, path, interpolation, times, values)


def _keyframes(interpolation: str, count: int, values: Array, width: int, number: int) -> tuple[str, Array]:
    """The interpolation that the values allow, and a row of them for each time."""
    if interpolation == "cubicspline" and values.size == 3 * count * width:
        return interpolation, values.reshape(count, -1)
    if interpolation != "cubicspline" and values.size == count * width:
        return interpolation, values.reshape(count, -1)
    if values.size == width:  # Assimp writes a constant once, however many times its sampler has
        return "linear", np.repeat(values.reshape(1, -1), count, 0)
    raise broken(f"channel {number} has {count} keys and {len(values)} values, which do not match")


def _unit_rotations(values: Array) -> Array:
    """Quantising leaves them off unit length. One of all zeros does not turn, as on a node."""
    values = np.where(values.any(1, keepdims=True), values, np.array([0, 0, 0, 1], np.float32))
    lengths = np.sqrt((values.astype(np.float64) ** 2).sum(1, keepdims=True))
    return (values / np.where(np.abs(lengths - 1) > 1e-6, lengths, 1)).astype(np.float32)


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
    rest = {}
    for number in sorted(needed):
        parent = parents.get(number, -1)
        for entity in node_entities(document, number)[0]:
            name = (nodes[number].name or "") if entity.node == number else ""
            rest[entity.node] = RestNode(parent, entity.translation, entity.rotation, entity.scale, name)
            parent = entity.node
    return rest
