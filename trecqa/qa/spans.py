"""The reader's part: marking answers in sentences, and the evidence for each."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from trecqa.qa import focus
from trecqa.qa.answers import WEIGHED_BYTES, Proposal
from trecqa.qa.candidates import Candidates
from trecqa.qa.fitted import Features
from trecqa.qa.opinions import Opinions
from trecqa.qa.question import Question
from trecqa.qa.shapes import DATE_SHAPE, NUMBER_SHAPE
from trecqa.qa.variants import answer_key, are_variants, overlap
from trecqa.store.documents import Sentence
from trecqa.text.spacing import squeeze, unsqueezed
from trecqa.text.terms import STOP_WORDS, stem, words
from trecqa.text.windows import window

_BEFORE = 250  # bytes that the reader sees before a sentence
_KIND_ASKED = re.compile(r"\b(?:which|what) (\w+(?: \w+)?)")
_CALLED = re.compile(r"(?:,|\s+(?:is|was))\s+(?:an?|the)((?:\s+[\w-]+){1,4})")


class Marking(NamedTuple):
    proposal: Proposal
    row: int  # among the sentences that were read
    margin: float = 0.0  # the reader's, as in `reader.Guess`
    share: float = 1.0


def mark(
    found: Candidates, sentences: list[Sentence], paragraph_only: list[bool], opinions: Opinions
) -> Iterator[Marking]:
    """The reader's guesses in each sentence or just before it. A fact must say more than the question does."""
    question, starts = found.question, list(map(_reading_start, sentences, paragraph_only))
    texts, contexts = [], []
    for sentence, start in zip(sentences, starts, strict=True):
        document = sentence.document
        texts.append(document.text[start : sentence.span[1]])
        contexts.append(found.context(Sentence(document, document.outline.sentence_at(start))))
    passages = [context + squeeze(text) for context, text in zip(contexts, texts, strict=True)]
    prompt, skips = _cased(question.prompt, found.texts), list(map(len, contexts))
    asked = set() if "or" in question.stems else set(question.stems)
    for row, guesses in enumerate(opinions.guesses(prompt, list(zip(passages, skips, strict=True)))):
        for guess in guesses:
            within = unsqueezed(texts[row], guess.start - skips[row], guess.end - skips[row])
            start, end = (starts[row] + offset for offset in within)
            outline = sentences[row].document.outline
            marked = outline.text[start : min(end, outline.block_at(start).end)]
            core = start, start + len(marked.rstrip(",;: \n") or marked)
            # Keywords do not say whether they want a fact, so the reader does.
            form = "passage" if question.is_keywords and guess.margin < 0 else question.form
            proposal = Proposal(sentences[row], core, form)
            if question.form != "span" or answer_key(proposal.text) - asked:
                yield Marking(proposal, row, guess.margin, guess.share)


def _reading_start(sentence: Sentence, paragraph_only: bool) -> int:
    """Some way before a sentence, where its subject may be named, but within its section or row."""
    outline, start, number = sentence.document.outline, sentence.span[0], sentence.number
    low = max(outline.frame(start, _BEFORE)[0], outline.bounds[0][0])
    if paragraph_only:
        first, _ = outline.paragraph(number, outline.sentence_at(start - _BEFORE), number)
        low = max(low, outline.bounds[first][0])
    earliest = window(outline.text, (start, start + 1), _BEFORE, (low, start + 1))[0]
    beginnings = (begins for begins, _ in outline.bounds[outline.sentence_at(earliest) : number])
    return next((begins for begins in beginnings if begins >= earliest), earliest)


def _cased(prompt: str, texts: list[str]) -> str:
    """A question typed in one letter case, with its words as the best candidates write them. The reader minds case."""
    if not (prompt[1:].islower() or prompt.isupper()):
        return prompt
    usual = {word: word for word in STOP_WORDS} | {"i": "I"}
    for word, _ in Counter(re.findall(r"(?<=[\w,] )\w+", " | ".join(texts[:20]))).most_common():
        usual.setdefault(word.lower(), word)
    rest = re.sub(r"\b(?<= )\w+", lambda word: usual.get(word[0], word[0]), prompt.lower())
    return prompt[0] + rest[1:]


def fits(question: Question, answer: str) -> bool:
    """Whether an answer has the shape that the focus calls for."""
    if question.focus is focus.DATE:
        return bool(DATE_SHAPE.search(answer))
    if question.focus in focus.NUMBERS:
        return bool(NUMBER_SHAPE.search(answer))
    return question.focus not in focus.NAMES or answer != answer.lower()


def is_called(question: Question, proposal: Proposal) -> bool:
    """Whether the text calls an answer what is asked for, as `Vesuvius is a volcano` does for `which volcano`."""
    asked = _KIND_ASKED.search(question.text.lower())
    kinds = set(takewhile(question.terms.__contains__, stem(words(asked[1])))) if asked else set()
    called = _CALLED.match(proposal.sentence.document.text, proposal.core[1])
    return not kinds.isdisjoint(stem(words(f"{proposal.text} {called[1] if called else ''}")))


def agreeing(question: Question, proposals: list[Proposal]) -> np.ndarray:
    """Proposals by proposals: whether two are one answer, as the items of one list are to a question for it."""

    def agree(one: Proposal, other: Proposal) -> bool:
        if question.form == "span":
            return one is other or are_variants(one.text, other.text, question.focus)
        if question.form == "sentence" or one.sentence.document is not other.sentence.document:
            return one.sentence is other.sentence
        start, end = one.window(WEIGHED_BYTES)
        return start < other.core[1] and other.core[0] < end

    return np.array([[agree(one, other) for other in proposals] for one in proposals])


def pooled(
    question: Question, proposals: list[Proposal], belief: np.ndarray, ranked: list[str], chance: np.ndarray
) -> Features:
    """The evidence for each answer beyond its own sentence: other guesses at it, and other sentences that hold it."""
    keys = [answer_key(p.text) - set(question.stems) or answer_key(p.text) for p in proposals]
    same = np.array([[overlap(one, other) for other in keys] for one in keys])
    docnos = np.array([proposal.sentence.document.docno for proposal in proposals])
    held = [set(stem(words(text))) for text in ranked]
    mentions = np.array([[bool(key) and key <= sentence for sentence in held] for key in keys])
    return {
        "support": np.log((same @ belief) + 1e-3),
        "seconded": np.sqrt((same & (docnos[:, None] != docnos)) @ belief),
        "mentions": np.sqrt(mentions @ chance),
    }
