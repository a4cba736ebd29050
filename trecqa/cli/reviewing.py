"""`review`: one key a document, through the inbox or a topic's backlog."""

import sys
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import typer

from trecqa.cli.cards import say_delivery, say_progress
from trecqa.cli.inbox import BacklogOption, TopicArgument, note_empty, one_topic
from trecqa.cli.options import IndexOption, open_collection
from trecqa.cli.output import note, say, styled
from trecqa.errors import InputError
from trecqa.text.spacing import squeeze

if TYPE_CHECKING:
    from trecqa.collection import Collection
    from trecqa.topics.records import Card
    from trecqa.topics.standing import Expected

_KEYS = "y yes   n no   s skip   u undo   o open   q quit"
_JUDGED = {"y": True, "n": False}
_SHOWN_WHOLE = 3000  # characters; an abstract is judged on all of its text

Done = list[tuple["Card", str]]  # each card that has been dealt with, and its key


class _Inbox:
    """The cards that were waiting at the start."""

    def __init__(self, collection: "Collection", topic: str | None) -> None:
        self._topics = collection.topics
        self.cards = self._topics.inbox(topic).deliveries

    def show_next(self, done: Done) -> "Card | None":
        if len(done) == len(self.cards):
            return None
        card = self.cards[len(done)]
        say("\n", styled(f"{card.topic}, {len(done) + 1} of {len(self.cards)}", underline=True))
        say_delivery(card)
        return card

    def renew(self, card: "Card") -> None:
        """It has been split, has changed, or was judged elsewhere."""
        docnos, at = {card.docno, *card.duplicates}, self.cards.index(card)
        self.cards[at : at + 1] = [c for c in self._topics.inbox(card.topic).deliveries if c.docno in docnos]


class _Backlog:
    """The best document that is left, each time afresh."""

    def __init__(self, collection: "Collection", topic: str) -> None:
        self._collection, self._topic = collection, topic

    def show_next(self, done: Done) -> "Card | None":
        skipped = [card.docno for card, key in done if key == "s"]
        backlog = self._collection.topics.backlog(self._topic, 1, without=skipped)
        say()
        say_progress(backlog)
        if card := next(iter(backlog.deliveries), None):
            text = squeeze(self._collection.show(card.docno).text)
            short = len(card.snippet) < len(text) <= _SHOWN_WHOLE
            say_delivery(replace(card, snippet=text, highlights=[]) if short else card)
        return card

    def renew(self, card: "Card") -> None:
        """Nothing is kept, so nothing goes stale."""


def review(
    topic: TopicArgument = None, backlog: BacklogOption = False, index: IndexOption = "default"
) -> None:
    """Go through the inbox with one key a document: y, n, s to skip, u to undo, o to read it all, q to quit.

    Each judgement is saved as it is made. A copy that is folded into a card is split off by its number.
    With --backlog, the next document is the best of all that are left, by every judgement so far.
    """
    with open_collection(index) as collection:
        cards = _Backlog(collection, one_topic(collection, topic)) if backlog else _Inbox(collection, topic)
        if isinstance(cards, _Inbox) and not cards.cards:
            return note_empty(topic)
        if not sys.stdin.isatty():
            raise InputError("`review` needs a terminal; a script can use `trecqa inbox` and `trecqa judge`")
        done: Done = []
        with suppress(KeyboardInterrupt, EOFError):
            _review(collection, cards, done)
    keys = [key for _, key in done]
    say(f"\n{keys.count('y'):,} yes, {keys.count('n'):,} no.")


def _review(collection: "Collection", cards: _Inbox | _Backlog, done: Done) -> None:
    topics = collection.topics
    while True:
        card = cards.show_next(done)
        copies = {str(number): copy for number, copy in enumerate(card.folded[:9], 1)} if card else {}
        offered = f"{_KEYS}   {' '.join(copies)} split off" if copies else _KEYS
        say(styled(offered if card else "\nThat was the last. u undo   any other key quits", dim=True))
        key = typer.getchar().lower()
        if key == "u" and done:
            last, pressed = done.pop()
            if pressed in _JUDGED:
                try:
                    said: Expected = "yes" if _JUDGED[pressed] else "no"
                    topics.judge(last.topic, last.docno, None, digest=last.digest, expected=said)
                except InputError as error:
                    note(f"trecqa: {error}")
                    cards.renew(last)
        elif key == "q" or not card:
            return
        elif key == "o":
            say("\n", collection.show(card.docno).text)
        elif key == "s":
            done.append((card, key))
        elif key in _JUDGED or key in copies:
            try:
                if key in _JUDGED:
                    topics.judge(card.topic, card.docno, _JUDGED[key], digest=card.digest, expected="none")
                    done.append((card, key))
                    continue
                topics.split(card.topic, copies[key].docno)
            except InputError as error:
                note(f"trecqa: {error}")
            cards.renew(card)
