"""Field filters, taken out of the text of a query, a question or a topic."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import groupby

import numpy as np

from trecqa.errors import InputError
from trecqa.search.fields import Fields
from trecqa.search.lexer import CLAUSE, Item, Lexer
from trecqa.search.query import parse
from trecqa.snapshot import Snapshot

_SEPARATOR = re.compile("[:：<>=≤≥]")
_CLAUSE = re.compile(rf"\b{CLAUSE}:(\d+)")


@dataclass(frozen=True)
class Narrowed:
    """A text without its filters, and the documents that they pass. Masks are by document."""

    text: str  # what is left to search for, or to ask
    allowed: np.ndarray | None = None  # by the filters that hold for the whole of it, if there are any
    clauses: list[np.ndarray] = field(default_factory=list)  # those that operators tie to words
    notes: list[str] = field(default_factory=list)  # how anything doubtful was read
    filters: str = ""  # those behind `allowed`, as `matching` reads them
    written: list[str] = field(default_factory=list)  # beside `clauses`: each as it was typed

    def restored(self, text: str | None) -> str | None:
        """A respelling of `text`, with the filters back in it."""
        if text is None:
            return None
        return f"{_CLAUSE.sub(lambda clause: self.written[int(clause[1])], text)} {self.filters}".strip()


def narrow(
    snapshot: Snapshot,
    text: str,
    within: np.ndarray | None = None,
    query: bool = False,
    standing: bool = False,
) -> Narrowed:
    """`within` are the documents that are allowed already.

    Only a `query` may have `clauses`, and one of filters alone is a single clause. A `standing` filter is a topic's,
    and may name a field that is yet to come.
    """
    if not _SEPARATOR.search(text):
        return Narrowed(text, within)
    fields = Fields(snapshot)
    items = list(Lexer(fields, query, standing).items(text))
    unmet = [
        f"no document has {item.written[:200]}{' yet' if standing else ''}"
        for item in items
        if item.kind == "filter" and not item.mask.any()
    ]
    notes = list(dict.fromkeys(fields.notes + unmet))
    whole, tied, rest = _partitioned(_grouped(items), query)
    if whole and not tied and all(set(item.written) <= set(".,;?!()") for item in rest):
        rest = []  # it is nothing but filters
        if query:
            whole, tied = [], [_all_of(whole)]
    if query:
        rest = [replace(item, written=_escaped(item.written)) for item in rest]
    if not (whole or tied):
        return Narrowed(_escaped(text) if query else text, within, notes=notes)
    left = _rewritten(text, rest, tied)
    if tied and parse(left)[0] is None:
        raise InputError("an AND, OR or NOT lacks one of its sides, so the filters cannot be read")
    masks = [item.mask for item in whole] + ([] if within is None else [within])
    return Narrowed(
        left,
        reduce(np.logical_and, masks) if masks else None,
        [~item.mask if item.negated else item.mask for item in tied],
        notes,
        " ".join(map(_written, whole)),
        [item.written for item in tied],
    )


def matching(snapshot: Snapshot, filters: str) -> np.ndarray:
    """The documents that pass some `Narrowed.filters`, whichever fields the collection has by now."""
    whole, _, _ = _partitioned(_grouped(Lexer(Fields(snapshot), sure=True).items(filters)), query=False)
    return _all_of(whole).mask


def _grouped(items: Iterable[Item]) -> list[list[Item]]:
    """The chains outside all brackets. Brackets around filters alone make one filter."""
    levels: list[list[Item]] = [[]]
    for item in items:
        if item.kind == "(":
            levels.append([])
        levels[-1].append(item)
        if item.kind == ")" and len(levels) > 1:
            opening, *inside, _ = levels.pop()
            chains = list(_chains(inside))
            if chains and all(map(_is_filter, chains)):
                inner = _all_of([_joined(chain) for chain in chains])
                levels[-1].append(replace(inner, start=opening.start, end=item.end))
            else:  # they stay one chain, which the query language reads
                levels[-1] += opening, *(each for chain in chains for each in chain), item
    while len(levels) > 1:  # a bracket that is never closed is a mark like any other
        opening, *inside = levels.pop()
        levels[-1] += replace(opening, kind="word"), *inside
    return list(_chains(levels[0]))


def _chains(items: Sequence[Item]) -> Iterator[list[Item]]:
    """Runs of items that operators or brackets hold together. A filter takes in the NOT before it."""
    merged: list[Item] = []
    for item in items:
        if item.kind == "filter" and merged and merged[-1].written in ("NOT", "not"):
            item = replace(item, start=merged.pop().start, mask=~item.mask, negated=not item.negated)
        if item.kind == "filter" and len(merged) > 1 and merged[-2].kind == "filter":
            if merged[-1].written in ("and", "&&", "&"):
                merged[-1] = replace(merged[-1], kind="AND", written="AND")
            elif merged[-1].written in ("or", "||", "|"):
                merged[-1] = replace(merged[-1], kind="OR", written="OR")
        merged.append(item)
    chain: list[Item] = []
    depth = 0
    for item in merged:
        if chain and not (depth or item.kind in ("AND", "OR") or chain[-1].kind in ("AND", "OR", "NOT")):
            yield chain
            chain = []
        chain.append(item)
        depth = max(depth + (item.kind == "(") - (item.kind == ")"), 0)
    if chain:
        yield chain


def _is_filter(chain: Sequence[Item]) -> bool:
    return re.fullmatch("filter((AND|OR)filter)*", "".join(item.kind for item in chain)) is not None


def _partitioned(chains: Iterable[list[Item]], query: bool) -> tuple[list[Item], list[Item], list[Item]]:
    """The filters that hold for the whole text, those that are tied to words, and all the rest."""
    whole: list[Item] = []
    tied: list[Item] = []
    rest: list[Item] = []
    for chain in chains:
        filters = [item for item in chain if item.kind == "filter"]
        if _is_filter(chain):
            whole.append(_joined(chain))
        elif query or not filters:
            tied += filters
            rest += (item for item in chain if item.kind != "filter")
        elif any(item.kind in ("OR", "NOT") for item in chain):
            raise InputError(
                f"here OR and NOT join filters only to filters, and {filters[0].written[:200]} is joined to words"
            )
        else:
            whole += filters
            rest += (item for item in chain if item.kind not in ("filter", "AND"))
    return whole, tied, rest


def _joined(chain: Sequence[Item]) -> Item:
    """As in the query language, AND binds more tightly than OR, and NOT never adds a match."""
    if len(chain) == 1:
        return chain[0]
    groups = [
        list(group)[::2] for is_or, group in groupby(chain, lambda item: item.kind == "OR") if not is_or
    ]
    exclusions = [group[0].mask for group in groups if len(group) == 1 and group[0].negated]
    either = [_all_of(group).mask for group in groups if len(group) > 1 or not group[0].negated]
    mask = reduce(np.logical_and, exclusions + ([reduce(np.logical_or, either)] if either else []))
    return Item("filter", chain[0].start, chain[-1].end, f"({' '.join(map(_written, chain))})", mask)


def _all_of(items: Sequence[Item]) -> Item:
    if len(items) == 1 and not items[0].negated:
        return items[0]
    mask = reduce(np.logical_and, [item.mask for item in items])
    return Item("filter", items[0].start, items[-1].end, f"({' '.join(map(_written, items))})", mask)


def _written(item: Item) -> str:
    return f"NOT {item.written}" if item.negated else item.written


def _rewritten(text: str, rest: Sequence[Item], tied: Sequence[Item]) -> str:
    """The text with a number for each of the tied filters, and without the others."""
    pieces, ends = [], {item.end for item in rest}
    for item in rest:
        apart = text[item.start - 1 : item.start].isspace() or (
            item.written[0].isalnum() and item.start not in ends
        )
        pieces.append((item.start, f" {item.written}" if apart else item.written))
    for number, item in enumerate(tied):
        pieces.append((item.start, f" NOT {CLAUSE}:{number} " if item.negated else f" {CLAUSE}:{number} "))
    return "".join(piece for _, piece in sorted(pieces, key=lambda piece: piece[0])).strip()


def _escaped(text: str) -> str:
    """So that none of the user's words is taken for a clause."""
    return re.sub(rf"\b{CLAUSE}:(?!\s)", f"{CLAUSE}: ", text)
