"""The default method. Each stage adds a model's opinion, and chooses the few sentences that a slower one reads next."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from trecqa.models import reader
from trecqa.models.names import Models
from trecqa.parallel import cores
from trecqa.qa import spans, spelling
from trecqa.qa.answers import Proposal
from trecqa.qa.candidates import Candidates
from trecqa.qa.fitted import Features, best_first, score, select, sigmoid, softmax, sort
from trecqa.qa.method import FittedMethod, RetrievalSettings
from trecqa.qa.opinions import Opinions
from trecqa.qa.question import Form, Question
from trecqa.search.meaning import Meaning
from trecqa.snapshot import Snapshot

# These depths and bounds, and the settings' defaults, were set on all the question sets.
_FIRST_LOOK: dict[str, Any] = {"scouted": 30, "ranked": 6, "read": 2}
_LEAST_RANKED, _LEAST_READ = 12, 2  # sentences that the ranker and the reader are always given
_READING_REACH = 0.3  # of `reach`; any further, and the reader seldom finds more
_LEAST_SUPPORT = -1.5  # for a first look to be enough
_BRANCH_BONUS = 0.4  # log-odds for an answer in the branch that is asked for; set on BioASQ
# The features that go on into the last stage.
_CARRIED = (
    *("promise", "scout", "ranker", "passage", "section", "meaning"),
    *("with_context", "with_section", "lacking", "no_value", "opening"),
)
_PRONOUN = "he|she|it|they|his|her|its|their|this|these|those"
_REFERS_BACK = re.compile(rf"(?i)\W*(?:that|(?:\w+,?\s+){{0,3}}(?:{_PRONOUN}))\b")


@dataclass(frozen=True)
class NeuralSettings(RetrievalSettings):
    scouted: int = 120  # the most that the scout reads
    ranked: int = 40  # the most that the ranker reads
    read: int = 6  # the most that the reader reads
    reach: float = 7.0  # each model skips those that are already this many log-odds behind the best
    contentment: float = 0.6  # taken from the ranker's reach for each unit of its best early score
    sure: float = 9.0  # the reader's margin at which a first look at a few sentences is enough
    meaning: bool = True  # whether an embedded collection's vectors take part
    verify: bool = True  # whether a doubtful first answer gets a second opinion


class NeuralMethod(FittedMethod[NeuralSettings]):
    name = "neural"
    stages = ("promise", "scout", "ranker", "passage_ranker", "margin", "support", "final")
    signs = ("passage_ranker", "margin", "unread", "support", "mentions", "chance")

    def __init__(self, snapshot: Snapshot, models: Models, settings: NeuralSettings, scheme: object) -> None:
        super().__init__(snapshot, models, settings, scheme)
        self.meaning = Meaning.of(snapshot, models.device) if settings.meaning else None
        self.verifier = models.verifier if settings.verify else None
        # The models run outside the interpreter, so one question's Python overlaps another's inference.
        self.threads = min(cores(), 4) + 1

    def corrected(self, question: Question) -> str | None:
        return spelling.corrected(self.snapshot, question, self.models)

    def order(self, found: Candidates, cheap: Features) -> tuple[list[Proposal], Features]:
        return propose(found, cheap, self.settings, self.models)

    def everyday(self, question: Question) -> Callable[[str], bool]:
        """The reader is loaded only when a word is in doubt."""
        return cache(lambda word: reader.load(self.models.reader, self.models.device).is_everyday(word))


@dataclass(frozen=True)
class Stage:
    """Some of the candidates, and what is known of each."""

    places: np.ndarray
    features: Features


def propose(
    found: Candidates, features: Features, settings: NeuralSettings, models: Models
) -> tuple[list[Proposal], Features]:
    """Proposals, best first, and the features of those that were read. The rest were ranked too low for that."""
    opinions, question = Opinions(models), found.question
    narrow = replace(settings, **{name: min(n, getattr(settings, name)) for name, n in _FIRST_LOOK.items()})
    # A list may have many right answers, and on steps the reader has no say.
    for depths in (narrow, settings) if question.has_spans and question.form != "passage" else (settings,):
        scouted = scout(found, features, depths, opinions)
        ranked = rank(found, scouted, depths, opinions)
        proposals, signs = conclude(question, *read(found, ranked, depths, opinions))
        if proposals and _is_settled(signs, settings.sure):
            break
    form: Form = "passage" if question.form == "passage" else "sentence"
    proposed = {id(proposal.sentence) for proposal in proposals}
    places = [*ranked.places[best_first(score("ranking", ranked.features))], *scouted.places]
    others = (found.sentences[place] for place in dict.fromkeys(places))
    proposals += [
        Proposal(sentence, sentence.span, form) for sentence in others if id(sentence) not in proposed
    ]
    return proposals, signs


def scout(found: Candidates, features: Features, settings: NeuralSettings, opinions: Opinions) -> Stage:
    """A tiny cross-encoder reads the candidates with the best features."""
    promise = score("candidates", features)
    places = _leaders(promise, settings.reach, _LEAST_RANKED, settings.scouted)
    logits = opinions.scores(
        opinions.models.scout, found.question.prompt, list(map(found.in_context, places))
    )
    return Stage(
        places, select(features, places) | {"promise": promise[places] - promise.max(), "scout": logits}
    )


def rank(found: Candidates, scouted: Stage, settings: NeuralSettings, opinions: Opinions) -> Stage:
    """The ranker reads the scout's best, and more of them while its own best score is weak."""
    scores = score("scouting", scouted.features)

    def judge(rows: np.ndarray) -> np.ndarray:
        texts = list(map(found.in_context, scouted.places[rows]))
        return opinions.scores(opinions.models.ranker, found.question.prompt, texts)

    logits = judge(_leaders(scores, 0, _LEAST_RANKED, settings.ranked))
    reach = settings.reach - settings.contentment * max(logits.max(), 0)
    rows = _leaders(scores, reach, len(logits), settings.ranked)
    return Stage(scouted.places[rows], select(scouted.features, rows) | {"ranker": judge(rows)})


