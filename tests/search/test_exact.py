import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trecqa import Collection, InputError

FILES = {
    "init.txt": "Run init to init the init system. Init starts first.",
    "class.txt": "A class has many methods and attributes. Its __init__ method runs when an instance is made.",
    "json.txt": "Write data->>'name' for text.",
    "arrow.txt": "Write data->'name' for JSON. The distance is a <->> b.",
    "sizes.txt": "The max size is the max. Size, max size, max_size_limit and size.",
    "uses.md": "# Tuning\n\nRaise max_size. Lower max_size. Watch max_size.",
    "defines.html": "<h1>Settings</h1><dl><dt>timeout</dt><dd>It waits for a long while, and more, and more.</dd>"
    "<dt>max_size (integer)</dt><dd>The most that is kept.</dd></dl>",
    "flags.txt": "Give --force to push.",
    "lease.txt": "Force it: force, force with --force-with-lease.",
    "paths.txt": "Call os.path.join on it.",
    "walk.txt": "The os has a path. Join the path, join the os.",
}


def names(results):
    return [hit.docno.removeprefix("docs/") for hit in results.hits]


def marked(hit):
    return [(hit.raw if hasattr(hit, "raw") else hit.snippet)[a:b] for a, b in hit.highlights]


@pytest.mark.parametrize(
    ("query", "first", "marks"),
    [
        ("__init__", "class.txt", ["__init__"]),
        ('"__init__"', "class.txt", ["__init__"]),
        ("what is __INIT__?", "class.txt", ["__init__"]),
        ("max_size", "defines.html", ["max_size"]),
        ('"max_size"', "defines.html", ["max_size"]),
        ("(max_size) NOT heron", "defines.html", ["max_size"]),
        ("--force", "flags.txt", ["--force"]),
        ("os.path.join", "paths.txt", ["os.path.join"]),
        ("JSON ->> operator", "json.txt", ["->>"]),
    ],
)
def test_the_exact_text_comes_first_and_its_words_after(build, query, first, marks):
    results = build(FILES).search(query, explain=True)
    assert (names(results)[0], marked(results.hits[0])) == (first, marks)
    assert results.total == len(results.hits) > 1
    assert sum(results.hits[0].explanation.values()) == pytest.approx(results.hits[0].score)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("->>", ["json.txt"]),
        ('"->>"', ["json.txt"]),
        ("->", ["arrow.txt"]),
        ("write AND (->> OR ?|)", ["json.txt"]),
        ("write NOT ->>", ["arrow.txt"]),
        ("max_size_l*", ["sizes.txt"]),
        ("*_limit", ["sizes.txt"]),
        ("push -- exact:7", ["flags.txt"]),
    ],
)
def test_what_has_no_words_of_its_own(build, query, expected):
    assert names(build(FILES).search(query)) == expected


def test_a_definition_comes_before_uses_and_those_before_longer_names(build):
    collection = build(FILES)
    assert names(collection.search("max_size")) == ["defines.html", "uses.md", "sizes.txt"]
    assert collection.search("max_size").hits[0].snippet == "max_size (integer) The most that is kept."
    assert marked(collection.sentences("__init__", fields=False).hits[0]) == ["__init__"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("__init__", ["class.txt"]),
        ('"__init__"', ["class.txt"]),
        ("->>", ["arrow.txt", "json.txt"]),
        ("Init", ["init.txt"]),
        ("ribut", ["class.txt"]),
        ("butes.  Its __in", ["class.txt"]),
        ("init AND", []),
        ("*", []),
    ],
)
def test_literal(build, query, expected):
    results = build(FILES).search(query, literal=True)
    assert sorted(names(results)) == expected
    assert all(marked(hit) == [" ".join(query.strip('"').split())] for hit in results.hits)


def test_literal_text_in_titles_sentences_and_other_cases(build):
    records = [{"id": "1", "title": "On a.b()", "text": 'Cafe\u0301 au\nlait. He said "no". It ends.'}]
    collection = build({"a.jsonl": json.dumps(records[0]), "b.txt": "There is no such thing."})
    for query in "a.b()", "Café au lait", '"no"':
        assert names(collection.search(query, literal=True)) == ["1"]
    assert collection.search("café AU", literal=True).suggestion == "Cafe\u0301 au"
    [hit] = collection.sentences("au lai", literal=True, fields=False).hits
    assert marked(hit) == ["au\nlai"]
    assert not collection.sentences("lait. He", literal=True).hits
    with pytest.raises(InputError, match="cannot be expanded"):
        collection.search("no", literal=True, expand=True)


def test_a_references_own_doi_comes_before_those_that_cite_it(build):
    ris = "TY  - JOUR\nID  - 1\nTI  - Otters\nDO  - 10.1000/ot_7\nER  - \n"
    collection = build({"a.ris": ris, "b.txt": "As 10.1000/ot_7 shows.", "c.txt": "Ot 7, ot 7 and 10.1000."})
    assert names(collection.search("10.1000/ot_7")) == ["1", "b.txt", "c.txt"]


def test_a_phrase_is_the_snippet(build):
    text = (
        "The house was painted white. "
        + "Nothing happened for years. " * 12
        + "A white house is no white car."
    )
    [hit] = build({"a.txt": text}).search('"white house"').hits
    assert (hit.snippet, hit.highlights) == ("A white house is no white car.", [(2, 7), (8, 13)])


def test_a_wildcard_shows_and_marks_its_own_words(build):
    text = (
        "The universe is wide. " + "Nothing happened for years. " * 12 + "A university studies the universe."
    )
    assert marked(build({"a.txt": text}).search("universit*").hits[0]) == ["university"]


TRICKY = [
    "In the U.S. Army, O'Brien's 3.5abc costs $245,000.50 (C++ and C#). WHO tells US it's IT.",
    "The ﬁne Straße of İzmir, naïve co\u00adoperation, ½ cup, x² and ΟΔΟΣ. 東京は日本の首都です。 किताब पढ़ो",
    "x" * 45 + "otter and " + "é" * 30 + "heron; a_b->>c::d 10.0.0.1 e-mail 1,000,000s",
]


@pytest.fixture(scope="module")
def tricky(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tricky")
    for number, text in enumerate(TRICKY):
        (folder / f"{number}.txt").write_text(text)
    with Collection(tmp_path_factory.mktemp("index")) as collection:
        collection.index(folder, defer_tags=True)
        yield collection, {d.docno: d.text for d in map(collection.show, folder.iterdir())}


@settings(max_examples=400)
@given(st.integers(0, 2), st.integers(0, 120), st.integers(1, 60))
def test_the_index_never_hides_a_literal(tricky, number, start, length):
    collection, texts = tricky
    if piece := sorted(texts.values())[number][start : start + length].strip():
        holders = {docno for docno, text in texts.items() if re.search(re.escape(piece), text)}
        assert {hit.docno for hit in collection.search(piece, literal=True).hits} >= holders
