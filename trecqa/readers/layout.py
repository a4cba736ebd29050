"""Which columns of a table, or fields of a JSON record, are a document's id, title, text, date and fields."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from trecqa.errors import InputError
from trecqa.readers.dates import parse_date, possible_orders, published
from trecqa.readers.document import Columns, Document, paragraphs
from trecqa.readers.fields import bare_doi, listed
from trecqa.text.spacing import squeeze

# In order of preference. `subject` and `topic` are often labels, so neither is a title.
_USUAL = {
    role: names.split()
    for role, names in {
        "id": """id docno docid documentid recordid articleid referenceid refid centralid uid uuid guid pmid
            pubmedid ticketid issuekey key eid utuniquewosid""",
        "title": "title headline articletitle documenttitle primarytitle titleprimary itemtitle papertitle",
        "text": """text fulltext body content contents contenttext abstract abstractnote passage article document
            description summary message review reviewtext comment comments sentence notes""",
        "date": """date published publicationdate publisheddate datepublished dateofpublication pubdate
            publishedat issued created createdat datetime timestamp""",
        "year": "publicationyear publishedyear pubyear yearpublished year",
        "month": "publishedmonth publicationmonth pubmonthday pubdatefreefrom pubdatefreeform month",
        "day": "day",
        "author": "author authors authornames authorsprimary primaryauthors authorfullnames",
        "journal": """journal journaltitle journalname journalbook sourcetitle publicationtitle containertitle
            periodicalfull publication""",
        "doi": "doi itemdoi",
        "keywords": "keywords keyword authorkeywords indexkeywords keywordsplus",
        "label": "label labels class category tag tags topic type kind name subject url link source",
    }.items()
}
ROLES = {name: role for role, names in _USUAL.items() for name in names}
_ORDER = {name: place for place, name in enumerate(ROLES)}
_ABSTRACTS = ("abstract", "abstractnote", "description", "summary")  # read before a longer text
_REMARKS = ("review", "comment", "comments", "notes")  # beside a text, these may hold a reviewer's verdict
_WEB_OF_SCIENCE = {
    "TI": "title",
    "AB": "abstract",
    "AU": "authors",
    "AF": "author full names",
    "SO": "journal",
    "DI": "doi",
    "DE": "author keywords",
    "ID": "keywords plus",
    "PD": "date",
    "PY": "year",
    "UT": "id",
}
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MAX_UNDATED = 50_000  # records held back until one shows whether the day or the month comes first
_MAX_NUMBERS = 16  # a longer list of numbers is a vector, which nobody reads
_WRAPPERS = ("metadata", "meta", "fields")


@dataclass(frozen=True, slots=True)
class Layout:
    """Places among the columns."""

    ids: tuple[int, ...]  # the first that is not empty
    title: int | None
    texts: tuple[int, ...]  # the first that is not empty
    more_texts: tuple[int, ...]  # each that adds something
    date: int | None
    year: tuple[int, ...]  # then the month and the day, where they have columns
    fields: tuple[tuple[int, str], ...]
    doi: int | None
    of_references: bool

    @property
    def has_text(self) -> bool:
        return bool(self.texts or self.more_texts)

    def document(self, cells: Sequence[object], line: int | None) -> Document:
        """A document whose date is still as it was written: see `dated`."""
        id = text = ""
        text_at = None
        for at in self.ids:
            written = as_text(cells[at])
            if id := bare_doi(written) if at == self.doi else written.strip():
                break
        for text_at in self.texts:
            if (text := as_text(cells[text_at])) and not text.isspace():
                break
        if self.more_texts:
            more = [as_text(cells[at]) for at in self.more_texts]
            text = paragraphs([*(each for each in more if each.strip() not in text), text])
        date = "" if self.date is None else _as_date(cells[self.date])
        if self.year and not re.search(r"\d{4}|\d\D\d\d?\D\d", date):
            year, *rest = (as_text(cells[at]).strip() for at in self.year)
            date = published(year, date or " ".join(rest)) or date or year
        fields: dict[str, str] = {}
        for at, name in self.fields:
            if at != text_at:
                _add_field(fields, name, cells[at])
        title = "" if self.title is None else squeeze(as_text(cells[self.title]))
        return Document(text, title, id, date=date or None, line=line, fields=fields)


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return paragraphs(map(as_text, value))
    if isinstance(value, dict):
        return as_text(list(value.values()))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or value != value else str(value)  # pandas writes NaN for an empty cell


def _as_date(value: object) -> str:
    if isinstance(value, dict) and "date-parts" in value:  # as CSL and Crossref write it
        return "-".join(as_text(value["date-parts"]).split())
    return as_text(value).strip()


def _add_field(fields: dict[str, str], name: str, value: object) -> None:
    if isinstance(value, dict):
        for key, inner in value.items():
            _add_field(fields, _field_name(key if name in _WRAPPERS else f"{name}.{key}"), inner)
        return
    if isinstance(value, list):
        if len(value) > _MAX_NUMBERS and all(isinstance(each, int | float) for each in value):
            return
        value = "; ".join(filter(None, (as_text(each).replace("\n\n", ", ") for each in value)))
    if not (text := squeeze(as_text(value))):
        return
    if name == "doi":
        text = bare_doi(text) or text
    elif name in ("author", "keywords"):
        people = text.split(" and ")  # as BibTeX and Rayyan list them, but not `Food and Drug Administration`
        text = listed(people if name == "author" and all("," in each for each in people) else [text])
    fields[name] = f"{fields[name]}; {text}" if name in fields else text


@lru_cache(1024)
def _field_name(column: str) -> str:
    role = ROLES.get(plain_name(column))
    return role if role in ("author", "journal", "doi", "keywords") else squeeze(column).lower()


@lru_cache(4096)
def plain_name(name: str) -> str:
    """A column's name without letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold() or name.strip()


