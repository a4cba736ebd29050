"""For a question that a run missed: the last stage at which the answer was still there."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import numpy as np
import regex

from trecqa import progress
from trecqa.errors import InputError
from trecqa.models.names import Models
from trecqa.options import AskOptions
from trecqa.qa.asking import Asker
from trecqa.snapshot import Snapshot
from trecqa.store.documents import StoredDocument
from trecqa.text.spacing import squeeze
from trecqa.trec.patterns import Pattern, holds_answer, is_correct
from trecqa.trec.qa_measures import DEPTH
from trecqa.trec.runs import NIL, Response, read_ranked_lists
from trecqa.trec.scores import align

ANSWERED = "answered"
ABSENT = "not in the collection"
NOT_RETRIEVED = "not retrieved"
TOO_LOW = "ranked too low"
CUT_OUT = "cut out of the window"
TOO_LONG = "over the byte limit"
UNRETURNED = "not retrieved or ranked too low"  # where the run's own retrieval cannot be repeated
UNTRACED = "not traced"  # where there is no collection
STAGES = (ABSENT, NOT_RETRIEVED, TOO_LOW, CUT_OUT, TOO_LONG, UNRETURNED, UNTRACED)

_DOCUMENTS_AT_ONCE = 256
_SENTENCES_AT_ONCE = 64  # the text of so many is searched in one call


@dataclass(frozen=True)
class Loss:
    stage: str
    place: str = ""  # where a sentence with the answer was found
    docno: str = ""
    sentence: str = ""


@dataclass(frozen=True)
class Attempt:
    """One run's responses to one question."""

    responses: Sequence[Response]  # those that count
    right: Sequence[bool]
    loss: Loss | None = None

    @property
    def rank(self) -> int | None:
        return self.right.index(True) + 1 if any(self.right) else None

    @property
    def reciprocal_rank(self) -> float:
        return 1 / self.rank if self.rank else 0.0

    @property
    def outcome(self) -> str:
        return self.loss.stage if self.loss else ANSWERED


class FirstStage:
    """The first stage of one of our runs, done again from its settings."""

    def __init__(self, snapshot: Snapshot, settings: Mapping[str, Any], ids: Collection[str]) -> None:
        options = {
            name: settings[name]
            for name in ("method", "weighting", "sources", "settings")
            if name in settings
        }
        self._asker, within = Asker(snapshot, Models(), AskOptions(**options)), settings.get("within")
        self._within = align(read_ranked_lists(within, settings.get("depth")), ids) if within else None

    def loss(self, id: str, text: str, patterns: Sequence[Pattern]) -> Loss | None:
        try:
            found = self._asker.retrieve(text, None if self._within is None else self._within.get(id, []))
        except InputError:  # so the run retrieved nothing for it
            return None
        for rank, sentence in enumerate(found, 1):
            if holds_answer(raw := squeeze(sentence.raw), patterns):
                return Loss(TOO_LOW, f"Candidate {rank} of {len(found)}", sentence.document.docno, raw)
        return None


def trace(
    run: Mapping[str, Sequence[Response]],
    patterns: Mapping[str, Sequence[Pattern]],
    limit: int,
    texts: Mapping[str, str],
    snapshot: Snapshot | None,
    retrieval: FirstStage | None,
) -> dict[str, Attempt]:
    """Each judged question's attempt, with the loss of each miss."""
    attempts, untraced = {}, {}
    for id, own in patterns.items():
        responses, loss = run.get(id, []), None
        right = [is_correct(response, own, limit) for response in responses[:DEPTH]]
        if not any(right):
            loss = _in_responses(responses, own, snapshot)
            if not loss and retrieval:
                loss = retrieval.loss(id, texts.get(id, ""), own)
            if not loss:
                loss, untraced[id] = Loss(ABSENT if snapshot else UNTRACED), own
        attempts[id] = Attempt(responses[:DEPTH], right, loss)
    stage = NOT_RETRIEVED if retrieval else UNRETURNED
    for id, found in _in_collection(snapshot, untraced).items() if snapshot else ():
        attempts[id] = replace(attempts[id], loss=Loss(stage, "In the collection", *found))
    return attempts


def _in_responses(
    responses: Sequence[Response], patterns: Sequence[Pattern], snapshot: Snapshot | None
) -> Loss | None:
    """The loss that the responses show, or the sentences that they were cut from."""
    for rank, response in enumerate(responses, 1):
        if holds_answer(response.text, patterns):
            return Loss(
                TOO_LONG if rank <= DEPTH else TOO_LOW, f"Response {rank}", response.docno, response.text
            )
        if snapshot and rank <= DEPTH and (number := snapshot.number(response.docno)) is not None:
            passage = _surroundings(snapshot.documents([number])[0], response.text)
            if holds_answer(passage, patterns):
                return Loss(CUT_OUT, f"Around response {rank}", response.docno, passage)
    return None


def _surroundings(document: StoredDocument, window: str) -> str:
    """The whole of the sentences that the window first touches."""
    # Without their spaces, window and text can be compared as plain strings.
    sentences = ["".join(document.text[start:end].split()) for start, end in document.bounds]
    bare = "".join(window.split())
    if not bare or (at := "".join(sentences).find(bare)) < 0:
        return ""
    ends = list(accumulate(map(len, sentences)))
    first, last = bisect_right(ends, at), bisect_right(ends, at + len(bare) - 1)
    return squeeze(document.text[document.bounds[first][0] : document.bounds[last][1]])


def _in_collection(
    snapshot: Snapshot, patterns: Mapping[str, Sequence[Pattern]]
) -> dict[str, tuple[str, str]]:
    """For each question that has one, the docno and text of a sentence that matches. One pass serves all."""
    # The word bounds around a pattern keep `regex` from skipping ahead, so the bare pattern goes first.
    sieves = {
        id: [replace(p, compiled=regex.compile(p.text, regex.I | regex.M)) for p in own if p.text != NIL]
        for id, own in patterns.items()
    }
    sieves, found = {id: own for id, own in sieves.items() if own}, {}
    for docno, sentences in _sentences(snapshot) if sieves else ():
        text = "\n".join(sentences)
        for id in [id for id, own in sieves.items() if holds_answer(text, own)]:
            for sentence in sentences:
                if holds_answer(sentence, sieves[id]) and holds_answer(sentence, patterns[id]):
                    found[id] = docno, sentence
                    del sieves[id]
                    break
        if not sieves:
            break
    return found


def _sentences(snapshot: Snapshot) -> Iterator[tuple[str, list[str]]]:
    numbers = np.flatnonzero(snapshot.index.documents.live)
    with progress.task("Looking for the missed answers", len(numbers), "documents") as advance:
        for first in range(0, len(numbers), _DOCUMENTS_AT_ONCE):
            for document in snapshot.documents(numbers[first : first + _DOCUMENTS_AT_ONCE]):
                for at in range(0, len(document.bounds), _SENTENCES_AT_ONCE):
                    bounds = document.bounds[at : at + _SENTENCES_AT_ONCE]
                    yield document.docno, [squeeze(document.text[start:end]) for start, end in bounds]
                advance(1)
