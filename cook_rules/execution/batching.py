"""Groups stale assets into batches: heavy jobs alone and first, tiny ones by the hundred."""

from typing import NamedTuple

from cook_rules.planning.assets import Asset

_HEAVY_MILLISECONDS = 50
_BATCH_MILLISECONDS = 250
_BATCH_JOBS = 512


class Batches(NamedTuple):
    assets: list[list[Asset]]
    prerequisites: list[set[int]]


def make_batches(stale: list[Asset], workers: int) -> Batches:
    """`stale` has one asset for each key, after those that it links to. The batches keep that order."""
    waves: dict[str, int] = {}
    for asset in stale:
        # A model's light parts stay in one wave, so that a worker parses the file once for them all.
        waves[asset.key] = max(
            (
                waves[link.key] + (not _stay_together(asset, link))
                for link in asset.links
                if link.key in waves
            ),
            default=0,
        )
    # Shaders come together, to share a run of the compiler.
    ordered = sorted(stale, key=lambda a: (waves[a.key], -a.part.cost * _is_heavy(a), a.kind != "shader"))
    limit = min(_BATCH_MILLISECONDS, sum(asset.part.cost for asset in stale) / (4 * workers))
    batches = Batches([], [])
    batch_of: dict[str, int] = {}
    cost = float("inf")
    for asset in ordered:
        if cost >= limit or _is_heavy(asset) or len(batches.assets[-1]) >= _BATCH_JOBS:
            batches.assets.append([])
            batches.prerequisites.append(set())
            cost = 0
        number = batch_of[asset.key] = len(batches.assets) - 1
        batches.assets[-1].append(asset)
        batches.prerequisites[-1] |= {batch_of.get(link.key, number) for link in asset.links} - {number}
        cost += float("inf") if _is_heavy(asset) else asset.part.cost
    return batches


def _is_heavy(asset: Asset) -> bool:
    return asset.part.cost >= _HEAVY_MILLISECONDS


def _stay_together(asset: Asset, link: Asset) -> bool:
    return asset.file is link.file and not _is_heavy(asset) and not _is_heavy(link)
