"""Fit the chance that an answer is right, on questions that have an answer and questions that have lost it.

Some are asked again without the sections that match their patterns. Some are asked of a few documents, with and
without one that answers, since in a small collection any passage stands out.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.cases import MODELS, SETTINGS, Case
from benchmarks.questions import SHORT_ANSWERS, QuestionSet
from trecqa.options import AskOptions
from trecqa.qa import iowa, neural
from trecqa.qa.asking import Asker
from trecqa.qa.candidates import Candidates
from trecqa.qa.features import features
from trecqa.qa.fitted import CONFIDENT, WEIGHTS, score, sigmoid
from trecqa.search.passages import relative
from trecqa.snapshot import Snapshot
from trecqa.text.spacing import squeeze
from trecqa.trec.patterns import holds_answer

UNANSWERABLE = 0.25  # the share of questions without an answer that the confidence is calibrated for
HIDDEN_EVERY, SMALL_EVERY = 8, 24  # questions
SMALL = 30  # documents


@dataclass(frozen=True)
class Example:
    source: str
    answerable: bool
    rank: int
    features: dict[str, float]
    right: bool


def fit_confidences(sets: list[QuestionSet], cases: list[Case]) -> None:
    for method in ("neural", "focus"):
        examples = []
        for questions in sets:
            own = [case for case in cases if case.source == questions.name]
            with questions.collection.snapshot() as snapshot:
                for case, answerable in _variants(
                    snapshot, own, every=1 if method == "neural" else HIDDEN_EVERY
                ):
                    examples += _examples(snapshot, case, answerable, method)
        for questions in sets:
            _fit([example for example in examples if example.source != questions.name], method)
            figures = _describe([example for example in examples if example.source == questions.name], method)
            print(f"{questions.name}, confidence of {method} held out: {figures}", flush=True)
        _fit(examples, method)
        print(f"All, confidence of {method} fitted: {_describe(examples, method)}", flush=True)


def _variants(snapshot: Snapshot, cases: list[Case], every: int) -> Iterator[tuple[Case, bool]]:
    """Cases, each with whether it has an answer."""
    yield from ((case, True) for case in cases[::every])
    drawn = [(case, _without_answers(snapshot, case), False) for case in cases[::HIDDEN_EVERY]]
    for case in cases[::SMALL_EVERY] if cases[0].source in SHORT_ANSWERS else ():
        drawn += [(case, _among_few(snapshot, case, answerable), answerable) for answerable in (True, False)]
    for case, found, answerable in drawn:
        if found.texts:
            yield replace(case, found=found, features=features(snapshot.index, found)), answerable


def _without_answers(snapshot: Snapshot, case: Case) -> Candidates:
    found, verdicts = Asker(snapshot, MODELS, AskOptions()).candidates(case.found.question), {}
    for sentence, span, (first, last) in zip(
        found.sentences, found.spans, found.sections.tolist(), strict=True
    ):
        if first not in verdicts:
            bounds = sentence.document.bounds[
                max(first - span + sentence.number, 0) : last - span + sentence.number + 1
            ]
            verdicts[first] = holds_answer(
                squeeze(sentence.document.text[bounds[0][0] : bounds[-1][1]]), case.patterns
            )
    kept = np.flatnonzero([not verdicts[first] for first in found.sections[:, 0].tolist()])
    return replace(
        found,
        **{name: getattr(found, name)[kept] for name in ("spans", "passages", "sections")},
        **{name: [getattr(found, name)[place] for place in kept] for name in ("sentences", "texts")},
        scores={name: relative(values[kept]) for name, values in found.scores.items()},
    )


def _among_few(snapshot: Snapshot, case: Case, answerable: bool) -> Candidates:
    question = case.found.question
    holders = [
        sentence.document.docno
        for sentence, label in zip(case.found.sentences, case.labels, strict=True)
        if label
    ]
    numbers = np.random.default_rng(list(question.text.encode())).integers(
        snapshot.index.documents.size, size=SMALL
    )
    others = [
        d.docno for d in snapshot.documents(numbers) if not holds_answer(squeeze(d.text), case.patterns)
    ]
    return Asker(snapshot, MODELS, AskOptions()).candidates(question, within=others + holders[:answerable])


def _examples(snapshot: Snapshot, case: Case, answerable: bool, method: str) -> list[Example]:
    """The first three proposals. A span must be right in a short window, if the patterns can tell."""
    if method == "neural":
        proposals, signs = neural.propose(case.found, case.features, SETTINGS, MODELS)
    else:
        proposals, signs = iowa.weigh(snapshot, case.found, case.features, iowa.FocusSettings(), MODELS)
    exact = method == "neural" and case.source in SHORT_ANSWERS
    return [
        Example(
            case.source,
            answerable,
            rank,
            {name: float(values[rank]) for name, values in signs.items()},
            answerable and case.is_right(proposal, 50 if exact and proposal.form == "span" else 250),
        )
        for rank, proposal in enumerate(proposals[: min(len(signs.get("final", ())), 3)])
    ]


def _shares(examples: list[Example]) -> np.ndarray:
    answerable = np.array([example.answerable for example in examples])
    mix = np.where(answerable, (1 - UNANSWERABLE) / answerable.mean(), UNANSWERABLE / (1 - answerable.mean()))
    return mix / np.array([1 + 2 * example.rank for example in examples])


def _fit(examples: list[Example], method: str) -> None:
    table, labels = [list(e.features.values()) for e in examples], [e.right for e in examples]
    model = LogisticRegression(C=0.3, max_iter=2000).fit(table, labels, _shares(examples))
    found = np.append(model.coef_[0], model.intercept_).round(3).tolist()
    WEIGHTS[f"{method}_confidence"] = dict(zip([*examples[0].features, "bias"], found, strict=True))


def _describe(examples: list[Example], method: str) -> str:
    firsts = [example for example in examples if example.rank == 0]
    signs = {name: np.array([first.features[name] for first in firsts]) for name in firsts[0].features}
    sure = sigmoid(score(f"{method}_confidence", signs)) >= CONFIDENT
    answerable, right = np.array([(first.answerable, first.right) for first in firsts]).T
    return (
        f"confident for {sure[right].sum()} of {right.sum()} right first answers, "
        f"and {sure[~answerable].sum()} of {(~answerable).sum()} unanswerable questions"
    )