def find_column(header: Sequence[str], names: Iterable[str]) -> int | None:
    """The place of the first of these names that the header has, however it is spelt."""
    plain = [plain_name(cell) for cell in header]
    for name in names:
        if name in header:
            return header.index(name)
        if plain_name(name) in plain:
            return plain.index(plain_name(name))
    return None


def _by_role(header: Sequence[str]) -> dict[str, list[int]]:
    """The places of the columns with usual names, the preferred first: `id` is before `_id`."""
    usual = [
        (plain, name != plain, at) for at, name in enumerate(header) if (plain := plain_name(name)) in ROLES
    ]
    places: dict[str, list[int]] = {}
    for plain, _, at in sorted(usual, key=lambda each: (_ORDER[each[0]], each[1])):
        places.setdefault(ROLES[plain], []).append(at)
    return places


def spelt_out(header: Sequence[str]) -> Sequence[str]:
    """Web of Science heads its columns with tags, among which `ID` means keywords."""
    if "TI" in header and ("AU" in header or "AB" in header):
        return [_WEB_OF_SCIENCE.get(name.strip(), name) for name in header]
    return header


def column_names(columns: Columns) -> list[list[str]]:
    """The names that the text's column may have, and all the names that the user gave."""
    texts = [columns.text, *columns.text.split(",")] if columns.text else []
    given = [*texts, columns.id, columns.title, _date(columns)[0]]
    return [texts or _USUAL["text"], [name for name in given if name]]


