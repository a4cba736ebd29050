import pytest

from trecqa.qa.confidence import CONFIDENT
from trecqa.qa.question import analyse
from trecqa.qa.subjects import mentions_of

METHODS = pytest.mark.parametrize("method", ["neural", "focus"])


@METHODS
def test_no_confident_answer(build, method):
    collection = build({"a.txt": "The mill opened in 1902."})
    assert not collection.ask("When did the airport open?", method=method).confident
    assert collection.ask("When did the mill open?", method=method).confident
    assert collection.ask("Who tamed the zebra?", method=method).answers == []


@pytest.mark.parametrize(
    "question",
    [
        "Who designed the Sydney Opera House?",
        "How tall is the Eiffel Tower?",
        "Who discovered radium?",
        "When was the first car built?",
    ],
)
def test_a_small_collection_does_not_make_a_stray_passage_confident(examples, question):
    assert not examples.ask(question).confident


@METHODS
@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    ("question", "name"),
    [("How high is the Grand Coulee Dam?", "Coulee"), ("When did the airport at Timbuktu open?", "Timbuktu")],
)
def test_a_name_that_no_document_has_is_named(examples, method, case, question, name):
    result = examples.ask(case(question), method=method)
    assert result.answers[0].confidence < CONFIDENT / 2
    assert case(name) in result.missing
    assert result.doubt.startswith("No document mentions")
    assert case(name) in result.doubt
    assert not any(answer.excerpt.highlights for answer in result.answers)


@METHODS
def test_a_name_of_everyday_words_must_stand_whole(examples, method):
    result = examples.ask("Who designed Tower Bridge?", method=method)
    assert not result.confident
    assert result.doubt.startswith("No document mentions Tower Bridge")


@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
def test_a_name_of_everyday_words_is_seen_without_its_capitals(examples, case):
    result = examples.ask(case("Who designed Tower Bridge?"))
    assert (result.confident, result.doubt) == (False, f"No document mentions {case('Tower Bridge')}.")
    assert examples.ask(case("Who designed the Brooklyn Bridge?")).confident


def test_a_rival_of_a_sure_fact_is_not_confident_too(examples):
    first, *rivals = examples.ask("Who discovered penicillin?").answers
    assert first.confidence > 0.9
    assert max(rival.confidence for rival in rivals) < 0.2


@pytest.mark.parametrize("case", [str, str.lower])
def test_a_name_that_only_another_document_has(build, case):
    collection = build(
        {"a.txt": "The mill at Aldermoor opened in 1902.", "b.txt": "Brackwater lies on a hill."}
    )
    assert collection.ask(case("When did the mill at Aldermoor open?")).confident
    assert not collection.ask(case("When did the mill at Brackwater open?")).confident


def test_an_identifier_must_be_in_the_answers_section(build):
    sections = "## retry_delay\n\nThe default is 5 minutes.\n\n## Notes\n\nSee also max_retry_delay."
    collection = build({"a.md": f"# Settings\n\n{sections}"})
    assert collection.ask("What is the default of retry_delay?").confident
    assert not collection.ask("What is the default of max_retry_delay?").confident
    assert collection.ask("min_retry_delay default").doubt == "No document mentions min_retry_delay."


def test_a_page_need_not_repeat_what_the_whole_collection_is_about(build):
    pages = {f"{n}.txt": f"Zorvex has a dial marked {n}." for n in range(12)}
    collection = build(pages | {"port.txt": "The server listens on port 8125 by default."})
    result = collection.ask("Which port does the Zorvex server listen on by default?")
    assert (result.confident, result.answers[0].answer) == (True, "8125")


def test_the_year_of_a_meeting_is_not_the_year_of_a_birth(build):
    collection = build({"a.txt": "Mara Voss, an engineer from Graz, met Tom Hale in 1931."})
    assert collection.ask("When did Mara Voss meet Tom Hale?").confident
    assert not collection.ask("When was Mara Voss born?").confident
    assert not collection.ask("When was Tom Hale born?").confident


@pytest.mark.parametrize(
    ("question", "capitalised"),
    [
        ("Who designed Tower Bridge?", ["Tower", "Bridge", "Tower Bridge"]),
        ("Who Designed Tower Bridge?", []),
        ("It froze. Please tell me where Voss's mill is", ["Voss"]),
    ],
)
def test_only_a_capital_that_was_chosen_marks_a_name(question, capitalised):
    assert [mention.text for mention in mentions_of(analyse(question)) if mention.capitalised] == capitalised


def test_a_passage_that_is_nearly_confident_is_not_called_none(examples, monkeypatch):
    monkeypatch.setattr("trecqa.qa.asking.CONFIDENT", 0.999)
    assert examples.ask("Who discovered penicillin?").doubt == "The first passage may still hold one."
