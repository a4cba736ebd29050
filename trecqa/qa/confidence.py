"""The chance that an answer is right. `benchmarks/fit_confidence.py` fits it on questions that are nearly answered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from trecqa.models import ranker
from trecqa.qa import focus
from trecqa.qa.answers import WEIGHED_BYTES, Proposal
from trecqa.qa.candidates import Candidates
from trecqa.qa.fitted import Features, score, sigmoid
from trecqa.qa.question import Question
from trecqa.qa.subjects import Subjects, names_by_head
from trecqa.snapshot import Snapshot
from trecqa.text.spacing import squeeze
from trecqa.text.terms import STOP_STEMS, stem, stem_spans, words

CONFIDENT = 0.5
UNCERTAIN = (0.2, 0.85)  # the confidences at which a second opinion can change the verdict
_UNMENTIONED = 0.4  # of its confidence is left to an answer about something else, so it is never confident


@dataclass(frozen=True)
class Evidence:
    """Each array is by proposal, best first."""

    features: Features
    unmentioned: np.ndarray  # whether its document lacks a subject of the question
    doubt: str | None  # which, for the first
    claim: tuple[str, str] | None  # the question and the first window, if a verifier can judge them


def gather(
    snapshot: Snapshot,
    found: Candidates,
    proposals: Sequence[Proposal],
    signs: Features,
    is_everyday: Callable[[str], bool],
) -> Evidence:
    """A method's own signs, and those of a passage that is about something slightly different."""
    question, first = found.question, proposals[0]
    place_of = {id(sentence): place for place, sentence in enumerate(found.sentences)}
    places = [place_of[id(proposal.sentence)] for proposal in proposals]
    subjects = Subjects(snapshot, found, places, is_everyday)
    pairs = np.array([mention.kind == "pair" for mention in subjects.mentions], bool)
    heads = np.array([mention.head for mention in subjects.mentions])
    by_proposal = {
        "lacks_subject": [bool(subjects.among(lacking)) for lacking in subjects.in_passage.T],
        "lacks_pairs": pairs @ subjects.in_passage.astype(float) / max(pairs.sum(), 1),
        "other_name": [
            not names_by_head(found.passage(place)).keys().isdisjoint(heads[pairs & lacking])
            for place, lacking in zip(places, subjects.in_document.T, strict=True)
        ],
        "longer_phrase": [_goes_on(question, proposal) for proposal in proposals],
    }
    by_question = {
        "unknown_pairs": (pairs & subjects.anywhere).sum() / max(pairs.sum(), 1),
        "unknown_word": (~pairs & subjects.anywhere).any(),
        "yes_or_no": question.focus is focus.YES_OR_NO,
        "wants_sentence": question.form == "sentence",
        "wants_passage": question.form == "passage",
    }
    window = squeeze(first.sentence.document.text[slice(*first.window(WEIGHED_BYTES))])
    return Evidence(
        {
            **signs,
            **{name: np.full(len(places), v, float) for name, v in (by_proposal | by_question).items()},
        },
        np.array([bool(subjects.unmentioned(column)) for column in range(len(places))]),
        subjects.doubt(),
        # The verifier was trained on facts. On steps it does harm.
        (question.prompt, found.context(first.sentence) + window) if first.form == "span" else None,
    )


def confidences(method: str, evidence: Evidence, verifier: str | None, device: str) -> np.ndarray:
    odds = score(f"{method}_confidence", evidence.features)
    if verifier and (opinion := second_opinion(evidence, odds[0], verifier, device)):
        odds[0] = score("verified", opinion)[0]
    stated = sigmoid(odds)
    if evidence.claim and (chance := evidence.features.get("chance")) is not None:
        stated = np.minimum(stated, stated[0] * chance / chance[0])  # rival facts are seldom both right
    return stated * np.where(evidence.unmentioned, _UNMENTIONED, 1)


def second_opinion(evidence: Evidence, odds: float, verifier: str, device: str) -> Features | None:
    """Whether the first window answers this very question, if these log-odds or the reader leave that in doubt."""
    (low, high), prior, denied = UNCERTAIN, sigmoid(np.array(odds)), evidence.features["margin"][0] < 0
    if not evidence.claim or evidence.unmentioned[0] or prior <= low or (prior >= high and not denied):
        return None
    prompt, window = evidence.claim
    verdict = ranker.load(verifier, device).scores(prompt, [window])
    # A no takes back most of what the other signs gave: they see the subject, and it sees the relation.
    return {"prior": np.array([odds]), "verifier": verdict, "refuted": max(odds, 0) * (verdict < 0)}


def _goes_on(question: Question, proposal: Proposal) -> bool:
    """Whether the question's last term only begins a phrase, as paper does in paper clip, or Kansas in Kansas City."""
    text, last = squeeze(proposal.sentence.raw), [s for s in question.stems if s in question.terms][-1:]
    spans, own = list(stem_spans(text)), {*question.stems, *STOP_STEMS, *stem(words(proposal.text))}
    continued = [
        text[end:start] in (" ", "-") and following not in own
        for (term, _, end), (following, start, _) in zip(spans, [*spans[1:], ("", 0, 0)], strict=False)
        if [term] == last
    ]
    return bool(continued) and all(continued)
