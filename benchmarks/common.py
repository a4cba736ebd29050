"""What the benchmarks share: where things are, and how a process is timed."""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from trecqa import Collection
from trecqa.store import documents

ROOT = Path(__file__).parent.parent
PEERS = Path(os.environ.get("TRECQA_PEERS", ROOT / ".peers")) / "bin" / "python"
TRECQA = Path(sys.executable).with_name("trecqa")

Table = list[tuple[str, ...]]  # the header, then the rows


@cache
def _scratch() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory(prefix="trecqa-benchmark-")


def scratch(name: str) -> Path:
    return Path(_scratch().name, name)


@cache
def indexed(folder: Path) -> Collection:
    """A collection of one data set's documents, not tagged."""
    collection = Collection(scratch(folder.name))
    collection.index(folder / "docs", defer_tags=True)
    return collection


def peer(script: str, *arguments: object) -> list[object]:
    return [PEERS, ROOT / "benchmarks" / "peers" / f"{script}.py", *arguments]


def timed(command: list[object]) -> tuple[float, str]:
    """The seconds that a whole process takes, and what it prints."""
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr[-2000:]}")
    return time.perf_counter() - start, done.stdout


def timed_with_memory(command: list[object]) -> tuple[float, float]:
    """Its seconds, and the most megabytes that one of its processes held."""
    wrapper = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    seconds, printed = timed([sys.executable, "-c", wrapper, *command])
    return seconds, int(printed) / (1e6 if sys.platform == "darwin" else 1e3)


@cache
def peer_index(engine: str, folder: Path) -> tuple[float, Path]:
    """The seconds that a peer takes to index a data set, and where its index is."""
    out = Path(tempfile.mkdtemp(dir=scratch("")))
    return timed(peer("engines", "index", engine, folder / "docs", out))[0], out


def texts_of(collection: Collection) -> dict[str, str]:
    """By docno, each title with its text: what a peer is given."""
    with collection.store.reading() as db:
        stored = documents.between(db, 1, documents.last_id(db))
        return {d.docno: f"{d.title}\n\n{d.text}".lstrip("\n") for d in stored}


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
