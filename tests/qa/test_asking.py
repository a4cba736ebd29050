import pytest

from trecqa import InputError
from trecqa.qa.cleanup import pieces
from trecqa.text.spacing import squeeze

METHODS = pytest.mark.parametrize("method", ["neural", "focus"])
DAM = {"dam.txt": "The dam was designed by Dr. Mara Voss. Voss later retired."}


@METHODS
@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who discovered penicillin?", "Fleming"),
        ("Who was the chief engineer of the Golden Gate Bridge?", "Strauss"),
    ],
)
def test_examples(examples, method, question, expected):
    result = examples.ask(question, method=method)
    assert result.confident
    assert expected in result.answers[0].answer
    assert [a.confidence for a in result.answers] == sorted(
        (a.confidence for a in result.answers), reverse=True
    )
    for answer in result.answers:
        assert answer.window == squeeze(examples.show(answer.docno).text[answer.start : answer.end])
        assert all(answer.window[start:end] == answer.answer for start, end in answer.highlights)


@METHODS
def test_offsets_and_line_in_a_windows_file(build, method):
    paragraphs = [f"Café number {n} serves tea." for n in range(39)] + ["The café was founded by Mara Voss."]
    collection = build({"a.txt": "\r\n\r\n".join(paragraphs)})
    best = collection.ask("Who founded the café?", method=method).answers[0]
    assert (best.answer, best.line) == ("Mara Voss", 79)
    assert best.window == squeeze(collection.show(best.docno).text[best.start : best.end])


@METHODS
@pytest.mark.parametrize("limit", [250, 50, 12])
def test_a_window_among_wide_characters(build, method, limit):
    text = f"{'東京 é ' * 40}and the tower was designed by Mara Voss for {'ü 京都 ' * 40}them."
    best = build({"a.txt": text}).ask("Who designed the tower?", method=method, bytes=limit).answers[0]
    assert "Mara Voss" in best.window
    assert len(best.window.encode()) <= limit


@METHODS
def test_variants_are_one_answer(build, method):
    collection = build(
        DAM | {"b.txt": "Some say that Voss designed the dam.", "c.txt": "Tom Hale painted the dam."}
    )
    result = collection.ask("Who designed the dam?", method=method)
    assert result.confident
    assert ["Voss" in answer.answer for answer in result.answers if answer.highlights].count(True) == 1
    assert len(build({}).ask("Who designed the dam?", method=method, sources=["dam.txt"]).answers) == 1


def test_the_document_about_the_named_thing_beats_a_closer_wording_about_another(examples):
    assert "1890" in examples.ask("When did the Forth Bridge open?").answers[0].answer


@METHODS
def test_a_bullet_answers(build, method):
    text = (
        "Staff\n\n- Chair: Ana Ruiz\n- Treasurer: Tom Hale\n\nThe staff meet on the first\nday of each month."
    )
    assert build({"a.txt": text}).ask("Who is the treasurer?", method=method).answers[0].answer == "Tom Hale"


@METHODS
def test_a_pronoun_leads_back(build, method):
    collection = build(
        {"a.txt": "Mara Voss was an engineer. She was born in Graz.", "b.txt": "Hale was born in Leeds."}
    )
    assert collection.ask("Where was Voss born?", method=method).answers[0].answer == "Graz"


def test_a_repeated_sentence_counts_once(build):
    files = {"a.txt": "The tower was designed by Mara Voss.", "b.txt": "The tower was designed by Tom Hale."}
    once = build(files).ask("Who designed the tower?", explain=True)
    often = build({f"copy{n}.txt": files["b.txt"] for n in range(9)}).ask(
        "Who designed the tower?", explain=True
    )
    support = [{a.answer: a.explanation["support"] for a in result.answers} for result in (once, often)]
    assert support[1] == pytest.approx(support[0], abs=0.3)


def test_other_documents_add_confidence(build):
    question = "Who designed the tower?"
    files = {"a.txt": "The tower was designed by Mara Voss.", "b.txt": "The tower was designed by Tom Hale."}
    more = {"c.txt": "Hale designed the old tower.", "d.txt": "It was Tom Hale who designed that tower."}
    assert "Hale" in build(files | more).ask(question).answers[0].answer


def test_a_batch_goes_on_past_a_bad_question_and_agrees_with_single_ones(examples):
    questions = ["Who discovered penicillin?", "Who is it?", "", "Who first walked on the Moon?"]
    first, wordless, empty, last = examples.ask_many(questions)
    assert (first, last) == (examples.ask(questions[0]), examples.ask(questions[3]))
    assert "no words to search for" in wordless.problem
    assert "empty" in empty.problem


def test_within_and_sources_confine_the_answers(build):
    collection = build(DAM | {"other/b.txt": "Tom Hale designed the dam."})
    assert collection.ask("Who designed the dam?", sources=["other"]).answers[0].answer == "Tom Hale"
    confined = collection.ask_many(["Who designed the dam?"] * 2, within=[["other/b.txt", "absent"], []])
    assert [[answer.docno for answer in result.answers] for result in confined] == [["other/b.txt"], []]


def test_a_field_filter_confines_the_answers(build):
    collection = build(DAM | {"other/b.txt": "Tom Hale designed the dam."})
    result = collection.ask("Who desinged the dam? folder:other")
    assert [answer.answer for answer in result.answers] == ["Tom Hale"]
    assert result.suggestion == "Who designed the dam? folder:other"
    with pytest.raises(InputError, match="only filters"):
        collection.ask("folder:other")


@pytest.mark.parametrize("options", [{"method": "magic"}, {"settings": {"depth": 1}}, {"k": 0}, {"bytes": 1}])
def test_bad_options(examples, options):
    with pytest.raises(InputError):
        examples.ask("Who discovered penicillin?", **options)


def test_answers_that_differ_in_a_letter_are_two(build):
    files = {"a.txt": "Carrots are rich in vitamin A.", "b.txt": "Salmon is rich in vitamin D."}
    assert len(build(files).ask("What are these foods rich in?").answers) == 2


def test_light_and_hard_cleanup():
    sentence = "GRAZ (AP) -- The dam (an old one) held, officials said."
    assert [sentence[slice(*span)] for span in pieces(sentence, "light")] == [sentence[13:]]
    assert [sentence[slice(*span)] for span in pieces(sentence, "hard")] == ["The dam", "held"]
