"""Fit the chance that an answer is right, and test it on each collection with that collection left out of the fit.

    python -m benchmarks.fit_confidence DATA [FILE]

Run it after `fit_answers`. FILE keeps the models' outputs from one run to the next.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.cases import MODELS, Case, cases_of
from benchmarks.hard_cases import ABSENT, RELATION, hard_cases, names_in
from benchmarks.outputs import remember_outputs
from benchmarks.questions import FITTED_MANUALS, PUBLIC, SHORT_ANSWERS, QuestionSet, question_set
from trecqa.options import AskOptions
from trecqa.qa.asking import method_of
from trecqa.qa.confidence import CONFIDENT, Evidence, confidences, second_opinion
from trecqa.qa.fitted import FILE, WEIGHTS, score
from trecqa.trec.calibration import calibration_error, reliability

# The mix that confidences hold for, by kind of case and whether it has an answer. One question in four has none.
SHARES = {
    (Case.kind, True): 0.66,
    ("2 documents", True): 0.045,
    ("50 documents", True): 0.045,
    ("hidden", False): 0.1,
    (RELATION, False): 0.02,
    ("other name", False): 0.04,
    (ABSENT, False): 0.04,
    ("2 documents", False): 0.025,
    ("50 documents", False): 0.025,
}
RANKS = np.array([1, 0.2, 0.1])  # the weights of a question's first proposals
FOCUS_EVERY = 3  # cases; tagging their sentences is slow


@dataclass(frozen=True)
class Example:
    source: str
    kind: str
    answerable: bool
    form: str
    evidence: Evidence
    right: list[bool]  # by proposal, in a window of 250 bytes


def examples_of(
    questions: QuestionSet, cases: list[Case], foreign: list[str]
) -> Iterator[tuple[str, Example]]:
    """Each with the method that gave it."""
    source = "manuals" if questions.name in FITTED_MANUALS else questions.name
    with questions.collection.snapshot() as whole:
        every = chain(((whole, case) for case in cases), hard_cases(whole, cases, foreign))
        for number, (snapshot, case) in enumerate(every):
            for method in ("neural",) if number % FOCUS_EVERY else ("neural", "focus"):
                answering = method_of(snapshot, MODELS, AskOptions(method=method))
                proposals, evidence = answering.weigh(case.found, case.features)
                if evidence:
                    weighed = proposals[: min(len(evidence.unmentioned), len(RANKS))]
                    right, form = [case.is_right(p, 250) for p in weighed], case.found.question.form
                    yield method, Example(source, case.kind, bool(case.patterns), form, evidence, right)


def _weights(examples: list[Example]) -> np.ndarray:
    """Each set is given the mix, and small sets get more than their share."""
    kinds = Counter((e.source, e.kind, e.answerable) for e in examples)
    sizes = Counter(e.source for e in examples)
    weights = np.array(
        [
            SHARES[e.kind, e.answerable] / kinds[e.source, e.kind, e.answerable] * sizes[e.source] ** 0.5
            for e in examples
        ]
    )
    return weights / weights.mean()


def _logistic(rows: list[tuple[dict[str, float], bool, float]]) -> dict[str, float]:
    features, labels, weights = zip(*rows, strict=True)
    table = np.array([list(row.values()) for row in features])
    spread = np.maximum(table.std(axis=0), 0.3)
    model = LogisticRegression(C=0.1, solver="newton-cholesky").fit(table / spread, labels, weights)
    found = np.append(model.coef_[0] / spread, model.intercept_).round(3).tolist()
    return dict(zip([*features[0], "bias"], found, strict=True))


def fit(examples: list[Example], method: str) -> None:
    weighted = list(zip(examples, _weights(examples), strict=True))
    WEIGHTS[f"{method}_confidence"] = _logistic(
        [
            (
                {name: values[rank] for name, values in e.evidence.features.items()},
                right,
                weight * RANKS[rank],
            )
            for e, weight in weighted
            for rank, right in enumerate(e.right)
        ]
    )
    if method == "neural":
        WEIGHTS["verified"] = _logistic(
            [
                ({name: values[0] for name, values in opinion.items()}, e.right[0], weight)
                for e, weight in weighted
                for odds in [score("neural_confidence", e.evidence.features)[0]]
                if (opinion := second_opinion(e.evidence, odds, MODELS.verifier, MODELS.device))
            ]
        )


def describe(examples: list[Example], stated: np.ndarray) -> str:
    """Of first answers: how many are called confident, and the calibration error in the mix."""
    kind, answerable, right = map(
        np.array, zip(*((e.kind, e.answerable, e.right[0]) for e in examples), strict=True)
    )
    sure, asked = stated >= CONFIDENT, kind == Case.kind
    counted = {
        "near misses confident": sure[~answerable & (kind != ABSENT)],
        "hidden passages alone": sure[kind == "hidden"],
        "absent names confident": sure[kind == ABSENT],
        "right ones confident": sure[asked & right],
        "confident ones right": right[asked & sure],
    }
    error = calibration_error(reliability(stated, right, _weights(examples)))
    return "; ".join(
        [*(f"{name} {own.sum()} of {len(own)}" for name, own in counted.items()), f"error {error:.3f}"]
    )


def cross_validate(examples: list[Example], method: str) -> None:
    sources, forms = np.array([e.source for e in examples]), np.array([e.form for e in examples])
    verifiers = (MODELS.verifier, None) if method == "neural" else (None,)
    stated = np.zeros((len(verifiers), len(examples)))
    for source in dict.fromkeys(sources):
        fit([e for e in examples if e.source != source], method)
        for place in np.flatnonzero(sources == source):
            stated[:, place] = [
                confidences(method, examples[place].evidence, v, MODELS.device)[0] for v in verifiers
            ]
    groups = {name: labels == name for labels in (sources, forms) for name in dict.fromkeys(labels)}
    for verifier, own in zip(verifiers, stated, strict=True):
        for name, chosen in (groups | {"all": sources != ""}).items():
            figures = describe([examples[place] for place in np.flatnonzero(chosen)], own[chosen])
            print(f"{method}{', verified' * bool(verifier)}, {name}, held out: {figures}", flush=True)


def main(data: Path, outputs: str = ":memory:") -> None:
    remember_outputs(outputs)
    sets = [question_set(data, name) for name in (*PUBLIC, *FITTED_MANUALS)]
    cases = {questions.name: list(cases_of(questions, meaning=False)) for questions in sets}
    examples: dict[str, list[Example]] = {"neural": [], "focus": []}
    for questions in sets:
        foreign = [
            name for other in SHORT_ANSWERS if other != questions.name for name in names_in(cases[other])
        ]
        for method, example in examples_of(questions, cases[questions.name], foreign):
            examples[method].append(example)
    for method, own in examples.items():
        cross_validate(own, method)
        fit(own, method)
    FILE.write_text(json.dumps(WEIGHTS, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
