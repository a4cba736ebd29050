"""TREC's and Reuters-21578's SGML, which is not XML: it has bare `&` and `<`, and text between documents."""

import re
from collections.abc import Iterator
from html import unescape

from trecqa.errors import InputError
from trecqa.readers.dates import day, parse_date, printed_day
from trecqa.readers.document import Document, paragraphs
from trecqa.readers.source import Source
from trecqa.text.spacing import squeeze

_TITLES = ("HEADLINE", "HL", "HEAD", "TI", "TITLE", "DOCTITLE")
_DATES = ("DATE", "DATE1", "DD", "DATE_TIME")
_TEXTS = ("DATELINE", "LEADPARA", "LP", "SUMMARY", "TEXT", "CAPTION", "GRAPHIC")
_NOT_TEXT = ("DOCNO", "DOCID", "DOCOLDNO", "DOCHDR", "FILEID", "DESCRIPT", "IN", "CO", "SUBJECT")
_NEWSWIRES = {  # by the letters with which a docno begins
    letters: {"source": f"{letters}; {name}"}
    for letters, name in {
        "AP": "Associated Press",
        "APW": "Associated Press",
        "CR": "Congressional Record",
        "DOE": "Department of Energy",
        "FBIS": "Foreign Broadcast Information Service",
        "FR": "Federal Register",
        "FT": "Financial Times",
        "LA": "Los Angeles Times",
        "NYT": "New York Times",
        "SJMN": "San Jose Mercury News",
        "WSJ": "Wall Street Journal",
        "XIE": "Xinhua",
        "ZF": "Ziff-Davis",
    }.items()
}
_LETTERS = re.compile(r"[A-Z]+(?=\d\w*[-.]\d)")


def _opening(*names: str) -> re.Pattern[str]:
    return re.compile(rf"<({'|'.join(names)})(?: [^<>\n]*)?>", re.IGNORECASE)


_DOC = _opening("DOC")
_DOC_END = re.compile("</DOC>", re.IGNORECASE)
_TREC_ELEMENT = _opening("DOCNO", "CITY", *_TITLES, *_DATES, *_TEXTS)
_OUTSIDE_TEXT = _opening(*_NOT_TEXT, *_TITLES, *_DATES)
_REUTERS = _opening("REUTERS")
_REUTERS_ELEMENT = _opening("DATE", "TEXT")
_REUTERS_TEXT_ELEMENT = _opening("TITLE", "DATELINE", "BODY")

_TAG = re.compile(r"<(?:/?[A-Za-z][\w.]*+(?: [\w ]*+=[^<>\n]*+)?|!--[^<>]*+)>")
_PARAGRAPH_TAG = re.compile(r"</?[Pp]>")
_ENTITY = re.compile(r"&#?\w{1,10};")
_OWN_ENTITIES = {"&hyph;": "-", "&blank;": " ", "&Ggr;": "Γ"}  # not HTML's, or with another meaning there
_INDENT = re.compile(r"\n[ \t]++(?![a-z])")
_SJMN_BREAK = re.compile(r';(?:\s{2,}|(?<=[.?!"];)\s(?=[A-Z("]))')
_FBIS_HEADER = re.compile(r"<F P=10[2-5]>[^<]*</F>|\b(?:Language:(?= *<F)|Article Type:.*|(?:CSO|BFN) *\n)")
_FBIS_START = re.compile(r"\[(?:Text|Excerpts?|Abstract)\] ?")
_DESK_NOTE = re.compile(  # AP gives its notes to editors as headlines too
    r"\s*(?:\$?adv\w*\d|for release|eds?[:.]|with [abp][mc]-|(?:with |ap )?laser(?:photo|graphic)"
    r"|urgent$|bulletin$|an ap extra|from ap |ap weekend|agencies and radio|(?:bc-)?special edition$"
    r"|[-_]*$)",
    re.IGNORECASE,
)
_FT_PREFIX = re.compile(r"^FT \d+ [A-Z]{3} \d+ / ")
_DOCNO_DAY = re.compile(r"(?:AP|WSJ)(\d{6})-")
_SHORT_DAY = re.compile(r"[\s=]*(?:(\d\d)(\d\d)(\d\d)|(\d\d)/(\d\d)/(\d\d))\s*")


