"""`--method focus`: our version of the Iowa pipeline, with rules and spaCy alone. `uiqa.py` is as published."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from trecqa.qa.answers import Proposal
from trecqa.qa.candidates import Candidates
from trecqa.qa.cleanup import Cleanup, pieces
from trecqa.qa.fitted import Features, best_first, score, sort
from trecqa.qa.focus import DATE
from trecqa.qa.method import FittedMethod, RetrievalSettings
from trecqa.qa.question import Form, Question
from trecqa.qa.shapes import DATE_SHAPE
from trecqa.qa.spelling import missing_words
from trecqa.qa.variants import answer_key
from trecqa.store.documents import Sentence
from trecqa.text.sentences import Span
from trecqa.text.tags import Entity, Tags, entity_terms, tagged_term, tagged_words
from trecqa.text.terms import stem_spans
from trecqa.text.windows import densest


@dataclass(frozen=True)
class FocusSettings(RetrievalSettings):
    preset: Literal["none", "UIQA001", "UIQA002"] = "none"
    sentences: int = 40  # the paper's N: how many are scored on all three fields
    raw: float = 1.0  # the weights of the three fields
    tagged: float = 0.1
    entities: float = 1.0
    clues: float = 0.25  # the weight of word order, context and recurring words within the raw field
    pooling: float = 0.2  # the weight of other documents that name the same entity
    cleanup: Cleanup = "light"


_CARRIED = ("coverage", "with_context", "with_section", "lacking", "pairs")
_BRANCH_FIT = 0.4  # low, since the answer may well be missing from the vocabulary
_NOUNS = ("NOUN", "ADJ", "X")  # what the tagger makes of a name in lower case that it does not know


class FocusMethod(FittedMethod[FocusSettings]):
    name = "focus"
    stages = ("raw", "tagged", "entities", "support", "final")
    signs = (*stages, *_CARRIED, "fit", "unfit")

    def order(self, found: Candidates, cheap: Features) -> tuple[list[Proposal], Features]:
        """A proposal for each of the top N sentences."""
        question, settings, promise = found.question, self.settings, score("candidates", cheap)
        raw = found.scores["retrieval"] + settings.clues * (promise - promise.max())
        places = best_first(raw)[: max(settings.sentences, 1)]
        sentences = [found.sentences[place] for place in places]
        tags, words = self.snapshot.tags(sentences, self.models.pipeline), question_words(question, sentences)
        fitting = focus_entities(question, sentences, tags, words)
        fit = best_fits(fitting)
        tagged, named = _tag_overlaps(found, self._tags(question), tags)
        fields = {"raw": raw[places], "tagged": tagged, "entities": fit + named / 2}
        scores = np.sum([getattr(settings, name) * own for name, own in fields.items()], axis=0)
        chosen, support = _pooled(sentences, fitting, scores)
        scores += settings.pooling * support
        known = fields | {name: cheap[name][places] for name in _CARRIED}
        known |= {"support": support, "final": scores - scores.max()}
        known |= {"fit": fit, "unfit": (fit == 0) & bool(question.focus.entities)}
        # A sentence that was drawn only for its passage has nothing to offer without an entity that fits.
        opens_on_it = cheap["opening"][places] & (known["with_context"] > 0)
        relevant = (fit > 0) | (known["coverage"] > 0) | opens_on_it
        proposals = [proposal(*own, settings.cleanup) for own in zip(sentences, chosen, words, strict=True)]
        proposals, ordered = sort(proposals, known, np.where(relevant, scores, -np.inf))
        return proposals[: relevant.sum()], ordered

    def everyday(self, question: Question) -> Callable[[str], bool]:
        """Neither a proper noun, nor a noun that no document has."""
        missing = {word[0] for word in missing_words(self.snapshot, question)}
        pairs = tagged_words(self._tags(question).tagged)
        names = {word for word, tag in pairs if tag == "PROPN" or (tag in _NOUNS and word in missing)}
        return lambda word: word not in names

    def _tags(self, question: Question) -> Tags:
        return self.snapshot.tag([question.text], self.models.pipeline)[0]


def question_words(question: Question, sentences: list[Sentence]) -> list[list[Span]]:
    """Where each sentence has them."""
    return [[(s, e) for term, s, e in stem_spans(own.raw) if term in question.terms] for own in sentences]


def focus_entities(
    question: Question, sentences: list[Sentence], tags: list[Tags], words: list[list[Span]]
) -> list[dict[Entity, float]]:
    """Each sentence's entities that could be the answer, and how well each fits."""
    if question.in_branch:
        suited = [dict.fromkeys(own, _BRANCH_FIT) for own in question.in_branch([s.raw for s in sentences])]
    else:
        suited = [_suited(question, own) for own in tags]
    return [_fitting(question, own, spans) for own, spans in zip(suited, words, strict=True)]


