"""Whether 16 clients of the web API lose anything while `index` runs. `faces.py` times single requests."""

import json
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from benchmarks.common import ROOT, TRECQA, Table, scratch
from trecqa import Collection
from trecqa.trec.topics import read_questions

EXAMPLES = ROOT / "examples"
CLIENTS = [str(number) for number in range(16)]  # each has a topic of its name


class Client(HTTPConnection):
    def __init__(self, url: str) -> None:
        """`url` is the address that `serve` prints."""
        host, token = url.removeprefix("http://").split("/?token=")
        super().__init__(host)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def call(self, operation: str, values: dict) -> bytes:
        if operation == "judge":
            self.request("POST", "/api/judge", json.dumps(values), self.headers)
        else:
            self.request("GET", f"/api/{operation}?{urlencode(values)}", headers=self.headers)
        response = self.getresponse()
        body = response.read()
        if response.status != 200:
            raise OSError(f"{operation} failed: {body!r}")
        return body


@contextmanager
def served(collection: Collection) -> Iterator[str]:
    command = [TRECQA, "serve", "--port", "0", "-i", collection.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def measure(data: Path) -> Table:
    """On the example articles, as the TREC-9 pool is added to them."""
    with Collection(scratch("web")) as examples:
        examples.index(EXAMPLES / "articles")
        for topic in CLIENTS:
            examples.topics.add(topic, "bridges and dams")
        with served(examples) as url:
            return [
                ("Clients", "Requests", "While `index` ran", "Median, ms", "Errors", "Judgements lost"),
                _crowd(examples, url, data / "trec9-qa" / "docs"),
            ]


def _crowd(collection: Collection, url: str, arriving: Path) -> tuple[str, ...]:
    """Each client judges every example once for a topic of its own, and searches, reads and asks between."""
    questions = [question.text for question in read_questions(EXAMPLES / "questions.txt")]
    wanted = {hit.docno: n % 2 for n, hit in enumerate(collection.search("the", k=100).hits)}
    times, errors, overlapped = [], [], []

    def client(topic: str) -> None:
        with closing(Client(url)) as connection:
            for n, (docno, grade) in enumerate(wanted.items()):
                judgement = {"topic": topic, "docno": docno, "relevant": bool(grade)}
                query = {"q": questions[n % len(questions)]}
                finding = "ask" if n == int(topic) else "search"
                for request in [("judge", judgement), (finding, query), ("show", {"docno": docno})]:
                    start = time.perf_counter()
                    try:
                        connection.call(*request)
                        times.append(time.perf_counter() - start)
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
        str(len(CLIENTS)),
        f"{len(overlapped):,}",
        f"{sum(overlapped):,}",
        f"{1000 * median(times):.1f}",
        str(len(errors) + bool(writer.returncode)),
        f"{lost} of {len(CLIENTS) * len(wanted)}",
    )
