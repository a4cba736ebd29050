"""`index --defer-tags` on the files that people keep, each whole process beside its goal."""

import gzip
import os
import shutil
from pathlib import Path

from benchmarks.common import (
    PEERS,
    TRECQA,
    Table,
    folder_bytes,
    indexed,
    scratch,
    texts_of,
    timed,
    timed_with_memory,
)
from benchmarks.questions import question_set
from trecqa.store import documents

COPIES = 10
LARGE_BYTES = 125_000_000
MARKITDOWN = """
import pathlib, sys, markitdown
converter = markitdown.MarkItDown()
for file in pathlib.Path(sys.argv[1]).rglob("*.*"): converter.convert(file)
"""
SLIDES = """
import sys, pptx
deck = pptx.Presentation()
for text in sys.argv[2:]:
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = text[:40], text.replace(". ", ".\\n")
deck.save(sys.argv[1])
"""


def measure(data: Path) -> Table:
    """CPU time counts the parser processes too. With several cores it is more than the wall time."""
    pool = data / "trec9-qa" / "docs"
    texts = list(texts_of(indexed(pool.parent)).values())
    markdown, html = _copied("markdown", _files(data, "aws-qa")), _files(data, "postgresql")
    slides = scratch("slides")
    slides.mkdir()
    timed([PEERS, "-c", SLIDES, slides / "a.pptx", *(" ".join(text.split()[:60]) for text in texts[:30])])
    mixed = _copied("mixed", slides, *(data / "formats" / kind for kind in ("pdf", "docx", "html")))
    unpacked = sum(len(gzip.decompress(file.read_bytes())) for file in pool.iterdir())
    by_byte = [seconds / unpacked for seconds in _seconds(_index(pool))]

    def row(job: str, goal: str, folder: Path, against: list[float]) -> tuple[str, ...]:
        ours = _seconds(_index(folder))
        ratios = (f"{theirs / each:.2f} ×" for theirs, each in zip(against, ours, strict=True))
        return job, f"{folder_bytes(folder) / 1e6:.0f}", f"{ours[0]:.1f}", *ratios, goal

    def beside_pool(job: str, goal: str, folder: Path) -> tuple[str, ...]:
        return row(job, goal, folder, [seconds * folder_bytes(folder) for seconds in by_byte])

    large, some = scratch("large.txt"), "\n\n".join(texts).encode()
    # An emoji makes Python hold every character in four bytes, and one at the end makes it copy them to do so.
    large.write_bytes((some * (LARGE_BYTES // len(some) + 1))[:LARGE_BYTES] + " 🙂\n".encode())
    seconds, megabytes = timed_with_memory(_index(large))
    return [
        ("Files", "MB", "Seconds", "Result", "By CPU time", "Goal"),
        beside_pool("Markdown: `aws-qa` ten times over, against the `trec9-qa` pool", "0.5 ×", markdown),
        beside_pool("HTML: PostgreSQL's manual, against the pool", "1 ×", html),
        row(
            "PDF, Word, HTML and slides, against markitdown's conversion alone",
            "2 ×",
            mixed,
            _seconds([PEERS, "-c", MARKITDOWN, mixed]),
        ),
        (
            "One text with an emoji: peak memory",
            "125",
            f"{seconds:.1f}",
            f"{megabytes:,.0f} MB",
            "",
            "1,000 MB",
        ),
    ]


def _files(data: Path, name: str) -> Path:
    with question_set(data, name).collection.store.reading() as db:
        return Path(os.path.commonpath([d.source for d in documents.between(db, 1, documents.last_id(db))]))


def _copied(name: str, *folders: Path) -> Path:
    for copy in range(COPIES):
        for folder in folders:
            shutil.copytree(folder, scratch(name) / str(copy) / folder.name)
    return scratch(name)


def _index(path: Path) -> list[object]:
    return [TRECQA, "index", path, "--defer-tags", "-i", scratch(f"{path.name}-timed")]


def _seconds(command: list[object]) -> list[float]:
    """By the clock, and of CPU time."""
    before = sum(os.times()[2:4])
    return [timed(command)[0], sum(os.times()[2:4]) - before]
