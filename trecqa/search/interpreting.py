"""What a query asks for in one collection: its filters, its words or its tree, and its exact texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from trecqa.errors import InputError
from trecqa.index.levels import Level
from trecqa.index.ranking import query_terms
from trecqa.search.exact import Exact
from trecqa.search.filters import Narrowed, narrow
from trecqa.search.query import parse, within_limit
from trecqa.search.scanning import ExactMatches, scan
from trecqa.search.spelling import suggestion
from trecqa.snapshot import Snapshot
from trecqa.text.spacing import squeeze

if TYPE_CHECKING:
    from trecqa.search.whoosh_query import WhooshQuery

_SYNTAX = re.compile(r"\b(?:AND|OR|NOT|filter:\d+)\b")


@dataclass(frozen=True)
class ParsedQuery:
    narrowed: Narrowed
    plain: str  # the text, if it is plain words
    tree: Any | None = None  # of whatever is not
    exact_matches: list[ExactMatches] = field(default_factory=list)  # the tree's `exact:0` is the first
    suggestion: str | None = None
    whoosh: "WhooshQuery | None" = None  # in the place of a text
    listed: np.ndarray | None = None  # the documents of another system's ranking, which are to be reordered

    @property
    def exact_share(self) -> float:
        """The share of its terms that lie in its exact texts."""
        inside = [query_terms(found.exact.text) for found in self.exact_matches]
        rest = query_terms(_SYNTAX.sub(" ", self.narrowed.text)).keys() - set().union(*inside)
        exact = sum(len(terms) or 1 for terms in inside)
        return exact / (exact + len(rest))


def interpret(
    snapshot: Snapshot,
    level: Level,
    text: str,
    within: np.ndarray | None,
    literal: bool,
    entities: Sequence[str],
) -> ParsedQuery:
    """`within` is a mask of documents."""
    text = within_limit(text).encode(errors="surrogatepass").decode(errors="replace")
    if not text.strip() and (literal or not entities):
        raise InputError("the query is empty")
    read = _literal if literal else _words
    return requiring(read(snapshot, level, text, within), entities)


def requiring(query: ParsedQuery, entities: Sequence[str]) -> ParsedQuery:
    """The query, with an entity of each of these kinds required too."""
    if not entities:
        return query
    from trecqa.search.grammar import with_entities

    return replace(query, tree=with_entities(query.tree, entities))


def _words(snapshot: Snapshot, level: Level, text: str, within: np.ndarray | None) -> ParsedQuery:
    narrowed = narrow(snapshot, text, within, query=True)
    tree, exact = parse(narrowed.text)
    exact_matches = [scan(snapshot, level, each, narrowed.allowed) for each in exact]
    respelt = narrowed.restored(suggestion(snapshot.index, narrowed.text))
    return ParsedQuery(narrowed, "" if tree else narrowed.text, tree, exact_matches, respelt)


def _literal(snapshot: Snapshot, level: Level, text: str, within: np.ndarray | None) -> ParsedQuery:
    """The text is tried as typed, then without its filters, then without the quotes around it."""
    from trecqa.search.grammar import parse_tree

    narrowed = Narrowed(text.strip(), within)
    found = scan(snapshot, level, Exact(narrowed.text, literal=True), within)
    if not len(found.spans) and (filtered := _surely_narrowed(snapshot, narrowed)).text:
        narrowed, rest = filtered, filtered.text
        unquoted = rest[1:-1].strip() if rest[0] in '"“' and rest[-1] in '"”' else ""
        for reading in filter(None, [rest, unquoted]):
            if not len(found.spans) and reading != found.exact.text:
                found = scan(snapshot, level, Exact(reading, literal=True), narrowed.allowed)
    respelt = None
    if not len(found.spans):
        written = scan(snapshot, level, replace(found.exact, any_case=True), narrowed.allowed).written
        respelt = text.replace(found.exact.text, squeeze(written), 1) if written else None
    return ParsedQuery(narrowed, "", parse_tree("exact:0"), [found], respelt)


def _surely_narrowed(snapshot: Snapshot, whole: Narrowed) -> Narrowed:
    """Pasted code is full of what looks like a filter, so none is guessed at, and none is an error."""
    try:
        narrowed = narrow(snapshot, whole.text, whole.allowed)
    except InputError as error:
        return replace(whole, notes=[str(error)])
    guessed = narrowed.notes and (not narrowed.filters or np.any(narrowed.allowed))
    return whole if guessed else narrowed
