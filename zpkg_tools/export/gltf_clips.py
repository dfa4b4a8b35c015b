"""Clips as glTF animations."""

from pakformat.schema.animation import Animation
from zpkg_tools.export.gltf_builder import GltfBuilder, Json, labels


def add_clip(out: GltfBuilder, clip: Animation, by_node: dict[int, int], carrier: int) -> None:
    """`by_node` gives each entity's glTF node. Root motion moves `carrier`, which is to hold them all."""
    targets = [(channel, by_node[channel.node]) for channel in clip.channels if channel.node in by_node]
    channels, samplers = list[Json](), list[Json]()
    for channel, node in targets + [(channel, carrier) for channel in clip.root_channels()]:
        values = channel.values.ravel() if channel.path == "weights" else channel.values
        times, output = out.accessor(channel.times, bounded=True), out.accessor(values)
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": channel.path}})
        samplers.append({"input": times, "output": output, "interpolation": channel.interpolation.upper()})
    if channels:
        out.add("animations", _labels(clip) | {"channels": channels, "samplers": samplers})


def _labels(clip: Animation) -> Json:
    """glTF has no loops or events, so they join the clip's extras."""
    item, events = labels(clip.name, clip.extras), [event._asdict() for event in clip.events]
    marks = {key: value for key, value in (("loop", clip.loop), ("events", events)) if value}
    if marks and isinstance(extras := item.get("extras", {}), dict):
        item["extras"] = extras | marks
    return item
