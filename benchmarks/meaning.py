"""Search by meaning: how its constants carry over, what nonsense finds, and its speed beside its peers.

Times are processor seconds, of all threads.
"""

import json
import random
import resource
import string
import time
from itertools import product
from pathlib import Path
from statistics import mean, median

import numpy as np

from benchmarks.common import ROOT, TRECQA, Table, indexed, peer, scratch, texts_of, timed, timed_with_memory
from benchmarks.searching import SETS, average_precision
from trecqa import Collection
from trecqa.index.embedded import Embeddable
from trecqa.models import embedder
from trecqa.store import embeddings
from trecqa.trec.topics import read_questions

WEIGHTS = (0.5, 1, 2, 3)
TIMES = 10
OFF_TOPIC = (
    "banana, mortgage, football, guitar, pizza recipe, divorce lawyer, shoes, xylophone, unicorn, wedding dress, "
    "castle, pirates, chocolate cake, tennis, poetry, kitten, carpet, opera, sandwich, dragon, cowboy hat, "
    "lipstick, furniture, jazz, baptism, umbrella, wizard, trousers, ketchup, ballet"
)


def embedded(folder: Path) -> Collection:
    (collection := indexed(folder)).embed()
    return collection


def measure_held_out(data: Path) -> Table:
    """Each collection's MAP with the settings that do best on the other two."""
    rows = []
    for setting, expand in [("meaning_weight", False), ("meaning_expanded", True)]:
        found = np.empty((len(WEIGHTS), len(SETS)))
        for (row, weight), (column, name) in product(enumerate(WEIGHTS), enumerate(SETS)):
            options = {"expand": expand, "settings": {setting: weight}}
            found[row, column] = average_precision(data / name, embedded(data / name), **options)
        chosen = (found.sum(axis=1, keepdims=True) - found).argmax(axis=0)
        held_out = found[chosen, np.arange(len(SETS))]
        cells = (f"{value:.3f} ({WEIGHTS[at]})" for value, at in zip(held_out, chosen, strict=True))
        rows.append(("With `--expand`" if expand else "The default", *cells, f"{held_out.mean():.3f}"))
    return [("MAP (the weight chosen)", *SETS, "Mean"), *rows]


def measure_nonsense(data: Path) -> Table:
    """Of the queries that match no word, how many get a hit by meaning."""
    chance, rows = random.Random(7), []

    def word() -> str:
        return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 10)))

    letters = [" ".join(word() for _ in range(chance.randint(1, 3))) for _ in range(200)]
    (examples := Collection(scratch("examples"))).index(ROOT / "examples" / "articles", defer_tags=True)
    examples.embed()
    for name, collection in {"examples": examples, **{name: embedded(data / name) for name in SETS}}.items():
        cells = []
        for queries in (letters, OFF_TOPIC.split(", ")):
            by_words = collection.rank(queries, 1, meaning=False)
            unmatched = [query for query, hits in zip(queries, by_words, strict=True) if not hits]
            cells.append(f"{sum(map(bool, collection.rank(unmatched, 1)))} of {len(unmatched)}")
        rows.append((name, *cells))
    return [("Queries with a hit", "Random letters", "Words off the subject"), *rows]


def entries_of(collection: Collection) -> list[embeddings.Entry]:
    with collection.snapshot() as snapshot:
        embeddable, numbers = Embeddable.of(snapshot.index, snapshot.db), range(snapshot.index.documents.size)
        return list(map(embeddable.entry, numbers, snapshot.documents(numbers)))


