"""Whoosh's view of the fields, and the analyser that turns a query's text into their terms."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from whoosh.analysis import Token, Tokenizer
from whoosh.fields import ID, STORED, TEXT, Schema

from trecqa.text.tags import asked_entities, asked_tags
from trecqa.text.terms import WORD, fold, stem, words


def stems(text: str) -> list[str]:
    return stem(words(text))


class TermTokenizer(Tokenizer):
    def __init__(self, terms: Callable[[str], list[str]]) -> None:
        self.terms = terms

    def __call__(
        self, value: str, tokenize: bool = True, start_pos: int = 0, **options: Any
    ) -> Iterator[Token]:
        """Whoosh asks not to tokenise a wildcard or fuzzy pattern, which must stay unstemmed."""
        token, spans = Token(**options), (match.span() for match in WORD.finditer(value))
        for position, text in enumerate(self.terms(value) if tokenize else fold([value]), start_pos):
            token.text = token.original = text
            token.pos, (token.startchar, token.endchar) = position, next(spans, (0, 0))
            token.stopped, token.boost = False, 1.0
            yield token


def _field(terms: Callable[[str], list[str]], stored: bool = False) -> TEXT:
    return TEXT(TermTokenizer(terms), stored=stored, multitoken_query="phrase")


def document_schema() -> Schema:
    texts = {"text": _field(stems, True), "title": _field(stems, True), "metadata": _field(stems)}
    return Schema(docno=ID(stored=True), date=STORED, fields=STORED, words=_field(words), **texts)


def sentence_schema() -> Schema:
    tags = {"tagged": _field(asked_tags), "entities": _field(asked_entities)}
    return Schema(docno=ID(stored=True), raw=_field(stems, True), words=_field(words), **tags)


@cache
def schema_of(level: str) -> Schema:
    return document_schema() if level == "documents" else sentence_schema()


def query_schema() -> Schema:
    """An ID field leaves its text as it was written, for the matcher to read."""
    return Schema(text=_field(stems), title=_field(stems), filter=ID, tagged=ID, entities=ID)
