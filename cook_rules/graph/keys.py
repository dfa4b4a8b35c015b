"""Gives each dirty asset the key that names its cooked bytes, and goes upwards for as long as that changes.

A key is the SHA-256 of the asset's draft and its recipe. If its kind cascades, it also covers the UUIDs and
keys of its links, or of a mention just the UUID. No key holds a path or a UUID that its payload lacks, so a
rename encodes nothing.
"""

from collections import Counter
from hashlib import sha256

from cook_rules.errors import WARNING, Misconfigured, Problem, problem_from
from cook_rules.graph.envelopes import envelope_digest, keep_cages
from cook_rules.graph.graph import Graph, flag, put
from cook_rules.graph.rows import Asset
from cook_rules.kinds.registry import KINDS


def assign_keys(graph: Graph) -> None:
    """Each asset waits for its inputs. So there is no recursion, and what never gets its turn is on a cycle."""
    dirty, cyclic = graph.dirty.keys, graph.totals.cyclic
    region = {asset.id: asset for asset in graph.existing(dirty)}
    waiting: Counter[str] = Counter()
    found = set(region)
    while found:
        graph.assets.many({user for users in graph.users.many(found) for user in users or ()})
        users = [user for own_id in found for user in graph.consumers_of(own_id)]
        waiting.update(users)
        found = {user for user in users if user not in region}
        region.update(zip(found, graph.assets.many(found), strict=True))
    ready = [own_id for own_id in region if own_id not in waiting]
    while ready:
        asset = region.pop(ready.pop())
        has_changed = (asset.id in dirty or asset.id in cyclic) and _assign_key(graph, asset, False)
        for user in graph.consumers_of(asset.id):
            if has_changed:
                dirty.add(user)
            waiting[user] -= 1
            if not waiting[user]:
                ready.append(user)
    for asset in region.values():
        _assign_key(graph, asset, True)


def _assign_key(graph: Graph, asset: Asset, is_cyclic: bool) -> bool:
    """Returns whether its users must follow."""
    totals, links = graph.totals, graph.links_of(asset) if asset.links else []
    before = (asset.key, asset.signature, asset.depth, asset.id in totals.cyclic)
    is_cyclic = is_cyclic or bool(totals.cyclic and totals.cyclic.intersection(asset.inputs))
    is_linked, cascades = len(links) == len(asset.targets), KINDS[asset.kind].cascades
    used = [asset.taken_from(link) for link in links]
    envelope_before, asset.key, asset.envelope = asset.envelope, "", ""
    try:
        recipe = graph.make_recipe(asset)
    except Misconfigured as error:
        problem: Problem | None = problem_from(error, graph.files[asset.file].path)
    else:
        problem = Problem(graph.files[asset.file].path, recipe.warning, WARNING) if recipe.warning else None
        if is_linked and not is_cyclic and (all(used) or not cascades):
            asset.envelope = envelope_digest(graph, asset, links)
            if asset.envelope not in ("", envelope_before):
                keep_cages(graph, [link for link in links if link.id not in asset.mentions])
            # The code that makes an envelope is in no recipe, so the key takes in what it made.
            cascade = [*used, *filter(None, [asset.envelope])] if cascades else []
            asset.key = _digest([graph.part_of(asset).digest, recipe.digest, *cascade])
    if is_cyclic or not (cascades or is_linked):
        asset.signature = ""
    else:  # a scene holds the materials of its meshes, so what does not cascade hands its links on
        asset.signature = _digest([asset.uuid, asset.key, *(() if cascades else used)])[:32]
    asset.depth = 0 if is_cyclic else max([graph.assets[n].depth + 1 for n in asset.inputs], default=0)
    put(totals.recipe_problems, asset.id, problem)
    flag(totals.cyclic, asset.id, is_cyclic)
    if has_changed := before != (asset.key, asset.signature, asset.depth, is_cyclic):
        graph.make_due(asset)
    return has_changed


def _digest(pieces: list[str]) -> str:
    return sha256(" ".join(pieces).encode()).hexdigest()
