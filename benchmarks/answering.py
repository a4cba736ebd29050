"""Question answering: accuracy, and the focus rules."""

import re
from pathlib import Path
from statistics import mean

from benchmarks.common import TRECQA, Table, scratch, timed
from benchmarks.questions import (
    FITTED_MANUALS,
    PUBLIC,
    SHORT_ANSWERS,
    UNSEEN_MANUALS,
    QuestionSet,
    question_set,
)
from trecqa.qa.focus import focus_of
from trecqa.trec.patterns import read_patterns
from trecqa.trec.qa_measures import score_qa
from trecqa.trec.runs import Response, read_qa_run

COARSE = {
    "HUM": "person organisation",
    "LOC": "place",
    "NUM": "date duration amount money percentage measure",
    "ENTY": "work event language kind",
    "DESC": "definition description reason manner yes",
    "ABBR": "abbreviation",
}


def mrr(run: dict[str, list[Response]], folder: Path, limit: int) -> str:
    return f"{score_qa(run, read_patterns(folder / 'patterns.txt'), limit=limit).mean['MRR']:.3f}"


def run_qa(questions: QuestionSet, limit: int, *flags: object) -> tuple[float, str]:
    """The seconds and the MRR of the whole command."""
    run, folder = scratch("qa.run"), questions.folder
    command = [TRECQA, "run", "qa", folder / "questions.txt", "-o", run, "-i", questions.collection.path]
    return timed([*command, "--bytes", limit, *flags])[0], mrr(read_qa_run(run), folder, limit)


def measure_accuracy(data: Path) -> Table:
    """With the weights as shipped. `benchmarks.fit_answers` gives the figures with each set held out."""
    rows: Table = [("Set", "MRR, 250 bytes", "MRR, 50 bytes", "`focus`, 250 bytes", "`focus`, 50 bytes")]
    for name in (*PUBLIC, *FITTED_MANUALS, *UNSEEN_MANUALS):
        figures = [
            run_qa(question_set(data, name), limit, "--method", method)[1]
            if limit == 250 or name in SHORT_ANSWERS
            else ""
            for method in ("neural", "focus")
            for limit in (250, 50)
        ]
        rows.append((name, *figures))
    return rows


def measure_focus(data: Path) -> Table:
    """Li and Roth's six coarse classes. `Who is X?`, which they file under persons, asks for a definition here."""
    rows: Table = [("Questions", "Coarse class right")]
    for name in ("train", "test"):
        lines = (data / "question-types" / f"{name}.label").read_text("latin-1").splitlines()
        pairs = (re.split(r":\w+ ", line.replace("HUM:desc", "DESC:def"), maxsplit=1) for line in lines)
        rows.append(
            (
                f"{name} ({len(lines):,})",
                f"{mean(focus_of(q).name.split()[0] in COARSE[c].split() for c, q in pairs):.1%}",
            )
        )
    return rows
