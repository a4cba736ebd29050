"""Whether the inputs of an evaluation belong together.

Each check raises where they cannot. Where they may, as a poor run and its qrels do, it gives the notes that
must be said before any score. `key` is the answer key's file: the qrels, patterns or judgements.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

from trecqa.errors import InputError
from trecqa.trec.patterns import Pattern, is_correct
from trecqa.trec.qrels import Qrels
from trecqa.trec.runs import NIL, Response, Run, read_settings
from trecqa.trec.scores import align
from trecqa.wording import counted, first_few

# With fewer, a bad run or a short-lived story explains what is seen as well as a wrong file does.
_LEAST_QUESTIONS, _LEAST_TOPICS, _LEAST_JUDGED = 10, 3, 50
_CHANCE = 0.05  # the share of questions that other questions' patterns may mark right
_LEAST_STRETCH = 0.75  # of a stream, between its first and its last judged document
_NO_PATTERNS = {
    "qrels or a run": re.compile(r"(?:Q?0|\d++)\s++\S++\s++-?\d++(?:\s++[-.\d]\S*+\s.*)?"),
    "questions": re.compile(r"(?:Wh\w++|How|Is|Are|Can|Do|Does|Did)\s[^\\|]*\?", re.IGNORECASE),
}


def check_topics(path: Path, topics: Collection[str], key: Path, judged: Collection[str]) -> None:
    """A run, topics or questions, against the qrels or patterns in `key`."""
    if topics and align(dict.fromkeys(topics), judged).keys().isdisjoint(judged):
        raise InputError(
            f"{path} does not fit {key}, which judges none of the topics or questions: {_compared(topics, judged)}"
        )


def check_run(path: Path, run: Run, key: Path, qrels: Qrels) -> list[str]:
    """An ad hoc, routing or filtering run against its qrels."""
    if not run and "questions" in read_settings(path):
        raise InputError(f"{path} is a QA run; `trecqa eval qa` scores those")
    check_topics(path, run, key, qrels)
    return _check_docnos(path, docnos_of(run), key, docnos_of(qrels))


def check_qa_run(
    path: Path, run: Mapping[str, Sequence[Response]], key: Path, patterns: Mapping[str, Sequence[Pattern]]
) -> list[str]:
    responses = [response for own in run.values() for response in own if response.docno != NIL]
    if not any(response.text for response in responses) and (responses or "topics" in read_settings(path)):
        raise InputError(
            f"{path} is no QA run, as it has no response text; a search or filtering run is for "
            "`trecqa eval search` or `trecqa eval filter`"
        )
    texts = [pattern.text for own in patterns.values() for pattern in own]
    right = [
        any(is_correct(response, patterns[id], len(response.text.encode())) for response in own)
        for id, own in align(run, patterns).items()
        if id in patterns
    ]
    by_chance = sum(right) <= _CHANCE * len(right)
    for kind, shape in _NO_PATTERNS.items():
        if by_chance and sum(bool(shape.fullmatch(text)) for text in texts) > len(texts) / 2:
            raise InputError(f"{key} holds {kind}, not answer patterns: it begins with {texts[0][:60]!r}")
    check_topics(path, run, key, patterns)
    if by_chance and len(right) >= _LEAST_QUESTIONS:
        return [
            f"{path} may not fit {key}: the patterns match a response for only {sum(right):,} of "
            f"{len(right):,} questions, as those of other questions would."
        ]
    return []


def check_judgements(
    path: Path, run: Mapping[str, Sequence[Response]], key: Path, supporting: Mapping[str, Collection[str]]
) -> list[str]:
    """A QA run against the documents that were judged to support an answer."""
    check_topics(path, run, key, supporting)
    return _check_docnos(
        path, cited(run), key, docnos_of({id: sorted(own) for id, own in supporting.items()})
    )


def check_held(path: object, docnos: Collection[str], holder: str, holds: Callable[[str], bool]) -> list[str]:
    """The documents that a run or qrels name, against a collection or a stream."""
    lacking = [docno for docno in docnos if not holds(docno)]
    if lacking and len(lacking) == len(docnos):
        raise InputError(
            f"{path} does not fit {holder}, which holds none of its documents, such as {lacking[0]}"
        )
    share = f"{len(lacking):,} of its {len(docnos):,} documents"
    return [f"{path} may not fit {holder}, which lacks {share}, such as {lacking[0]}."] if lacking else []


def check_stream(key: Path, qrels: Qrels, stream: str, order: Sequence[str]) -> list[str]:
    """Qrels against the docnos of a stream."""
    places, judged = {docno: place for place, docno in enumerate(order, 1)}, docnos_of(qrels)
    notes = check_held(key, judged, stream, places.__contains__)
    held = [places[docno] for docno in judged if docno in places]
    enough = len(qrels) >= _LEAST_TOPICS and len(held) >= _LEAST_JUDGED
    if enough and max(held) - min(held) < _LEAST_STRETCH * len(order):
        notes.append(
            f"{key} may not fit {stream}: it judges only between documents {min(held):,} and {max(held):,} of "
            f"{len(order):,}, and every other delivery counts as wrong."
        )
    return notes


def check_feedback(
    path: Path, feedback: Mapping[str, Mapping[str, bool]], key: Path, qrels: Qrels
) -> list[str]:
    """What an adaptive filter was told of its deliveries, against the qrels that score it."""
    differing = [
        relevant != (qrels[topic].get(docno, 0) > 0)
        for topic, own in align(feedback, qrels).items()
        if topic in qrels
        for docno, relevant in own.items()
    ]
    share = f"{sum(differing):,} of {len(differing):,} deliveries"
    return [f"{path} may not fit {key}: its feedback judged {share} otherwise."] if any(differing) else []


def coverage(path: Path, topics: Collection[str], judged: Collection[str], treatment: str) -> list[str]:
    """Notes on the topics that only the run has, or only its judgements. `treatment` says how the latter count."""
    own, notes = align(dict.fromkeys(topics), judged), []
    if missing := [topic for topic in judged if topic not in own]:
        share = f"{len(missing):,} of {counted(len(judged), 'judged topic')}"
        notes.append(f"{path} lacks {share} ({first_few(missing, 3)}): {treatment}")
    if unjudged := [topic for topic in own if topic not in judged]:
        count = counted(len(unjudged), "unjudged topic")
        notes.append(f"{path} has {count} ({first_few(unjudged, 3)}): left out")
    return notes


def docnos_of(by_topic: Mapping[str, Iterable[str]]) -> dict[str, None]:
    return dict.fromkeys(docno for docnos in by_topic.values() for docno in docnos)


def cited(run: Mapping[str, Sequence[Response]]) -> dict[str, None]:
    return dict.fromkeys(r.docno for responses in run.values() for r in responses if r.docno != NIL)


def _check_docnos(path: Path, listed: dict[str, None], key: Path, judged: dict[str, None]) -> list[str]:
    if listed and judged and listed.keys().isdisjoint(judged):
        return [f"{path} may not fit {key}: they share no docno; {_compared(listed, judged)}."]
    return []


def _compared(first: Iterable[str], second: Iterable[str]) -> str:
    return f"the first has ids like {next(iter(first))!r}, and the second like {next(iter(second))!r}"
