"""Topics and questions: TREC's tagged files, SMART queries, JSON, tables, or one a line."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from trecqa.arguments import PathLike, as_path
from trecqa.errors import InputError
from trecqa.files import read_text
from trecqa.text.spacing import squeeze
from trecqa.trec.tables import HEADINGS, bad_line, heading, lines_of, parse_table

FIELDS = ("title", "description", "narrative")

_TOP = re.compile(r"<(top|topic)(\s[^<>]*)?>", re.IGNORECASE)
_TAG = re.compile(r"<(/?[a-z]+)(?:\s+\w+=[^<>]*)?>", re.IGNORECASE)
_LABEL = re.compile(r"^\s*(number|topic|title|description|narrative)\s*:", re.IGNORECASE)
_SMART_QUERY = re.compile(r"^\.I(?:[ \t]+(\S+))?[ \t]*$", re.IGNORECASE | re.MULTILINE)
_SMART_FIELD = re.compile(r"^\.([A-Z])[ \t]*$", re.IGNORECASE | re.MULTILINE)
_NUMBERED = re.compile(r'\s*"?[A-Za-z_-]*\d[\w-]*"?\s*[;,|]|\s*\d+[.):]?(\s|$)')
_HEADED = [("topic", *FIELDS), ("topic", "description"), ("title",)]


@dataclass(frozen=True)
class Topic:
    id: str
    title: str
    description: str = ""
    narrative: str = ""

    def text(self, fields: Sequence[str] = ("title",)) -> str:
        """The parts asked for or, when they are empty, the parts that the topic has."""
        if unknown := [field for field in fields if field not in FIELDS]:
            raise InputError(f"a topic has no field {unknown[0]!r}; choose among {', '.join(FIELDS)}")
        return self._joined(fields) or self._joined(FIELDS)

    def _joined(self, fields: Sequence[str]) -> str:
        return " ".join(filter(None, (getattr(self, field) for field in fields)))


@dataclass(frozen=True)
class NumberedQuestion:
    id: str
    text: str


def read_topics(path: PathLike) -> list[Topic]:
    path = as_path(path)
    topics: dict[str, Topic] = {}
    for line, (topic, *parts) in _records(path, read_text(path)):
        if len(topic.split()) != 1:
            raise bad_line(path, line, f"expected an id of one word, found {topic[:40]!r}")
        if (topic := topic.strip()) in topics:
            raise bad_line(path, line, f"the id {topic} is used twice")
        topics[topic] = Topic(topic, *map(squeeze, parts))
    if not topics:
        raise InputError(f"{path} holds no topics or questions")
    return list(topics.values())


def read_questions(path: PathLike) -> list[NumberedQuestion]:
    """The questions of a file, empty ones included."""
    return [NumberedQuestion(topic.id, topic.text()) for topic in read_topics(path)]


def plain_number(topic: str) -> str:
    """Early topics and SMART queries are numbered 051 where their qrels say 51."""
    return (topic.lstrip("0") or "0") if topic.isdigit() else topic


Records = Iterator[tuple[int, Sequence[str]]]  # a line number; the id, then the parts in FIELDS


def _records(path: Path, text: str) -> Records:
    if re.match(r'\s*(\{|\[\s*[{"\]])', bare := "\n".join(lines_of(text))):
        return _json(path, bare)
    if _TOP.search(text):
        return _tagged(path, text)
    if re.search("<num>", text, re.IGNORECASE):
        raise InputError(f"{path} has a <num> but no <top>: each topic stands between <top> and </top>")
    if _SMART_QUERY.search(text):
        return _smart(text)
    return _rows(path, text)


def _split_at(text: str, opening: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str], str]]:
    """Each match of `opening`, with its line number and the text from there to the next."""
    matches = list(opening.finditer(text))
    line, counted = 1, 0
    for match, end in zip(matches, [*(m.start() for m in matches[1:]), len(text)], strict=False):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        yield line, match, text[match.end() : end]


def _tagged(path: Path, text: str) -> Records:
    for line, top, body in _split_at(text, _TOP):
        tags = [(tag[1].lower(), _LABEL.sub("", content)) for _, tag, content in _split_at(body, _TAG)]
        if sum(name == "num" for name, _ in tags) > 1:
            raise bad_line(path, line, "this topic has two <num> tags; is a <top> missing?")
        named = dict(tags)
        attribute = re.search(r"""\b(?:number|id)=["']?([^\s"']+)""", top[2] or "", re.IGNORECASE)
        if not (topic := named.get("num", attribute[1] if attribute else "").strip()):
            raise bad_line(path, line, "this topic has no <num>")
        yield line, [plain_number(topic), *map(_unescaped, _parts(named))]


def _unescaped(text: str) -> str:
    """`html.unescape` fails on a character's number of thousands of digits."""
    return html.unescape(re.sub(r"&(?=#\d{100})", "&amp;", text))


def _smart(text: str) -> Records:
    for line, query, body in _split_at(text, _SMART_QUERY):
        # .A and .N say who wrote the papers sought and who asked.
        parts = [part for _, field, part in _split_at(body, _SMART_FIELD) if field[1].upper() in "TW"]
        yield line, [plain_number(query[1] or ""), " ".join(parts)]


def _json(path: Path, text: str) -> Records:
    for place, (line, value) in enumerate(_json_values(path, text), 1):
        record = value if isinstance(value, dict) else {"text": value} if isinstance(value, str) else {}
        named = {heading(key): "" if cell is None else str(cell) for key, cell in record.items()}
        if not any(word in named for field in FIELDS for word in HEADINGS[field].split()):
            seen = ", ".join(record)[:80] or "none"
            raise bad_line(path, line, f"expected a field question, query, text or title; found {seen}")
        parts = _parts(named)
        ids = (named[word] for word in HEADINGS["topic"].split() if word in named)
        yield line, [next((topic for topic in ids if topic != parts[0]), str(place)), *parts]


def _json_values(path: Path, text: str) -> Iterator[tuple[int, object]]:
    """The items of one JSON array, or the values of JSON Lines."""
    is_array = text.lstrip().startswith("[")
    for line, source in enumerate([text] if is_array else text.split("\n"), 1):
        try:
            values = json.loads(source if is_array else f"[{source}]")
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large or too deep")
            raise bad_line(path, line + getattr(error, "lineno", 1) - 1, f"not JSON: {cause}") from error
        yield from ((line, value) for value in values)


def _parts(named: dict[str, str]) -> list[str]:
    return [next(filter(None, map(named.get, HEADINGS[field].split())), "") for field in FIELDS]


def _rows(path: Path, text: str) -> Records:
    """A table of ids and texts; failing that, one text a line, numbered from 1."""
    table = parse_table(path, text, [("topic", "title")], headed=_HEADED, hashtags=True)
    lines = [(number, line) for number, line in enumerate(lines_of(text), 1) if line]
    if table.has_header:
        for place, (number, (topic, *parts)) in enumerate(table.columns("topic", *FIELDS), 1):
            yield number, [topic or str(place), *parts]
    elif sum("\t" in line.strip() or bool(_NUMBERED.match(line)) for _, line in lines) > len(lines) / 2:
        for number, (topic, rest) in table.columns("topic", "title"):
            if table.separator == " " and not _NUMBERED.match(table.lines[number - 1]):
                raise bad_line(path, number, f"expected an id, as on the other lines; found {topic[:40]!r}")
            yield number, [re.sub(r"^(\d+)[.):]$", r"\1", topic), *rest.split("\t")[: len(FIELDS)]]
    else:
        yield from ((number, [str(place), line]) for place, (number, line) in enumerate(lines, 1))
