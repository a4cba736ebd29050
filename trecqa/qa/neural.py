"""The default method: each stage chooses the few sentences that the next, slower one reads."""

from dataclasses import dataclass

import numpy as np

from trecqa.models import ranker, reader
from trecqa.models.names import Models
from trecqa.qa import focus
from trecqa.qa.answers import Proposal
from trecqa.qa.candidates import Candidates
from trecqa.qa.fitted import Clues, best_first, in_order, score, sigmoid, softmax
from trecqa.qa.question import Question
from trecqa.qa.shapes import DATE_SHAPE, NUMBER_SHAPE
from trecqa.qa.variants import answer_key, overlap
from trecqa.text.spacing import squeeze, unsqueezed
from trecqa.text.terms import stem, words
from trecqa.text.windows import window

STAGES: tuple[str, ...] = (
    "promise",
    "scout",
    "ranker",
    "margin",
    "support",
    "final",
)  # the clues that --explain shows
_FIRST_LOOK = 16  # sentences that the ranker always reads
_BRANCH_BONUS = 0.4  # log-odds for an answer in the branch that is asked for; set on BioASQ
# The models take "the bridge opened" for any bridge. The three sets seldom hold such rivals, so this is not fitted.
_STRANGER_PENALTY = 1.0
_CONTEXT_BYTES = 250  # of the sentence before
_KEPT_CLUES = (
    "document",
    "with_title",
    "with_document",
    "echo",
    "echoes",
    "date",
    "number",
    "unit",
    "place",
    "defines",
    "spelt",
)


@dataclass(frozen=True)
class NeuralSettings:
    candidates: int = 500  # sentences drawn from the index
    document: float = 0.7  # the weight of its document's score in a sentence's
    scouted: int = 200  # the most that the scout reads
    ranked: int = 64  # the most that the ranker reads
    reach: float = 7.0  # both skip those that are already this many log-odds behind the best
    contentment: float = (
        0.4  # the ranker's reach shrinks by this for each unit of its best score at a first look
    )
    read: int = 6  # sentences that the reader reads


@dataclass(frozen=True)
class Stage:
    """Some of the candidates, and the clues by which the next model scores each."""

    places: np.ndarray
    clues: Clues


def scout(
    question: Question, found: Candidates, clues: Clues, settings: NeuralSettings, models: Models
) -> Stage:
    """A tiny cross-encoder reads the candidates with the best clues."""
    promise = score("candidates", clues)
    promise -= promise.max()
    places = _leaders(promise, settings.reach, settings.scouted)
    logits = ranker.load(models.scout, models.device).scores(question.text, [found.texts[i] for i in places])
    kept = {name: clues[name][places] for name in _KEPT_CLUES}
    return Stage(places, {"promise": promise[places], "scout": logits, **kept})


def rank(
    question: Question, found: Candidates, scouted: Stage, settings: NeuralSettings, models: Models
) -> Stage:
    """The ranker reads the scout's best, and more of them while its own best score is weak."""
    hope = score("scouting", scouted.clues)

    def judge(rows: np.ndarray) -> np.ndarray:
        texts = [found.texts[place] for place in scouted.places[rows]]
        return ranker.load(models.ranker, models.device).scores(question.text, texts)

    logits = judge(_leaders(hope, 0, settings.ranked))
    rows = _leaders(hope, settings.reach - settings.contentment * max(logits.max(), 0), settings.ranked)
    logits = np.concatenate([logits, judge(rows[len(logits) :])])
    kept = {name: values[rows] for name, values in scouted.clues.items()}
    return Stage(scouted.places[rows], {**kept, "ranker": logits[: len(rows)]})


def _leaders(scores: np.ndarray, reach: float, most: int) -> np.ndarray:
    """The best few, and any others within reach of the very best."""
    near = int(np.count_nonzero(scores >= scores.max() - reach))
    return best_first(scores)[: max(min(max(near, _FIRST_LOOK), most), 1)]


