"""Many queries or questions in one call. Given by id, as in a file of topics, their results make a run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from trecqa.errors import InputError
from trecqa.options import Lists


@dataclass(frozen=True)
class Batch:
    ids: list[object] | None
    texts: list[Any]
    lists: list[list[str]] | None  # for each text, the docnos that it is confined to

    @classmethod
    def of(cls, given: Iterable[Any], within: Lists, noun: str) -> "Batch":
        ids = list(given) if isinstance(given, Mapping) else None
        texts = list(given.values() if isinstance(given, Mapping) else given)
        if isinstance(within, Mapping):
            return cls(ids, texts, _by_id(within, ids, noun))
        lists = None if within is None else list(map(list, within))
        if lists is not None and len(lists) != len(texts):
            raise InputError(f"within needs one list for each {noun}: {len(texts)}, not {len(lists)}")
        return cls(ids, texts, lists)

    @property
    def run(self) -> list[list[str]]:
        """The lists, if the texts came by id: then they are another system's run."""
        return self.lists if self.lists and self.ids else []

    def results(self, each: Iterable[Any]) -> Any:
        return list(each) if self.ids is None else dict(zip(self.ids, each, strict=True))


def _by_id(within: Mapping[object, Any], ids: list[object] | None, noun: str) -> list[list[str]]:
    from trecqa.trec.scores import align

    names = list(map(str, ids or ()))
    lists = align({str(id): listed for id, listed in within.items()}, names)
    if lists.keys().isdisjoint(names):
        raise InputError(
            f"within goes by id, and no {noun} has one of its ids; give a dictionary of texts by id"
        )
    return [_best_first(lists.get(name, ())) for name in names]


def _best_first(listed: Any) -> list[str]:
    """The docnos of one topic's scores, ranking or plain list."""
    from trecqa.trec.runs import ranked

    if isinstance(listed, str):
        raise InputError(f"within must give each id a list of docnos, not {listed[:40]!r}")
    if isinstance(listed, Mapping):
        return ranked(listed)
    return [str(each[0] if isinstance(each, tuple) else each) for each in listed]
