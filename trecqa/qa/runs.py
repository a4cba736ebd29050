"""A file of questions becomes a TREC QA run."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from trecqa.models.names import Models
from trecqa.options import AskOptions
from trecqa.outputs import Guard, run_files
from trecqa.qa.answers import Answers
from trecqa.qa.asking import Asker
from trecqa.snapshot import Snapshot
from trecqa.text.spacing import squeeze
from trecqa.trec.runs import NIL, Response, read_within, write_qa_run, write_settings
from trecqa.trec.topics import read_questions


@dataclass(frozen=True)
class QARun:
    run: str
    questions: int
    confident: int
    skipped: dict[str, str]  # by question: why it could not be asked
    missing: list[str]  # listed documents that the collection lacks
    unmatched: list[str]  # the questions that were asked, and found nothing


def write_answers(
    snapshot: Snapshot,
    models: Models,
    questions: Path,
    output: Path,
    options: AskOptions,
    *,
    within: Path | None = None,
    depth: int | None = None,
    exact: bool = False,
    nil: bool = False,
    tag: str = "trecqa",
) -> QARun:
    Guard(questions, within, snapshot.folder).check(*run_files(output))
    asked = {question.id: question.text for question in read_questions(questions)}
    lists = read_within(within, depth, asked, questions) or {}
    missing, asker = snapshot.lacking(lists), Asker(snapshot, models, options)
    results: dict[str, Answers] = {}

    def responses() -> Iterator[tuple[str, list[Response]]]:
        """Runs once the file is open, so that a bad path fails before the work."""
        confined = [lists.get(id, []) for id in asked] if within else None
        answered = asker.ask_all(list(asked.values()), confined)
        results.update(zip(asked, answered, strict=True))
        for id, result in results.items():
            found = [
                Response(a.docno, a.confidence, squeeze(a.answer) if exact else a.window)
                for a in result.answers
            ]
            if nil and not result.confident:
                found.insert(0, Response(NIL, 1 - (found[0].score if found else 0), ""))
            yield id, found[: options.k]

    write_qa_run(output, responses(), tag)
    given = {"index": snapshot.folder, "questions": questions, "within": within, "depth": depth}
    chosen = {"exact": exact, "nil": nil, "tag": tag, "models": models}
    chosen |= {"settings": asker.method.settings, "weighting": asker.method.scheme}
    write_settings(output, given | vars(options) | chosen)
    skipped = {id: f"{within} has no list for it" for id in asked if within and id not in lists}
    skipped |= {id: result.problem for id, result in results.items() if result.problem}
    unmatched = [id for id, result in results.items() if not result.answers and id not in skipped]
    confident = sum(result.confident for result in results.values())
    return QARun(str(output), len(asked), confident, skipped, missing, unmatched)
