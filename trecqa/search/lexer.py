"""A text as words, operators, brackets and filters. Whether `name:value` is a filter depends on the collection."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from trecqa.errors import InputError
from trecqa.search.fields import Fields, key
from trecqa.text.terms import STOP_WORDS

CLAUSE = "filter"  # `filter:0` stands in a query for the first of its clauses
MAX_FILTERS = 200

_LANGUAGE_FIELDS = ("title", "text", "raw", "tagged", "entities")  # the query language reads these itself
_MISSPELT = 0.8  # a name as like a field's as this is taken for a misspelling of it
_MAX_LOOKUPS = 20  # pasted code may have hundreds of colons, and each costs a look at the index
_QUOTED = r"""(?:["“„][^"“”„]*+["”“]|['‘][^'‘’]*+['’](?!\w))"""
_WORD = re.compile(r"""[()]|["“„][^"“”„]*+["”“](?!\w)|[^\s(),;\[{]++[,;]?|\S""")
_SEPARATOR = r"(?P<separator> ?[:：](?!:|//)[ \t]*+| ?(?=[<>=≤≥])(?!==|=>|>>|<<))"
_HEAD = re.compile(rf"""(?P<sign>[-+!]?)(?P<name>\w[\w.-]*+|"[^"\n]{{1,100}}+"){_SEPARATOR}""")
_SPACED_HEAD = re.compile(rf"(?P<sign>[-+!]?)(?P<name>\w++(?>(?: \w++){{1,4}})){_SEPARATOR}")  # cited by:>50
_BARE = r"[^\s()]++(?>(?:\(\w++\)[^\s()]++)*)"  # brackets may lie inside a DOI
_VALUE = re.compile(
    rf"""[\[{{][^\[\]{{}}:]*+[\]}}]
    | [\[{{]\ *+(?:{_BARE}\ ++)?(?i:TO)\b(?:\ ++\d{_BARE})?       # a range that is never closed
    | [<>≤≥]?=?\ ?{_QUOTED}
    | \d[-/.\d]*+\ [-–]\ \d[-/.\d]*+(?!\w)
    | (?:[<>=≤≥]=?\ ?)?{_BARE}(?:\ ++(?:TO\b(?:\ ++{_BARE})?|to\ ++\d[-/.\d]*+(?!\w)))?""",
    re.VERBOSE,
)
_GROUP = re.compile(rf"\((?>(?:{_QUOTED}|[^()\"])+)\)")
_LEAD_IN = re.compile(r"\b(?:the|an?|this|which|what|when|if|whether|unless|does|is) \Z", re.IGNORECASE)
_REST_OF_QUESTION = re.compile(r"[^?]{0,200}+\?(?!\S)")
_BOUND = re.compile(r"[\[{<>≤≥]=? ?(?:TO )?[-$€£]?\d")
_ADDRESS = re.compile(r"[/\\]|.*:")  # C:\Users, arn:aws:iam

Kind = Literal["word", "filter", "AND", "OR", "NOT", "(", ")"]


@dataclass(frozen=True)
class Item:
    kind: Kind
    start: int  # offsets in the text
    end: int
    written: str = ""  # as it is to be read again
    mask: np.ndarray = field(default_factory=lambda: np.empty(0, bool))  # a filter's, by document
    negated: bool = False


class Lexer:
    def __init__(
        self, fields: Fields, query: bool = False, standing: bool = False, sure: bool = False
    ) -> None:
        """A `standing` filter may name a field that is yet to come. A `sure` text holds nothing but filters."""
        self._fields, self._query, self._standing, self._sure = fields, query, standing or sure, sure
        self._filters = self._lookups = 0

    def items(self, text: str) -> Iterator[Item]:
        at = 0
        while word := _WORD.search(text, at):
            head = _SPACED_HEAD.match(text, word.start())
            if not (head and self._fields.is_spaced(head["name"])):
                head = _HEAD.match(text, word.start())
            if head and (found := self._read(text, head)):
                yield from found
                at = found[-1].end
                continue
            # What follows a name that is no field's may be a phrase.
            at = head.end() if head and text[head.end() : head.end() + 1] == '"' else word.end()
            yield _plain(text, word.start(), at)

    def _read(self, text: str, head: re.Match[str]) -> list[Item]:
        """Nothing, if it is ordinary text. A filter is `tight` if its colon has no space on either side."""
        name, tight = head["name"].strip('"'), head["separator"] in (":", "：")
        if name in _LANGUAGE_FIELDS and tight and self._query and not head["sign"]:
            return []
        if group := _GROUP.match(text, head.end()):
            value = group[0]
        else:
            value = _trimmed(found[0]) if (found := _VALUE.match(text, head.end())) else ""
        if tight and (bound := self._fields.as_date(name, value)):
            items = [self._filter(head.start(), head.end() + len(value), "date", bound)]
        elif self._is_field(name, value, tight):
            items = self._filters_unless_words(text, head, name, value, tight)
        else:
            return []
        if items and head["sign"] in ("-", "!"):
            return [Item("NOT", head.start(), head.start(), "NOT"), *items]
        return items

    def _is_field(self, name: str, value: str, tight: bool) -> bool:
        """A name that is no field's, but may be meant for one, gets an error or a note."""
        fields = self._fields
        if fields.has(name) or self._sure:
            return True
        if not value or len(name) < 2 or not name[0].isalpha():
            return False
        usual, (likeness, nearest) = fields.is_usual(name), fields.nearest(name)
        meant, like_one = usual or likeness >= _MISSPELT, tight and not _ADDRESS.match(value)
        if self._standing and ((tight and usual) or (like_one and fields.is_empty and not meant)):
            return True
        if not (like_one or meant) or self._is_text(name, value):
            return False
        if fields.takes_date(name):
            fields.notes.append(
                f'`{_shown(name, value)}` was read as words; a date is written as in {name}:"April 1991"'
            )
            return False
        advice = (
            f"the nearest is `{nearest}`" if likeness > 0.5 else f"there are {', '.join(fields.names[:20])}"
        )
        problem = f"the field `{name[:100]}` is unknown in this collection; {advice}"
        if tight and meant:
            raise InputError(f"{problem}. To look for the words, leave out the colon.")
        fields.notes.append(f"{problem}. `{_shown(name, value)}` was read as words.")
        return False

    def _filters_unless_words(
        self, text: str, head: re.Match[str], name: str, value: str, tight: bool
    ) -> list[Item]:
        """A field's name before a colon may be a piece of text all the same, above all if a space follows."""
        note, shown = self._fields.notes.append, _shown(name, value)
        typed = f"`{head[0]}{value[:100]}`"
        if not value or (not tight and _is_in_prose(text, head, value)):
            note(f"{typed} was read as words; a filter is written as in {name}:VALUE")
            return []
        evident = tight or (self._fields.is_ordered(name) and _BOUND.match(value))
        try:
            items = list(self._filters_of(text, head, name, value))
        except InputError as error:
            if self._sure or self._filters > MAX_FILTERS or (evident and not self._is_text(name, value)):
                raise
            note(f"{typed} was read as words, since {error}")
            return []
        found = key(name) == "date" or any(item.mask.any() for item in items)
        if self._sure or (tight and found):
            return items
        if self._is_text(name, value):
            advice = f"; to filter, write {shown}" if found else ""
            note(f"{typed} was read as words, since a document says so{advice}")
        elif not (found or evident):
            note(f"{typed} was read as words, since no document has {shown}")
        else:
            if not tight:
                note(f"{typed} was read as the filter {shown}")
            return items
        return []

    def _filters_of(self, text: str, head: re.Match[str], name: str, value: str) -> Iterator[Item]:
        """`author:(a OR b)` is `(author:a OR author:b)`."""
        end = head.end() + len(value)
        if value[0] != "(":
            yield self._filter(
                head.start(), end + 1 if text.startswith((",", ";"), end) else end, name, value
            )
            return
        yield Item("(", head.start(), head.end() + 1, "(")
        for each in _VALUE.finditer(text, head.end() + 1, end - 1):
            item = _plain(text, *each.span())
            is_value = item.kind == "word"
            yield self._filter(*each.span(), name, _trimmed(each[0]) or each[0]) if is_value else item
        yield Item(")", end - 1, end, ")")

    def _filter(self, start: int, end: int, name: str, value: str) -> Item:
        self._filters += 1
        if self._filters > MAX_FILTERS:
            raise InputError(f"there are over {MAX_FILTERS} filters")
        return Item("filter", start, end, _spelt(name, value), self._fields.matching(name, value))

    def _is_text(self, name: str, value: str) -> bool:
        self._lookups += 1
        return self._lookups > _MAX_LOOKUPS or self._fields.is_text(name, value)


def _is_in_prose(text: str, head: re.Match[str], value: str) -> bool:
    """Whether it is a part of the sentence, as in `What happens when volume > 10?`."""
    at = head.start()
    return bool(
        value.lower() in STOP_WORDS
        or _LEAD_IN.search(text, max(at - 9, 0), at)
        or (at and _REST_OF_QUESTION.match(text, at))
    )


def _plain(text: str, start: int, end: int) -> Item:
    word = text[start:end]
    kinds: dict[str, Kind] = {"AND": "AND", "OR": "OR", "NOT": "NOT", "(": "(", ")": ")"}
    return Item(kinds.get(word, "word"), start, end, word)


def _trimmed(value: str) -> str:
    """Without the marks of the sentence that it ends. `1990..` keeps its dots."""
    return value if re.search(r"\d\.\.$", value) else value.rstrip(".,;!?")


def _spelt(name: str, value: str) -> str:
    return f"{name}:{value}" if re.fullmatch(r"\w[\w.-]*", name) else f'"{name}":{value}'


def _shown(name: str, value: str) -> str:
    return _spelt(name[:100], value[:100])
