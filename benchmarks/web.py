"""What a request costs over the same call in Python, and whether 16 clients beside `index` lose anything."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from benchmarks.common import ROOT, TRECQA, Table, indexed, scratch
from trecqa import Collection
from trecqa.trec.topics import read_questions

EXAMPLES = ROOT / "examples"
QUESTIONS = 20
CLIENTS = [str(number) for number in range(16)]  # each has a topic of its name


class Client(HTTPConnection):
    def __init__(self, url: str) -> None:
        """`url` is the address that `serve` prints."""
        host, token = url.removeprefix("http://").split("/?token=")
        super().__init__(host)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}


def measure(data: Path) -> Table:
    """Times are medians over one open connection, to a server in another process."""
    rows: Table = [
        (
            "Collection",
            "Request",
            "Python, ms",
            "Web, ms",
            "Over 1.2 × Python, ms",
            "Errors",
            "Judgements lost",
        )
    ]
    pool = data / "trec9-qa"
    with Collection(scratch("web")) as examples:
        examples.index(EXAMPLES / "articles")
        for topic in ["timed", *CLIENTS]:
            examples.topics.add(topic, "bridges and dams")
        with served(examples) as url:
            rows += _costs("examples", examples, url, EXAMPLES / "questions.txt")
            rows.append(_crowd(examples, url, pool / "docs"))
    with served(indexed(pool)) as url:
        rows += _costs(pool.name, indexed(pool), url, pool / "questions.txt")
    return rows


@contextmanager
def served(collection: Collection) -> Iterator[str]:
    command = [TRECQA, "serve", "--port", "0", "-i", collection.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def _request(connection: Client, operation: str, values: dict) -> None:
    if operation == "judge":
        connection.request("POST", "/api/judge", json.dumps(values), connection.headers)
    else:
        connection.request("GET", f"/api/{operation}?{urlencode(values)}", headers=connection.headers)
    response = connection.getresponse()
    body = response.read()
    if response.status != 200:
        raise OSError(f"{operation} failed: {body!r}")


def _milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start)


def _questions(path: Path) -> list[str]:
    return [question.text for question in read_questions(path)][:QUESTIONS]


def _costs(name: str, collection: Collection, url: str, path: Path) -> Table:
    queries = [{"q": question} for question in _questions(path)]
    docnos = [{"docno": collection.search(query["q"]).hits[0].docno} for query in queries]
    work: dict[str, tuple[Callable[..., object], Sequence[dict]]] = {
        "ask": (collection.ask, queries),
        "search": (collection.search, queries),
        "sentences": (collection.sentences, queries),
        "similar": (collection.similar, docnos),
        "show": (collection.show, docnos),
    }
    if collection.topics.list().topics:
        work["judge"] = (
            collection.topics.judge,
            [{"topic": "timed", **docno, "relevant": True} for docno in docnos],
        )
    rows: Table = []
    with closing(Client(url)) as connection:
        for operation, (call, inputs) in work.items():
            # The two take turns, so that both meet the same noise. The first pass only warms them.
            for _ in range(2):
                pairs = [
                    (
                        _milliseconds(call, *values.values()),
                        _milliseconds(_request, connection, operation, values),
                    )
                    for values in inputs
                ]
            python, web = map(median, zip(*pairs, strict=True))
            rows.append(
                (name, operation, f"{python:.1f}", f"{web:.1f}", f"{web - 1.2 * python:+.1f}", "", "")
            )
    return rows


def _crowd(collection: Collection, url: str, arriving: Path) -> tuple[str, ...]:
    """Each client judges every example once for a topic of its own, and searches, reads and asks between."""
    questions = _questions(EXAMPLES / "questions.txt")
    wanted = {hit.docno: n % 2 for n, hit in enumerate(collection.search("the", k=100).hits)}
    times, errors, overlapped = [], [], []

    def client(topic: str) -> None:
        with closing(Client(url)) as connection:
            for n, (docno, grade) in enumerate(wanted.items()):
                judgement = {"topic": topic, "docno": docno, "relevant": bool(grade)}
                query = {"q": questions[n % len(questions)]}
                finding = "ask" if n == int(topic) else "search"
                for request in [("judge", judgement), (finding, query), ("show", {"docno": docno})]:
                    try:
                        times.append(_milliseconds(_request, connection, *request))
                    except OSError as error:
                        errors.append(error)
                        connection.close()
                    overlapped.append(writer.poll() is None)

    command = [TRECQA, "index", arriving, "--defer-tags", "-i", collection.path]
    quiet = subprocess.DEVNULL
    with (
        subprocess.Popen(command, stdout=quiet, stderr=quiet) as writer,
        ThreadPoolExecutor(len(CLIENTS)) as clients,
    ):
        list(clients.map(client, CLIENTS))
    kept = collection.topics.judgements()
    lost = sum(kept[topic].get(docno) != grade for topic in CLIENTS for docno, grade in wanted.items())
    return (
        "examples, as trec9-qa is added",
        f"{len(overlapped):,} from {len(CLIENTS)} clients, {sum(overlapped):,} of them while `index` ran",
        "",
        f"{median(times):.1f}",
        "",
        str(len(errors) + bool(writer.returncode)),
        f"{lost} of {len(CLIENTS) * len(wanted)}",
    )
