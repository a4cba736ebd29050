"""The documents nearest to a text, by the associative weights of the Iowa papers."""

from collections import Counter
from pathlib import Path

from trecqa.errors import InputError
from trecqa.index.associative import associate
from trecqa.search.citing import document_hits
from trecqa.search.marks import Marker
from trecqa.search.paging import FoldedRanking
from trecqa.search.results import Hit
from trecqa.search.scoring import Ranking
from trecqa.snapshot import Snapshot
from trecqa.text.terms import STOP_STEMS, stem, words

_SHOWN_TERMS = 12  # highlighted in the hits


def to_document(snapshot: Snapshot, docno: str, k: int) -> list[Hit]:
    [document] = snapshot.documents([number := snapshot.resolve(docno)])
    return to_text(snapshot, document.text, document.title, k, leave_out=number)


def to_file(snapshot: Snapshot, path: Path, k: int) -> list[Hit]:
    from trecqa.readers.single import read_one

    document = read_one(path)
    return to_text(snapshot, document.text, document.title, k)


def to_text(snapshot: Snapshot, text: str, title: str, k: int, leave_out: int | None = None) -> list[Hit]:
    index, body = snapshot.index, words(text)
    if not body and not words(title):
        raise InputError("the text to compare has no words")
    scores, weights = associate(index, Counter(sorted(stem(words(title) + body))))
    if leave_out is not None:
        scores[leave_out] = 0
    units = index.documents.top(scores, k)
    if not title and leave_out is None and len(units):
        # A text that comes without its title is still a copy.
        [nearest] = snapshot.documents(units[:1])
        if nearest.title and words(nearest.text) == body:
            return to_text(snapshot, text, nearest.title, k)
    strongest = sorted((term for term in weights if term not in STOP_STEMS), key=lambda term: -weights[term])
    shown = {term: weights[term] for term in strongest[:_SHOWN_TERMS]}
    ranking = Ranking(units, scores[units], shown, matched=scores > 0)
    return document_hits(snapshot, FoldedRanking(ranking, [[] for _ in units]), Marker(shown))
