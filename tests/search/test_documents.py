import json
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trecqa import InputError

RECORDS = [
    {
        "id": "1",
        "title": "Otters",
        "date": "1990-05-01",
        "text": "The otter swims in the river. A heron waits.",
    },
    {"id": "2", "title": "Herons", "date": "1991-02-10", "text": "The heron fishes near the university."},
    {
        "id": "3",
        "title": "Space",
        "date": "1991-12-31",
        "text": "The universe expands. The river of stars flows.",
    },
    {"id": "4", "title": "", "text": "Ada Lovelace was born in London, in a ratio of 3 to 1."},
]
ZOO = {"zoo.jsonl": "\n".join(map(json.dumps, RECORDS))}


def found(collection, query, **options):
    return [hit.docno for hit in collection.search(query, **options).hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("otter heron", "12"),
        ("heron AND river", "1"),
        ("heron NOT otter", "2"),
        ("heron OR river NOT otter", "23"),
        ("NOT river", "24"),
        ("(otter OR universe) AND river", "13"),
        ('"heron fishes"', "2"),
        ("“heron fishes”", "2"),
        ('"fishes heron"', ""),
        ('"otter river"~4', "1"),
        ('"otter river"~3', ""),
        ('"herons the"', ""),
        ('the "heron fishes"', "2"),
        ("universit*", "2"),
        ("lovelase~", "4"),
        ("title:heron", "2"),
        ("title:(space OR otter)", "13"),
        ("date:1991", "23"),
        ("river date:[1991-01 TO]", "3"),
        ("date:[1990-05-01 TO 1991-02]", "12"),
        ("date:{1990 TO 1991-12-31}", "2"),
        ("Where was Lovelace born?", "4"),
        ("ratio 3:1 (approx)", "4"),
        ("NOT OR lovelace", "4"),
        ('"lovelace', "4"),
        ("lovelace AND", "4"),
        ("(lovelace AND born", "4"),
        ("born? AND London", "4"),
    ],
)
def test_matches(build, query, expected):
    assert "".join(sorted(found(build(ZOO), query, k=1000))) == expected


@pytest.mark.parametrize(
    ("query", "best", "other"),
    [
        ("C++", "Notes on C++ here", "Notes on C# and vitamin C"),
        ("Apollo 7", "Apollo 7 flew in October.", "Apollo 8 flew in December."),
        ("US trade", "US trade grew.", "UK trade grew."),
        ("US", "Sales rose in the U.S. last year.", "Tell us more."),
        ('"us open"', "The US Open began.", "Open it for us."),
        ("May 5", "It fell on May 5.", "It fell on May 6."),
        ('"The Who"', "The Who played.", "Who played the song?"),
        ("首都", "東京は日本の首都です。", "京都は古い。"),
    ],
)
def test_small_words_count(build, query, best, other):
    hits = build({"z.txt": best, "a.txt": other}).search(query).hits
    assert hits[0].docno == "docs/z.txt"
    assert all(hit.score < hits[0].score for hit in hits[1:])


def test_ties_break_by_docno_whatever_k_is(build):
    collection = build({f"{name}.txt": "otter" for name in "dbeac"})
    assert (
        found(collection, "otter", k=2)
        == found(collection, "otter", k=500)[:2]
        == ["docs/a.txt", "docs/b.txt"]
    )


def test_a_hit_shows_its_best_sentence_with_the_words_marked(build):
    collection = build({"a.txt": "Rivers flow.\n\nOtters swim\nin rivers. " + "Then " * 100 + "herons come."})
    hit = collection.search("otter river", explain=True).hits[0]
    assert (hit.snippet, hit.line, hit.highlights) == ("Otters swim in rivers.", 3, [(0, 6), (15, 21)])
    assert sum(hit.explanation.values()) == pytest.approx(hit.score)
    long = collection.search("heron").hits[0]
    assert long.snippet == collection.show(long.docno).text[long.start : long.end]
    assert len(long.snippet) <= 250
    assert [long.snippet[slice(*span)] for span in long.highlights] == ["herons"]


def test_a_suggestion_is_a_word_of_the_collection(build):
    collection = build(ZOO)
    assert collection.search("univresity herron AND otter").suggestion == "university heron AND otter"
    assert collection.search("otters").suggestion is None
    assert collection.search("zzzzzz").suggestion is None


def test_expansion_finds_a_document_without_the_querys_word(build):
    collection = build({"a.txt": "otter river fish", "b.txt": "river fish", "c.txt": "desert sand"})
    assert found(collection, "otter", expand=True) == ["docs/a.txt", "docs/b.txt"]


def test_reranking_prefers_the_document_that_answers(build):
    collection = build(
        {
            "a.txt": "Capital gains in France: capital tax rules.",
            "b.txt": "Paris is the capital city of France and its largest town.",
        }
    )
    assert found(collection, "capital of France")[0] == "docs/a.txt"
    assert found(collection, "capital of France", rerank=True)[0] == "docs/b.txt"


def test_sources_confine_a_search(build):
    collection = build({"a/n.txt": "otter", "b/n.txt": "otter"})
    assert found(collection, "otter", sources=["b"]) == ["b/n.txt"]


def test_rank_reads_syntax_as_words(build):
    assert [docno for docno, _ in build(ZOO).rank(["heron NOT otter"])[0]] == ["1", "2"]


def test_a_copy_scores_one(build, tmp_path):
    collection = build(
        ZOO | {"a.md": "# Eels\n\nEels cross the river.", "b.md": "# Eels\n\nEels cross the river."}
    )
    assert [(hit.docno, hit.score) for hit in collection.similar("docs/a.md", k=1).hits] == [("docs/b.md", 1)]
    assert [hit.score for hit in collection.similar(file=tmp_path / "docs/a.md").hits][:2] == [1, 1]
    best, second, *_ = collection.similar(text=RECORDS[0]["text"]).hits
    assert (best.docno, best.score) == ("1", 1)
    assert 0 < second.score < 1


@pytest.mark.parametrize(
    "query", ["*", "(" * 5000, "a " * 6000, "a OR " * 500 + "b", "otter~9", " ", "date:soon"]
)
def test_refused(build, query):
    with pytest.raises(InputError):
        build(ZOO).search(query)


PIECES = """AND OR NOT TO ( ) [ ] { } " * ~ ~2 ? : / - ^ title: date: tagged: entities: raw: dam the 1969 NOUN é \\ ' \0
    ->> _ exact: filter: 0 \ud800"""


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*PIECES.split(), *" " * 8]), max_size=9).map("".join) | st.text())
def test_no_query_raises_anything_else(examples, query):
    for search, literal in product((examples.search, examples.sentences), (False, True)):
        try:
            scores = [hit.score for hit in search(query, k=3, literal=literal, meaning=False).hits]
        except InputError:
            continue
        assert scores == sorted(scores, reverse=True)


def test_long_words_that_begin_alike_do_not_match(build):
    collection = build({"a.txt": "x" * 45 + "otter", "b.txt": "x" * 45 + "heron"})
    assert [hit.docno for hit in collection.search("x" * 45 + "heron").hits] == ["docs/b.txt"]
