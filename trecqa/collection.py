"""The Python API. Each method imports what it needs, so that opening a collection stays quick."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from trecqa.models.names import Models
from trecqa.snapshot import Snapshot, Snapshots
from trecqa.store.database import Store, locate
from trecqa.store.paths import absolute, several

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from trecqa.filtering.experiment import FilterRun
    from trecqa.filtering.method import Mode
    from trecqa.ingest.health import Status
    from trecqa.ingest.indexing import Indexed
    from trecqa.ingest.vocabularies import Listed
    from trecqa.qa.answers import Answers
    from trecqa.readers.document import Columns
    from trecqa.search.engine import Engine
    from trecqa.search.results import Hit, Results, SentenceHit
    from trecqa.store.documents import StoredDocument
    from trecqa.topics.standing import Topics
    from trecqa.trec.qrels import Qrels
    from trecqa.trec.topics import Topic

PathLike = str | os.PathLike[str]
MAX_EAGER_WORDS = 500_000  # `index` leaves more than this, about a minute's work, to `tag`


class Collection:
    """A folder with one SQLite file and its index, given by path or by name. Threads may share one."""

    def __init__(self, index: PathLike | None = None, models: Models | None = None) -> None:
        self.path: Path = locate(index)
        self.models = models or Models()
        self.store = Store(self.path)
        self._snapshots = Snapshots(self.store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    def snapshot(self) -> AbstractContextManager[Snapshot]:
        """The latest commit, which stays as it is while it is open."""
        return self._snapshots.latest()

    # Keeping up

    def index(
        self,
        *paths: PathLike,
        defer_tags: bool = False,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        columns: Columns | None = None,
        executor: Executor | None = None,
    ) -> Indexed:
        """Add, update and remove the documents under these paths; with none, under every path given before.

        A path keeps its `include`, `exclude` and `columns` until they are given again.
        """
        from trecqa.ingest import indexing

        given = {
            "include": include,
            "exclude": exclude,
            "columns": columns,
        }
        changes = {name: value for name, value in given.items() if value is not None}
        result = indexing.index(self.store, [absolute(path) for path in paths], changes)
        if (
            defer_tags
            or not result.untagged_words
            or (result.untagged_words > MAX_EAGER_WORDS and not executor)
        ):
            return result
        self.tag(executor)
        return replace(result, untagged_words=0)

    def tag(self, executor: Executor | None = None, again: bool = False, entities: str | None = None) -> int:
        """Finish tagging, on this machine's cores or on an executor's workers. Gives the sentences tagged.

        `entities` chooses what finds names from now on: `model`, `rules` or `both`.
        """
        from trecqa.ingest import tagging, vocabularies

        if entities:
            vocabularies.choose_recognisers(self.store, entities)
        return tagging.tag(self.store, self.models.pipeline, executor, again)

    def remove(self, *paths: PathLike) -> int:
        """Drop the documents under these paths, and stop following them. Gives how many went."""
        from trecqa.ingest import indexing

        return indexing.remove(self.store, [absolute(path) for path in paths])

    def status(self) -> Status:
        from trecqa.ingest import health

        return health.status(self.store)

    def check(self, rebuild: bool = False) -> list[str]:
        """What is wrong with the database or the index, after rebuilding the index if asked."""
        from trecqa.ingest import health

        if rebuild:
            health.rebuild(self.store)
        return health.check(self.store)

    def compact(self) -> None:
        """Give back the space of removed documents, and erase their text from the disk."""
        from trecqa.ingest import health

        health.compact(self.store)

    def show(self, docno: str) -> StoredDocument:
        with self.snapshot() as snapshot:
            return snapshot.documents([snapshot.resolve(docno)])[0]

    # Filtering

    def filter_run(
        self,
        train: Collection,
        topics: Sequence[Topic],
        examples: Qrels,
        mode: Mode,
        feedback: Qrels | None = None,
        **options: Any,
    ) -> FilterRun:
        """Filter this collection as a stream. The options are those of `filtering.experiment.run_filter`."""
        from trecqa.filtering.experiment import run_filter

        with self.snapshot() as stream, train.snapshot() as known:
            return run_filter(
                stream, known, topics, examples, mode, feedback, device=self.models.device, **options
            )

    @cached_property
    def topics(self) -> Topics:
        """The standing topics and their inbox."""
        from trecqa.topics.standing import Topics

        return Topics(self)

    # Vocabularies

    def add_vocabulary(self, path: PathLike, name: str | None = None) -> Listed:
        from trecqa.ingest import vocabularies

        return vocabularies.add(self.store, Path(absolute(path)), name)

    def remove_vocabulary(self, name: str) -> None:
        from trecqa.ingest import vocabularies

        vocabularies.remove(self.store, name)

    def vocabularies(self) -> list[Listed]:
        from trecqa.ingest import vocabularies

        with self.store.reading() as db:
            return vocabularies.listed(db)

    # Answering. The options are the fields of `AskOptions`.

    def ask(self, question: str, k: int = 5, **options: Any) -> Answers:
        from trecqa.qa.asking import Asker, AskOptions

        with self.snapshot() as snapshot:
            return Asker(snapshot, self.models, AskOptions(k, **options)).ask(question)

    def ask_many(
        self, questions: Sequence[str], within: Sequence[Sequence[str]] | None = None, **options: Any
    ) -> list[Answers]:
        """`within` gives each question the docnos that it is confined to. A bad question gets a `problem`."""
        from trecqa.qa.asking import Asker, AskOptions

        with self.snapshot() as snapshot:
            return list(
                Asker(snapshot, self.models, AskOptions(**options)).ask_all(several(questions), within)
            )

    # Searching. The options are the fields of `SearchOptions`.

    def search(self, query: str, k: int = 10, **options: Any) -> Results[Hit]:
        """The best documents for plain words, or for a query in the query language."""
        return self.search_many([query], k, **options)[0]

    def search_many(self, queries: Iterable[str], k: int = 10, **options: Any) -> list[Results[Hit]]:
        with self._engine("documents", k, options) as engine:
            return [engine.documents(query) for query in queries]

    def rank(self, queries: Sequence[str], k: int = 1000, **options: Any) -> list[list[tuple[str, float]]]:
        """For each query, read as plain words, just the docnos and scores of its best documents."""
        with self._engine("documents", k, options) as engine:
            return engine.docnos(several(queries))

    def sentences(self, query: str, k: int = 10, **options: Any) -> Results[SentenceHit]:
        """The best sentences. See `sentences_many` for its own options."""
        return self.sentences_many([query], k, **options)[0]

    def sentences_many(
        self,
        queries: Sequence[str],
        k: int = 10,
        entities: Sequence[str] = (),
        fields: bool = True,
        **options: Any,
    ) -> list[Results[SentenceHit]]:
        """Each hit names an entity of every kind in `entities`. Without `fields`, hits come without their tags."""
        entities = several(entities)
        with self._engine("sentences", k, options) as engine:
            if not (self.store.writable and any(engine.needs_all_tags(query, entities) for query in queries)):
                return [engine.sentences(query, entities, fields) for query in queries]
        self.tag()
        with self._engine("sentences", k, options) as engine:
            return [engine.sentences(query, entities, fields) for query in queries]

    def similar(
        self, docno: str | None = None, k: int = 10, *, file: PathLike | None = None, text: str = ""
    ) -> Results[Hit]:
        """The documents nearest to another, to a file or to a text, scored from 0 to 1."""
        from trecqa.search.engine import similar
        from trecqa.search.results import Results

        with self.snapshot() as snapshot:
            title, number = "", None
            if docno is not None:
                [document] = snapshot.documents([number := snapshot.resolve(docno)])
                text, title = document.text, document.title
            elif file is not None:
                from trecqa.readers.single import read_one

                read = read_one(Path(file))
                text, title = read.text, read.title
            return Results(docno or str(file or "-"), similar(snapshot, text, title, k, number))

    @contextmanager
    def _engine(self, level: str, k: int, options: dict[str, Any]) -> Iterator[Engine]:
        from trecqa.search.engine import Engine, SearchOptions

        with self.snapshot() as snapshot:
            yield Engine(snapshot, getattr(snapshot.index, level), self.models, k, SearchOptions(**options))
