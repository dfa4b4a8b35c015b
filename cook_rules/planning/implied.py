"""Settings that follow from how an asset is used: a normal map is linear, and its mesh needs tangents."""

import math
import re
from typing import Any

from cook_rules.core.scan import Reference
from cook_rules.planning.assets import Asset, AssetGraph, dependency_order, uuid5
from cook_rules.planning.settings_resolver import Pairs

_USAGES = ("color", "normal", "data")
_SUFFIX = re.compile(
    r"[_\-. /](?:(?P<normal>n|nm|nor|nrm|norm|normals?|normal_?map|(?:nor|normal)_?(?:gl|dx))"
    r"|(?P<data>orm|arm|rma|mra|mr|ao|occlusion|rough|roughness|metallic|metalness|gloss|glossiness|height"
    r"|disp|displacement|bump|mask|opacity|(?:occlusion)?(?:roughnessmetallic|metallicroughness)))"
    r"(?:[_-]\d+k)?(?:\.\w+)?\Z",
    re.I,
)


def imply_settings(graph: AssetGraph) -> None:
    uses: dict[Asset, list[tuple[Asset, int]]] = {}
    normal_mapped = []
    for user in graph.by_path.values():
        if user.links and user.is_linked:
            for number, reference in enumerate(user.part.references):
                if reference.usage:
                    uses.setdefault(user.links[number], []).append((user, number))
                elif reference.wears >= 0:
                    material = user.links[reference.wears]
                    if any(used.usage == "normal" for used in material.part.references):
                        normal_mapped.append(user.links[number])
    for texture in [asset for asset in graph.by_path.values() if asset.kind == "texture"]:
        if texture in uses:
            _settle_texture(graph, texture, uses[texture])
        elif suffix := _SUFFIX.search(texture.path, max(len(texture.path) - 48, 0)):
            texture.implied = (("usage", suffix.lastgroup),)
    for asset in dependency_order(normal_mapped)[0]:
        if asset.kind == "mesh":
            asset.implied = (("tangents", True),)
    grids: dict[str, int] = {}
    for asset in graph.by_path.values():
        if asset.kind == "mesh" and asset.chosen.values.get("quantize"):
            if asset.file.path not in grids:
                grids[asset.file.path] = grid_exponent(max(part.extent for part in asset.file.scan.parts))
            asset.implied += (("grid", grids[asset.file.path]),)


def grid_exponent(extent: float) -> int:
    """A model's meshes share a grid, so no crack opens between them: its step is 2 to this power.

    The largest gets 14 bits. As a power of two, the step outlasts most edits to the other meshes.
    """
    return math.frexp(extent / (2**14 - 1))[1]


def _settle_texture(graph: AssetGraph, texture: Asset, uses: list[tuple[Asset, int]]) -> None:
    """An image with several usages is cooked once for each, as `image.png#normal` and `image.png#data`."""
    forced = texture.chosen.values.get("usage")
    groups: dict[str, list[tuple[Asset, int]]] = {}
    for user, number in uses:
        groups.setdefault(forced or user.part.references[number].usage, []).append((user, number))
    for rank, usage in enumerate(sorted(groups, key=_USAGES.index)):
        asset = texture
        if rank:
            path = f"{texture.path}#{usage}"
            asset = Asset(
                uuid5(texture.uuid, usage), path, "texture", texture.file, texture.part, texture.chosen
            )
            graph.add(asset)
            for user, number in groups[usage]:
                user.links = [*user.links[:number], asset, *user.links[number + 1 :]]
        asset.implied = _implied(usage, [user.part.references[number] for user, number in groups[usage]])


def _implied(usage: str, references: list[Reference]) -> Pairs:
    implied: list[tuple[str, Any]] = [("usage", usage)]
    modes = {reference.alpha_mode for reference in references}
    if usage == "color" and modes == {"opaque"}:
        implied.append(("transparency", False))  # such materials show the colour under alpha 0
    elif "blend" in modes:
        implied.append(("alpha_cutoff", 0.0))
    elif "mask" in modes:
        implied.append(("alpha_cutoff", min(r.cutoff for r in references if r.alpha_mode == "mask")))
    return tuple(implied)
