"""Keeps a mark on exactly the assets that its sources reach, as links and sources come and go."""

from collections.abc import Callable

from cook_rules.graph.graph import Graph
from cook_rules.graph.rows import WANTED, Asset


def spread(graph: Graph, mark: int, is_source: Callable[[Asset], bool]) -> list[Asset]:
    """Returns the assets that gained or lost the mark.

    Counting users would let a cycle hold itself up. So the mark is first taken from all that may have
    lost it, and then given again wherever a source or a marked user still calls for it.
    """
    follows_mentions = mark == WANTED
    suspects = graph.existing(graph.dirty.marks)
    doubted: dict[str, Asset] = {}
    pending = list(suspects)
    while pending:
        if (asset := pending.pop()).marks & mark and not is_source(asset):
            asset.marks ^= mark
            doubted[asset.id] = asset
            pending += graph.links_of(asset)

    def is_reached(asset: Asset) -> bool:
        if is_source(asset):
            return True
        users = graph.users.get(asset.id) if follows_mentions else graph.consumers_of(asset.id)
        return any(graph.assets[user].marks & mark for user in users or ())

    gained = []
    candidates = (*suspects, *doubted.values())
    pending = [asset for asset in candidates if not asset.marks & mark and is_reached(asset)]
    while pending:
        if not (asset := pending.pop()).marks & mark:
            asset.marks |= mark
            gained += [] if doubted.pop(asset.id, None) else [asset]
            if asset.links:
                pending += graph.assets.many(asset.links if follows_mentions else asset.inputs)
    return [*gained, *doubted.values()]
