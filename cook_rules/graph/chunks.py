"""Sends assets to named chunks. What only one chunk uses follows it; what is shared stays in the base."""

from cook_rules.graph.graph import Graph

BASE = ""


def assign_chunks(graph: Graph) -> dict[str, str]:
    """By UUID. Assets of the base are left out."""
    if not graph.totals.chunked:
        return {}
    if graph.totals.are_chunks_settled:
        return graph.published.chunk_of
    wanted = {asset.id: asset for asset in graph.assets.snapshot().values() if asset.is_wanted}
    placed: dict[str, str] = {}

    def send(pending: list[tuple[str, str]]) -> None:
        """An asset moves at most twice, to a chunk and then to the base, so this ends on a cycle too."""
        while pending:
            own_id, chunk = pending.pop()
            chunk = chunk if placed.get(own_id, chunk) == chunk else BASE
            if placed.get(own_id) != chunk:
                placed[own_id] = chunk
                pending += [(link, chunk) for link in wanted[own_id].links if link in wanted]

    send([(a.id, a.chunk or BASE) for a in wanted.values() if a.chunk is not None or a.root])
    send([(own_id, BASE) for own_id in wanted if own_id not in placed])
    return {wanted[own_id].uuid: chunk for own_id, chunk in placed.items() if chunk}
