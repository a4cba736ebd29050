"""A collection's fields by the names that people give them, and the documents that meet a condition on one."""

import os
import re
from collections import defaultdict
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np

from trecqa.errors import InputError
from trecqa.index.values import SEPARATOR, Values, fitting_words
from trecqa.search.conditions import QUOTES, Condition, condition, looks_like_date, refuse_ambiguous
from trecqa.snapshot import Snapshot
from trecqa.store.paths import FILE_FIELDS, file_fields, inside
from trecqa.text.terms import fold, stem, words
from trecqa.text.tokens import decode

# A name stands for the documents' own field of that name, and for these.
_ALIASES = {
    "from": ("sender",),
    "sender": ("from",),  # mail that an earlier release read, and a table's column
    "to": ("recipient",),
    "recipient": ("to",),
    "cc": ("recipient",),
    "authors": ("author",),
    "keyword": ("keywords",),
    "tag": ("tags",),
    "subject": ("title",),
    "year": ("date",),
}
_FILE_ALIASES = {name: name for name in (*FILE_FIELDS, "path")} | {
    **dict.fromkeys(("file", "filename"), "name"),
    **dict.fromkeys(("ext", "filetype"), "type"),
}
# `type:` takes a format's name as well as a suffix.
_TYPES = {
    name: suffixes
    for names, suffixes in {
        "markdown": "md markdown mdown mkd mdx qmd rmd",
        "html": "html htm xhtml mhtml mht",
        "text": "txt text",
        "word": "docx docm dotx doc",
        "powerpoint": "pptx pptm ppsx ppt pps",
        "slides presentation": "pptx pptm ppsx ppt pps odp fodp",
        "excel": "xlsx xlsm xls",
        "spreadsheet": "xlsx xlsm xls ods csv tsv",
        "mail email": "eml emlx msg mbox mbx",
        "latex": "tex latex",
        "asciidoc": "adoc asciidoc",
        "bibtex": "bib bibtex",
        "notebook": "ipynb",
        "subtitles": "srt vtt",
    }.items()
    for name in names.split()
}
_DATE_BOUNDS = {"after": ">", "before": "<", "since": ">=", "until": "<=", "from": ">=", "to": "<="}
_USUAL = ("author", "journal", "doi", "keywords", "tags", "mesh", "sender", "recipient")
_DOI_LINK = re.compile(r"^(?:https?://)?(?:dx\.)?doi\.org/(?=.)", re.IGNORECASE)
_MAX_READ = 200  # documents that are read to see whether a filter is a piece of their text


def key(name: str) -> str:
    """`Published Year`, `published_year` and `publishedyear` are one name."""
    return re.sub(r"[\W_]", "", "".join(fold([name.lower().replace("\n", " ")]))) or name


