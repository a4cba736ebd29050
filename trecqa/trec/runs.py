"""Runs: ranked documents or responses for each topic, and the settings saved beside them."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from trecqa.arguments import PathLike, as_path
from trecqa.errors import InputError
from trecqa.files import read_text
from trecqa.outputs import settings_path, whole_file
from trecqa.trec.scores import align
from trecqa.trec.tables import bad_line, first_cell, parse_table

Run = dict[str, dict[str, float]]  # topic, docno, score
Ranking = Sequence[tuple[str, float]]  # docnos and scores, best first

NIL = "NIL"
RUN_LAYOUT = ("topic", "", "docno", "rank", "score", "")
QA_LAYOUT = (*RUN_LAYOUT, "text")
_COMMENT_AFTER_TAG = re.compile(r"^([ \t]*+(?:\S++[ \t]++){6})#.*", re.MULTILINE)
_SIDE_SUFFIXES = (".json", ".jsonl")  # of the files beside a run
_TOP_DOCS = re.compile(
    r"^Qid:[ \t]*(\S+)[ \t]+Rank:[ \t]*(\d{1,9})|<DOCNO>\s*([^\s<]+)", re.IGNORECASE | re.MULTILINE
)


@dataclass(frozen=True)
class Response:
    """An answer in a QA run. The docno NIL, with no text, says that the collection holds no answer."""

    docno: str
    score: float
    text: str


class _Filtered(Protocol):
    def rankings(self) -> Mapping[str, Ranking]: ...


class _Answered(Protocol):
    @property
    def answers(self) -> Sequence[Any]: ...


# By topic, as `rank`, `filter_run` and `ask_many` give them, or as they are read from a file; or that file.
AnyRun = Mapping[Any, Ranking | Mapping[str, float]] | Iterable[tuple[str, Ranking]] | _Filtered | PathLike
AnyQARun = Mapping[Any, Sequence[Response] | _Answered] | Iterable[tuple[str, Sequence[Response]]] | PathLike


def as_run(run: AnyRun) -> Run:
    """Scores that keep each ranking in its order, as those in its file would."""
    return {topic: _scores(topic, found) for topic, found in _by_topic(run, read_run)}


def _scores(topic: str, found: Any) -> dict[str, float]:
    try:
        if isinstance(found, Mapping):
            return {str(docno): float(score) for docno, score in found.items()}
        docnos, scores = [str(docno) for docno, _ in found], [float(score) for _, score in found]
    except (TypeError, ValueError) as error:
        raise InputError(f"topic {topic} of the run needs (docno, score) pairs, as rank gives") from error
    if len(set(docnos)) < len(docnos):
        raise InputError(f"document {Counter(docnos).most_common(1)[0][0]} is listed twice for topic {topic}")
    return dict(zip(docnos, _falling(scores), strict=True))


def as_qa_run(run: AnyQARun) -> dict[str, Sequence[Response]]:
    return {question: _responses(question, found) for question, found in _by_topic(run, read_qa_run)}


def _responses(question: str, found: Any) -> Sequence[Response]:
    if hasattr(found, "answers"):
        return [Response(answer.docno, answer.confidence, answer.window) for answer in found.answers]
    if not isinstance(found, Sequence) or not all(isinstance(each, Response) for each in found):
        raise InputError(f"question {question} of the run needs answers, as ask_many gives")
    return found


def _by_topic(run: Any, read: Callable[[PathLike], Mapping[str, Any]]) -> Iterator[tuple[str, Any]]:
    if isinstance(run, str | os.PathLike):
        run = read(run)
    run = run.rankings() if hasattr(run, "rankings") else run
    for pair in run.items() if isinstance(run, Mapping) else run:
        if not isinstance(pair, tuple):
            raise InputError(
                "a run goes by topic: give its file, or give rank or ask_many a dictionary of texts by id"
            )
        yield str(pair[0]), pair[1]


def write_run(path: PathLike, rankings: AnyRun, tag: str = "trecqa") -> None:
    _check_words("tag", [tag])
    with whole_file(as_path(path)) as file:
        for topic, found in _by_topic(rankings, read_run):
            scores = _scores(topic, found)
            docnos = ranked(scores) if isinstance(found, Mapping) else list(scores)
            _check_words("topic or docno", [topic, *docnos])
            scored = zip(docnos, _falling([scores[docno] for docno in docnos]), strict=True)
            lines = [
                f"{first_cell(topic)} Q0 {docno} {rank} {score:.9g} {tag}\n"
                for rank, (docno, score) in enumerate(scored, 1)
            ]
            file.write("".join(lines))


def write_qa_run(path: PathLike, responses: AnyQARun, tag: str = "trecqa") -> None:
    _check_words("tag", [tag])
    with whole_file(as_path(path)) as file:
        for question, found in _by_topic(responses, read_qa_run):
            ranking = _responses(question, found)
            _check_words("question or docno", [question, *(response.docno for response in ranking)])
            scored = zip(ranking, _falling([response.score for response in ranking]), strict=True)
            for rank, (response, score) in enumerate(scored, 1):
                start = f"{first_cell(question)} Q0 {response.docno} {rank} {score:.9g} {tag}"
                file.write(" ".join([start, *response.text.split()]) + "\n")


def _check_words(noun: str, cells: list[str]) -> None:
    """A space would shift the columns, and the run could not be read back."""
    if " ".join(cells).split() != cells:
        wrong = next(cell for cell in cells if cell.split() != [cell])
        raise InputError(f"a run's {noun} must be one word, not {wrong!r}")


def _falling(scores: Sequence[float]) -> list[float]:
    """The scores as 32-bit floats, each lowered just enough to lie under the one before.

    trec_eval ignores ranks and breaks ties by docno, and before version 10 it compares scores at that
    precision. Nine digits spell such a float exactly, so the order also holds among doubles.
    """
    # Floats of one sign are ordered as their bits are, so one step down is one integer less.
    bits = np.clip(np.nan_to_num(scores, nan=-1e30), -1e30, 1e30).astype(np.float32).view(np.int32)
    signed, places = np.where(bits < 0, -(bits & 0x7FFFFFFF), bits), np.arange(len(bits))
    steps = np.minimum.accumulate(signed + places) - places  # each at least one under the last
    return np.copysign(np.abs(steps).astype(np.int32).view(np.float32), steps).tolist()


def read_run(path: PathLike) -> Run:
    return _parse_run(path := as_path(path), read_text(path))


def _parse_run(path: Path, text: str) -> Run:
    text = _COMMENT_AFTER_TAG.sub(r"\1", text) if "#" in text else text
    table = parse_table(path, text, [RUN_LAYOUT, QA_LAYOUT], headed=[("topic", "docno", "score")])
    if table.layout == QA_LAYOUT and not table.has_header:
        line = next(line for line, cells in table.rows() if cells[-1])
        raise bad_line(path, line, "text follows the tag, as in a QA run; `trecqa eval qa` scores those")
    run: Run = {}
    for line, (topic, docno, score) in table.columns("topic", "docno", "score"):
        if docno in (scores := run.setdefault(topic, {})):
            raise bad_line(path, line, f"document {docno} is listed twice for topic {topic}")
        scores[docno] = table.number(line, "score", score)
    return run


def ranked(scores: Mapping[str, float]) -> list[str]:
    """One topic's docnos in trec_eval's order: by score, then by docno, both descending."""
    return [docno for _, docno in sorted(zip(scores.values(), scores, strict=True), reverse=True)]


def read_qa_run(path: PathLike) -> dict[str, list[Response]]:
    """Each question's responses, in the order of their ranks."""
    table = parse_table(path := as_path(path), read_text(path), [QA_LAYOUT])
    run: dict[str, dict[float, Response]] = {}
    for line, (topic, docno, cell, score, text) in table.columns("topic", "docno", "rank", "score", "text"):
        if (rank := table.number(line, "rank", cell)) in (responses := run.setdefault(topic, {})):
            raise bad_line(path, line, f"question {topic} has two responses at rank {cell}")
        responses[rank] = Response(docno, table.number(line, "score", score), text)
    return {topic: [responses[rank] for rank in sorted(responses)] for topic, responses in run.items()}