def read_trec(source: Source) -> Iterator[Document]:
    for line, record in source.records(_DOC):
        parts, end = _elements(record, _TREC_ELEMENT, line)
        if not (closing := _DOC_END.search(record, end)):
            raise InputError(f"line {line}: <DOC> is never closed")
        if not (docno := parts.get("DOCNO", [""])[0].strip()):
            raise InputError(f"line {line}: the document has no <DOCNO>")
        if docno.startswith("SJMN"):  # its DATELINE is the day of issue, and its CITY the dateline
            parts["DATE"], parts["DATELINE"] = parts.get("DATELINE", []), parts.get("CITY", [])
        texts = [part for name in _TEXTS if name in parts for part in parts[name]]
        if not texts and not docno.startswith(("SJMN", "LA", "FT", "WSJ", "AP")):
            texts = [_without(record[: closing.start()], _OUTSIDE_TEXT, line)]
        if docno.startswith("SJMN"):
            texts = [_SJMN_BREAK.sub("\n\n", text) for text in texts]
        elif docno.startswith("FBIS"):
            texts = [*map(_without_fbis_header, texts)]
        text = paragraphs(map(_prose, texts))
        fields = _NEWSWIRES.get(letters[0], {}) if (letters := _LETTERS.match(docno)) else {}
        yield Document(text, _title(parts), docno, date=_date(docno, parts), line=line, fields=fields)


def read_reuters(source: Source) -> Iterator[Document]:
    for line, record in source.records(_REUTERS):
        parts, _ = _elements(record, _REUTERS_ELEMENT, line)
        number = re.search(r'NEWID="?(\d+)', record)
        if not number or "TEXT" not in parts:
            raise InputError(f"line {line}: the story has no NEWID or no <TEXT>")
        story, _ = _elements(parts["TEXT"][0], _REUTERS_TEXT_ELEMENT, line)
        texts = story.get("DATELINE", []) + story.get("BODY", []) if story else parts["TEXT"]
        written = parts.get("DATE", [""])[0]
        moment = re.search(r"\d+-\w+-\d{4} \d\d:\d\d:\d\d", written[:100])
        date = (parse_date(moment[0]) if moment else None) or printed_day(written)
        text, fields = paragraphs(map(_prose, texts)), {"source": "Reuters"}
        yield Document(text, _title(story), number[1], date=date, line=line, fields=fields)


def _spans(record: str, opening: re.Pattern[str], line: int) -> Iterator[tuple[re.Match[str], int]]:
    """The opening tag of each outermost element that is wanted, and where its closing tag begins."""
    at = 0
    while tag := opening.search(record, at):
        at = record.find(f"</{tag[1]}>", tag.end())
        if at < 0:
            line += record.count("\n", 0, tag.start())
            raise InputError(f"line {line}: <{tag[1]}> is never closed")
        yield tag, at


def _elements(record: str, opening: re.Pattern[str], line: int) -> tuple[dict[str, list[str]], int]:
    """The contents of the wanted elements by name, and where the last one ends."""
    parts: dict[str, list[str]] = {}
    end = 0
    for tag, end in _spans(record, opening, line):
        parts.setdefault(tag[1].upper(), []).append(record[tag.end() : end])
    return parts, end


def _without(record: str, opening: re.Pattern[str], line: int) -> str:
    kept, at = [], 0
    for tag, end in _spans(record, opening, line):
        kept.append(record[at : tag.start()])
        at = end
    return "".join([*kept, record[at:]])


def _without_fbis_header(text: str) -> str:
    end = start.start() if (start := _FBIS_START.search(text)) else 1000
    return _FBIS_HEADER.sub("", text[:end]) + _FBIS_START.sub("", text[end:])


def _prose(text: str) -> str:
    if "<" in text:
        text = _TAG.sub("", _PARAGRAPH_TAG.sub("\n\n", text.replace("\n</P>\n<P>\n", "\n\n")))
    text = _INDENT.sub("\n\n", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: _OWN_ENTITIES.get(entity[0]) or unescape(entity[0]), text)
    return text


def _title(parts: dict[str, list[str]]) -> str:
    for name in _TITLES:
        for title in parts.get(name, ()):
            if name != "HEAD" or not _DESK_NOTE.match(title):
                # The Wall Street Journal's byline follows four dashes.
                return _FT_PREFIX.sub("", squeeze(_prose(title)).partition(" ---- ")[0])
    return ""


def _date(docno: str, parts: dict[str, list[str]]) -> str | None:
    in_docno = _DOCNO_DAY.match(docno)
    written = in_docno[1] if in_docno else next((parts[name][0] for name in _DATES if parts.get(name)), "")
    if not (short := _SHORT_DAY.fullmatch(written)):
        return printed_day(written.strip()[:60])
    year, month, number = map(int, short.group(1, 2, 3) if short[1] else short.group(6, 4, 5))
    return day(year + (1900 if year >= 50 else 2000), month, number)
