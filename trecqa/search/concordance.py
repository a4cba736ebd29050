"""The matches within sentences: each in its context, or all of them counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from trecqa.search.results import ConcordanceLine, Count, SentenceHit
from trecqa.text.spacing import squeeze


def lines(hits: Sequence[SentenceHit]) -> list[ConcordanceLine]:
    return [
        ConcordanceLine(
            hit.docno,
            hit.start + start,
            hit.start + end,
            squeeze(f"{hit.raw[:start]}|")[:-1],  # the bar keeps a space beside the match
            squeeze(hit.raw[start:end]),
            squeeze(f"|{hit.raw[end:]}")[1:],
        )
        for hit in hits
        for start, end in hit.matches
    ]


def counts(matches: Iterable[tuple[str, str]]) -> list[Count]:
    """Of docnos with matched strings. Those that differ only in letter case count as their commonest spelling."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    documents: defaultdict[str, set[str]] = defaultdict(set)
    for docno, written in matches:
        text = squeeze(written)
        spellings[text.casefold()][text] += 1
        documents[text.casefold()].add(docno)
    found = [
        Count(max(written, key=lambda text: (written[text], text)), written.total(), len(documents[key]))
        for key, written in spellings.items()
    ]
    return sorted(found, key=lambda count: (-count.count, count.text.casefold()))
