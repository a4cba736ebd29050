"""Finding exact text: the index says which documents could hold it, and only those are read."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trecqa.index.levels import Level
from trecqa.index.segment import METADATA
from trecqa.index.structure import Role
from trecqa.index.units import TermPostings
from trecqa.index.weighting import BM25
from trecqa.search.exact import Exact
from trecqa.snapshot import Snapshot
from trecqa.store import texts
from trecqa.text.runs import ranges
from trecqa.text.terms import MAX_WORD_BYTES, WORD, fold, stem, words

_RUN = re.compile(r"[^\W\d_]+|\d+")  # wherever it stands, it lies within one word
_ENDS_WORD = frozenset(' \t\n!"$%&()-/:;<=>?@[\\]^_`{|}~')
_MAX_RUNS = 4  # that are looked up in the index
_SHORTENED = MAX_WORD_BYTES - 3  # bytes: a word this long may have lost its end
_FREQUENCY = BM25(k1=4, b=0.3)  # slow to saturate, since a page that explains a name repeats it
_DEFINING = {Role.TERM: 1.0, Role.HEADING: 1.0, Role.TITLE: 1.0, Role.ROW: 0.5}
_LABEL = 20  # characters that may stand before what a heading or a row is about


@dataclass(frozen=True)
class ExactMatches:
    """Where an exact text stands. The arrays are by occurrence."""

    exact: Exact
    spans: np.ndarray  # that it begins in
    defining: np.ndarray  # from 0 to 1: how surely this is where it is explained
    written: str  # the first, as it stands there


def scan(snapshot: Snapshot, level: Level, exact: Exact, allowed: np.ndarray | None) -> ExactMatches:
    """`allowed` is a mask of documents. Among sentences, an occurrence must lie within one."""
    index = snapshot.index
    possible = could_hold(index.documents, exact.framed)
    ids = index.ids[possible if allowed is None else possible & allowed].tolist()
    # A row for each occurrence: its span, the characters before it there, and all the span's other characters.
    found, written = [np.empty((0, 3), int)], ""
    for id, title, text, bounds in texts.containing(snapshot.db, ids, exact.needle):
        first = index.first_spans[index.ids.searchsorted(id)]
        if level.name == "documents" and (match := exact.pattern.search(title)):
            found.append(np.array([[first, match.start(), len(title) - len(match[0])]]))
            written = written or match[0]
        if len(places := np.array([match.span() for match in exact.pattern.finditer(text)])):
            starts, ends = np.array(json.loads(bounds) or [(0, 0)]).T
            numbers = np.maximum(starts.searchsorted(places[:, 0], "right") - 1, 0)
            rest = (ends - starts)[numbers] - (places[:, 1] - places[:, 0])
            rows = np.column_stack([first + 1 + numbers, places[:, 0] - starts[numbers], rest])
            found.append(rows if level.name == "documents" else rows[places[:, 1] <= ends[numbers]])
            written = written or text[slice(*places[0])]
    if level.name == "documents" and not exact.literal:
        found += [np.array([[span, 0, 0]]) for span in _in_metadata(snapshot, exact)]
    spans, before, rest = np.concatenate(found).T
    roles = index.roles[spans]
    defining = np.array([_DEFINING.get(role, 0) for role in Role])[roles]
    defining *= (before <= _LABEL) & ((index.scopes[spans] > 0) | (roles == Role.ROW))
    # A heading that says much else is less about it.
    defining *= np.where(roles >= Role.HEADING, len(exact.text) / (len(exact.text) + np.maximum(rest, 0)), 1)
    return ExactMatches(exact, spans, defining, written)


def _in_metadata(snapshot: Snapshot, exact: Exact) -> list[int]:
    """The titles of the documents that have it in their metadata, as they have their DOI or their file's name."""
    index = snapshot.index
    if not (terms := stem(words(exact.text))):
        return []
    numbers = np.unique(index.metadata_sequence(terms))
    numbers = numbers[index.documents.live[numbers]]
    return [
        index.first_spans[number]
        for number, document in zip(numbers, snapshot.documents(numbers), strict=True)
        if any(exact.pattern.search(document.all_fields.get(name or "name", "")) for name in METADATA)
    ]


def could_hold(level: Level, text: str) -> np.ndarray:
    """By unit: whether it has, for each of the text's longest runs of letters or digits, a word that fits it."""
    mask = level.live.copy()
    # An `s` may be a possessive, which the index drops. Chinese and Japanese runs are several words.
    runs = [
        (run.start() + part.start(), run.start() + part.end())
        for run in _RUN.finditer(text)
        for part in WORD.finditer(run[0])
        if part[0] not in "sS"
    ]
    for start, end in sorted(runs, key=lambda run: run[0] - run[1])[:_MAX_RUNS]:
        begins, ends = text[start - 1 : start] in _ENDS_WORD, text[end : end + 1] in _ENDS_WORD
        if len(part := fold([text[start:end].lower()])[0].encode()) < _SHORTENED:
            mask &= _with_part(level, part, begins, ends)
    return mask


def _with_part(level: Level, part: bytes, begins: bool, ends: bool) -> np.ndarray:
    mask = np.zeros(level.size, bool)
    for segment, base in level.parts:
        known = segment.raw.tokens.words
        fits = np.strings.str_len(known) >= _SHORTENED
        for form in {part, part.upper()}:  # the index keeps a few acronyms in capitals
            if begins and ends:
                fits |= known == form
            elif begins:
                fits |= np.strings.startswith(known, form)
            elif ends:
                fits |= np.strings.endswith(known, form)
            else:
                fits |= np.strings.find(known, form) >= 0
        postings, terms = segment.raw.postings[level.name], np.unique(segment.raw.term_of_word[fits])
        mask[base:][postings.units[ranges(postings.starts[terms], postings.starts[terms + 1])]] = True
    return mask


def exact_boosts(level: Level, exact_matches: Sequence[ExactMatches], exact_share: float) -> np.ndarray:
    """By unit, in multiples of the best score by words: each exact text that it holds outweighs all else.

    Among equals, that which defines it, or has it most, gains by `exact_share`: its share of the query.
    """
    boosts = np.zeros(level.size)
    for found in exact_matches:
        units, places, tf = np.unique(level.units_of(found.spans), return_inverse=True, return_counts=True)
        defining = np.zeros(len(units))
        np.maximum.at(defining, places, found.defining)
        frequency = _FREQUENCY.unit_weights(
            level, TermPostings(units, tf.astype(float), np.array([len(units)]))
        )
        boosts[units] += 3 + exact_share * (defining + frequency) / len(exact_matches)
    return boosts
