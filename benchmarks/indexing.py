"""Indexing, tagging and keeping up with a folder."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.common import TRECQA, Table, folder_bytes, indexed, peer_index, scratch, texts_of, timed
from trecqa import Collection
from trecqa.models import tagger
from trecqa.models.names import PIPELINE
from trecqa.parallel import cores

SAMPLE_FILES = 10  # of the pool's 199, for the jobs that would take minutes on all
SPACY = """
import json, os, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import spacy, thinc.api
pipeline, texts, processes, batch, products = sys.argv[1:]
thinc.api.set_current_ops(thinc.api.NumpyOps(use_blis=products == "BLIS"))
nlp = spacy.load(pipeline, exclude=["parser", "senter", "lemmatizer", "attribute_ruler"])
for doc in nlp.pipe(json.load(open(texts)), n_process=int(processes), batch_size=int(batch)): pass
"""


def measure_indexing(data: Path) -> Table:
    """Whole processes, each reading the files itself. The best of three, but for stock Whoosh."""
    folder, seconds = data / "trec9-qa", []
    for trial in range(3):
        seconds.append(
            timed([TRECQA, "index", folder / "docs", "--defer-tags", "-i", scratch(f"trial{trial}")])[0]
        )
    peers = {
        name: min(peer_index.__wrapped__(name, folder)[0] for _ in range(3)) for name in ("bm25s", "tantivy")
    }
    peers["stock Whoosh"] = peer_index("whoosh", folder)[0]
    return [
        ("The trec9-qa pool", "Seconds", "trecqa's speed ratio"),
        ("`trecqa index --defer-tags`: no tags, no vectors", f"{min(seconds):.2f}", ""),
        *((name, f"{theirs:.2f}", f"{theirs / min(seconds):.2f} ×") for name, theirs in peers.items()),
    ]


def _sample(data: Path) -> list[Path]:
    return sorted((data / "trec9-qa" / "docs").iterdir())[:SAMPLE_FILES]


def measure_with_tags_and_vectors(data: Path) -> Table:
    """Whole processes on the first files of the pool: what `measure_indexing` leaves out."""
    folder = scratch("complete")
    first, printed = timed([TRECQA, "index", *_sample(data), "--defer-tags", "--json", "-i", folder])
    words = json.loads(printed)["untagged_words"]
    steps = {"`index --defer-tags`": first}
    steps |= {f"then `{command}`": timed([TRECQA, command, "-i", folder])[0] for command in ("embed", "tag")}
    steps["In all, with tags and vectors"] = sum(steps.values())
    return [
        (f"{words:,} words", "Seconds", "Words a second"),
        *((step, f"{taken:.1f}", f"{words / taken:,.0f}") for step, taken in steps.items()),
    ]


def measure_tagging(data: Path) -> Table:
    """Whole processes on the first files of the pool. spaCy has our components, and as many processes."""
    with Collection(scratch("tagging")) as collection:
        words = collection.index(*_sample(data), defer_tags=True).untagged_words
        with collection.snapshot() as snapshot:
            documents = snapshot.documents(snapshot.stream_order())
    sentences = [d.text[start:end] for d in documents for start, end in d.bounds]
    inputs = {
        "the same sentences": (sentences, 64, "BLIS"),
        "the same sentences, with `use_blis=False`": (sentences, 64, "NumPy"),
        "whole documents": ([d.text for d in documents], 4, "BLIS"),
    }
    ours = timed([TRECQA, "tag", "-i", collection.path])[0]
    rows: Table = [(f"{words:,} words", "Words a second", "trecqa's speed ratio")]
    rows.append(("`trecqa tag`", f"{words / ours:,.0f}", ""))
    for label, (texts, batch, products) in inputs.items():
        (file := scratch("texts.json")).write_text(json.dumps(texts))
        theirs, _ = timed(
            [sys.executable, "-c", SPACY, tagger.fetch(PIPELINE), file, cores(), batch, products]
        )
        rows.append((f"spaCy's `nlp.pipe` on {label}", f"{words / theirs:,.0f}", f"{theirs / ours:.2f} ×"))
    return rows


def measure_keeping_up(data: Path) -> Table:
    """In process, on files made from the pool's texts."""
    texts = list(texts_of(indexed(data / "trec9-qa")).values())

    def write(folder: Path, number: int) -> Path:
        (path := folder / str(number % 200) / f"{number}.txt").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(texts[number % len(texts)][number // len(texts) * 9 :][:1500])
        return path

    def filled(name: str, files: int) -> Collection:
        for number in range(files):
            write(scratch(name), number)
        collection = Collection(scratch(f"{name}-index"))
        collection.index(scratch(name), defer_tags=True)
        return collection

    def walk() -> object:
        return [
            os.stat(os.path.join(top, name)) for top, _, names in os.walk(scratch("large")) for name in names
        ]

    def add_one(collection: Collection, name: str) -> float:
        paths = iter([write(scratch(name), number) for number in range(30_000, 30_015)])
        return seconds(lambda: collection.index(next(paths), defer_tags=True), 15)

    large, small, grown = filled("large", 20_000), filled("small", 50), filled("grown", 2000)
    rows = [
        (
            "Refreshing 20,000 unchanged files, against a walk with `stat`",
            seconds(lambda: large.index(defer_tags=True)),
            seconds(walk),
        ),
        (
            "Adding a file to 20,000, against adding it to 50",
            add_one(large, "large"),
            add_one(small, "small"),
        ),
    ]
    for update in range(1000):  # half add a file, half change one
        path = write(scratch("grown"), 2000 + update if update % 2 else update)
        path.write_text(f"{path.read_text()} Updated.")
        grown.index(path, defer_tags=True)
    once = Collection(scratch("once"))
    once.index(scratch("grown"), defer_tags=True)
    queries = [" ".join(text.split()[5:9]).lower() for text in texts[:200]]
    searches = [
        seconds(lambda c=collection: c.search_many(queries)) / len(queries) for collection in (grown, once)
    ]
    rows.append(("A search after 1,000 updates, against one after one build", *searches))
    for collection in (large, small, grown, once):
        collection.close()
    sizes = folder_bytes(grown.path), folder_bytes(once.path)
    return [
        ("Job", "Cost", "Against", "Ratio"),
        *((job, f"{a * 1e3:.3g} ms", f"{b * 1e3:.3g} ms", f"{a / b:.2f}") for job, a, b in rows),
        (
            "The folder's size, likewise",
            *(f"{size / 1e6:.1f} MB" for size in sizes),
            f"{sizes[0] / sizes[1]:.2f}",
        ),
    ]


def seconds(job: Callable[[], object], times: int = 5) -> float:
    found = []
    for _ in range(times):
        start = time.perf_counter()
        job()
        found.append(time.perf_counter() - start)
    return median(found)
