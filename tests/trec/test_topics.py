import pytest

from trecqa.errors import InputError
from trecqa.trec.qrels import read_qrels
from trecqa.trec.topics import NumberedQuestion, Topic, read_questions, read_topics

QUESTIONS = [NumberedQuestion("7", "Who built the café, and when?"), NumberedQuestion("12", 'What is "Ayr"?')]


@pytest.mark.parametrize(
    "text",
    [
        "<top>\n<num> Number: 7\n<desc> Description:\nWho built the café,\nand when?\n</top>\n"
        '<TOP><NUM>12</NUM><DESC>What is &quot;Ayr"?</DESC></TOP>',
        '7\tWho built the café, and when?\n\n12\tWhat is "Ayr"?\n',
        '7\tWho built the café, and when?\tVoss\n12\tWhat is "Ayr"?\ta town\n',
        '7. Who built the café, and when?\n12. What is "Ayr"?',
        '7,"Who built the café, and when?"\n12,"What is ""Ayr""?"\n',
        'Quiz night\n;;\nAnswer;QUESTION;Id\nVoss;"Who built the café,\nand when?";7\n;What is "Ayr"?;12\n',
        '{"_id": 7, "title": "", "text": "Who built the café, and when?"}\n\n'
        '{"QID": "12", "question": "What is \\"Ayr\\"?"}',
        '[{"id":7,"query":"Who built the café, and when?"},\n{"topic": 12, "title": "What is \\"Ayr\\"?"}]',
        '.I 007\n.W\n Who built the café,\nand when?\n.N\n 7. A reader\n.I 012\n.W\nWhat is "Ayr"?\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_format_gives_the_same_questions(saved, text, encoding):
    assert read_questions(saved(text.replace("\n", "\r\n"), encoding=encoding)) == QUESTIONS


@pytest.mark.parametrize(
    "text",
    [
        "Who, if anyone, won?\n\n# a remark\n1984 is by whom?\n",
        "Question\nWho, if anyone, won?\n1984 is by whom?\n",
        'question,answer\n"Who, if anyone, won?",Voss\n1984 is by whom?,Orwell\n',
        '```json\n// two\n{"text": "Who, if anyone, won?"}\n{"text": "1984 is by whom?"}\n```',
        '["Who, if anyone, won?", "1984 is by whom?"]',
    ],
)
def test_questions_without_ids_are_numbered(saved, text):
    expected = [NumberedQuestion("1", "Who, if anyone, won?"), NumberedQuestion("2", "1984 is by whom?")]
    assert read_questions(saved(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "1\tWho?\n2\t\n3\ttext\n",
        "<top><num>1<desc>Who?<top><num>2<desc> Description:\n<top><num>3<desc>text",
        '{"id": 1, "text": "Who?"}\n{"id": 2, "text": null}\n{"id": 3, "text": "text"}',
    ],
)
def test_an_empty_question_is_kept(saved, text):
    assert [question.text for question in read_questions(saved(text))] == ["Who?", "", "text"]


def test_an_early_topic_loses_its_labels_and_zeros(saved):
    text = """<top>
<head> Tipster Topic Description
<num> Number:  058
<dom> Domain: Rivers
<title> Topic:  Weirs where flow<depth and cost>gain
<desc> Description:
Reports of a new weir.
<smry> Summary: Weirs.
<narr> Narrative:
Dams are not relevant.
<con> Concept(s): 1. weir
</top>"""
    title = "Weirs where flow<depth and cost>gain"
    assert read_topics(saved(text)) == [
        Topic("58", title, "Reports of a new weir.", "Dams are not relevant.")
    ]


def test_a_web_track_topic_has_its_id_in_an_attribute(saved):
    text = '<topics><topic number="3" type="x"><query>weirs</query><description>Why?</description></topic>'
    assert read_topics(saved(text)) == [Topic("3", "weirs", "Why?")]


def test_text_falls_back_to_the_parts_that_a_topic_has():
    assert Topic("1", "a", "b", "c").text(["title", "narrative"]) == "a c"
    assert Topic("1", "", "b", "c").text() == "b c"
    with pytest.raises(InputError, match="no field 'id'"):
        Topic("1", "a").text(["id"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\n", "holds no topics"),
        ("1\ta\n1\tb\n", "line 2: the id 1 is used twice"),
        ("1\tWho?\nWhere is it?\n3\tWhen?\n", "line 2: expected an id"),
        ("<top><num>1<title>a</top>\n\n<top><title>b</top>", "line 3: this topic has no <num>"),
        ("<top><num>1<title>a</top>\n<num>2<title>b</top>", "line 1: this topic has two <num>"),
        ("<num>1<title>a", "no <top>"),
        ('{"id": 1, "text": "a"}\n{"id": 7, "blurb": "x"}', "line 2: expected a field .* found id, blurb"),
        ('{"id": 1, "text": "a"}\n{"id": 2,', "line 2: not JSON"),
        pytest.param('{"a":' * 200_000, "line 1: not JSON", id="deep"),
    ],
)
def test_a_bad_file_is_named_with_its_line(saved, text, message):
    with pytest.raises(InputError, match=f"input.txt.*{message}"):
        read_topics(saved(text))


@pytest.mark.parametrize(
    ("topics", "qrels", "count"),
    [
        ("formats/ohsumed/query.ohsu.1-63", "formats/ohsumed/qrels.ohsu.batch.87", 63),
        ("formats/topics/TopicStatements101-150.txt", "formats/topics/Training101.txt", 50),
        ("formats/topics/query.text", "cacm/qrels", 64),
        ("vaswani/topics.txt", "vaswani/qrels", 93),
        ("scifact/queries.jsonl", "scifact/test.tsv", 300),
        ("scifact/topics.tsv", "scifact/qrels", 300),
        ("reuters-batch/topics.txt", "reuters-batch/stream.qrels", 90),
    ],
)
def test_published_topics_match_their_qrels(data, topics, qrels, count):
    ids = {topic.id for topic in read_topics(data / topics) if topic.text()}
    assert len(ids) == count
    assert ids >= set(read_qrels(data / qrels))


def test_stray_quotes_join_no_rows_of_a_tsv(saved):
    texts = [question.text for question in read_questions(saved('1\t"Who said\n2\tWhy?\n3\tA disc of 12"\n'))]
    assert texts == ['"Who said', "Why?", 'A disc of 12"']
    assert len(read_questions(saved("".join(f'{n}\t5" disc\t"open\n' for n in range(50_000))))) == 50_000


def test_a_question_may_begin_with_a_hashtag(saved):
    assert read_questions(saved("#metoo began when?\nWho won?\n"))[0].text == "#metoo began when?"


def test_an_endless_character_number_stays_text(saved):
    assert read_topics(saved(f"<top><num>1<title>&#{'9' * 5000};"))[0].title.startswith("&#999")
