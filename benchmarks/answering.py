"""Question answering: accuracy, speed beside Haystack, the focus rules, and the Iowa paper's experiment."""

import json
import re
import shutil
from pathlib import Path
from statistics import mean

from benchmarks.common import TRECQA, Table, indexed, peer, scratch, texts_of, timed, timed_with_memory
from benchmarks.questions import (
    FITTED_MANUALS,
    PUBLIC,
    SHORT_ANSWERS,
    UNSEEN_MANUALS,
    QuestionSet,
    question_set,
)
from trecqa import Collection
from trecqa.qa.focus import focus_of
from trecqa.text.spacing import squeeze
from trecqa.text.windows import window
from trecqa.trec.patterns import read_patterns
from trecqa.trec.qa_measures import score_qa
from trecqa.trec.runs import Response, read_qa_run
from trecqa.trec.topics import read_questions

QUESTION = "Where is Belize located?"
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


def measure_beside_haystack(data: Path) -> Table:
    folder, store = data / "trec9-qa", scratch("haystack.json")
    questions = {question.id: question.text for question in read_questions(folder / "questions.txt")}
    for name, content in {
        "texts": texts_of(indexed(folder)),
        "all": questions,
        "one": {"1": QUESTION},
    }.items():
        scratch(f"{name}.json").write_text(json.dumps(content))
    timed(peer("haystack_qa", "save", scratch("texts.json"), store))
    ask = [TRECQA, "ask", QUESTION, "-i", indexed(folder).path]
    one = [
        min(timed(command)[0] for _ in range(2))
        for command in (ask, peer("haystack_qa", "ask", store, scratch("one.json")))
    ]
    (ours, at_250), (again, at_50) = (run_qa(question_set(data, folder.name), limit) for limit in (250, 50))
    theirs, printed = timed(peer("haystack_qa", "ask", store, scratch("all.json")))

    def responses(limit: int) -> dict[str, list[Response]]:
        return {
            id: [
                Response(docno, 0, squeeze(text[slice(*window(text, (start, end), limit))]))
                for docno, text, start, end in found
            ]
            for id, found in json.loads(printed).items()
        }

    ours = mean([ours, again])
    return [
        ("trec9-qa", "trecqa", "Haystack", "Ratio"),
        ("MRR, 250 bytes", at_250, mrr(responses(250), folder, 250), ""),
        ("MRR, 50 bytes", at_50, mrr(responses(50), folder, 50), ""),
        (
            "Questions a second, start-up included",
            f"{len(questions) / ours:.1f}",
            f"{len(questions) / theirs:.2f}",
            f"{theirs / ours:.1f} ×",
        ),
        ("One question, the whole process", f"{one[0]:.2f} s", f"{one[1]:.1f} s", f"{one[1] / one[0]:.1f} ×"),
        ("Peak memory of `ask`", f"{timed_with_memory(ask)[1]:.0f} MB", "", ""),
    ]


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


def measure_fields(data: Path) -> Table:
    """The experiment that the Iowa paper built its sentence store for: schemes against weights of the three fields."""
    folder = data / "trec9-qa"
    weights = {
        "raw alone": {"tagged": 0, "entities": 0, "pooling": 0},
        "raw, tagged": {"entities": 0, "pooling": 0},
        "raw, entities": {"tagged": 0},
        "all three": {},
        "all three, no clues": {"clues": 0},
    }
    questions = read_questions(folder / "questions.txt")
    rows: Table = [("Scheme", *weights)]
    with Collection(shutil.copytree(indexed(folder).path, scratch("tagged"))) as collection:
        collection.tag()
        for scheme in ("bm25", "lnc.ltc", "Lnu.ltc", "atn.ntc", "bnn.btn"):
            row = [scheme]
            for settings in weights.values():
                found = collection.ask_many(
                    [q.text for q in questions], method="focus", weighting=scheme, settings=settings
                )
                run = {
                    q.id: [Response(a.docno, 0, a.window) for a in r.answers]
                    for q, r in zip(questions, found, strict=True)
                }
                row.append(mrr(run, folder, 250))
            rows.append(tuple(row))
    return rows