def best_fits(fitting: list[dict[Entity, float]]) -> np.ndarray:
    """By sentence: how well its best entity fits, or 0 if it has none."""
    return np.array([max(entities.values(), default=0) for entities in fitting])


def _tag_overlaps(found: Candidates, asked: Tags, tags: list[Tags]) -> tuple[np.ndarray, np.ndarray]:
    """By sentence: the share of the question's tagged words that it has, and that of the question's entities."""
    share = dict(zip(found.question.terms, found.idf / found.idf.sum(), strict=True))
    tagged, named = _tagged_terms(asked, share), _entity_terms(asked)
    return (
        np.array([_overlap(tagged, _tagged_terms(own, share), share) for own in tags]),
        np.array([_overlap(named, _entity_terms(own), share) for own in tags]),
    )


def _tagged_terms(tags: Tags, share: dict[str, float]) -> set[str]:
    pairs = tagged_words(tags.tagged)
    initials = {term[0] for term in share}  # spares stemming most words
    return {
        tagged_term(word, tag) for word, tag in pairs if word[:1].lower() in initials or not word.isascii()
    }


def _entity_terms(tags: Tags) -> set[str]:
    return {term for entity in tags.entities for term in entity_terms(entity.type, entity.text)}


def _overlap(wanted: set[str], held: set[str], share: dict[str, float]) -> float:
    """A term of a tag field weighs what its word does, so that no weight depends on how much is tagged."""
    return sum(share.get(term.partition("/")[2], 0) for term in sorted(wanted & held))


def _suited(question: Question, tags: Tags) -> dict[Entity, float]:
    """The entities of the focus's types: 1 for its first type, less for another."""
    types = question.focus.entities
    return {
        entity: 1 if entity.type == types[0] else 0.4
        for entity in tags.entities
        # `Tuesday` and `last year` are dates, but say nothing to someone who reads them years later.
        if entity.type in types and (question.focus is not DATE or DATE_SHAPE.search(entity.text))
    }


def _fitting(question: Question, suited: dict[Entity, float], words: list[Span]) -> dict[Entity, float]:
    """Those that the question does not name itself, each worth less the further it is from the question's words."""
    return {
        entity: worth * (1 - min(_distance(entity, words), 100) / 200)
        for entity, worth in suited.items()
        if answer_key(entity.text).isdisjoint(question.stems) and _distance(entity, words) > 0
    }


def _distance(entity: Entity, words: list[Span]) -> int:
    return min((max(start - entity.end, entity.start - end, 0) for start, end in words), default=100)


def _pooled(
    sentences: list[Sentence], fitting: list[dict[Entity, float]], scores: np.ndarray
) -> tuple[list[Entity | None], np.ndarray]:
    """Each sentence's best entity, by its fit and its support from other documents; and that support."""
    votes, chosen, support = _votes(sentences, fitting, scores), [], np.zeros(len(sentences))
    for i, (sentence, entities) in enumerate(zip(sentences, fitting, strict=True)):
        own = sentence.document.docno
        others = {
            e: sum(v for docno, v in votes[answer_key(e.text)].items() if docno != own) for e in entities
        }
        worth = {entity: fit * (1 + others[entity]) for entity, fit in entities.items()}
        chosen.append(best := max(worth, key=worth.__getitem__, default=None))
        support[i] = np.log1p(others[best]) if best else 0
    return chosen, support


def _votes(
    sentences: list[Sentence], fitting: list[dict[Entity, float]], scores: np.ndarray
) -> dict[frozenset[str], dict[str, float]]:
    """For each entity, how strongly each document proposes it."""
    votes: dict[frozenset[str], dict[str, float]] = defaultdict(dict)
    for sentence, entities, trust in zip(
        sentences, fitting, np.exp(2 * (scores - scores.max())), strict=True
    ):
        for entity, fit in entities.items():
            by_document, docno = votes[answer_key(entity.text)], sentence.document.docno
            by_document[docno] = max(by_document.get(docno, 0), 2 * fit * trust)
    return votes


def proposal(sentence: Sentence, entity: Entity | None, words: list[Span], cleanup: Cleanup) -> Proposal:
    """The window goes around the focus entity. Without one, it goes around the question's words."""
    start, parts = sentence.span[0], pieces(sentence.raw, cleanup)
    if entity:
        core = entity.start, entity.end
        frame = next((p for p in parts if p[0] <= core[0] and core[1] <= p[1]), (0, len(sentence.raw)))
    else:
        frame = max(
            parts, key=lambda part: (sum(part[0] <= s < part[1] for s, _ in words), part[1] - part[0])
        )
        core = densest([(s, e) for s, e in words if frame[0] <= s and e <= frame[1]], 40) or (
            frame[0],
            frame[0] + 1,
        )
    form: Form = "span" if entity else "passage"
    return Proposal(sentence, (start + core[0], start + core[1]), form, (start + frame[0], start + frame[1]))