@lru_cache(256)
def find_layout(header: tuple[str, ...], columns: Columns) -> Layout:
    """A role that no column has is left empty: see `missing`. A column with no name is not read."""
    names = spelt_out(header)
    by_role = _by_role(names)

    def find(role: str, given: str | None = None) -> list[int]:
        if given:
            at = find_column([*header, *names], [given])
            return [] if at is None else [at % len(header)]
        return [*by_role.get(role, ())]

    texts, more = find("text", columns.text), []
    if columns.text and not texts:
        more = [at for name in columns.text.split(",") if name.strip() for at in find("text", name)]
    elif len(texts) > 1:
        more = [at for at in texts[1:] if plain_name(names[at]) in _ABSTRACTS]
        texts[1:] = [at for at in texts[1:] if plain_name(names[at]) not in _ABSTRACTS + _REMARKS]
    title, date, doi = find("title", columns.title)[:1], find("date", _date(columns)[0])[:1], find("doi")[:1]
    of_references = bool(title and find("author") and (doi or find("journal")))
    ids = find("id", columns.id)
    ids = ids + doi if of_references and not columns.id else ids[:1]
    year = [] if _date(columns)[0] else find("year")[:1]
    if year:
        year += find("month") + find("day")
    taken = {*find("id", columns.id)[:1], *title, *more, *date}
    # Of several columns of authors or of journals, only the preferred one is renamed.
    others = {at for role in ("author", "journal", "doi") for at in find(role)[1:]}
    fields = [
        (at, squeeze(name).lower() if at in others else _field_name(name))
        for at, name in enumerate(names)
        if name.strip() and at not in taken and [at] != texts
    ]
    return Layout(
        tuple(ids),
        next(iter(title), None),
        tuple(texts),
        tuple(more),
        next(iter(date), None),
        tuple(year),
        tuple(fields),
        next(iter(doi), None),
        of_references,
    )


def missing(
    header: tuple[str, ...], columns: Columns, noun: str, rows: Sequence[Sequence[object]] = ()
) -> str | None:
    """What is wrong, if the text or a column that the user named is absent.

    Titles alone will do, unless these first rows show that the text is in a column of some other name.
    """
    layout, names = find_layout(header, columns), [*header, *spelt_out(header)]
    whole = columns.text and find_column(names, [columns.text]) is not None
    texts = [] if whole else [name.strip() for name in (columns.text or "").split(",")]
    named = (*texts, columns.id, columns.title, _date(columns)[0])
    seen = squeeze(", ".join(filter(None, header)))[:300] or "none"
    if absent := [name for name in named if name and find_column(names, [name]) is None]:
        return f"wanted a {noun} named {absent[0]}, but saw {seen}"
    if layout.has_text or layout.of_references:
        return None
    unknown = [at for at, name in layout.fields if plain_name(name) not in ROLES]
    if layout.title is not None and not holds_prose([[row[at] for at in unknown] for row in rows]):
        return None
    usual = "text, body, content, abstract or description"
    return f"wanted a {noun} named {usual}, but saw {seen}; name it with --text-column"


def holds_prose(rows: Sequence[Sequence[object]]) -> bool:
    """Whether a third of the rows have a cell that reads as a sentence, and not as a name or a code."""

    def is_prose(cell: object) -> bool:
        words = as_text(cell)[:500].split()
        return len(words) >= 5 and 2 * sum(word[0].islower() for word in words) > len(words)

    return bool(rows) and 3 * sum(any(map(is_prose, row)) for row in rows) >= len(rows)


def dated(documents: Iterable[Document], columns: Columns) -> Iterator[Document]:
    """Make the written dates ISO. Whether 01/02/2024 is in January is learned from the other records."""
    name, order = _date(columns)
    held: list[Document] = []
    for document in documents:
        written = document.date
        if not held and (not written or (_ISO_DAY.fullmatch(written) and parse_date(written) == written)):
            yield document
            continue
        orders = () if order else possible_orders(written or "")
        held.append(document)
        if len(orders) == 1:
            order = orders[0]
        if order or not possible_orders(held[0].date or ""):
            yield from (replace(each, date=parse_date(each.date or "", order)) for each in held)
            held.clear()
        elif len(held) > _MAX_UNDATED:
            break
    if held:
        where = f"line {held[0].line}: " if held[0].line else ""
        raise InputError(
            f"{where}the date {held[0].date} could have its day or its month first; "
            f"say which with --date-column {name}:dmy or {name}:mdy"
        )


def _date(columns: Columns) -> tuple[str, str]:
    """The name of the date column and the order of its parts; either may be empty."""
    given = columns.date or ""
    return (given[:-4], given[-3:].lower()) if given.lower().endswith((":dmy", ":mdy")) else (given, "")
