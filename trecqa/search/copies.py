"""One text in several formats, such as a report as Word and as PDF.

A format adds or drops a header, a page number or a hyphen. It never puts one word for another, so two versions of a
text, or two letters from one template, stay apart. Unlike `text.duplicates.is_copy`, this lets a header stand in the
opening, and reads only the index, as it runs for each search.
"""

import re

import numpy as np

from trecqa.index.field import distinct, find
from trecqa.index.levels import Index
from trecqa.snapshot import Snapshot
from trecqa.store import texts
from trecqa.store.paths import file_fields
from trecqa.text.duplicates import ADDED, is_denial
from trecqa.text.tokens import decode

_SAMPLE = 4  # spans of a document, from which its rarest stems are taken
_PROBES = 6  # stems, of which a copy has two thirds
_COMMON = 1000  # documents; a stem that more have is no probe
_COMPARED = 20  # of the documents that have them
_MISREAD = 2000  # words in which one stretch may be garbled, as a formula is
_SHORT = 50  # words; a shorter text may be a placeholder, which only its title tells from the next
_TWO_OF_A_KIND = re.compile(r"[^\W\d]+ [^\W\d]+|[\d.]+ [\d.]+")  # two words, or two figures


def find_copies(snapshot: Snapshot, documents: list[int]) -> dict[int, list[int]]:
    """Each document that is no copy of one before it, with its copies in files of other types, by docno."""
    index, taken, groups = snapshot.index, set(), {}
    sought = documents
    if index.texts.derived(texts.has_one_type, lambda: texts.has_one_type(snapshot.db)):
        sought = [document for document, (_, member) in _places(snapshot, documents).items() if member]
    if not (likely := _likely(index, np.array(sought)) if sought else {}):
        return {document: [] for document in documents}
    places = _places(snapshot, list(set(likely).union(*likely.values())))
    types = {document: file_fields(*place).get("type") for document, place in places.items()}
    # A deeper ranking, or the next query, meets the same pairs.
    same_text = index.texts.derived(_same_text, dict[tuple[int, int], bool])
    for document in documents:
        if document not in taken:
            others = [o for o in likely.get(document, ()) if types[o] != types[document] and o not in taken]
            pairs = [(document, other) for other in others[:_COMPARED]]
            same_text |= {pair: _same_text(index, *pair) for pair in pairs if pair not in same_text}
            copies = [other for _, other in pairs if same_text[document, other]]
            groups[document] = sorted(copies, key=index.docnos.__getitem__)
            taken.update([document, *copies])
    return groups


def _places(snapshot: Snapshot, documents: list[int]) -> dict[int, tuple[str, str]]:
    found = texts.places(snapshot.db, snapshot.index.ids[documents].tolist()) if documents else []
    return dict(zip(documents, found, strict=True))


def _likely(index: Index, documents: np.ndarray) -> dict[int, list[int]]:
    """For some of the documents, the others of about their length that have their rare words, likeliest first."""
    level, firsts = index.texts, index.first_spans[documents, None]
    sizes = index.first_spans[documents + 1, None] - firsts
    sample = index.stems((firsts + sizes * np.arange(1, 2 * _SAMPLE, 2) // (2 * _SAMPLE)).ravel())
    df = level.df(sample.words)
    keys = np.sort((sample.text_of() // _SAMPLE).astype(int) << 32 | sample.ids)
    owners, ids = np.divmod(distinct(keys), 1 << 32)
    order = np.lexsort((df[ids], owners))
    owners, ids = (column[order[((df > 1) & (df <= _COMMON))[ids[order]]]] for column in (owners, ids))
    rarest = np.arange(len(owners)) - owners.searchsorted(owners) < _PROBES
    postings = level.postings(decode(sample.words[ids[rarest]]))
    pairs, held = np.unique(np.repeat(owners[rarest], postings.df) << 32 | postings.units, return_counts=True)
    rows, others = np.divmod(pairs, 1 << 32)
    own, theirs = level.lengths[documents[rows]], level.lengths[others]
    apart = np.abs(own - theirs)
    kept = np.flatnonzero(
        (3 * held >= 2 * np.bincount(owners[rarest])[rows])
        & (others != documents[rows])
        & (apart <= 2 * ADDED * own + _SHORT)
    )
    kept = kept[np.lexsort((index.docnos[others[kept]], apart[kept], -held[kept]))]
    likely: dict[int, list[int]] = {}
    for document, other in zip(documents[rows[kept]].tolist(), others[kept].tolist(), strict=True):
        likely.setdefault(document, []).append(other)
    return likely


def _same_text(index: Index, one: int, other: int) -> bool:
    documents = np.array([one, other])
    tokens = index.word_ids(documents)
    title_ends = np.diff(index.stems(index.first_spans[documents]).starts)
    bodies, wholes = [], []
    for ids, end in zip(np.split(tokens.ids.astype(int), tokens.starts[1:2]), title_ends, strict=True):
        bodies.append(ids[end:])
        wholes.append(ids[end:] if np.array_equal(ids[:end], ids[end : 2 * end]) else ids)
    if not all(map(len, bodies)) and not all(title_ends):
        return False
    titles_count = min(map(len, bodies)) < _SHORT and all(title_ends)
    return any(_alike(a, b, tokens.words) for a, b in ([wholes] if titles_count else [wholes, bodies]))


def _alike(a: np.ndarray, b: np.ndarray, words: np.ndarray) -> bool:
    """Of two runs of word ids."""
    if min(len(a), len(b)) < 3:
        return np.array_equal(a, b)
    in_a, in_b = ((ids[:-2] * len(words) + ids[1:-1]) * len(words) + ids[2:] for ids in (a, b))
    own = []
    for ids, triples, others in (a, in_a, in_b), (b, in_b, in_a):
        shared = find(np.sort(others), triples) >= 0  # several times faster than `np.isin`
        lacking = np.convolve(shared, np.ones(3)) == 0
        if lacking.sum() > ADDED * len(ids):
            return False
        own.append(_stretches(ids, lacking, words))
    misread = 0
    for place in own[0].keys() | own[1].keys():
        x, y = (stretches.get(place, []) for stretches in own)
        differing = set(x) ^ set(y)
        swapped = len(x) == len(y) and len(differing) == 2 and _TWO_OF_A_KIND.fullmatch(" ".join(differing))
        if swapped or (len(differing) == 1 and is_denial(*differing)):
            return False
        misread += bool(x and y) and "".join(x) != "".join(y)
    return misread <= len(a) // _MISREAD


def _stretches(ids: np.ndarray, chosen: np.ndarray, words: np.ndarray) -> dict[tuple[int, int], list[str]]:
    """Each run of chosen words, by the words before and after it."""
    edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2).tolist()
    around = np.pad(ids, 1, constant_values=-1)
    return {(around[start], around[end + 1]): decode(words[ids[start:end]]) for start, end in edges}
