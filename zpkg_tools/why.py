"""Finds the chain of references that keeps an asset in a pak."""

from collections import deque
from collections.abc import Sequence

from pakformat.container.manifest import Record

# Why the top of a chain is in the pak, by its `root`.
REASONS = {"roots": "it is a root", "always": "it matches `always`", "": "its whole folder is packed"}


def shortest_chain(records: Sequence[Record], uuid: str) -> list[Record]:
    """From a root down to the asset. In a pak without roots, from an asset that nothing uses."""
    users: dict[str, list[Record]] = {}
    for record in records:
        for dependency in record.dependencies:
            users.setdefault(dependency, []).append(record)
    start = next(record for record in records if record.uuid == uuid)
    below: dict[str, Record | None] = {uuid: None}
    pending, top = deque([start]), start
    while pending:
        top = pending.popleft()
        if top.root or top.uuid not in users:
            break
        for user in users[top.uuid]:
            if user.uuid not in below:
                below[user.uuid] = top
                pending.append(user)
    chain = [top]
    while step := below[chain[-1].uuid]:
        chain.append(step)
    return chain
