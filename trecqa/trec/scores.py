"""What every evaluation returns, which topics it covers, and the test between two runs."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import TypeVar

from trecqa.errors import InputError
from trecqa.trec.tables import first_cell
from trecqa.trec.topics import plain_number

Results = TypeVar("Results")


@dataclass(frozen=True)
class Scores:
    mean: dict[str, float]  # by measure
    topics: dict[str, dict[str, float]]  # by topic, then measure
    missing: tuple[str, ...]  # judged topics that the run lacks
    unjudged: tuple[str, ...]  # topics of the run that have no judgements, and so no score


def align(run: Mapping[str, Results], judged: Collection[str]) -> dict[str, Results]:
    """The run, with its topics spelt as the judgements spell them: `051` and `51.0` are `51`, `r1` is `R1`."""
    spellings = {_key(topic): topic for topic in judged if topic not in run}
    return {
        topic if topic in judged else spellings.pop(_key(topic), topic): results
        for topic, results in run.items()
    }


def _key(topic: str) -> str:
    return plain_number(first_cell(topic).lower().removesuffix(".0"))


def summarise(topics: dict[str, dict[str, float]], run: Collection[str], skip_missing: bool) -> Scores:
    """Average the scores of all judged topics, or of those that the run has."""
    scored = {topic: values for topic, values in topics.items() if topic in run or not skip_missing}
    if not scored:
        raise InputError("the run has none of the judged topics")
    return Scores(
        mean={
            name: fmean(values[name] for values in scored.values()) for name in next(iter(scored.values()))
        },
        topics=scored,
        missing=tuple(topic for topic in topics if topic not in run),
        unjudged=tuple(topic for topic in run if topic not in topics),
    )


def paired_test(baseline: Scores, other: Scores) -> dict[str, float]:
    """The two-sided p of Student's paired t-test for each measure; none with under two shared topics."""
    from scipy.special import stdtr  # scipy.stats takes several times as long to import

    pairs = [
        (values, other.topics[topic]) for topic, values in baseline.topics.items() if topic in other.topics
    ]
    if len(pairs) < 2:
        return {}

    def p_value(gains: list[float]) -> float:
        if not (error := stdev(gains) / math.sqrt(len(gains))):
            return 0.0 if gains[0] else 1.0
        return float(2 * stdtr(len(gains) - 1, -abs(fmean(gains)) / error))

    return {name: p_value([after[name] - before[name] for before, after in pairs]) for name in pairs[0][0]}
