"""Results as an agent reads them: short, cited, and ending in the call that gives more."""

import json
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from trecqa.ingest.health import Status
from trecqa.qa.answers import Answers
from trecqa.search.results import Results, SentenceHit
from trecqa.store.documents import Citation
from trecqa.text.spacing import printable, squeeze
from trecqa.viewing.citations import CHANGED, place, trail
from trecqa.viewing.parts import Section, Shown

MAX_RESULTS = 20
MAX_TEXT = 6000  # characters of a document or an outline in one reply: about 1,500 tokens
_MAX_LINE = 300  # characters of a title with its trail, a path, a note or a field
_MAX_SENTENCE = 500
_NEGLIGIBLE = 0.005  # a confidence that is written as 0%
_MAX_LISTED = 20  # notes, fields or sources
_OF_FILE = ("name", "folder", "type")  # fields that the path shows


def answers(result: Answers) -> str:
    parts = _notes(result.notes)
    if result.suggestion:
        parts.append(line(f"Answering: {result.suggestion}"))
    if not result.confident:
        closest = " The closest passages:" if result.answers else ""
        parts.append(line(f"No confident answer. {result.doubt}") + closest)
    likely = [answer for answer in result.answers[: result.shown] if answer.confidence >= _NEGLIGIBLE]
    for rank, answer in enumerate(likely or result.answers[:1], 1):
        fact = f", answer: {line(answer.answer)}" if answer.form == "span" and result.confident else ""
        head = f"{rank}. {line(trail(answer))} ({answer.confidence:.0%}{fact})"
        parts.append(_result(head, answer.excerpt.text, answer))
    return "\n\n".join(parts)


def hits(results: Results[Any]) -> str:
    parts = _notes(results.notes)
    for rank, hit in enumerate(results.hits, results.offset + 1):
        passage = _around_match(hit) if isinstance(hit, SentenceHit) else hit.excerpt.text
        facts = [hit.date, hit.fields.get("author") or hit.fields.get("sender")]
        facts.append(f"similarity {hit.score:.2f}" if results.total is None else None)
        head = f"{rank}. {line(trail(hit))}"
        if about := line(", ".join(filter(None, facts)), 100):
            head += f" ({about})"
        parts.append(_result(head, passage, hit))
    if not results.hits:
        parts.append("No more." if results.offset else "Nothing matches.")
    elif results.total is not None:
        more = f" For more: offset={results.next_offset}" if results.next_offset else ""
        total = results.total if results.total_is_exact else f"at most {results.total}"
        parts.append(f"The words match {total}.{more}")
    if results.suggestion:
        parts.append(line(f"Did you mean: {results.suggestion}"))
    return "\n\n".join(parts)


def text(shown: Shown) -> str:
    body = shown.text[: _cut(shown.text)]
    end = shown.start + len(body)
    fields = [f"{name}: {value}" for name, value in shown.fields.items() if name not in _OF_FILE]
    if shown.date:
        fields.insert(0, f"date: {shown.date}")
    about = [] if shown.start else _notes(fields)
    extent = f"Characters {shown.start} to {end} of {shown.length}."
    if end < shown.end:
        extent += f" Next: {_call(shown, start=end, end=shown.end if shown.end < shown.length else None)}"
        if shown.outline:
            extent += f" Sections: {_call(shown, outline=True)}"
    return "\n".join([line(trail(shown)), _source(shown), *about, _fenced(body), extent])


def outline(shown: Shown) -> str:
    """Where all of it would be too long, the deepest levels go first."""
    head = [line(trail(shown)), _source(shown)]
    if not shown.outline:
        return "\n".join(
            [*head, f"No headings here. {shown.length} characters, {shown.pages or 'no'} pages."]
        )
    depths = sorted({len(each.section) for each in shown.outline})
    for depth in reversed(depths):
        listed = [each for each in shown.outline if len(each.section) <= depth]
        lines = [_entry(each, depths[0]) for each in listed]
        fitting = bisect_right(list(accumulate(len(each) + 1 for each in lines)), MAX_TEXT)
        if fitting == len(lines) or sum(len(each.section) < depth for each in listed) < 3:
            break
    tail = ["Give `show` a section's name, or the start and end after it."]
    if depth < depths[-1]:
        tail.append("Deeper levels are left out: add outline=true to see those of one section.")
    if fitting < len(lines):
        tail.append(f"Next: {_call(shown, start=listed[fitting].start, end=shown.end, outline=True)}")
    return "\n".join([*head, *lines[:fitting], " ".join(tail)])


def status(found: Status) -> str:
    return "\n".join(
        [
            f"{found.documents} documents from {found.files} files, with {found.sentences} sentences.",
            f"{found.embedded} documents can be found by meaning too, and {found.tagged} sentences are tagged.",
            line(f"Fields: {', '.join(found.fields) or 'none'}", 1000),
            *_notes([f"Source: {source}" for source in found.sources]),
        ]
    )


def line(text: str, most: int = _MAX_LINE) -> str:
    """On one line, so that a document's words cannot pass for a line of ours."""
    text = printable(squeeze(text))
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def _entry(section: Section, top: int) -> str:
    indent, page = "  " * (len(section.section) - top), f"page {section.page}, " if section.page else ""
    return f"> {indent}{line(section.name, 100)} ({page}{section.start}-{section.end})"


def _result(head: str, passage: str, found: Any) -> str:
    return "\n".join(
        [head, _quoted(passage[: 2 * _MAX_SENTENCE]), _source(found), _call(found, start=found.start)]
    )


def _source(citation: Citation) -> str:
    source = f"Source: {', '.join(map(line, place(citation)))}"
    return f"{source}, {CHANGED}" if citation.changed else source


def _call(citation: Citation, **given: object) -> str:
    given = {"docno": citation.docno, **given}
    written = (
        f"{name}={json.dumps(value, ensure_ascii=False)}"
        for name, value in given.items()
        if value is not None
    )
    return f"show({', '.join(written)})"


def _quoted(text: str) -> str:
    return "\n".join(f"> {printable(each)}" for each in text.splitlines() if each.strip())


def _fenced(text: str) -> str:
    """Just as it is stored, in a fence that nothing in it can close."""
    fence = "`" * max((len(run) + 1 for run in re.findall("```+", text)), default=3)
    return f"{fence}\n{printable(text)}\n{fence}"


def _notes(notes: Sequence[str]) -> list[str]:
    lines, more = list(map(line, notes[:_MAX_LISTED])), len(notes) - _MAX_LISTED
    return [*lines, f"And {more} more."] if more > 0 else lines


def _around_match(hit: SentenceHit) -> str:
    first = hit.highlights[0][0] if hit.highlights and len(hit.raw) > _MAX_SENTENCE else 0
    start = max(first - _MAX_SENTENCE // 2, 0)
    end = start + _MAX_SENTENCE
    before, after = "…" if start > 0 else "", "…" if end < len(hit.raw) else ""
    return before + squeeze(hit.raw[start:end]) + after


def _cut(text: str) -> int:
    """Where to stop: after a paragraph, a line, a sentence or a word, if one ends in the second half."""
    if len(text) <= MAX_TEXT:
        return len(text)
    ends = ((text.rfind(gap, MAX_TEXT // 2, MAX_TEXT), gap) for gap in ("\n\n", "\n", ". ", " "))
    return next((at + len(gap) for at, gap in ends if at > 0), MAX_TEXT)
