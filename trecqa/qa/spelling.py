"""A question's words that no document has: some are slips of typing, and the rest tell against any answer."""

import re

from trecqa.models import ranker, reader
from trecqa.models.names import Models
from trecqa.qa.question import Question
from trecqa.search.spelling import respelt, unknown_words
from trecqa.snapshot import Snapshot
from trecqa.text.terms import keywords, stem, words

_TWO_EDITS_FROM = 9  # letters; a shorter word that is two edits away is more often another word
_SHORT = 5  # letters; so short a word nearly always has another one edit away


def missing_words(snapshot: Snapshot, question: Question) -> list[re.Match[str]]:
    """Those that are in no text, title or file name."""
    unknown = unknown_words(snapshot.index, question.text)
    stems = [stem(words(word[0]))[0] for word in unknown]
    in_paths = snapshot.index.documents.postings(stems, "paths").df
    return [
        word
        for word, term, df in zip(unknown, stems, in_paths, strict=True)
        if term in question.terms and (not df or term in snapshot.shared_stems)
    ]


def corrected(snapshot: Snapshot, question: Question, models: Models) -> str | None:
    """An everyday word, an acronym, an identifier, or a name that is all there is to go by, is meant as written."""
    doubtful = [
        word
        for word in missing_words(snapshot, question)
        if len(word[0]) > 3
        and (word[0][1:].islower() or question.text.isupper())
        and "_" not in question.text[max(word.start() - 1, 0) : word.end() + 1]
        and not (word[0].istitle() and len(question.terms) == 1)
        and not _is_english(word[0], models)
    ]
    text = respelt(snapshot.index, question.text, doubtful, _TWO_EDITS_FROM, keep_case=True)
    return text if text and set(keywords(text)) - {"i"} else None  # it must leave a word to search for


def _is_english(word: str, models: Models) -> bool:
    """The reader knows more words than the ranker, but also the commonest misspellings of long ones."""
    return ranker.load(models.ranker, models.device).knows(word) or (
        len(word) <= _SHORT and reader.load(models.reader, models.device).is_everyday(word)
    )
