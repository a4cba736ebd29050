"""One page of a ranking, in which the copies of a text take one rank."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from trecqa.index.levels import Level
from trecqa.search.copies import find_copies
from trecqa.search.scoring import Ranking
from trecqa.snapshot import Snapshot


@dataclass(frozen=True)
class FoldedRanking:
    ranking: Ranking
    copies: list[list[int]]  # by hit: the other documents that it stands for
    next_offset: int | None = None  # of a page that is not the last

    def page(self, start: int, count: int) -> "FoldedRanking":
        part = slice(start, end := start + count)
        return FoldedRanking(
            self.ranking.take(part), self.copies[part], end if end < len(self.copies) else None
        )


def folded(snapshot: Snapshot, level: Level, ranking: Ranking) -> FoldedRanking:
    """A copy is named only if it matches too."""
    documents = level.documents_of(ranking.units).tolist()
    groups = find_copies(snapshot, list(dict.fromkeys(documents))) if documents else {}
    if not any(groups.values()):
        return FoldedRanking(ranking, [[] for _ in documents])
    matched = snapshot.mask(documents)
    matched[level.documents_of(np.flatnonzero(ranking.matched))] = True
    group_of = {member: (first, *copies) for first, copies in groups.items() for member in (first, *copies)}
    words = [b""] * len(documents)
    if level.name == "sentences":
        tokens = level.stems(ranking.units)
        words = [tokens.ids[start:end].tobytes() for start, end in pairwise(tokens.starts)]
    # Of each group, and of each of its sentences, only the document that ranks first is kept.
    shown: dict[object, int] = {}
    kept = [
        place
        for place, document in enumerate(documents)
        if shown.setdefault((group_of[document], words[place]), document) == document
    ]
    copies = [[d for d in group_of[documents[at]] if d != documents[at] and matched[d]] for at in kept]
    return FoldedRanking(ranking.take(np.array(kept)), copies)
