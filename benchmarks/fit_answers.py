"""Fit trecqa/qa/weights.json on the three question answering sets, and cross-validate it.

    python -m benchmarks.fit_answers DATA

Each question is asked twice: as it is, and without the documents that match its patterns. The second asking
teaches the confidence what an unanswerable question looks like. Every other question is also asked of a few
documents, with and without one that answers it, since in a small collection any passage stands out.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from benchmarks.answering import SETS
from benchmarks.common import indexed
from trecqa import Collection, Models
from trecqa.models import ranker, reader
from trecqa.qa import fitted, iowa, neural
from trecqa.qa.answers import Proposal, choose
from trecqa.qa.asking import Asker, AskOptions
from trecqa.qa.candidates import Candidates
from trecqa.qa.clues import clues
from trecqa.qa.fitted import WEIGHTS, Clues
from trecqa.qa.question import Question, analyse
from trecqa.snapshot import Snapshot
from trecqa.text.spacing import squeeze
from trecqa.trec.patterns import Pattern, holds_answer, read_patterns
from trecqa.trec.topics import read_questions

PENALTY = 0.004  # on the squares of the weights
SMALL = 30  # documents
UNANSWERABLE = 0.25  # the share of questions without an answer that the confidence is calibrated for
SETTINGS, MODELS = neural.NeuralSettings(), Models()


@dataclass(frozen=True)
class Case:
    source: str
    answerable: bool
    small: bool  # asked of a few documents only
    question: Question
    patterns: list[Pattern]
    found: Candidates
    clues: Clues
    labels: np.ndarray  # by candidate: whether it holds the answer
    collection: Collection

    def is_right(self, proposal: Proposal, limit: int) -> bool:
        return holds_answer(
            squeeze(proposal.sentence.document.text[slice(*proposal.window(limit))]), self.patterns
        )

    def scout(self) -> neural.Stage:
        return neural.scout(self.question, self.found, self.clues, SETTINGS, MODELS)

    def rank(self) -> neural.Stage:
        return neural.rank(self.question, self.found, self.scout(), SETTINGS, MODELS)

    def read(self) -> tuple[list[Proposal], Clues]:
        return neural.read(self.question, self.found, self.clues, self.rank(), SETTINGS.read, MODELS)

    def conclude(self, method: str) -> tuple[list[Proposal], Clues]:
        """The proposals, best first, and the clues to the confidence of each."""
        if method == "focus":
            with self.collection.snapshot() as snapshot:
                return iowa.weigh(
                    snapshot, self.question, self.found, self.clues, iowa.FocusSettings(), MODELS
                )
        proposals, signs = self.read()
        return neural.conclude(self.question, proposals, signs) if proposals else ([], {})


def without_answers(
    snapshot: Snapshot, asker: Asker, question: Question, patterns: list[Pattern]
) -> Candidates:
    """The candidates once no document among them matches a pattern."""
    asker.allowed, checked = np.ones(snapshot.index.documents.size, bool), set()
    while True:
        found = asker.candidates(question)
        fresh = {
            s.document.docno: s.document.text for s in found.sentences if s.document.docno not in checked
        }
        checked.update(fresh)
        if not (holders := [docno for docno, text in fresh.items() if holds_answer(squeeze(text), patterns)]):
            return found
        asker.allowed[[snapshot.number(docno) for docno in holders]] = False


def among_few(
    snapshot: Snapshot, asker: Asker, question: Question, patterns: list[Pattern], answerable: bool
) -> Candidates:
    """The candidates from some random documents without the answer and, if answerable, the best one with it."""
    asker.allowed = None
    found = asker.candidates(question)
    holders = [
        s.document.docno
        for s, text in zip(found.sentences, found.texts, strict=True)
        if holds_answer(text, patterns)
    ]
    some = snapshot.documents(
        np.random.default_rng(list(question.text.encode())).integers(
            snapshot.index.documents.size, size=SMALL
        )
    )
    others = [document.docno for document in some if not holds_answer(squeeze(document.text), patterns)]
    return asker.candidates(question, others + holders[:answerable])


def cases_of(folder: Path) -> Iterator[Case]:
    patterns, collection = read_patterns(folder / "patterns.txt"), indexed(folder)
    with collection.snapshot() as snapshot:
        for number, asked in enumerate(read_questions(folder / "questions.txt")):
            asker, question, own = (
                Asker(snapshot, MODELS, AskOptions()),
                analyse(asked.text),
                patterns[asked.id],
            )
            drawn = {
                (True, False): asker.candidates(question),
                (False, False): without_answers(snapshot, asker, question, own),
            }
            for answerable in (True, False) if number % 2 else ():
                drawn[answerable, True] = among_few(snapshot, asker, question, own, answerable)
            for (answerable, small), found in drawn.items():
                if found.texts:
                    labels = np.array([answerable and holds_answer(text, own) for text in found.texts])
                    signs = clues(snapshot.index, question, found)
                    yield Case(
                        folder.name, answerable, small, question, own, found, signs, labels, collection
                    )


def fit_order(lists: list[tuple[Clues, np.ndarray]]) -> dict[str, float]:
    """Weights under which a softmax over each list favours its right items."""
    lists = [(signs, labels) for signs, labels in lists if labels.any()]
    features = np.vstack([np.column_stack(list(signs.values())) for signs, _ in lists]).astype(float)
    labels = np.concatenate([labels for _, labels in lists])
    owner = np.repeat(np.arange(len(lists)), [len(labels) for _, labels in lists])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = features @ weights
        odds = np.exp(scores - scores.max())
        right = labels * np.sqrt(odds)  # between crediting the best right item alone and all of them
        total, total_right = np.bincount(owner, odds), np.bincount(owner, right)
        slope = features.T @ (odds / total[owner] - right / total_right[owner]) / len(lists)
        return np.log(
            total / total_right**2
        ).mean() + PENALTY * weights @ weights, slope + 2 * PENALTY * weights

    weights = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(lists[0][0], weights.round(3).tolist(), strict=True))


def fit_answers(cases: list[Case]) -> None:
    WEIGHTS["candidates"] = fit_order([(case.clues, case.labels) for case in cases])
    for model, stage_of in (("scouting", Case.scout), ("ranking", Case.rank)):
        WEIGHTS[model] = fit_order([((stage := stage_of(c)).clues, c.labels[stage.places]) for c in cases])
    lists = []
    for case in cases:
        proposals, signs = case.read()
        grades = [
            2 * case.is_right(p, 50) + case.is_right(p, 250) + holds_answer(p.text, case.patterns)
            for p in proposals
        ]
        lists.append((signs, (np.array(grades) / 4) ** 2))
    WEIGHTS["reading"] = fit_order(lists)


def first_answers(cases: list[Case], method: str) -> list[tuple[Case, int, dict[str, float], bool]]:
    """For the first three proposals of each case: the rank, the clues, and whether it is right."""
    limit = 50 if method == "neural" else 250
    return [
        (case, i, {name: float(values[i]) for name, values in signs.items()}, case.is_right(proposal, limit))
        for case in cases
        for proposals, signs in [case.conclude(method)]
        for i, proposal in enumerate(proposals[:3])
    ]


def fit_confidence(rows: list, method: str) -> None:
    names, features = list(rows[0][2]), [list(row[2].values()) for row in rows]
    weights = [
        (1 - UNANSWERABLE if case.answerable else UNANSWERABLE) / (1 + 2 * rank) for case, rank, _, _ in rows
    ]
    model = LogisticRegression(C=0.3, max_iter=2000).fit(features, [row[3] for row in rows], weights)
    found = np.append(model.coef_[0], model.intercept_).round(3).tolist()
    WEIGHTS[f"{method}_confidence"] = dict(zip([*names, "bias"], found, strict=True))


def describe_confidence(rows: list, method: str) -> str:
    tops = [(case.answerable, signs, right) for case, rank, signs, right in rows if rank == 0]
    answerable, right = np.array([top[0] for top in tops]), np.array([top[2] for top in tops])
    signs = {name: np.array([top[1][name] for top in tops]) for name in tops[0][1]}
    confidence = fitted.sigmoid(fitted.score(f"{method}_confidence", signs))
    sure, mix = confidence >= fitted.CONFIDENT, np.where(answerable, 1 - UNANSWERABLE, UNANSWERABLE)
    return (
        f"{method}: confident for {sure[right].mean():.0%} of right first answers, {sure[answerable].mean():.0%} of "
        f"answerable questions and {sure[~answerable].mean():.0%} of unanswerable ones; mean confidence "
        f"{np.average(confidence, weights=mix):.2f} against {np.average(right, weights=mix):.2f} right"
    )


def describe_mrr(cases: list[Case], questions: int) -> str:
    totals = dict.fromkeys((250, 50), 0.0)
    for case in cases:
        proposals = case.conclude("neural")[0]
        for limit in totals:
            right = [
                holds_answer(answer.window, case.patterns)
                for answer in choose(proposals, case.question.focus, 5, limit, False)
            ]
            totals[limit] += 1 / (right.index(True) + 1) if any(right) else 0
    return ", ".join(f"MRR {total / questions:.3f} at {limit} bytes" for limit, total in totals.items())


def remember_outputs() -> None:
    """Every fold meets mostly the same sentences, so each is given to a model once."""
    scores, read, logits = ranker.Ranker.scores, reader.Reader.read, {}

    def known_scores(self: ranker.Ranker, query: str, passages: list[str]) -> np.ndarray:
        new = [passage for passage in passages if (self, query, passage) not in logits]
        logits.update(zip(((self, query, passage) for passage in new), scores(self, query, new), strict=True))
        return np.array([logits[self, query, passage] for passage in passages])

    read_one = cache(lambda self, question, passage, skip: read(self, question, [passage], [skip])[0])
    ranker.Ranker.scores = known_scores
    reader.Reader.read = lambda self, question, passages, skip: [
        read_one(self, question, *pair) for pair in zip(passages, skip, strict=True)
    ]


def main(data: Path) -> None:
    remember_outputs()
    cases = [case for name in SETS for case in cases_of(data / name)]
    answerable = [case for case in cases if case.answerable and not case.small]
    for held_out in (*SETS, None):
        fit_answers([case for case in answerable if case.source != held_out])
        for name in [held_out] if held_out else SETS:
            figures = describe_mrr(
                [c for c in answerable if c.source == name], len(read_patterns(data / name / "patterns.txt"))
            )
            print(f"{name}, fitted on {'the other two' if held_out else 'all three'}: {figures}", flush=True)
    for method in ("neural", "focus"):
        rows = first_answers(cases, method)
        for name in SETS:
            fit_confidence([row for row in rows if row[0].source != name], method)
            figures = describe_confidence(
                [row for row in rows if row[0].source == name and not row[0].small], method
            )
            print(f"{name}, confidence fitted on the other two, {figures}", flush=True)
        fit_confidence(rows, method)
        for small, label in enumerate(("all three", "a few documents of each")):
            print(f"{label}, {describe_confidence([row for row in rows if row[0].small == small], method)}")
    fitted.FILE.write_text(json.dumps(WEIGHTS, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
