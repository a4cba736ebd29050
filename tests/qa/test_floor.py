import pytest

from trecqa import Collection
from trecqa.trec.patterns import holds_answer, read_patterns
from trecqa.trec.topics import read_questions


@pytest.mark.parametrize(("name", "floor"), [("nq-qa", 0.7), ("tv-qa", 0.6)])
def test_a_fixed_sample_of_questions_stays_above_a_floor(data, tmp_path, name, floor):
    questions, patterns = (
        read_questions(data / name / "questions.txt"),
        read_patterns(data / name / "patterns.txt"),
    )
    sample = questions[:: len(questions) // 15][:15]
    with Collection(tmp_path / name) as collection:
        collection.index(data / name / "docs", defer_tags=True)
        results = collection.ask_many([question.text for question in sample])
    rights = [
        [holds_answer(answer.window, patterns[question.id]) for answer in result.answers]
        for question, result in zip(sample, results, strict=True)
    ]
    assert sum(1 / (right.index(True) + 1) for right in rights if any(right)) / len(sample) >= floor
