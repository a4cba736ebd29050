"""Search: quality on three collections beside bm25s, and speed on the TREC-9 pool."""

import json
import re
import sqlite3
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import mean

from benchmarks.common import TRECQA, Table, indexed, peer, peer_index, scratch, texts_of, timed
from trecqa import Collection
from trecqa.text.terms import keywords
from trecqa.trec.qrels import read_qrels
from trecqa.trec.search_measures import score_search
from trecqa.trec.topics import read_questions, read_topics

SETS = ("cacm", "vaswani", "scifact")
SCHEMES = ("lnc.ltc", "ltc.ltc", "Lnu.ltc", "atc.atc", "ntc.ntc", "bnn.bpn", "nnn.nnn")
PEER = "bm25s, with stems"
RUNS = {
    "With meaning (the default)": {},
    "With meaning, --expand": {"expand": True},
    "With meaning, --rerank": {"rerank": True},
    "bm25": {"meaning": False},
    "bm25 --expand": {"meaning": False, "expand": True},
    "bm25 --rerank": {"meaning": False, "rerank": True},
    "bm25:k1=0.9,b=0.4": {"weighting": "bm25:k1=0.9,b=0.4"},
    **{scheme: {"weighting": scheme} for scheme in (*SCHEMES, "pl2", "pl2:c=7", "dfree")},
}


def _topics(folder: Path) -> dict[str, str]:
    qrels = read_qrels(folder / "qrels")
    return {topic.id: topic.text() for topic in read_topics(folder / "topics.tsv") if topic.id in qrels}


def _scored(folder: Path, run: dict[str, dict[str, float]]) -> float:
    return score_search(run, read_qrels(folder / "qrels"), measures=["AP"]).mean["AP"]


def average_precision(folder: Path, collection: Collection, **options: object) -> float:
    topics = _topics(folder)
    rankings = map(dict, collection.rank(list(topics.values()), **options))
    return _scored(folder, dict(zip(topics, rankings, strict=True)))


def measure_quality(data: Path) -> Table:
    found: dict[str, list[float]] = {}
    for folder in (data / name for name in SETS):
        (collection := indexed(folder)).embed()
        scratch("texts.json").write_text(json.dumps(texts_of(collection)))
        scratch("topics.json").write_text(json.dumps(_topics(folder)))
        theirs = json.loads(timed(peer("engines", "rank", scratch("texts.json"), scratch("topics.json")))[1])
        found.setdefault(PEER, []).append(_scored(folder, theirs))
        for label, options in RUNS.items():
            found.setdefault(label, []).append(average_precision(folder, collection, **options))
    return [
        ("MAP", *SETS, "Mean", "Over bm25s's"),
        *(
            (label, *(f"{v:.3f}" for v in [*aps, mean(aps)]), f"{mean(aps) / mean(found[PEER]):.2f}")
            for label, aps in found.items()
        ),
    ]


def measure_speed(data: Path) -> Table:
    """Each engine is warmed on other queries, then meets each timed one once. The best of three trials counts.

    `search` gives snippets and citations, and counts the matches. Of the peers only tantivy makes snippets; it has
    no list of stop words, so it gets each query without them. `rank`, like the others, gives documents and scores.
    """
    folder = data / "trec9-qa"
    asked = [re.sub(r"[^\w ]", " ", question.text) for question in read_questions(folder / "questions.txt")]
    terms = [keywords(question) for question in asked]
    queries = {
        "warm": ["river bank", "old ship"],
        "one": asked,
        "many": asked,
        "keywords": [" ".join(words) for words in terms],
        "phrase": [f'"{a} {b}"' for words in terms for a, b in pairwise(words)],
        "boolean": [
            f"({words[0]} OR {words[1]}) AND {words[2]} NOT year" for words in terms if len(words) > 2
        ],
    }
    scratch("queries.json").write_text(json.dumps(queries))
    path = indexed(folder).path

    def theirs(engine: str) -> dict[str, float]:
        command = peer("engines", "time", engine, peer_index(engine, folder)[1], scratch("queries.json"))
        trials = [json.loads(timed(command)[1]) for _ in range(3)]
        return {kind: min(trial[kind] for trial in trials) for kind in trials[0]}

    def ours(kind: str, job: Callable[[Collection, list[str]], object]) -> float:
        seconds = []
        for _ in range(3):
            with Collection(path) as collection:
                job(collection, [*queries["warm"], '"old ship"'])
                seconds.append(each(lambda: job(collection, queries[kind]), len(queries[kind])))
        return min(seconds)

    def search(collection: Collection, texts: list[str]) -> object:
        return [collection.search(text) for text in texts]

    bm25s, whoosh, tantivy = map(theirs, ["bm25s", "whoosh", "tantivy-snippets"])
    ranked = ours("one", lambda collection, texts: [collection.rank([text], 10) for text in texts])
    sentences = ours(
        "one", lambda collection, texts: [collection.sentences(text, fields=False) for text in texts]
    )
    imports = [sys.executable, "-c", "import numpy, sqlite_utils, typer, whoosh.index, whoosh.qparser"]
    command = [TRECQA, "search", "belize guatemala border", "-i", path]
    many = [ours("many", job) for job in (Collection.search_many, lambda c, texts: c.rank(texts, 10))]
    searched = ours("one", search)
    rows = [
        ("Top 10 documents, one query", searched, ranked, "bm25s", bm25s["one"]),
        ("The same", searched, ranked, "stock Whoosh", whoosh["one"]),
        ("Top 10 documents with snippets", searched, None, "tantivy", tantivy["keywords"]),
        ("Top 10 documents, many queries at once", *many, "bm25s", bm25s["many"]),
        ("Top 10 sentences", sentences, None, "SQLite FTS5", fts5(path, terms)),
        ("Phrases", ours("phrase", search), None, "stock Whoosh", whoosh["phrase"]),
        ("Boolean queries", ours("boolean", search), None, "stock Whoosh", whoosh["boolean"]),
        ("`trecqa search`, the whole process", best(command), None, "importing its libraries", best(imports)),
    ]

    def beside(seconds: float | None, other: float) -> str:
        return f"{seconds * 1e3:.3g} ms ({other / seconds:.2f} ×)" if seconds else ""

    return [
        ("Job, by words alone", "`search` (speed ratio)", "`rank` (speed ratio)", "Peer", "Its time"),
        *((job, beside(a, c), beside(b, c), name, f"{c * 1e3:.3g} ms") for job, a, b, name, c in rows),
    ]


def each(job: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    job()
    return (time.perf_counter() - start) / count


def best(command: list[object]) -> float:
    return min(timed(command)[0] for _ in range(7))


def fts5(path: Path, terms: list[list[str]]) -> float:
    """The same sentences and the same words, without stop words."""
    db = sqlite3.connect(":memory:")
    db.execute("ATTACH ? AS ours", [str(path / "trecqa.db")])
    db.execute("CREATE VIRTUAL TABLE fts USING fts5(raw, tokenize = 'porter unicode61')")
    db.execute("INSERT INTO fts SELECT raw FROM ours.sentences")
    queries = [" OR ".join(f'"{word}"' for word in words) for words in terms]
    select = "SELECT raw FROM fts WHERE fts MATCH ? ORDER BY rank LIMIT 10"
    return min(
        each(lambda: [db.execute(select, [q]).fetchall() for q in queries], len(queries)) for _ in range(3)
    )
