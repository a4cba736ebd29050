"""Search results on the terminal."""

import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from trecqa.cli.output import cited, marked, note, quoted, say, styled
from trecqa.text.spacing import squeeze
from trecqa.viewing.citations import trail
from trecqa.wording import counted

if TYPE_CHECKING:
    from trecqa.search.results import ConcordanceLine, Count, Results

_CONTEXT = 36  # columns on each side of a match
_BYLINE = 60  # characters


def show(results: "Results[Any]") -> None:
    if results.concordance is not None:
        _show_concordance(results.concordance)
    if results.counts is not None:
        _show_counts(results.counts)
    elif results.concordance is None:
        for rank, hit in enumerate(results.hits, results.offset + 1):
            _show_hit(rank, hit)
    if results.counts:
        note(f"{counted(sum(count.count for count in results.counts), 'time')} in {total(results)}.")
    elif not (results.hits or results.total or results.offset):
        say("Nothing matches.")
    elif results.total is not None:
        tell = say if results.concordance is None else note  # a concordance may be piped
        tell(_position(results))


def total(results: "Results[Any]") -> str:
    noun = "sentence" if any(hasattr(hit, "raw") for hit in results.hits) or results.counts else "result"
    count = counted(results.total or 0, noun)
    return count if results.total_is_exact else f"at most {count}"


def _position(results: "Results[Any]") -> str:
    last = results.offset + len(results.hits)
    if not results.hits:
        return f"No more: the words match {total(results)}."
    beyond = last > (results.total or 0) or any(getattr(hit, "by_meaning", False) for hit in results.hits)
    more = f" For more: --offset {results.next_offset}" if results.next_offset else ""
    among = "; the words match" if beyond else " of"
    return f"{results.offset + 1} to {last}{among} {total(results)}.{more}"


def _show_hit(rank: int, hit: Any) -> None:
    facts = f"  {hit.score:.3f}"
    if getattr(hit, "by_meaning", False):
        facts += "  (by meaning)"
    say(f"{rank:>2}. ", styled(trail(hit), bold=True), styled(facts, dim=True))
    if hasattr(hit, "raw"):
        say("    ", marked(hit.raw, hit.highlights))
    else:
        say(quoted(hit.excerpt, "    "))
        if by := squeeze(hit.fields.get("author") or hit.fields.get("sender", "")):
            shortened = by if len(by) <= _BYLINE else f"{by[:_BYLINE]}…"
            say("    ", styled(f"by {shortened}", dim=True))
    if getattr(hit, "tagged", None):
        say("    tagged:   ", hit.tagged)
        say("    entities: ", "; ".join(f"{entity.text} ({entity.type})" for entity in hit.entities))
    if hit.explanation:
        shares = sorted(hit.explanation.items(), key=lambda share: -share[1])
        say("    ", " + ".join(f"{term} {share:.3f}" for term, share in shares))
    say("    ", cited(hit))
    for copy in hit.copies:
        say("    ", styled(f"also in {copy.source}  {copy.member}".rstrip(), dim=True))


def _show_concordance(lines: Sequence["ConcordanceLine"]) -> None:
    widest = min(max((_width(line.match) for line in lines), default=0), _CONTEXT)
    for line in lines:
        left = _fitted(line.left[::-1], _CONTEXT)[::-1]
        right = _fitted(line.right, _CONTEXT + max(widest - _width(line.match), 0))
        match = styled(line.match, bold=True, fg="yellow")
        say(left, match, right, "  ", styled(line.docno, dim=True))


def _show_counts(counts: Sequence["Count"]) -> None:
    for count in counts:
        say(f"{count.count:>{len(str(counts[0].count))}}  {count.text}")


def _fitted(text: str, columns: int) -> str:
    """Cut or padded to so many columns."""
    text = text[: 2 * columns]
    while _width(text) > columns:
        text = text[:-1]
    return text + " " * (columns - _width(text))


def _width(text: str) -> int:
    """Chinese and Japanese characters take two columns, and accents none."""
    return sum(
        0 if unicodedata.combining(letter) else 1 + (unicodedata.east_asian_width(letter) in "WF")
        for letter in text
    )
