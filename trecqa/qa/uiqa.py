"""The Iowa paper's runs UIQA001 and UIQA002: SMART retrieval over three fields, and nothing that we added."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from trecqa.errors import InputError, UntaggedError
from trecqa.index.ranking import Scorer, query_terms
from trecqa.index.tag_levels import TagLevel
from trecqa.index.weighting import BM25, Smart, Weighting, bm25_idf
from trecqa.qa import iowa
from trecqa.qa.answers import Proposal
from trecqa.qa.fitted import Features, sigmoid
from trecqa.qa.iowa import FocusSettings
from trecqa.qa.question import Question
from trecqa.settings import override
from trecqa.snapshot import Snapshot
from trecqa.store.documents import Sentence
from trecqa.text.tags import entity_terms, tagged_term, tagged_words
from trecqa.text.terms import stem, words
from trecqa.text.tokens import encode

SCHEME = "bnn.btn"  # the paper names none; this is the best of four on TREC-9
_ADDITIONS = ("candidates", "document", "clues", "pooling")
_PUBLISHED = {"raw": 1, "tagged": 1, "entities": 1, **dict.fromkeys(_ADDITIONS, 0)}
_CLEANUP = {"UIQA001": "light", "UIQA002": "hard"}
# The paper has no confidence, and ours never reorders. benchmarks/papers.py fits it on TREC-9 and SQuAD.
CONFIDENCE = {"bias": -4.6, "coverage": 2.13, "fit": 0.33, "rarity": 2.47, "lead": 4.47}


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


class PublishedRun:
    def __init__(
        self, snapshot: Snapshot, settings: FocusSettings, weighting: Weighting, pipeline: str
    ) -> None:
        if not isinstance(weighting, Smart | BM25):
            raise InputError(f"{settings.preset} takes a SMART scheme or bm25 as its weighting")
        index = snapshot.index
        if not all(segment.tags for segment in index.segments):
            raise UntaggedError(
                f"{settings.preset} searches the tag fields, and {snapshot.folder} is not all tagged; "
                "run `trecqa tag`"
            )
        self._snapshot, self._settings, self._pipeline = snapshot, settings, pipeline
        self._scorers = {name: Scorer(TagLevel.of(index, name), weighting) for name in ("tagged", "entities")}
        self._scorers["raw"] = Scorer(index.sentences, weighting)

    def retrieve(self, question: Question, allowed: np.ndarray | None) -> tuple[list[Sentence], Features]:
        """The paper's step 6: the top N sentences, with each field's scores and their weighted sum, `final`.

        Each field is a vector of its own. `allowed` is a mask of documents.
        """
        level, scores = self._snapshot.index.sentences, {}
        for name, terms in self._query(question).items():
            scorer = self._scorers[name]
            held = zip(terms.items(), scorer.level.df(encode(terms)), strict=True)
            # A term that no sentence has would only lengthen its vector, and so weaken its field.
            scores[name] = scorer.scores(scorer.weigh({term: count for (term, count), df in held if df}))
        final = np.sum([getattr(self._settings, name) * own for name, own in scores.items()], axis=0)
        if allowed is not None:
            final *= level.of_documents(allowed)
        spans = level.top(final, max(self._settings.sentences, 1))
        scores["final"] = final
        return self._snapshot.sentences(spans), {name: own[spans] for name, own in scores.items()}

    def propose(self, question: Question, allowed: np.ndarray | None) -> list[Proposal]:
        """Step 7. The focus places each window, and the order stays that of retrieval."""
        sentences, scores = self.retrieve(question, allowed)
        terms, level = list(question.terms), self._snapshot.index.sentences
        idf = dict(zip(terms, bm25_idf(level.df(encode(terms)), level.count).tolist(), strict=True))
        spans = iowa.question_words(question, sentences)
        tags = self._snapshot.tags(sentences, self._pipeline)
        fitting, proposals = iowa.focus_entities(question, sentences, tags, spans), []
        leads = 1 - np.append(scores["final"][1:], 0) / scores["final"]  # over the next sentence
        for place, (sentence, entities) in enumerate(zip(sentences, fitting, strict=True)):
            held = sum(idf[term] for term in sorted(idf.keys() & stem(words(sentence.raw))))
            signs = {
                "coverage": held / sum(idf.values()),
                "rarity": math.log1p(held / math.log(level.count + 1)),
                "lead": float(leads[place]),
                "fit": max(entities.values(), default=0),
            }
            odds = CONFIDENCE["bias"] + sum(CONFIDENCE[name] * value for name, value in signs.items())
            entity = max(entities, key=entities.__getitem__, default=None)
            proposal = iowa.proposal(sentence, entity, spans[place], self._settings.cleanup)
            stages = {name: float(own[place]) for name, own in scores.items()} | signs
            proposals.append(replace(proposal, confidence=float(sigmoid(np.array(odds))), stages=stages))
        return proposals

    def _query(self, question: Question) -> dict[str, Counter[str]]:
        """The question in the same three fields as a sentence, without its stop words."""
        [tags], raw = self._snapshot.tag([question.text], self._pipeline), query_terms(question.text)
        pairs = tagged_words(tags.tagged)
        named = (term for entity in tags.entities for term in entity_terms(entity.type, entity.text))
        return {
            "raw": raw,
            "tagged": Counter(
                tagged_term(word, tag) for word, tag in pairs if raw.keys() & stem(words(word))
            ),
            "entities": Counter(term for term in named if term.partition("/")[2] in raw),
        }
