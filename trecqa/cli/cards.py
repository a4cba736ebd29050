"""How a topic's cards, and its progress through a backlog, look in a terminal."""

from bisect import bisect_right
from typing import TYPE_CHECKING

from trecqa.cli.output import linked, marked, say, styled

if TYPE_CHECKING:
    from trecqa.topics.records import Backlog, Card

_BARS = "▁▂▃▄▅▆▇█"
_WIDTH = 24  # bars in the plot


def say_delivery(delivery: "Card") -> None:
    say(f"\n{delivery.score:.2f}  ", styled(delivery.title or delivery.docno, bold=True))
    if delivery.snippet:
        say("      ", marked(delivery.snippet, delivery.highlights))
    say("      ", styled(f"It {delivery.reason}", dim=True))
    facts = "".join(f"{fact}  " for fact in (delivery.docno, delivery.date) if fact)
    say("      ", styled(facts, dim=True), styled(linked(delivery.source, delivery), dim=True))
    for number, copy in enumerate(delivery.folded, 1):
        say(f"      Copy {number}: ", f"{copy.title}  " if copy.title else "", styled(copy.docno, dim=True))


def say_progress(backlog: "Backlog") -> None:
    counts = f"read {backlog.read:,} of {backlog.read + backlog.unread:,}, found {backlog.found:,}"
    say(styled(f"{backlog.topic}: {counts}", underline=True), _plot(backlog))
    say(styled(backlog.advice, bold=backlog.stop))


def _plot(backlog: "Backlog") -> str:
    """The relevant documents found against those read."""
    if not backlog.found or backlog.read < len(_BARS):
        return ""
    width = min(_WIDTH, backlog.read)
    found = (bisect_right(backlog.found_at, backlog.read * step / width) for step in range(1, width + 1))
    return "  " + "".join(_BARS[(len(_BARS) - 1) * count // backlog.found] for count in found)