def read(
    found: Candidates, ranked: Stage, settings: NeuralSettings, opinions: Opinions
) -> tuple[list[Proposal], Features]:
    """The ranker reads the whole passages of the best sentences, and the reader marks answers in those sentences."""
    question, scores = found.question, score("ranking", ranked.features)
    depth = 1 if question.has_spans else 2  # the reader's time goes to more passages
    rows = _leaders(scores, _READING_REACH * settings.reach, _LEAST_READ * depth, settings.read * depth)
    sentences = [found.sentences[place] for place in ranked.places[rows]]
    alone = [_stands_alone(found, ranked, row) for row in rows]
    if question.has_spans:
        marked = list(spans.mark(found, sentences, alone, opinions))
    else:
        marked = [spans.Marking(Proposal(s, s.span, question.form), row) for row, s in enumerate(sentences)]
    if not marked:
        return [], {}
    proposals = [each.proposal for each in marked]
    row_of, margin, share = map(np.array, zip(*(each[1:] for each in marked), strict=True))
    chance, own = softmax(scores), rows[row_of]
    belief = chance[own] * share * sigmoid(margin / 4)
    passages = list(map(found.passage, ranked.places[rows], alone))
    return proposals, {
        **{name: ranked.features[name][own] for name in _CARRIED},
        "ranking": scores[own] - scores.max(),
        "passage_ranker": opinions.scores(opinions.models.ranker, question.prompt, passages)[row_of],
        "unread": np.full(len(own), not question.has_spans),
        "margin": margin,
        "share": np.log(share + 0.01),
        "misfit": np.array([not spans.fits(question, proposal.text) for proposal in proposals]),
        "called": np.array([spans.is_called(question, proposal) for proposal in proposals]),
        **spans.pooled(question, proposals, belief, [found.texts[place] for place in ranked.places], chance),
    }


def conclude(
    question: Question, proposals: list[Proposal], features: Features
) -> tuple[list[Proposal], Features]:
    """The proposals, best first, with their features."""
    if not proposals:
        return [], {}
    scores = score("reading", features)
    if question.in_branch:
        scores += _BRANCH_BONUS * np.array(list(map(bool, question.in_branch([p.text for p in proposals]))))
    # Proposals that give one answer share its chance, and must not each look doubtful for that.
    agreeing = spans.agreeing(question, proposals)
    chance = agreeing @ softmax(scores)
    concluded = {"chance": chance, "final": np.log(chance + 1e-4), "rival": ~agreeing[scores.argmax()]}
    return sort(proposals, {**features, **concluded}, scores)


def _stands_alone(found: Candidates, ranked: Stage, row: int) -> bool:
    """Whether the paragraphs around a fact can be left unread.

    Under no heading, term or lead-in, as in news or mail, each paragraph makes its own point. The others are
    needed only if they add a word of the question, or the sentence refers back.
    """
    sentence = found.sentences[ranked.places[row]]
    return (
        found.question.form == "span"
        and sentence.document.outline.parent(sentence.span[0]) is None
        and ranked.features["with_passage"][row] == ranked.features["with_context"][row]
        and not _REFERS_BACK.match(sentence.raw)
    )


def _is_settled(signs: Features, sure: float) -> bool:
    """Whether the reader is sure of the first answer, and accepts no rival that more of the sentences hold."""
    rivals = signs["rival"] & (signs["margin"] > 0) & (signs["mentions"] > signs["mentions"][0])
    return bool(signs["margin"][0] > sure and signs["support"][0] > _LEAST_SUPPORT and not rivals.any())


def _leaders(scores: np.ndarray, reach: float, least: int, most: int) -> np.ndarray:
    """The best few, and any others within reach of the very best."""
    near = int(np.count_nonzero(scores >= scores.max() - reach))
    return best_first(scores)[: max(min(max(near, least), most), 1)]