class Fields:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._index = snapshot, snapshot.index
        self._own: dict[str, list[str]] = defaultdict(list)
        for name in self._index.field_names:
            self._own[key(name)].append(name)
        self.is_empty = not self._index.documents.count
        self.notes: list[str] = []

    @cached_property
    def names(self) -> list[str]:
        """As a filter spells them."""
        own = (re.sub(r"[^\w.]+", "_", name).strip("_") or name for name in self._index.field_names)
        return sorted({*own, *FILE_FIELDS, "date", "title"})

    def has(self, name: str) -> bool:
        return any(
            each in self._own or each in (*_FILE_ALIASES, "date", "title", "source") for each in _meant(name)
        )

    def is_spaced(self, name: str) -> bool:
        """Whether it is a column's name of several words, as that is written."""
        return name.lower() in self._own.get(key(name), ())

    @staticmethod
    def is_ordered(name: str) -> bool:
        """Whether it may hold numbers or dates."""
        return key(name) not in (*_FILE_ALIASES, "title", "source")

    @staticmethod
    def is_usual(name: str) -> bool:
        """Whether readers give such a field, though this collection may have none."""
        return any(each in _USUAL for each in _meant(name))

    def nearest(self, name: str) -> tuple[float, str]:
        """The likeness of the nearest field's name, from 0 to 1, and that name."""
        return max(
            (SequenceMatcher(None, key(name)[:100], key(other)).ratio(), other) for other in self.names
        )

    def as_date(self, name: str, value: str) -> str | None:
        """What `before:1990` says of the date, unless the collection has such a field."""
        if key(name) not in _DATE_BOUNDS or self.has(name) or not looks_like_date(value.strip(QUOTES)):
            return None
        return _DATE_BOUNDS[key(name)] + value

    @staticmethod
    def takes_date(name: str) -> bool:
        """Whether it is `since` or the like, and not also the `from` or `to` of mail."""
        return key(name) in _DATE_BOUNDS and not Fields.is_usual(name)

    def matching(self, name: str, value: str) -> np.ndarray:
        """By document: whether it passes the filter `name:value`."""
        meant = _meant(name)
        wanted = condition(name, _DOI_LINK.sub("", value) if "doi" in meant else value)
        own = [spelling for each in meant for spelling in self._own.get(each, ())]
        found = self._by_values(own, wanted)
        if "date" in meant:
            refuse_ambiguous(value.strip(QUOTES))
            if meant[0] == "date" and not wanted.days:
                raise InputError(
                    f"{value[:100]!r} is no date; write as in date:1991, date:1991-04 or date:[1991-04-09 TO 1992]"
                )
            found |= wanted.on(self._index.column(lambda segment: segment.days))
        elif "title" in meant:
            found |= self._by_title(wanted)
        elif meant[0] in _FILE_ALIASES:
            found |= self._by_file(_FILE_ALIASES[meant[0]], wanted)
            if meant[0] in ("type", "filetype"):
                found |= self._by_format(value.lower())
        elif meant[0] == "source":  # a hit gives its path under this name too
            found |= self._by_file("source", wanted) & ~self._by_values(own, Condition([]))
        found &= self._index.documents.live
        if not found.any() and (ends := re.fullmatch(r"(\d{1,15})[-–](\d{1,15})", value)):
            # No value is `10-20` itself, so that is a range.
            return self._by_values(own, Condition(numbers=(int(ends[1]), int(ends[2]))))
        return found

    def is_text(self, name: str, value: str) -> bool:
        """Whether a document says just this, as a manual says `type: string`."""
        head, tail = words(name), words(value)[:1]
        if not (head and tail):
            return False
        documents = np.unique(self._index.document_of(self._index.sequence(stem(head + tail), 1, True)))
        first = re.search(r"[^\W_]+", value)
        written = re.compile(
            rf"(?<![^\W_]){re.escape(name)}\W?\s?[:：=<>]\W{{0,4}}{re.escape(first[0] if first else '')}",
            re.I,
        )
        chosen = self._snapshot.documents(documents[self._index.documents.live[documents]][:_MAX_READ])
        return any(written.search(document.title) or written.search(document.text) for document in chosen)

    def _by_values(self, names: list[str], wanted: Condition) -> np.ndarray:
        found = np.zeros(self._index.documents.size, bool)
        parts = [
            (segment.values, base, under & segment.values.of_documents(segment.live))
            for segment, base in self._index.documents.parts
            if names and (under := segment.values.under(names)).any()
        ]
        unsettled = [-values.days[under & (values.days < 0)] for values, _, under in parts if wanted.days]
        day_first = self._is_day_first(names, np.concatenate([np.empty(0, int), *unsettled]))
        for values, base, under in parts:
            days = values.settled_days(day_first) if wanted.days else values.days
            found[base + values.documents_of(np.flatnonzero(under & wanted.holds(values, days)))] = True
        return found

    def _is_day_first(self, names: list[str], days: np.ndarray) -> bool:
        """Of dates such as 01/02/2024, given as if the month came first."""
        first, second = days // 100 % 100, days % 100
        if (first != second).any() and max(first.max(), second.max()) <= 12:
            self.notes.append(
                f"the dates of `{names[0]}:` can be read two ways; the month was taken to come first"
            )
        return bool((first > 12).sum() > (second > 12).sum())

    def _by_title(self, wanted: Condition) -> np.ndarray:
        index, titles = self._index, self._index.first_spans[:-1]
        found = np.full(index.documents.size, wanted.runs is not None)
        for run in wanted.runs or ():
            if re.search(r"[*?]", "".join(run)):
                for pattern in run:
                    spans, _ = index.spans_with(decode(index.words[fitting_words(index.words, pattern)]))
                    found &= np.isin(titles, spans)
            else:
                found &= np.isin(titles, index.sequence(stem(run)))
        return found & (index.sentences.lengths[titles] > 0)

    def _by_format(self, name: str) -> np.ndarray:
        found = np.zeros(self._index.documents.size, bool)
        for suffix in _TYPES.get(name, "").split():
            found |= self._by_file("type", condition("type", suffix))
        if name in ("mail", "email"):  # the files of a Maildir have no suffix
            found |= self._by_values(self._own.get("sender", []), Condition([]))
        return found

    def _by_file(self, name: str, wanted: Condition) -> np.ndarray:
        files = self._snapshot.files()

        def analysed() -> Values:
            if name in FILE_FIELDS:
                said = (file_fields(*place).get(name) for place in files.places)
            else:  # the folders above the collection's own say nothing of where a document comes from
                above = inside(self._snapshot.above) if name == "source" else ""
                said = (os.path.join(*place).removeprefix(above) for place in files.places)
            return Values.of([{name: value.replace(SEPARATOR, ", ")} if value else {} for value in said])

        values = self._index.documents.derived(("file", name), analysed)
        chosen = np.zeros(len(files.places), bool)
        chosen[values.documents_of(np.flatnonzero(wanted.holds(values, values.days)))] = True
        found = np.zeros(self._index.documents.size, bool)
        found[files.documents[np.repeat(chosen, files.counts)]] = True
        return found


def _meant(name: str) -> tuple[str, ...]:
    """The keys of the fields that a name stands for, its own first."""
    return (key(name), *_ALIASES.get(key(name), ()))
