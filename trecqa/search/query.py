"""A query's text as a Whoosh query tree, when it is written in the query language and not in plain words."""

import re
from itertools import accumulate
from typing import Any

from trecqa.errors import InputError
from trecqa.search.exact import Exact, exact_in
from trecqa.text.terms import WORD

MAX_LENGTH = 10_000  # characters
MAX_DEPTH = 32  # of brackets
MAX_OPERATORS = 200
_MAX_BOOSTED = 8  # exact texts that only move their documents up; the rest count by their words

_OPERATOR = r"(?<![^\s()])(?:AND|OR|NOT)(?![^\s()])"
_STAR = r"(?:(?<=\w\w)|(?<=[^\WA-Z]))\*(?!\d)|(?<!\w)\*(?=\w)"  # not those of `A*` and `5*3`
_FUZZY = r"(?<=\w)~\d?(?![^\s)])"
_FIELD = r"\b(?:title|filter|raw|tagged|entities):"
_PIECE = re.compile(rf'(\(*(?:{_FIELD}|text:))?(?:"([^"]*)"(~\d+)?|([^\s"]+))')
_SYNTAX = re.compile(rf'"|{_OPERATOR}|{_STAR}|{_FUZZY}|{_FIELD}\S')
_DANGLING = re.compile(
    rf"(?:^|\(|{_OPERATOR})\s*(?<![^\s()])(?:AND|OR)(?![^\s()])|{_OPERATOR}\s*(?:$|\))|\bNOT\s+NOT\b"
)
_NOT_SYNTAX = re.compile(
    rf"(\btagged:\"[^\"]*\"|{_STAR}|{_FUZZY}|(?<=\")~[1-9]\d*)|\braw:|[\[\]{{}}?*~^\u055e\u061f\u1367]"
)


def within_limit(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the query has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
    return text


def parse(text: str) -> tuple[Any | None, list[Exact]]:
    """The tree, or None for plain words; and the exact texts. In the tree, the leaf `exact:0` stands for the first.

    Text that is not well formed is plain words too.
    """
    text = re.sub("[“”„]", '"', text).replace("exact:", "exact ")
    if text.count('"') % 2:
        text = text.replace('"', " ")
    marked, exact = _with_leaves(text)
    if "*" in text and not re.search(r"\w", marked):
        raise InputError("a wildcard needs letters with it, as in `bridg*`; --literal finds a star")
    only_leaves = bool(exact) and not WORD.search(text)
    return _tree(marked, only_leaves or any(each.wild for each in exact)), exact


def _with_leaves(text: str) -> tuple[str, list[Exact]]:
    """Puts a leaf for each exact text that its words cannot find, and quotes around each pattern of tags."""
    found: dict[Exact, int] = {}

    def leaf(piece: re.Match[str]) -> str:
        if piece[0].isalnum():
            return piece[0]
        field, phrase, distance, bare = piece.groups()
        if field and field.endswith("tagged:") and bare and (pattern := bare.rstrip(")")) and bare[0] != "(":
            return f'{field}"{pattern}"{bare[len(pattern) :]}'
        alone = piece[0] == text.strip()
        exact = None if field or distance else exact_in(bare or phrase, quoted=not bare, alone=alone)
        if exact and (exact.wild or not WORD.search(exact.text)):
            before, _, after = (bare or "").partition(exact.text)
            return f" {before}exact:{found.setdefault(exact, len(found))}{after} "
        if exact and len(found) < _MAX_BOOSTED:
            found.setdefault(exact, len(found))
        return piece[0]

    marked = _PIECE.sub(leaf, text)
    _check_operators(len(found))
    return marked, list(found)


def _tree(text: str, needed: bool) -> Any | None:
    """None if the text is not well formed, or if it has no operator and a tree is not `needed`."""
    bare = re.sub(r'"[^"]*"', "x", text)
    depths = list(accumulate(1 if bracket == "(" else -1 for bracket in re.findall("[()]", bare)))
    if max(depths, default=0) > MAX_DEPTH:
        raise InputError(f"the query nests brackets over {MAX_DEPTH} deep")
    if depths and (min(depths) < 0 or depths[-1]):
        text, bare = (re.sub("[()]", " ", part) for part in (text, bare))
    well_formed = not _DANGLING.search(bare)
    operators = len(_SYNTAX.findall(text)) if well_formed else 0
    _check_operators(operators)
    if not (operators or (needed and well_formed)):
        return None
    if re.search(r'"~[1-9]\d{9}', text):
        raise InputError('the distance after a phrase may have 9 digits; write as in "near words"~5')
    from trecqa.search.grammar import parse_tree

    return parse_tree(_NOT_SYNTAX.sub(lambda match: match[1] or " ", text))


def _check_operators(count: int) -> None:
    if count > MAX_OPERATORS:
        raise InputError(f"the query has over {MAX_OPERATORS} operators")
