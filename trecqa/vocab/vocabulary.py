"""A collection's vocabularies, as one commit has them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sqlite_utils import Database

from trecqa.store import concepts as stored
from trecqa.store.meta import setting
from trecqa.text.tags import Entity
from trecqa.vocab.matching import HashedWords, Lexicon, Matches, word_spans

_lexicons: dict[str, dict[str, Lexicon]] = {}  # of the vocabulary that was used last, by its version


@dataclass(frozen=True)
class StoredConcept:
    id: int
    type: str
    name: str
    terms: list[str]  # its name, then its synonyms
    trees: list[str]  # its places in MeSH's tree


class Vocabulary:
    """Terms fall into the groups `mesh`, `phrases` and `names`; a longer match in one hides none in another."""

    def __init__(self, db: Database, version: str) -> None:
        self._db, self._version = db, version
        self._by_id: dict[int, StoredConcept] = {}
        self._named: dict[str, list[StoredConcept]] = {}

    @classmethod
    def of(cls, db: Database) -> "Vocabulary | None":
        version = setting(db, "vocabulary")
        return cls(db, version) if version else None

    @cached_property
    def lexicons(self) -> dict[str, Lexicon]:
        if (found := _lexicons.get(self._version)) is None:
            found = {
                group: Lexicon(
                    np.frombuffer(hashes, "<u8"), np.frombuffer(concepts, "<i4"), np.frombuffer(goes_on, bool)
                )
                for group, hashes, concepts, goes_on in stored.lexicons(self._db)
            }
            _lexicons.clear()
            _lexicons[self._version] = found
        return found

    def find(
        self, texts: Sequence[str], groups: Iterable[str] = ("mesh", "names", "phrases")
    ) -> list[Matches]:
        """The matches of each of these groups that the collection has."""
        wanted = [self.lexicons[group] for group in groups if group in self.lexicons]
        words = HashedWords(texts if wanted else [])
        return [lexicon.find(words) for lexicon in wanted]

    def concepts(self, ids: Iterable[int]) -> list[StoredConcept]:
        ids = list(ids)
        if new := list(set(ids) - self._by_id.keys()):
            for id, kind, name, synonyms, trees in stored.by_ids(self._db, new):
                self._by_id[id] = StoredConcept(
                    id, kind, name, [name, *synonyms.splitlines()], sorted((trees or "").split())
                )
        return [self._by_id[id] for id in ids]

    def named(self, text: str) -> list[StoredConcept]:
        """The concepts of which the whole text is a name."""
        if text not in self._named:
            length = len(word_spans(text))
            self._named[text] = self.concepts(
                int(m.concepts[0]) for m in self.find([text]) if (m.ends - m.starts).tolist() == [length]
            )
        return self._named[text]

    def descendants(self, concept: StoredConcept) -> list[StoredConcept]:
        return self.concepts(sorted(set(self._below(concept))))

    def has_descendants(self, concept: StoredConcept) -> bool:
        return any(self._below(concept))

    def _below(self, concept: StoredConcept) -> Iterator[int]:
        return (id for tree in concept.trees for id in stored.below(self._db, tree))

    @cached_property
    def own_types(self) -> list[str]:
        """The types in the user's own lists."""
        return stored.own_types(self._db) if "names" in self.lexicons else []

    @property
    def types(self) -> list[str]:
        standard = {"mesh": "MESH", "phrases": "PHRASE"}
        return [*(kind for group, kind in standard.items() if group in self.lexicons), *self.own_types]

    def entities(self, sentences: Sequence[str]) -> list[list[Entity]]:
        """Each sentence's concepts, under their preferred names."""
        found: list[list[Entity]] = [[] for _ in sentences]
        spans: dict[int, list[tuple[int, int]]] = {}
        for matches in self.find(sentences):
            places = zip(matches.texts.tolist(), matches.starts.tolist(), matches.ends.tolist(), strict=True)
            for (text, start, end), concept in zip(
                places, self.concepts(matches.concepts.tolist()), strict=True
            ):
                words = spans.get(text) or spans.setdefault(text, word_spans(sentences[text]))
                found[text].append(Entity(concept.type, concept.name, words[start][0], words[end - 1][1]))
        return found
