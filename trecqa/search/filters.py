"""Field filters, taken out of the text of a query, a question or a topic."""

from dataclasses import dataclass, field

import numpy as np

from trecqa.snapshot import Snapshot

CLAUSE = "filter"  # `filter:0` stands in a query for the first of its `clauses`


@dataclass(frozen=True)
class Narrowed:
    """Masks are by document."""

    text: str  # what is left to search for, or to ask
    allowed: np.ndarray | None = None  # by the filters that hold for the whole of it, if there are any
    clauses: list[np.ndarray] = field(default_factory=list)  # those that operators tie to words
    notes: list[str] = field(default_factory=list)  # how anything doubtful was read

    def restored(self, text: str | None) -> str | None:
        """A respelling of `text`, with the filters back in it."""
        return text


def narrow(snapshot: Snapshot, text: str, within: np.ndarray | None = None, query: bool = False) -> Narrowed:
    """`within` are the documents that are allowed already. Only a `query` may have `clauses`."""
    return Narrowed(text, within)
