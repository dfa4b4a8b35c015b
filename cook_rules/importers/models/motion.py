"""What the steps for LODs and collision need to know of a model's clips, and do to them."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property, partial
from typing import cast

import numpy as np

from cook_rules.drafts.animation import AnimationDraft
from cook_rules.drafts.source import Linker, placeholder_links
from cook_rules.importers.models.model import Build, Model
from pakformat.schema.animation import Channel
from pakformat.schema.scene import Entity


class Motion:
    """The clips are built only if it is asked."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def moves(self, entity: Entity) -> bool:
        """Within its parent."""
        return any(
            channel.path != "weights"
            and not np.allclose(channel.values, getattr(entity, channel.path), atol=1e-6)
            for channel in self._channels.get(entity.node, ())
        )

    @cached_property
    def _channels(self) -> dict[int, list[Channel]]:
        by_node = defaultdict(list)
        for name in self._model.names_of("animation"):
            clip = cast(AnimationDraft, self._model.parts[name].build(Linker(placeholder_links())))
            for channel in clip.animation.channels:
                by_node[channel.node].append(channel)
        return by_node


def drop_morph_channels(model: Model, nodes: set[int]) -> None:
    """A clip with weights for an entity that has no mesh would not bind."""

    def without(build: Build, link: Linker) -> AnimationDraft:
        clip = cast(AnimationDraft, build(link))
        kept = [c for c in clip.animation.channels if c.path != "weights" or c.node not in nodes]
        return replace(clip, animation=replace(clip.animation, channels=kept))

    for name in model.names_of("animation") if nodes else ():
        model.parts[name].build = partial(without, model.parts[name].build)
