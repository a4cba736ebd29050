"""The cases on which confidence is calibrated: questions that a collection nearly answers, and small collections."""

import hashlib
import json
import random
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from benchmarks.cases import Case, case_of
from benchmarks.common import scratch
from benchmarks.questions import FITTED_MANUALS
from trecqa import Collection
from trecqa.qa import focus
from trecqa.qa.features import features
from trecqa.qa.retrieval import relative
from trecqa.snapshot import Snapshot
from trecqa.store.documents import StoredDocument
from trecqa.text.spacing import squeeze
from trecqa.text.terms import STOP_WORDS, stem, words
from trecqa.trec.patterns import holds_answer

ABSENT, RELATION = "absent name", "other relation"
# The most questions that are hidden, swapped in each way, and asked of each size of small collection.
_MOST, _MOST_OF_A_MANUAL = (80, 40, 15), (15, 6, 2)
_NEAR = 250  # characters around a sentence that its window or its reading may take in
_WORD = re.compile(r"\w+(?:[-.]\w+)*")


def hard_cases(snapshot: Snapshot, cases: list[Case], foreign: list[str]) -> Iterator[tuple[Snapshot, Case]]:
    """`foreign` are names from other sets."""
    hide, swap, few = _MOST_OF_A_MANUAL if cases[0].source in FITTED_MANUALS else _MOST
    cases = [case for case in cases if case.labels.any()]
    random.Random(0).shuffle(cases)
    yield from ((snapshot, hidden) for case in cases[:hide] if (hidden := _hidden(snapshot, case)))
    own = list(filter(None, map(_name_in, cases)))
    for kind, names in (("other name", own), (ABSENT, foreign)):
        swapped = (_swapped(snapshot, case, kind, names) for case in reversed(cases))
        yield from ((snapshot, case) for case in islice(filter(None, swapped), swap))
    yield from ((snapshot, case) for case in islice(filter(None, _other_relations(snapshot, cases)), swap))
    for size, some in ((2, cases[:few]), (50, cases[few : 2 * few])):
        for case in some if snapshot.index.documents.count > size else ():
            yield from _among_few(snapshot, case, size)


def _hidden(snapshot: Snapshot, case: Case) -> Case | None:
    """Without the passages that answer, and the sentences from which a window would reach the answer."""
    found = case.found

    def answers(place: int) -> bool:
        outline, (start, end) = found.sentences[place].document.outline, found.sentences[place].span
        low, high = outline.frame(start, _NEAR)
        near = outline.text[max(low, start - _NEAR) : min(high, end + _NEAR)]
        return any(holds_answer(text, case.patterns) for text in (squeeze(near), found.passage(place)))

    kept = np.flatnonzero([not answers(place) for place in range(len(found.texts))])
    if not len(kept):
        return None
    found = found.only(kept)
    found = replace(found, scores={name: relative(values) for name, values in found.scores.items()})
    return replace(case, kind="hidden", patterns=[], found=found, features=features(snapshot.index, found))


def names_in(cases: list[Case]) -> list[str]:
    return sorted({name for case in cases if case.labels.any() and (name := _name_in(case))})


def _name_in(case: Case) -> str | None:
    """The question's longest run of words that it, or else its answer's passage, writes with capitals or digits."""
    text = case.found.question.text
    written = case.found.passage(int(case.labels.argmax())) if text[1:].islower() else text
    capitals = {w.lower(): w for w in _WORD.findall(written)[written is text :] if not w.islower()}
    capitals = {
        key: word
        for key, word in capitals.items()
        if key not in STOP_WORDS
        and not key.isdigit()
        and len(key) > 1
        and not re.search(rf"\b{key}\b", written)
    }
    marked = _WORD.sub(lambda word: capitals.get(word[0].lower(), "|"), text)
    runs = re.findall(rf"{_WORD.pattern}(?: {_WORD.pattern})*", marked)
    return max(runs, key=len, default=None)


def _swapped(snapshot: Snapshot, case: Case, kind: str, names: list[str]) -> Case | None:
    """With another name, or its first word, in place of the question's. Some are put in lower case."""
    text, name = case.found.question.text, _name_in(case)
    if not name or len(case.found.question.terms.keys() - set(stem(words(name)))) < 2 - (kind == RELATION):
        return None  # "Where is X?" would have an answer for another X
    chance, (first, *rest) = random.Random(text + kind), name.split()
    alike = [other for other in names if other.split()[0].istitle() == first.istitle()]
    for other in chance.sample(alike, min(len(alike), 30)):
        if kind == ABSENT and rest and chance.random() < 0.5:
            other = f"{other.split()[0]} {rest[-1]}"
        terms = stem(words(other))
        absent = not len(snapshot.index.sequence(terms))
        if absent != (kind == ABSENT) or terms[0] in case.found.question.stems:
            continue
        asked = re.sub(re.escape(name), other, text, count=1, flags=re.IGNORECASE)
        asked = asked.lower() if text.islower() or chance.random() < 0.4 else asked
        swapped = case_of(snapshot, case.source, asked, [], case.meaning, kind)
        if swapped and (absent or swapped.features["with_passage"].max() < 0.99):
            return swapped
    return None


def _other_relations(snapshot: Snapshot, cases: list[Case]) -> Iterator[Case | None]:
    """Each question for a date, a number or a name, asked of the subject of another such, whose passage has one."""
    for wanted in (focus.DATE, *focus.NUMBERS, *focus.NAMES):
        alike = [case for case in cases if case.found.question.focus is wanted]
        names = list(filter(None, map(_name_in, alike)))
        plain = (
            case for case in alike if len(case.found.question.terms) - len((_name_in(case) or "").split()) < 3
        )
        yield from (_swapped(snapshot, case, RELATION, names) for case in plain)


def _among_few(snapshot: Snapshot, case: Case, size: int) -> Iterator[tuple[Snapshot, Case]]:
    """In a collection of the two nearest documents without the answer, and random ones; then with one that has it."""
    found, chance = case.found, random.Random(case.found.question.text)
    drawn = snapshot.documents(chance.sample(range(snapshot.index.documents.size), min(2 * size, size + 20)))
    near = list({sentence.document.id: sentence.document for sentence in found.sentences}.values())

    def wrong(documents: list[StoredDocument]) -> Iterator[StoredDocument]:
        return (d for d in documents if not holds_answer(squeeze(d.text), case.patterns))

    others = list({d.id: d for d in (*islice(wrong(near), 2), *wrong(drawn))}.values())[:size]
    holder = found.sentences[int(case.labels.argmax())].document
    for documents, patterns in (([holder, *others[: size - 1]], case.patterns), (others, [])):
        with _collection_of(documents, snapshot.above) as collection, collection.snapshot() as few:
            if made := case_of(few, case.source, found.question.text, patterns, False, f"{size} documents"):
                yield few, made


def _collection_of(documents: list[StoredDocument], above: str) -> Collection:
    folder = scratch("few") / hashlib.md5(repr([d.digest for d in documents]).encode()).hexdigest()
    if not folder.exists():
        (files := folder / "docs").mkdir(parents=True)
        records = [{"id": d.docno, "title": d.title, "text": d.text} for d in documents if not d.whole_file]
        if records:
            (files / "docs.jsonl").write_text("\n".join(map(json.dumps, records)))
        for source in (d.source for d in documents if d.whole_file):
            (copy := files / source.removeprefix(above).lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy)
        with Collection(folder / "index") as collection:
            collection.index(files, defer_tags=True)
    return Collection(folder / "index")
