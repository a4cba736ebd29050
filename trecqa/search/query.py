"""A query's text as a Whoosh query tree, when it is written in the query language and not in plain words."""

import re
from itertools import accumulate
from typing import Any

from trecqa.errors import InputError

MAX_LENGTH = 10_000  # characters
MAX_DEPTH = 32  # of brackets
MAX_OPERATORS = 200

_OPERATOR = r"(?<![^\s()])(?:AND|OR|NOT)(?![^\s()])"
_DATE_RANGE = r"\bdate:\s*[\[{][^\[\]{}]*[\]}]"
_STAR = r"(?:(?<=\w\w)|(?<=[^\WA-Z]))\*(?!\d)|(?<!\w)\*(?=\w)"  # not those of `A*` and `5*3`
_FUZZY = r"(?<=\w)~\d?(?![^\s)])"
_SYNTAX = re.compile(rf'"|{_OPERATOR}|{_STAR}|{_FUZZY}|\b(?:title|date|filter|raw|tagged|entities):\S')
_DANGLING = re.compile(
    rf"(?:^|\(|{_OPERATOR})\s*(?<![^\s()])(?:AND|OR)(?![^\s()])|{_OPERATOR}\s*(?:$|\))|\bNOT\s+NOT\b"
)
_NOT_SYNTAX = re.compile(
    rf"({_DATE_RANGE}|{_STAR}|{_FUZZY}|(?<=\")~[1-9]\d*)|\braw:|[\[\]{{}}?*~^\u055e\u061f\u1367]"
)


def checked(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the query has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
    return text


def parse(text: str) -> Any | None:
    """The tree, or None for plain words. Text that is not well formed is plain words too."""
    if "*" in text and not re.search(r"\w", text):
        raise InputError("a wildcard needs letters with it, as in `bridg*`")
    text = re.sub("[“”„]", '"', text)
    if text.count('"') % 2:
        text = text.replace('"', " ")
    bare = re.sub(r'"[^"]*"', "x", text)
    depths = list(accumulate(1 if bracket == "(" else -1 for bracket in re.findall("[()]", bare)))
    if max(depths, default=0) > MAX_DEPTH:
        raise InputError(f"the query nests brackets over {MAX_DEPTH} deep")
    if depths and (min(depths) < 0 or depths[-1]):
        text, bare = (re.sub("[()]", " ", part) for part in (text, bare))
    well_formed = not _DANGLING.search(bare)
    marks = len(_SYNTAX.findall(text)) if well_formed else 0
    if marks > MAX_OPERATORS:
        raise InputError(f"the query has over {MAX_OPERATORS} operators")
    if not marks:
        return None
    if re.search(r'"~[1-9]\d{9}', text):
        raise InputError('the distance after a phrase may have 9 digits; write as in "near words"~5')
    from trecqa.search.grammar import parse_tree

    return parse_tree(_NOT_SYNTAX.sub(lambda match: match[1] or " ", text))
