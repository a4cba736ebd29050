"""The Iowa paper's runs UIQA001 and UIQA002: SMART retrieval over three fields, and nothing that we added."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from trecqa.errors import InputError, UntaggedError
from trecqa.index.ranking import Scorer, query_terms
from trecqa.index.tag_levels import TagLevel
from trecqa.index.weighting import BM25, Smart, bm25_idf
from trecqa.models.names import Models
from trecqa.qa import iowa
from trecqa.qa.answers import Proposal
from trecqa.qa.fitted import Features, score, select, sigmoid
from trecqa.qa.iowa import FocusSettings
from trecqa.qa.method import AnsweringMethod
from trecqa.qa.question import Question
from trecqa.settings import override
from trecqa.snapshot import Snapshot
from trecqa.store.documents import Sentence
from trecqa.text.tags import Entity, entity_terms, tagged_term, tagged_words
from trecqa.text.terms import stem, words
from trecqa.text.tokens import encode

_ADDITIONS = ("candidates", "document", "clues", "pooling")
_PUBLISHED = {"raw": 1, "tagged": 1, "entities": 1, **dict.fromkeys(_ADDITIONS, 0)}
_CLEANUP = {"UIQA001": "light", "UIQA002": "hard"}


def settings_of(values: Mapping[str, object]) -> FocusSettings:
    """The focus method's defaults, changed by a preset if one is named, and then by the other values."""
    settings = override(FocusSettings(), values)
    if settings.preset == "none":
        return settings
    settings = override(override(settings, _PUBLISHED | {"cleanup": _CLEANUP[settings.preset]}), values)
    if added := [name for name in _ADDITIONS if getattr(settings, name)]:
        raise InputError(
            f"{added[0]} is no part of the published run {settings.preset}; use it without the preset"
        )
    if not (settings.raw or settings.tagged or settings.entities):
        raise InputError("raw, tagged and entities are all 0, so no field is left to search")
    return settings


class PublishedMethod(AnsweringMethod[FocusSettings]):
    default_scheme = "bnn.btn"  # the paper names none; this is the best of four on TREC-9
    merges_variants = False

    def __init__(self, snapshot: Snapshot, models: Models, settings: FocusSettings, scheme: object) -> None:
        super().__init__(snapshot, models, settings, scheme)
        index, weighting = snapshot.index, self.weighting
        if not isinstance(weighting, Smart | BM25):
            raise InputError(f"{settings.preset} takes a SMART scheme or bm25 as its weighting")
        if not all(segment.tags for segment in index.segments):
            raise UntaggedError(
                f"{settings.preset} searches the tag fields, and {snapshot.folder} is not all tagged; "
                "run `trecqa tag`"
            )
        self._scorers = {name: Scorer(TagLevel.of(index, name), weighting) for name in ("tagged", "entities")}
        self._scorers["raw"] = Scorer(index.sentences, weighting)

    def retrieve(self, question: Question, allowed: np.ndarray | None) -> list[Sentence]:
        return self._top(question, allowed)[0]

    def propose(self, question: Question, allowed: np.ndarray | None) -> tuple[list[Proposal], None]:
        """The paper's step 7. The focus places each window, and the order stays that of retrieval."""
        sentences, scores = self._top(question, allowed)
        spans = iowa.question_words(question, sentences)
        tags = self.snapshot.tags(sentences, self.models.pipeline)
        fitting = iowa.focus_entities(question, sentences, tags, spans)
        signs = self._signs(question, sentences, fitting, scores["final"])
        confidences, proposals = sigmoid(score("published_confidence", signs)).tolist(), []
        for place, (sentence, entities) in enumerate(zip(sentences, fitting, strict=True)):
            entity = max(entities, key=entities.__getitem__, default=None)
            proposal = iowa.proposal(sentence, entity, spans[place], self.settings.cleanup)
            stages = {name: float(own[place]) for name, own in {**scores, **signs}.items()}
            proposals.append(replace(proposal, confidence=confidences[place], stages=stages))
        return proposals, None

    def _signs(
        self,
        question: Question,
        sentences: list[Sentence],
        fitting: list[dict[Entity, float]],
        final: np.ndarray,
    ) -> Features:
        """For a confidence. The paper has none, and ours never reorders. benchmarks/papers.py fits its weights."""
        terms, level = list(question.terms), self.snapshot.index.sentences
        idf = bm25_idf(level.df(encode(terms)), level.count)
        held = np.array([idf @ np.isin(terms, stem(words(sentence.raw))) for sentence in sentences])
        return {
            "coverage": held / idf.sum(),
            "rarity": np.log1p(held / np.log(level.count + 1)),
            "lead": 1 - np.append(final[1:], 0) / final,  # over the next sentence
            "fit": iowa.best_fits(fitting),
        }

    def _top(self, question: Question, allowed: np.ndarray | None) -> tuple[list[Sentence], Features]:
        """Step 6: the top N sentences, with each field's scores and their weighted sum, `final`.

        Each field is a vector of its own.
        """
        level, scores = self.snapshot.index.sentences, {}
        for name, terms in self._query(question).items():
            scorer = self._scorers[name]
            held = zip(terms.items(), scorer.level.df(encode(terms)), strict=True)
            # A term that no sentence has would only lengthen its vector, and so weaken its field.
            scores[name] = scorer.scores(scorer.weigh({term: count for (term, count), df in held if df}))
        final = np.sum([getattr(self.settings, name) * own for name, own in scores.items()], axis=0)
        if allowed is not None:
            final *= level.of_documents(allowed)
        spans = level.top(final, max(self.settings.sentences, 1))
        scores["final"] = final
        return self.snapshot.sentences(spans), select(scores, spans)

    def _query(self, question: Question) -> dict[str, Counter[str]]:
        """The question in the same three fields as a sentence, without its stop words."""
        [tags], raw = self.snapshot.tag([question.text], self.models.pipeline), query_terms(question.text)
        pairs = tagged_words(tags.tagged)
        named = (term for entity in tags.entities for term in entity_terms(entity.type, entity.text))
        return {
            "raw": raw,
            "tagged": Counter(
                tagged_term(word, tag) for word, tag in pairs if raw.keys() & stem(words(word))
            ),
            "entities": Counter(term for term in named if term.partition("/")[2] in raw),
        }
