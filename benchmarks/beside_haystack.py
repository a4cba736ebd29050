"""Answering beside Haystack. Its accuracy takes long to measure, so sets can be run one by one:

python -m benchmarks.beside_haystack DATA SET...
"""

import json
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from scipy.special import logit

from benchmarks.common import TRECQA, Table, peer, scratch, timed, timed_with_memory
from benchmarks.questions import FITTED_MANUALS, SHORT_ANSWERS, UNSEEN_MANUALS, QuestionSet, question_set
from trecqa.text.spacing import squeeze
from trecqa.text.terms import words
from trecqa.text.windows import window
from trecqa.trec.patterns import read_patterns
from trecqa.trec.qa_measures import DEPTH, score_qa
from trecqa.trec.runs import Response
from trecqa.trec.topics import read_questions

Answer = dict[str, Any]  # as peers/haystack_qa.py prints it

SETS = ("trec9-qa", "aws-qa", "tv-qa", "nq-qa", *FITTED_MANUALS, *UNSEEN_MANUALS)
QUESTION = "Where is Belize located?"
TIMED_EVERY = 7  # Haystack is timed on every seventh question
# Haystack orders answers by the reader alone. The ranker helps on some sets, so its figure is the best of these.
ORDERS: dict[str, Callable[[Answer], Any]] = {
    "reader": lambda answer: answer["probability"],
    "ranker": lambda answer: (answer["passage_score"], answer["probability"]),
    "both": lambda answer: (
        answer["passage_score"] + 10 * logit(answer["probability"])
    ),  # it scales logits by 0.1
}


def _written(name: str, content: object) -> Path:
    (path := scratch(f"haystack-{name}.json")).write_text(json.dumps(content))
    return path


def _documents(asked: QuestionSet) -> Path:
    """Our readers' text, with the titles. A whole file also gets the words of its path, as in our context."""
    with asked.collection.snapshot() as snapshot:
        documents = snapshot.documents(snapshot.stream_order())
        above = snapshot.above
    held = Counter(d.path for d in documents)
    paths = {path: " ".join(words(path.removeprefix(above))) * (count == 1) for path, count in held.items()}
    return _written("documents", {d.docno: (f"{paths[d.path]} {d.title}", d.text) for d in documents})


def _questions(asked: QuestionSet) -> dict[str, str]:
    return {question.id: question.text for question in read_questions(asked.folder / "questions.txt")}


def _responses(answers: list[Answer], limit: int) -> list[Response]:
    """Each answer gets our window. One that lies in the window of a better one is passed over, as ours are."""
    shown: list[tuple[Answer, tuple[int, int]]] = []
    for answer in answers:
        passage, (start, end) = answer["passage"], answer["span"]
        if not any(other["passage"] == passage and a <= (start + end) / 2 <= b for other, (a, b) in shown):
            shown.append((answer, window(passage, (start, end), limit)))
    return [Response(answer["docno"], 0, squeeze(answer["passage"][a:b])) for answer, (a, b) in shown[:DEPTH]]


def _mrr(asked: QuestionSet, found: Mapping[str, list[Answer]], order: str, limit: int) -> float:
    run = {id: _responses(sorted(own, key=ORDERS[order], reverse=True), limit) for id, own in found.items()}
    patterns = {id: own for id, own in read_patterns(asked.folder / "patterns.txt").items() if id in run}
    return score_qa(run, patterns, limit=limit).mean["MRR"]


def accuracy(asked: QuestionSet) -> tuple[str, ...]:
    command = peer("haystack_qa", "best", _documents(asked), _written("questions", _questions(asked)))
    found = json.loads(timed(command)[1])
    figure, order = max((_mrr(asked, found["answers"], order, 250), order) for order in ORDERS)
    short = max(_mrr(asked, found["answers"], order, 50) for order in ORDERS)
    seconds = found["seconds"] / len(found["answers"])
    return (
        asked.name,
        f"{figure:.3f}",
        f"{short:.3f}" * (asked.name in SHORT_ANSWERS),
        order,
        f"{seconds:.2f}",
    )


def measure_accuracy(data: Path) -> Table:
    header = ("Set", "Haystack's MRR, 250 bytes", "50 bytes", "Best order of answers", "Seconds a question")
    return [header, *(accuracy(question_set(data, name)) for name in SETS)]


def measure_speed(data: Path) -> Table:
    """Beside its BM25 and reader, without the ranker. Only our rate includes start-up."""
    asked, store = question_set(data, "trec9-qa"), scratch("haystack-store.json")
    questions, index = _questions(asked), asked.collection.path
    timed(peer("haystack_qa", "save", _documents(asked), store))
    sample = dict(list(questions.items())[::TIMED_EVERY])
    whole, printed = timed(peer("haystack_qa", "quick", store, _written("questions", sample)))
    theirs = json.loads(printed)["seconds"] / len(sample)
    their_one = whole - theirs * (len(sample) - 1)
    ask = [TRECQA, "ask", QUESTION, "-i", index]
    one = min(timed(ask)[0] for _ in range(2))
    run = [TRECQA, "run", "qa", asked.folder / "questions.txt", "-o", scratch("timed.run"), "-i", index]
    ours = timed(run)[0] / len(questions)
    return [
        ("trec9-qa", "trecqa", "Haystack's BM25 and reader", "Ratio"),
        (
            "Questions a second, without its start-up",
            f"{1 / ours:.1f}",
            f"{1 / theirs:.2f}",
            f"{theirs / ours:.1f} ×",
        ),
        ("Start-up and one question", f"{one:.2f} s", f"{their_one:.1f} s", f"{their_one / one:.1f} ×"),
        ("Peak memory of `ask`", f"{timed_with_memory(ask)[1]:.0f} MB", "", ""),
    ]


if __name__ == "__main__":
    for chosen in sys.argv[2:]:
        print(*accuracy(question_set(Path(sys.argv[1]).resolve(), chosen)), sep=" | ", flush=True)
