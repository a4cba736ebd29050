"""The measures of the TREC-9 question answering track."""

import os
from collections.abc import Collection, Mapping, Sequence

from trecqa.arguments import PathLike, as_path
from trecqa.errors import InputError
from trecqa.files import read_text
from trecqa.trec.patterns import Pattern, is_correct, read_patterns
from trecqa.trec.runs import NIL, AnyQARun, as_qa_run
from trecqa.trec.scores import Scores, align, summarise
from trecqa.trec.tables import parse_table

DEPTH = 5  # responses that count for each question
RIGHT = 1  # NIST's other judgements are -1 wrong, 2 unsupported and 3 inexact


def read_judgements(path: PathLike) -> dict[str, set[str]]:
    """For each question, the documents from which a response was judged right."""
    layouts = [("topic", "0", "docno", "grade", "text"), ("topic", "docno", "grade", "text")]
    table = parse_table(path := as_path(path), read_text(path), layouts)
    supporting: dict[str, set[str]] = {}
    for line, (topic, docno, grade) in table.columns("topic", "docno", "grade"):
        docnos = supporting.setdefault(topic, set())
        if table.number(line, "judgement", grade) == RIGHT:
            docnos.add(docno)
    if not supporting:
        raise InputError(f"{path} holds no judgements")
    return supporting


def score_qa(
    run: AnyQARun,
    patterns: Mapping[str, Sequence[Pattern]] | PathLike,
    *,
    limit: int = 250,
    judgements: Mapping[str, Collection[str]] | PathLike | None = None,
    skip_missing: bool = False,
) -> Scores:
    """`MRR` and `answered`; with judgements, also `strict-MRR` and `strict-answered`."""
    if isinstance(patterns, str | os.PathLike):
        patterns = read_patterns(patterns)
    if isinstance(judgements, str | os.PathLike):
        judgements = read_judgements(judgements)
    run, supporting = align(as_qa_run(run), patterns), align(judgements or {}, patterns)
    topics = {}
    for topic, answers in patterns.items():
        responses = enumerate(run.get(topic, ())[:DEPTH], 1)
        correct = {rank: response for rank, response in responses if is_correct(response, answers, limit)}
        topics[topic] = _measures("", correct)
        if judgements is not None:
            docnos = {NIL, *supporting.get(topic, ())}
            topics[topic] |= _measures("strict-", [rank for rank in correct if correct[rank].docno in docnos])
    return summarise(topics, run, skip_missing)


def _measures(prefix: str, ranks: Collection[int]) -> dict[str, float]:
    return {f"{prefix}MRR": 1 / min(ranks) if ranks else 0.0, f"{prefix}answered": float(bool(ranks))}
