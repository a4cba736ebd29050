"""Fit trecqa/qa/weights.json, and test it on each collection with that collection left out of the fit.

    python -m benchmarks.fit_answers DATA [FILE]

FILE keeps the models' outputs from one run to the next. Then run `fit_confidence`.
"""

import json
import sys
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.cases import MODELS, SETTINGS, Case, cases_of
from benchmarks.outputs import remember_outputs
from benchmarks.questions import FITTED_MANUALS, PUBLIC, SHORT_ANSWERS, question_set
from trecqa.qa import neural
from trecqa.qa.answers import choose
from trecqa.qa.fitted import FILE, WEIGHTS, Features
from trecqa.trec.patterns import holds_answer

PENALTY = 0.002  # on the squares of the weights, each in units of its feature's spread

Table = list[tuple[str, Features, np.ndarray]]  # by question: its set, and its items' features and labels
Tables = dict[tuple[str, bool], Table]  # by stage, and whether vectors took part

STAGES = {
    "candidates": lambda case: (case.features, case.labels),
    "scouting": lambda case: case.labelled(case.scout()),
    "ranking": lambda case: case.labelled(case.rank()),
    "reading": Case.graded,
}


def fit_order(lists: Table, fixed: dict[str, float]) -> dict[str, float]:
    """Weights under which a softmax over each list favours its right items. Small sets get more than their share."""
    lists = [entry for entry in lists if entry[2].any()]
    sizes = Counter(source for source, _, _ in lists)
    shares = np.array([sizes[source] ** -0.5 for source, _, _ in lists])
    shares /= shares.sum()
    columns = {
        name: np.concatenate([signs[name] for _, signs, _ in lists], dtype=float) for name in lists[0][1]
    }
    given = sum(weight * columns.pop(name) for name, weight in fixed.items())
    table = np.column_stack(list(columns.values()))
    table /= (spread := np.maximum(table.std(axis=0), 0.3))
    labels = np.concatenate([labels for _, _, labels in lists])
    owner = np.repeat(np.arange(len(lists)), [len(labels) for _, _, labels in lists])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = given + table @ weights
        odds = np.exp(scores - scores.max())
        right = labels * np.sqrt(odds)  # between crediting the best right item alone and all of them
        total, total_right = np.bincount(owner, odds), np.bincount(owner, right)
        slope = table.T @ ((odds / total[owner] - right / total_right[owner]) * shares[owner])
        return shares @ np.log(
            total / total_right**2
        ) + PENALTY * weights @ weights, slope + 2 * PENALTY * weights

    weights = minimize(loss, np.zeros(table.shape[1]), jac=True, method="L-BFGS-B").x / spread
    return fixed | dict(zip(columns, weights.round(3).tolist(), strict=True))


def fit_stage(model: str, table: Table, meaning: bool) -> None:
    """Meaning is weighed last and alone, so that a collection without vectors loses nothing by it."""
    others = {name: weight for name, weight in WEIGHTS[model].items() if name != "meaning"}
    WEIGHTS[model] = fit_order(table, others if meaning else {})


def fit_answers(cases: list[Case]) -> Tables:
    """Fit each stage on what the stages before it let through. Gives what each was fitted on."""
    tables: Tables = {}
    for meaning, (model, table_of) in product((False, True), STAGES.items()):
        tables[model, meaning] = [(case.source, *table_of(case)) for case in cases if case.meaning == meaning]
        fit_stage(model, tables[model, meaning], meaning)
    return tables


def describe_mrr(cases: list[Case]) -> str:
    totals = dict.fromkeys((250, 50) if cases[0].source in SHORT_ANSWERS else (250,), 0.0)
    for case in cases:
        proposals = neural.propose(case.found, case.features, SETTINGS, MODELS)[0]
        for limit in totals:
            answers = choose(proposals, case.found.question.focus, 5, limit, False)
            right = [holds_answer(answer.window, case.patterns) for answer in answers]
            totals[limit] += 1 / (right.index(True) + 1) if any(right) else 0
    return ", ".join(f"MRR {total / len(cases):.3f} at {limit} bytes" for limit, total in totals.items())


def report(cases: list[Case], name: str, how: str) -> None:
    for meaning, ranked_by in enumerate(("words", "words and meaning")):
        own = [case for case in cases if (case.source, case.meaning) == (name, meaning)]
        print(f"{name}, {how}, by {ranked_by}: {describe_mrr(own)}", flush=True)


def cross_validate(cases: list[Case], tables: Tables) -> None:
    """Each collection is answered with weights fitted on the others' tables. Our manuals are left out together."""
    fitted_on_all = dict(WEIGHTS)
    for held_out in (*([name] for name in PUBLIC), list(FITTED_MANUALS)):
        for (model, meaning), table in tables.items():
            fit_stage(model, [entry for entry in table if entry[0] not in held_out], meaning)
        for name in held_out:
            report(cases, name, "held out")
    WEIGHTS.update(fitted_on_all)


def main(data: Path, outputs: str = ":memory:") -> None:
    remember_outputs(outputs)
    sets = [question_set(data, name) for name in (*PUBLIC, *FITTED_MANUALS)]
    cases = [
        case for questions, meaning in product(sets, (False, True)) for case in cases_of(questions, meaning)
    ]
    tables = fit_answers(cases)
    for questions in sets:
        report(cases, questions.name, "fitted")
    cross_validate(cases, tables)
    FILE.write_text(json.dumps(WEIGHTS, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
