"""A web page's title, date and fields: from its head, its JSON-LD and its datelines."""

import re
from collections.abc import Iterator
from operator import itemgetter

from selectolax.lexbor import LexborHTMLParser

from trecqa.readers.boilerplate import enclosing
from trecqa.text.spacing import squeeze

# The names of `meta` elements, without their scheme and separators; for a date, the best first.
_FIELDS = {
    "author": "author authors creator byl",
    "keywords": "keywords keyword newskeywords subject tag",
    "doi": "doi identifier",
    "journal": "journaltitle publicationname",
    "date": """publishedtime datepublished publicationdate publishdate publisheddate published pubdate
        originalpublicationdate dateissued issued date onlinedate datecreated created""",
}
_SCHEME = re.compile(
    r"^(?:og|article|citation|bepress_citation|dc|dcterms|prism|sailthru|parsely)[-.:_]|[-.:_]"
)
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{4,40})"')
_DATED = """time, [itemprop^=date], [class*=date i], [class*=byline i], [class*=publish i], [class*=posted i],
    [id*=lastmod]"""
_DATE_NAME = re.compile(
    r"(?<![a-z])(?:(?:pub|post|entry|article)?date|byline|publish|posted|lastmod)|[a-z]Date|Byline"
)
_PRINTED_DATE = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d?(?:[a-z]{2})? [A-Z][a-z]{2,8}\.?,? \d{4}|[A-Z][a-z]{2,8}\.? \d\d?(?:[a-z]{2})?, \d{4}"
)
_MAX_DATELINE = 200  # characters
_MAX_DATED = 50  # elements that are looked at


def page_metadata(page: LexborHTMLParser) -> Iterator[tuple[str, str]]:
    """Names and values. The dates come in the order in which they are trusted."""
    metas: dict[str, list[str]] = {}
    for meta in page.css("meta[content]"):
        given = meta.attributes
        name = given.get("name") or given.get("property") or given.get("itemprop") or ""
        metas.setdefault(_SCHEME.sub("", name.lower()), []).append(given["content"] or "")
    if title := page.css_first("head > title"):
        yield "title", title.text()
    for field, names in _FIELDS.items():
        values = (value for name in names.split() for value in metas.get(name, ()))
        yield from ((field, value) for value in values if field == "doi" or "://" not in value)
    for script in page.css("script[type='application/ld+json']"):
        yield from (("date", date) for date in _LINKED_DATE.findall(script.text())[:1])
    yield from (("date", date) for _, date in sorted(_shown_dates(page), key=itemgetter(0)))
    yield from (("date", date) for date in metas.get("modifiedtime", ()))


def _shown_dates(page: LexborHTMLParser) -> Iterator[tuple[bool, str]]:
    """Those of datelines, each after whether it is not declared to be the date of publication."""
    for node in page.css(_DATED)[:_MAX_DATED]:
        given = node.attributes
        names = " ".join(given.get(name) or "" for name in ("class", "id", "itemprop"))
        declared = "pubdate" in given or "published" in names.lower()
        # A date in a table, a sidebar or a list of links is that of something else.
        holder = node if node.tag == "td" else enclosing(node, ("aside", "nav", "li", "td"), 6)
        if holder and "itemprop" not in given and (holder.tag != "li" or holder.css_first("a")):
            continue
        is_dateline = node.tag == "time" or _DATE_NAME.search(names)
        if is_dateline and len(text := squeeze(node.text())) <= _MAX_DATELINE:
            for date in (given.get("datetime") or given.get("content") or "", *_PRINTED_DATE.findall(text)):
                yield not declared, date