def read(
    question: Question, found: Candidates, clues: Clues, ranked: Stage, count: int, models: Models
) -> tuple[list[Proposal], Clues]:
    """The reader's guesses in the best sentences, and the clues to each."""
    merit = score("ranking", ranked.clues)
    rows = best_first(merit)[:count]
    passages = [_passage(found, clues, place) for place in ranked.places[rows]]
    texts = [title + squeeze(text) for title, _, text in passages]
    in_context = np.zeros(len(merit))
    in_context[rows] = ranker.load(models.ranker, models.device).scores(question.text, texts)
    skips = [len(title) for title, _, _ in passages]
    guesses = reader.load(models.reader, models.device).read(question.text, texts, skips)
    proposals, facts = [], []
    for row, (title, start, text), some in zip(rows, passages, guesses, strict=True):
        sentence = found.sentences[ranked.places[row]]
        for guess in some:
            first, last = unsqueezed(text, guess.start - len(title), guess.end - len(title))
            core = start + first, start + last
            frames = (min(core[0], sentence.span[0]), sentence.span[1]), (0, len(sentence.document.text))
            proposal = Proposal(sentence, core, frames)
            if answer_key(proposal.text) - (set() if "or" in question.stems else set(question.stems)):
                proposals.append(proposal)
                facts.append((row, guess.margin, guess.share))
    if not proposals:
        return [], {}
    row_of, margin, share = map(np.array, zip(*facts, strict=True))
    chance = softmax(merit)
    return proposals, {
        **{
            name: ranked.clues[name][row_of]
            for name in ("promise", "scout", "ranker", "with_title", "with_document")
        },
        "merit": merit[row_of] - merit.max(),
        "in_context": in_context[row_of],
        "margin": margin,
        "answerable": sigmoid(margin / 2),
        "share": np.log(share + 0.01),
        **_fit(question, proposals),
        "lacks_name": _lacks_name(question, found)[ranked.places[row_of]],
        **_pool(question, proposals, chance[row_of] * share * sigmoid(margin / 4), found, ranked, chance),
    }


def conclude(question: Question, proposals: list[Proposal], clues: Clues) -> tuple[list[Proposal], Clues]:
    """The proposals, best first, and the clues to whether each is right."""
    worth = score("reading", clues) - _STRANGER_PENALTY * clues["lacks_name"]
    if question.in_branch:
        worth += _BRANCH_BONUS * np.array(
            [bool(found) for found in question.in_branch([p.text for p in proposals])]
        )
    return in_order(proposals, {**clues, "final": np.log(softmax(worth) + 1e-4)}, worth)


def propose(
    question: Question, found: Candidates, clues: Clues, k: int, settings: NeuralSettings, models: Models
) -> tuple[list[Proposal], Clues]:
    ranked = rank(question, found, scout(question, found, clues, settings, models), settings, models)
    proposals, clues = read(question, found, clues, ranked, max(settings.read, k), models)
    return conclude(question, proposals, clues) if proposals else ([], {})


def _passage(found: Candidates, clues: Clues, place: int) -> tuple[str, int, str]:
    """A title, an offset, and the stored text from there: the sentence, after the end of the one before."""
    sentence = found.sentences[place]
    document, (start, end) = sentence.document, sentence.span
    if sentence.number:
        before = document.bounds[sentence.number - 1]
        start = window(document.text, (before[1] - 1, before[1]), _CONTEXT_BYTES, before)[0]
    titled = clues["with_title"][place] > clues["with_before"][place] + 1e-9
    return f"{squeeze(document.title)[:100]}: " if titled else "", start, document.text[start:end]


def _fit(question: Question, proposals: list[Proposal]) -> Clues:
    """Whether each answer has the shape that the focus calls for."""
    texts, wanted = [proposal.text for proposal in proposals], question.focus
    if wanted is focus.DATE:
        fits = [bool(DATE_SHAPE.search(text)) for text in texts]
    elif wanted in focus.NUMBERS:
        fits = [bool(NUMBER_SHAPE.search(text)) for text in texts]
    else:
        fits = [wanted not in focus.NAMES or text != text.lower() for text in texts]
    return {"misfit": ~np.array(fits), "words": np.log1p([len(answer_key(text)) for text in texts])}


def _lacks_name(question: Question, found: Candidates) -> np.ndarray:
    """By candidate, the rarest capitalised word of the question that its document lacks: 1 for the rarest of all."""
    capitalised = stem(words(" ".join(word for word in question.text.split()[1:] if word != word.lower())))
    rarity = found.idf * [term in capitalised for term in question.terms]
    return (np.logical_not(found.in_document) * rarity).max(axis=1) / rarity.max(initial=1e-9)


def _pool(
    question: Question,
    proposals: list[Proposal],
    belief: np.ndarray,
    found: Candidates,
    ranked: Stage,
    chance: np.ndarray,
) -> Clues:
    """The evidence for each answer beyond its own sentence: other guesses at it, and other sentences that hold it."""
    keys = [
        answer_key(proposal.text) - set(question.stems) or answer_key(proposal.text) for proposal in proposals
    ]
    same = np.array([[overlap(one, other) for other in keys] for one in keys])
    docnos = np.array([proposal.sentence.document.docno for proposal in proposals])
    held = [set(stem(words(found.texts[place]))) for place in ranked.places]
    mentions = np.array([[bool(stems) and stems <= sentence for sentence in held] for stems in keys])
    return {
        "support": np.log((same @ belief) + 1e-3),
        "seconded": np.sqrt((same & (docnos[:, None] != docnos)) @ belief),
        "mentions": np.sqrt(mentions @ chance),
    }
