"""A clip, and the hierarchy in which the settings `tolerance` and `root_motion` pose it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pakformat.schema.animation import Animation


class RestNode(NamedTuple):
    """A node as the scene has it, before a clip moves it."""

    parent: int  # a node's number, or -1
    translation: tuple[float, ...]
    rotation: tuple[float, ...]
    scale: tuple[float, ...]
    name: str = ""


@dataclass
class AnimationDraft:
    animation: "Animation"
    # By `Channel.node`, in any order: each driven node, and all above and beneath it. Roots are in metres.
    nodes: dict[int, RestNode]
