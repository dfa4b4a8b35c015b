"""Finds the sequences that numbered files make."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from cook_rules.errors import NOTE, Problem
from pakformat.sprite_names import folded

_GAP = r"[-_ .+~=]"
# The last number of a name, and then words such as a normal map's `_n`, and a scale such as `@2x`.
_NUMBERED = re.compile(
    rf"(?P<stem>.*?){_GAP}*\(?(?P<number>[0-9]+)\)?(?P<words>{_GAP}[^0-9@]*)?(?P<scale>@[0-9.]+x)?",
    re.I | re.S,
)


class _Numbered(NamedTuple):
    number: int
    path: str
    name: str  # of its sequence


def numbered_sequences(
    paths: Iterable[str], taken: Iterable[str], nameless: str
) -> tuple[dict[str, list[str]], list[Problem]]:
    """Each sequence's paths, in order, by its name. `nameless` is for bare numbers that are in no folder."""
    groups: dict[tuple[str, bytes], list[_Numbered]] = {}
    for path in paths:
        folder, _, file = path.rpartition("/")
        if found := _NUMBERED.fullmatch(file.rpartition(".")[0] or file):
            stem = "/".join(filter(None, (folder, found["stem"]))) or nameless
            words, name = found["words"] or "", stem + (found["words"] or "") + (found["scale"] or "")
            frame = _Numbered(int(found["number"]), path, name)
            groups.setdefault((words.lower(), folded(name)), []).append(frame)
    sequences, problems, names = {}, [], set(map(folded, taken))
    for (words, name_key), frames in sorted(groups.items()):  # so a name goes first to files with no words
        first, *others = frames = sorted(frames)
        if words and not others:  # as in `level 2 boss.png`
            continue
        if tie := next(((a, b) for a, b in pairwise(frames) if a.number == b.number), None):
            cause = (
                f"it and {tie[0].path} are both frame {tie[0].number} of {first.name}, so that is no sequence"
            )
            problems.append(Problem(tie[1].path, f"{cause}; to play it, rename or exclude one", NOTE))
        elif name_key in names:
            cause = f"another sequence is called {first.name}, so it is in none"
            problems.append(Problem(first.path, f"{cause}; to play it, rename its frames", NOTE))
        else:
            names.add(name_key)
            sequences[first.name] = [frame.path for frame in frames]
    return sequences, problems
