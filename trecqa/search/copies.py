"""Finding one text in several formats, such as a report as Word and as PDF, among the hits of a search.

A topic keeps a sketch of each story to find its copies by. No document has one, so this looks in the index.
"""

import numpy as np

from trecqa.index.field import distinct
from trecqa.index.levels import Index
from trecqa.snapshot import Snapshot
from trecqa.store import texts
from trecqa.store.paths import file_fields
from trecqa.text.duplicates import ADDED, is_reformatted
from trecqa.text.tokens import decode

_SAMPLE = 4  # spans of a document, from which its rarest stems are taken
_PROBES = 6  # stems, of which a copy has two thirds
_COMMON = 1000  # documents; a stem that more have is no probe
_COMPARED = 20  # of the documents that have them
_SHORT = 50  # words; a shorter text may be a placeholder, which only its title tells from the next


def find_copies(snapshot: Snapshot, documents: list[int]) -> dict[int, list[int]]:
    """Each document that is no copy of one before it, with its copies in files of other types, by docno."""
    index, taken, groups = snapshot.index, set(), {}
    sought = _sought(snapshot, documents)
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


def _sought(snapshot: Snapshot, documents: list[int]) -> list[int]:
    """Those that may have a copy of another type. If all files are of one type, only a member or attachment can."""
    if not snapshot.index.texts.derived(texts.has_one_type, lambda: texts.has_one_type(snapshot.db)):
        return documents
    return [document for document, (_, member) in _places(snapshot, documents).items() if member]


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
    titles_must_agree = min(map(len, bodies)) < _SHORT and all(title_ends)
    compared = [wholes] if titles_must_agree else [wholes, bodies]
    return any(is_reformatted(a, b, tokens.words) for a, b in compared)
