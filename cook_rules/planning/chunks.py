"""Sends assets to named chunks. What only one chunk uses follows it; what is shared stays in the base."""

from cook_rules.planning.assets import Asset

BASE = ""


def assign_chunks(order: list[Asset]) -> dict[Asset, str]:
    """`order` has each asset after its links. Assets of the base are left out of the result."""
    if not any(chosen.values.get("chunk") for chosen in {asset.chosen for asset in order}):
        return {}
    needed_by: dict[Asset, set[str]] = {}
    chunks = {}
    for asset in reversed(order):
        wanted = needed_by.get(asset, set())
        own = asset.chosen.values.get("chunk", BASE if asset.root else None)
        if own is not None:
            wanted.add(own)
        chunk = wanted.pop() if len(wanted) == 1 else BASE
        if chunk:
            chunks[asset] = chunk
        for link in asset.links:
            needed_by.setdefault(link, set()).add(chunk)
    return chunks