def measure_embedding(data: Path) -> Table:
    texts = [text for entry in entries_of(indexed(data / "trec9-qa")) for text in entry.texts]
    texts = random.Random(7).sample(texts, 300)
    scratch("texts.json").write_text(json.dumps(texts))
    theirs = float(timed(peer("vectors", "embed", scratch("texts.json"), scratch("theirs.npy")))[1])
    embedder.vectors(["warm"], "cpu")
    start = time.process_time()
    vectors = embedder.vectors(texts, "cpu") / embedder.SCALE
    ours, cosine = time.process_time() - start, np.vecdot(vectors, np.load(scratch("theirs.npy"))).mean()
    return [
        ("Passages a core-second", "sentence-transformers", "Ratio", "Mean cosine of the two vectors"),
        (f"{len(texts) / ours:.1f}", f"{len(texts) / theirs:.1f}", f"{theirs / ours:.2f} ×", f"{cosine:.3f}"),
    ]


def measure_speed(data: Path) -> Table:
    """The pool is not embedded: each passage gets a vector drawn from SciFact's, which takes as long to compare."""
    with embedded(data / "scifact").snapshot() as snapshot, embeddings.reading(snapshot.folder) as stored:
        real = stored.take(Embeddable.of(snapshot.index, snapshot.db).coverage(stored).rows)
    queries = [question.text.rstrip("?") for question in read_questions(data / "trec9-qa" / "questions.txt")]
    texts, columns = texts_of(indexed(data / "trec9-qa")), []
    for copies in (1, TIMES):
        collection, passages = _with_drawn_vectors(texts, copies, real)
        columns.append({"Thousands of passages": len(passages) / 1e3, **_times(collection, queries)})
        if copies == 1:
            scratch("texts.json").write_text(json.dumps(passages))
            scratch("queries.json").write_text(json.dumps(queries[::20]))
            np.save(scratch("vectors.npy"), np.resize(real, (len(passages), real.shape[1])) / embedder.SCALE)
            files = map(scratch, ["texts.json", "vectors.npy", "queries.json"])
            theirs = 1e3 * float(timed(peer("vectors", "search", *files))[1])
    small, large = columns
    return [
        ("", "The pool", f"{TIMES} copies", "Ratio"),
        *((k, f"{small[k]:,.2f}", f"{large[k]:,.2f}", f"{large[k] / small[k]:.2f}") for k in small),
        ("Haystack's hybrid retrieval in memory, ms", f"{theirs:,.0f}", "", ""),
    ]


def _with_drawn_vectors(texts: dict[str, str], copies: int, real: np.ndarray) -> tuple[Collection, list[str]]:
    """Each copy has a title of its own, and so its own vectors."""
    (folder := scratch(f"{copies}-copies")).mkdir()
    for copy in range(copies):
        records = (
            {"id": f"{docno}-{copy}", "title": f"Copy {copy}", "text": t} for docno, t in texts.items()
        )
        (folder / f"{copy}.jsonl").write_text("\n".join(map(json.dumps, records)))
    (collection := Collection(scratch(f"{copies}-index"))).index(folder, defer_tags=True)
    entries = entries_of(collection)
    passages = [text for entry in entries for text in entry.texts]
    drawn = real[np.random.default_rng(7).integers(len(real), size=len(passages))]
    with embeddings.writing(collection.path) as stored:
        stored.add(dict(zip(passages, drawn, strict=True)), entries)
    return collection, passages


def _times(collection: Collection, queries: list[str]) -> dict[str, float]:
    found = {}
    for label, meaning in [("", True), (", without meaning", False)]:
        assert collection.search("river bank", meaning=meaning).meaning == meaning
        start = time.process_time()
        for query in queries[::4]:
            collection.search(query, meaning=meaning)
        found[f"`search` in process{label}, ms"] = 1e3 * (time.process_time() - start) / len(queries[::4])
        flags = ["-i", collection.path, *([] if meaning else ["--no-meaning"])]
        commands = [[TRECQA, "search", query, *flags] for query in queries[:5]]
        found[f"The whole process{label}, seconds"] = median(map(_processor_seconds, commands))
        found[f"Its peak memory{label}, MB"] = mean(timed_with_memory(c)[1] for c in commands[:2])
    return found | {"`embeddings.db`, MB": (collection.path / "embeddings.db").stat().st_size / 1e6}


def _processor_seconds(command: list[object]) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    timed(command)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
