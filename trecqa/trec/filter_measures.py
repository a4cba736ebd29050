"""The measures of the TREC filtering tracks and of text categorisation."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from trecqa.trec.qrels import AnyQrels, as_qrels
from trecqa.trec.runs import AnyRun, as_run
from trecqa.trec.scores import Scores, align, summarise
from trecqa.trec.search_measures import score_search

ROUTING_AP = "AP@1000"
MIN_UTILITY = -100
MIN_MESH_UTILITY = -400  # TREC-9's floor for its MeSH topics, whose ids begin with MSH
T9P_TARGET = 50


@dataclass(frozen=True)
class Outcome:
    """What a filter did for one topic: R+, N+ and R in the tracks' notation."""

    right: int
    wrong: int
    relevant: int

    @classmethod
    def of(cls, delivered: Collection[str], grades: Mapping[str, int]) -> "Outcome":
        right = sum(grades.get(docno, 0) > 0 for docno in delivered)
        return cls(right, len(delivered) - right, sum(grade > 0 for grade in grades.values()))

    @property
    def utility(self) -> int:
        return 2 * self.right - self.wrong

    def t11su(self) -> float:
        # With nothing to find, silence scores a third as always and any delivery reaches the floor.
        return (max(self.utility / (2 * self.relevant or 1), -0.5) + 0.5) / 1.5

    def t10su(self) -> float:
        return (max(self.utility, MIN_UTILITY) - MIN_UTILITY) / (2 * self.relevant - MIN_UTILITY)

    def precision(self, target: int = 1) -> float:
        return self.right / max(self.right + self.wrong, target)

    def recall(self) -> float:
        return self.right / max(self.relevant, 1)

    def f(self, beta: float) -> float:
        if not self.right:
            return 0.0
        return (1 + beta**2) * self.right / (self.right + self.wrong + beta**2 * self.relevant)


def score_filter(
    run: AnyRun,
    qrels: AnyQrels,
    *,
    beta: float | None = None,
    skip_missing: bool = False,
) -> Scores:
    """Every document of the run counts as delivered; `AP` scores the run as a routing ranking."""
    qrels = as_qrels(qrels)
    run = align(as_run(run), qrels)
    outcomes = {topic: Outcome.of(run.get(topic, ()), grades) for topic, grades in qrels.items()}
    routing = score_search(run, qrels, measures=[ROUTING_AP]).topics
    topics = {
        topic: {
            "T11SU": outcome.t11su(),
            "T10SU": outcome.t10su(),
            "T9U": float(max(outcome.utility, MIN_MESH_UTILITY if topic.startswith("MSH") else MIN_UTILITY)),
            "T9P": outcome.precision(T9P_TARGET),
            "T11F": outcome.f(0.5),
            **({} if beta is None else {"F-beta": outcome.f(beta)}),
            "precision": outcome.precision(),
            "recall": outcome.recall(),
            "F1": outcome.f(1),
            "AP": routing[topic][ROUTING_AP],
            "delivered": outcome.right + outcome.wrong,
            "relevant": outcome.relevant,
        }
        for topic, outcome in outcomes.items()
    }
    scores = summarise(topics, run, skip_missing)
    scored = [outcomes[topic] for topic in scores.topics]
    pooled = Outcome(
        sum(o.right for o in scored), sum(o.wrong for o in scored), sum(o.relevant for o in scored)
    )
    mean = {"macro-F1" if name == "F1" else name: value for name, value in scores.mean.items()}
    return replace(scores, mean=mean | {"micro-F1": pooled.f(1)})
