"""Gathers what an asset's bounds are measured from. kinds/bounds has the principle."""

from hashlib import sha256

from cook_rules.drafts.source import CAGE, Envelope, Packing
from cook_rules.graph.graph import Graph
from cook_rules.graph.rows import Asset, Cage
from cook_rules.kinds.registry import KINDS


def envelope_digest(graph: Graph, asset: Asset, links: list[Asset]) -> str:
    """Of all that `envelopes_for` gives, and that its part's own digest lacks. Its links have their digests."""
    part = graph.part_of(asset)
    if not (part.envelope or part.shows):
        return ""
    packings = [_packing(graph, one) for one in (asset, *_shown(graph, asset))]
    beneath = "".join(link.envelope for link in links if link.id not in asset.mentions)
    return sha256(f"{packings} {beneath} ".encode() + part.envelope).hexdigest()[:32]


def keep_cages(graph: Graph, links: list[Asset]) -> None:
    """Of those that may place others in turn. So an asset is measured from its own links, however deep they go."""
    placed = {link.envelope: link for link in links if link.envelope and KINDS[link.kind].cage}
    for link, kept in zip(placed.values(), graph.cages.many(placed), strict=True):
        if kept is None and (measure := KINDS[link.kind].cage):
            graph.cages[link.envelope] = Cage(measure(envelopes_for(graph, link)))


def envelopes_for(graph: Graph, asset: Asset) -> list[Envelope]:
    """Of the parts that it shows, or else of its links and itself. Each comes after those that it links to."""
    if not (asset.envelope and KINDS[asset.kind].cascades):
        return []
    envelopes, places = list[Envelope](), dict[str, int]()

    def add(one: Asset, is_as_cage: bool = False) -> None:
        places[one.id] = len(envelopes)
        if is_as_cage:
            envelopes.append(Envelope(CAGE, graph.cages[one.envelope].data, Packing(), []))
        else:
            links = [None if target in one.mentions else places.get(target) for target in one.targets]
            envelopes.append(Envelope(one.kind, graph.part_of(one).envelope, _packing(graph, one), links))

    if shown := _shown(graph, asset):
        for one in sorted(shown, key=lambda one: (KINDS[one.kind].cascades, one.depth)):
            add(one)
        return envelopes
    for link in graph.assets.many(dict.fromkeys(asset.inputs)):
        if link.envelope and KINDS[link.kind].envelope:
            add(link, is_as_cage=bool(KINDS[link.kind].cage))
    add(asset)
    return envelopes


def _packing(graph: Graph, asset: Asset) -> Packing:
    packing = KINDS[asset.kind].packing
    return packing(graph.chosen(asset).values) if packing else Packing()


def _shown(graph: Graph, asset: Asset) -> list[Asset]:
    siblings = graph.files[asset.file].assets
    return graph.assets.many([siblings[place] for place in graph.part_of(asset).shows])
