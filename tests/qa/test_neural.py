import pytest

from trecqa.models.reader import Reader


@pytest.fixture
def read(monkeypatch):
    """The passages that the real reader is given."""
    passages, real = [], Reader.read

    def noting(self, question, given):
        passages.extend(given)
        return real(self, question, given)

    monkeypatch.setattr(Reader, "read", noting)
    return passages


def test_a_first_look_that_is_sure_ends_the_reading(examples, read):
    question = "Who was the chief engineer of the Golden Gate Bridge?"
    quick = examples.ask(question, settings={"reach": 50})
    assert (len(read), len(quick.answers)) == (2, 5)
    read.clear()
    thorough = examples.ask(question, settings={"reach": 50, "sure": 99})
    assert len(read) == len(set(read)) > 2
    assert quick.answers[0].answer == thorough.answers[0].answer


@pytest.mark.parametrize(
    ("text", "read_too"),
    [
        ("Ida Holm left the town.\n\nThe mill was built in 1902.", False),
        ("Ida Holm left the town. The mill was built in 1902.", True),
        ("Ida Holm left the town.\n\nHer mill was built in 1902.", True),
        ("Ida Holm left the town.\n\nThat mill was built in 1902.", True),
        ("Ida Holm left the mill.\n\nThe walls were built in 1902.", True),
        ("# Notes\n\nIda Holm left the town.\n\nThe mill was built in 1902.", True),
    ],
)
def test_the_paragraph_before_a_fact_is_read_only_if_it_may_bear_on_it(build, read, text, read_too):
    collection = build({"a.md": text})
    assert collection.ask("When was the mill built?").answers[0].answer == "1902"
    assert any("Holm" in passage[skip:] and "1902" in passage for passage, skip in read) == read_too


def test_an_answer_that_shares_no_word_with_its_question_is_found_by_meaning(build):
    collection = build(
        {
            "a.txt": "Physicians at the clinic are paid 90,000 euros a year, and somewhat more for night shifts.",
            "b.txt": "The bridge over the river is 400 metres long, and carries two lanes of traffic.",
        }
    )
    question = "How much do doctors earn?"
    assert collection.ask(question).answers == []
    collection.embed()
    assert "90,000 euros" in collection.ask(question).answers[0].answer
    assert collection.ask(question, settings={"meaning": "no"}).answers == []
    assert collection.ask("Who is xqzvy?").answers == []


def test_a_short_english_word_is_not_corrected(build):
    result = build({"a.txt": "To make a branch, run git branch."}).ask("how do I bake a branch")
    assert (result.suggestion, result.missing) == (None, ["bake"])
