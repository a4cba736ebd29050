import pytest

from trecqa.models.reader import Reader


@pytest.fixture
def read(monkeypatch):
    """The passages that the real reader is given."""
    passages, real = [], Reader.read

    def noting(self, question, given, skip):
        passages.extend(given)
        return real(self, question, given, skip)

    monkeypatch.setattr(Reader, "read", noting)
    return passages


def test_a_first_look_that_is_sure_ends_the_reading(examples, read):
    question = "Who was the chief engineer of the Golden Gate Bridge?"
    quick = examples.ask(question)
    assert (len(read), len(quick.answers)) == (2, 5)
    read.clear()
    thorough = examples.ask(question, settings={"sure": 99})
    assert len(read) == len(set(read)) > 2
    assert quick.answers[0].answer == thorough.answers[0].answer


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
