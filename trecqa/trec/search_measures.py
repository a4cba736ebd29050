"""The measures of ranked documents, as ir-measures and trec_eval compute them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from trecqa.arguments import convert
from trecqa.errors import InputError
from trecqa.trec.qrels import MAX_GRADE, AnyQrels, as_qrels
from trecqa.trec.runs import AnyRun, as_run, ranked
from trecqa.trec.scores import Scores, align, summarise

MEASURES = ("AP", "nDCG@10", "P@10", "R@1000", "RR")
_UNRETRIEVED = "no docno has a space"


def score_search(
    run: AnyRun,
    qrels: AnyQrels,
    *,
    measures: Sequence[str] = MEASURES,
    skip_missing: bool = False,
) -> Scores:
    """Any measures that ir-measures can parse, under the names given."""
    import ir_measures

    qrels = as_qrels(qrels)
    run = align(as_run(run), qrels)
    parsed = {name: _measure(name) for name in convert("measures", measures, Sequence[str])}
    # Only some of the library's providers break ties as trec_eval does, so none is shown a tie.
    untied = {
        topic: {docno: float(-place) for place, docno in enumerate(ranked(scores))}
        for topic, scores in run.items()
        if scores and topic in qrels
    }
    # trec_eval crashes on a topic whose grades are all negative. One more non-relevant document changes no score.
    graded = {
        topic: grades if max(grades.values(), default=-1) >= 0 else grades | {_UNRETRIEVED: 0}
        for topic, grades in qrels.items()
    }
    metrics = ir_measures.iter_calc(set(parsed.values()), graded, untied)
    values = {(metric.query_id, metric.measure): float(metric.value) for metric in metrics}
    topics = {topic: {name: values[topic, measure] for name, measure in parsed.items()} for topic in qrels}
    return summarise(topics, run, skip_missing)


def _measure(name: str) -> Any:
    import ir_measures

    spellings = {known.lower(): known for known in ir_measures.measures.registry}
    family, at, cutoff = name.partition("@")
    try:
        measure = ir_measures.parse_measure(spellings.get(family.lower(), family) + at + cutoff)
        measure.validate_params()
    except (ValueError, NameError, AssertionError, TypeError) as error:
        raise InputError(f"{name!r} is not a measure; write it like {', '.join(MEASURES)}") from error
    # trec_eval aborts the process on a cutoff of zero, and counts every grade up to a level or a gain.
    if not 0 < measure.params.get("cutoff", 1) < 2**31:
        raise InputError(f"the cutoff of {name} must be 1 or more")
    if not 0 < measure.params.get("rel", 1) <= MAX_GRADE:
        raise InputError(f"the relevance level of {name} must be from 1 to {MAX_GRADE}")
    if not all(gain in range(MAX_GRADE + 1) for gain in measure.params.get("gains", {}).values()):
        raise InputError(f"the gains of {name} must be whole numbers from 0 to {MAX_GRADE}")
    if not any(
        by.supports(measure) for by in (ir_measures.pytrec_eval, ir_measures.judged, ir_measures.msmarco)
    ):
        raise InputError(f"{name} is not among the measures of trec_eval, Judged@k and RR@k")
    return measure


def interpolated_precision(
    scores: Mapping[str, float], grades: Mapping[str, int], recalls: Sequence[float]
) -> list[float]:
    """For one topic: the best precision at each recall or beyond."""
    right = np.cumsum([grades.get(docno, 0) > 0 for docno in ranked(scores)])
    precision, relevant = right / np.arange(1, len(right) + 1), sum(grade > 0 for grade in grades.values())
    return [precision[right / max(relevant, 1) >= recall].max(initial=0) for recall in recalls]