def read_ranked_lists(path: PathLike, depth: int | None = None) -> dict[str, list[str]]:
    """Each topic's best docnos in order, from a run or NIST's top_docs: one file or a folder of them."""
    path = as_path(path)
    lists: dict[str, list[str]] = {}
    files = [
        file for file in sorted(path.glob("[!.]*")) if file.is_file() and file.suffix not in _SIDE_SUFFIXES
    ]
    for file in files if path.is_dir() else [path]:
        text = read_text(file)
        found = _top_docs(file, text) or {t: ranked(scores) for t, scores in _parse_run(file, text).items()}
        for topic, docnos in found.items():
            lists[topic] = list(dict.fromkeys(lists.get(topic, []) + docnos))[:depth]
    if not lists:
        raise InputError(f"{path} holds no ranked lists")
    return lists


def read_within(
    path: Path | None, depth: int | None, topics: Collection[str], source: Path
) -> dict[str, list[str]] | None:
    """The lists of `--within` and `--depth` for some topics, which were read from `source`."""
    if not path:
        if depth:
            raise InputError("--depth cuts the lists of --within; to cut the results, use -k")
        return None
    lists = align(read_ranked_lists(path, depth), topics)
    if lists.keys().isdisjoint(topics):
        raise InputError(f"{path} has a list for none of the questions or topics in {source}")
    return {topic: lists[topic] for topic in topics if topic in lists}


def _top_docs(path: Path, text: str) -> dict[str, list[str]]:
    """NIST puts `Qid: 201 Rank: 1 Score: 29.6` above each document."""
    lists: dict[str, list[tuple[int, str]]] = {}
    above = None
    for match in _TOP_DOCS.finditer(text):
        if bool(above) != bool(match[3]):
            line = text.count("\n", 0, match.start()) + 1
            raise bad_line(path, line, "expected one `Qid: Rank: Score:` line above each document")
        if above:
            lists.setdefault(above[1], []).append((int(above[2]), match[3]))
        above = None if above else match
    return {topic: [docno for _, docno in sorted(pairs)] for topic, pairs in lists.items()}


def write_settings(run_path: PathLike, settings: Mapping[str, Any]) -> None:
    """With the version of trecqa. A path is saved whole, and a dataclass as an object."""
    from importlib.metadata import version

    with whole_file(settings_path(as_path(run_path))) as file:
        file.write(json.dumps({"version": version("trecqa"), **settings}, indent=2, default=_saved) + "\n")


def _saved(value: Any) -> object:
    if isinstance(value, Path):
        return str(value.resolve())
    return vars(value) if is_dataclass(value) else str(value)


def read_settings(run_path: PathLike) -> dict[str, Any]:
    """The settings saved beside a run; none for another system's run."""
    if not (path := settings_path(as_path(run_path))).exists():
        return {}
    try:
        settings = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise bad_line(path, error.lineno, f"not JSON: {error.msg}") from error
    if not isinstance(settings, dict):
        raise bad_line(path, 1, "expected a JSON object")
    return settings
