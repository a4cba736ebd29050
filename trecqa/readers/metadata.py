"""What a file says about itself, in front matter, a page's head or an office file's properties."""

from collections.abc import Iterable
from dataclasses import replace

from trecqa.readers.dates import parse_date
from trecqa.readers.document import Document
from trecqa.readers.fields import as_fields, bare_doi, keyword_list
from trecqa.text.spacing import squeeze

_SYNONYMS = {"authors": "author", "keyword": "keywords"}


def with_metadata(document: Document, pairs: Iterable[tuple[str, str]]) -> Document:
    """A whole file with these fields. The first `title` and the first `date` that is one become its own."""
    values: dict[str, list[str]] = {}
    for name, value in pairs:
        name = _SYNONYMS.get(name.lower(), name.lower())
        parts = keyword_list(value) if name == "keywords" else [bare_doi(value) if name == "doi" else value]
        values.setdefault(name, []).extend(map(squeeze, parts))
    title = next(filter(None, values.pop("title", ())), document.title)
    date = next(filter(None, map(parse_date, values.pop("date", ()))), None)
    return replace(document, title=title, date=date, fields=as_fields(**values), whole_file=True)
