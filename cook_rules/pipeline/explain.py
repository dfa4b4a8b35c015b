"""Says why an asset is re-cooked, by comparing its key's ingredients with those of the last cook."""

from collections.abc import Iterable
from typing import Any

import msgspec

from cook_rules.planning.assets import Asset

_SHORT = 16


class History(msgspec.Struct, array_like=True):
    recipes: dict[str, tuple[dict[str, Any], dict[str, str]]] = {}  # settings and tools
    # One string for each path (key, input digest, recipe digest) is the quickest thing to save.
    assets: dict[str, str] = {}


def remember(assets: Iterable[Asset], earlier: History) -> History:
    history = History(dict(earlier.recipes), dict(earlier.assets))
    for asset in assets:
        if recipe := asset.recipe:
            short = recipe.digest[:_SHORT]
            history.assets[asset.path] = asset.key[:_SHORT] + asset.part.digest[:_SHORT] + short
            if short not in history.recipes:
                history.recipes[short] = recipe.keyed(), recipe.tools
    return history


def explain(asset: Asset, history: History) -> str:
    assert asset.recipe
    was = history.assets.get(asset.path)
    if was is None:
        return "it is new"
    if asset.key.startswith(was[:_SHORT]):
        return "its cooked result is missing from the store or damaged"
    reasons = [] if asset.part.digest.startswith(was[_SHORT:-_SHORT]) else ["its source changed"]
    settings, tools = history.recipes[was[-_SHORT:]]
    for name, value in msgspec.msgpack.decode(msgspec.msgpack.encode(asset.recipe.keyed())).items():
        if (old := settings.get(name)) != value:
            reasons.append(f"the setting {name} changed from {_shown(old)} to {_shown(value)}")
    reasons += [
        f"{n} changed"
        for n in sorted(tools | asset.recipe.tools)
        if tools.get(n) != asset.recipe.tools.get(n)
    ]
    if asset.kind != "mesh":
        reached = (
            used for link in asset.links for used in (link, *(link.links if link.kind == "mesh" else ()))
        )
        changed = {u.path: u for u in reached if history.assets.get(u.path, "")[:_SHORT] != u.key[:_SHORT]}
        reasons += [f"it uses {path}, which changed" for path in list(changed)[:3]]
    return "; ".join(reasons) or "an asset that it uses has a new UUID"


def _shown(value: object) -> str:
    return "unset" if value is None else msgspec.json.encode(value).decode()
