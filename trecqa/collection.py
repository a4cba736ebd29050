"""The Python API. Each method imports what it needs, so that opening a collection stays quick."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar

from trecqa.arguments import PathLike, check_fields, checked, convert, takes
from trecqa.errors import InputError, UntaggedError
from trecqa.models.names import Models
from trecqa.options import (
    COUNT,
    END,
    HITS,
    PAGE,
    START,
    AskManyOptions,
    AskOptions,
    Query,
    RankOptions,
    SearchOptions,
    SentenceOptions,
)
from trecqa.readers.document import Columns
from trecqa.snapshot import Snapshot, Snapshots
from trecqa.store.database import Store, locate
from trecqa.store.paths import absolute

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from trecqa.filtering.experiment import FilterRun
    from trecqa.filtering.method import Method, Mode
    from trecqa.filtering.stream import Period
    from trecqa.index.whoosh.opening import WhooshIndex
    from trecqa.ingest.health import Status
    from trecqa.ingest.indexing import Indexed
    from trecqa.ingest.vocabularies import Listed
    from trecqa.qa.answers import Answers
    from trecqa.search.engine import Engine
    from trecqa.search.results import Hit, Results, SentenceHit
    from trecqa.store.documents import StoredDocument
    from trecqa.topics.standing import Topics
    from trecqa.trec.qrels import AnyQrels
    from trecqa.trec.topics import Topic
    from trecqa.viewing.originals import Original
    from trecqa.viewing.parts import Shown

Result = TypeVar("Result")

MAX_EAGER_WORDS = 500_000  # `index` leaves more than this, about a minute's work, to `tag`
MAX_EAGER_EMBEDDING = 100_000  # and more words than this to `embed`: a minute's work on a slow processor


class Collection:
    """A folder with one SQLite file and its index, given by path or by name. Threads may share one."""

    def __init__(self, index: PathLike | None = None, models: Models | None = None) -> None:
        convert("index", index, PathLike | None)  # not to a string, which could be taken for a name
        self.path: Path = locate(index)
        self.models = convert("models", models, Models | None) or Models()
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

    def on_snapshot(self, job: Callable[[Snapshot], Result]) -> Result:
        """Run a job on the latest commit. If it turns out to need every tag, finish tagging and run it again."""
        try:
            with self.snapshot() as snapshot:
                return job(snapshot)
        except UntaggedError:
            if not self.store.writable:
                raise
        self.tag()
        with self.snapshot() as snapshot:
            return job(snapshot)

    @checked
    def whoosh(self, level: Literal["documents", "sentences"] = "documents") -> "WhooshIndex":
        """A read-only Whoosh index, each of whose searchers sees the latest commit."""
        from trecqa.index.commits import folder_of
        from trecqa.index.whoosh.opening import WhooshIndex

        with self.snapshot():  # which fails now if there is no collection
            return WhooshIndex(folder_of(self.store), level)

    # Keeping up

    @checked
    def index(
        self,
        *paths: PathLike,
        defer_tags: bool = False,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        columns: Columns | None = None,
        executor: "Executor | None" = None,
    ) -> "Indexed":
        """Add, update and remove the documents under these paths; with none, under every path given before.

        A path keeps its `include`, `exclude` and `columns` until they are given again.
        """
        from trecqa.ingest import embedding, indexing

        if columns:
            check_fields(columns)
        given = {"include": include, "exclude": exclude, "columns": columns}
        changes = {name: value for name, value in given.items() if value is not None}
        result = indexing.index(self.store, [absolute(path) for path in paths], changes)

        def eagerly(words: int, limit: int) -> bool:
            return bool(words and not defer_tags and (executor or words <= limit))

        if eagerly(waiting := embedding.queue(self.store).words, MAX_EAGER_EMBEDDING):
            self.embed(executor)
        else:
            result = replace(result, unembedded_words=waiting)
        if eagerly(result.untagged_words, MAX_EAGER_WORDS):
            self.tag(executor)
            result = replace(result, untagged_words=0)
        return result

    def embed(self, executor: "Executor | None" = None) -> int:
        """Finish the vectors, on this machine's cores or on an executor's workers. Gives the passages embedded."""
        from concurrent.futures import Executor

        from trecqa.ingest import embedding

        convert("executor", executor, Executor | None)
        return embedding.embed(self.store, self.models.device, executor)

    def embedding_meanwhile(
        self, failed: Callable[[str], object] = lambda reason: None
    ) -> AbstractContextManager[None]:
        """While this is open, a process of the lowest priority embeds whatever lacks vectors, or comes later."""
        from trecqa.ingest.background import embedding_meanwhile

        return embedding_meanwhile(self.store, self.models.device, failed)

    @checked
    def tag(
        self, executor: "Executor | None" = None, again: bool = False, entities: str | None = None
    ) -> int:
        """Finish tagging, on this machine's cores or on an executor's workers. Gives the sentences tagged.

        `entities` chooses what finds names from now on: `model`, `rules` or `both`.
        """
        from concurrent.futures import Executor

        from trecqa.ingest import tagging, vocabularies

        convert("executor", executor, Executor | None)
        if entities:
            vocabularies.choose_recognisers(self.store, entities)
        return tagging.tag(self.store, self.models.pipeline, executor, again)

    @checked
    def remove(self, *paths: PathLike) -> int:
        """Drop the documents under these paths, and stop following them. Gives how many went."""
        from trecqa.ingest import indexing

        return indexing.remove(self.store, [absolute(path) for path in paths])

    def status(self) -> "Status":
        from trecqa.ingest import health

        return health.status(self.store)

    @checked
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

    # Reaching the source

    @checked
    def show(
        self,
        docno: PathLike,
        *,
        section: str | None = None,
        page: Annotated[int, PAGE] | None = None,
        start: Annotated[int, START] | None = None,
        end: Annotated[int, END] | None = None,
    ) -> "Shown":
        """A document as it is stored, or one section, page or range of it, with the outline and the blocks."""
        from trecqa.viewing.parts import shown

        return shown(self._document(docno), section, page, start, end)

    @checked
    def original(self, docno: PathLike) -> "Original":
        """The file that a document was read from, taken out of any archive or message. Close its `file`."""
        from trecqa.viewing.originals import original

        return original(self._document(docno), even_if_changed=True)

    def _document(self, docno: PathLike) -> "StoredDocument":
        with self.snapshot() as snapshot:
            return snapshot.documents([snapshot.resolve(os.fspath(docno))])[0]

    # Filtering

    @checked
    def filter_run(
        self,
        train: "Collection",
        topics: "Sequence[Topic] | PathLike",
        examples: "AnyQrels",
        mode: "Mode",
        feedback: "AnyQrels | None" = None,
        *,
        method: "str | type[Method]" = "default",
        settings: Mapping[str, object] | None = None,
        depth: Annotated[int, COUNT] = 1000,
        explain: bool = False,
        record: Callable[["Period"], object] = lambda period: None,
    ) -> "FilterRun":
        """Filter this collection as a stream. `depth` is the length of a routing run's rankings."""
        from trecqa.filtering.experiment import run_filter
        from trecqa.trec.qrels import as_qrels
        from trecqa.trec.topics import Topic, read_topics

        convert("train", train, Collection)
        topics = read_topics(topics) if isinstance(topics, str | os.PathLike) else topics
        with self.snapshot() as stream, train.snapshot() as known:
            return run_filter(
                stream,
                known,
                convert("topics", topics, Sequence[Topic]),
                as_qrels(examples, "examples"),
                mode,
                None if feedback is None else as_qrels(feedback, "feedback"),
                method=method,
                settings=settings,
                depth=depth,
                explain=explain,
                record=record,
                device=self.models.device,
            )

    @cached_property
    def topics(self) -> "Topics":
        """The standing topics and their inbox."""
        from trecqa.topics.standing import Topics

        return Topics(self.store, self._snapshots, self.models)

    # Vocabularies

    @checked
    def add_vocabulary(self, path: PathLike, name: str | None = None) -> "Listed":
        from trecqa.ingest import vocabularies

        return vocabularies.add(self.store, Path(absolute(path)), name)

    @checked
    def remove_vocabulary(self, name: str) -> None:
        from trecqa.ingest import vocabularies

        vocabularies.remove(self.store, name)

    def vocabularies(self) -> list["Listed"]:
        from trecqa.ingest import vocabularies

        with self.store.reading() as db:
            return vocabularies.listed(db)

    # Answering and searching. A caller gives the fields of `options` as keywords, and `k` also by position.

    @takes(AskOptions)
    def ask(self, question: str, options: AskOptions) -> "Answers":
        from trecqa.qa.asking import Asker

        return self.on_snapshot(lambda snapshot: Asker(snapshot, self.models, options).ask(question))

    @takes(AskManyOptions)
    def ask_many(self, questions: Iterable[str] | Mapping[object, str], options: AskManyOptions) -> Any:
        """The `Answers` to each question, in a list or, if they come by id, in a dictionary.

        `within` gives each question the docnos that it is confined to. A bad question gets a `problem`.
        """
        from trecqa.qa.asking import Asker
        from trecqa.trec.batches import Batch

        batch = Batch.of(questions, options.within, "question")

        def ask(snapshot: Snapshot) -> Any:
            snapshot.check_listed(batch.run)
            return batch.results(Asker(snapshot, self.models, options).ask_all(batch.texts, batch.lists))

        return self.on_snapshot(ask)

    @takes(SearchOptions)
    def search(self, query: Query, options: SearchOptions) -> "Results[Hit]":
        """The best documents for plain words, the query language, or a Whoosh `Query`."""
        with self._engine("documents", options) as engine:
            return engine.documents(query)

    @takes(SearchOptions)
    def search_many(self, queries: Iterable[Query], options: SearchOptions) -> list["Results[Hit]"]:
        with self._engine("documents", options) as engine:
            return [engine.documents(query) for query in queries]

    @takes(RankOptions)
    def rank(self, queries: Iterable[Query] | Mapping[object, Query], options: RankOptions) -> Any:
        """Just the docnos and scores of each query's best documents, in a list or, by id, in a dictionary.

        A text is read as plain words. `within` gives each query the docnos that it is to reorder.
        """
        from trecqa.trec.batches import Batch

        batch = Batch.of(queries, options.within, "query")
        with self._engine("documents", options) as engine:
            engine.snapshot.check_listed(batch.run)
            return batch.results(engine.docnos(batch.texts, batch.lists))

    @takes(SentenceOptions)
    def sentences(self, query: Query, options: SentenceOptions) -> "Results[SentenceHit]":
        """The best sentences, each of which names an entity of every kind in `entities`."""
        return self._sentences([query], options)[0]

    @takes(SentenceOptions)
    def sentences_many(
        self, queries: Iterable[Query], options: SentenceOptions
    ) -> list["Results[SentenceHit]"]:
        return self._sentences(list(queries), options)

    @checked
    def similar(
        self,
        docno: PathLike | None = None,
        k: Annotated[int, COUNT] = HITS,
        *,
        file: PathLike | None = None,
        text: str | None = None,
    ) -> "Results[Hit]":
        """The documents nearest to another, to a file or to a text, scored from 0 to 1."""
        from trecqa.search import similarity
        from trecqa.search.results import Results

        if [docno, file, text].count(None) != 2:
            raise InputError("similar() takes one of a docno, a file and a text")
        with self.snapshot() as snapshot:
            if docno is not None:
                hits = similarity.to_document(snapshot, os.fspath(docno), k)
            elif file is not None:
                hits = similarity.to_file(snapshot, Path(file), k)
            else:
                hits = similarity.to_text(snapshot, text or "", "", k)
        return Results(str(docno or file or "-"), hits)

    @checked
    def export(self, results: "Results[Any]", path: PathLike) -> int:
        """Write the results of a search as CSV, RIS or JSON Lines, by the suffix. Gives the records written."""
        from trecqa.search.exports import export
        from trecqa.search.results import Results

        convert("results", results, Results)
        with self.snapshot() as snapshot:
            return export(snapshot, results, Path(path))

    def _sentences(self, queries: list[Query], options: SentenceOptions) -> list["Results[SentenceHit]"]:
        with self._engine("sentences", options) as engine:
            if not (self.store.writable and any(map(engine.needs_all_tags, queries))):
                return [engine.sentences(query) for query in queries]
        self.tag()
        with self._engine("sentences", options) as engine:
            return [engine.sentences(query) for query in queries]

    @contextmanager
    def _engine(self, level: str, options: SearchOptions) -> Iterator["Engine"]:
        from trecqa.search.engine import Engine

        with self.snapshot() as snapshot:
            yield Engine(snapshot, getattr(snapshot.index, level), self.models, options)
